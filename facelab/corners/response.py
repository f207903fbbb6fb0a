"""The Harris measure det M − k tr² M of every pixel, streamed row by row to stay in the cache."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numba import boolean, int64, uint64

from facelab.arrays import Floats, Image
from facelab.kernels import inlined, kernel

DERIVATIVE_RATIO = 0.5
"""σ of the Gaussian derivatives, as a share of the window's σ."""

_TAPS_PER_PASS = 4
_ALIGNMENT = 32  # in values: rows of whole vectors leave no scalar remainder


def response_rows(grey: Image, top: int, bottom: int, scale: float, k: float) -> Floats:
    """Rows `top` to `bottom` of the measure, as float32, for a Gaussian window of σ = `scale`.

    Derivatives are in grey levels per pixel. The picture's edge pixels are taken to repeat.
    """
    smooth, slope, window = _filters(scale)
    inner, outer = len(smooth) - 1, len(window) - 1
    stride = _ALIGNMENT * math.ceil((grey.shape[1] + 2 * (inner + outer)) / _ALIGNMENT)
    response = np.empty((bottom - top, grey.shape[1]), np.float32)
    # In rows: a ring of pixels, a ring of the three products, and scratch.
    ends = stride * np.cumsum([2 * inner + 1, 3 * (2 * outer + 1), 4, 3])
    memory = np.zeros(ends[-1] + _ALIGNMENT, np.float32)
    aligned = memory[-(memory.ctypes.data // 4) % _ALIGNMENT :]
    pixels, products, first, second = (aligned[a:b] for a, b in pairwise((0, *ends)))
    _stream(
        grey, top, smooth, slope, window, np.float32(k), pixels, products, first, second, response
    )
    return response


@lru_cache(maxsize=8)
def _filters(scale: float) -> tuple[Floats, Floats, Floats]:
    """The right halves of the smoothing, derivative and window filters."""
    smooth = _half_gaussian(DERIVATIVE_RATIO * scale)
    offsets = np.arange(len(smooth), dtype=np.float32)
    slope = offsets * smooth / (2 * (offsets**2 * smooth).sum())
    return smooth, slope, _half_gaussian(scale)


def _half_gaussian(sigma: float) -> Floats:
    length = _TAPS_PER_PASS * math.ceil((round(3 * sigma) + 1) / _TAPS_PER_PASS)
    taps = np.exp(-0.5 * (np.arange(length) / sigma) ** 2)
    taps[0] /= 2  # the centre is applied from both sides, like every other tap
    return np.asarray(taps / (2 * taps.sum()), np.float32)


@inlined
def _either_side(size: int, centre: int, reach: int) -> tuple[int, int]:
    ahead, behind = centre + reach, centre - reach
    return uint64(ahead - size * (ahead >= size)), uint64(behind + size * (behind < 0))


@kernel
def _filter(
    src: Floats,
    centre: int,
    step: int,
    taps: Floats,
    odd: bool,
    target: Floats,
    start: int,
    count: int,
) -> None:
    """An even or odd filter, along a row (`step` 1) or down a ring of rows `step` long."""
    size = len(src)
    at = uint64(start)
    for tap in range(0, len(taps), _TAPS_PER_PASS):
        w0, w1, w2, w3 = taps[tap], taps[tap + 1], taps[tap + 2], taps[tap + 3]
        a0, b0 = _either_side(size, centre, tap * step)
        a1, b1 = _either_side(size, centre, (tap + 1) * step)
        a2, b2 = _either_side(size, centre, (tap + 2) * step)
        a3, b3 = _either_side(size, centre, (tap + 3) * step)
        for x in range(uint64(count)):
            if odd:
                near = w0 * (src[a0 + x] - src[b0 + x]) + w1 * (src[a1 + x] - src[b1 + x])
                far = w2 * (src[a2 + x] - src[b2 + x]) + w3 * (src[a3 + x] - src[b3 + x])
            else:
                near = w0 * (src[a0 + x] + src[b0 + x]) + w1 * (src[a1 + x] + src[b1 + x])
                far = w2 * (src[a2 + x] + src[b2 + x]) + w3 * (src[a3 + x] + src[b3 + x])
            target[at + x] = target[at + x] + (near + far) if tap else near + far


@kernel
def _stream(
    grey: Image,
    top: int,
    smooth: Floats,
    slope: Floats,
    window: Floats,
    k: np.float32,
    pixels: Floats,
    products: Floats,
    first: Floats,
    second: Floats,
    response: Floats,
) -> None:
    height, width = grey.shape
    inner, outer = len(smooth) - 1, len(window) - 1
    margin = inner + outer
    stride = len(second) // 3
    # Plain literals would each compile `_filter` again.
    zero, along, even, odd = int64(0), int64(1), boolean(False), boolean(True)
    one_row, two_rows = uint64(stride), uint64(2 * stride)

    for row in range(len(response) + 2 * margin):
        y = top + row - margin
        y = 0 if y < 0 else height - 1 if y >= height else y
        start = row % (2 * inner + 1) * stride
        for x in range(margin):
            pixels[start + x] = grey[y, 0]
            pixels[start + margin + width + x] = grey[y, width - 1]
        for x in range(uint64(width)):
            pixels[uint64(start + margin) + x] = grey[uint64(y), x]
        if row < 2 * inner:
            continue

        centre = (row - inner) % (2 * inner + 1) * stride
        _filter(pixels, centre, stride, smooth, even, first, zero, stride)
        _filter(pixels, centre, stride, slope, odd, first, stride, stride)
        _filter(first, inner, along, slope, odd, second, zero, stride)
        _filter(first, stride + inner, along, smooth, even, second, stride, stride)
        for x in range(one_row):
            ix, iy = second[x], second[one_row + x]
            first[x], first[one_row + x], first[two_rows + x] = ix * ix, ix * iy, iy * iy
        start = row % (2 * outer + 1) * 3 * stride
        _filter(first, outer, along, window, even, products, start, 3 * stride)
        if row < 2 * margin:
            continue

        centre = (row - outer) % (2 * outer + 1) * 3 * stride
        _filter(products, centre, 3 * stride, window, even, second, zero, 3 * stride)
        for x in range(uint64(width)):
            xx, xy, yy = second[x], second[one_row + x], second[two_rows + x]
            response[uint64(row - 2 * margin), x] = xx * yy - xy * xy - k * (xx + yy) * (xx + yy)
