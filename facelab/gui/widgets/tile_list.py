"""A strip or a sheet of small captioned pictures."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSignalBlocker,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QHelpEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QWidget,
)

from facelab.gui.theme import theme
from facelab.gui.widgets.basics import explain
from facelab.gui.widgets.painting import pen
from facelab.gui.widgets.text import as_tip

Index = QModelIndex | QPersistentModelIndex
_CAPTION_HEIGHT = 15


def say_why_empty(widget: QWidget, text: str) -> None:
    """Call it while `widget` is being painted."""
    with QPainter(widget) as painter:
        painter.setPen(QColor(theme.colours.faint))
        painter.drawText(widget.rect(), Qt.AlignmentFlag.AlignCenter, text)


class _TilePainter(QStyledItemDelegate):
    def __init__(self, tiles: "TileList") -> None:
        super().__init__(tiles)
        self._tiles = tiles

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._tiles.tile_size

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        tip = getattr(self._tiles.tile(index.row()), "tip", "") if index.isValid() else ""
        if tip:
            QToolTip.showText(event.globalPos(), as_tip(tip), view)
        return bool(tip)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tile, cell = self._tiles.tile(index.row()), QRectF(option.rect)
        painter.save()
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setPen(QColor(getattr(theme.colours, tile.colour)))
        room = option.rect.width() - 2
        caption = painter.fontMetrics().elidedText(tile.caption, Qt.TextElideMode.ElideLeft, room)
        painter.drawText(
            cell, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, caption
        )
        box = self._tiles.draw_tile(painter, cell.adjusted(3, 3, -3, -_CAPTION_HEIGHT), tile)
        if index == self._tiles.currentIndex():
            painter.setPen(pen(theme.colours.accent, 2.5))
            painter.drawRect(box.adjusted(-1, -1, 1, 1))
        painter.restore()


class TileList(QListView):
    """Tiles are made on demand, so that thousands cost no more than those in sight.

    A tile has a `caption`, a `colour` for it that is a field of `Colours`, and perhaps a `tip`.
    """

    chosen = Signal(int)

    def __init__(self, name: str, tip: str, size: QSize, wrap: bool) -> None:
        super().__init__()
        explain(self, name, tip)
        self.tile_size = size + QSize(6, _CAPTION_HEIGHT + 3)
        self.tile: Callable[[int], Any] = int
        # Qt's own model: a Python one would be called for every row, each time waiting for the GIL.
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
        if not wrap:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setFixedHeight(self.tile_size.height() + 10)

    @property
    def count(self) -> int:
        return self._rows.rowCount()

    def show_tiles(self, count: int, tile_at: Callable[[int], Any], current: int = -1) -> None:
        with QSignalBlocker(self):
            self.tile = tile_at
            if count > self.count:
                self._rows.insertRows(self.count, count - self.count)
            elif count < self.count:
                self._rows.removeRows(count, self.count - count)
            self.setCurrentIndex(self._rows.index(current))
        self.viewport().update()

    def draw_tile(self, painter: QPainter, room: QRectF, tile: Any) -> QRectF:
        """Draw its picture, and return the part of `room` that it took."""
        raise NotImplementedError

    def chooses_by_moving(self) -> bool:
        return True

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and self.chooses_by_moving():
            self.chosen.emit(current.row())
