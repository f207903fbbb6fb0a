"""Thumbnails in a strip or a sheet. Only those in sight are ever read."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from facelab.arrays import Image
from facelab.errors import InputError
from facelab.gui.jobs import Worker
from facelab.gui.theme import theme
from facelab.gui.widgets.basics import explain
from facelab.gui.widgets.feature_art import draw_window, fitted
from facelab.gui.widgets.feature_strip import Index
from facelab.gui.widgets.painting import pen, to_qimage
from facelab.media.pixels import shrink_to

_KEPT = 1500
_BATCH = 12  # few, so that after a scroll the tiles now in sight come first
_CAPTION_HEIGHT = 16


class Tile(NamedTuple):
    key: Hashable  # what `read` needs to make its picture
    caption: str = ""
    colour: str = "faint"  # of the caption: a field of `Colours`


class _TilePainter(QStyledItemDelegate):
    def __init__(self, tiles: "Tiles") -> None:
        super().__init__(tiles)
        self._tiles = tiles

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._tiles.tile_size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tile, cell = self._tiles.tile(index.row()), QRectF(option.rect)
        box = cell.adjusted(3, 3, -3, -_CAPTION_HEIGHT - 1)
        image = self._tiles.thumbnail(tile.key)
        painter.save()
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setPen(QColor(getattr(theme.colours, tile.colour)))
        if image is not None and not image.isNull():
            box = fitted((image.width(), image.height()), box)
            draw_window(painter, box, image)
        else:
            painter.fillRect(box, QColor(theme.colours.canvas))
            painter.drawText(
                box, Qt.AlignmentFlag.AlignCenter, "" if image is None else "unreadable"
            )
        room = option.rect.width() - 6
        caption = painter.fontMetrics().elidedText(tile.caption, Qt.TextElideMode.ElideLeft, room)
        below = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
        painter.drawText(cell.adjusted(0, 0, 0, -1), below, caption)
        if index == self._tiles.currentIndex():
            painter.setPen(pen(theme.colours.accent, 3))
            painter.drawRect(box.adjusted(-1, -1, 1, 1))
        painter.restore()


class Tiles(QListView):
    chosen = Signal(int)

    def __init__(self, name: str, tip: str, size: QSize, worker: Worker, wrap: bool = True) -> None:
        """A strip chooses whatever becomes current; a wrapped sheet waits for a click or Enter."""
        super().__init__()
        explain(self, name, tip)
        self.tile_size = size + QSize(6, _CAPTION_HEIGHT + 4)
        self.tile: Callable[[int], Tile] = Tile
        self._read: Callable[[Any], Image] | None = None
        self._thumbnails: dict[Hashable, QImage] = {}
        self._missing: list[Hashable] = []
        self._worker = worker
        worker.produced.connect(self._keep)
        worker.finished.connect(self.viewport().update)
        self._rows = QStringListModel(self)
        self.setModel(self._rows)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setItemDelegate(_TilePainter(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setUniformItemSizes(True)
        self.setFrameShape(QListView.Shape.NoFrame)
        self.setWrapping(wrap)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        if wrap:
            self.clicked.connect(lambda index: self.chosen.emit(index.row()))
        else:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setFixedHeight(self.tile_size.height() + 10)

    @property
    def count(self) -> int:
        return self._rows.rowCount()

    def read_with(self, read: Callable[[Any], Image]) -> None:
        """Start afresh. `read` turns a tile's key into pixels, on the worker's thread."""
        self._worker.cancel()
        self._read = read
        self._thumbnails.clear()
        self.show_tiles(0, Tile)

    def show_tiles(self, count: int, tile_at: Callable[[int], Tile], current: int = -1) -> None:
        with QSignalBlocker(self):
            self.tile = tile_at
            if count > self.count:
                self._rows.insertRows(self.count, count - self.count)
            elif count < self.count:
                self._rows.removeRows(count, self.count - count)
            self.setCurrentIndex(self._rows.index(current))
        self.viewport().update()

    def thumbnail(self, key: Hashable) -> QImage | None:
        """None until it has been read, and a null image if it cannot be."""
        if key not in self._thumbnails:
            self._missing.append(key)
        return self._thumbnails.get(key)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._missing = []
        super().paintEvent(event)
        if self._missing and self._read and not self._worker.busy:
            side = round(self.tile_size.width() * self.devicePixelRatioF())
            self._worker.submit(partial(_made, self._read, self._missing[:_BATCH], side))

    def _keep(self, made: tuple[Hashable, QImage]) -> None:
        self._thumbnails[made[0]] = made[1]
        if len(self._thumbnails) > _KEPT:
            del self._thumbnails[next(iter(self._thumbnails))]
        self.viewport().update()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and not self.isWrapping():
            self.chosen.emit(current.row())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.chosen.emit(self.currentIndex().row())
        else:
            super().keyPressEvent(event)


def _made(
    read: Callable[[Any], Image], keys: list[Hashable], side: int
) -> Iterator[tuple[Hashable, QImage]]:
    for key in keys:
        try:
            yield key, to_qimage(shrink_to(read(key), side))
        except InputError:
            yield key, QImage()
