"""What the Detect panel's worker does with a frame. Nothing here touches a widget."""

import time
from collections.abc import Callable, Generator, Iterator
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from facelab.arrays import Bools
from facelab.attention.saliency import Maps, saliency_maps
from facelab.attention.stimuli import Display
from facelab.cascade.detector import Detector, Search
from facelab.cascade.survey import GateCost, Survey, survey
from facelab.faces.describing import Questions, described, steadied
from facelab.faces.marking import hidden
from facelab.faces.tracking import Track, Tracker
from facelab.gui.detect.feed import Shot
from facelab.gui.detect.models import Model, Question
from facelab.gui.warm_up import warm_detector
from facelab.gui.widgets.painting import Picture
from facelab.media.pixels import mirrored, to_grey

_QUIET_SECONDS = 0.1  # between reports of progress


@dataclass(frozen=True)
class Request:
    models: tuple[Model, ...]
    scale_factor: float
    min_size: int
    max_size: int
    sensitivity: float
    mirror: bool
    hiding_style: str | None
    features: bool
    attributes: tuple[Question, ...]
    study: Callable[[Survey], Any] = field(compare=False)
    """The chosen view's own work on the first model's scan."""
    shows_saliency: bool = False
    stimulus: Callable[[], Display] | None = None  # stands in for the frame
    share_kept: float | None = None

    @property
    def gate_share(self) -> float | None:
        """No gate acts while faces are hidden, or a face behind it would stay in plain sight."""
        return None if self.hiding_style else self.share_kept

    def questions_for(self, model: Model) -> Questions:
        """Nothing is asked about what is not a face, or is to be hidden."""
        if self.hiding_style or not model.finds_faces:
            return Questions()
        return Questions(self.features, tuple(question.load() for question in self.attributes))

    def search_for(self, detector: Detector) -> Search:
        return detector.at_sensitivity(self.sensitivity).but(
            scale_factor=self.scale_factor or None,
            min_size=self.min_size or None,
            max_size=self.max_size or None,
        )


@dataclass(frozen=True, eq=False)
class Finding:
    model: Model
    survey: Survey
    tracks: list[Track]
    picture: Picture  # as it is to be shown: mirrored, and with its faces hidden if so asked
    saliency: Maps | None = None
    gate: Bools | None = None
    cost: GateCost | None = None  # only where it is shown, since it takes a second scan


@dataclass(frozen=True, eq=False)
class Result:
    shot: Shot
    request: Request
    findings: tuple[Finding, ...]
    study: Any


class Pipeline:
    """Remembers the last result, so that looking at a still in another way does not scan again."""

    def __init__(self) -> None:
        self._last: Result | None = None
        self._trackers: list[Tracker] = []  # after the last frame
        self._trackers_before: list[Tracker] = []

    def run(self, shot: Shot, request: Request) -> Iterator[float | Result]:
        """Yields the share that is done, now and then, and last the result."""
        last = self._last
        if last and last.shot is shot and last.request == request:
            findings = last.findings
        else:
            findings = yield from self._find(shot, request)
        self._last = Result(shot, request, findings, request.study(findings[0].survey))
        yield self._last

    def _find(self, shot: Shot, request: Request) -> Generator[float, None, tuple[Finding, ...]]:
        pixels = request.stimulus().pixels if request.stimulus else shot.frame.pixels
        pixels = mirrored(pixels) if request.mirror else pixels
        grey, share = to_grey(pixels), request.gate_share
        maps = saliency_maps(pixels) if request.shows_saliency or share else None
        gate = maps.gate(share) if maps and share else None
        surveys = []
        for model in request.models:
            detector = model.load()
            warm_detector(detector)
            search = request.search_for(detector)
            surveys.append((yield from _calmly(survey(detector, grey, search, gate))))
        cost, first = None, surveys[0]
        if share and request.shows_saliency:
            ungated = yield from _calmly(survey(first.detector, grey, first.search))
            cost = first.gate_cost(ungated.detections)
        earlier, self._trackers_before = self._trackers, self._trackers_for(shot, request)
        self._trackers = [copy(tracker) for tracker in self._trackers_before]
        plain = None if request.hiding_style else Picture.of(pixels)
        findings: list[Finding] = []
        for model, scanned, tracker in zip(request.models, surveys, self._trackers, strict=True):
            tracks = described(
                grey, tracker.update(scanned.detections), request.questions_for(model)
            )
            if self._last and self._trackers_before is earlier:
                tracks = steadied(tracks, self._last.findings[len(findings)].tracks)
            picture = plain or Picture.of(hidden(pixels, tracks, str(request.hiding_style)))
            findings.append(
                Finding(model, scanned, tracks, picture, maps, gate, None if findings else cost)
            )
        return tuple(findings)

    def _trackers_for(self, shot: Shot, request: Request) -> list[Tracker]:
        """The trackers as they stood before this frame, or new ones after any kind of cut."""
        last, rate = self._last, shot.origin.rate
        if last and _scene(last.shot, last.request) == _scene(shot, request):
            gap = shot.frame.number - last.shot.frame.number
            if 0 <= gap <= rate:
                return self._trackers if gap else self._trackers_before
        return [Tracker.for_rate(rate) for _ in request.models]


def _scene(shot: Shot, request: Request) -> tuple[object, ...]:
    """Tracks carry on only while this stays the same."""
    return shot.origin, request.models, request.mirror, request.stimulus, not request.gate_share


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
