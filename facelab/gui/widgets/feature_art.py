"""Drawing a rectangle feature: white is added, black is subtracted."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPolygonF

from facelab.cascade.model import Feature, Rect
from facelab.gui.theme import YELLOW
from facelab.gui.widgets.painting import pen


def fitted(window: tuple[int, int], room: QRectF) -> QRectF:
    """The largest box of the window's shape in the middle of `room`."""
    scale = min(room.width() / window[0], room.height() / window[1])
    box = QRectF(0, 0, window[0] * scale, window[1] * scale)
    box.moveCenter(room.center())
    return box


def draw_window(painter: QPainter, box: QRectF, pixels: QImage, smooth: bool = True) -> None:
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawImage(box, pixels)


def draw_feature(
    painter: QPainter, box: QRectF, window_width: int, feature: Feature, lbp: bool = False
) -> None:
    """`box` is where the window lies on the screen."""
    scale = box.width() / window_width

    def shape(rect: Rect) -> QPainterPath:
        a, b, c, d = (box.topLeft() + QPointF(x, y) * scale for x, y in feature.corners(rect))
        path = QPainterPath()
        path.addPolygon(QPolygonF([a, b, d, c, a]))
        return path

    rects = _lbp_cells(feature.rects[0]) if lbp else feature.rects
    light, dark = QPainterPath(), QPainterPath()
    for rect in rects:
        (light if rect.weight > 0 else dark).addPath(shape(rect))
    # Files give the whole one sign, and outweigh it with the other in some of its parts.
    if rects[0].weight > 0:
        light = light.subtracted(dark)
    else:
        dark = dark.subtracted(light)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillPath(dark, QColor(0, 0, 0, 190))
    painter.fillPath(light, QColor(255, 255, 255, 200))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(pen(YELLOW, 1.5 if box.width() > 90 else 0.8))
    for rect in rects if lbp else rects[:1]:
        painter.drawPath(shape(rect))


def _lbp_cells(first: Rect) -> tuple[Rect, ...]:
    x, y, w, h, _ = first
    cells = ((column, row) for row in range(3) for column in range(3))
    return tuple(Rect(x + c * w, y + r * h, w, h, 1 if c == r == 1 else -1) for c, r in cells)
