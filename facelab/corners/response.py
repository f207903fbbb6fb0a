"""M and the Harris measure of every pixel, streamed row by row to stay in the cache.

Derivatives are in grey levels per pixel. The picture's edge pixels are taken to repeat.

Loads are what a filter costs, so each pass makes four neighbouring outputs at once. Down the
picture those are four rows. For the same to work across it, a row is held in four quarters:
columns 0, 4, 8, ..., then 1, 5, 9, ..., and so on.
"""

import threading
from typing import TypeAlias

import numpy as np
from numba import uint64

from facelab.arrays import Floats, Image, Ints
from facelab.corners.filters import Filters, gaussian_filters
from facelab.kernels import inlined, kernel
from facelab.lanes import (
    WIDTH,
    Lanes,
    aligned,
    convert,
    load,
    multiply_add,
    splat,
    store,
    store_woven,
)

_Four: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]
_SPARE = 4 * WIDTH
_workspace = threading.local()


def response_rows(
    grey: Image, top: int, bottom: int, scale: float, k: float, borrow: bool = False
) -> Floats:
    """Rows `top` to `bottom` of det M − k tr² M, as float32, for a window of σ = `scale`.

    With `borrow` the result lasts only until this thread's next such call, which saves the page
    faults of a fresh array.
    """
    size = (bottom - top) * grey.shape[1]
    room = getattr(_workspace, "room", None) if borrow else None
    if room is None or room.size < size + _SPARE:
        room = np.empty((1, size + _SPARE), np.float32)
        if borrow:
            _workspace.room = room
    _stream(grey, top, bottom, *gaussian_filters(scale), np.float32(k), room)
    return room[0, :size].reshape(bottom - top, -1)


def moments(grey: Image, filters: Filters) -> Floats:
    """M at every pixel, as (3, h, w): the window's means of Ix², Ix Iy and Iy²."""
    room = np.empty((3, grey.size + _SPARE), np.float32)
    _stream(grey, 0, len(grey), *filters, np.float32(0), room)
    return room[:, : grey.size].reshape(3, *grey.shape)


@inlined
def _four_sums(source: Floats, at: int, places: Ints, taps: Floats, sign: np.float32) -> _Four:
    """A filter's outputs at four neighbours, which share nearly all their loads.

    `places` lead from `at` to the successive inputs. `sign` is −1 for a derivative.
    """
    reach = len(taps) - 1
    a, b = load(source, at, places[uint64(reach)]), load(source, at, places[uint64(reach + 1)])
    c, d = load(source, at, places[uint64(reach + 2)]), load(source, at, places[uint64(reach + 3)])
    middle = taps[0] + taps[0]
    sums, behind, ahead = (
        (a * middle, b * middle, c * middle, d * middle),
        (a, b, c, d),
        (a, b, c, d),
    )
    for tap in range(1, reach + 1):
        weight = splat(taps[uint64(tap)])
        behind = load(source, at, places[uint64(reach - tap)]), behind[0], behind[1], behind[2]
        ahead = ahead[1], ahead[2], ahead[3], load(source, at, places[uint64(reach + 3 + tap)])
        sums = (
            multiply_add(weight, ahead[0] + sign * behind[0], sums[0]),
            multiply_add(weight, ahead[1] + sign * behind[1], sums[1]),
            multiply_add(weight, ahead[2] + sign * behind[2], sums[2]),
            multiply_add(weight, ahead[3] + sign * behind[3], sums[3]),
        )
    return sums


@inlined
def _store_four(target: Floats, at: int, apart: int, values: _Four) -> None:
    store(target, at, values[0])
    store(target, at + apart, values[1])
    store(target, at + 2 * apart, values[2])
    store(target, at + 3 * apart, values[3])


@inlined
def _times(a: _Four, b: _Four) -> _Four:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]


@inlined
def _measure(xx: Lanes, xy: Lanes, yy: Lanes, k: np.float32) -> Lanes:
    return xx * yy - xy * xy - k * (xx + yy) * (xx + yy)


@inlined
def _ring_places(places: Ints, first: int, stride: int) -> None:
    """Where row `first` and those after it start, in a ring of as many rows as `places`."""
    slot = first % len(places)
    for index in range(len(places)):
        places[uint64(index)] = slot * stride
        slot = 0 if slot + 1 == len(places) else slot + 1


@inlined
def _deal_row(grey: Image, y: int, margin: int, line: Image, pixels: Floats, start: int) -> None:
    """A row and its margins as floats, dealt out into four quarters."""
    width, row = grey.shape[1], uint64(min(max(y, 0), len(grey) - 1))
    for x in range(uint64(margin)):
        line[x] = grey[row, 0]
        line[uint64(margin + width) + x] = grey[row, uint64(width - 1)]
    for x in range(uint64(width)):
        line[uint64(margin) + x] = grey[row, x]
    quarter, words = len(line) // 4, line.view(np.int32)
    for x in range(0, quarter, WIDTH):
        for phase in range(4):
            byte = load(words, x, 0) >> 8 * phase & 255
            store(pixels, start + phase * quarter + x, convert(byte, np.float32))


@kernel
def _stream(
    grey: Image,
    top: int,
    bottom: int,
    smooth: Floats,
    slope: Floats,
    window: Floats,
    k: np.float32,
    out: Floats,
) -> None:
    """Fill one row of `out` with the measure, or three with M. Each has `_SPARE` values spare."""
    width, rows = grey.shape[1], bottom - top
    inner, outer = len(smooth) - 1, len(window) - 1
    margin, even, odd = inner + outer, np.float32(1), np.float32(-1)
    quarter = -(-(width + 2 * margin) // _SPARE) * WIDTH
    stride, used = 4 * quarter, -(-width // _SPARE) * WIDTH
    across = np.empty(2 * max(inner, outer) + 4, np.int64)
    for column in range(len(across)):
        across[column] = column % 4 * quarter + column // 4
    # Whole groups of four rows enter the second ring, so it is a whole number of them long.
    pixel_rows, sum_rows = (
        np.empty(2 * inner + 4, np.int64),
        np.empty((outer + 3) // 2 * 4, np.int64),
    )
    line = np.zeros(stride, np.uint8)
    pixels = aligned(len(pixel_rows) * stride, np.float32)
    ring = aligned(len(sum_rows) * 12 * used, np.float32)
    # A row's last vectors read on into what follows it, and no one uses their sums.
    down = aligned(8 * stride + margin + WIDTH, np.float32)
    products = aligned(3 * stride + margin + WIDTH, np.float32)
    down[8 * stride :], products[3 * stride :] = 0, 0
    results = aligned(4 * len(out) * 4 * WIDTH, np.float32)

    for first in range(0, rows + len(sum_rows) - 4, 4):
        for row in range(first + 2 * inner * (first > 0), first + 2 * inner + 4):
            start = row % len(pixel_rows) * stride
            _deal_row(grey, top + row - margin, margin, line, pixels, start)
        _ring_places(pixel_rows, first, stride)
        for x in range(0, stride, WIDTH):
            _store_four(down, x, 2 * stride, _four_sums(pixels, x, pixel_rows, smooth, even))
            _store_four(down, stride + x, 2 * stride, _four_sums(pixels, x, pixel_rows, slope, odd))

        for row in range(4):
            for x in range(0, quarter, WIDTH):
                ix = _four_sums(down, 2 * row * stride + x, across, slope, odd)
                iy = _four_sums(down, (2 * row + 1) * stride + x, across, smooth, even)
                _store_four(products, x, quarter, _times(ix, ix))
                _store_four(products, stride + x, quarter, _times(ix, iy))
                _store_four(products, 2 * stride + x, quarter, _times(iy, iy))
            start = (first + row) % len(sum_rows) * 12 * used
            for x in range(0, used, WIDTH):
                for plane in range(3):
                    sums = _four_sums(products, plane * stride + x, across, window, even)
                    _store_four(ring, start + 12 * x + plane * WIDTH, 3 * WIDTH, sums)

        done = first + 4 - len(sum_rows)
        if done < 0:
            continue
        _ring_places(sum_rows, done, 12 * used)
        # From right to left, since the last vectors of a row run over into the next one.
        for x in range(used - WIDTH, -1, -WIDTH):
            for phase in range(4):
                at, to = 12 * x + 3 * phase * WIDTH, phase * WIDTH
                xx = _four_sums(ring, at, sum_rows, window, even)
                xy = _four_sums(ring, at + WIDTH, sum_rows, window, even)
                yy = _four_sums(ring, at + 2 * WIDTH, sum_rows, window, even)
                if len(out) == 1:
                    for row in range(4):
                        store(results, row * _SPARE + to, _measure(xx[row], xy[row], yy[row], k))
                else:
                    _store_four(results, to, _SPARE, xx)
                    _store_four(results, 4 * _SPARE + to, _SPARE, xy)
                    _store_four(results, 8 * _SPARE + to, _SPARE, yy)
            for plane in range(len(out)):
                for row in range(min(4, rows - done)):
                    at = (4 * plane + row) * _SPARE
                    a, b = load(results, at, 0), load(results, at, WIDTH)
                    c, d = load(results, at, 2 * WIDTH), load(results, at, 3 * WIDTH)
                    store_woven(
                        out, plane * out.shape[1] + (done + row) * width + 4 * x, (a, b, c, d)
                    )
