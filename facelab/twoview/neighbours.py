"""What normalised patches say beyond their correlation: where the next matches should lie."""

import numpy as np

from facelab.arrays import Floats, Ints
from facelab.twoview.correlation import Matches
from facelab.twoview.features import Features

_SAME_PLACE = 0.25  # in half sides of a patch
_NEARBY = 8.0  # likewise
_SLACK = 0.35  # of the distance to a neighbour
_MOST_MATCHES = 1500


def one_for_each_place(matches: Matches, first: Features, second: Features) -> Matches:
    """Without the matches that repeat a better one, at another scale. They are no new evidence."""
    matches = matches.take(np.arange(min(len(matches), _MOST_MATCHES)))
    repeats = np.zeros(len(matches), bool)
    for features, chosen in zip((first, second), matches.indices.T, strict=True):
        close = _squares(*_offsets(features, chosen)) < _SAME_PLACE**2
        repeats |= np.tril(close & close.T, -1).any(axis=1)
    return matches.take(np.flatnonzero(~repeats))


def agreeing_neighbours(matches: Matches, first: Features, second: Features) -> Ints:
    """For each match, how many others lie where its two patches predict, and predict it in turn."""
    (x1, y1), (x2, y2) = map(_offsets, (first, second), matches.indices.T)
    distances = _squares(x1, y1)
    agree = (distances < _NEARBY**2) & (_squares(x1 - x2, y1 - y2) < _SLACK**2 * distances)
    return np.asarray((agree & agree.T).sum(axis=1))


def _offsets(features: Features, chosen: Ints) -> tuple[Floats, Floats]:
    """(n, n) x and y: where each column's point lies in the axes of each row's patch."""
    x, y = features.corners.xy[chosen].T.astype(np.float32)
    dx, dy = x - x[:, None], y - y[:, None]
    a, b, c, d = (
        np.linalg.inv(features.axes[chosen]).astype(np.float32).reshape(-1, 4, 1).swapaxes(0, 1)
    )
    return a * dx + b * dy, c * dx + d * dy


def _squares(x: Floats, y: Floats) -> Floats:
    return x * x + y * y
