"""The saliency map, its parts and its fixations, beside the cascade's own attention."""

from collections.abc import Callable
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from facelab.arrays import Floats, Image
from facelab.attention.saliency import Fixation
from facelab.cascade.survey import Survey
from facelab.gui.detect.controls import DetectControls
from facelab.gui.detect.lenses.attention import draw_heat, heat_image
from facelab.gui.detect.lenses.lens import Lens
from facelab.gui.detect.pipeline import Finding
from facelab.gui.theme import PINK, WHITE, YELLOW
from facelab.gui.widgets.basics import Card, column, explain, row
from facelab.gui.widgets.painting import Picture, from_qimage, outline, pen, tag, to_qimage
from facelab.gui.widgets.picture_view import PictureView
from facelab.gui.widgets.words import counted

_FIXATIONS = 5
_MAPS = {
    "Intensity": "Where the picture is lighter or darker than its surround.",
    "Colour": "Where it is redder, greener, bluer or yellower than its surround.",
    "Orientation": "Where its lines run in a direction that few others do.",
    "Sum: saliency": "The three maps added up. Its highest peak is the first fixation.",
    "Cascade attention": "How many stages each place survived: where the cascade spends effort.",
}


@cache
def _colours() -> Image:
    """The attention map's colours, so that the two kinds of map read alike."""
    colours: Image = from_qimage(heat_image(np.arange(256)[None], 255))[0]
    return colours


def _coloured(values: Floats) -> Picture:
    return Picture.of(_colours()[(255 * values).astype(np.uint8)])


def _heat(survey: Survey) -> QImage:
    return heat_image(survey.attention(), len(survey.detector.cascade.stages))


class SaliencyLens(Lens):
    title = "Saliency"
    tip = "What stands out before anything is recognised, and where the eye would go."
    inspector_height = 190

    def __init__(self, controls: DetectControls) -> None:
        super().__init__()
        self.fixations: list[Fixation] = []
        self._heat, self._veil = QImage(), QImage()
        self.maps = {name: PictureView(name) for name in _MAPS}
        for name, view in self.maps.items():
            explain(view, name, _MAPS[name])
            view.setMinimumSize(60, 45)
        attention = self.maps["Cascade attention"]
        attention.overlay = lambda painter, view: draw_heat(painter, view, self._heat)
        cards = [Card(name, view) for name, view in self.maps.items()]
        self.inspector = column(
            row(*cards, stretch=(1,) * len(cards)),
            row(controls.stimulus, controls.gate, controls.share, stretch=(1, 0, 1), spacing=24),
        )
        self.inspector.setAccessibleName("Saliency maps")

    def study(self) -> Callable[[Survey], Any]:
        return _heat

    def show(self, finding: Finding, study: QImage) -> str:
        self.finding, self._heat, maps = finding, study, finding.saliency
        assert maps is not None
        self.fixations = list(islice(maps.fixations(), _FIXATIONS))
        parts = maps.intensity, maps.colour, maps.orientation, maps.total
        pictures = *map(_coloured, parts), finding.picture
        for view, picture in zip(self.maps.values(), pictures, strict=True):
            view.show_picture(picture)
        facts = self.facts()
        if finding.gate is not None and finding.cost:
            veil = np.zeros((*finding.gate.shape, 4), np.uint8)
            veil[~finding.gate, 3] = 170
            self._veil = to_qimage(veil)
            return (
                f"The gate saves {facts['windows saved']} of the windows, and loses "
                f"{facts['faces lost']} of {counted(finding.cost.detections, 'detection')}."
            )
        if not self.fixations:
            return "Nothing stands out in this picture."
        return (
            f"{counted(len(self.fixations), 'fixation')}, the first at {facts['first fixation']}. "
            "Each goes to the highest peak not yet visited."
        )

    def paint(self, painter: QPainter, view: PictureView) -> None:
        if not self.finding:
            return
        if cost := self.finding.cost:
            draw_heat(painter, view, self._veil)
            for lost in cost.lost:
                box = view.box_on_screen(lost)
                outline(painter, box, PINK, dashed=True)
                tag(painter, box.topLeft(), "✕ lost", PINK)
        super().paint(painter, view)
        path = [view.transform.map(QPointF(each.x, each.y)) for each in self.fixations]
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for stroke in pen(QColor(0, 0, 0, 110), 4), pen(YELLOW, 1.5):
            painter.setPen(stroke)
            painter.drawPolyline(path)
            if path:
                painter.drawEllipse(path[0], *[self.fixations[0].radius * view.scale] * 2)
        for number, point in reversed(list(enumerate(path, 1))):
            if QRectF(view.rect()).contains(point):
                tag(painter, point + QPointF(5, -3), str(number), WHITE if number > 1 else YELLOW)

    def facts(self) -> dict[str, str]:
        if not self.finding:
            return {}
        first = next((f"{each.x:.0f}, {each.y:.0f}" for each in self.fixations), "nowhere")
        facts = {"fixations": str(len(self.fixations)), "first fixation": first}
        if cost := self.finding.cost:
            facts |= {"windows saved": f"{cost.saved:.0%}", "faces lost": str(len(cost.lost))}
        return facts
