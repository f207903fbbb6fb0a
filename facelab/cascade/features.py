"""The two-, three- and four-rectangle features of Viola and Jones, many at a time.

A feature is a row of five integers: its kind, x, y, and the width and height of one cell.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from facelab.arrays import Ints
from facelab.cascade.model import Feature, Rect

KINDS = (
    "two rectangles, side by side",
    "two rectangles, stacked",
    "three rectangles, side by side",
    "three rectangles, stacked",
    "four rectangles",
)
# Each kind in cells: the whole counted −1, and then the positive cells, weighted to sum to zero.
_LAYOUTS = np.array(
    [
        [(0, 0, 2, 1, -1), (1, 0, 1, 1, 2), (0, 0, 0, 0, 0)],
        [(0, 0, 1, 2, -1), (0, 1, 1, 1, 2), (0, 0, 0, 0, 0)],
        [(0, 0, 3, 1, -1), (1, 0, 1, 1, 3), (0, 0, 0, 0, 0)],
        [(0, 0, 1, 3, -1), (0, 1, 1, 1, 3), (0, 0, 0, 0, 0)],
        [(0, 0, 2, 2, -1), (0, 0, 1, 1, 2), (1, 1, 1, 1, 2)],
    ],
    np.int32,
)
_CELLS = _LAYOUTS[:, 0, 2:4]


@cache
def _placements(side: int, cells: int) -> Ints:
    """Every (start, cell size) at which a run of `cells` cells fits along a side."""
    sizes = range(1, side // cells + 1)
    return np.array([(at, size) for size in sizes for at in range(side - cells * size + 1)])


class FeatureSpace:
    """All the features that fit a window, numbered, without holding them: 162,336 for 24x24."""

    def __init__(self, width: int, height: int) -> None:
        self._window = width, height
        self._axes = [(_placements(width, a), _placements(height, d)) for a, d in _CELLS.tolist()]
        self._starts = np.cumsum([0] + [len(xs) * len(ys) for xs, ys in self._axes])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, numbers: Ints) -> Ints:
        features = np.empty((len(numbers), 5), np.int32)
        features[:, 0] = np.searchsorted(self._starts, numbers, "right") - 1
        for kind, (xs, ys) in enumerate(self._axes):
            rows = np.flatnonzero(features[:, 0] == kind)
            down, across = np.divmod(numbers[rows] - self._starts[kind], len(xs))
            features[rows, 1::2], features[rows, 2::2] = xs[across], ys[down]
        return features

    def nudged(self, features: Ints, rng: np.random.Generator) -> Ints:
        """The features moved and resized by up to a pixel, less those that no longer fit."""
        moved = features.copy()
        moved[:, 1:] += rng.choice(np.array([-1, 0, 0, 1], np.int32), (len(features), 4))
        far = moved[:, 1:3] + moved[:, 3:] * _CELLS[moved[:, 0]]
        fits = (moved[:, 1:3] >= 0) & (moved[:, 3:] >= 1) & (far <= self._window)
        return moved[fits.all(axis=1)]


def rectangles(features: Ints) -> Ints:
    """(n, 3, 5): each feature's rectangles as x, y, width, height, weight; weight 0 is unused."""
    rects: Ints = _LAYOUTS[features[:, 0]]
    rects[:, :, :4] *= np.tile(features[:, None, 3:], 2)
    rects[:, :, :2] += features[:, None, 1:3]
    return rects


def feature_filling(kind: int, box: Sequence[int]) -> Feature | None:
    """The feature of a kind that most nearly fills x, y, w, h; None if that is too small."""
    cell = np.array(box[2:]) // _CELLS[kind]
    return as_feature(rectangles(np.array([[kind, *box[:2], *cell]]))[0]) if cell.all() else None


def as_feature(rects: Ints) -> Feature:
    return Feature(tuple(Rect(*rect) for rect in rects.tolist() if rect[4]))


def as_rectangles(feature: Feature) -> Ints:
    return np.array([*feature.rects, (0,) * 5][:3], np.int32)


def kind_of(feature: Feature) -> str:
    whole, cell = feature.rects[:2]
    cells = [whole.width // cell.width, whole.height // cell.height]
    return KINDS[_CELLS.tolist().index(cells)]
