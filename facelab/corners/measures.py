"""Corner measures as maps: what M, or the Hessian, says of every pixel."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from facelab.arrays import Floats, Image
from facelab.corners.filters import Filters, gaussian_filters
from facelab.corners.harris import NOISE_FLOOR, Corners, corners_of
from facelab.corners.peaks import local_maxima
from facelab.corners.response import moments, response_rows


def eigenvalues(xx: Floats, xy: Floats, yy: Floats) -> tuple[Floats, Floats]:
    """λ1 ≥ λ2 ≥ 0 of the matrices [[xx, xy], [xy, yy]]."""
    mean, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    return mean + spread, np.maximum(mean - spread, 0)


def derivative(grey: Image, sigma: float, along_x: int, along_y: int) -> Floats:
    """A Gaussian derivative of these orders, with the picture's mean taken out first."""
    from scipy.ndimage import gaussian_filter

    # A cut-off second derivative does not sum to zero, and would answer to plain brightness.
    centred = grey - np.float32(grey.mean())
    return np.asarray(gaussian_filter(centred, sigma, (along_y, along_x), mode="nearest"))


@dataclass(frozen=True, eq=False)
class Measures:
    """Each map is (h, w) float32, for a Gaussian window of σ = `scale`."""

    grey: Image
    scale: float = 2.0
    k: float = 0.04

    @cached_property
    def matrix(self) -> Floats:
        return moments(self.grey, gaussian_filters(self.scale))

    def harris(self) -> Floats:
        return response_rows(self.grey, 0, len(self.grey), self.scale, self.k)

    def harris_with(self, filters: Filters) -> Floats:
        xx, xy, yy = moments(self.grey, filters)
        return np.asarray(xx * yy - xy * xy - self.k * (xx + yy) ** 2)

    def larger_eigenvalue(self) -> Floats:
        return eigenvalues(*self.matrix)[0]

    def smaller_eigenvalue(self) -> Floats:
        """Shi and Tomasi, 1994."""
        return eigenvalues(*self.matrix)[1]

    def foerstner(self) -> Floats:
        """det M / tr M: the inverse size of the error ellipse (Förstner and Gülch, 1987)."""
        xx, xy, yy = self.matrix
        return np.asarray((xx * yy - xy * xy) / (xx + yy + np.float32(1e-9)))

    def hessian(self) -> Floats:
        """σ⁴ (Ixx Iyy − Ixy²) (Beaudet, 1978)."""
        xx, xy, yy = (derivative(self.grey, self.scale, 2 - y, y) for y in range(3))
        return np.asarray(self.scale**4 * (xx * yy - xy * xy))


Measure = Callable[[Measures], Floats]


@dataclass(frozen=True, eq=False)
class Detection:
    """From a map to points, step by step."""

    measure: Floats
    threshold: float
    corners: Corners
    """The local maxima above the threshold."""
    pixels: Floats
    """The x, y of the pixels that they were found on, in the same order."""

    @classmethod
    def of(cls, measure: Floats, share: float) -> "Detection":
        """The threshold is `share` of the map's maximum."""
        threshold = max(share * float(measure.max()), NOISE_FLOOR)
        peaks = local_maxima(measure, threshold)
        y, x = np.divmod(peaks[np.argsort(-measure.take(peaks), kind="stable")], measure.shape[1])
        return cls(
            measure, threshold, corners_of(measure, threshold), np.column_stack([x, y]) * 1.0
        )

    @property
    def pixels_above(self) -> int:
        return int(np.count_nonzero(self.measure > self.threshold))
