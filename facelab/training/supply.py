"""The samples for each stage: what the stages before it let through."""

from collections.abc import Generator
from functools import lru_cache

import numpy as np

from facelab.arrays import Floats, Image
from facelab.cascade.stack import Stack
from facelab.errors import InputError
from facelab.training.augment import jittered, unjittered
from facelab.training.dataset import Dataset
from facelab.training.mining import mine
from facelab.training.samples import Samples
from facelab.training.settings import Settings
from facelab.training.steps import Checkpoint, Mining, Stock

_VALIDATION_SHARE = 0.2
_LEAST_VALIDATION = 1_000  # windows of each class


# Both supplies judge by the same model several times, and checking and packing it is not free.
_cascade_of = lru_cache(maxsize=1)(Checkpoint.cascade)


class Supply:
    """Draws the objects afresh for every stage, and tops up the negatives that survive."""

    def __init__(self, data: Dataset, settings: Settings, validating: bool) -> None:
        self._data, self._settings = data, settings
        self._split = data.validation if validating else data.training
        self._seed = settings.seed, int(validating)
        self._share = _VALIDATION_SHARE if validating else 1.0
        self._least = _LEAST_VALIDATION if validating else 0
        self._plain: Image | None = None
        self.stock = Stock(np.empty((0, data.window[1], data.window[0]), np.uint8))
        self.hit_rate = 1.0
        """The share of the latest objects that passed the stages so far."""

    def _count(self, of_training: int) -> int:
        return max(self._least, round(of_training * self._share))

    def refill(self, model: Checkpoint) -> Generator[Mining, None, None]:
        """Drop the negatives that `model` rejects, and mine others in their place."""
        stock = self.stock
        if len(stock.negatives):
            alive, _ = self._samples(stock.negatives, 0).judge(_cascade_of(model))
            stock = stock._replace(negatives=stock.negatives[alive])
        wanted = max(1, self._count(self._settings.hard_negatives) - len(stock.negatives))
        budget = self._settings.mining_megapixels * self._share
        self.stock = yield from mine(self._split, model, stock, wanted, budget, self._seed)

    def draw(self, model: Checkpoint) -> tuple[Samples, Floats]:
        """Samples that pass `model`, objects first, with the scores that they carry."""
        objects = self._objects(len(model.stages))
        samples = self._samples(np.concatenate([objects, self.stock.negatives]), len(objects))
        alive, scores = samples.judge(_cascade_of(model))
        passing = alive[: len(objects)]
        self.hit_rate = float(passing.mean())
        if self.hit_rate == 0:
            raise InputError("the objects have too little contrast, or too little in common")
        passing &= np.cumsum(passing) <= self._count(self._settings.objects)
        return samples if alive.all() else samples.subset(np.flatnonzero(alive)), scores[alive]

    def _objects(self, stage: int) -> Image:
        data, settings, crops = self._data, self._settings, self._split.crops
        if settings.jitter:
            rng = np.random.default_rng([*self._seed, stage, 1])
            count = self._count(settings.objects)
            return jittered(crops, data.object_share, data.window, count, settings.mirror, rng)
        if self._plain is None:
            # Spares take the place of the objects that earlier stages have lost.
            most = 2 * self._count(settings.objects)
            self._plain = unjittered(crops[:most], data.object_share, data.window, settings.mirror)
        return self._plain

    def _samples(self, windows: Image, objects: int) -> Samples:
        features = self._settings.features
        labels = np.where(np.arange(len(windows)) < objects, 1.0, -1.0)
        return Samples(Stack.of(windows, features == "tilted"), labels, features == "lbp")
