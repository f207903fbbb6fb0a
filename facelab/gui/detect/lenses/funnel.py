"""The funnel of surviving windows, and the raw windows that come out of it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from facelab.arrays import Ints
from facelab.cascade.survey import Funnel, Survey
from facelab.gui.detect.lenses.lens import Lens
from facelab.gui.detect.pipeline import Finding
from facelab.gui.theme import YELLOW, faded
from facelab.gui.widgets.basics import Card, label, row
from facelab.gui.widgets.painting import pen
from facelab.gui.widgets.picture_view import PictureView
from facelab.gui.widgets.plot import Plot, from_log
from facelab.gui.widgets.words import counted

_MOST_WINDOWS, _EARLY_STAGES = 3000, 3
_POWERS = {0: "1", 2: "100", 4: "10⁴", 6: "10⁶", 8: "10⁸"}


def draw_windows(painter: QPainter, view: PictureView, boxes: Ints) -> None:
    painter.setPen(pen(faded(YELLOW, 0.75), 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.drawRects([view.box_on_screen(b) for b in boxes[:: 1 + len(boxes) // _MOST_WINDOWS]])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


class FunnelPlot(Plot):
    def __init__(self) -> None:
        tip = "How many windows are still alive after each stage. Most leave at the first few."
        super().__init__("Windows alive after each stage", "stages passed", "windows", tip)
        self.facts: dict[str, str] = {}
        self.alive = self.bars("", "positive")
        self.scales["left"] = lambda drawn: np.floor(from_log(drawn) + 0.25)
        self.set_ticks("left", {float(power): text for power, text in _POWERS.items()})

    def show_funnel(self, funnel: Funnel) -> None:
        heights = np.log10(np.maximum(funnel.alive, 0.5))
        self.alive.setData(np.arange(len(heights) + 1) - 0.5, heights, fillLevel=np.log10(0.5))
        top = np.log10(max(funnel.windows, 10)) + 0.3
        self.set_range((-0.5, len(heights) - 0.5), (np.log10(0.5), top))
        left = 1 - funnel.alive[min(6, len(heights) - 1)] / max(1, funnel.alive[0])
        self.facts = {
            "mean features": f"{funnel.mean_features:.1f}",
            "gone after six stages": f"{left:.0%}",
        }
        cost = f"{funnel.mean_features:.1f} features per window on average"
        self.heading.setText(f"Windows alive after each stage: {cost}")


def beside_funnel(plot: FunnelPlot, title: str, content: QWidget) -> QWidget:
    card = Card(title, content)
    card.setFixedWidth(270)
    return row(plot, card, stretch=(1,), spacing=8)


class WindowsLens(Lens):
    title = "Windows"
    tip = "Every window that passed all the stages, against the boxes that they merge into."

    def __init__(self) -> None:
        super().__init__()
        self.funnel, self.counts = FunnelPlot(), label(wrap=True)
        self.inspector = beside_funnel(self.funnel, "From windows to boxes", self.counts)

    def study(self) -> Callable[[Survey], Any]:
        return lambda survey: survey.funnel

    def show(self, finding: Finding, study: Funnel) -> str:
        self.finding = finding
        survey = finding.survey
        self.fill_inspector(partial(self._show_counts, study, len(survey.detections)))
        raw, merged = counted(len(survey.windows), "raw window"), len(survey.detections)
        return (
            f"{raw} (thin, yellow), merged into {counted(merged, 'detection')} (thick, blue). "
            "Weak groups are dropped."
        )

    def _show_counts(self, study: Funnel, detections: int) -> None:
        self.funnel.show_funnel(study)
        early = min(_EARLY_STAGES, len(study.alive) - 1)
        self.counts.setText(
            f"{study.windows:,} windows in all\n"
            f"{study.windows - study.alive[0]:,} too flat, or jumped over\n"
            f"{study.alive[0] - study.alive[early]:,} rejected up to stage {early}\n"
            f"{study.alive[early] - study.alive[-1]:,} rejected later\n"
            f"{study.alive[-1]:,} passed all {len(study.alive) - 1} stages\n"
            f"{detections:,} detected in the end"
        )

    def facts(self) -> dict[str, str]:
        return self.funnel.facts

    def paint(self, painter: QPainter, view: PictureView) -> None:
        if self.finding:
            draw_windows(painter, view, self.finding.survey.windows)
        super().paint(painter, view)
