"""Judging a table of detections that any program wrote."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from facelab.errors import InputError
from facelab.files import loose, real_path, real_paths
from facelab.parsing import blaming, number, place, require_utf8
from facelab.training.data.box_table import box_reader, open_table
from facelab.training.data.collecting import check_box, class_name, same_class
from facelab.training.data.labels import Labels
from facelab.training.evaluation.matching import Tolerance
from facelab.training.evaluation.result import Evaluation, Judged

_Rows = dict[Path, list[tuple[float, ...]]]


def evaluate_table(
    labels: Labels, path: Path, tolerance: Tolerance, label: str | None = None
) -> Evaluation:
    """Judge a CSV of image,x,y,w,h,score. It has no threshold of its own: every row counts.

    If some rows are of the class `label`, those of other classes are left out.
    """
    rows = _read(path, _finder(labels.pictures), label and class_name(label))
    pictures = {}
    for picture, boxes in labels.pictures.items():
        table = np.array(rows.get(picture, ()), float).reshape(-1, 5)
        pictures[picture] = Judged.of(boxes, table[:, :4], table[:, 4], tolerance)
    return Evaluation.of(pictures, -math.inf, labels.problems)


def _read(path: Path, find: Callable[[str], Path], label: str | None) -> _Rows:
    table = open_table(path)
    if "score" not in table.columns:
        raise InputError(f"{place(path, table.header_line)}: the header must hold a `score`")
    box_in = box_reader(table)
    every: _Rows = defaultdict(list)
    of_class: _Rows = defaultdict(list)
    classed = False
    for line, cells in table.rows():
        with blaming(place(path, line)):
            if box := box_in(cells):
                score = number(table.cell(cells, "score"), table.decimal, math.inf)
                picture, row = find(table.cell(cells, "image")), (*check_box(box)[:4], score)
                every[picture].append(row)
                name = class_name(table.cell(cells, "label")) if label else ""
                if label and (not name or same_class(name, label)):
                    of_class[picture].append(row)
                    classed |= bool(name)
    return of_class if classed else every


def _finder(pictures: Collection[Path]) -> Callable[[str], Path]:
    """A table names a picture by the end of its path, or by a path from the working folder."""
    by_real_path = dict(zip(real_paths(pictures), pictures, strict=True))
    exact, alike = _by_ending(by_real_path, str), cache(lambda: _by_ending(by_real_path, loose))

    @cache
    def find(name: str) -> Path:
        ending = name.replace("\\", "/").removeprefix("./")
        if not (fitting := exact.get(ending)):
            with suppress(KeyError, ValueError):  # the second if no file could have such a name
                return by_real_path[real_path(Path(name))]
            fitting = alike().get(loose(ending), set())
        if len(fitting) != 1:
            how_many = "more than one" if fitting else "no"
            raise InputError(f"{how_many} labelled picture is {require_utf8(name)[:200]!r}")
        return next(iter(fitting))

    return find


def _by_ending(pictures: dict[Path, Path], spell: Callable[[str], str]) -> dict[str, set[Path]]:
    found = defaultdict(set)
    for real, picture in pictures.items():
        for path in {os.fspath(real), os.fspath(picture.absolute())}:
            parts = spell(path).replace("\\", "/").split("/")
            for start in range(len(parts)):
                found["/".join(parts[start:])].add(picture)
    return found
