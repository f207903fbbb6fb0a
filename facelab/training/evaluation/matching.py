"""Which detection found which labelled object."""

import math
from dataclasses import dataclass

import numpy as np

from facelab.arrays import Bools, Floats, Ints
from facelab.errors import InputError

UNMATCHED = -1


@dataclass(frozen=True)
class Tolerance:
    """How far a detection may stray from an object. A box's size is sqrt(w * h)."""

    max_offset: float = 0.35  # between the centres, in object sizes
    max_ratio: float = 1.6  # of the larger size to the smaller

    def __post_init__(self) -> None:
        if not 0 <= self.max_offset < math.inf:
            raise InputError(f"the largest offset must be 0 or more, not {self.max_offset}")
        if not 1 <= self.max_ratio < math.inf:
            raise InputError(f"the largest size ratio must be 1 or more, not {self.max_ratio}")


def match(
    objects: Floats, ignored: Bools, boxes: Floats, scores: Floats, tolerance: Tolerance
) -> Ints:
    """For each of one picture's `boxes`, the index of the object that it takes, or `UNMATCHED`.

    Surest first, each takes the nearest free object that it fits, and an ignored one only when
    no other fits. So raising the threshold never changes the fate of the boxes that remain.
    """
    taken = np.full(len(boxes), UNMATCHED)
    free = np.ones(len(objects), np.bool_)
    object_x, object_y, object_size = _centres_and_sizes(objects)
    x, y, size = _centres_and_sizes(boxes)
    for box in np.lexsort((size, y, x, -scores)):  # ties go by place, not by the order given
        if not free.any():
            break
        offset = np.hypot(object_x - x[box], object_y - y[box]) / object_size
        ratio = np.maximum(object_size, size[box]) / np.minimum(object_size, size[box])
        fitting = free & (offset <= tolerance.max_offset) & (ratio <= tolerance.max_ratio)
        if fitting.any():
            taken[box] = np.lexsort((offset, ignored, ~fitting))[0]
            free[taken[box]] = False
    return taken


def _centres_and_sizes(boxes: Floats) -> tuple[Floats, Floats, Floats]:
    x, y, width, height = boxes.T
    return x + width / 2, y + height / 2, np.sqrt(width * height)
