"""Training a verifier: the late stage that looks closely at the windows a cascade lets through."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from facelab.arrays import Image
from facelab.cascade.channels import PATCH, channel_stack
from facelab.cascade.detector import Search, accepted_windows
from facelab.cascade.forest import Frames, cut_frames, forest, forest_sums
from facelab.cascade.model import Cascade, Stage
from facelab.cascade.native_detector import NativeDetector
from facelab.cascade.resample import Halvings
from facelab.threads import ordered_map
from facelab.training.dataset import Split
from facelab.training.forests import classifier_rounds
from facelab.training.samples import Samples
from facelab.training.steps import Progress
from facelab.training.tree_search import Effort, scaled
from facelab.training.views import view

_MOST_PER_VIEW = 150


@dataclass(frozen=True)
class Schedule:
    """Each forest starts afresh, on the negatives that the one before found hardest."""

    trees: Sequence[int]
    negatives: int
    effort: Effort
    shrinkage: float


def false_alarms(
    proposer: Cascade, split: Split, zoom: float, roll: float, laps: range
) -> Generator[Progress, None, Image]:
    """Patches of the background windows that pass `proposer`, framed as the verifier sees them."""
    detector, count = NativeDetector(proposer), len(split.backgrounds)

    def search(number: int) -> Image:
        rng = np.random.default_rng(number)
        grey = view(split, number % count, number // count, rng).pixels
        sizes = Search(1.25, min_size=proposer.width * rng.uniform(0.75, 1.15))
        windows, _ = accepted_windows(detector.scan(grey, sizes))
        chosen = rng.permutation(windows)[:_MOST_PER_VIEW].astype(float)
        return cut_frames(Halvings(grey), Frames.of(chosen, roll), zoom)

    found = [np.empty((0, PATCH, PATCH), np.uint8)]
    for patches in ordered_map(search, range(laps.start * count, laps.stop * count)):
        found.append(patches)
        yield Progress("Collecting false alarms", len(found) - 1, len(laps) * count)
    return np.concatenate(found)


def train_verifier(
    objects: Image, pool: Image, schedule: Schedule
) -> Generator[Progress, None, Cascade]:
    """`objects` and the `pool` of negatives are (n, 40, 40) patches."""
    rng = np.random.default_rng(0)
    priority = rng.random(len(pool))
    for number, trees in enumerate(schedule.trees):
        last = number == len(schedule.trees) - 1
        own = objects if last else objects[::2]
        negatives = pool[
            np.argsort(-priority, kind="stable")[: schedule.negatives // (1 if last else 2)]
        ]
        labels = np.repeat([1.0, -1.0], [len(own), len(negatives)])
        samples = Samples(channel_stack(np.concatenate([own, negatives])), labels)
        grown = []
        for done in islice(
            classifier_rounds(samples, schedule.effort, schedule.shrinkage, number), trees
        ):
            grown.append(scaled(done.hypothesis, done.alpha))
            yield Progress(f"Growing forest {number + 1}", len(grown), trees)
        del samples
        result = forest(Stage(tuple(grown), 0.0))
        if not last:
            # The noise lets some easy negatives in too, or the next forest would forget them.
            scores = forest_sums(result, pool)[0]
            priority = scores + 0.5 * scores.std() * rng.gumbel(size=len(pool))
    return result
