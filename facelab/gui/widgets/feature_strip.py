"""Rectangle features as small tiles, each drawn over a picture of its window."""

from collections.abc import Callable
from typing import NamedTuple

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
from PySide6.QtGui import QColor, QHelpEvent, QImage, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
)

from facelab.cascade.model import Feature
from facelab.gui.theme import theme
from facelab.gui.widgets.basics import explain
from facelab.gui.widgets.feature_art import draw_feature, draw_window, fitted
from facelab.gui.widgets.painting import pen

Index = QModelIndex | QPersistentModelIndex


class Tile(NamedTuple):
    feature: Feature
    backdrop: QImage
    caption: str
    tip: str
    colour: str = "faint"  # of the caption: a field of `Colours`
    lbp: bool = False


class _TilePainter(QStyledItemDelegate):
    def __init__(self, strip: "FeatureStrip") -> None:
        super().__init__(strip)
        self._strip = strip

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._strip.tile_size

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, option: QStyleOptionViewItem, index: Index
    ) -> bool:
        if index.isValid():
            QToolTip.showText(event.globalPos(), self._strip.tile(index.row()).tip, view)
        return index.isValid()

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
        self.tile: Callable[[int], Tile]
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

    def show_tiles(self, count: int, tile_at: Callable[[int], Tile], current: int = -1) -> None:
        """Tiles are made on demand, so that thousands cost no more than those in sight."""
        with QSignalBlocker(self):
            self.tile = tile_at
            if count > self.count:
                self._rows.insertRows(self.count, count - self.count)
            elif count < self.count:
                self._rows.setStringList([""] * count)
            self.setCurrentIndex(self._rows.index(current))
        self.viewport().update()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid():
            self.chosen.emit(current.row())
