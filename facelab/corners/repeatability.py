"""How often a detector finds the same points again (Schmid, Mohr and Bauckhage, 2000)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from facelab.arrays import Bools, Floats, Image
from facelab.corners.changes import Change, Changed
from facelab.corners.detectors import SCALE, Detector
from facelab.corners.information import Descriptors
from facelab.corners.points import mapped

_MARGIN = 12  # pixels: nearer to an edge, the filters see what only one picture has
_CANDIDATES = 5000  # per picture, before those outside the common region are dropped


@dataclass(frozen=True, eq=False)
class Repeats:
    """The points of the region that both pictures show, and which of them are in both."""

    first: Floats
    second: Floats
    first_repeated: Bools
    second_repeated: Bools

    @property
    def repeated(self) -> int:
        return int(self.first_repeated.sum())

    @property
    def possible(self) -> int:
        return min(len(self.first), len(self.second))

    @property
    def rate(self) -> float:
        return self.repeated / max(1, self.possible)


@dataclass(frozen=True, eq=False)
class Trial:
    """One detector on one changed picture."""

    detector: Detector
    amount: float
    changed: Changed
    repeats: Repeats


@dataclass(frozen=True)
class Information:
    detector: Detector | None
    """None for points drawn at random."""
    bits: float


def mutual_neighbours(first: Floats, second: Floats, tolerance: float) -> tuple[Bools, Bools]:
    """For each set, which of its points and a point of the other are nearest to each other."""
    from scipy.spatial import KDTree

    marks = np.zeros(len(first), bool), np.zeros(len(second), bool)
    if len(first) and len(second):
        distances, partners = KDTree(second).query(first)
        back = KDTree(first).query(second)[1]
        marks[0][:] = (distances < tolerance) & (back[partners] == np.arange(len(first)))
        marks[1][partners[marks[0]]] = True
    return marks


def count_repeats(
    xy: Sequence[Floats],
    shapes: Sequence[tuple[int, ...]],
    homography: Floats,
    count: int = 500,
    tolerance: float = 1.5,
) -> Repeats:
    """Compare each picture's first `count` points in the common region, in the second's pixels."""

    def inside(points: Floats, side: int) -> Bools:
        last = np.array(shapes[side][::-1]) - 1
        return np.asarray(((points >= _MARGIN) & (points <= last - _MARGIN)).all(axis=1))

    first, second = (
        xy[side][inside(xy[side], side) & inside(mapped(matrix, xy[side]), 1 - side)][:count]
        for side, matrix in enumerate((homography, np.linalg.inv(homography)))
    )
    return Repeats(first, second, *mutual_neighbours(mapped(homography, first), second, tolerance))


def zoom_of(homography: Floats, shape: tuple[int, ...]) -> float:
    """How much lengths grow at the first picture's centre: the root of the Jacobian."""
    depth = homography[2] @ ((shape[1] - 1) / 2, (shape[0] - 1) / 2, 1)
    return float(np.sqrt(abs(np.linalg.det(homography)) / max(abs(depth) ** 3, 1e-300)))


def bench_steps(
    grey: Image,
    change: Change,
    detectors: Sequence[Detector],
    count: int = 500,
    tolerance: float = 1.5,
) -> Iterator[Trial | Information]:
    """Each detector's information content on `grey`, then its trial at each amount of change."""

    @cache
    def in_first(detector: Detector, scale: float) -> Floats:
        return detector.find(grey, _CANDIDATES, scale)

    descriptors = Descriptors(grey)
    for detector in detectors:
        yield Information(detector, descriptors.entropy(in_first(detector, SCALE)[:count]))
    yield Information(None, descriptors.entropy(descriptors.random_points(count)))
    for amount in change.amounts:
        changed = change.apply(grey, amount)
        zoom, shapes = zoom_of(changed.homography, grey.shape), (grey.shape, changed.grey.shape)
        for detector in detectors:
            first = in_first(detector, detector.scale_at(1 / zoom))
            second = detector.find(changed.grey, _CANDIDATES, detector.scale_at(zoom))
            repeats = count_repeats((first, second), shapes, changed.homography, count, tolerance)
            yield Trial(detector, amount, changed, repeats)
