"""The samples for each stage: what the stages before it let through."""

from collections.abc import Generator

import numpy as np

from facelab.arrays import Floats, Image
from facelab.errors import InputError
from facelab.training.augment import jittered
from facelab.training.dataset import Dataset, Split
from facelab.training.mining import Miner
from facelab.training.samples import Samples
from facelab.training.settings import Settings
from facelab.training.steps import Checkpoint, Progress

_LEAST_VALIDATION = 1_000  # windows of each class


class Supply:
    """Jitters the objects afresh for every stage, and tops up the negatives that survive."""

    def __init__(self, data: Dataset, settings: Settings, validating: bool) -> None:
        self._data, self._settings = data, settings
        self._split: Split = data.validation if validating else data.training
        self._seed = settings.seed, int(validating)
        self._share = 0.2 if validating else 1.0
        self._least = _LEAST_VALIDATION if validating else 0
        self.miner = Miner(self._split.backgrounds, self._seed)
        self.negatives: Image = np.empty((0, data.window[1], data.window[0]), np.uint8)
        self.hit_rate = 1.0
        """The share of the latest objects that passed the stages so far."""

    def _count(self, of_training: int) -> int:
        return max(self._least, round(of_training * self._share))

    def draw(self, model: Checkpoint) -> Generator[Progress, None, tuple[Samples, Floats]]:
        """Samples that pass `model`, objects first, with the scores that they carry."""
        data, settings = self._data, self._settings
        rng = np.random.default_rng([*self._seed, len(model.stages), 1])
        count = self._count(settings.objects)
        crops = self._split.crops
        objects = jittered(crops, data.object_share, data.window, count, settings.mirror, rng)
        wanted = max(1, self._count(settings.hard_negatives) - len(self.negatives))
        budget = settings.mining_megapixels * 1e6 * self._share
        mined = yield from self.miner.mine(model, wanted, budget)
        self.negatives = np.concatenate([self.negatives, mined])

        labels = np.repeat([1.0, -1.0], [count, len(self.negatives)])
        samples = Samples.of(np.concatenate([objects, self.negatives]), labels)
        alive, scores = samples.judge(model.stages)
        self.hit_rate = float(alive[:count].mean())
        if self.hit_rate == 0:
            raise InputError("the crops have too little contrast, or too little in common")
        self.negatives = self.negatives[alive[count:]]
        return samples.subset(np.flatnonzero(alive)), scores[alive]
