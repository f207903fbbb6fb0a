"""The worker's side of the panel: boost as far as is wanted, and make a round ready to draw."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF

from facelab.arrays import Bools, Floats, Ints
from facelab.boosting.course import Course
from facelab.boosting.moment import Curve, Moment
from facelab.boosting.stumps import CutErrors, Stump

_MOST_DRAWN = 4000
_PATIENCE = 0.15  # seconds


@dataclass(frozen=True, eq=False)
class Frame:
    moment: Moment
    view: str
    border: list[QLineF]  # of the combined vote, in the unit square
    cuts: tuple[list[CutErrors], Stump, float] | None
    curves: tuple[Curve, ...]
    heaviest: Ints  # the samples to draw, by falling weight


def frames(
    course_of: Callable[[], Course], index: int, view: str, ahead: int, wanted: Callable[[], bool]
) -> Iterator[Frame | int]:
    """Boost to the round at `index`, or to `ahead` rounds for the plots, and yield its frame.

    While that is slow, it yields the number of rounds so far, and a frame as soon as there is
    one; and it gives up when it is no longer `wanted`.
    """
    course = course_of()
    reported, shown = time.monotonic(), False
    needed = index + 2  # one more than is shown, to learn whether that one is the last
    for _ in course.extend(max(needed, ahead)):
        if time.monotonic() - reported > _PATIENCE:
            if not shown and len(course.entries) >= needed:
                shown = True
                yield _frame(course, index, view)
            if not wanted():
                return
            reported = time.monotonic()
            yield len(course.entries)
    yield _frame(course, index, view)


def _frame(course: Course, index: int, view: str) -> Frame:
    moment = Moment(course, min(index, len(course.entries) - 1))
    curves: tuple[Curve, ...] = ()
    if view == "Margins":
        curves = moment.margin_shares()
    elif view == "Gradient descent":
        curves = *moment.cost_curves(), moment.line_search()
    cuts = moment.cuts() if view == "Your turn" else None
    weights = moment.weights_before if cuts else moment.weights
    heaviest = np.argsort(-weights, kind="stable")[:_MOST_DRAWN]
    return Frame(moment, view, _border(moment.confidence > 0), cuts, curves, heaviest)


def _border(positive: Bools) -> list[QLineF]:
    runs = np.vstack((_level_runs(positive), _level_runs(positive.T)[:, [1, 0, 3, 2]]))
    return [QLineF(*ends) for ends in (runs / len(positive)).tolist()]


def _level_runs(positive: Bools) -> Floats:
    """x, y, x, y of each unbroken stretch along which a row differs from the next."""
    turns = np.diff((positive[1:] != positive[:-1]).astype(np.int8), prepend=0, append=0)
    rows, columns = np.nonzero(turns)
    return np.column_stack((columns[::2], rows[::2] + 1, columns[1::2], rows[::2] + 1)) * 1.0
