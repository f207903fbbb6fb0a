"""How long a run will take, from its settings and this machine's speed."""

import time
from functools import cache

import numpy as np

from facelab.cascade.features import FeatureSpace
from facelab.cascade.stack import Stack
from facelab.threads import thread_count
from facelab.training.dataset import Dataset
from facelab.training.samples import Samples
from facelab.training.search_kernel import LEAST_SQUARES
from facelab.training.settings import Settings
from facelab.training.trainer import WIDE_SEARCH, WIDE_SEARCH_STAGES
from facelab.training.tree_search import Effort

# Costs, counted in tries of one feature on one sample.
_PER_SAMPLE_AND_ROUND, _PER_SAMPLE_PIXEL_AND_STAGE, _PER_WINDOW_MINED = 150, 16, 70
_PER_NODE = 1_500_000
_FIRST_STAGE_ROUNDS, _GROWTH = 8, 1.45
_THREAD_YIELD = 0.75  # of each further thread


@cache
def _seconds_per_try() -> float:
    rng = np.random.default_rng(0)
    samples = Samples(Stack.of(rng.integers(0, 256, (1024, 12, 12), np.uint8)), np.ones(1024))
    space = FeatureSpace(12, 12)
    arguments = space.rectangles(space.random(190, rng)), np.arange(1024), np.ones((1024, 2))
    times = []
    for _ in range(8):
        start = time.perf_counter()
        samples.rate(*arguments, LEAST_SQUARES)
        times.append(time.perf_counter() - start)
    return 0.6 * min(times) / (190 * 1024)  # so small a trial is slower than real work


def stage_seconds(data: Dataset, settings: Settings) -> list[float]:
    """For each stage that may be trained. A run can end sooner, when its data is used up."""
    samples = settings.objects + settings.hard_negatives
    lap = sum(grey.size for grey in data.training.backgrounds)
    seconds = []
    for stage in range(settings.stages if settings.cascade else 1):
        rounds, candidates = float(settings.rounds), settings.candidates
        if settings.cascade:
            rounds = min(rounds, _FIRST_STAGE_ROUNDS * _GROWTH**stage / settings.depth)
            candidates *= WIDE_SEARCH if stage < WIDE_SEARCH_STAGES else 1
        node = _PER_NODE + (candidates + 500) * min(samples, Effort.drawn)
        if settings.exact:
            node = len(FeatureSpace(*data.window)) * samples
        boosting = rounds * (2**settings.depth - 1) * (node + _PER_SAMPLE_AND_ROUND * samples)
        needed = settings.hard_negatives * max(1_000, 1 / settings.false_alarm_rate**stage)
        mining = 1.2 * min(needed, settings.mining_megapixels * 1e6, 48 * lap) * _PER_WINDOW_MINED
        preparing = _PER_SAMPLE_PIXEL_AND_STAGE * samples * data.window[0] * data.window[1]
        seconds.append((boosting + mining + preparing) * _seconds_per_try())
    return [each / (1 + _THREAD_YIELD * (thread_count() - 1)) for each in seconds]


def seconds_left(plan: list[float], stages_done: int, worked: float, resumed_at: int = 0) -> float:
    """Corrects the plan by how the `worked` seconds compare with it, as far as they can tell."""
    expected = sum(plan[resumed_at:stages_done])
    trust = 0.15 * sum(plan)
    pace = (worked + trust) / (expected + trust) if expected else 1.0
    return max(0.0, sum(plan[stages_done:]) * pace - (0 if expected else worked))


def in_words(seconds: float) -> str:
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} seconds"
    if seconds < 5400:
        return "a minute" if seconds < 90 else f"{seconds / 60:.0f} minutes"
    return f"{seconds / 3600:.0f} hours"
