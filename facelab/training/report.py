"""A round of boosting boiled down to what can be shown, small enough to keep for every round."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from facelab.arrays import Bools, Floats, Image
from facelab.cascade.model import Node
from facelab.training.samples import passes
from facelab.training.steps import Checkpoint, RoundDone

WEIGHT_EDGES = np.linspace(-4.1, 2.7, 35)
"""Bins of log10(weight / mean weight). The end bins also take what lies beyond them."""
HEAVIEST = 10
_RESPONSE_BINS = 40
_ROC_POINTS = 150


class Histograms(NamedTuple):
    edges: Floats
    objects: Floats
    backgrounds: Floats


class Heaviest(NamedTuple):
    windows: Image  # (n, h, w), heaviest first
    weights: Floats  # as multiples of the mean weight
    scores: Floats


class Roc(NamedTuple):
    false_alarm_rates: Floats
    hit_rates: Floats


@dataclass(frozen=True, eq=False)
class RoundReport:
    """Errors count objects and backgrounds equally, on the samples that reach the round's stage."""

    model: Checkpoint
    error: float
    alpha: float
    bound: float
    training_error: float
    validation_error: float
    hit_rate: float
    false_alarm_rate: float
    responses: Histograms  # of the feature, by the weights that it was chosen under
    weights: Histograms  # after the round, as shares of each class's samples
    heaviest_objects: Heaviest
    heaviest_backgrounds: Heaviest
    roc: Roc  # on the validation samples
    validation_false_alarm_rate: float  # at the threshold in use: a point on that curve
    validation_hit_rate: float

    @property
    def node(self) -> Node:
        """The round's stump, or the first question of its tree."""
        return self.model.stages[-1].trees[-1][0]

    @property
    def activity(self) -> str:
        return f"Stage {len(self.model.stages)}, round {len(self.model.stages[-1].trees)}"


def report(step: RoundDone) -> RoundReport:
    done, samples = step.round, step.training
    objects, validation_objects = samples.labels > 0, step.validation.labels > 0
    node = done.hypothesis[0]
    values = samples.response(node)
    low, high = np.quantile(values, [0.002, 0.998]).tolist()
    low, high = min(low, node.threshold), max(high, node.threshold)
    edges = (
        np.linspace(0, 256, 65)
        if samples.lbp
        else np.linspace(low, high + 1e-6, _RESPONSE_BINS + 1)
    )
    relative = done.weights * len(samples)
    shares = np.where(objects, 1 / objects.sum(), 1 / (~objects).sum())
    passed = passes(step.validation_scores, step.model.stages[-1].threshold)

    def heaviest(among: Bools) -> Heaviest:
        keys = np.where(among, -relative, 1)
        chosen = np.argpartition(keys, min(HEAVIEST, len(among) - 1))[:HEAVIEST]
        chosen = chosen[among[chosen]]
        chosen = chosen[np.argsort(-relative[chosen], kind="stable")]
        return Heaviest(samples.stack.pixels(chosen), relative[chosen], done.scores[chosen])

    return RoundReport(
        model=step.model,
        error=done.error,
        alpha=done.alpha,
        bound=done.bound,
        training_error=_balanced_error(done.scores, objects),
        validation_error=_balanced_error(step.validation_scores, validation_objects),
        hit_rate=step.hit_rate,
        false_alarm_rate=step.false_alarm_rate,
        responses=_histograms(values, edges, objects, done.weights_before),
        weights=_histograms(np.log10(relative + 1e-300), WEIGHT_EDGES, objects, shares),
        heaviest_objects=heaviest(objects),
        heaviest_backgrounds=heaviest(~objects),
        roc=roc(step.validation_scores, validation_objects),
        validation_false_alarm_rate=_share(passed[~validation_objects]),
        validation_hit_rate=_share(passed[validation_objects]),
    )


def roc(scores: Floats, objects: Bools) -> Roc:
    """The curve through thresholds that lie closest together where false alarms are rare."""
    hits, alarms = np.sort(-scores[objects]), np.sort(-scores[~objects])
    ranks = np.geomspace(1, max(1, len(alarms)), _ROC_POINTS).round().astype(int) - 1
    thresholds = np.unique(alarms[ranks[ranks < len(alarms)]])
    rates = (
        np.stack([np.searchsorted(side, thresholds, end) for end in ("left", "right")], 1).ravel()
        / max(1, len(side))
        for side in (alarms, hits)
    )
    return Roc(*(np.concatenate([[0], rate, [1]]).astype(np.float32) for rate in rates))


def _histograms(values: Floats, edges: Floats, objects: Bools, weights: Floats) -> Histograms:
    bins = len(edges) - 1
    slots = np.clip((values - edges[0]) / (edges[1] - edges[0]), 0, bins - 1).astype(int)
    totals = np.bincount(slots + bins * objects, weights, 2 * bins).astype(float)
    return Histograms(edges, totals[bins:], totals[:bins])


def _share(flags: Bools) -> float:
    return float(flags.sum() / max(1, len(flags)))


def _balanced_error(scores: Floats, objects: Bools) -> float:
    return (_share(scores[objects] < 0) + _share(scores[~objects] >= 0)) / 2
