"""Whether a model's support means anything. RANSAC always returns a winner, even from noise."""

import math

import numpy as np

from facelab.arrays import Floats, Ints
from facelab.twoview.consensus import Candidate
from facelab.twoview.estimators import TwoViewEstimator

_FALSE_ALARMS_ALLOWED = 0.01
_WRONG_PAIRINGS = 3000
_SAME_PLACE = 3.0  # in thresholds


def flaw_in_layout(points: Floats, threshold: float, sample_size: int) -> str | None:
    """Why these (4, n) matches cannot determine a model, or None if they can."""
    places = points[::2] + 1j * points[1::2]
    if _distinct(places) <= sample_size:
        return f"the points repeat: at least {sample_size + 1} different ones are needed"
    if _nearly_all_on_a_line(places, 2 * threshold, sample_size):
        return "the points lie on one line, which does not determine the geometry"
    return None


def _distinct(places: np.ndarray) -> int:
    """The number of different values in the row that has fewest."""
    ordered = np.sort(places, axis=1)
    return 1 + int((ordered[:, 1:] != ordered[:, :-1]).sum(axis=1).min())


def _nearly_all_on_a_line(places: np.ndarray, tolerance: float, spare: int) -> bool:
    """Whether in either row, of x + iy, a line holds all but the few that any model could fit."""
    count = places.shape[1]
    on_line = count - min(spare, count // 4)
    for row in places:
        core = row
        for _ in range(3):
            centre = core.sum() / len(core)
            direction = np.sqrt(np.square(core - centre).sum())
            distances = np.abs(((row - centre) * (abs(direction) / (direction or 1))).imag)
            nearest = distances.argpartition(on_line - 1)[:on_line]
            furthest = distances[nearest[-1]]
            if direction and furthest <= tolerance:
                return True
            core = row[nearest]
    return False


def beats_chance(estimator: TwoViewEstimator, found: Candidate, rng: np.random.Generator) -> bool:
    """Whether random matches would hardly ever give such support to any sample's model.

    This is the number of false alarms of Moisan and Stival (2004).
    """
    matches, size = estimator.matches, estimator.sample_size
    inliers = found.inliers
    # Matches from one spot stand or fall together, so they count once.
    cells = np.rint(matches.points / (_SAME_PLACE * estimator.reach))
    apart = np.flatnonzero(inliers)
    for places in cells[::2] + 1j * cells[1::2]:
        apart = apart[np.unique(places[apart], return_index=True)[1]]
    counted = np.concatenate([apart, np.flatnonzero(~inliers)])
    support, count = len(apart), len(counted)
    if support <= size:
        return False
    tightness = max(float(found.squares[inliers].max()), 1e-12) ** (estimator.constraints / 2)
    rate = _chance_rate(estimator, found.model, counted, rng)
    return is_meaningful(support, count, size, tightness * rate, estimator.models_per_sample)


def is_meaningful(support: int, count: int, size: int, rate: float, models: int = 1) -> bool:
    """Whether `support` of `count` is too many for points that are inliers by chance at `rate`.

    A sample has `size` points, and gives up to `models` models.
    """
    if support <= size:
        return False
    log_false_alarms = (
        math.log(models * (count - size))
        + _log_choose(count, support)
        + _log_choose(support, size)
        + (support - size) * math.log(rate)
    )
    return log_false_alarms < math.log(_FALSE_ALARMS_ALLOWED)


def _chance_rate(
    estimator: TwoViewEstimator, model: Floats, counted: Ints, rng: np.random.Generator
) -> float:
    """How often a wrong pairing of the points is an inlier: more, where the points crowd."""
    points, count = estimator.matches.among(counted).points, len(counted)
    first = np.arange(_WRONG_PAIRINGS) % count
    second = (first + rng.integers(1, count, _WRONG_PAIRINGS)) % count
    paired = np.concatenate([points[:2].take(first, axis=1), points[2:].take(second, axis=1)])
    measured = np.count_nonzero(estimator.score_on(paired, model[None]) <= 1) / _WRONG_PAIRINGS
    return min(1.0, max(float(measured), estimator.even_chance()))


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
