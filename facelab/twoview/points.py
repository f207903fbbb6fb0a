"""The check on points and matches that a caller hands in."""

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats
from facelab.errors import InputError


def checked_matches(xy1: ArrayLike, xy2: ArrayLike | None) -> tuple[Floats, Floats]:
    """Two (n, 2) arrays of the same length."""
    first, second = checked_points("xy1", xy1), checked_points("xy2", xy2)
    if len(first) != len(second):
        raise InputError(f"xy1 has {len(first)} points but xy2 has {len(second)}")
    return first, second


def checked_points(name: str, xy: ArrayLike | None) -> Floats:
    try:
        points = np.asarray(xy, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers, of shape (n, 2)") from None
    if points.shape == (0,):
        return points.reshape(0, 2)
    if points.ndim != 2 or points.shape[1] != 2:
        raise InputError(f"{name} must have shape (n, 2), not {points.shape}")
    if not (np.abs(points) < 1e12).all():
        raise InputError(f"{name} holds a coordinate that is NaN, infinite or beyond any picture")
    return points
