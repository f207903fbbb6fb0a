"""Whether a model's support means anything. RANSAC always returns a winner, even from noise."""

import math

import numpy as np

from facelab.arrays import Bools, Floats, Ints
from facelab.kernels import kernel
from facelab.twoview.consensus import Candidate
from facelab.twoview.estimators import Normalised, TwoViewEstimator

_FALSE_ALARMS_ALLOWED = 0.01
_WRONG_PAIRINGS = 3000
_SAME_PLACE = 3.0  # in thresholds


def flaw_in_layout(points: Floats, threshold: float, sample_size: int) -> str | None:
    """Why these (4, n) matches cannot determine a model, or None if they can."""
    places = points[::2] + 1j * points[1::2]
    if _distinct(places) <= sample_size:
        return f"the points repeat: at least {sample_size + 1} different ones are needed"
    if _wide_triangles(points, 4 * threshold) > sample_size:
        return None  # the quick way out: any line misses a corner of each
    if _nearly_all_on_a_line(places, 2 * threshold, sample_size):
        return "the points lie on one line, which does not determine the geometry"
    return None


def _distinct(places: np.ndarray) -> int:
    """The number of different values in the row that has fewest."""
    ordered = np.sort(places, axis=1)
    return 1 + int((ordered[:, 1:] != ordered[:, :-1]).sum(axis=1).min())


@kernel
def _wide_triangles(points: Floats, width: float) -> int:
    """How many of some separate triples of matches fit in no strip of `width`, in both pictures."""
    third, wide = points.shape[1] // 3, 0
    for a in range(third):
        b, c, fits = a + third, a + 2 * third, False
        for x in range(0, 4, 2):
            ux, uy = points[x, b] - points[x, a], points[x + 1, b] - points[x + 1, a]
            vx, vy = points[x, c] - points[x, a], points[x + 1, c] - points[x + 1, a]
            # No side is longer than the root of 2 (u² + v²), and a height is 2 area / side.
            area = ux * vy - uy * vx
            fits |= area * area <= 2 * width * width * (ux * ux + uy * uy + vx * vx + vy * vy)
        wide += not fits
    return wide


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


def beats_chance(estimator: TwoViewEstimator, found: Candidate) -> bool:
    """Whether random matches would hardly ever give such support to any sample's model.

    This is the number of false alarms of Moisan and Stival (2004).
    """
    matches, size = estimator.matches, estimator.sample_size
    # Matches from one spot stand or fall together, so they count once.
    counted = np.ones(estimator.count, bool)
    cells = np.zeros(4 * found.support + 1, np.int64)
    repeats = _drop_repeats(
        matches.points, found.inliers, _SAME_PLACE * estimator.reach, cells, counted
    )
    support, count = found.support - repeats, estimator.count - repeats
    if support <= size:
        return False
    tightness = max(float(found.squares[found.inliers].max()), 1e-12) ** (estimator.constraints / 2)
    rate = _chance_rate(estimator, found.model, matches.among(counted))
    return is_meaningful(support, count, size, tightness * rate, estimator.models_per_sample)


@kernel
def _drop_repeats(points: Floats, inliers: Bools, side: float, cells: Ints, counted: Bools) -> int:
    """Uncount each inlier that shares a square cell with an earlier one; return their number.

    `cells` is room for a hash table of the cells that are taken.
    """
    repeats = 0
    for x in range(0, 4, 2):
        for i in range(len(inliers)):
            if inliers[i] and counted[i]:
                column, row = round(points[x, i] / side), round(points[x + 1, i] / side)
                cell = 4 * (column * 1_000_000_007 + row) + x + 1  # never 0, which is a free slot
                slot = cell % len(cells)
                while cells[slot] and cells[slot] != cell:
                    slot = (slot + 1) % len(cells)
                if cells[slot]:
                    counted[i] = False
                    repeats += 1
                cells[slot] = cell
    return repeats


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


def _chance_rate(estimator: TwoViewEstimator, model: Floats, matches: Normalised) -> float:
    """How often a wrong pairing of the points is an inlier: more, where the points crowd."""
    points, count = matches.points, matches.points.shape[1]
    # Each round pairs every first point with the second point some rows further on.
    rounds = min(count - 1, 1 + _WRONG_PAIRINGS // count)
    shifts = (2 * np.arange(rounds) + 1) * (count - 1) // (2 * rounds) + 1
    paired = np.empty((4, rounds, count))
    paired[:2] = points[:2, None]
    twice = np.concatenate([points[2:], points[2:]], axis=1)
    paired[2:] = twice.take(shifts[:, None] + np.arange(count), axis=1)
    support = estimator.on(paired.reshape(4, -1)).judge(model).support
    return min(1.0, max(support / (rounds * count), estimator.even_chance()))


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
