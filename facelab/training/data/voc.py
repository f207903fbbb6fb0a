"""Pascal VOC: an XML file for each picture."""

import re
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element

from facelab.errors import InputError
from facelab.parsing import blaming, flag, number, parse_xml, read_bytes, read_text
from facelab.training.data.collecting import Collector
from facelab.training.data.labels import Box

_OPENING = re.compile(r"<(\w+:)?annotation[\s>/]", re.IGNORECASE)


def is_voc(path: Path) -> bool:
    """Tells an annotation, even a damaged one, from other XML such as a cascade."""
    if not (text := read_text(path, file_names=True)).strip():
        raise InputError(f"{path}: the file is empty")
    return bool(_OPENING.search(text))


def read_voc(path: Path, found: Collector) -> None:
    root = _root(path)
    with found.at(str(path)):
        picture = _picture(path, root.findtext("filename", "").strip(), found)
        if (size := root.find("size")) is not None:
            found.note_size(picture, size.findtext("width"), size.findtext("height"))
        if not (objects := root.findall("object")):
            found.add_picture(picture)
        for count, element in enumerate(objects, 1):
            with found.at(f"{path}, object {count}"):
                found.add(picture, _box(element), element.findtext("name", ""))


def _root(path: Path) -> Element:
    content = read_bytes(path)
    with blaming(path):
        root = parse_xml(content)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag == "annotations" and root.find("image") is not None:
        raise InputError(f"{path}: this is CVAT's own format; export as COCO, Pascal VOC or YOLO")
    if root.tag != "annotation":
        raise InputError(f"{path}: this is XML, but not a Pascal VOC annotation")
    return root


def _picture(path: Path, name: str, found: Collector) -> Path:
    """Files are renamed in pairs, which leaves the `name` inside stale."""
    folders = _picture_folders(path.absolute().parent)
    namesakes = found.find.with_stem(path.stem, folders) or [found.find.named(name, folders)]
    return next((picture for picture in namesakes if picture.name == name), namesakes[0])


@lru_cache(maxsize=64)
def _picture_folders(here: Path) -> list[Path]:
    mirrors = [
        folder.with_name(name) / here.relative_to(folder)
        for folder in here.parents[:3]
        for name in ("JPEGImages", "images")
        if folder.name.lower() == "annotations"
    ]
    up = here.parent
    return [here, *mirrors, up / "JPEGImages", up / "images", here / "images", up]


def _box(element: Element) -> Box:
    if (corners := element.find("bndbox")) is None:
        raise InputError("it has no <bndbox>")
    left, top, right, bottom = (
        number(corners.findtext(name)) for name in ("xmin", "ymin", "xmax", "ymax")
    )
    # Pixels count from 1, and both ends belong to the box.
    return Box(
        left - 1, top - 1, right - left + 1, bottom - top + 1, flag(element.findtext("difficult"))
    )
