"""The Harris detector."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats, Ints
from facelab.corners.peaks import local_maxima, neighbourhoods, summit_offsets
from facelab.corners.ranges import require_range
from facelab.corners.response import response_rows
from facelab.media.pixels import to_grey
from facelab.threads import ordered_map, thread_count

NOISE_FLOOR = 1e-3  # what rounding to whole grey levels makes of a smooth ramp
_BAND_ROWS = 256


@dataclass(frozen=True, eq=False)
class Corners:
    """Interest points, strongest first."""

    xy: Floats
    """(n, 2) x, y. (0, 0) is the centre of the top-left pixel."""
    strengths: Floats
    """(n,) values of the corner measure."""

    def __len__(self) -> int:
        return len(self.xy)

    def take(self, indices: Ints) -> "Corners":
        return Corners(self.xy[indices], self.strengths[indices])


def harris(
    image: ArrayLike,
    max_points: int = 500,
    *,
    scale: float = 2.0,
    k: float = 0.04,
    border: int = 2,
) -> Corners:
    """The strongest local maxima of det M − k tr² M (Harris and Stephens, 1988).

    `image` is uint8, (h, w) or (h, w, 3). M sums products of Gaussian derivatives under a Gaussian
    window of σ = `scale` pixels. The `border` pixels along each edge give no points.
    """
    grey = to_grey(image)
    require_range("the number of points", max_points, 1, whole=True)
    require_range("the Harris scale", scale, 0.5, 32)
    require_range("k", k, 0, 0.25)
    require_range("the border", border, 1, whole=True)
    height, width = grey.shape
    rows = height - 2 * border
    if min(rows, width - 2 * border) < 1:
        return Corners(np.empty((0, 2)), np.empty(0, np.float32))

    def band_peaks(span: tuple[int, int]) -> tuple[Ints, Floats]:
        top = span[0] - 1
        response = response_rows(grey, top, span[1] + 1, float(scale), k, borrow=True)
        peaks = local_maxima(response, NOISE_FLOOR, int(border))
        peaks = peaks[_contenders(response.take(peaks), max_points)]
        return peaks + top * width, neighbourhoods(response, peaks)

    # Every pixel's value is the same in any band, so the bands may follow the thread count.
    bands = max(-(-rows // _BAND_ROWS), min(thread_count(), rows // 64))
    edges = [border + rows * band // bands for band in range(bands + 1)]
    found = list(ordered_map(band_peaks, pairwise(edges)))
    peaks = np.concatenate([band[0] for band in found])
    values = np.concatenate([band[1] for band in found])
    return _strongest(peaks, values, width, max_points)


def corners_of(measure: Floats, floor: float, max_points: int | None = None) -> Corners:
    """The local maxima above `floor` of any corner measure, located as `harris` locates its own."""
    peaks = local_maxima(measure, floor)
    return _strongest(peaks, neighbourhoods(measure, peaks), measure.shape[1], max_points)


def _strongest(peaks: Ints, values: Floats, width: int, count: int | None) -> Corners:
    best = np.argsort(-values[:, 4], kind="stable")[:count]
    y, x = np.divmod(peaks[best], width)
    return Corners(np.column_stack([x, y]) + summit_offsets(values[best]), values[best, 4])


def _contenders(strengths: Floats, count: int) -> Ints:
    """Indices of the `count` largest and of all that tie with them, in their first order."""
    if len(strengths) <= count:
        return np.arange(len(strengths))
    return np.flatnonzero(strengths >= np.partition(strengths, -count)[-count])
