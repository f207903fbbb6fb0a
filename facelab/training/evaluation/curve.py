"""Hits against false alarms as the score threshold falls."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from facelab.arrays import Floats, Ints


class Counts(NamedTuple):
    """What is found when the detections that score at least `threshold` are kept."""

    threshold: float
    hits: int
    misses: int
    false_alarms: int
    rate: float  # the share of the objects that is found, also called recall
    precision: float  # the share of the detections that is right; 1 if there are none


@dataclass(frozen=True, eq=False)
class Curve:
    """One point for keeping nothing, at an infinite threshold, then one for each distinct score."""

    objects: int
    thresholds: Floats
    hits: Ints
    false_alarms: Ints

    @classmethod
    def of(cls, objects: int, hit_scores: Floats, false_scores: Floats) -> "Curve":
        thresholds = np.unique(np.concatenate([hit_scores, false_scores, [math.inf]]))[::-1]
        hits, false_alarms = (
            len(scores) - np.searchsorted(np.sort(scores), thresholds)
            for scores in (hit_scores, false_scores)
        )
        return cls(objects, thresholds, hits, false_alarms)

    @property
    def rates(self) -> Floats:
        return self.hits / self.objects

    @property
    def precisions(self) -> Floats:
        kept = self.hits + self.false_alarms
        return np.where(kept > 0, self.hits / np.maximum(kept, 1), 1.0)

    @property
    def average_precision(self) -> float:
        """Each step in recall times the precision there, with no interpolation."""
        return float(np.diff(self.rates) @ self.precisions[1:])

    def at(self, threshold: float) -> Counts:
        point = np.count_nonzero(self.thresholds >= threshold) - 1
        hits, false_alarms = int(self.hits[point]), int(self.false_alarms[point])
        rate, precision = hits / self.objects, float(self.precisions[point])
        return Counts(threshold, hits, self.objects - hits, false_alarms, rate, precision)

    def best_within(self, false_alarms: float) -> Counts:
        """The highest threshold that finds as much as any with so many false alarms at most."""
        point = np.argmax(self.hits[self.false_alarms <= false_alarms])
        return self.at(float(self.thresholds[point]))

    def corners(self, most: int) -> Ints:
        """At most `most` points that give the curve its shape: its ends, and those by a hit."""
        gains = np.flatnonzero(np.diff(self.hits))
        points = np.unique(np.concatenate([gains, gains + 1, [0, len(self.hits) - 1]]))
        return points.take(np.linspace(0, len(points) - 1, min(most, len(points)), dtype=int))

    def round_thresholds(self) -> list[float]:
        """Hundredths from keeping every detection to keeping none, further apart far from 0."""
        scores = self.thresholds[1:]
        if len(scores) == 0:
            return []
        ends = np.arcsinh([scores[-1] - 0.01, scores[0] + 0.01])
        return sorted({round(math.sinh(x), 2) + 0.0 for x in np.linspace(ends[0], ends[1], 200)})
