"""Training a yes-or-no classifier on two sets of aligned faces."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from facelab.arrays import Bools, Image
from facelab.cascade.channels import CELLS, channel_stack
from facelab.cascade.forest import Frames, forest
from facelab.cascade.model import Stage, Tree
from facelab.faces.attributes import Region
from facelab.training.degrade import degraded
from facelab.training.forests import classifier_rounds
from facelab.training.samples import Samples, passes
from facelab.training.settings import Settings
from facelab.training.steps import Checkpoint, RoundDone
from facelab.training.tree_search import Effort, scaled

_WHOLE_FACE = Region(1.1)


class Examples(NamedTuple):
    pictures: Image  # (n, h, w), with one face in each
    faces: Frames  # its aligned box
    answers: Bools


@dataclass(frozen=True)
class AttributeSettings:
    region: Region = _WHOLE_FACE
    rounds: int = 200
    depth: int = 2
    samples: int = 8_000  # jittered, half for each answer
    candidates: int = 1_000
    shrinkage: float = 0.3
    seed: int = 0

    def as_shown(self) -> Settings:
        """The same in a detector's terms, for the views that draw a round."""
        return Settings(cascade=False, method="logit", depth=self.depth, rounds=self.rounds)


def attribute_rounds(
    training: Examples, validation: Examples, settings: AttributeSettings
) -> Iterator[RoundDone]:
    """The rounds, with "yes" as the object. `forest(*round.model.stages)` is the model so far."""
    samples = _jittered(training, settings)
    patches = settings.region.cut(
        validation.pictures, np.arange(len(validation.answers)), validation.faces
    )
    unseen = Samples(channel_stack(patches), np.where(validation.answers, 1.0, -1.0))
    shown = settings.as_shown()
    effort = Effort(settings.depth, settings.candidates, drawn=5_000)
    trees: tuple[Tree, ...] = ()
    scores, yes = np.zeros(len(unseen)), samples.labels > 0
    rounds = classifier_rounds(samples, effort, settings.shrinkage, settings.seed)
    for done in islice(rounds, settings.rounds):
        trees += (scaled(done.hypothesis, done.alpha),)
        scores = scores + unseen.stack.sums(forest(Stage(trees[-1:], 0.0)))[0]
        model = Checkpoint((CELLS, CELLS), shown, (Stage(trees, 0.0),))
        passed = passes(done.scores, 0)
        rates = float(passed[yes].mean()), float(passed[~yes].mean())
        yield RoundDone(done, model, samples, unseen, scores, *rates)


def _jittered(examples: Examples, settings: AttributeSettings) -> Samples:
    """About as far off as the locator leaves a face."""
    rng, half = np.random.default_rng(settings.seed), settings.samples // 2
    sides = (rng.permutation(np.flatnonzero(examples.answers == side)) for side in (True, False))
    owners = np.concatenate([np.resize(side, half) for side in sides])
    frames = Frames(*(part[owners] for part in examples.faces))._replace(
        flips=rng.choice([-1.0, 1.0], 2 * half)
    )
    frames = frames.moved(
        rng.normal(0, 0.015, (2 * half, 2)),
        np.exp(rng.normal(0, 0.04, 2 * half)),
        rng.normal(0, 0.04, 2 * half),
    )
    patches = degraded(settings.region.cut(examples.pictures, owners, frames), 0.5, [settings.seed])
    return Samples(channel_stack(patches), np.repeat([1.0, -1.0], half))
