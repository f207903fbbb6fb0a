"""The plain view of boxes and scores, which the other lenses build on."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QPointF, QTimer, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from facelab.cascade.survey import Survey
from facelab.faces.marking import answers_in_words, label
from facelab.gui.detect.pipeline import Finding
from facelab.gui.theme import SKY, WHITE, YELLOW
from facelab.gui.widgets.painting import outline, pen, tag
from facelab.gui.widgets.picture_view import Drag, PictureView
from facelab.gui.widgets.words import counted

_MOST_BOXES = 400
_MOST_LABELS = 40
_INSPECTOR_MILLISECONDS = 160  # between its redraws while frames stream; nobody reads faster


def draw_tracks(painter: QPainter, view: PictureView, finding: Finding, moving: bool) -> None:
    for rank, track in reversed(list(enumerate(finding.tracks[:_MOST_BOXES]))):
        box = view.box_on_screen(track.box)
        outline(painter, box, SKY, dashed=track.missed > 0)
        if rank < _MOST_LABELS and box.intersects(view.rect()):
            tag(painter, box.topLeft() - QPointF(1, 0), label(track, moving), SKY)
        if track.missed or rank >= _MOST_LABELS:
            continue
        for line, answer in enumerate(answers_in_words(track), 1):
            below = QPointF(-1, 2 + line * (painter.fontMetrics().height() + 3))
            tag(painter, box.bottomLeft() + below, answer, WHITE)
        painter.setPen(pen("black"))
        painter.setBrush(QColor(YELLOW))
        for x, y in () if track.points is None else view.points_on_screen(track.points):
            painter.drawEllipse(QPointF(x, y), *[min(4, 1 + box.width() / 60)] * 2)


class Lens(QObject):
    title = "Boxes"
    tip = "The detections and their scores. Click a missed face to ask why."
    inspector_height = 176

    changed = Signal()  # `study` would now give something else
    repaint_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.inspector: QWidget | None = None
        self.finding: Finding | None = None
        self.moving = False
        self.streaming = False
        """Whether the result on show is of a video's next frame, and not of a new question."""
        self._waiting: Callable[[], object] | None = None
        self._rest = QTimer(self, singleShot=True, interval=_INSPECTOR_MILLISECONDS)
        self._rest.timeout.connect(self._fill_waiting)

    def fill_inspector(self, fill: Callable[[], object]) -> None:
        """Now or, while frames stream, soon: plots cost more to draw than the frame does."""
        self._waiting = fill
        if not (self.streaming and self._rest.isActive()):
            self._fill_waiting()

    def _fill_waiting(self) -> None:
        fill, self._waiting = self._waiting, None
        if fill:
            fill()
            self._rest.start()

    def study(self) -> Callable[[Survey], Any]:
        """The work to do off the GUI thread, with this lens's present settings bound to it."""
        return lambda _: None

    def show(self, finding: Finding, study: Any) -> str:
        """Take a result, and return the sentence under the picture."""
        self.finding = finding
        survey = finding.survey
        height, width = survey.grey.shape
        if not survey.window_count:
            return f"No window of the chosen sizes fits in this {width}×{height} picture."
        found = counted(len(survey.detections), "detection")
        return f"{found} among {survey.window_count:,} windows, in {1000 * survey.seconds:.0f} ms."

    def paint(self, painter: QPainter, view: PictureView) -> None:
        if self.finding:
            draw_tracks(painter, view, self.finding, self.moving)

    def grab(self, view: PictureView, point: QPointF) -> Drag | None:
        return None

    def click(self, point: QPointF) -> bool:
        """Whether the lens had a use for the click."""
        return False

    def nudge(self, x: int, y: int, shift: bool) -> bool:
        return False

    def facts(self) -> dict[str, str]:
        """Live numbers for lessons to quote."""
        return {}

    def leave(self) -> None:
        self.finding = self._waiting = None
