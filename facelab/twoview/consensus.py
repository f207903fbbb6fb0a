"""The one RANSAC loop (Fischler and Bolles, 1981). It knows nothing of what it fits."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np

from facelab.arrays import Bools, Floats, Ints
from facelab.kernels import kernel
from facelab.twoview.settings import RansacOptions

_FIRST_BATCH = 512
_RESIDUALS_PER_BATCH = 5_000_000
_REFINED_PER_BATCH = 2
_MULTIPLIER = 6364136223846793005


class Estimator(Protocol):
    """One kind of model, bound to the `count` data points that it is to be fitted to."""

    sample_size: ClassVar[int]
    count: int

    def generate(self, samples: Ints) -> tuple[Floats, Ints]:
        """The models through the rows of `samples`, and which row gave each."""

    def costs(self, models: Floats) -> Floats:
        """The `Candidate.cost` of each model."""

    def judge(self, model: Floats) -> "Candidate":
        """One model with its residuals."""

    def refine(self, model: Floats) -> Floats:
        """A model fitted to all the points near this one."""

    def matrix(self, model: Floats) -> Floats:
        """The model as the caller knows it, in pixels."""


@dataclass(frozen=True, eq=False)
class Candidate:
    model: Floats
    squares: Floats
    """Each point's squared residual, in units of the threshold."""
    cost: float
    """MSAC's sum of squares cut off at 1 (Torr and Zisserman, 2000). NaN counts as 1."""

    @cached_property
    def inliers(self) -> Bools:
        return self.squares <= 1

    @cached_property
    def support(self) -> int:
        return int(np.count_nonzero(self.inliers))


@dataclass(frozen=True, eq=False)
class Step:
    """The state after a batch of trials."""

    estimator: Estimator
    trials: int
    needed: int
    """How many trials the search expects to make in all."""
    sample: Ints
    """The batch's best minimal sample."""
    hypothesis: Candidate | None
    """That sample's model. None if no sample of the batch gave one."""
    best: Candidate | None
    """The best model so far, after local optimisation."""

    @property
    def remaining(self) -> int:
        """How many trials are still needed."""
        return self.needed - self.trials

    @property
    def hypothesis_matrix(self) -> Floats | None:
        return self.estimator.matrix(self.hypothesis.model) if self.hypothesis else None

    @property
    def best_matrix(self) -> Floats | None:
        return self.estimator.matrix(self.best.model) if self.best else None


def search(
    estimator: Estimator, options: RansacOptions, rng: np.random.Generator
) -> Iterator[Step]:
    """Try minimal samples until `options.confidence` is reached, optimising the promising ones."""
    best = None
    trials, needed = 0, options.max_trials
    largest_batch = min(options.batch, max(1, _RESIDUALS_PER_BATCH // estimator.count))
    while trials < needed:
        size = min(max(_FIRST_BATCH, trials), largest_batch, needed - trials)
        samples = draw_samples(rng, estimator.count, size, estimator.sample_size, options.ranked)
        models, origins = estimator.generate(samples)
        leaders = _lowest(estimator.costs(models), _REFINED_PER_BATCH)
        hypotheses = [estimator.judge(models[i].copy()) for i in leaders]
        for hypothesis in hypotheses:
            if best is None or _is_promising(hypothesis, best):
                refined = estimator.judge(estimator.refine(hypothesis.model))
                best = cheapest(best, hypothesis, refined)
        trials += size
        if best is not None:
            share = best.support / estimator.count
            needed = max(trials, _trials_needed(share**estimator.sample_size, options))
        sample = samples[origins[leaders[0]] if hypotheses else 0]
        yield Step(estimator, trials, needed, sample, next(iter(hypotheses), None), best)


def _is_promising(hypothesis: Candidate, best: Candidate) -> bool:
    """A rough model may yet refine into the best one, given fair support and some of its own."""
    count = len(best.squares)
    if count - hypothesis.cost < (count - best.cost) / 2:
        return False
    own = np.count_nonzero(hypothesis.inliers & (best.squares > 4))
    return hypothesis.cost < best.cost or bool(own > 1)


def cheapest(*candidates: Candidate | None) -> Candidate:
    return min((each for each in candidates if each is not None), key=lambda each: each.cost)


def _lowest(costs: Floats, count: int) -> list[int]:
    """Where the `count` lowest costs are, without sorting them all. Overwrites those."""
    places = []
    for _ in range(min(count, len(costs))):
        places.append(int(costs.argmin()))
        costs[places[-1]] = np.inf
    return places


def _trials_needed(clean_chance: float, options: RansacOptions) -> int:
    if clean_chance <= 0 or options.confidence == 1:
        return options.max_trials
    needed = math.log1p(-options.confidence) / math.log1p(-min(clean_chance, 1 - 1e-12))
    return math.ceil(min(max(needed, options.min_trials), options.max_trials))


def draw_samples(
    rng: np.random.Generator, count: int, trials: int, size: int, ranked: bool
) -> Ints:
    """(trials, size) indices below `count`, distinct within a row.

    If `ranked`, each row is drawn from a leading part of random length, in the spirit of PROSAC.
    """
    samples = np.empty((trials, size), np.int64)
    _pick(int(rng.random() * 2**53), count, min(count, 3 * size) if ranked else count, samples)
    return samples


@kernel
def _pick(state: int, count: int, least_pool: int, samples: Ints) -> None:
    """Floyd's algorithm, which needs exactly one random number for each index.

    They are the top bits of Knuth's 64-bit congruential generator, which costs next to nothing.
    """
    size = samples.shape[1]
    for trial in range(len(samples)):
        state = state * _MULTIPLIER + 1
        pool = least_pool + ((state >> 32 & 0xFFFFFFFF) * (count - least_pool + 1) >> 32)
        for k in range(size):
            state = state * _MULTIPLIER + 1
            last = pool - size + k
            index = (state >> 32 & 0xFFFFFFFF) * (last + 1) >> 32
            taken = False
            for earlier in range(k):
                taken |= samples[trial, earlier] == index
            samples[trial, k] = last if taken else index
