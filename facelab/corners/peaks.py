"""Local maxima of a corner measure, and their positions between the pixels."""

import numpy as np
from numba import uint64
from numba.cpython.unsafe.numbers import trailing_zeros

from facelab.arrays import Floats, Ints
from facelab.kernels import inlined, kernel
from facelab.lanes import WIDTH, Lanes, load, to_bits, where

_RANK_SHIFT = 20


def local_maxima(response: Floats, floor: float, border: int = 1) -> Ints:
    """Flat indices of the values above `floor` and their eight neighbours.

    None lies in the first or last row, or in the `border` columns on either side. Of equal
    neighbours, the first in reading order counts.
    """
    (height, width), (values, found) = response.shape, _room_for(response, border)
    return found[: _list_maxima(values, height, width, border, np.float32(floor), found)]


def summits(response: Floats, floor: float, count: int, border: int = 1, top: int = 0) -> Floats:
    """(n, 3) x, y + `top` and value of the `count` highest `local_maxima`, and perhaps a few more.

    They are in reading order, each at the top of the quadratic through its neighbourhood.
    """
    (height, width), (values, found) = response.shape, _room_for(response, border)
    return _summits(values, height, width, border, np.float32(floor), found, count, top)


def _room_for(response: Floats, border: int) -> tuple[Floats, Ints]:
    height, width = response.shape
    values = np.ascontiguousarray(response, np.float32).ravel()
    if width < WIDTH + 2 * border:  # the kernel reads whole vectors
        values = np.pad(values, (0, WIDTH))
    return values, np.empty((height + 1) // 2 * ((width + 1) // 2), np.int64)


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


@inlined
def _rank(bits: Ints, at: int) -> int:
    """A coarse rank of a positive float, from its exponent and leading digits."""
    return max(0, int(bits[uint64(at)]) >> _RANK_SHIFT)


@kernel
def _summits(
    values: Floats,
    height: int,
    width: int,
    border: int,
    floor: np.float32,
    found: Ints,
    count: int,
    top: int,
) -> Floats:
    peaks = found[: _list_maxima(values, height, width, border, floor, found)]
    bits, tally = values.view(np.int32), np.zeros(1 << 31 - _RANK_SHIFT, np.int32)
    for at in peaks:
        tally[_rank(bits, at)] += 1
    least, kept = len(tally), 0
    while kept < min(count, len(peaks)):
        least -= 1
        kept += tally[least]
    places, kept = np.empty((kept, 3)), 0
    for at in peaks:
        if _rank(bits, at) >= least:
            dx, dy = _offset_to_summit(values, at, width)
            places[kept, 0], places[kept, 1] = at % width + dx, at // width + top + dy
            places[kept, 2] = values[at]
            kept += 1
    return places


@inlined
def _offset_to_summit(values: Floats, at: int, width: int) -> tuple[float, float]:
    above, below, centre = at - width, at + width, np.float64(values[at])
    west, east = values[at - 1] - centre, values[at + 1] - centre
    north, south = values[above] - centre, values[below] - centre
    dx, dy, xx, yy = (east - west) / 2, (south - north) / 2, east + west, south + north
    xy = (
        np.float64(values[below + 1]) - values[below - 1] - values[above + 1] + values[above - 1]
    ) / 4
    if xy * xy > 0.8 * xx * yy:  # a ridge has no clear top: take each axis by itself
        xy = 0.0
    x, y = (xy * dy - yy * dx) / (xx * yy - xy * xy), (xy * dx - xx * dy) / (xx * yy - xy * xy)
    return min(max(x, -0.75), 0.75), min(max(y, -0.75), 0.75)
