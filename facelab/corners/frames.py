"""The orientation and the affine shape of the picture round a point.

A frame is a 2x2 matrix whose columns are a patch's x and y axes in the picture, each σ long.
"""

import numpy as np
from numba import uint64

from facelab.arrays import Floats
from facelab.corners.scale_space import ScaleSpace, gaussian_window
from facelab.kernels import kernel

_SIZE = 17
_STEP = 0.75  # in σ
_WINDOW = gaussian_window(_SIZE - 2, 3.5)
_DIRECTIONS = 36
_SHAPE_ROUNDS = 4
_LONGEST_SHAPE = 6.0  # the ratio of the axes, beyond which a point is on a contour


def gradients(patches: Floats) -> tuple[Floats, Floats]:
    """Central differences along x and y, without the patches' rims."""
    return patches[:, 1:-1, 2:] - patches[:, 1:-1, :-2], patches[:, 2:, 1:-1] - patches[
        :, :-2, 1:-1
    ]


def direction_histograms(patches: Floats, windows: Floats, directions: int) -> Floats:
    """(n, directions, windows): the gradients' lengths, summed by direction under each window.

    `windows` is (pixels, windows), for the patches without their rims.
    """
    dx, dy = (each.reshape(len(patches), len(windows)) for each in gradients(patches))
    turns = np.arctan2(dy, dx)
    turns *= directions / (2 * np.pi)
    turns += directions
    histograms = np.zeros((len(patches), directions, windows.shape[1]), np.float32)
    _vote(turns, np.sqrt(dx * dx + dy * dy), windows, histograms)
    return histograms


@kernel
def _vote(turns: Floats, lengths: Floats, windows: Floats, histograms: Floats) -> None:
    """Share each vote between the two nearest directions. `turns` are below two full circles."""
    directions, one = uint64(histograms.shape[1]), uint64(1)
    for n in range(uint64(len(turns))):
        for pixel in range(uint64(len(windows))):
            whole = np.int32(turns[n, pixel])
            upper = lengths[n, pixel] * (turns[n, pixel] - np.float32(whole))
            lower = lengths[n, pixel] - upper
            below = uint64(whole) - directions if uint64(whole) >= directions else uint64(whole)
            above = below + one if below + one < directions else uint64(0)
            for window in range(uint64(windows.shape[1])):
                histograms[n, below, window] += lower * windows[pixel, window]
                histograms[n, above, window] += upper * windows[pixel, window]


def oriented(space: ScaleSpace, xy: Floats, frames: Floats) -> Floats:
    """The frames, turned so that x points along the commonest gradient."""
    patches = space.patches(xy, _STEP * frames, _SIZE)
    votes = direction_histograms(patches, _WINDOW.reshape(-1, 1), _DIRECTIONS)[:, :, 0]
    for _ in range(3):
        votes = np.roll(votes, 1, axis=1) + votes + np.roll(votes, -1, axis=1)
    peaks = votes.argmax(axis=1)
    before, peak, after = (votes[np.arange(len(xy)), (peaks + k) % _DIRECTIONS] for k in (-1, 0, 1))
    offsets = (after - before) / np.maximum(2 * (2 * peak - before - after), 1e-9)
    angles = (peaks + offsets) * (2 * np.pi / _DIRECTIONS)
    cos, sin = np.cos(angles), np.sin(angles)
    return np.asarray(frames @ np.array([[cos, -sin], [sin, cos]]).transpose(2, 0, 1))


def shape_adapted(space: ScaleSpace, xy: Floats, frames: Floats) -> Floats:
    """The frames, stretched at equal area until M is the same in every direction (Baumberg, 2000).

    Two views of a slanted surface then differ only by a turn.
    """
    for _ in range(_SHAPE_ROUNDS):
        dx, dy = gradients(space.patches(xy, _STEP * frames, _SIZE))
        xx, mixed, yy = (
            np.einsum("nij,ij->n", product, _WINDOW).astype(np.float64)
            for product in (dx * dx, dx * dy, dy * dy)
        )
        floor = 1e-3 * (xx + yy) + 1e-6
        xx, yy = xx + floor, yy + floor
        root = np.sqrt(xx * yy - mixed * mixed)
        # M to the power of −½, with determinant 1.
        stretch = np.array([[yy + root, -mixed], [-mixed, xx + root]])
        stretched = frames @ (stretch / np.sqrt(root * (xx + yy + 2 * root))).transpose(2, 0, 1)
        elongation = np.square(stretched).sum(axis=(1, 2)) / np.linalg.det(stretched)
        frames = np.where((elongation < _LONGEST_SHAPE)[:, None, None], stretched, frames)
    return frames
