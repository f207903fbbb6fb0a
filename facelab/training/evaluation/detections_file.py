"""Judging a table of detections that any program wrote."""

import csv
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np

from facelab.errors import InputError
from facelab.training.data.labels import Labels
from facelab.training.evaluation.matching import Tolerance
from facelab.training.evaluation.result import Evaluation, Judged

_COLUMNS = ("image", "x", "y", "w", "h", "score")


def evaluate_table(labels: Labels, path: Path, tolerance: Tolerance) -> Evaluation:
    """Judge a CSV of image,x,y,w,h,score. It has no threshold of its own: every row counts."""
    rows = _read(path, _finder(labels.pictures))
    pictures = {}
    for picture, boxes in labels.pictures.items():
        table = np.array(rows.get(picture, ()), float).reshape(-1, 5)
        pictures[picture] = Judged.of(boxes, table[:, :4], table[:, 4], tolerance)
    return Evaluation.of(pictures, -math.inf, labels.problems)


def _read(path: Path, find: Callable[[str], Path]) -> dict[Path, list[list[float]]]:
    rows = defaultdict(list)
    with path.open(newline="", encoding="utf-8-sig", errors="surrogateescape") as file:
        reader = csv.DictReader(file, restval="")
        try:
            if set(_COLUMNS) - set(reader.fieldnames or ()):
                raise ValueError(f"the header must hold {','.join(_COLUMNS)}")
            for row in reader:
                numbers = [float(row[column]) for column in _COLUMNS[1:]]
                if not np.isfinite(numbers).all() or min(numbers[2:4]) <= 0:
                    raise ValueError("the numbers must be finite, and w and h above 0")
                rows[find(row["image"])].append(numbers)
        except (ValueError, csv.Error) as error:
            raise InputError(f"{path}, line {max(1, reader.line_num)}: {error}") from error
    return rows


def _finder(pictures: Iterable[Path]) -> Callable[[str], Path]:
    """A table names a picture by the end of its path, or by a path from the working folder."""
    by_ending = defaultdict(set)
    for picture in pictures:
        for parts in (picture.absolute().parts, picture.resolve().parts):
            for start in range(len(parts)):
                by_ending[parts[start:]].add(picture)

    @cache
    def find(name: str) -> Path:
        fitting = by_ending[Path(name).parts] or by_ending[Path(name).resolve().parts]
        if len(fitting) != 1:
            raise ValueError(f"{'more than one' if fitting else 'no'} labelled picture is {name!r}")
        return next(iter(fitting))

    return find
