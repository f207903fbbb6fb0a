"""What the Match panel draws over its two pictures."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from facelab.arrays import Bools, Floats
from facelab.gui.theme import GREEN, ORANGE, SKY, WHITE, YELLOW, faded
from facelab.gui.widgets.painting import outline, pen
from facelab.gui.widgets.picture_view import PictureView
from facelab.twoview.geometry import Source, epipolar_segment, transfer
from facelab.twoview.pair import Pair

_PLUS = np.array([[-1, 0, 1, 0], [0, -1, 0, 1]])
_CROSS = np.array([[-1, -1, 1, 1], [-1, 1, 1, -1]])
_SHADOW = QColor(0, 0, 0, 120)


def _lines(painter: QPainter, ends: Floats, colour: str | QColor) -> None:
    """Hairlines: Qt draws them many times faster than any wider line."""
    painter.setPen(pen(colour, 1))
    painter.drawLines([QLineF(*line) for line in ends.reshape(-1, 4).tolist()])


def _symbols(painter: QPainter, centres: Floats, strokes: Floats, colour: str) -> None:
    ends = np.tile(centres, 2)[:, None] + strokes
    _lines(painter, ends + 1, _SHADOW)
    _lines(painter, ends, colour)


def _dots(painter: QPainter, centres: Floats, colour: str) -> None:
    painter.setPen(pen(_SHADOW, 1))
    painter.setBrush(QColor(colour))
    for x, y in centres.tolist():
        painter.drawEllipse(QPointF(x, y), 2.8, 2.8)


def draw_corners(painter: QPainter, view: PictureView, pair: Pair, side: int) -> None:
    xy = (pair.corners1, pair.corners2)[side].xy
    _symbols(painter, view.points_on_screen(xy), 3.0 * _PLUS, YELLOW)


def draw_matches(
    painter: QPainter, view: PictureView, pair: Pair, side: int, linked: bool, judged: bool
) -> None:
    """Each match as a line from its point to where its partner lies in the other picture."""
    own, other = (pair.xy1, pair.xy2) if side == 0 else (pair.xy2, pair.xy1)
    shapes = pair_shapes(pair)
    here = view.points_on_screen(own)
    there = view.points_on_screen(other * np.divide(shapes[side], shapes[1 - side])[::-1])
    ends = np.hstack([here, there if linked else here])
    if not judged:
        _lines(painter, ends, faded(WHITE, 0.7))
        _dots(painter, here, WHITE)
        return
    inliers: Bools = pair.fit.inliers
    _lines(painter, ends[~inliers], faded(ORANGE, 0.55))
    _lines(painter, ends[inliers], SKY)
    _dots(painter, here[inliers], SKY)
    for shift in (0.0, 0.7):
        _symbols(painter, here[~inliers] + (shift, 0), 3.5 * _CROSS, ORANGE)


def pair_shapes(pair: Pair) -> list[Floats]:
    """Each original picture's height and width."""
    corners = (np.array(copy.grey.shape[::-1]) - 0.5 for copy in pair.working)
    return [
        copy.to_original(xy)[::-1] + 0.5 for copy, xy in zip(pair.working, corners, strict=True)
    ]


def draw_patch(painter: QPainter, view: PictureView, pair: Pair, side: int, match: int) -> None:
    centre = QPointF(*view.points_on_screen((pair.xy1, pair.xy2)[side][match]))
    reduction = pair_shapes(pair)[side][1] / pair.working[side].grey.shape[1]
    box = QRectF(0, 0, *[max(14, pair.settings.patch_size * reduction * view.scale)] * 2)
    box.moveCenter(centre)
    outline(painter, box, WHITE)


def draw_query(
    painter: QPainter, view: PictureView, pair: Pair, side: int, clicked_side: int, xy: Floats
) -> None:
    """The clicked point, or in the other picture the line or point where it must be."""
    matrix, source = pair.fit.matrix, query_source(clicked_side)
    if side != clicked_side:
        if matrix is None:
            return
        if pair.fit.model == "fundamental":
            ends = epipolar_segment(matrix, xy, tuple(pair_shapes(pair)[side]), source)
            if ends is not None:
                for each in (pen(_SHADOW, 4.5), pen(GREEN, 2.5)):
                    painter.setPen(each)
                    painter.drawLine(QLineF(*view.points_on_screen(ends).ravel()))
            return
        xy = transfer(matrix, xy, source)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for each in (pen(_SHADOW, 5), pen(GREEN, 3)):
        painter.setPen(each)
        painter.drawEllipse(QPointF(*view.points_on_screen(xy)), 7, 7)


def query_source(side: int) -> Source:
    return 1 if side == 0 else 2
