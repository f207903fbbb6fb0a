"""What the Detect panel's worker does with a frame. Nothing here touches a widget."""

from collections.abc import Callable, Generator, Iterator
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from facelab.arrays import Bools
from facelab.attention.saliency import Maps
from facelab.attention.stimuli import Display
from facelab.cascade.detector import Detector, Search
from facelab.cascade.survey import GateCost, Survey
from facelab.faces.describing import Questions, described, steadied
from facelab.faces.marking import hidden
from facelab.faces.tracking import Track, Tracker
from facelab.gui.detect.feed import Shot
from facelab.gui.detect.models import Model, Question
from facelab.gui.detect.scans import Scans
from facelab.gui.widgets.painting import Picture
from facelab.media.pixels import mirrored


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

    @property
    def sweep(self) -> tuple[object, ...]:
        """What decides the windows that are scanned."""
        sizes = self.scale_factor, self.min_size, self.max_size
        return self.models, sizes, self.mirror, self.stimulus, self.gate_share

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
    """Remembers the last frame, for its tracks and so that a still is not scanned twice."""

    def __init__(self) -> None:
        self._last: Result | None = None
        self._scans: tuple[tuple[object, ...], Scans] | None = None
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
        scans, share = self._scans_of(shot, request), request.gate_share
        maps = scans.saliency if request.shows_saliency else None
        surveys = []
        for model in request.models:
            detector = model.load()
            surveys.append((yield from scans.survey(detector, request.search_for(detector), share)))
        cost, first = None, surveys[0]
        if share and request.shows_saliency:
            ungated = yield from scans.survey(first.detector, first.search)
            cost = first.gate_cost(ungated.detections)
        earlier, self._trackers_before = self._trackers, self._trackers_for(shot, request)
        self._trackers = [copy(tracker) for tracker in self._trackers_before]
        findings: list[Finding] = []
        for model, scanned, tracker in zip(request.models, surveys, self._trackers, strict=True):
            questions = request.questions_for(model)
            tracks = described(scans.grey, tracker.update(scanned.detections), questions)
            if self._last and self._trackers_before is earlier:
                tracks = steadied(tracks, self._last.findings[len(findings)].tracks)
            style = request.hiding_style
            picture = Picture.of(hidden(scans.pixels, tracks, style)) if style else scans.picture
            own_cost = None if findings else cost
            findings.append(
                Finding(model, scanned, tracks, picture, maps, scans.gate(share), own_cost)
            )
        return tuple(findings)

    def _scans_of(self, shot: Shot, request: Request) -> Scans:
        subject = shot, request.mirror, request.stimulus
        if not self._scans or self._scans[0] != subject:
            pixels = request.stimulus().pixels if request.stimulus else shot.frame.pixels
            self._scans = subject, Scans(mirrored(pixels) if request.mirror else pixels)
        return self._scans[1]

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
