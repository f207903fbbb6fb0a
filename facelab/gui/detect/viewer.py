"""The Detect panel's picture, or two side by side, seen through the chosen lens."""

from functools import partial

from PySide6.QtCore import QObject, QPointF, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStackedWidget

from facelab.gui.detect.controls import DetectControls
from facelab.gui.detect.lenses.attention import AttentionLens
from facelab.gui.detect.lenses.funnel import WindowsLens
from facelab.gui.detect.lenses.integral import IntegralLens
from facelab.gui.detect.lenses.lens import Lens, draw_tracks
from facelab.gui.detect.lenses.locators import LocatorLens
from facelab.gui.detect.lenses.saliency import SaliencyLens
from facelab.gui.detect.lenses.slow_scan import SlowScanLens
from facelab.gui.detect.lenses.why import WhyLens
from facelab.gui.detect.pipeline import Result
from facelab.gui.widgets.basics import row
from facelab.gui.widgets.controls import Segments
from facelab.gui.widgets.picture_view import PictureView
from facelab.gui.widgets.words import counted


class Viewer(QObject):
    changed = Signal()  # another lens, or another setting of this one

    def __init__(self, parent: QObject, controls: DetectControls) -> None:
        super().__init__(parent)
        self._result: Result | None = None
        self.why, self.saliency = WhyLens(), SaliencyLens(controls)
        self.lenses = (
            Lens(),
            WindowsLens(),
            AttentionLens(),
            self.saliency,
            self.why,
            SlowScanLens(),
            IntegralLens(),
            LocatorLens(),
        )
        self.choice = Segments("View", *((x.title, x, x.tip) for x in self.lenses))
        self.lens = self.choice.value
        self.choice.changed.connect(self._change_lens)
        self.view, self.rival_view = PictureView("Picture"), PictureView("The second model")
        self.pictures = row(self.view, self.rival_view, spacing=8)
        self.view.overlay = lambda painter, view: self.lens.paint(painter, view)
        self.view.grab_at = lambda point: self.lens.grab(self.view, point)
        self.view.nudge = lambda *keys: self.lens.nudge(*keys)
        self.view.clicked.connect(self._click)
        self.rival_view.overlay = self._paint_rival
        self.rival_view.hide()
        self.view.view_changed.connect(partial(self.rival_view.look_like, self.view))
        self.rival_view.view_changed.connect(partial(self.view.look_like, self.rival_view))
        self.inspectors = QStackedWidget()
        self.inspectors.hide()
        for lens in self.lenses:
            lens.changed.connect(self.changed)
            lens.repaint_wanted.connect(self.view.update)
            if lens.inspector:
                self.inspectors.addWidget(lens.inspector)

    def show(self, result: Result) -> str | None:
        """Returns the sentence for it, unless it was studied for another lens."""
        earlier, self._result = self._result, result
        self.rival_view.setVisible(len(result.findings) > 1)
        for view, finding in zip((self.view, self.rival_view), result.findings, strict=False):
            view.show_picture(finding.picture)
        lens, study = result.study
        if lens is not self.lens:
            return None
        self.lens.moving = result.shot.origin.rate > 0
        self.lens.streaming = bool(self.lens.moving and earlier and earlier.shot is not result.shot)
        return lens.show(result.findings[0], study)

    def label(self, signs: str) -> None:
        """Name each picture, the first after `signs` such as that the camera is on."""
        if result := self._result:
            signs += "Scan gated by saliency  " * bool(result.request.gate_share)
            names = ["Generated bars" if result.request.stimulus else result.shot.origin.name]
            if len(result.findings) > 1:
                names = [
                    f"{each.model.name}: {counted(len(each.survey.detections), 'detection')}, "
                    f"{1000 * each.survey.seconds:.1f} ms"
                    for each in result.findings
                ]
            self.view.badge, self.rival_view.badge = signs + names[0], names[-1]
        else:
            self.view.badge = signs
        self.view.update()

    def _change_lens(self) -> None:
        self.lens.leave()
        self.lens = self.choice.value
        self.inspectors.setVisible(self.lens.inspector is not None)
        if self.lens.inspector:
            self.inspectors.setCurrentWidget(self.lens.inspector)
            self.inspectors.setFixedHeight(self.lens.inspector_height)
        self.changed.emit()

    def _click(self, point: QPointF) -> None:
        if not self.lens.click(point):
            self.choice.set_value(self.why)
            self.why.click(point)

    def _paint_rival(self, painter: QPainter, view: PictureView) -> None:
        if result := self._result:
            draw_tracks(painter, view, result.findings[-1], result.shot.origin.rate > 0)
