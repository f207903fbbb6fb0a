"""Rectangle features as small tiles, each drawn over a picture of its window."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSignalBlocker,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from facelab.cascade.model import Feature
from facelab.gui.theme import theme
from facelab.gui.widgets.basics import explain
from facelab.gui.widgets.feature_art import draw_feature, draw_window, fitted
from facelab.gui.widgets.painting import pen

Index = QModelIndex | QPersistentModelIndex
_NOWHERE = QModelIndex()


class Tile(NamedTuple):
    feature: Feature
    backdrop: QImage
    caption: str
    tip: str
    colour: str = "faint"  # of the caption: a field of `Colours`
    lbp: bool = False


class _Tiles(QAbstractListModel):
    """Tiles are made on demand, so that thousands cost no more than those in sight."""

    count = 0
    tile_at: Callable[[int], Tile]

    def rowCount(self, parent: Index = _NOWHERE) -> int:
        return self.count

    def data(self, index: Index, role: int = 0) -> Any:
        wanted = Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole
        return self.tile_at(index.row()).tip if role in wanted else None


class _TilePainter(QStyledItemDelegate):
    def __init__(self, strip: "FeatureStrip") -> None:
        super().__init__(strip)
        self._strip = strip

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._strip.tile_size

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        tile, cell = self._strip.tile(index.row()), QRectF(option.rect)
        window = tile.backdrop.width(), tile.backdrop.height()
        box = fitted(window, cell.adjusted(3, 3, -3, -15))
        painter.save()
        draw_window(painter, box, tile.backdrop)
        draw_feature(painter, box, window[0], tile.feature, tile.lbp)
        if index == self._strip.currentIndex():
            painter.setPen(pen(theme.colours.accent, 2.5))
            painter.drawRect(box.adjusted(-1, -1, 1, 1))
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        painter.setPen(QColor(getattr(theme.colours, tile.colour)))
        below = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
        painter.drawText(cell, below, tile.caption)
        painter.restore()


class FeatureStrip(QListView):
    chosen = Signal(int)

    def __init__(self, name: str, tip: str, side: int, wrap: bool = False) -> None:
        super().__init__()
        explain(self, name, tip)
        self.tile_size = QSize(side + 6, side + 18)
        self._tiles = _Tiles(self)
        self.setModel(self._tiles)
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
        return self._tiles.count

    def tile(self, index: int) -> Tile:
        return self._tiles.tile_at(index)

    def show_tiles(self, count: int, tile_at: Callable[[int], Tile], current: int = -1) -> None:
        tiles = self._tiles
        with QSignalBlocker(self):
            tiles.tile_at = tile_at
            if count > tiles.count:
                tiles.beginInsertRows(_NOWHERE, tiles.count, count - 1)
                tiles.count = count
                tiles.endInsertRows()
            elif count < tiles.count:
                tiles.beginResetModel()
                tiles.count = count
                tiles.endResetModel()
            self.setCurrentIndex(tiles.index(current))
        self.viewport().update()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid():
            self.chosen.emit(current.row())
