"""The integral image laid open: which look-ups give a rectangle's or a feature's sum."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from facelab.arrays import Image, Ints
from facelab.cascade.model import Feature


class Lookup(NamedTuple):
    x: int
    y: int
    factor: int
    value: int  # the sum of all pixels above and to the left of (x, y)


def integral_image(grey: Image) -> Ints:
    """(h + 1, w + 1) true sums. The scanner's own tables wrap round, and cover a band at a time."""
    table = np.zeros((grey.shape[0] + 1, grey.shape[1] + 1), np.int64)
    np.cumsum(grey, axis=1, dtype=np.int64, out=table[1:, 1:])
    np.cumsum(table, axis=0, out=table)
    return table


def lookups(table: Ints, feature: Feature) -> list[Lookup]:
    """In reading order. A corner that rectangles share is looked up once."""
    factors: Counter[tuple[int, int]] = Counter()
    for rect in feature.rects:
        for (x, y), sign in zip(feature.corners(rect), (1, -1, -1, 1), strict=True):
            factors[y, x] += sign * int(rect.weight)
    return [Lookup(x, y, f, int(table[y, x])) for (y, x), f in sorted(factors.items()) if f]
