"""A picture that zooms and pans, with whatever its panel draws on top."""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from facelab.arrays import Floats, Ints
from facelab.gui.theme import theme
from facelab.gui.widgets.painting import Picture, pen, tag, to_qimage

Drag: TypeAlias = Callable[[QPointF], None]

HELP = "Scroll to zoom, drag to pan, double-click to fit."
_CLICK_SLACK = 4  # screen pixels
_MOST_MAGNIFICATION = 48
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class PictureView(QWidget):
    """Signals and hooks speak picture coordinates; `overlay` paints in the widget's own."""

    hovered = Signal(object)  # a QPointF, or None on leaving
    clicked = Signal(QPointF)
    view_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.picture: Picture | None = None
        self.badge = ""
        self.overlay: Callable[[QPainter, PictureView], None] = lambda *_: None
        self.grab_at: Callable[[QPointF], Drag | None] = lambda _: None
        """Asked at a press: something of the panel's to drag, or None to pan."""
        self.nudge: Callable[[int, int, bool], bool] = lambda *_: False
        """Offered each arrow key, with whether Shift is down. False leaves it to pan."""
        self._zoom, self._centre = 1.0, QPointF(0.5, 0.5)  # the centre, as a share of the picture
        self._pressed_at: QPointF | None = None
        self._last, self._dragged = QPointF(), False
        self._drag: Drag | None = None
        self.setAccessibleName(name)
        self.setAccessibleDescription(f"{HELP} Keys: plus, minus, 0, arrows, and Enter to click.")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(160, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_picture(self, picture: Picture) -> None:
        if self.picture is None or self.picture.bounds != picture.bounds:
            self.fit()
        self.picture = picture
        self.update()

    def fit(self) -> None:
        self._look(1.0, QPointF(0.5, 0.5))

    def look_like(self, other: "PictureView") -> None:
        self._zoom, self._centre = other._zoom, other._centre
        self.update()

    @property
    def scale(self) -> float:
        """Screen pixels per picture pixel."""
        bounds = self._bounds
        return self._zoom * min(self.width() / bounds.width(), self.height() / bounds.height())

    @property
    def transform(self) -> QTransform:
        bounds, scale = self._bounds, self.scale
        x = self.width() / 2 - scale * (self._centre.x() * bounds.width() - 0.5)
        y = self.height() / 2 - scale * (self._centre.y() * bounds.height() - 0.5)
        return QTransform(scale, 0, 0, scale, x, y)

    def points_on_screen(self, xy: Floats) -> Floats:
        transform = self.transform
        return np.asarray(xy) * transform.m11() + (transform.dx(), transform.dy())

    def box_on_screen(self, box: Sequence[float] | Floats | Ints) -> QRectF:
        """The outline of the pixels in x, y, w, h."""
        x, y, width, height = map(float, box)
        return self.transform.mapRect(QRectF(x - 0.5, y - 0.5, width, height))

    def in_picture(self, position: QPointF) -> QPointF:
        return self.transform.inverted()[0].map(position)

    @property
    def _bounds(self) -> QRectF:
        return self.picture.bounds if self.picture else QRectF(0, 0, 1, 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.colours.canvas))
            painter.drawRoundedRect(self.rect(), 6, 6)
            if self.picture:
                self._paint_picture(painter, self.picture)
                painter.save()
                self.overlay(painter, self)
                painter.restore()
            if self.badge:
                room = self.width() - 30
                text = self.fontMetrics().elidedText(self.badge, Qt.TextElideMode.ElideMiddle, room)
                corner = QPointF(8, 10 + self.fontMetrics().height())
                tag(painter, corner, text, QColor(0, 0, 0, 170), "white")
            if self.hasFocus() and self.window().testAttribute(
                Qt.WidgetAttribute.WA_KeyboardFocusChange
            ):
                painter.setPen(pen(theme.colours.accent, 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(self.rect().adjusted(1, 1, -1, -1), 6, 6)

    def _paint_picture(self, painter: QPainter, picture: Picture) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.scale < 4)
        height, width = picture.pixels.shape[:2]
        sharpness = self.scale * self.devicePixelRatioF()
        if picture.preview.width() >= min(width, 0.8 * width * sharpness):
            painter.drawImage(self.transform.mapRect(picture.bounds), picture.preview)
            return
        # Zoomed past the preview: convert only what is seen, at about the screen's resolution.
        seen = self.transform.inverted()[0].mapRect(QRectF(self.rect())).toAlignedRect()
        left, top, skip = max(0, seen.left()), max(0, seen.top()), max(1, round(1 / sharpness))
        right, bottom = min(width, seen.right() + 2), min(height, seen.bottom() + 2)
        part = to_qimage(picture.pixels[top:bottom:skip, left:right:skip])
        box = left, top, part.width() * skip, part.height() * skip
        painter.drawImage(self.box_on_screen(box), part)

    def _look(self, zoom: float, centre: QPointF) -> None:
        """Move the view, but never so far that a gap opens beside a picture that could fill it."""
        self._zoom = zoom
        x_room = min(0.5, self.width() / 2 / (self.scale * self._bounds.width()))
        y_room = min(0.5, self.height() / 2 / (self.scale * self._bounds.height()))
        x, y = np.clip(centre.toTuple(), (x_room, y_room), (1 - x_room, 1 - y_room)).tolist()
        self._centre = QPointF(x, y)
        self.update()
        self.view_changed.emit()

    def _pan(self, by: QPointF) -> None:
        size = self._bounds.size() * self.scale
        self._look(
            self._zoom, self._centre - QPointF(by.x() / size.width(), by.y() / size.height())
        )

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        about = QRectF(self.rect()).center() if about is None else about
        anchor = self.in_picture(about)
        self._zoom = max(1.0, self._zoom * min(factor, _MOST_MAGNIFICATION / self.scale))
        self._pan(about - self.transform.map(anchor))

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(math.exp(event.angleDelta().y() / 600), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self._last = event.position()
        left = event.button() == Qt.MouseButton.LeftButton
        self._drag = self.grab_at(self.in_picture(event.position())) if left else None
        self._dragged = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = event.position()
        if self._pressed_at is None:
            self.hovered.emit(self.in_picture(position))
        elif self._dragged or (position - self._pressed_at).manhattanLength() > _CLICK_SLACK:
            if self._drag:
                self._drag(self.in_picture(position))
            else:
                self._pan(position - self._last)
            self._last, self._dragged = position, True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = self.in_picture(event.position())
        was_click = self._pressed_at is not None and not self._dragged
        self._pressed_at = None
        if was_click and self.picture and self.picture.bounds.contains(point):
            self.clicked.emit(point)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in _ARROWS:
            x, y = _ARROWS[Qt.Key(key)]
            if not self.nudge(x, y, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)):
                self._pan(QPointF(-40 * x, -40 * y))
        elif key in (Qt.Key.Key_Plus, Qt.Key.Key_Equal, Qt.Key.Key_Minus):
            self.zoom_by(0.8 if key == Qt.Key.Key_Minus else 1.25)
        elif key == Qt.Key.Key_0:
            self.fit()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.picture:
            self.clicked.emit(self.in_picture(QRectF(self.rect()).center()))
        else:
            super().keyPressEvent(event)
