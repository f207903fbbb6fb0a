"""COCO: one JSON file for many pictures."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facelab.errors import InputError
from facelab.training.data.collecting import Collector
from facelab.training.data.labels import Box
from facelab.training.data.text import flag, number, read_bytes

MAX_COCO_BYTES = 500_000_000  # COCO's own training file fits


def is_coco(path: Path) -> bool:
    try:
        content = read_bytes(path, MAX_COCO_BYTES)
    except InputError:
        return False
    return b'"annotations"' in content and b'"images"' in content


def read_coco(path: Path, found: Collector) -> None:
    content = read_bytes(path, MAX_COCO_BYTES)
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not readable JSON ({error})") from error
    try:
        images, annotations = list(document["images"]), list(document["annotations"])
        names = {str(c["id"]): str(c["name"]) for c in document.get("categories") or ()}
    except (KeyError, TypeError) as error:
        raise InputError(f"{path}: not COCO's images, annotations and categories") from error

    here, part = path.absolute().parent, path.stem.rpartition("_")[2]  # instances_val2017.json
    below = (".", "images", "data", part, f"images/{part}")
    folders = [root / name for root in (here, here.parent) for name in below]
    pictures: dict[str, Path | None] = {}
    for count, image in enumerate(images, 1):
        with found.at(f"{path}, image {count}"), _fields("id and file_name"):
            pictures[str(image["id"])] = None  # its annotations need no problem of their own
            pictures[str(image["id"])] = found.find.named(str(image["file_name"]), folders)
    bare = dict(pictures)
    for count, entry in enumerate(annotations, 1):
        with (
            found.at(f"{path}, annotation {count}"),
            _fields("a known image_id and a bbox of four"),
        ):
            bare.pop(str(entry["image_id"]), None)
            if picture := pictures[str(entry["image_id"])]:
                x, y, w, h = map(number, entry["bbox"])
                ignore = flag(entry.get("iscrowd")) or flag(entry.get("ignore"))
                category = str(entry.get("category_id", ""))
                found.add(picture, Box(x, y, w, h, ignore), names.get(category, category))
    for picture in filter(None, bare.values()):
        found.add_picture(picture)


@contextmanager
def _fields(expected: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"expected {expected}") from error
