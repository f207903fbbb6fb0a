"""The weak learner of Viola and Jones: the best stump over every feature and every threshold."""

import numpy as np

from facelab.arrays import Floats
from facelab.boosting.stumps import StumpLearner
from facelab.cascade.features import FeatureSpace, as_feature
from facelab.cascade.model import Node, Tree
from facelab.training.samples import Samples, as_pairs
from facelab.training.search_kernel import ERROR_FLOOR

_ROUNDING = 1e-9  # more than sums of weights can differ by the order of their terms
_BATCH = 32


class ExactSearch:
    """Finds the ±1 stump of least weighted error.

    Histograms give each feature a ceiling on what any threshold could achieve. Features are then
    sorted exactly, most promising first, until no ceiling is above the best stump found.
    """

    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        space = FeatureSpace(*samples.stack.window)
        self._rects = space.rectangles(space[np.arange(len(space))])

    def fit(self, weights: Floats, curvatures: Floats | None = None) -> tuple[Tree, Floats]:
        samples = self._samples
        pairs = as_pairs(weights * samples.labels, weights)
        ceilings, _ = samples.rate(self._rects, np.arange(len(samples)), pairs, ERROR_FLOOR)
        waiting = np.argsort(-ceilings, kind="stable")
        best_edge = -1.0
        while len(waiting):
            batch, waiting = waiting[:_BATCH], waiting[_BATCH:]
            learner = StumpLearner(samples.values(self._rects[batch]), samples.labels)
            stump, votes = learner.fit(weights)
            edge = float((weights * samples.labels * votes).sum())
            if edge > best_edge:
                feature = as_feature(self._rects[batch[stump.column]])
                best = (Node(feature, stump.threshold, (stump.below, stump.above)),), votes
                best_edge = edge
            waiting = waiting[
                (ceilings[waiting] > best_edge + _ROUNDING) & (best_edge < 1 - _ROUNDING)
            ]
        return best
