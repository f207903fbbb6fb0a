"""The probe's small drawings: patches, surfaces, and M with its ellipse."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from facelab.arrays import Floats
from facelab.corners.probe import Probe
from facelab.gui.corners.marks import polygon, signed_colours
from facelab.gui.theme import faded, theme
from facelab.gui.widgets.basics import explain
from facelab.gui.widgets.painting import draw_brackets, pen, to_qimage

_CENTRED = Qt.AlignmentFlag.AlignCenter
# The least that fills a drawing, so that a flat region looks flat and not like magnified noise.
_LEAST_SLOPE = 12.0
_ELLIPSE_LEVEL, _ELLIPSE_REACH = 400.0, 5.0


class Sketch(QWidget):
    def __init__(
        self, name: str, tip: str, draw: Callable[[QPainter, QRectF, Probe], None]
    ) -> None:
        super().__init__()
        explain(self, name, tip)
        self.setMinimumSize(80, 60)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._draw = draw
        self.probe: Probe | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.probe:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._draw(painter, QRectF(self.rect()), self.probe)


def _write(painter: QPainter, centre: QPointF, text: str, colour: str) -> None:
    painter.setPen(QColor(colour))
    painter.drawText(QRectF(centre.x() - 100, centre.y() - 15, 200, 30), _CENTRED, text)


def draw_patches(painter: QPainter, room: QRectF, probe: Probe) -> None:
    steepest = max(_LEAST_SLOPE, np.abs(probe.ix).max(), np.abs(probe.iy).max())
    tiles = probe.patch, signed_colours(probe.ix / steepest), signed_colours(probe.iy / steepest)
    line, third = painter.fontMetrics().height(), room.width() / 3
    side = min(third - 8, room.height() - line - 2)
    top = (room.height() - side - line) / 2
    italic, small = painter.font(), painter.font()
    italic.setItalic(True)
    small.setItalic(True)
    small.setPointSizeF(0.8 * small.pointSizeF())
    for index, (tile, subscript) in enumerate(zip(tiles, ("", "x", "y"), strict=True)):
        middle = (index + 0.5) * third
        painter.drawImage(QRectF(middle - side / 2, top, side, side), to_qimage(tile))
        painter.setFont(italic)
        _write(painter, QPointF(middle - 2, top + side + line / 2), "I", theme.colours.text)
        painter.setFont(small)
        _write(
            painter, QPointF(middle + 4, top + side + line / 2 + 3), subscript, theme.colours.text
        )


def draw_true_surface(painter: QPainter, room: QRectF, probe: Probe) -> None:
    _draw_surface(painter, room, probe, probe.surface)


def draw_quadratic(painter: QPainter, room: QRectF, probe: Probe) -> None:
    _draw_surface(painter, room, probe, probe.quadratic)


def _draw_surface(painter: QPainter, room: QRectF, probe: Probe, values: Floats) -> None:
    """Both surfaces have one scale of height, so that they can be compared."""
    reach = probe.shifts[-1]
    heights = values / max(probe.surface.max(), probe.quadratic.max(), (_LEAST_SLOPE * reach) ** 2)

    def project(x: Floats, y: Floats, z: Floats) -> Floats:
        across, down = 0.5 + 0.3 * x - 0.16 * y, 0.72 + 0.075 * x + 0.15 * y - 0.49 * z
        return np.stack([across * room.width(), down * room.height()], axis=-1)

    floor = project(np.array([-1.0, 1, 1, -1]), np.array([-1.0, -1, 1, 1]), np.zeros(4))
    painter.setPen(pen(theme.colours.line))
    painter.setBrush(QColor(theme.colours.window))
    painter.drawPolygon(polygon(floor))
    x, y = np.meshgrid(probe.shifts / reach, probe.shifts / reach)
    nodes = project(x, y, heights)
    cells = np.stack([nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]], axis=2)
    levels = (heights[:-1, :-1] + heights[:-1, 1:] + heights[1:, 1:] + heights[1:, :-1]) / 4
    colours = signed_colours(-0.3 - 0.7 * np.sqrt(levels.clip(0))).reshape(-1, 3).tolist()
    painter.setPen(pen(QColor(0, 0, 0, 90), 0))
    for cell, colour in zip(cells.reshape(-1, 4, 2), colours, strict=True):  # from back to front
        painter.setBrush(QColor(*colour))
        painter.drawPolygon(polygon(cell))
    names = project(np.array([-0.2, 1.3]), np.array([1.45, 0.55]), np.zeros(2))
    for name, place in zip(("Δx", "Δy"), names.tolist(), strict=True):
        _write(painter, QPointF(*place), name, theme.colours.faint)


def draw_ellipse(painter: QPainter, room: QRectF, probe: Probe) -> None:
    """The ellipse of equal change, above M's four entries."""
    colours, line = theme.colours, painter.fontMetrics().height()
    half = min(room.width(), room.height() - 2 * line - 14) / 2 - 2
    x, y = room.width() / 2, (room.height() - 2 * line - 10) / 2
    painter.setPen(pen(colours.line))
    painter.drawLine(QPointF(x - half, y), QPointF(x + half, y))
    painter.drawLine(QPointF(x, y - half), QPointF(x, y + half))
    painter.setPen(pen(colours.positive, 2))
    painter.setBrush(faded(colours.positive, 0.2))
    outline = probe.ellipse(_ELLIPSE_LEVEL, _ELLIPSE_REACH)
    painter.drawPolygon(polygon(outline * half / _ELLIPSE_REACH + (x, y)))
    _write(painter, QPointF(x + half - 8, y + line / 2), "Δx", colours.faint)
    _write(painter, QPointF(x + 12, y + half - line / 2), "Δy", colours.faint)

    cell, top = painter.fontMetrics().horizontalAdvance("−0000 "), room.height() - 2 * line - 3
    x += 14
    for (row, column), value in np.ndenumerate(probe.matrix):
        text = f"{value:.{int(abs(value) < 100)}f}".replace("-", "−")
        _write(
            painter,
            QPointF(x + (column - 0.5) * cell, top + (row + 0.5) * line),
            text,
            colours.text,
        )
    _write(painter, QPointF(x - cell - 22, top + line), "M =", colours.text)
    draw_brackets(painter, QRectF(x - cell - 3, top, 2 * cell + 6, 2 * line))
