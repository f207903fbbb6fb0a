"""Moving and resizing a box on a picture."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from facelab.arrays import Ints
from facelab.gui.widgets.picture_view import Drag, PictureView

_HANDLE_REACH = 9  # screen pixels


def as_rect(box: Sequence[float] | Ints) -> QRectF:
    """The outline of the pixels x, y, w, h, in picture coordinates."""
    x, y, width, height = map(float, box)
    return QRectF(x - 0.5, y - 0.5, width, height)


def as_box(rect: QRectF) -> tuple[float, float, float, float]:
    return rect.x() + 0.5, rect.y() + 0.5, rect.width(), rect.height()


def _corners(box: QRectF) -> list[QPointF]:
    return [box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft()]


def draw_handles(painter: QPainter, box: QRectF, colour: str) -> None:
    painter.setPen(Qt.GlobalColor.black)
    painter.setBrush(QColor(colour))
    for corner in _corners(box):
        painter.drawRect(QRectF(corner - QPointF(3.5, 3.5), QSizeF(7, 7)))


def span_from(anchor: QPointF, put: Callable[[QRectF], None], aspect: float = 0) -> Drag:
    """Stretch a box from `anchor` to the pointer. `aspect`, unless 0, is its width over height."""

    def drag(point: QPointF) -> None:
        reach = point - anchor
        if aspect:
            width = max(abs(reach.x()), abs(reach.y()) * aspect)
            signs = (1 if reach.x() >= 0 else -1), (1 if reach.y() >= 0 else -1)
            reach = QPointF(signs[0] * width, signs[1] * width / aspect)
        put(QRectF(anchor, anchor + reach).normalized())

    return drag


def grab_box(
    view: PictureView, box: QRectF, point: QPointF, put: Callable[[QRectF], None], aspect: float = 0
) -> Drag | None:
    """Resize the box by a corner, or move it by its inside. All in picture coordinates."""
    corners = _corners(box)
    reach = min(_HANDLE_REACH / view.scale, box.width() / 3, box.height() / 3)
    for index, corner in enumerate(corners):
        limit = reach if box.contains(point) else _HANDLE_REACH / view.scale
        if max(abs(corner.x() - point.x()), abs(corner.y() - point.y())) <= limit:
            return span_from(corners[index - 2], put, aspect)
    return (lambda to: put(box.translated(to - point))) if box.contains(point) else None
