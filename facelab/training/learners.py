"""Weak learners that choose one rectangle feature: boosting as feature selection."""

import numpy as np

from facelab.arrays import Floats, Ints
from facelab.boosting.stumps import StumpLearner
from facelab.cascade.features import FeatureSpace, as_feature, rectangles
from facelab.cascade.model import Node
from facelab.training.samples import Samples

_ROUNDING = 1e-9  # more than sums of weights can differ by the order of their terms


class ExactSearch:
    """The ±1 stump of least weighted error over every feature and every threshold.

    Histograms give each feature a ceiling on what any threshold could achieve. Features are then
    sorted exactly, most promising first, until no ceiling is above the best stump found.
    """

    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        space = FeatureSpace(*samples.window)
        self._rects = rectangles(space[np.arange(len(space))])

    def fit(self, weights: Floats) -> tuple[Node, Floats]:
        samples = self._samples
        ceilings, _ = samples.rate(self._rects, weights, least_squares=False)
        waiting = np.argsort(-ceilings, kind="stable")
        best_edge = -1.0
        while len(waiting):
            batch, waiting = waiting[:32], waiting[32:]
            learner = StumpLearner(samples.values(self._rects[batch]), samples.labels)
            stump, votes = learner.fit(weights)
            edge = float((weights * samples.labels * votes).sum())
            if edge > best_edge:
                feature = as_feature(self._rects[batch[stump.column]])
                best = Node(feature, stump.threshold, (stump.below, stump.above)), votes
                best_edge = edge
            waiting = waiting[ceilings[waiting] > min(best_edge, 1) + _ROUNDING]
        return best


class SampledSearch:
    """A least-squares stump, for Gentle AdaBoost, found at a small part of the full cost.

    Random features are tried on samples drawn by weight, the best are nudged uphill, and the
    finalists are judged on every sample.
    """

    _DRAWN, _FINALISTS, _CHILDREN, _GENERATIONS = 4000, 24, 12, 3

    def __init__(self, samples: Samples, candidates: int, rng: np.random.Generator) -> None:
        self._samples, self._candidates, self._rng = samples, candidates, rng
        self._space = FeatureSpace(*samples.window)

    def fit(self, weights: Floats) -> tuple[Node, Floats]:
        samples = self._samples
        rects = rectangles(self._finalists(weights))
        gains, thresholds = samples.rate(rects, weights, least_squares=True)
        best = int(np.argmax(gains))
        threshold = float(thresholds[best])
        above = samples.values(rects[best, None])[0] >= threshold
        totals = np.bincount(above, weights, 2) + 1e-12
        means = np.bincount(above, weights * samples.labels, 2) / totals
        below_vote, above_vote = means.astype(np.float32).tolist()
        node = Node(as_feature(rects[best]), threshold, (below_vote, above_vote))
        return node, np.where(above, above_vote, below_vote)

    def _finalists(self, weights: Floats) -> Ints:
        rng = self._rng
        marks = (np.arange(self._DRAWN) + rng.random()) / self._DRAWN
        drawn = np.searchsorted(np.cumsum(weights)[:-1], marks)
        indices, counts = np.unique(drawn, return_counts=True)
        subset, shares = self._samples.subset(indices), counts / self._DRAWN

        leaders: Ints = np.empty((0, 5), np.int32)
        leading_gains: Floats = np.empty(0)
        fresh = self._space[np.sort(rng.integers(len(self._space), size=self._candidates))]
        for _ in range(1 + self._GENERATIONS):
            gains, _ = subset.rate(rectangles(fresh), shares, least_squares=True)
            # Equal gains are all but always the same feature, so this also drops the repeats.
            gains, first = np.unique(np.concatenate([leading_gains, gains]), return_index=True)
            leaders = np.concatenate([leaders, fresh])[first[-self._FINALISTS :]]
            leading_gains = gains[-self._FINALISTS :]
            parents = np.repeat(leaders, self._CHILDREN, axis=0)
            fresh = self._space.nudged(parents, rng)
        return leaders
