"""Pascal VOC: an XML file for each picture."""

from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from facelab.errors import InputError
from facelab.training.data.collecting import Collector
from facelab.training.data.labels import Box
from facelab.training.data.text import flag, number, read_bytes


def is_voc(path: Path) -> bool:
    """Tells an annotation, even a damaged one, from other XML such as a cascade."""
    try:
        return b"<annotation" in read_bytes(path)
    except InputError:
        return False


def read_voc(path: Path, found: Collector) -> None:
    content = read_bytes(path)
    try:
        root: Element = fromstring(content.lstrip())
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path}: not readable XML ({error})") from error
    if root.tag.rpartition("}")[2] != "annotation":
        raise InputError(f"{path}: this is XML, but not a Pascal VOC annotation")
    with found.at(str(path)):
        here = path.absolute().parent
        folders = [here, here.parent / "JPEGImages", here.parent / "images", here / "images"]
        folders.append(here.parent)
        # Files are renamed in pairs, which leaves the name inside stale.
        picture = found.find.with_stem(path.stem, folders) or found.find.named(
            root.findtext("{*}filename", "").strip(), folders
        )
        if not (objects := root.findall("{*}object")):
            found.add_picture(picture)
        for count, element in enumerate(objects, 1):
            with found.at(f"{path}, object {count}"):
                found.add(picture, _box(element), element.findtext("{*}name", ""))


def _box(element: Element) -> Box:
    left, top, right, bottom = (
        number(element.findtext("{*}bndbox/{*}" + name))
        for name in ("xmin", "ymin", "xmax", "ymax")
    )
    ignore = flag(element.findtext("{*}difficult"))
    # Pixels count from 1, and both ends belong to the box.
    return Box(left - 1, top - 1, right - left + 1, bottom - top + 1, ignore)
