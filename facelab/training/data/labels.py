"""Boxes on pictures."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

LABEL_FILE = "labels.csv"
"""Where the Data panel keeps a folder's boxes, inside that folder."""


class Box(NamedTuple):
    """In the upright picture's pixels. An ignored box is neither an object nor background."""

    x: float
    y: float
    w: float
    h: float
    ignore: bool = False


@dataclass(frozen=True)
class Labels:
    """A picture listed with no boxes is known to hold no object. One not listed is unknown."""

    pictures: dict[Path, tuple[Box, ...]]
    problems: tuple[str, ...] = ()  # one for each line or file that could not be used
    files: tuple[Path, ...] = field(default=(), compare=False)  # that they were read from
    doubtful: bool = False  # the problem is with a file that may not be meant as labels at all


class Mistake(NamedTuple):
    picture: Path
    box: Box
    missed: bool  # or else a false alarm
