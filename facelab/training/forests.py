"""Boosting trees on gradient channels, to tell two classes apart or to predict a number."""

from collections.abc import Iterator

import numpy as np

from facelab.arrays import Floats
from facelab.boosting.loop import Round, boost
from facelab.boosting.losses import Logistic
from facelab.cascade.channels import CELLS, CHANNELS
from facelab.cascade.features import PLAIN, VIOLA_JONES, FeatureSpace
from facelab.cascade.model import Tree
from facelab.training.samples import Samples, as_pairs
from facelab.training.search_kernel import LEAST_SQUARES
from facelab.training.tree_search import Effort, TreeSearch, scaled

_SPACE = FeatureSpace(CELLS, CELLS, [*VIOLA_JONES, PLAIN], planes=CHANNELS)


def channel_search(samples: Samples, effort: Effort, seed: int) -> TreeSearch:
    return TreeSearch(samples, _SPACE, LEAST_SQUARES, effort, np.random.default_rng(seed))


def classifier_rounds(
    samples: Samples, effort: Effort, shrinkage: float, seed: int
) -> Iterator[Round[Tree]]:
    """LogitBoost, which the odd wrong label cannot take over. The classes count equally."""
    search = channel_search(samples, effort, seed)
    return boost(search, samples.labels, Logistic(shrinkage), samples.balance)


def regression_rounds(
    samples: Samples, targets: Floats, effort: Effort, shrinkage: float, seed: int
) -> Iterator[tuple[Tree, Floats]]:
    """Gradient boosting on Huber's loss (Friedman, 2001): each tree, and the residuals after it."""
    search, residuals = channel_search(samples, effort, seed), targets
    even = np.full(len(targets), 1 / len(targets))
    while True:
        limit = 2.5 * np.abs(residuals).mean()
        tree, votes = search.fit_pairs(
            as_pairs(even * np.clip(residuals, -limit, limit), even), even
        )
        residuals = residuals - shrinkage * votes
        yield scaled(tree, shrinkage), residuals
