"""Colour maps, and the marks that the views draw over pictures."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from facelab.arrays import Floats, Image
from facelab.gui.theme import ORANGE, SKY
from facelab.gui.widgets.painting import pen
from facelab.gui.widgets.picture_view import PictureView

_RIM = QColor(0, 0, 0, 150)
_SNAP = 8  # screen pixels
_STOPS = "#d8f0ff", SKY, "#14558a", "#101216", "#9a4312", ORANGE, "#fff3c4"
_RAMP = np.column_stack(
    [
        np.interp(np.linspace(0, len(_STOPS) - 1, 255), range(len(_STOPS)), channel)
        for channel in np.array([list(bytes.fromhex(stop[1:])) for stop in _STOPS]).T
    ]
).astype(np.uint8)


def signed_colours(values: Floats) -> Image:
    """From −1 in blue, through 0 in black, to 1 in orange."""
    return np.asarray(_RAMP[np.rint(127 + 127 * values.clip(-1, 1)).astype(np.uint8)])


def polygon(xy: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in xy.tolist()])


def _in_sight(painter: QPainter, xy: Floats) -> list[list[float]]:
    room = painter.window()
    shown: list[list[float]] = xy[
        ((xy > -9) & (xy < (room.width() + 9, room.height() + 9))).all(axis=1)
    ].tolist()
    return shown


def crosses(
    painter: QPainter, xy: Floats, colour: str, slanted: bool = False, arm: float = 3.5
) -> None:
    """A + or a × at each place on the screen."""
    arms = ((0.8 * arm, 0.8 * arm), (0.8 * arm, -0.8 * arm)) if slanted else ((arm, 0), (0, arm))
    lines = [QLineF(x - a, y - b, x + a, y + b) for x, y in _in_sight(painter, xy) for a, b in arms]
    for each in (pen(_RIM, 3), pen(colour, 1.4)):
        painter.setPen(each)
        painter.drawLines(lines)


def circles(painter: QPainter, xy: Floats, radii: Floats, colour: str, width: float = 1) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    # Thin circles come by the hundred, and Qt is many times slower with any wider pen.
    for each in (pen(_RIM, width + 2), pen(colour, width)) if width > 1 else (pen(colour, 0),):
        painter.setPen(each)
        for (x, y), radius in zip(xy.tolist(), radii.tolist(), strict=True):
            painter.drawEllipse(QPointF(x, y), radius, radius)


def snapped(xy: Floats, click: QPointF, view: PictureView) -> tuple[float, float]:
    """The marked point that a click was meant for, or else the click's own place."""
    x, y = click.x(), click.y()
    distances = np.hypot(*(xy - (x, y)).T)
    if len(xy) and distances.min() * view.scale <= _SNAP:
        x, y = xy[distances.argmin()].tolist()
    return x, y
