"""Running detectors over labelled pictures."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from facelab.cascade.detector import Detector, Search, Size
from facelab.cascade.loading import load_detector
from facelab.cascade.opencv_detector import OpenCvDetector
from facelab.errors import InputError
from facelab.media.pictures import load_image, picture_size
from facelab.media.pixels import to_grey
from facelab.media.room import room_for
from facelab.parsing import blaming
from facelab.threads import ordered_map
from facelab.training.data.labels import Labels
from facelab.training.data.reading import read_labels
from facelab.training.evaluation.matching import Tolerance
from facelab.training.evaluation.result import Evaluation, Judged

_USUAL = Tolerance()


class PictureDone(NamedTuple):
    picture: Path
    done: int
    total: int


def evaluation_steps(
    labels: Labels, models: Sequence[tuple[Detector, Search]], tolerance: Tolerance = _USUAL
) -> Iterator[PictureDone | Evaluation]:
    """A step for each picture, which is read once for all `models`, and then one for each model."""
    lenient = [(detector, _keeping_all(detector, search)) for detector, search in models]

    def judge(path: Path) -> list[Judged] | str:
        try:
            with room_for(picture_size(path)):
                grey = to_grey(load_image(path))
                with blaming(path):
                    found = [detector.find(grey, search) for detector, search in lenient]
        except InputError as error:
            return str(error)
        return [Judged.of(labels.pictures[path], f.boxes, f.scores, tolerance) for f in found]

    judged: dict[Path, list[Judged]] = {}
    problems = list(labels.problems)
    with closing(ordered_map(judge, labels.pictures)) as outcomes:
        for done, (path, outcome) in enumerate(zip(labels.pictures, outcomes, strict=True), 1):
            if isinstance(outcome, str):
                problems.append(outcome)
            else:
                judged[path] = outcome
            yield PictureDone(path, done, len(labels.pictures))
    for index, model in enumerate(models):
        pictures = {path: by_model[index] for path, by_model in judged.items()}
        yield Evaluation.of(pictures, _own_threshold(*model), problems)


def _keeping_all(detector: Detector, search: Search) -> Search:
    """An OpenCV cascade's threshold is its `min_neighbors`, where 0 would mean no grouping."""
    fewest = min(1, search.min_neighbors) if isinstance(detector, OpenCvDetector) else None
    return search.but(min_score=-math.inf, min_neighbors=fewest)


def _own_threshold(detector: Detector, search: Search) -> float:
    """The score that cuts what `_keeping_all` finds down to exactly what `search` finds."""
    if isinstance(detector, OpenCvDetector):
        return max(search.min_score, search.min_neighbors + 1.0)
    return search.min_score


def evaluate(
    labels: Labels | str | os.PathLike[str],
    model: Detector | str | os.PathLike[str] = "frontal",
    *,
    label: str | None = None,
    scale_factor: float | None = None,
    min_size: Size | None = None,
    max_size: Size | None = None,
    max_offset: float = Tolerance.max_offset,
    max_ratio: float = Tolerance.max_ratio,
) -> Evaluation:
    """Measure a detector on a labelled folder or label file, or on its one class `label`.

    `model` is a detector or whatever `load_detector` opens, and the sizes are those of `detect`.
    A detection finds an object if their centres are at most `max_offset` object sizes apart and
    neither is more than `max_ratio` times the other's size.

    The result has `counts(threshold)` and `mistakes(threshold)`, by default at the model's own
    threshold, and the whole `curve`. Unreadable pictures are left out, and named in `problems`.
    """
    tolerance = Tolerance(max_offset, max_ratio)
    detector = model if isinstance(model, Detector) else load_detector(model)
    search = detector.defaults.but(scale_factor=scale_factor, min_size=min_size, max_size=max_size)
    if not isinstance(labels, Labels):
        labels = read_labels(Path(labels), label)
    steps = evaluation_steps(labels, [(detector, search)], tolerance)
    return next(step for step in steps if isinstance(step, Evaluation))
