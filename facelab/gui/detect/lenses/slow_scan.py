"""The scan in slow motion, window by window, on the transport bar."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter

from facelab.arrays import Ints
from facelab.cascade.survey import Survey
from facelab.gui.detect.lenses.attention import draw_heat, heat_image
from facelab.gui.detect.lenses.funnel import draw_windows
from facelab.gui.detect.lenses.lens import Lens
from facelab.gui.detect.lenses.trace_view import TraceView
from facelab.gui.detect.lenses.why import Probed, draw_probe, probe
from facelab.gui.detect.pipeline import Finding
from facelab.gui.widgets.basics import column
from facelab.gui.widgets.picture_view import PictureView
from facelab.gui.widgets.transport import Speed, Transport

_SPEEDS: dict[str, Speed] = {
    "Speeding up": lambda position: max(6, position / 2),
    "5 per second": 5,
    "50 per second": 50,
    "1,000 per second": 1_000,
    "20,000 per second": 20_000,
}


class _Study(NamedTuple):
    probed: Probed
    heat: QImage
    accepted: Ints


def _study(index: int, survey: Survey) -> _Study | None:
    if not survey.window_count:
        return None
    window = survey.window_at(index)
    heat = heat_image(survey.attention(window.level, window), len(survey.detector.cascade.stages))
    return _Study(probe(survey, window), heat, survey.accepted_until(window))


class SlowScanLens(Lens):
    title = "Slow scan"
    tip = "Watch the window sweep the picture at each size, largest first."
    inspector_height = 210

    def __init__(self) -> None:
        super().__init__()
        self.now: _Study | None = None
        self.stages, self.transport = TraceView(), Transport("window", _SPEEDS)
        self.transport.moved.connect(self.changed)
        self.stages.features.chosen.connect(self.repaint_wanted)
        self.inspector = column(self.stages, self.transport)

    def study(self) -> Callable[[Survey], Any]:
        return partial(_study, self.transport.position)

    def show(self, finding: Finding, study: _Study | None) -> str:
        sentence = super().show(finding, study)
        self.now = study
        if finding.survey.window_count != self.transport.count:
            self.transport.set_count(finding.survey.window_count)
        if study is None:
            return sentence
        self.fill_inspector(partial(self.stages.show_trace, study.probed.trace))
        x, y, width, _ = study.probed.window.box
        overhang = ", over the edge" * bool(min(x, y) < 0)
        return f"{width} px window{overhang}. {study.probed.verdict}"

    def paint(self, painter: QPainter, view: PictureView) -> None:
        if self.finding and self.now:
            draw_heat(painter, view, self.now.heat)
            draw_windows(painter, view, self.now.accepted)
            draw_probe(painter, view, self.now.probed, self.stages)
            if self.transport.position == self.transport.count - 1:
                super().paint(painter, view)

    def click(self, point: QPointF) -> bool:
        """Go to the window of the present size that is centred there."""
        if self.now:
            level, row, column = self.now.probed.window
            to_row, to_column = level.grid_position(point.x(), point.y())
            self.transport.step((to_row - row) * level.columns + to_column - column)
        return True

    def leave(self) -> None:
        super().leave()
        self.transport.set_playing(False)
