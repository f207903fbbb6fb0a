"""The boosting loop."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Generic, Protocol, TypeVar

import numpy as np

from facelab.arrays import Floats
from facelab.boosting.losses import Line, Loss

Hypothesis = TypeVar("Hypothesis", covariant=True)


class WeakLearner(Protocol[Hypothesis]):
    def fit(self, weights: Floats, curvatures: Floats) -> tuple[Hypothesis, Floats]:
        """The best hypothesis under `weights`, and its vote on each sample.

        The weights are the cost's slopes, and `curvatures` its second derivatives on that scale.
        """


@dataclass(frozen=True, eq=False)
class Round(Generic[Hypothesis]):
    number: int  # from 1
    hypothesis: Hypothesis
    error: float  # ε: the weight of the samples on which the hypothesis has the wrong sign
    alpha: float
    bound: float  # the mean of exp(−margin), which for AdaBoost is Π Z: training error is below it
    scores: Floats  # Σ α h(x) so far
    weights_before: Floats  # under which the hypothesis was chosen
    weights: Floats  # after this round's update; they sum to 1


def boost(
    learner: WeakLearner[Hypothesis],
    labels: Floats,
    loss: Loss,
    prior: Floats | None = None,
    scores: Floats | None = None,
) -> Iterator[Round[Hypothesis]]:
    """Add one weak classifier per round, by gradient descent on `loss` (Mason et al., 1999).

    `labels` are ±1, `prior` is each sample's share of the cost (1/N unless given), and `scores`
    are the sums to carry on from. The rounds end only after a hypothesis that is perfect, or no
    better than chance, because the same one would then be chosen for ever.
    """
    prior = np.full(len(labels), 1 / len(labels)) if prior is None else prior
    scores = np.zeros(len(labels)) if scores is None else scores
    margins = labels * scores
    weights = sample_weights(loss, margins, prior)
    for number in count(1):
        hypothesis, votes = learner.fit(weights, weights * loss.bend(margins))
        gains = labels * votes
        wrong = gains <= 0
        error = float((weights * wrong).sum())
        alpha = loss.step(error, Line(margins, gains, prior))
        scores = scores + alpha * votes
        margins = labels * scores
        before, weights = weights, sample_weights(loss, margins, prior)
        bound = float((prior * np.exp(np.minimum(-margins, 700))).sum())
        scores.flags.writeable = weights.flags.writeable = False
        yield Round(number, hypothesis, error, alpha, bound, scores, before, weights)
        if alpha == 0 or not wrong.any() or not votes.any():
            return


def sample_weights(loss: Loss, margins: Floats, prior: Floats) -> Floats:
    """The cost's slope at each margin, scaled to sum to 1."""
    slopes = loss.log_slope(margins)
    weights: Floats = prior * np.exp(slopes - slopes.max())
    return weights / float(weights.sum())
