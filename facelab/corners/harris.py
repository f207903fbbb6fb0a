"""The Harris detector."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats, Ints
from facelab.corners.peaks import summits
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
    rows, count = height - 2 * border, int(min(max_points, grey.size))
    if min(rows, width - 2 * border) < 1:
        return Corners(np.empty((0, 2)), np.empty(0, np.float32))

    def band_summits(span: tuple[int, int]) -> Floats:
        top = span[0] - 1
        response = response_rows(grey, top, span[1] + 1, float(scale), k, borrow=True)
        return summits(response, NOISE_FLOOR, count, int(border), top)

    # Every pixel's value is the same in any band, so the bands may follow the thread count.
    bands = max(-(-rows // _BAND_ROWS), min(thread_count(), rows // 64))
    edges = [border + rows * band // bands for band in range(bands + 1)]
    return _strongest(np.concatenate(list(ordered_map(band_summits, pairwise(edges)))), count)


def corners_of(measure: Floats, floor: float, max_points: int | None = None) -> Corners:
    """Any corner measure's local maxima above `floor` ≥ 0, located as `harris` locates its own."""
    count = measure.size if max_points is None else max_points
    return _strongest(summits(measure, floor, count), count)


def _strongest(places: Floats, count: int) -> Corners:
    strengths = places[:, 2].astype(np.float32)
    # One sort of whole numbers is far quicker than a stable argsort. Ties keep their order.
    keys = -strengths.view(np.int32).astype(np.int64) << 32 | np.arange(len(places))
    best = np.sort(keys)[:count] & 0xFFFFFFFF
    return Corners(places[best, :2], strengths[best])
