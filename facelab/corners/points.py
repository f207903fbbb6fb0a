"""Checking a caller's point, and mapping points."""

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats
from facelab.errors import InputError


def checked_point(xy: ArrayLike) -> Floats:
    try:
        point = np.asarray(xy, np.float64)
    except (TypeError, ValueError):
        point = np.empty(0)
    if point.shape != (2,) or not (np.abs(point) < 1e9).all():
        raise InputError(f"a point must be a finite x and y, not {xy!r}")
    return point


def mapped(homography: Floats, xy: ArrayLike) -> Floats:
    """One point, or (n, 2) points, under a homography. A point sent to infinity is not finite."""
    points = np.asarray(xy, dtype=np.float64) @ homography[:, :2].T + homography[:, 2]
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(points[..., :2] / points[..., 2:])
