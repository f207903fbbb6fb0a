"""Rectangle features as small tiles, each drawn over a picture of its window."""

from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QImage, QPainter

from facelab.cascade.model import Feature
from facelab.gui.widgets.feature_art import draw_feature, draw_window, fitted
from facelab.gui.widgets.tile_list import TileList


class Tile(NamedTuple):
    feature: Feature
    backdrop: QImage
    caption: str
    tip: str
    colour: str = "faint"
    lbp: bool = False
    window_width: int = 0  # in the feature's units, if those are not the backdrop's pixels


class FeatureStrip(TileList):
    def __init__(self, name: str, tip: str, side: int, wrap: bool = False) -> None:
        super().__init__(name, tip, QSize(side, side), wrap)

    def draw_tile(self, painter: QPainter, room: QRectF, tile: Tile) -> QRectF:
        window = tile.backdrop.width(), tile.backdrop.height()
        box = fitted(window, room)
        draw_window(painter, box, tile.backdrop)
        draw_feature(painter, box, tile.window_width or window[0], tile.feature, tile.lbp)
        return box
