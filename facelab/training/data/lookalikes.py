"""Files that no reader recognises, but which seem meant as labels."""

import re
from collections.abc import Collection, Iterable, Iterator
from enum import Enum, auto
from pathlib import Path

from facelab.errors import InputError
from facelab.media.pictures import PICTURE_SUFFIXES
from facelab.parsing import read_bytes, read_text
from facelab.training.data.box_table import has_header
from facelab.training.data.coco import MAX_COCO_BYTES, other_tool
from facelab.training.data.collecting import Collector
from facelab.training.data.table import TABLE_SUFFIXES
from facelab.training.data.yolo import picture_of

_CHARACTERS_TO_JUDGE = 10_000
_NUMBER = re.compile(r"(?<![\w.])\d*\.?\d+(?![\w.])")


class Likelihood(Enum):
    CERTAIN = auto()
    POSSIBLE = auto()  # a folder of crops may well come with notes on each picture


def by_likelihood(
    paths: Iterable[Path], unreadable: Collection[Path], found: Collector
) -> Iterator[tuple[Likelihood, Path]]:
    others = []
    for path in paths:
        if _is_certain(path, path in unreadable, found):
            yield Likelihood.CERTAIN, path
        else:
            others.append(path)
    yield from ((Likelihood.POSSIBLE, path) for path in others if _is_possible(path, found))


def _is_certain(path: Path, unreadable: bool, found: Collector) -> bool:
    name, suffix = path.name.lower(), path.suffix.lower()
    if name.lstrip("_").startswith("annotations."):
        return True
    if not unreadable:
        return suffix == ".json" and other_tool(read_bytes(path, MAX_COCO_BYTES)) is not None
    paired = suffix == ".txt" and picture_of(path, found) is not None
    return (
        paired or name.startswith(("info.", "pos")) or suffix in (*TABLE_SUFFIXES, ".json", ".xml")
    )


def _is_possible(path: Path, found: Collector) -> bool:
    suffix = path.suffix.lower()
    try:
        start = read_text(path, file_names=True)[:_CHARACTERS_TO_JUDGE].lower()
    except InputError:
        return suffix != ".txt"
    if suffix in (".json", ".xml"):
        return '"file_name"' in start or '"bbox"' in start
    paired = suffix == ".txt" and picture_of(path, found) is not None
    rows = (line for line in start.splitlines() if len(_NUMBER.findall(line)) >= 4)
    boxed = any(paired or any(each in row for each in PICTURE_SUFFIXES) for row in rows)
    try:
        return boxed and not has_header(path)  # as a table of detections has
    except InputError:
        return True
