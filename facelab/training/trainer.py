"""Training one classifier or a cascade, as a stream of steps."""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from facelab.arrays import Floats
from facelab.boosting.loop import WeakLearner, boost
from facelab.boosting.losses import Exponential, Logistic, Loss, Rated
from facelab.cascade.features import LBP, LIENHART, VIOLA_JONES, FeatureSpace
from facelab.cascade.model import Stage, Tree, check_window
from facelab.errors import InputError
from facelab.training.calibration import calibrated
from facelab.training.dataset import Dataset
from facelab.training.exact_search import ExactSearch
from facelab.training.samples import Samples, passes
from facelab.training.search_kernel import LEAST_ERROR, LEAST_NORMALISER, LEAST_SQUARES
from facelab.training.settings import Settings
from facelab.training.steps import Checkpoint, Finished, RoundDone, StageDone, Step
from facelab.training.supply import Supply
from facelab.training.tree_search import Effort, TreeSearch, scaled

MAX_EXACT_FEATURES = 10_000_000
MAX_TABLE_BYTES = 4_000_000_000
WIDE_SEARCH_STAGES, WIDE_SEARCH = 3, 4  # every window meets the first stages: they set the speed
_FEWEST_NEGATIVES = 0.1  # of those asked for; a stage fitted to fewer would learn them by heart
_ENOUGH_NEGATIVES = 2_000
_WINDOWS_PER_PLACE = 6  # over all sizes and the eight mirrorings and turns
_TOO_LITTLE_BACKGROUND = "the backgrounds are too small or too plain: add backgrounds"
_NO_PROGRESS = 0.9
_SHOWN = 24
_NEXT_STEP = "Evaluate it on pictures that it has not seen."


def training_steps(
    data: Dataset, settings: Settings, after: StageDone | None = None
) -> Iterator[Step]:
    """Train on `data`, from the start or from the end of an earlier stage.

    The same data and settings give the same model, on any number of threads.
    """
    check_feasible(data.window, settings)
    room = sum(
        math.prod(np.subtract(grey.shape, data.window[::-1]) + 5)
        for grey in data.training.backgrounds
    )
    if _WINDOWS_PER_PLACE * room < min(settings.hard_negatives, _ENOUGH_NEGATIVES):
        raise InputError(_TOO_LITTLE_BACKGROUND)
    supplies = Supply(data, settings, validating=False), Supply(data, settings, validating=True)
    model = after.model if after else Checkpoint(data.window, settings)
    while True:
        for index, supply in enumerate(supplies):
            if after:
                supply.stock = after.stocks[index]
            else:
                yield from supply.refill(model)
        training, validation = (supply.draw(model) for supply in supplies)
        if model.stages and not after:
            stocks = supplies[0].stock, supplies[1].stock
            stride = max(1, len(stocks[0].negatives) // (2 * _SHOWN))
            mined = stocks[0].negatives[::-stride][:_SHOWN]
            rates = supplies[1].hit_rate, stocks[1].false_alarm_rate
            yield StageDone(model, *rates, mined.copy(), stocks)
        after = None
        if reason := _reason_to_stop(model, supplies[0]):
            break
        last = yield from _stage(model, *training, *validation)
        model = last.model
        stalled = last.false_alarm_rate > max(_NO_PROGRESS, settings.false_alarm_rate)
        del training, validation, last  # their tables, before the next ones are made
        if not settings.cascade:
            reason = f"The classifier is complete. {_NEXT_STEP}"
            break
        if stalled:
            reason = "Another stage hardly helps. Add objects, and check the backgrounds for some."
            break
    yield Finished((yield from calibrated(model, data)), reason)


def check_feasible(window: tuple[int, int], settings: Settings) -> None:
    check_window(*window)
    samples = settings.objects + settings.hard_negatives
    planes = 1 + (settings.features == "tilted")
    if 4 * planes * (window[0] + 1) * (window[1] + 1) * samples > MAX_TABLE_BYTES:
        raise InputError(f"{samples:,} samples of this window need over 4 GB: use fewer samples")
    if settings.exact and len(FeatureSpace(*window)) > MAX_EXACT_FEATURES:
        raise InputError("this window has too many features to search exactly: train a cascade")


def _reason_to_stop(model: Checkpoint, supply: Supply) -> str | None:
    settings, stock = model.settings, supply.stock
    if len(model.stages) == settings.stages:
        return f"All {settings.stages} stages are trained. {_NEXT_STEP}"
    if model.stages and 0 < stock.false_alarm_rate <= settings.final_false_alarm_rate:
        return f"The false alarm rate has reached its target. {_NEXT_STEP}"
    if len(stock.negatives) < min(_FEWEST_NEGATIVES * settings.hard_negatives, _ENOUGH_NEGATIVES):
        if not model.stages:
            raise InputError(_TOO_LITTLE_BACKGROUND)
        return "The backgrounds hardly fool it any more. To go further, add backgrounds."
    return None


def _stage(
    before: Checkpoint,
    training: Samples,
    scores: Floats,
    validation: Samples,
    validation_scores: Floats,
) -> Generator[RoundDone, None, RoundDone]:
    """Boost on from the carried scores until the stage meets its targets."""
    settings, objects = before.settings, training.labels > 0
    learner, loss = _method(training, settings, len(before.stages))
    trees: tuple[Tree, ...] = ()
    for done in islice(
        boost(learner, training.labels, loss, training.balance, scores), settings.rounds
    ):
        trees += (scaled(done.hypothesis, done.alpha),)
        newest = replace(before, stages=(Stage(trees[-1:], 0.0),)).cascade()
        validation_scores = validation_scores + validation.stack.sums(newest)[0]
        threshold = 0.0
        if settings.cascade:
            # Objects that the stage has not seen score lower than those it has: keep both.
            kept = done.scores[objects], validation_scores[validation.labels > 0]
            threshold = min(_keeping(sums, settings.hit_rate) for sums in kept)
        passed = passes(done.scores, threshold)
        step = RoundDone(
            done,
            before.plus(Stage(trees, threshold)),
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


def _method(samples: Samples, settings: Settings, stage: int) -> tuple[WeakLearner[Tree], Loss]:
    criterion, loss = {
        "discrete": (LEAST_ERROR, Exponential()),
        "real": (LEAST_NORMALISER, Rated(settings.shrinkage)),
        "gentle": (LEAST_SQUARES, Rated(settings.shrinkage)),
        "logit": (LEAST_SQUARES, Logistic(settings.shrinkage)),
    }[settings.method]
    if settings.exact:
        return ExactSearch(samples), loss
    kinds = {"upright": VIOLA_JONES, "lbp": [LBP]}.get(settings.features, LIENHART)
    space = FeatureSpace(*samples.stack.window, kinds, tilted=settings.features == "tilted")
    wide = settings.cascade and stage < WIDE_SEARCH_STAGES
    candidates = settings.candidates * (WIDE_SEARCH if wide else 1)
    effort = Effort(settings.depth, candidates, weight_trim=settings.weight_trim)
    rng = np.random.default_rng([settings.seed, 2, stage])
    return TreeSearch(samples, space, criterion, effort, rng), loss


def _keeping(scores: Floats, share: float) -> float:
    """The highest threshold that at least `share` of the scores reach."""
    lost = int((1 - share) * len(scores))
    return float(np.float32(np.partition(scores, lost)[lost] - 1e-4))
