"""Rectangle features by the thousand.

A feature is a row of six integers: its kind, x, y, the width and height of one cell, and the
plane of the integral table that it reads.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from facelab.arrays import Ints
from facelab.cascade.model import Feature, Rect
from facelab.kernels import kernel

# In cells: the whole counted −1, and then the positive cells, weighted to sum to zero.
_KINDS = {
    "two rectangles, side by side": [(0, 0, 2, 1, -1), (1, 0, 1, 1, 2)],
    "two rectangles, stacked": [(0, 0, 1, 2, -1), (0, 1, 1, 1, 2)],
    "three rectangles, side by side": [(0, 0, 3, 1, -1), (1, 0, 1, 1, 3)],
    "three rectangles, stacked": [(0, 0, 1, 3, -1), (0, 1, 1, 1, 3)],
    "four rectangles": [(0, 0, 2, 2, -1), (0, 0, 1, 1, 2), (1, 1, 1, 1, 2)],
    "a wide upright bar": [(0, 0, 4, 1, -1), (1, 0, 2, 1, 2)],
    "a wide level bar": [(0, 0, 1, 4, -1), (0, 1, 1, 2, 2)],
    "a centre and its surround": [(0, 0, 3, 3, -1), (1, 1, 1, 1, 9)],
    "one rectangle": [(0, 0, 1, 1, 1)],
    "a 3x3 binary pattern": [(0, 0, 1, 1, 1)],
}
KINDS = tuple(_KINDS)
VIOLA_JONES, LIENHART, PLAIN, LBP = range(5), range(8), 8, 9
_LAYOUTS = np.array([[*rects, (0,) * 5, (0,) * 5][:3] for rects in _KINDS.values()], np.int32)
_CELLS = np.vstack([_LAYOUTS[:LBP, 0, 2:4], [3, 3]])


@cache
def _placements(side: int, cells: int) -> Ints:
    """Every (start, cell size) at which a run of `cells` cells fits along a side."""
    sizes = range(1, side // cells + 1)
    places = [(at, size) for size in sizes for at in range(side - cells * size + 1)]
    return np.array(places, np.int32).reshape(-1, 2)


class FeatureSpace:
    """The features that fit a window, without holding them. The upright ones are numbered.

    With `tilted`, plane 1 is the rotated integral image; otherwise every plane is upright.
    """

    def __init__(
        self,
        width: int,
        height: int,
        kinds: Sequence[int] = VIOLA_JONES,
        planes: int = 1,
        tilted: bool = False,
    ) -> None:
        self._window, self._kinds = (width, height), np.array(kinds)
        self._planes, self.tilted = 2 if tilted else planes, tilted
        self._axes = [
            (_placements(width, a), _placements(height, d)) for a, d in _CELLS[self._kinds]
        ]
        self._starts = np.cumsum([0] + [len(xs) * len(ys) for xs, ys in self._axes])

    def __len__(self) -> int:
        """162,336 for Viola and Jones's kinds in 24x24."""
        return int(self._starts[-1])

    def __getitem__(self, numbers: Ints) -> Ints:
        """`numbers` are sorted."""
        features = np.zeros((len(numbers), 6), np.int32)
        ends = np.searchsorted(numbers, self._starts)
        for index, (xs, ys) in enumerate(self._axes):
            rows = features[ends[index] : ends[index + 1]]
            within = numbers[ends[index] : ends[index + 1]] - self._starts[index]
            down, across = np.divmod(within, max(1, len(xs)))
            rows[:, 0], rows[:, 1:5:2], rows[:, 2:5:2] = self._kinds[index], xs[across], ys[down]
        return features

    def random(self, count: int, rng: np.random.Generator) -> Ints:
        """About `count` features. Neighbours in the list read the same memory."""
        count = count * 3 // 2 if self.tilted else count  # most tilted ones will not fit
        features = self[np.sort(rng.integers(len(self), size=count))]
        if self._planes > 1:
            features[:, 5] = rng.integers(self._planes, size=count)
            features = features[np.argsort(features[:, 5], kind="stable")]
        fitting = self._fitting(features)
        return fitting if len(fitting) else self[np.zeros(1, int)]

    def nudged(self, features: Ints, rng: np.random.Generator) -> Ints:
        """The features moved and resized by up to a pixel, less those that no longer fit."""
        moved = features.copy()
        moved[:, 1:5] += np.array([-1, 0, 0, 1])[rng.integers(4, size=(len(features), 4))]
        return self._fitting(moved)

    def _fitting(self, features: Ints) -> Ints:
        return features[: _gather_fitting(features, _CELLS, *self._window, self.tilted)]

    def rectangles(self, features: Ints) -> Ints:
        """(n, 3, 7): x, y, width, height, weight, plane, tilted. A weight of 0 is unused."""
        rects = np.empty((len(features), 3, 7), np.int32)
        _lay_out(features, _LAYOUTS, self.tilted, rects)
        return rects


@kernel
def _gather_fitting(features: Ints, cells: Ints, width: int, height: int, tilted: bool) -> int:
    """Move the features that lie inside the window to the front, and count them."""
    count = 0
    for index in range(len(features)):
        kind, x, y, cell_width, cell_height, plane = features[index]
        across, down = cell_width * cells[kind, 0], cell_height * cells[kind, 1]
        turned = tilted and plane == 1
        left, bottom = x - turned * down, y + down + turned * across
        inside = left >= 0 and y >= 0 and x + across <= width and bottom <= height
        if inside and cell_width > 0 and cell_height > 0:
            for column in range(6):
                features[count, column] = features[index, column]
            count += 1
    return count


@kernel
def _lay_out(features: Ints, layouts: Ints, tilted: bool, rects: Ints) -> None:
    for index in range(len(features)):
        kind, x, y, cell_width, cell_height, plane = features[index]
        turned = tilted * plane
        for k in range(3):
            along, down = layouts[kind, k, 0] * cell_width, layouts[kind, k, 1] * cell_height
            rects[index, k, 0] = x + along - turned * down
            rects[index, k, 1] = y + down + turned * along
            rects[index, k, 2] = layouts[kind, k, 2] * cell_width
            rects[index, k, 3] = layouts[kind, k, 3] * cell_height
            rects[index, k, 4] = layouts[kind, k, 4]
            rects[index, k, 5], rects[index, k, 6] = plane, turned


def feature_filling(kind: int, box: Sequence[int]) -> Feature | None:
    """The feature of a kind that most nearly fills x, y, w, h; None if that is too small."""
    cell = np.array(box[2:]) // _CELLS[kind]
    rects = FeatureSpace(1, 1).rectangles(np.array([[kind, *box[:2], *cell, 0]], np.int32))
    return as_feature(rects[0]) if cell.all() else None


def as_feature(rects: Ints) -> Feature:
    *_, plane, tilted = rects[0].tolist()
    used = tuple(Rect(*rect[:5]) for rect in rects.tolist() if rect[4])
    return Feature(used, tilted=bool(tilted), channel=0 if tilted else plane)


def as_rectangles(feature: Feature) -> Ints:
    rects = [*feature.rects, (0,) * 5, (0,) * 5][:3]
    place = feature.channel + feature.tilted, feature.tilted
    return np.array([(*rect, *place) for rect in rects], np.int32)


def kind_of(feature: Feature, lbp: bool = False) -> str:
    if len(feature.rects) == 1:
        return KINDS[LBP if lbp else PLAIN]
    whole, part = feature.rects[:2]
    ratios = [whole.width // part.width, whole.height // part.height]
    kinds = [k for k in LIENHART if (_CELLS[k] // _LAYOUTS[k, 1, 2:4]).tolist() == ratios]
    far_corner = feature.corners(whole)[3] == feature.corners(part)[3]
    return KINDS[kinds[0] if far_corner else kinds[-1]] + ", tilted" * feature.tilted
