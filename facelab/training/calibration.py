"""Choosing a detector's default threshold on the validation pictures."""

import math
from collections.abc import Generator
from contextlib import closing

import numpy as np

from facelab.arrays import Image
from facelab.cascade.detector import Search, accepted_windows
from facelab.cascade.native_detector import NativeDetector
from facelab.threads import ordered_map
from facelab.training.augment import centred
from facelab.training.dataset import Dataset
from facelab.training.steps import Checkpoint, Progress
from facelab.training.views import view

_VIEWS_PER_FALSE_ALARM = 25
_MOST_VIEWS = 400
_ENOUGH_WINDOWS = 100_000  # a weak model shows its level of false alarms within a few views
_MOST_OBJECTS = 300
_MOST_OBJECTS_LOST = 0.1
_EVERYTHING = Search(min_score=-math.inf)


def calibrated(model: Checkpoint, data: Dataset) -> Generator[Progress, None, NativeDetector]:
    """The detector whose score of 0 lets one false alarm through in 25 validation backgrounds.

    A model too weak for that gets a lower threshold, which loses a tenth of the objects it finds.
    """
    detector = NativeDetector(model.cascade())
    backgrounds = data.validation.backgrounds
    affordable = model.settings.mining_megapixels * 1e6 / np.mean([b.size for b in backgrounds]) / 3
    total = min(_MOST_VIEWS, 8 * len(backgrounds), max(_VIEWS_PER_FALSE_ALARM, int(affordable)))

    def false_alarms(number: int) -> tuple[list[float], int]:
        lap, place = divmod(number, len(backgrounds))
        seen = view(data.validation, place, lap, np.random.default_rng(number))
        windows, margins = accepted_windows(detector.scan(seen.pixels, _EVERYTHING))
        found = detector.merge(windows, margins, seen.pixels, _EVERYTHING)
        return found.scores[seen.clear(found.boxes)].tolist(), len(windows)

    scores: list[float] = []
    views = windows = 0
    with closing(ordered_map(false_alarms, range(total))) as outcomes:
        for more_scores, more_windows in outcomes:
            scores += more_scores
            views, windows = views + 1, windows + more_windows
            yield Progress("Choosing the threshold", views, total)
            if windows > _ENOUGH_WINDOWS:
                break
    scores.sort(reverse=True)
    allowed = views // _VIEWS_PER_FALSE_ALARM
    threshold = scores[allowed] + 1e-6 if allowed < len(scores) else -math.inf
    if objects := _object_scores(detector, data):
        threshold = min(threshold, float(np.quantile(objects, _MOST_OBJECTS_LOST)))
    return NativeDetector(detector.cascade, usual_evidence=math.exp(max(threshold, -10)))


def _object_scores(detector: NativeDetector, data: Dataset) -> list[float]:
    """The best score on each validation object that is found, with some room round it."""
    size = round(2.1 * data.window[0]), round(2.1 * data.window[1])

    def best(crop: Image) -> list[float]:
        found = detector.find(centred(crop, size, 1.5 * data.object_share), _EVERYTHING)
        return list(found.scores[:1])

    outcomes = ordered_map(best, data.validation.crops[:_MOST_OBJECTS])
    return [score for scores in outcomes for score in scores]
