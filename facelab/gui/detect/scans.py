"""The scans of one frame, kept so that a change of settings repeats as little as it can."""

import math
import time
from collections.abc import Generator
from dataclasses import replace
from functools import cached_property

from facelab.arrays import Bools, Image
from facelab.attention.saliency import Maps, saliency_maps
from facelab.cascade.detector import Detections, Detector, Search, accepted_windows
from facelab.cascade.survey import Survey, survey
from facelab.gui.warm_up import warm_detector
from facelab.gui.widgets.painting import Picture
from facelab.media.pixels import to_grey

_QUIET_SECONDS = 0.1  # between reports of progress
_KEPT = 3  # two models, and the first again without its gate


class Scans:
    def __init__(self, pixels: Image) -> None:
        self.pixels, self.grey = pixels, to_grey(pixels)
        self._surveys: dict[tuple[Detector, Search, float | None], Survey] = {}
        self._candidates: dict[tuple[Survey, int], Detections] = {}

    @cached_property
    def picture(self) -> Picture:
        return Picture.of(self.pixels)

    @cached_property
    def saliency(self) -> Maps:
        return saliency_maps(self.pixels)

    def gate(self, share: float | None) -> Bools | None:
        return self.saliency.gate(share) if share else None

    def survey(
        self, detector: Detector, search: Search, share: float | None = None
    ) -> Generator[float, None, Survey]:
        """Scan the most salient `share` of the frame, or all. Yields the part that is done."""
        key = detector, search.but(min_score=0, min_neighbors=0), share
        if (scanned := self._surveys.pop(key, None)) is None:
            warm_detector(detector)
            self._candidates.clear()
            scanned = yield from _calmly(survey(detector, self.grey, search, self.gate(share)))
        self._surveys = dict([*self._surveys.items(), (key, scanned)][-_KEPT:])
        return scanned if scanned.search == search else self._regrouped(scanned, search, share)

    def _regrouped(self, scanned: Survey, search: Search, share: float | None) -> Survey:
        """Another sensitivity keeps more or fewer of the same windows' boxes."""
        key = scanned, search.min_neighbors
        if key not in self._candidates:
            self._candidates[key] = scanned.detector.merge(
                *accepted_windows(scanned.bands),
                self.grey,
                search.but(min_score=-math.inf),
                self.gate(share),
            )
        every = self._candidates[key]
        n = int((every.scores >= search.min_score).sum())
        kept = Detections(every.boxes[:n], every.scores[:n], every.views[:n], every.rolls[:n])
        return replace(scanned, search=search, detections=kept)


def _calmly(steps: Generator[float, None, Survey]) -> Generator[float, None, Survey]:
    """Pass on only as much progress as a person can follow."""
    told = time.monotonic()
    while True:
        try:
            share = next(steps)
        except StopIteration as end:
            result: Survey = end.value
            return result
        if time.monotonic() - told > _QUIET_SECONDS:
            yield share
            told = time.monotonic()
