"""Any part of a pyramid level, straight from the picture.

The bits are those of OpenCV's INTER_LINEAR_EXACT. Making each band where it is scanned keeps it
in that thread's cache, and no whole level ever has to exist.
"""

import numpy as np

from facelab.arrays import Image, Ints
from facelab.kernels import inlined, kernel
from facelab.lanes import WIDTH, aligned, convert, load, permute, splat, store, unsigned, where

SLACK = WIDTH
"""Spare bytes after each row, so that kernels can read and write whole vectors."""


class Halvings:
    """A picture at full size, half, a quarter, ..., each made when it is first wanted."""

    def __init__(self, grey: Image) -> None:
        self._pictures = [grey]

    def __getitem__(self, count: int) -> Image:
        while len(self._pictures) <= count:
            last = self._pictures[-1]
            size = last.shape[1] // 2, last.shape[0] // 2
            self._pictures.append(resampled(last, size, (0, 0, *size)))
        return self._pictures[count]


def resampled(source: Image, size: tuple[int, int], box: tuple[int, int, int, int]) -> Image:
    """The part x, y, w, h of `source` resized to `size`. Beyond the edges, their pixels repeat."""
    part: Image = resampled_parts(source, size, np.array([box[:1], box[1:2]], np.int64), box[2:])[0]
    return part


def resampled_parts(
    source: Image, size: tuple[int, int], corners: Ints, part_size: tuple[int, int]
) -> Image:
    """`resampled` at each of the (2, n) corners x, y."""
    parts = np.empty((corners.shape[1], part_size[1], part_size[0] + SLACK), np.uint8)
    _resample_each(source, *size, corners, parts)
    return parts[..., :-SLACK].copy()


@kernel
def _resample_each(source: Image, width: int, height: int, corners: Ints, parts: Image) -> None:
    for index in range(len(parts)):
        resample(source, width, height, corners[0, index], corners[1, index], parts[index])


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
def _blend_rows(source: Image, start: int, count: int, weight: int, line: Ints) -> None:
    """Mix `count` pixels from flat index `start` with those below them."""
    below = source.shape[1] if weight else 0
    # Whole vectors may run on into the next row, but not past the picture's end.
    safe = source.size - start - below - WIDTH + 1
    x = 0
    while x < count and x < safe:
        upper = convert(load(source, start, x), np.int16)
        lower = convert(load(source, start + below, x), np.int16)
        mixed = unsigned(upper * (256 - weight) + lower * weight)
        store(line, x, convert(mixed, np.int32))
        x += WIDTH
    pixels = source.flat
    while x < count and start + below + x < source.size:
        line[x] = pixels[start + x] * (256 - weight) + pixels[start + below + x] * weight
        x += 1


@kernel
def resample(source: Image, width: int, height: int, left: int, top: int, part: Image) -> None:
    """Fill `part`, whose rows end in `SLACK` spare bytes."""
    rows, columns = len(part), part.shape[1] - SLACK
    padded = (columns + WIDTH - 1) // WIDTH * WIDTH
    taps, weights = aligned(padded, np.int32), aligned(padded, np.int32)
    first, _ = _tap(left, width, source.shape[1])
    for x in range(padded):
        tap, weights[x] = _tap(left + (x if x < columns else columns - 1), width, source.shape[1])
        taps[x] = tap - first
    count = taps[padded - 1] + 2
    line = aligned(count + 2 * WIDTH, np.int32)
    for y in range(rows):
        upper, weight = _tap(top + y, height, source.shape[0])
        _blend_rows(source, upper * source.shape[1] + first, count, weight, line)
        for x in range(0, padded, WIDTH):
            wanted, start = load(taps, x, 0), taps[np.uintp(x)]
            near = far = splat(np.int32(0))
            # Shuffling whole vectors beats gathering, even when most of their lanes go unused.
            while start <= taps[np.uintp(x + WIDTH - 1)]:
                here, picks = wanted >= start, wanted - start
                near = where(here, permute(load(line, start, 0), picks), near)
                far = where(here, permute(load(line, start, 1), picks), far)
                start += WIDTH
            mixed = near * 256 + (far - near) * load(weights, x, 0)
            store(part, y * part.shape[1] + x, convert((mixed + 32768) >> 16, np.uint8))
