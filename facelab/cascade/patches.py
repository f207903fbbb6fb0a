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
    index %= 2 * size
    return index if index < size else 2 * size - 1 - index


@inlined
def _between(picture: Image, row: int, left: int, right: int, weight: int) -> int:
    y = np.uintp(row)  # unsigned, to spare numba's check for negative indices
    mixed: int = picture[y, np.uintp(left)] * (256 - weight) + picture[y, np.uintp(right)] * weight
    return mixed


@kernel
def _cut(pictures: Image, which: Ints, maps: Ints, patches: Image) -> None:
    height, width = pictures.shape[1:]
    for k in range(len(patches)):
        picture, patch = pictures[which[k]], patches[k]
        right_x, right_y = maps[k, 0, 0], maps[k, 1, 0]
        for row in range(patch.shape[0]):
            x, y = maps[k, 0, 1] * row + maps[k, 0, 2], maps[k, 1, 1] * row + maps[k, 1, 2]
            for column in range(patch.shape[1]):
                u, v, across, down = x >> 16, y >> 16, x >> 8 & 255, y >> 8 & 255
                next_u, next_v = u + 1, v + 1
                if np.uintp(u) >= np.uintp(width - 1) or np.uintp(v) >= np.uintp(height - 1):
                    u, next_u = _mirrored(u, width), _mirrored(next_u, width)
                    v, next_v = _mirrored(v, height), _mirrored(next_v, height)
                upper = _between(picture, v, u, next_u, across)
                lower = _between(picture, next_v, u, next_u, across)
                patch[row, column] = (upper * (256 - down) + lower * down + 32768) >> 16
                x, y = x + right_x, y + right_y
