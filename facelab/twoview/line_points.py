"""Points for RANSAC's simplest task: some lie along a line, and the rest anywhere."""

import numpy as np

from facelab.arrays import Floats

FIELD = 100, 200  # height and width
_LINE_ENDS = np.array([[10.0, 15.0], [190.0, 85.0]])


def line_points(count: int, stray_share: float, noise: float, seed: int) -> Floats:
    """(count, 2) x, y. Under one seed, a greater share only moves more of the same points away."""
    rng = np.random.default_rng(seed)
    start, end = _LINE_ENDS
    points = start + rng.random((count, 1)) * (end - start) + noise * rng.normal(size=(count, 2))
    strays = round(stray_share * count)
    points[:strays] = (rng.random((count, 2)) * FIELD[::-1])[:strays]
    return np.asarray(points)


def line_ends(line: Floats, offset: float = 0) -> Floats:
    """(2, 2) points beyond the field's edges, on the parallel at `offset` to ax + by + c = 0."""
    a, b, c = line / np.hypot(*line[:2])
    foot = (offset - c) * np.array([a, b])
    return np.asarray(foot + np.hypot(*FIELD) * np.array([[-b, a], [b, -a]]))
