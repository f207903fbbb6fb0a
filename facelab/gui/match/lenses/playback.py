"""A RANSAC run on the transport bar, for lines and for matches alike."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from facelab.gui.match.lenses.lens import PLOT_HEIGHT, Lens
from facelab.gui.match.pipeline import Scene
from facelab.gui.widgets.basics import Card, column, label, row
from facelab.gui.widgets.plot import Plot
from facelab.gui.widgets.text import typeset
from facelab.gui.widgets.transport import Transport
from facelab.twoview.pair import Pair
from facelab.twoview.trials import MOST_TRIALS, Run

_SPEEDS = {"2 a second": 2.0, "10 a second": 10.0, "50 a second": 50.0, "500 a second": 500.0}
_FRACTION = "log(1 − <i>p</i>)", "log(1 − <i>w</i><sup><i>s</i></sup>)"
_CONFIDENCE = "chance of a clean sample"


class PlaybackLens(Lens):
    things: str  # what is sampled
    fitted: str

    def __init__(self) -> None:
        super().__init__()
        self.run: Run | None = None
        self.transport = Transport("trial", _SPEEDS)
        self.transport.speed.setObjectName(f"{self.title} speed")
        self.transport.moved.connect(self.refreshed)

    def build_inspector(self) -> QWidget:
        self.plot = Plot("Support", "trial", self.things, "How many agree with each hypothesis.")
        self._tried = self.plot.dots("each hypothesis", "positive")
        self._tried.setSize(4)
        self._best = self.plot.curve("best so far, refined", "third")
        self._needed = self.plot.marker("trials needed", "negative")
        self._formula = QLabel(textFormat=Qt.TextFormat.RichText)
        self.terms = label()
        rule = Card("When to stop", row(self._formula, self.terms, stretch=(0, 1), spacing=12))
        cards = row(self.plot, rule, stretch=(1,), spacing=8)
        cards.setFixedHeight(PLOT_HEIGHT - 20)
        self.terms.setFixedWidth(self.terms.fontMetrics().horizontalAdvance(_CONFIDENCE) + 90)
        return column(cards, self.transport)

    @property
    def trial(self) -> int | None:
        return self.transport.position if self.run and self.run.steps else None

    def take_run(self, scene: Scene, run: Run) -> None:
        self.scene = None  # so that the bar's move is not described before the run is in place
        # It opens on the outcome, and stays on it while the settings change.
        at_the_end = self.transport.position >= self.transport.count - 1
        self.transport.set_count(len(run.steps))
        if at_the_end:
            self.transport.seek(max(0, len(run.steps) - 1))
        self.transport.setEnabled(bool(run.steps))
        self.scene, self.run = scene, run

    def describe(self, pair: Pair) -> str:
        run, trial = self.run, self.trial
        assert run is not None
        self._formula.setText(typeset("<i>N</i> =", _FRACTION))
        supports = run.supports[: (trial or 0) + 1]
        numbers = np.arange(1, len(supports) + 1)
        self._tried.setData(numbers, supports[:, 0])
        self._best.setData(numbers, supports[:, 1])
        if trial is None:
            self.terms.setText("")
            return f"Nothing to try: {run.fit.reason}."
        step, count, (support, best) = run.steps[trial], len(run.fit.inliers), supports[-1]
        self._needed.setValue(step.needed)
        self.plot.set_range((0, 1.05 * max(10, len(run.steps))), (0, count))
        self.terms.setText(
            f"p = {run.options.confidence:g}, {_CONFIDENCE}\n"
            f"w = {best} / {count}, best inlier share\n"
            f"s = {len(step.sample)} {self.things} in a sample\n"
            f"N = {step.needed:,} trials{' (the limit)' * (step.needed == MOST_TRIALS)}\n"
            f"Drawn with seed {run.options.seed}"
        )
        drawn = f"Trial {step.trials:,}: {len(step.sample)} {self.things} give"
        found = f"{self.fitted} that {support} of {count} agree with"
        outcome = found if step.hypothesis else "no hypothesis"
        return f"{drawn} {outcome}. {_prospect(run, trial)}"

    def leave(self) -> None:
        super().leave()
        self.transport.set_playing(False)


def _prospect(run: Run, trial: int) -> str:
    step = run.steps[trial]
    if step is not run.steps[-1]:
        return f"The best so far has {run.supports[trial, 1]}; trials to go: {step.remaining:,}."
    if run.fit.matrix is None:
        return f"Done, with nothing found: {run.fit.reason}."
    return f"Done: {run.fit.inliers.sum()} inliers after refinement. Play shows how."
