"""Local maxima of a corner measure, and their positions between the pixels."""

import numpy as np

from facelab.arrays import Bools, Floats, Ints
from facelab.kernels import kernel


def local_maxima(response: Floats, floor: float) -> Ints:
    """Flat indices of the values above `floor` and their eight neighbours, none on the rim.

    Of equal neighbours, the first in reading order counts.
    """
    marks = np.zeros(response.shape, np.bool_)
    _mark_maxima(response, np.float32(floor), marks)
    return np.flatnonzero(marks)


@kernel
def _mark_maxima(response: Floats, floor: np.float32, marks: Bools) -> None:
    for y in range(response.shape[0] - 2):
        for x in range(response.shape[1] - 2):
            value = response[y + 1, x + 1]
            marks[y + 1, x + 1] = (
                (value > floor)
                & (value > response[y, x])
                & (value > response[y, x + 1])
                & (value > response[y, x + 2])
                & (value > response[y + 1, x])
                & (value >= response[y + 1, x + 2])
                & (value >= response[y + 2, x])
                & (value >= response[y + 2, x + 1])
                & (value >= response[y + 2, x + 2])
            )


def neighbourhoods(response: Floats, peaks: Ints) -> Floats:
    """The (n, 9) values round each of the flat indices `peaks`, in reading order."""
    width = response.shape[1]
    offsets = [row * width + column for row in (-1, 0, 1) for column in (-1, 0, 1)]
    return np.asarray(response.take(peaks[:, None] + offsets))


def summit_offsets(values: Floats) -> Floats:
    """The (n, 2) x, y from each peak to the top of the quadratic through its neighbourhood."""
    nw, north, ne, west, centre, east, sw, south, se = values.T.astype(np.float64)
    dx, dy = (east - west) / 2, (south - north) / 2
    xx, yy, xy = east + west - 2 * centre, south + north - 2 * centre, (se - sw - ne + nw) / 4
    xy[xy * xy > 0.8 * xx * yy] = 0  # a ridge has no clear top: take each axis by itself
    offsets = np.array([xy * dy - yy * dx, xy * dx - xx * dy]) / (xx * yy - xy * xy)
    return np.asarray(offsets.T.clip(-0.75, 0.75))
