"""Arrays as Qt images, and the marks that are drawn over pictures."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from facelab.arrays import Image
from facelab.gui.theme import theme
from facelab.media.pixels import shrink_to

_PREVIEW_SIDE = 1400
_FORMATS = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888,
}


def to_qimage(pixels: Image) -> QImage:
    """A grey, RGB or RGBA array as an image that owns its memory, in a format quick to draw."""
    pixels = np.ascontiguousarray(pixels)
    channels = 1 if pixels.ndim == 2 else pixels.shape[2]
    height, width = pixels.shape[:2]
    view = QImage(pixels.data, width, height, width * channels, _FORMATS[channels])
    formats = QImage.Format
    return view.convertToFormat(
        formats.Format_ARGB32_Premultiplied if channels == 4 else formats.Format_RGB32
    )


def from_qimage(image: QImage) -> Image:
    """As RGB. Wholly transparent pixels become white, as they do in a file."""
    rgba = image.convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.frombuffer(rgba.constBits(), np.uint8).reshape(rgba.height(), rgba.width(), 4)
    rgb = np.stack([pixels[..., channel] for channel in range(3)], axis=2)
    if image.hasAlphaChannel():
        rgb[pixels[..., 3] == 0] = 255
    return rgb


@dataclass(frozen=True, eq=False)
class Picture:
    """Pixels made ready to show. Make it off the GUI thread."""

    pixels: Image
    preview: QImage

    @classmethod
    def of(cls, pixels: Image) -> "Picture":
        return cls(pixels, to_qimage(shrink_to(pixels, _PREVIEW_SIDE)))

    @property
    def bounds(self) -> QRectF:
        """In picture coordinates, where (0, 0) is the centre of the top-left pixel."""
        return QRectF(-0.5, -0.5, self.pixels.shape[1], self.pixels.shape[0])


def pen(colour: str | QColor, width: float = 1.0, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(
        QColor(colour),
        width * theme.boldness,
        style,
        Qt.PenCapStyle.SquareCap,
        Qt.PenJoinStyle.MiterJoin,
    )


def outline(painter: QPainter, box: QRectF, colour: str, dashed: bool = False) -> None:
    """A box with a dark rim, so that it shows on any picture."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for each in (pen(QColor(0, 0, 0, 110), 4), pen(colour, 2, dashed)):
        painter.setPen(each)
        painter.drawRect(box)


def draw_brackets(painter: QPainter, box: QRectF) -> None:
    """A matrix's, in the painter's pen."""
    for x, serif in ((box.left(), 4), (box.right(), -4)):
        ends = (x + serif, box.top()), (x, box.top()), (x, box.bottom()), (x + serif, box.bottom())
        painter.drawPolyline([QPointF(*end) for end in ends])


def tag(
    painter: QPainter, corner: QPointF, text: str, colour: str | QColor, ink: str = "#10151c"
) -> QRectF:
    """Text on a plate that stands on `corner`, moved if need be to stay in the widget."""
    metrics = painter.fontMetrics()
    plate = QRectF(0, 0, metrics.horizontalAdvance(text) + 10, metrics.height() + 2)
    room = painter.window()
    plate.moveTo(
        max(0, min(corner.x(), room.width() - plate.width())),
        max(0, min(corner.y(), room.height()) - plate.height()),
    )
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(plate, 3, 3)
    painter.setPen(QColor(ink))
    painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)
    return plate
