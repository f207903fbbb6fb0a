"""The attention map: how many stages each place survived."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from facelab.arrays import Image, Ints
from facelab.cascade.survey import Funnel, Survey
from facelab.gui.detect.lenses.funnel import FunnelPlot, beside_funnel
from facelab.gui.detect.lenses.lens import Lens
from facelab.gui.detect.pipeline import Finding
from facelab.gui.widgets.basics import column
from facelab.gui.widgets.controls import Slider
from facelab.gui.widgets.painting import to_qimage
from facelab.gui.widgets.picture_view import PictureView


@cache
def _ramp() -> Image:
    """Inferno, whose lightness alone carries the value."""
    ramp: Image = pg.colormap.get("inferno").getLookupTable(nPts=256, alpha=True)
    return ramp


def heat_image(attention: Ints, stages: int) -> QImage:
    """The map in colour, and clear where no window is centred."""
    colours = np.zeros((stages + 2, 4), np.uint8)
    colours[:-1] = _ramp()[np.linspace(0, 255, stages + 1).astype(int)]
    colours[:-1, 3] = np.linspace(165, 235, stages + 1)
    return to_qimage(colours[attention])


def draw_heat(painter: QPainter, view: PictureView, heat: QImage) -> None:
    if view.picture:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
        painter.drawImage(view.transform.mapRect(view.picture.bounds), heat)


class _Key(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.stages = 0
        self.setFixedHeight(16 + self.fontMetrics().height())
        self.setAccessibleName("Colour key: from dark for no stage to bright for all")

    def paintEvent(self, event: QPaintEvent) -> None:
        align = Qt.AlignmentFlag
        with QPainter(self) as painter:
            painter.drawImage(QRectF(0, 0, self.width(), 12), to_qimage(_ramp()[None]))
            painter.drawText(self.rect(), align.AlignBottom | align.AlignLeft, "no stage")
            painter.drawText(
                self.rect(), align.AlignBottom | align.AlignRight, f"all {self.stages}"
            )


class _Study(NamedTuple):
    heat: QImage
    funnel: Funnel
    widths: list[int]


def _study(width: int, survey: Survey) -> _Study:
    levels = list(survey.depths)
    nearest = min(levels, key=lambda level: abs(level.box_size[0] - width), default=None)
    attention = survey.attention(nearest if width else None)
    heat = heat_image(attention, len(survey.detector.cascade.stages))
    return _Study(heat, survey.funnel, [0, *sorted({level.box_size[0] for level in levels})])


class AttentionLens(Lens):
    title = "Attention"
    tip = "How many stages each place survived: where the cascade spends its effort."

    def __init__(self) -> None:
        super().__init__()
        self.heat = QImage()
        self.funnel, self._key, self._widths = FunnelPlot(), _Key(), [0]
        tip = "Show the windows of one size, or the best of all sizes."
        self.size = Slider("Window size", tip, [0], 0, lambda w: f"{w} px" if w else "all sizes")
        self.size.changed.connect(self.changed)
        self.inspector = beside_funnel(self.funnel, "Stages passed", column(self._key, self.size))

    def study(self) -> Callable[[Survey], Any]:
        return partial(_study, self.size.value)

    def show(self, finding: Finding, study: _Study) -> str:
        self.finding, self.heat = finding, study.heat
        self.fill_inspector(partial(self.funnel.show_funnel, study.funnel))
        self._key.stages = len(study.funnel.alive) - 1
        self._key.update()
        if study.widths != self._widths:
            self._widths = study.widths
            self.size.offer(study.widths, self.size.value)
        which = f"the {self.size.value} px window" if self.size.value else "the best window"
        return f"The brighter a place, the more stages {which} centred on it passed."

    def paint(self, painter: QPainter, view: PictureView) -> None:
        if self.finding:
            draw_heat(painter, view, self.heat)
        super().paint(painter, view)
