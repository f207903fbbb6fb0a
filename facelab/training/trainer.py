"""Training one classifier or a cascade, as a stream of steps."""

from collections.abc import Generator, Iterator
from itertools import islice

import numpy as np

from facelab.arrays import Floats
from facelab.boosting.loop import WeakLearner, boost
from facelab.boosting.losses import Exponential, Gentle, Loss
from facelab.cascade.features import FeatureSpace
from facelab.cascade.model import Node, Stage, Tree
from facelab.errors import InputError
from facelab.training.calibration import calibrated
from facelab.training.dataset import Dataset
from facelab.training.learners import ExactSearch, SampledSearch
from facelab.training.samples import Samples, passes
from facelab.training.settings import Settings
from facelab.training.steps import Checkpoint, Finished, RoundDone, StageDone, Step
from facelab.training.supply import Supply

MAX_EXACT_FEATURES = 10_000_000
_MAX_TABLE_BYTES = 4_000_000_000
_FEWEST_NEGATIVES = 0.1  # of those asked for; a stage fitted to fewer would learn them by heart
_WIDE_SEARCH_STAGES = 4  # every window meets the first stages, so they decide the scanning speed
_NO_PROGRESS = 0.9


def training_steps(data: Dataset, settings: Settings) -> Iterator[Step]:
    """Train on `data`. The same data and settings give the same model, on any number of threads."""
    _check_size(data.window, settings)
    supplies = Supply(data, settings, validating=False), Supply(data, settings, validating=True)
    model = Checkpoint(data.window, ())
    while True:
        training, scores = yield from supplies[0].draw(model)
        validation, validation_scores = yield from supplies[1].draw(model)
        if model.stages:
            yield StageDone(model, supplies[1].hit_rate, supplies[1].miner.false_alarm_rate)
        if len(model.stages) == settings.stages:
            reason = f"All {settings.stages} stages are trained."
            break
        if len(supplies[0].negatives) < _FEWEST_NEGATIVES * settings.hard_negatives:
            if not model.stages:
                raise InputError("the backgrounds are too small or too plain: add larger ones")
            reason = "The backgrounds hardly fool it any more. Add backgrounds to go further."
            break
        last = yield from _stage(model, settings, training, scores, validation, validation_scores)
        model = last.model
        if not settings.cascade:
            reason = f"The classifier has {last.round.number} of {settings.rounds} features."
            if last.round.number < settings.rounds:
                reason += " The last was perfect or useless, so no other could be chosen."
            break
        if last.false_alarm_rate > _NO_PROGRESS:
            reason = (
                "Another stage hardly helps. Add more crops, and check the backgrounds for objects."
            )
            break
        for supply, samples, sums in zip(
            supplies,
            (training, validation),
            (last.round.scores, last.validation_scores),
            strict=True,
        ):
            fooled = passes(sums[samples.labels < 0], model.stages[-1].threshold)
            supply.negatives = supply.negatives[fooled]
    yield Finished((yield from calibrated(model, data)), reason)


def _check_size(window: tuple[int, int], settings: Settings) -> None:
    samples = settings.objects + settings.hard_negatives
    if 4 * (window[0] + 1) * (window[1] + 1) * samples > _MAX_TABLE_BYTES:
        raise InputError(f"{samples:,} samples of this window need over 4 GB: use fewer samples")
    if not settings.cascade and len(FeatureSpace(*window)) > MAX_EXACT_FEATURES:
        raise InputError("this window has too many features to search exactly: train a cascade")


def _stage(
    before: Checkpoint,
    settings: Settings,
    training: Samples,
    scores: Floats,
    validation: Samples,
    validation_scores: Floats,
) -> Generator[RoundDone, None, RoundDone]:
    """Boost on from the carried scores until the stage meets its targets."""
    objects = training.labels > 0
    prior = np.where(objects, 0.5 / objects.sum(), 0.5 / (~objects).sum())
    learner, loss = _method(training, settings, len(before.stages))
    trees: tuple[Tree, ...] = ()
    for done in islice(boost(learner, training.labels, loss, prior, scores), settings.rounds):
        below, above = (float(np.float32(done.alpha * vote)) for vote in done.hypothesis.votes)
        node = done.hypothesis._replace(votes=(below, above))
        trees += ((node,),)
        validation_scores = validation_scores + validation.votes(node)
        threshold = 0.0
        if settings.cascade:
            # Objects that the stage has not seen score lower than those it has: keep both.
            kept = done.scores[objects], validation_scores[validation.labels > 0]
            threshold = min(_keeping(sums, settings.hit_rate) for sums in kept)
        passed = passes(done.scores, threshold)
        step = RoundDone(
            done,
            Checkpoint(before.window, (*before.stages, Stage(trees, threshold))),
            training,
            validation,
            validation_scores,
            hit_rate=float(passed[objects].mean()),
            false_alarm_rate=float(passed[~objects].mean()),
        )
        yield step
        if settings.cascade and step.false_alarm_rate <= settings.false_alarm_rate:
            break
    return step


def _method(samples: Samples, settings: Settings, stage: int) -> tuple[WeakLearner[Node], Loss]:
    if not settings.cascade:
        return ExactSearch(samples), Exponential()
    candidates = settings.candidates * (8 if stage < _WIDE_SEARCH_STAGES else 1)
    rng = np.random.default_rng([settings.seed, 2, stage])
    return SampledSearch(samples, candidates, rng), Gentle(settings.shrinkage)


def _keeping(scores: Floats, share: float) -> float:
    """The highest threshold that at least `share` of the scores reach."""
    lost = int((1 - share) * len(scores))
    return float(np.float32(np.partition(scores, lost)[lost] - 1e-4))
