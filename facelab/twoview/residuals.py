"""Squared residuals of many matches under many models: RANSAC's inner loop.

`models` is (m, 9), each a matrix in reading order; `points` is (4, n), the rows x1, y1, x2, y2;
`squares` is (m, n), and gets `gain` times each square. All are float32, and the loop over matches
is innermost, so that it vectorises.
"""

import numpy as np

from facelab.arrays import Floats
from facelab.kernels import kernel


@kernel
def sampson_squares(models: Floats, points: Floats, gain: np.float32, squares: Floats) -> None:
    """To first order, the squared distance that a match must move to satisfy x2ᵀ F x1 = 0."""
    for m in range(len(models)):
        f0, f1, f2 = models[m, 0], models[m, 1], models[m, 2]
        f3, f4, f5 = models[m, 3], models[m, 4], models[m, 5]
        f6, f7, f8 = models[m, 6], models[m, 7], models[m, 8]
        for i in range(points.shape[1]):
            x1, y1, x2, y2 = points[0, i], points[1, i], points[2, i], points[3, i]
            a2, b2 = f0 * x1 + f1 * y1 + f2, f3 * x1 + f4 * y1 + f5
            a1, b1 = f0 * x2 + f3 * y2 + f6, f1 * x2 + f4 * y2 + f7
            error = a2 * x2 + b2 * y2 + (f6 * x1 + f7 * y1 + f8)
            squares[m, i] = gain * error * error / (a1 * a1 + b1 * b1 + a2 * a2 + b2 * b2)


@kernel
def transfer_squares(models: Floats, points: Floats, gain: np.float32, squares: Floats) -> None:
    """The squared distance from H x1 to x2."""
    for m in range(len(models)):
        h0, h1, h2 = models[m, 0], models[m, 1], models[m, 2]
        h3, h4, h5 = models[m, 3], models[m, 4], models[m, 5]
        h6, h7, h8 = models[m, 6], models[m, 7], models[m, 8]
        for i in range(points.shape[1]):
            x1, y1 = points[0, i], points[1, i]
            depth = h6 * x1 + h7 * y1 + h8
            dx = h0 * x1 + h1 * y1 + h2 - depth * points[2, i]
            dy = h3 * x1 + h4 * y1 + h5 - depth * points[3, i]
            squares[m, i] = gain * (dx * dx + dy * dy) / (depth * depth)
