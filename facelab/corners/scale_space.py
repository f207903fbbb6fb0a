"""A picture at many resolutions, from which patches of any size, turn and slant are cut."""

from functools import cache

import numpy as np
from numba import uint64

from facelab.arrays import Floats, Image, Ints
from facelab.kernels import kernel
from facelab.media.pixels import resize_area

LEVELS_PER_OCTAVE = 3
LEVEL_RATIO: float = 2 ** (1 / LEVELS_PER_OCTAVE)

_SMALLEST_SIDE = 16
_LAPLACIAN_REACH = 4  # in σ


class ScaleSpace:
    """A pyramid. A filter of fixed size on level k acts as one `LEVEL_RATIO` ** k times larger.

    Derivatives per pixel of a level are thereby normalised for scale.
    """

    def __init__(self, grey: Image) -> None:
        self.levels = [grey]
        while True:
            index = len(self.levels)
            height, width = (round(side / LEVEL_RATIO**index) for side in grey.shape)
            if min(height, width) < _SMALLEST_SIDE:
                break
            source = self.levels[max(0, index - LEVELS_PER_OCTAVE)]
            self.levels.append(resize_area(source, width, height))
        self.ratios: Floats = np.divide([level.shape for level in self.levels], grey.shape)[:, ::-1]
        """(levels, 2): a level's pixels to one of the picture's, along x and y."""
        # A repeated last row and column give every pixel a neighbour to interpolate with.
        padded = [np.pad(level, (0, 1), mode="edge").ravel() for level in self.levels]
        self._pixels = np.concatenate(padded)
        starts = np.cumsum([0, *map(len, padded[:-1])])
        self._layouts = np.column_stack([starts, [level.shape for level in self.levels]])

    def to_picture(self, level: int, xy: Floats) -> Floats:
        return np.asarray((xy + 0.5) / self.ratios[level] - 0.5)

    def patches(self, xy: Floats, steps: Floats, size: int) -> Floats:
        """(n, size, size) float32 grey levels round `xy`, bilinear, with edge pixels repeated.

        The columns of each 2x2 matrix in `steps` lead to a patch's next column and its next row.
        A patch comes from the level whose pixels are as large as its own, so it does not alias.
        """
        areas = np.abs(steps[:, 0, 0] * steps[:, 1, 1] - steps[:, 0, 1] * steps[:, 1, 0])
        levels = np.rint(np.log2(np.maximum(areas, 1)) * LEVELS_PER_OCTAVE / 2).astype(np.intp)
        levels = levels.clip(0, len(self.levels) - 1)
        ratios = self.ratios[levels]
        maps = np.empty((len(xy), 2, 3), np.float32)
        maps[:, :, :2] = steps * ratios[:, :, None]
        maps[:, :, 2] = (xy + 0.5 - steps.sum(axis=2) * (size - 1) / 2) * ratios - 0.5
        patches = np.empty((len(xy), size, size), np.float32)
        places = np.indices((size, size), np.float32).reshape(2, -1)
        _sample(self._pixels, self._layouts[levels], maps, places, patches.reshape(-1, size * size))
        return patches

    def laplacians(self, xy: Floats, scales: Floats, samples_per_sigma: int = 2) -> Floats:
        """σ² |Lxx + Lyy| in grey levels, for each of the (n, 2) points at its own σ."""
        weights = _laplacian_of_gaussian(samples_per_sigma)
        patches = self.patches(xy, upright(scales / samples_per_sigma), len(weights))
        return np.asarray(np.abs(np.einsum("nij,ij->n", patches, weights)))


def upright(lengths: Floats) -> Floats:
    """The (n, 2, 2) steps of patches that are neither turned nor slanted."""
    return np.asarray(lengths[:, None, None] * np.eye(2))


def gaussian_window(size: int, sigma: float) -> Floats:
    """(size, size) float32 weights that sum to 1."""
    profile = np.exp(-0.5 * ((np.arange(size) - (size - 1) / 2) / sigma) ** 2)
    return np.asarray(np.outer(profile, profile) / profile.sum() ** 2, np.float32)


@cache
def _laplacian_of_gaussian(sigma: int) -> Floats:
    reach = _LAPLACIAN_REACH * sigma
    window = gaussian_window(2 * reach + 1, sigma)
    squares = (np.arange(-reach, reach + 1) / sigma) ** 2
    radii = squares[:, None] + squares
    # The mean is 2 but for the cut-off tails. With the true one, a flat patch gives 0.
    return np.asarray(window * (radii - (window * radii).sum()), np.float32)


@kernel
def _sample(pixels: Image, layouts: Ints, maps: Floats, places: Floats, patches: Floats) -> None:
    """Each patch's layout is its level's start, height and width. Only the fetching is scalar."""
    count, zero = uint64(patches.shape[1]), np.float32(0)
    indices = np.empty(count, np.uint32)
    shares = np.empty((2, count), np.float32)
    near = np.empty((2, count), np.uint16)
    for n in range(len(patches)):
        start, stride = uint64(layouts[n, 0]), np.int32(layouts[n, 2] + 1)
        bottom, right = np.float32(layouts[n, 1] - 1), np.float32(layouts[n, 2] - 1)
        xx, xy, x_start = maps[n, 0, 0], maps[n, 0, 1], maps[n, 0, 2]
        yx, yy, y_start = maps[n, 1, 0], maps[n, 1, 1], maps[n, 1, 2]
        for i in range(count):
            x = x_start + xx * places[1, i] + xy * places[0, i]
            y = y_start + yx * places[1, i] + yy * places[0, i]
            x, y = x if x > zero else zero, y if y > zero else zero
            x, y = x if x < right else right, y if y < bottom else bottom
            column, row = np.int32(x), np.int32(y)
            indices[i] = row * stride + column
            shares[0, i], shares[1, i] = x - np.float32(column), y - np.float32(row)
        for i in range(count):
            above = start + indices[i]
            below = above + uint64(stride)
            near[0, i] = pixels[above] | pixels[above + uint64(1)] << 8
            near[1, i] = pixels[below] | pixels[below + uint64(1)] << 8
        for i in range(count):
            a, b = np.float32(near[0, i] & 255), np.float32(near[0, i] >> 8)
            c, d = np.float32(near[1, i] & 255), np.float32(near[1, i] >> 8)
            upper, lower = a + shares[0, i] * (b - a), c + shares[0, i] * (d - c)
            patches[n, i] = upper + shares[1, i] * (lower - upper)
