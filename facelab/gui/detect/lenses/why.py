"""A window that the user drags over the picture, and what each stage says of it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from facelab.cascade.probe import Trace, nearest_window, trace, verdict
from facelab.cascade.survey import Survey, Window
from facelab.gui.detect.lenses.lens import Lens
from facelab.gui.detect.lenses.trace_view import TraceView
from facelab.gui.detect.pipeline import Finding
from facelab.gui.theme import GREEN, ORANGE
from facelab.gui.widgets.box_drag import as_box, as_rect, draw_handles, grab_box
from facelab.gui.widgets.feature_art import draw_feature
from facelab.gui.widgets.painting import outline, tag
from facelab.gui.widgets.picture_view import Drag, PictureView


class Probed(NamedTuple):
    window: Window
    trace: Trace
    verdict: str
    aim: QRectF | QPointF | None = None  # what was asked for


def probe(survey: Survey, window: Window) -> Probed:
    path = trace(survey.detector.cascade, survey.patch(window))
    return Probed(window, path, verdict(survey, window, path))


def draw_probe(painter: QPainter, view: PictureView, probed: Probed, stages: TraceView) -> str:
    """Returns the colour that says yes or no."""
    path, box = probed.trace, view.box_on_screen(probed.window.box)
    colour = GREEN if path.accepted else ORANGE
    if feature := stages.feature:
        draw_feature(painter, box, path.cascade.width, feature, path.cascade.lbp)
    outline(painter, box, colour)
    yes = "would pass" if probed.verdict.startswith(("Never", "Jumped")) else "✓ yes"
    word = yes if path.accepted else f"✕ stage {path.stages_passed + 1}"
    below = box.bottomLeft() + QPointF(-1, painter.fontMetrics().height() + 7)
    tag(painter, below, word if path.has_contrast else "✕ flat", colour)
    return colour


def _study(aim: QRectF | QPointF | None, survey: Survey) -> Probed | None:
    """A box is probed as it is, and a point at the window round it that came closest."""
    if isinstance(aim, QRectF):
        window = nearest_window(survey, as_box(aim))
    elif aim is not None:
        window = survey.deepest_near(aim.x(), aim.y())
    else:
        height, width = survey.grey.shape
        x, y, w, h = next(iter(survey.detections.boxes), (0, 0, width, height))
        window = survey.deepest_near(x + w / 2, y + h / 2)
    return window and probe(survey, window)._replace(aim=aim)


class WhyLens(Lens):
    title = "Why?"
    tip = "Drag and resize a window, or click a face, and see which stage says no."

    def __init__(self) -> None:
        super().__init__()
        self.inspector = self.stages = TraceView()
        self.probed: Probed | None = None
        self._aim: QRectF | QPointF | None = None
        self._browsing = False  # the user has picked a stage, which new frames must not take away
        self.stages.features.chosen.connect(self._browse)
        self.stages.plot.clicked.connect(self._browse)

    def _browse(self) -> None:
        self._browsing = True
        self.changed.emit()

    def study(self) -> Callable[[Survey], Any]:
        return partial(_study, self._aim)

    def show(self, finding: Finding, study: Probed | None) -> str:
        sentence = super().show(finding, study)
        self.probed = study
        if study is None:
            return sentence
        if study.aim is self._aim and not isinstance(study.aim, QRectF):
            self._aim = as_rect(study.window.box)  # from now on it stays put, also on video
        self.fill_inspector(lambda: self.stages.show_trace(study.trace, self._browsing))
        return f"{study.window.box[2]} px window. {study.verdict}"

    def paint(self, painter: QPainter, view: PictureView) -> None:
        super().paint(painter, view)
        if self.finding and self.probed:
            colour = draw_probe(painter, view, self.probed, self.stages)
            draw_handles(painter, view.box_on_screen(self.probed.window.box), colour)

    def aim_at(self, aim: QRectF | QPointF | None) -> None:
        self._aim, self._browsing = aim, False
        self.changed.emit()

    def grab(self, view: PictureView, point: QPointF) -> Drag | None:
        if self.probed is None:
            return None
        box = as_rect(self.probed.window.box)
        return grab_box(view, box, point, self.aim_at, box.width() / box.height())

    def click(self, point: QPointF) -> bool:
        self.aim_at(point)
        return True

    def nudge(self, x: int, y: int, shift: bool) -> bool:
        if self.probed and self.finding:
            box, level = as_rect(self.probed.window.box), self.probed.window.level
            if shift:
                centre = box.center()
                box.setSize(QSizeF(box.size()) * self.finding.survey.search.scale_factor ** (x - y))
                box.moveCenter(centre)
            else:
                box.translate(x * level.step * level.scale[0], y * level.step * level.scale[1])
            self.aim_at(box)
        return True

    def facts(self) -> dict[str, str]:
        return {"verdict": self.probed.verdict} if self.probed else {}

    def leave(self) -> None:
        super().leave()
        self._aim = None
