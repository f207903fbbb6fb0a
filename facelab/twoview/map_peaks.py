"""The winner of a correlation map, and its closest rival."""

import numpy as np

from facelab.arrays import Floats


def two_best_peaks(scores: Floats, radius: int) -> tuple[Floats, Floats]:
    """The highest peak and the highest beyond `radius` of it: (2, 2) x, y, and their heights."""
    from scipy.ndimage import maximum_filter

    rest = np.where(scores == maximum_filter(scores, 3), scores, -1)  # a flank is no rival
    y, x = np.unravel_index(scores.argmax(), scores.shape)
    rest[max(0, y - radius) : y + radius + 1, max(0, x - radius) : x + radius + 1] = -1
    v, u = np.unravel_index(rest.argmax(), rest.shape)
    return np.array([[x, y], [u, v]], np.float64), np.array([scores[y, x], rest[v, u]])
