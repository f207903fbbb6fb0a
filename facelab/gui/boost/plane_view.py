"""The plane of samples, with the weak rule and the combined vote."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPaintEngine,
    QPainter,
    QPaintEvent,
    QTransform,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from facelab.boosting.course import Rule
from facelab.boosting.moment import Plane
from facelab.boosting.perceptrons import Perceptron
from facelab.boosting.stumps import Stump
from facelab.gui.boost.frames import Frame
from facelab.gui.theme import faded, theme
from facelab.gui.widgets.painting import pen, to_qimage

_UNIT = QRectF(0, 0, 1, 1)


class PlaneView(QWidget):
    """Its signals and its `transform` speak of the unit square, with y upwards."""

    touched = Signal(QPointF)  # pressed, or dragged over

    def __init__(self) -> None:
        super().__init__()
        self.frame: Frame | None = None
        self.yours: Stump | None = None
        self.weak: Rule | None = None
        self.asked: int | None = None
        self._cursor = QPointF(0.5, 0.5)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Samples")
        self.setAccessibleDescription("Arrows move a cross, and Enter clicks there.")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(160, 120)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def transform(self) -> QTransform:
        edge = self.fontMetrics().height() + 2
        height = self.height() - edge
        return QTransform(self.width() - edge, 0, 0, -height, edge, height)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._touch(self.transform.inverted()[0].map(event.position()))

    def _touch(self, point: QPointF) -> None:
        if _UNIT.contains(point):
            self.touched.emit(point)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, keys = event.key(), Qt.Key
        x = (key == keys.Key_Right) - (key == keys.Key_Left)
        y = (key == keys.Key_Up) - (key == keys.Key_Down)
        if key in (keys.Key_Return, keys.Key_Enter):
            self._touch(self._cursor)
        elif not (x or y):
            super().keyPressEvent(event)
        elif _UNIT.contains(moved := self._cursor + QPointF(x, y) / 40):
            self._cursor = moved
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.transform.mapRect(_UNIT)
        with QPainter(self) as painter:
            painter.fillRect(area, QColor(theme.colours.window))
            if frame := self.frame:
                self._paint_axes(painter, frame, area)
                painter.setClipRect(area)
                if frame.cuts is None:
                    self._paint_vote(painter, frame, area)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                if self.yours:
                    self._paint_yours(painter, self.yours, frame.moment.plane)
                self._paint_samples(painter, frame)
                if self.weak is not None:
                    painter.setPen(pen(theme.colours.third, 2.5, dashed=True))
                    for line in _lines(self.weak, frame.moment.plane, _UNIT):
                        painter.drawLine(self.transform.map(line))
            if self.hasFocus():
                painter.setPen(pen(theme.colours.text, 1.5))
                centre = self.transform.map(self._cursor)
                for arm in (QPointF(8, 0), QPointF(0, 8)):
                    painter.drawLine(centre - arm, centre + arm)

    def _paint_axes(self, painter: QPainter, frame: Frame, area: QRectF) -> None:
        plane, problem, align = frame.moment.plane, frame.moment.problem, Qt.AlignmentFlag
        strips = (
            QRectF(area.left(), area.bottom(), area.width(), area.left()),
            QRectF(-area.height(), 0, area.height(), area.left()),
        )
        painter.save()
        painter.setPen(QColor(theme.colours.faint))
        for axis, span, strip in zip(plane.axes, plane.spans, strips, strict=True):
            ends = ("no", "yes") if problem.is_flag(axis) else [f"{end:.3g}" for end in span]
            painter.drawText(strip, align.AlignLeft, ends[0].replace("-", "−"))
            painter.drawText(strip, align.AlignRight, ends[1].replace("-", "−"))
            name = problem.names[axis][:30]
            painter.drawText(
                strip, align.AlignHCenter, f'contains "{name}"' if problem.noun == "mail" else name
            )
            painter.rotate(-90)
        painter.restore()

    def _paint_vote(self, painter: QPainter, frame: Frame, area: QRectF) -> None:
        colours = theme.colours
        card, negative, positive = (
            np.array(QColor(c).getRgb())[:3]
            for c in (colours.card, colours.negative, colours.positive)
        )
        level = np.linspace(-1, 1, 255)[:, None]
        shades = card + (np.where(level > 0, positive, negative) - card) * 0.36 * abs(level) ** 0.7
        places = (127 * frame.moment.confidence[::-1] + 127.5).astype(np.intp)
        painter.drawImage(area, to_qimage(shades.astype(np.uint8).take(places, axis=0)))
        painter.setPen(pen(colours.text, 2))
        painter.drawLines(list(map(self.transform.map, frame.border)))

    def _paint_yours(self, painter: QPainter, stump: Stump, plane: Plane) -> None:
        colours = theme.colours
        line, *halves = _split(stump.column, stump.threshold, plane, _UNIT)
        for half, vote in zip(halves, (stump.below, stump.above), strict=True):
            colour = colours.positive if vote > 0 else colours.negative
            painter.fillRect(self.transform.mapRect(half), faded(colour, 0.16))
        painter.setPen(pen(colours.text, 3))
        painter.drawLine(self.transform.map(line))
        painter.setBrush(QColor(colours.card))
        painter.drawEllipse(self.transform.map(line.center()), 8, 8)

    def _paint_samples(self, painter: QPainter, frame: Frame) -> None:
        moment, transform, colours = frame.moment, self.transform, theme.colours
        weights = moment.weights_before if frame.cuts else moment.weights
        drawn = frame.heaviest  # light ones on top
        usual = np.clip(self.height() / 2.8 / len(drawn) ** 0.5, 4, 10)
        sizes = (usual * np.sqrt(weights[drawn] * len(weights))).clip(3, 44).round()
        xy = moment.plane.places * (transform.m11(), transform.m22())
        xy += (transform.dx(), transform.dy())
        corners = (xy[drawn] - sizes[:, None] / 2 - 1).round().astype(int).tolist()
        positives = (moment.problem.labels[drawn] > 0).tolist()
        # Stamps are several times faster than shapes, but a drawing should hold shapes.
        stamped = painter.paintEngine().type() == QPaintEngine.Type.Raster
        sharpness = painter.deviceTransform().m11()
        for (x, y), size, positive in zip(corners, sizes.tolist(), positives, strict=True):
            colour = colours.positive if positive else colours.negative
            if stamped:
                painter.drawImage(x, y, _stamp(size, positive, colour, colours.card, sharpness))
            else:
                _mark(painter, QRectF(x + 1, y + 1, size, size), positive, colour, colours.card)
        if self.asked is not None:
            painter.setPen(pen(colours.text, 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QPointF(*xy[self.asked]), 12, 12)


def _mark(painter: QPainter, box: QRectF, positive: bool, colour: str, rim: str) -> None:
    painter.setPen(QColor(rim) if box.width() > 6 else QColor(0, 0, 0, 0))
    painter.setBrush(faded(colour, 0.9))
    if positive:
        painter.drawEllipse(box)
    else:
        inset = 0.057 * box.width()  # for the circle's area
        painter.drawRect(box.adjusted(inset, inset, -inset, -inset))


@lru_cache(maxsize=512)
def _stamp(size: float, positive: bool, colour: str, rim: str, sharpness: float) -> QImage:
    side = round((size + 2) * sharpness)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(sharpness)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _mark(painter, QRectF(1, 1, size, size), positive, colour, rim)
    return image


def _split(
    column: int, threshold: float, plane: Plane, box: QRectF
) -> tuple[QLineF, QRectF, QRectF]:
    """A cut through a box, and the parts below and above it."""
    axis = plane.axes.index(column)
    low, high = plane.spans[axis]
    at, below, above = (threshold - low) / (high - low), QRectF(box), QRectF(box)
    if axis == 0:
        below.setRight(at)
        above.setLeft(at)
        return QLineF(above.topLeft(), above.bottomLeft()), below, above
    below.setBottom(at)
    above.setTop(at)
    return QLineF(above.topLeft(), above.topRight()), below, above


def _lines(rule: Rule | float, plane: Plane, box: QRectF) -> Iterator[QLineF]:
    if isinstance(rule, Perceptron):
        axes, corner = list(plane.axes), plane.rest.copy()
        corner[axes] = plane.spans[:, 0]
        a, b = rule.normal[axes] * np.diff(plane.spans)[:, 0]
        c = (rule.normal * corner).sum() + rule.offset
        if abs(b) > abs(a):
            yield QLineF(0, -c / b, 1, -(c + a) / b)
        elif a:
            yield QLineF(-c / a, 0, -(c + b) / a, 1)
    elif isinstance(rule, float | int) or rule.below == rule.above:
        return
    elif rule.column in plane.axes:
        line, below, above = _split(rule.column, rule.threshold, plane, box)
        yield line
        yield from _lines(rule.below, plane, below)
        yield from _lines(rule.above, plane, above)
    else:
        side = rule.below if plane.rest[rule.column] < rule.threshold else rule.above
        yield from _lines(side, plane, box)
