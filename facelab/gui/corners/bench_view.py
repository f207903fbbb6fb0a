"""The repeatability bench: detectors side by side, as a picture changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from facelab.corners.changes import CHANGES, Change
from facelab.corners.detectors import DETECTORS, Detector
from facelab.corners.repeatability import Information, Trial, bench_steps
from facelab.gui.corners.bench_plots import Curves, Entropies, name_of
from facelab.gui.corners.marks import crosses
from facelab.gui.corners.view import Subject, View
from facelab.gui.jobs import Job
from facelab.gui.theme import ORANGE, SKY
from facelab.gui.widgets.basics import row
from facelab.gui.widgets.controls import Choice, Slider, Toggle, round_numbers, steps
from facelab.gui.widgets.painting import Picture
from facelab.gui.widgets.picture_view import PictureView


@dataclass(frozen=True, eq=False)
class _Run:
    subject: Subject
    first: Picture
    change: Change
    detectors: list[Detector]


class BenchView(View):
    name, tip = "Repeatability", "Compare detectors by how many of their points survive a change."
    hint = "Click a curve to see its points: blue + were found again, orange × were not."
    streams = True

    def __init__(self) -> None:
        super().__init__()
        changes = {change.name: change for change in CHANGES}
        self.change = Choice(
            "Change", "What is done to the picture. A sequence brings its own.", changes
        )
        self.count = Slider(
            "Points compared",
            "How many of the strongest points count, within the region that both pictures show.",
            round_numbers(50, 1000),
            300,
        )
        self.tolerance = Slider(
            "Tolerance",
            "How near to its true place a point must be found, in the changed picture.",
            steps(0.5, 5, 0.5),
            1.5,
            "{:g} px",
        )
        self.detectors = {each: Toggle(each.name, each.summary, True) for each in DETECTORS}
        self.controls = self.change, self.count, self.tolerance, *self.detectors.values()
        self.trials: list[Trial] = []
        self.chosen: Trial | None = None
        self._run: _Run | None = None

        self.curves, self.entropies = Curves(), Entropies()
        self.curves.pointed.connect(self._pick)
        self.pictures = PictureView("First picture"), PictureView("Changed picture")
        for side, view in enumerate(self.pictures):
            view.overlay = partial(self._paint, side)
        self.body.addWidget(row(self.curves, self.entropies, stretch=(9, 5), spacing=8), 6)
        self.body.addWidget(row(*self.pictures, spacing=8), 5)

    def job(self, subject: Subject) -> Job:
        self.change.setEnabled(subject.sequence is None)
        change = subject.sequence or self.change.value
        detectors = [each for each, toggle in self.detectors.items() if toggle.value]
        count, tolerance = self.count.value, self.tolerance.value

        def work() -> Iterator[_Run | Trial | Information]:
            yield _Run(subject, Picture.of(subject.grey), change, detectors)
            yield from bench_steps(subject.grey, change, detectors, count, tolerance)

        return work

    def take(self, result: _Run | Trial | Information) -> None:
        if isinstance(result, _Run):
            self._begin(result)
        elif isinstance(result, Information):
            self.entropies.entries.append(result)
            self.entropies.draw()
        elif run := self._run:
            self.trials.append(result)
            self.curves.draw([each for each in self.trials if each.detector is result.detector])
            amounts = run.change.amounts
            self.progressed.emit("Measuring", len(self.trials), len(amounts) * len(run.detectors))
            # The pictures follow the first detector as far as a change that tells, and rest there.
            if (
                result.detector is run.detectors[0]
                and result.amount <= amounts[min(2, len(amounts) - 1)]
            ):
                self._choose(result)

    def table(self) -> Iterator[Sequence[object]]:
        if self._run and self.trials:
            bits = {name_of(each): each.bits for each in self.entropies.entries}
            yield (
                "change",
                "amount",
                "detector",
                "repeatability",
                "repeated",
                "possible",
                "information_bits",
            )
            for trial in self.trials:
                name, repeats = trial.detector.name, trial.repeats
                counts = repeats.rate, repeats.repeated, repeats.possible
                yield self._run.change.name, trial.amount, name, *counts, bits[name]

    def _begin(self, run: _Run) -> None:
        self._run, self.trials, self.chosen, self.entropies.entries = run, [], None, []
        self.curves.begin(run.change, run.detectors)
        for view, badge in zip(self.pictures, (run.subject.name, ""), strict=True):
            view.badge = badge
            view.show_picture(run.first)
        self.said.emit("Measuring…" if run.detectors else "Tick a detector to measure it.")

    def _pick(self, point: QPointF) -> None:
        def distance(trial: Trial) -> tuple[float, float]:
            return abs(trial.amount - point.x()), abs(trial.repeats.rate - point.y())

        if self.trials:
            self._choose(min(self.trials, key=distance))

    def _choose(self, trial: Trial) -> None:
        assert self._run
        self.chosen, repeats = trial, trial.repeats
        where = self._run.change.wording.format(trial.amount)
        self.curves.mark(trial)
        self.pictures[1].badge = where[0].upper() + where[1:]
        self.pictures[1].show_picture(Picture.of(trial.changed.grey))
        self.pictures[0].update()
        self.said.emit(
            f"{trial.detector.name}, {where}: {repeats.repeated} of {repeats.possible} points"
            f" in the common region are found again ({repeats.rate:.0%})."
        )

    def _paint(self, side: int, painter: QPainter, view: PictureView) -> None:
        if self.chosen:
            repeats = self.chosen.repeats
            xy = view.points_on_screen((repeats.first, repeats.second)[side])
            again = (repeats.first_repeated, repeats.second_repeated)[side]
            crosses(painter, xy[again], SKY, arm=2.5)
            crosses(painter, xy[~again], ORANGE, slanted=True, arm=3)
