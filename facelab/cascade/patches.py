"""Small patches cut from pictures at any place, size and angle."""

import numpy as np

from facelab.arrays import Floats, Image, Ints
from facelab.kernels import inlined, kernel
from facelab.threads import ordered_map, shares

_ONE = 1 << 16  # positions are fixed-point, and so the same on every machine


def cut_patches(pictures: Image, which: Ints, maps: Floats, size: tuple[int, int]) -> Image:
    """(n, h, w) bilinear patches from a stack of equal pictures, which mirror at their edges.

    Patch k samples `pictures[which[k]]` at `maps[k]` (2x3) times each of its own (x, y, 1).
    """
    patches = np.empty((len(which), size[1], size[0]), np.uint8)
    pictures = np.require(pictures, requirements=["C", "W"])
    which, fixed = which.astype(np.int64), np.rint(maps * _ONE).astype(np.int64)

    def cut(part: slice) -> None:
        _cut(pictures, which[part], fixed[part], patches[part])

    list(ordered_map(cut, shares(len(which), 200)))
    return patches


@inlined
def _mirrored(index: int, size: int) -> int:
    if 0 <= index < size:
        return index
    index %= 2 * size
    return index if index < size else 2 * size - 1 - index


@inlined
def _mix(picture: Image, x: int, y: int, u: int, v: int, next_u: int, next_v: int) -> int:
    # Unsigned, to spare numba's check for negative indices.
    left, right, upper, lower = np.uintp(u), np.uintp(next_u), np.uintp(v), np.uintp(next_v)
    across, down = x >> 8 & 255, y >> 8 & 255
    above = picture[upper, left] * (256 - across) + picture[upper, right] * across
    below = picture[lower, left] * (256 - across) + picture[lower, right] * across
    mixed: int = (above * (256 - down) + below * down + 32768) >> 16
    return mixed


@inlined
def _inside(picture: Image, x: int, y: int) -> bool:
    return bool(0 <= x >> 16 < picture.shape[1] - 1 and 0 <= y >> 16 < picture.shape[0] - 1)


@inlined
def _cut_row(picture: Image, x: int, y: int, right_x: int, right_y: int, row: Image) -> None:
    height, width = picture.shape
    last = len(row) - 1
    if _inside(picture, x, y) and _inside(picture, x + last * right_x, y + last * right_y):
        for column in range(len(row)):
            row[column] = _mix(picture, x, y, x >> 16, y >> 16, (x >> 16) + 1, (y >> 16) + 1)
            x, y = x + right_x, y + right_y
        return
    for column in range(len(row)):
        u, next_u = _mirrored(x >> 16, width), _mirrored((x >> 16) + 1, width)
        v, next_v = _mirrored(y >> 16, height), _mirrored((y >> 16) + 1, height)
        row[column] = _mix(picture, x, y, u, v, next_u, next_v)
        x, y = x + right_x, y + right_y


@kernel
def _cut(pictures: Image, which: Ints, maps: Ints, patches: Image) -> None:
    for k in range(len(patches)):
        for row in range(patches.shape[1]):
            x, y = maps[k, 0, 1] * row + maps[k, 0, 2], maps[k, 1, 1] * row + maps[k, 1, 2]
            _cut_row(pictures[which[k]], x, y, maps[k, 0, 0], maps[k, 1, 0], patches[k, row])
