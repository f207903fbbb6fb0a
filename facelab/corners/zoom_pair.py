"""One point in a picture and in a zoomed copy: its characteristic scale follows the zoom."""

from dataclasses import dataclass

import numpy as np

from facelab.arrays import Floats, Image
from facelab.corners.changes import zoomed
from facelab.corners.harris_laplace import ScaledCorners, laplacian_curve

SCALES = np.geomspace(1.5, 16, 42)
"""Searched in the picture. In the copy they are multiplied by the zoom, to span the same things."""

_FAINTEST_PEAK = 1.0  # in grey levels
_CLEAREST_SCALES = 3.0, 8.0
_EXAMPLES_TRIED = 8


@dataclass(frozen=True, eq=False)
class Curve:
    scales: Floats
    values: Floats
    """σ² |Lxx + Lyy|."""

    @property
    def peak(self) -> float | None:
        """The σ of the highest local maximum, between the samples. None if there is none."""
        before, value, after = self.values[:-2], self.values[1:-1], self.values[2:]
        peaks = np.flatnonzero((value > before) & (value >= after) & (value > _FAINTEST_PEAK))
        if not len(peaks):
            return None
        at = peaks[value[peaks].argmax()]
        offset = (after[at] - before[at]) / (2 * (2 * value[at] - before[at] - after[at]))
        return float(self.scales[at + 1] * (self.scales[at + 1] / self.scales[at]) ** offset)


@dataclass(frozen=True, eq=False)
class ZoomPair:
    xy: Floats
    """The point, which has the same place in both pictures."""
    zoom: float
    copy: Image
    curves: tuple[Curve, Curve]

    @classmethod
    def of(cls, grey: Image, xy: Floats, zoom: float) -> "ZoomPair":
        copy = zoomed(grey, zoom, xy).grey
        return cls(xy, zoom, copy, (_curve(grey, xy, SCALES), _curve(copy, xy, zoom * SCALES)))

    def in_picture(self, xy: Floats) -> Floats:
        """Where a point of the copy lies in the picture."""
        return self.xy + (xy - self.xy) / self.zoom

    @property
    def ratio(self) -> float | None:
        first, second = (curve.peak for curve in self.curves)
        return second / first if first and second else None


def _curve(grey: Image, xy: Floats, scales: Floats) -> Curve:
    return Curve(scales, laplacian_curve(grey, xy, scales))


def example_point(grey: Image, corners: ScaledCorners) -> Floats:
    """A strong point, away from the edges, whose curve is highest at a middling scale."""
    size, (low, high) = np.array(grey.shape[::-1], float), _CLEAREST_SCALES
    central = (np.abs(corners.xy / size - 0.5) < 0.35).all(axis=1)
    for xy in corners.xy[central & (corners.scales > low)][:_EXAMPLES_TRIED]:
        if low < SCALES[_curve(grey, xy, SCALES).values.argmax()] < high:
            return np.asarray(xy)
    return np.asarray(corners.xy[0] if len(corners) else (size - 1) / 2)
