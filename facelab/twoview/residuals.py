"""How well many models fit many matches: RANSAC's inner loop.

`points` is (4, n): the rows x1, y1, x2, y2, padded with NaN to whole vectors of lanes.
"""

import numpy as np
from numba import float32

from facelab.arrays import Floats
from facelab.kernels import kernel
from facelab.lanes import WIDTH, splat, store, where
from facelab.twoview.nines import load_matches, read, total


def padded(points: Floats) -> Floats:
    """(4, n) matches as the kernels take them. A match of NaN fits no model."""
    count = points.shape[1]
    room = np.empty((4, count + -count % WIDTH))
    room[:, :count], room[:, count:] = points, np.nan
    return room


@kernel
def measure(
    models: Floats, points: Floats, epipolar: bool, gain: float, squares: Floats, merits: Floats
) -> None:
    """Give each flat F (if `epipolar`) or H its merit: the sum of 1 - square over its inliers.

    A square is `gain` times the squared Sampson distance for F, or distance from H x1 to x2 for H.
    `squares` is left with those of the last model. All arrays are float32.
    """
    for index in range(len(merits)):
        m, merit = read(models, 9 * index), splat(float32(0))
        for start in range(0, points.shape[1], WIDTH):
            x1, y1, x2, y2 = load_matches(points, start)
            a, b = m[0] * x1 + m[1] * y1 + m[2], m[3] * x1 + m[4] * y1 + m[5]
            c = m[6] * x1 + m[7] * y1 + m[8]
            if epipolar:
                a1, b1 = m[0] * x2 + m[3] * y2 + m[6], m[1] * x2 + m[4] * y2 + m[7]
                error = a * x2 + b * y2 + c
                square = gain * error * error / (a1 * a1 + b1 * b1 + (a * a + b * b))
            else:
                dx, dy = a - c * x2, b - c * y2
                square = gain * (dx * dx + dy * dy) / (c * c)
            store(squares, start, square)
            merit = merit + where(square < 1.0, 1.0 - square, 0.0)
        merits[index] = total(merit)
