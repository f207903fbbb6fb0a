"""COCO: one JSON file for many pictures."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from facelab.errors import InputError
from facelab.parsing import blaming, flag, number, parse_json, read_bytes
from facelab.training.data.collecting import Collector
from facelab.training.data.labels import Box

MAX_COCO_BYTES = 500_000_000  # COCO's own training file fits
_OTHER_TOOLS = {
    b'"imagePath"': "LabelMe",
    b'"rectanglelabels"': "Label Studio",
    b'"shape_attributes"': "VIA",
    b'"coordinates"': "Create ML",
}


def is_coco(path: Path) -> bool:
    content = read_bytes(path, MAX_COCO_BYTES)
    only_captions = b'"caption"' in content and b'"bbox"' not in content
    return b'"annotations"' in content and b'"images"' in content and not only_captions


def other_tool(content: bytes) -> str | None:
    """The labelling tool in whose own JSON this is, if it is a well-known one."""
    labels = re.search(rb'"(label|rectanglelabels|region_attributes)"', content)
    return next((tool for mark, tool in _OTHER_TOOLS.items() if labels and mark in content), None)


def read_coco(path: Path, found: Collector) -> None:
    images, annotations, names = _parts(path)
    here, part = path.absolute().parent, path.stem.rpartition("_")[2]  # instances_val2017.json
    below = (".", "images", "data", part, f"images/{part}")
    folders = [root / name for root in (here, here.parent) for name in below]
    pictures: dict[str, Path | None] = {}
    for count, image in enumerate(images, 1):
        with _entry(found, f"{path}, image {count}", "id and file_name"):
            key = _text(image["id"])
            taken = key in pictures
            before = pictures.get(key)
            pictures[key] = None  # if this fails, its annotations need no problem of their own
            picture = _picture(_text(image["file_name"]), folders, found)
            if taken and before != picture:
                raise InputError(f"another picture has the id {key[:40]} too")
            pictures[key] = picture
            found.note_size(picture, image.get("width"), image.get("height"))
    bare = dict(pictures)
    for count, entry in enumerate(annotations, 1):
        with _entry(found, f"{path}, annotation {count}", "a known image_id and a bbox of four"):
            bare.pop(key := _text(entry["image_id"]), None)
            if owner := pictures[key]:
                x, y, w, h = map(number, bbox if isinstance(bbox := entry["bbox"], list) else ())
                ignore = flag(entry.get("iscrowd")) or flag(entry.get("ignore"))
                category = _text(entry.get("category_id"))
                found.add(owner, Box(x, y, w, h, ignore), names.get(category, category))
    for picture in filter(None, bare.values()):
        found.add_picture(picture)


def _parts(path: Path) -> tuple[list[Any], list[Any], dict[str, str]]:
    """The images, the annotations and each category's name."""
    content = read_bytes(path, MAX_COCO_BYTES)
    with blaming(path):
        document = parse_json(content, object_hook=_without_outline)
    try:
        names = {_text(c["id"]): _text(c["name"]) for c in document.get("categories") or ()}
        return list(document["images"]), list(document["annotations"]), names
    except (KeyError, TypeError, AttributeError) as error:
        if tool := other_tool(content):
            cause = f"this is {tool}'s own format; export the labels as COCO, Pascal VOC or YOLO"
        else:
            cause = "not COCO's images, annotations and categories"
        raise InputError(f"{path}: {cause}") from error


def _text(value: object) -> str:
    """An id that has been through a data frame comes back as 1.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _without_outline(entry: dict[str, Any]) -> dict[str, Any]:
    """Outlines are most of a large file, and would take gigabytes to keep."""
    entry.pop("segmentation", None)
    return entry


def _picture(name: str, folders: list[Path], found: Collector) -> Path:
    try:
        return found.find.named(name, folders)
    except InputError:
        if not name.startswith(".."):
            raise
        # Label Studio names its own copy of the picture, and exports another into `images`.
        return found.find.named("/" + name.lstrip("./\\"), folders)


@contextmanager
def _entry(found: Collector, place: str, expected: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        found.problems.append(f"{place}: {error}")
    except (KeyError, TypeError, ValueError):
        found.problems.append(f"{place}: expected {expected}")
