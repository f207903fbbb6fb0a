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
        for level in np.unique(levels):
            _sample(self.levels[level], np.flatnonzero(levels == level), maps, patches)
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
def _sample(grey: Image, chosen: Ints, maps: Floats, patches: Floats) -> None:
    size, one, zero = patches.shape[1], uint64(1), np.float32(0)
    last_row, last_column = uint64(grey.shape[0] - 1), uint64(grey.shape[1] - 1)
    bottom, right = np.float32(last_row), np.float32(last_column)
    for n in chosen:
        x_step, y_step = maps[n, 0, 0], maps[n, 1, 0]
        for row in range(uint64(size)):
            x_start = maps[n, 0, 2] + maps[n, 0, 1] * np.float32(row)
            y_start = maps[n, 1, 2] + maps[n, 1, 1] * np.float32(row)
            for column in range(uint64(size)):
                x, y = x_start + x_step * np.float32(column), y_start + y_step * np.float32(column)
                x, y = min(x, right) if x > 0 else zero, min(y, bottom) if y > 0 else zero
                x0, y0 = uint64(np.int32(x)), uint64(np.int32(y))
                x1, y1 = min(x0 + one, last_column), min(y0 + one, last_row)
                across, down = x - np.float32(np.int32(x)), y - np.float32(np.int32(y))
                a, b = np.float32(grey[y0, x0]), np.float32(grey[y0, x1])
                c, d = np.float32(grey[y1, x0]), np.float32(grey[y1, x1])
                upper, lower = a + across * (b - a), c + across * (d - c)
                patches[uint64(n), row, column] = upper + down * (lower - upper)
