"""Thumbnails in a strip or a sheet. Only those in sight are ever read."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QPainter, QPaintEvent

from facelab.arrays import Image
from facelab.errors import InputError
from facelab.gui.jobs import Worker
from facelab.gui.theme import theme
from facelab.gui.widgets.feature_art import draw_window, fitted
from facelab.gui.widgets.painting import to_qimage
from facelab.gui.widgets.tile_list import TileList
from facelab.media.pictures import load_reduced, picture_size
from facelab.media.pixels import shrink_to

_KEPT = 1500
_BATCH = 12  # few, so that after a scroll the tiles now in sight come first


class Tile(NamedTuple):
    key: Hashable  # what `read` needs to make its picture
    caption: str = ""
    colour: str = "faint"  # of the caption: a field of `Colours`


class Tiles(TileList):
    def __init__(self, name: str, tip: str, size: QSize, worker: Worker, wrap: bool = True) -> None:
        """A strip chooses whatever becomes current; a wrapped sheet waits for a click or Enter."""
        super().__init__(name, tip, size, wrap)
        self._read: Callable[[Any], Image] | None = None
        self._thumbnails: dict[Hashable, QImage] = {}
        self._missing: list[Hashable] = []
        self._worker = worker
        worker.produced.connect(self._keep)
        worker.finished.connect(self.viewport().update)
        if wrap:
            self.clicked.connect(lambda index: self.chosen.emit(index.row()))

    @property
    def side(self) -> int:
        """Of a thumbnail, in the screen's own pixels."""
        return round(self.tile_size.width() * self.devicePixelRatioF())

    def read_with(self, read: Callable[[Any], Image]) -> None:
        """Start afresh. `read` turns a tile's key into pixels, on the worker's thread."""
        self._worker.cancel()
        self._read = read
        self._thumbnails.clear()
        self.show_tiles(0, Tile)

    def draw_tile(self, painter: QPainter, room: QRectF, tile: Tile) -> QRectF:
        image = self.thumbnail(tile.key)
        if image is None or image.isNull():
            painter.fillRect(room, QColor(theme.colours.canvas))
            painter.drawText(
                room, Qt.AlignmentFlag.AlignCenter, "" if image is None else "unreadable"
            )
            return room
        box = fitted((image.width(), image.height()), room)
        draw_window(painter, box, image)
        return box

    def thumbnail(self, key: Hashable) -> QImage | None:
        """None until it has been read, and a null image if it cannot be."""
        if key not in self._thumbnails:
            self._missing.append(key)
        return self._thumbnails.get(key)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._missing = []
        super().paintEvent(event)
        if self._missing and self._read and not self._worker.busy:
            self._worker.submit(partial(_made, self._read, self._missing[:_BATCH], self.side))

    def _keep(self, made: tuple[Hashable, QImage]) -> None:
        self._thumbnails[made[0]] = made[1]
        if len(self._thumbnails) > _KEPT:
            del self._thumbnails[next(iter(self._thumbnails))]
        self.viewport().update()

    def chooses_by_moving(self) -> bool:
        return not self.isWrapping()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.chosen.emit(self.currentIndex().row())
        else:
            super().keyPressEvent(event)


def read_small(path: Path, side: int) -> Image:
    """With at least `side` pixels each way. A large JPEG decodes several times faster so."""
    return load_reduced(path, side / min(picture_size(path)), in_colour=True)


def _made(
    read: Callable[[Any], Image], keys: list[Hashable], side: int
) -> Iterator[tuple[Hashable, QImage]]:
    for key in keys:
        try:
            yield key, to_qimage(shrink_to(read(key), side))
        except InputError:
            yield key, QImage()
