"""The warm-up: the same RANSAC loop fits a line."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from facelab.arrays import Floats
from facelab.gui.match.lenses.playback import PlaybackLens
from facelab.gui.match.pipeline import Scene
from facelab.gui.widgets.basics import button, column, label
from facelab.gui.widgets.controls import Slider, round_numbers, steps
from facelab.gui.widgets.plot import Plot
from facelab.twoview.least_squares import least_squares
from facelab.twoview.line_points import FIELD, line_ends, line_points
from facelab.twoview.pair import Pair
from facelab.twoview.settings import RansacOptions
from facelab.twoview.trials import Run

_Study = tuple[Floats, Run, Floats | None]


class LineLens(PlaybackLens):
    title = "Line warm-up"
    tip = "RANSAC at its simplest: the same loop fits a line to points, beside least squares."
    about_pictures = False
    things, fitted = "points", "a line"

    def __init__(self, seed: Slider) -> None:
        super().__init__()
        self._seed = seed
        self._placed: list[tuple[float, float]] = []
        self.count = Slider("Points", "How many points there are.", round_numbers(10, 500), 100)
        self.strays = Slider(
            "Stray points",
            "The share of the points that have nothing to do with the line.",
            steps(0, 0.9, 0.05),
            0.5,
            "{:.0%}",
        )
        self.noise = Slider("Noise", "How far the line's points scatter (σ).", steps(0, 6, 0.1), 1)
        self.reach = Slider(
            "Inlier distance", "How near a point must be to support a line.", steps(0.5, 12, 0.5), 3
        )
        self.remembered = self.count, self.strays, self.noise, self.reach
        for control in self.remembered:
            control.changed.connect(self.changed)
        clear = button("Remove my points", "eraser", "Remove the points you added.", self._clear)
        hint = label("Click the plot to add a point.", "faint")
        self.settings = column(label("Line", "heading"), *self.remembered, hint, clear)

    def build(self) -> tuple[QWidget, QWidget]:
        self.field = field = Plot("A line among stray points", "x", "y", "Click to add a point.")
        self._band = field.curve("", "positive", "dotted")
        self._lines = (
            field.curve("hypothesis and its band", "positive", "dashed"),
            field.curve("best so far", "third"),
            field.curve("least squares on all", "negative", "dotted"),
        )
        self._others = field.dots("others", "faint")
        self._agreeing = field.dots("agree", "positive")
        self._sample = field.dots("sample", "text")
        self._others.setSize(4)
        self._agreeing.setSize(7)
        self._sample.setSize(13)
        field.set_range((0, FIELD[1]), (0, FIELD[0]))
        field.pointed.connect(self._place)
        return field, self.build_inspector()

    def study(self) -> Callable[[Scene], _Study]:
        recipe = self.count.value, self.strays.value, self.noise.value, self._seed.value
        options = RansacOptions("line", self.reach.value, self._seed.value)
        placed = list(self._placed)

        def fit(_: Scene) -> _Study:
            xy = np.vstack([line_points(*recipe), *placed])
            return xy, Run.of(xy, None, options), least_squares(xy, None, "line")

        return fit

    def take(self, scene: Scene, study: _Study) -> None:
        self._xy, run, self._plain = study
        self.take_run(scene, run)

    def describe(self, pair: Pair) -> str:
        if self.run and (trial := self.trial) is not None:
            agreeing, reach = self.run.agreeing(trial), self.run.options.threshold
            self._others.setData(pos=self._xy[~agreeing])
            self._agreeing.setData(pos=self._xy[agreeing])
            self._sample.setData(pos=self._xy[self.run.steps[trial].sample])
            hypothesis, best = self.run.matrices(trial)
            for curve, line in zip(self._lines, (hypothesis, best, self._plain), strict=True):
                _draw(curve, line, 0)
            _draw(self._band, hypothesis, -reach, reach)
        return super().describe(pair)

    def _place(self, point: QPointF) -> None:
        if 0 <= point.x() <= FIELD[1] and 0 <= point.y() <= FIELD[0]:
            self._placed.append((point.x(), point.y()))
            self.changed.emit()

    def _clear(self) -> None:
        self._placed.clear()
        self.changed.emit()


def _draw(curve: Any, line: Floats | None, *offsets: float) -> None:
    ends = [] if line is None else [line_ends(line, offset) for offset in offsets]
    curve.setData(*np.reshape(ends, (-1, 2)).T, connect="pairs")
