"""The worker's side of the panel: boost as far as is wanted, and make a round ready to draw."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF

from facelab.arrays import Bools, Floats
from facelab.boosting.course import Course
from facelab.boosting.moment import Curve, Moment
from facelab.boosting.stumps import CutErrors, Stump

_ROUNDS_AHEAD, _PATIENCE = 100, 0.15


@dataclass(frozen=True, eq=False)
class Frame:
    moment: Moment
    view: str
    border: list[QLineF]  # of the combined vote, in the unit square
    cuts: tuple[list[CutErrors], Stump, float] | None
    curves: tuple[Curve, ...]


def frames(course_of: Callable[[], Course], index: int, view: str) -> Iterator[Frame | int]:
    """Yields the number of rounds so far while the wait is long, and at last the frame."""
    course = course_of()
    reported = time.monotonic()
    # One round more than is shown, to learn whether that one is the last.
    for _ in course.extend(max(index + 2, _ROUNDS_AHEAD)):
        if time.monotonic() - reported > _PATIENCE:
            reported = time.monotonic()
            yield len(course.entries)
    moment = Moment(course, min(index, len(course.entries) - 1))
    curves: tuple[Curve, ...] = ()
    if view == "Margins":
        curves = moment.margin_shares()
    elif view == "Gradient descent":
        curves = *moment.cost_curves(), moment.line_search()
    cuts = moment.cuts() if view == "Your turn" else None
    yield Frame(moment, view, _border(moment.confidence > 0), cuts, curves)


def _border(positive: Bools) -> list[QLineF]:
    runs = np.vstack((_level_runs(positive), _level_runs(positive.T)[:, [1, 0, 3, 2]]))
    return [QLineF(*ends) for ends in (runs / len(positive)).tolist()]


def _level_runs(positive: Bools) -> Floats:
    """x, y, x, y of each unbroken stretch along which a row differs from the next."""
    turns = np.diff((positive[1:] != positive[:-1]).astype(np.int8), prepend=0, append=0)
    rows, columns = np.nonzero(turns)
    return np.column_stack((columns[::2], rows[::2] + 1, columns[1::2], rows[::2] + 1)) * 1.0
