"""Linear fits that trust every match, and so break on one false one: what RANSAC improves on."""

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats
from facelab.twoview.estimators import ESTIMATORS, Normalised
from facelab.twoview.geometry import homogeneous, transfer
from facelab.twoview.line import closest_line
from facelab.twoview.points import checked_matches, checked_points
from facelab.twoview.settings import require_model


def least_squares(xy1: ArrayLike, xy2: ArrayLike | None, model: str) -> Floats | None:
    """F by the normalised 8-point algorithm, H by the normalised DLT, or a line through `xy1`.

    None if the points do not determine the model: too few, repeated, or exactly degenerate.
    """
    require_model(model)
    if model == "line":
        return closest_line(checked_points("xy1", xy1))
    xy1, xy2 = checked_matches(xy1, xy2)
    kind = ESTIMATORS[model]
    if len(xy1) * kind.constraints < 8:
        return None
    matches = Normalised.of(xy1, xy2)
    first, second = homogeneous(matches.points[:2].T), homogeneous(matches.points[2:].T)
    # Each equation says that M x1 is orthogonal to a vector: x2 itself, or a line through x2.
    vectors = [second] if model == "fundamental" else np.cross(second, np.eye(3)[:2, None])
    equations = np.einsum("kni,nj->knij", vectors, first).reshape(-1, 9)
    _, strengths, directions = np.linalg.svd(equations, full_matrices=len(equations) < 9)
    if strengths[7] <= 1e-10 * strengths[0]:
        return None
    matrix = directions[8].reshape(3, 3)
    if model == "fundamental":
        left, values, right = np.linalg.svd(matrix)
        matrix = left[:, :2] * values[:2] @ right[:2]
    return kind.pull_back(matrix, matches.from_pixels1, matches.from_pixels2)


def residuals_of(matrix: Floats, xy1: ArrayLike, xy2: ArrayLike | None, model: str) -> Floats:
    """(n,) pixels: Sampson distances for F, from H x1 to x2 for H, or from `xy1` to a line."""
    require_model(model)
    with np.errstate(divide="ignore", invalid="ignore"):
        if model == "line":
            distances = homogeneous(checked_points("xy1", xy1)) @ matrix / np.hypot(*matrix[:2])
        elif model == "homography":
            first, second = checked_matches(xy1, xy2)
            distances = np.hypot(*(transfer(matrix, first) - second).T)
        else:
            first, second = map(homogeneous, checked_matches(xy1, xy2))
            lines1, lines2 = second @ matrix, first @ matrix.T
            norms = np.linalg.norm(np.hstack([lines1[:, :2], lines2[:, :2]]), axis=1)
            distances = (lines2 * second).sum(axis=1) / norms
    return np.asarray(np.fmin(np.abs(distances), np.inf))
