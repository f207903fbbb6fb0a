"""Saving a widget as a figure."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from facelab.errors import InputError
from facelab.files import write_text
from facelab.gui.widgets.painting import from_qimage
from facelab.media.pictures import save_image

FIGURE_KINDS = {"PNG picture": (".png",), "SVG drawing": (".svg",)}
_SHARPNESS = 2  # pixels of a PNG for each of the widget's


def figure_writer(widget: QWidget, path: Path) -> Callable[[], None]:
    """Draw the widget now, and return the slow rest of the work, for any thread."""
    if path.suffix.lower() == ".svg":
        return partial(write_text, path, _as_svg(widget).decode())
    image = QImage(widget.size() * _SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SHARPNESS)
    image.fill(widget.palette().window().color())
    widget.render(image)

    def write() -> None:
        if path.suffix.lower() != ".png":
            raise InputError(f"{path}: end the name with .png or .svg")
        save_image(path, from_qimage(image))

    return write


def _as_svg(widget: QWidget) -> bytes:
    """Through Qt's own generator, because pyqtgraph's exporter fails with PySide6 6.12."""
    from PySide6.QtSvg import QSvgGenerator

    buffer, generator = QBuffer(), QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(widget.logicalDpiX())  # at any other, text comes out the wrong size
    generator.setSize(widget.size())
    generator.setViewBox(widget.rect())
    generator.setTitle(widget.accessibleName())
    with QPainter(generator) as painter:
        widget.render(painter, QPoint())
    return bytes(buffer.data().data())
