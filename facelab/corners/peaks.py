"""Local maxima of a corner measure, and their positions between the pixels."""

import numpy as np
from numba import uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from facelab.arrays import Floats, Ints
from facelab.kernels import inlined, kernel
from facelab.lanes import WIDTH, Lanes, load, to_bits, where


def local_maxima(response: Floats, floor: float, border: int = 1) -> Ints:
    """Flat indices of the values above `floor` and their eight neighbours.

    None lies in the first or last row, or in the `border` columns on either side. Of equal
    neighbours, the first in reading order counts.
    """
    height, width = response.shape
    values = np.ascontiguousarray(response, np.float32).ravel()
    if width < WIDTH + 2 * border:  # the kernel reads whole vectors
        values = np.pad(values, (0, WIDTH))
    found = np.empty((height + 1) // 2 * ((width + 1) // 2), np.int64)
    return found[: _list_maxima(values, height, width, border, np.float32(floor), found)]


@inlined
def _larger(first: Lanes, second: Lanes) -> Lanes:
    return where(first > second, first, second)


@kernel
def _list_maxima(
    values: Floats, height: int, width: int, border: int, floor: np.float32, found: Ints
) -> int:
    count, end = 0, width - border
    for y in range(1, height - 1):
        for x in range(border, end, WIDTH):
            # The last vector of a row steps back to stay inside it.
            first = max(border, min(x, end - WIDTH))
            at = y * width + first
            above, value, below = at - width, load(values, at, 0), at + width
            before = _larger(
                _larger(load(values, above, -1), load(values, above, 0)),
                _larger(load(values, above, 1), load(values, at, -1)),
            )
            after = _larger(
                _larger(load(values, at, 1), load(values, below, -1)),
                _larger(load(values, below, 0), load(values, below, 1)),
            )
            bits = to_bits((value > floor) & (value > before) & (value >= after)) >> (x - first)
            bits &= (1 << min(WIDTH, end - x)) - 1
            while bits:
                found[uint64(count)] = y * width + x + trailing_zeros(bits)
                count += 1
                bits &= bits - 1
    return count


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
