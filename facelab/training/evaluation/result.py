"""One model's detections on a labelled set, judged once for every threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from facelab.arrays import Bools, Floats, Ints
from facelab.errors import InputError
from facelab.training.data.labels import Box, Mistake
from facelab.training.evaluation.curve import Counts, Curve
from facelab.training.evaluation.matching import UNMATCHED, Tolerance, match


class Scored(NamedTuple):
    """A mistake at some thresholds. A miss has the score that would find it, or -inf if none."""

    mistake: Mistake
    score: float


@dataclass(frozen=True, eq=False)
class Judged:
    """One picture's labels and detections, and which took which."""

    labels: tuple[Box, ...]
    boxes: Floats
    scores: Floats
    taken: Ints  # for each detection an index into `labels`, or UNMATCHED

    @classmethod
    def of(
        cls, labels: tuple[Box, ...], boxes: Floats | Ints, scores: Floats, tolerance: Tolerance
    ) -> "Judged":
        table = np.array(labels, float).reshape(-1, len(Box._fields))
        places: Floats = boxes.astype(float)
        taken = match(table[:, :4], table[:, 4] != 0, places, scores, tolerance)
        return cls(labels, places, scores, taken)

    @property
    def false(self) -> Bools:
        return np.equal(self.taken, UNMATCHED)

    @property
    def found_at(self) -> Floats:
        """For each label, the score of the detection that took it, or -inf."""
        scores = np.full(len(self.labels), -np.inf)
        scores[self.taken[~self.false]] = self.scores[~self.false]
        return scores


@dataclass(frozen=True, eq=False)
class Evaluation:
    pictures: Mapping[Path, Judged]
    curve: Curve
    threshold: float  # the model's own, at which it gives what `detect` does
    hardest_objects: Sequence[Scored]  # every object, least surely found first
    surest_false_alarms: Sequence[Scored]
    problems: tuple[str, ...]  # the labels and pictures that were left out

    @classmethod
    def of(
        cls, pictures: Mapping[Path, Judged], threshold: float, problems: Sequence[str] = ()
    ) -> "Evaluation":
        objects: list[Scored] = []
        alarms: list[Scored] = []
        for path, judged in pictures.items():
            for box, score in zip(judged.labels, judged.found_at.tolist(), strict=True):
                if not box.ignore:
                    objects.append(Scored(Mistake(path, box, missed=True), score))
            false = np.column_stack([judged.boxes, judged.scores])[judged.false]
            for *place, score in false.tolist():
                alarms.append(Scored(Mistake(path, Box(*place), missed=False), score))
        if not objects:
            cause = f" ({problems[0]})" if problems else ""
            raise InputError(f"no readable picture has a labelled object to find{cause}")
        objects.sort(key=lambda each: each.score)
        alarms.sort(key=lambda each: -each.score)
        found, false = (np.array([each.score for each in group]) for group in (objects, alarms))
        curve = Curve.of(len(objects), found[found > -np.inf], false)
        return cls(pictures, curve, threshold, objects, alarms, tuple(problems))

    def counts(self, threshold: float | None = None) -> Counts:
        """Hits, misses and false alarms, by default at the model's own threshold."""
        return self.curve.at(self.threshold if threshold is None else threshold)

    def mistakes(self, threshold: float | None = None) -> list[Mistake]:
        """The misses and then the false alarms at that threshold, each worst first."""
        counts = self.counts(threshold)
        misses = self.hardest_objects[: counts.misses]
        return [e.mistake for e in (*misses, *self.surest_false_alarms[: counts.false_alarms])]
