"""Thumbnails of the worst mistakes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Signal
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from facelab.arrays import Image
from facelab.errors import InputError
from facelab.gui.evaluate.marks import look_of
from facelab.gui.widgets.basics import Card, explain
from facelab.gui.widgets.painting import outline, to_qimage
from facelab.gui.widgets.tile_list import say_why_empty
from facelab.media.pictures import load_image
from facelab.media.pixels import shrink_to, warp
from facelab.training.data.labels import Mistake
from facelab.training.evaluation.result import Scored

MOST_TILES = 100
_SIDE = 72
_PIXELS = 2 * _SIDE  # sharp at 200% scaling
_CONTEXT = 1.4  # a thumbnail's side, in box sides


class Thumbnail(NamedTuple):
    gallery: "Gallery"
    row: int
    image: QImage


class _Tiles(QListWidget):
    """Says why it is empty."""

    empty_text = "No result yet"

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        say_why_empty(self.viewport(), self.empty_text)


class Gallery(Card):
    """A threshold only decides how many of the tiles show, so dragging it reads no picture."""

    chosen = Signal(object)  # a Scored

    def __init__(self, title: str, tip: str) -> None:
        self.tiles = _Tiles()
        super().__init__(title, self.tiles)
        explain(self.tiles, title, f"{tip} Click one to see its whole picture.")
        self._title = title
        self.worst: Sequence[Scored] = ()
        self.shown = 0
        self.tiles.setViewMode(QListWidget.ViewMode.IconMode)
        self.tiles.setMovement(QListWidget.Movement.Static)
        self.tiles.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.tiles.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.tiles.setFrameShape(QListWidget.Shape.NoFrame)
        self.tiles.setIconSize(QSize(_SIDE, _SIDE))
        self.tiles.setMinimumHeight(_SIDE)
        self.tiles.currentRowChanged.connect(self._choose)
        self.tiles.itemClicked.connect(lambda item: self._choose(self.tiles.row(item)))

    def fill(self, worst_first: Sequence[Scored]) -> None:
        self.worst = worst_first[:MOST_TILES]
        blank = QPixmap(_SIDE, _SIDE)
        blank.fill(QColor(128, 128, 128, 50))
        size = QSize(_SIDE + 8, _SIDE + 8 + self.fontMetrics().height())
        with QSignalBlocker(self.tiles):
            self.tiles.clear()
            for _, score in self.worst:
                item = QListWidgetItem(blank, f"{score:.2f}" if math.isfinite(score) else "never")
                item.setSizeHint(size)
                self.tiles.addItem(item)
        self.shown = len(self.worst)
        self.heading.setText(self._title)
        self.tiles.empty_text = "No result yet"

    def show_first(self, count: int) -> None:
        shown = min(count, len(self.worst))
        with QSignalBlocker(self.tiles):
            for row in range(*sorted((shown, self.shown))):
                self.tiles.setRowHidden(row, row >= shown)
        self.shown = shown
        order = f", the worst {shown}" if count > shown else ", worst first" * (count > 1)
        self.heading.setText(f"{self._title}: {count:,}{order}")
        self.tiles.empty_text = "" if count else "None at this threshold"
        self.tiles.viewport().update()

    def set_thumbnail(self, row: int, image: QImage) -> None:
        icon, pixmap = QIcon(), QPixmap.fromImage(image)
        for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):  # or selecting would tint it
            icon.addPixmap(pixmap, mode)
        self.tiles.item(row).setIcon(icon)

    def _choose(self, row: int) -> None:
        if row >= 0:
            self.chosen.emit(self.worst[row])


def thumbnails(tiles: Sequence[tuple[Gallery, int, Mistake]]) -> Iterator[Thumbnail]:
    """A job that reads each picture once, in the order in which the tiles first need them."""
    by_picture = defaultdict(list)
    for tile in tiles:
        by_picture[tile[2].picture].append(tile)
    for path, wanted in by_picture.items():
        try:
            picture = load_image(path)
        except InputError:
            continue  # gone since it was judged; a click on its tile says so
        for gallery, row, mistake in wanted:
            yield Thumbnail(gallery, row, _thumbnail(picture, mistake))


def _thumbnail(picture: Image, mistake: Mistake) -> QImage:
    x, y, width, height, _ = mistake.box
    side = _CONTEXT * max(width, height)
    left, top = x + (width - side) / 2, y + (height - side) / 2
    # Shrunk first, because a warp alone would alias a large box.
    small = shrink_to(picture, max(1, round(max(picture.shape[:2]) * _PIXELS / side)))
    ratio = small.shape[1] / picture.shape[1]
    step = side / _PIXELS
    to_source = ratio * np.array([[step, 0, left + step / 2], [0, step, top + step / 2]])
    to_source[:, 2] -= 0.5
    image = to_qimage(warp(small, to_source, _PIXELS, _PIXELS))
    with QPainter(image) as painter:
        painter.scale(_PIXELS / _SIDE, _PIXELS / _SIDE)
        box = QRectF(*(_SIDE / side * n for n in (x - left, y - top, width, height)))
        outline(painter, box, *look_of(mistake))
    return image
