"""Harris points at many scales, and at their characteristic scale (Mikolajczyk and Schmid)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats, Ints
from facelab.corners.harris import Corners, harris
from facelab.corners.points import checked_point
from facelab.corners.ranges import require_range
from facelab.corners.scale_space import LEVEL_RATIO, ScaleSpace
from facelab.errors import InputError
from facelab.media.pixels import to_grey
from facelab.threads import ordered_map

FINEST_SCALE = 1.6

_BORDER = 4
_CANDIDATES_PER_POINT = 4
_FAINTEST_LAPLACIAN = 1.0  # in grey levels


@dataclass(frozen=True, eq=False)
class ScaledCorners(Corners):
    scales: Floats
    """(n,) σ in the picture's pixels."""

    def take(self, indices: Ints) -> "ScaledCorners":
        return ScaledCorners(self.xy[indices], self.strengths[indices], self.scales[indices])


def multi_scale_harris(image: ArrayLike, max_points: int = 500) -> ScaledCorners:
    """The strongest Harris points of all scales. One corner usually appears at several."""
    require_range("the number of points", max_points, 1, whole=True)
    found = corners_of_levels(ScaleSpace(to_grey(image)), max_points)
    return found.take(np.arange(min(max_points, len(found))))


def harris_laplace(image: ArrayLike, max_points: int = 500) -> ScaledCorners:
    """The strongest multi-scale Harris points at whose scale the normalised Laplacian peaks."""
    require_range("the number of points", max_points, 1, whole=True)
    space = ScaleSpace(to_grey(image))
    candidates = corners_of_levels(space, _CANDIDATES_PER_POINT * max_points, thinning=2)
    found = at_characteristic_scale(space, candidates)
    return found.take(np.arange(min(max_points, len(found))))


def laplacian_curve(image: ArrayLike, xy: ArrayLike, scales: ArrayLike) -> Floats:
    """σ² |Lxx + Lyy| at one point, for each σ in `scales`. It peaks at the characteristic scale."""
    point, sigmas = checked_point(xy), np.asarray(scales, np.float64).ravel()
    if not (np.isfinite(sigmas) & (sigmas > 0)).all():
        raise InputError("every scale must be a positive number")
    points = np.tile(point, (len(sigmas), 1))
    return ScaleSpace(to_grey(image)).laplacians(points, sigmas, samples_per_sigma=8)


def corners_of_levels(
    space: ScaleSpace, count: int, scale: float = FINEST_SCALE, thinning: float = 0
) -> ScaledCorners:
    """Harris points, strongest first: `count` / reduction ** `thinning` from each level."""

    def of_level(level: int) -> tuple[Floats, Floats, Floats]:
        reduction = LEVEL_RATIO**level
        quota = int(np.ceil(count / reduction**thinning))
        found = harris(space.levels[level], quota, scale=scale, border=_BORDER)
        scales = np.full(len(found), scale * reduction)
        return space.to_picture(level, found.xy), found.strengths, scales

    levels = ordered_map(of_level, range(len(space.levels)))
    found = ScaledCorners(*map(np.concatenate, zip(*levels, strict=True)))
    return found.take(np.argsort(-found.strengths, kind="stable"))


def at_characteristic_scale(
    space: ScaleSpace, corners: ScaledCorners, tolerance: float = 0.5
) -> ScaledCorners:
    """The corners whose Laplacian peaks within `tolerance` levels, each with its peak's scale."""
    finer, own, coarser = (
        space.laplacians(corners.xy, corners.scales * LEVEL_RATIO**step) for step in (-1, 0, 1)
    )
    bend = 2 * own - finer - coarser
    offsets = (coarser - finer) / (2 * np.maximum(bend, 1e-9))
    peaked = (bend > 0) & (np.abs(offsets) <= tolerance) & (own > _FAINTEST_LAPLACIAN)
    kept = corners.take(np.flatnonzero(peaked))
    return ScaledCorners(kept.xy, kept.strengths, kept.scales * LEVEL_RATIO ** offsets[peaked])
