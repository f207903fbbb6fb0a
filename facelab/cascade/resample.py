"""Any part of a pyramid level, straight from the picture.

The bits are those of OpenCV's INTER_LINEAR_EXACT. Making each band where it is scanned keeps it
in that thread's cache, and no whole level ever has to exist.
"""

import numpy as np

from facelab.arrays import Image, Ints
from facelab.kernels import inlined, kernel
from facelab.lanes import WIDTH, convert, load, permute, splat, store, where


def resampled(source: Image, size: tuple[int, int], box: tuple[int, int, int, int]) -> Image:
    """The part x, y, w, h of `source` resized to `size`. Beyond the edges, their pixels repeat."""
    part = np.empty((box[3], box[2]), np.uint8)
    _resample(source, size[0], size[1], box[0], box[1], part)
    return part


@inlined
def _tap(position: int, size: int, source_size: int) -> tuple[int, int]:
    """The source pixel at or before an output pixel's centre, and the next one's weight of 256."""
    position = 0 if position < 0 else size - 1 if position >= size else position
    centre = 1 / (size / source_size) * (position + 0.5) - 0.5
    if centre <= 0:
        return 0, 0
    if centre >= source_size - 1:
        return source_size - 1, 0
    return int(centre), round((centre - int(centre)) * 256)


@inlined
def _blend_rows(upper: Image, lower: Image, weight: int, line: Ints) -> None:
    above, below = np.uint16(256 - weight), np.uint16(weight)
    for x in range(len(upper)):
        line[x] = np.uint16(upper[x] * above + lower[x] * below)


@kernel
def _resample(source: Image, width: int, height: int, left: int, top: int, part: Image) -> None:
    rows, columns = part.shape
    padded = (columns + WIDTH - 1) // WIDTH * WIDTH
    taps, weights = np.empty(padded, np.int32), np.empty(padded, np.int32)
    first, _ = _tap(left, width, source.shape[1])
    for x in range(padded):
        tap, weights[x] = _tap(left + (x if x < columns else columns - 1), width, source.shape[1])
        taps[x] = tap - first
    end = first + taps[padded - 1] + 2
    line = np.empty(end - first + WIDTH, np.int32)
    output = np.empty(padded, np.uint8)
    for y in range(rows):
        upper, weight = _tap(top + y, height, source.shape[0])
        lower = upper + (weight > 0)
        _blend_rows(source[upper, first:end], source[lower, first:end], weight, line)
        for x in range(0, padded, WIDTH):
            wanted = load(taps, x, 0)
            near = far = splat(np.int32(0))
            # Shuffling whole vectors beats gathering, even when most of their lanes go unused.
            for start in range(taps[x], taps[x + WIDTH - 1] + 1, WIDTH):
                here, picks = wanted >= start, wanted - start
                near = where(here, permute(load(line, start, 0), picks), near)
                far = where(here, permute(load(line, start, 1), picks), far)
            mixed = near * 256 + (far - near) * load(weights, x, 0)
            store(output, x, convert((mixed + 32768) >> 16, np.uint8))
        row = part[y]
        for x in range(columns):
            row[x] = output[x]
