"""What is correlated: the points of one picture, their patches, and a vector for each."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from facelab.arrays import Floats, Image
from facelab.corners.frames import direction_histograms, oriented, shape_adapted
from facelab.corners.harris import Corners, harris
from facelab.corners.harris_laplace import (
    ScaledCorners,
    at_characteristic_scale,
    corners_of_levels,
)
from facelab.corners.scale_space import ScaleSpace, upright
from facelab.corners.spread import spread_out
from facelab.threads import ordered_map, shares
from facelab.twoview.correlation import cut_patches

_CANDIDATES_PER_POINT = 6
_BORDER = 6
_SAMPLES = 24
_CELLS = 4
_DIRECTIONS = 8
_FINEST_SHARE = 0.6  # of the Harris scale: a view from further away needs finer points
_THINNING = 1.5
_LEVELS_TO_PEAK = 1.0


@dataclass(frozen=True, eq=False)
class Features:
    """In working pixels."""

    corners: Corners
    axes: Floats
    """(n, 2, 2): the columns lead from a patch's centre to its right edge and its lower edge."""
    patches: Floats
    """(n, size, size) grey levels."""
    values: Floats
    """(n, ...) what is correlated: the patches themselves, or their gradient channels."""


def plain_corners(grey: Image, count: int, scale: float) -> Corners:
    candidates = harris(grey, _CANDIDATES_PER_POINT * count, scale=scale, border=_BORDER)
    return spread_out(candidates, count)


def plain_features(grey: Image, corners: Corners, size: int) -> Features:
    patches = cut_patches(grey, corners.xy, size)
    return Features(corners, upright(np.full(len(corners), size / 2)), patches, patches)


def scaled_corners(space: ScaleSpace, count: int, scale: float, selective: bool) -> ScaledCorners:
    """Harris-Laplace points if `selective`, or else every scale's Harris points."""
    found = corners_of_levels(space, count, max(0.5, _FINEST_SHARE * scale), _THINNING)
    if selective:
        found = at_characteristic_scale(space, found, _LEVELS_TO_PEAK)
    return cast(ScaledCorners, spread_out(found, count))


def normalised_features(
    space: ScaleSpace, corners: ScaledCorners, size: int, slanted: bool
) -> Features:
    """Patches `size` σ wide, turned to their commonest gradient and, if `slanted`, unslanted."""

    def describe(part: slice) -> tuple[Floats, Floats, Floats]:
        xy, frames = corners.xy[part], upright(corners.scales[part])
        if slanted:
            frames = shape_adapted(space, xy, frames)
        axes = oriented(space, xy, frames) * (size / 2)
        patches = space.patches(xy, axes * (2 / _SAMPLES), _SAMPLES)
        return axes, patches, gradient_channels(patches)

    parts = ordered_map(describe, shares(len(corners), least=64, most=128))
    return Features(corners, *map(np.concatenate, zip(*parts, strict=True)))


def gradient_channels(patches: Floats) -> Floats:
    """(n, directions, cells): how much gradient of each direction lies in each part of a patch.

    Pooling forgives small errors of the frame, and the root keeps one strong edge from deciding.
    """
    return np.sqrt(direction_histograms(patches, _POOLS, _DIRECTIONS))


def _pools() -> Floats:
    """(pixels, cells) overlapping tents, which fade towards the patch's rim."""
    inner = _SAMPLES - 2
    places = (np.arange(inner) + 0.5) * _CELLS / inner
    tents = np.maximum(0, 1 - np.abs(places[:, None] - np.arange(_CELLS) - 0.5))
    tents *= np.exp(-2 * (places / _CELLS - 0.5) ** 2)[:, None]
    return np.kron(tents, tents).astype(np.float32)


_POOLS = _pools()
