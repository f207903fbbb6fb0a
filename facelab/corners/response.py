"""M and the Harris measure of every pixel, streamed row by row to stay in the cache.

Derivatives are in grey levels per pixel. The picture's edge pixels are taken to repeat.
"""

import threading

import numpy as np
from numba import uint64

from facelab.arrays import Floats, Image, Ints
from facelab.corners.filters import Filters, gaussian_filters
from facelab.kernels import inlined, kernel
from facelab.lanes import WIDTH, Lanes, aligned, load, splat, store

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
    if room is None or room.size < size + WIDTH:
        room = np.empty((1, size + WIDTH), np.float32)
        if borrow:
            _workspace.room = room
    _stream(grey, top, bottom, *gaussian_filters(scale), np.float32(k), room)
    return room[0, :size].reshape(bottom - top, -1)


def moments(grey: Image, filters: Filters) -> Floats:
    """M at every pixel, as (3, h, w): the window's means of Ix², Ix Iy and Iy²."""
    room = np.empty((3, grey.size + WIDTH), np.float32)
    _stream(grey, 0, len(grey), *filters, np.float32(0), room)
    return room[:, : grey.size].reshape(3, *grey.shape)


@inlined
def _ring_offsets(offsets: Ints, newest: int, reach: int, stride: int) -> None:
    """Where the last 2 `reach` + 1 rows of a ring start, oldest first."""
    rows = 2 * reach + 1
    slot = newest % rows
    for index in range(rows):
        slot = 0 if slot + 1 == rows else slot + 1
        offsets[uint64(index)] = slot * stride


@inlined
def _window_taps(
    source: Floats, ahead: int, behind: int, apart: int, weight: float, sums: Lanes
) -> Lanes:
    """Add one pair of taps to the sums of the three products, which lie `apart`."""
    return (
        sums[0] + weight * (load(source, ahead, 0) + load(source, behind, 0)),
        sums[1] + weight * (load(source, ahead, apart) + load(source, behind, apart)),
        sums[2] + weight * (load(source, ahead, 2 * apart) + load(source, behind, 2 * apart)),
    )


@inlined
def _gradient_products(
    pixels: Floats, rows: Ints, smooth: Floats, slope: Floats, down: Floats, products: Floats
) -> None:
    """One row of Ix², Ix Iy and Iy² from a ring of pixel rows."""
    stride, reach, zero = len(products) // 3, len(smooth) - 1, splat(np.float32(0))
    for x in range(0, stride, WIDTH):
        blurred, rising = (2 * smooth[0]) * load(pixels, rows[uint64(reach)], x), zero
        for tap in range(1, reach + 1):
            below = load(pixels, rows[uint64(reach + tap)], x)
            above = load(pixels, rows[uint64(reach - tap)], x)
            blurred = blurred + smooth[uint64(tap)] * (below + above)
            rising = rising + slope[uint64(tap)] * (below - above)
        store(down, x, blurred)
        store(down, stride + x, rising)
    for x in range(0, stride - 2 * reach - WIDTH + 1, WIDTH):
        left, right = x + reach, stride + x + reach
        ix, iy = zero, (2 * smooth[0]) * load(down, right, 0)
        for tap in range(1, reach + 1):
            ix = ix + slope[uint64(tap)] * (load(down, left, tap) - load(down, left, -tap))
            iy = iy + smooth[uint64(tap)] * (load(down, right, tap) + load(down, right, -tap))
        store(products, x, ix * ix)
        store(products, stride + x, ix * iy)
        store(products, 2 * stride + x, iy * iy)


@inlined
def _centre_tap(source: Floats, at: int, apart: int, weight: float) -> Lanes:
    return (
        weight * load(source, at, 0),
        weight * load(source, at, apart),
        weight * load(source, at, 2 * apart),
    )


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
    """Fill one row of `out` with the measure, or three with M. Each has `WIDTH` values spare."""
    height, width = grey.shape
    inner, outer = len(smooth) - 1, len(window) - 1
    margin = inner + outer
    stride = WIDTH * ((width + 2 * margin) // WIDTH + 3)
    pixels = aligned((2 * inner + 1) * stride, np.float32)
    ring = aligned((2 * outer + 1) * 3 * stride, np.float32)
    down, products = aligned(2 * stride, np.float32), aligned(3 * stride, np.float32)
    rows = np.empty(2 * max(inner, outer) + 1, np.int64)
    middle, plane = window[0] + window[0], out.shape[1]

    for row in range(bottom - top + 2 * margin):
        y = uint64(min(max(top + row - margin, 0), height - 1))
        start = row % (2 * inner + 1) * stride
        for x in range(uint64(margin)):
            pixels[uint64(start) + x] = grey[y, 0]
        for x in range(uint64(width)):
            pixels[uint64(start + margin) + x] = grey[y, x]
        for x in range(uint64(stride - margin - width)):
            pixels[uint64(start + margin + width) + x] = grey[y, uint64(width - 1)]
        if row < 2 * inner:
            continue

        _ring_offsets(rows, row, inner, stride)
        _gradient_products(pixels, rows, smooth, slope, down, products)
        # In the ring a vector's three products lie side by side, so that one pointer serves all.
        start = row % (2 * outer + 1) * 3 * stride
        for x in range(0, width, WIDTH):
            at = x + outer
            sums = _centre_tap(products, at, stride, middle)
            for tap in range(1, outer + 1):
                sums = _window_taps(products, at + tap, at - tap, stride, window[uint64(tap)], sums)
            store(ring, start + 3 * x, sums[0])
            store(ring, start + 3 * x + WIDTH, sums[1])
            store(ring, start + 3 * x + 2 * WIDTH, sums[2])
        if row < 2 * margin:
            continue

        _ring_offsets(rows, row, outer, 3 * stride)
        start = (row - 2 * margin) * width
        for x in range(0, width, WIDTH):
            sums = _centre_tap(ring, rows[uint64(outer)] + 3 * x, WIDTH, middle)
            for tap in range(1, outer + 1):
                below, above = rows[uint64(outer + tap)] + 3 * x, rows[uint64(outer - tap)] + 3 * x
                sums = _window_taps(ring, below, above, WIDTH, window[uint64(tap)], sums)
            xx, xy, yy = sums
            if len(out) == 1:
                store(out, start + x, xx * yy - xy * xy - k * (xx + yy) * (xx + yy))
            else:
                store(out, start + x, xx)
                store(out, plane + start + x, xy)
                store(out, 2 * plane + start + x, yy)
