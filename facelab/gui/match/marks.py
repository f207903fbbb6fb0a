"""What the Match panel draws over its two pictures."""

from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from facelab.arrays import Bools, Floats
from facelab.gui.theme import GREEN, ORANGE, SKY, WHITE, YELLOW, faded, theme
from facelab.gui.widgets.painting import pen, tag
from facelab.gui.widgets.picture_view import PictureView
from facelab.twoview.geometry import Source, epipolar_segment, outline, transfer
from facelab.twoview.pair import Pair

_PLUS = np.array([[-1, 0, 1, 0], [0, -1, 0, 1]])
_CROSS = np.array([[-1, -1, 1, 1], [-1, 1, 1, -1]])
_SHADOW = QColor(0, 0, 0, 120)
_LEAST_PATCH = 14  # screen pixels


def lines(painter: QPainter, ends: Floats, colour: str | QColor) -> None:
    """Hairlines: Qt draws them many times faster than any wider line."""
    painter.setPen(pen(colour, 1))
    painter.drawLines([QLineF(*line) for line in ends.reshape(-1, 4).tolist()])


def _symbols(painter: QPainter, centres: Floats, strokes: Floats, colour: str) -> None:
    ends = np.tile(centres, 2)[:, None] + strokes * theme.boldness
    lines(painter, ends + 1, _SHADOW)
    lines(painter, ends, colour)


def dots(painter: QPainter, centres: Floats, colour: str) -> None:
    painter.setPen(pen(_SHADOW, 1))
    painter.setBrush(QColor(colour))
    radius = 2.8 * theme.boldness
    for x, y in centres.tolist():
        painter.drawEllipse(QPointF(x, y), radius, radius)


def crosses(painter: QPainter, centres: Floats, colour: str) -> None:
    for shift in (0.0, 0.7):
        _symbols(painter, np.add(centres, (shift, 0)), 3.5 * _CROSS, colour)


def _bold_pens(painter: QPainter, colour: str, width: float, dashed: bool) -> Iterator[None]:
    """Set a dark rim's pen and then the colour's, so that a shape shows on any picture."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for each in (pen(_SHADOW, width + 2), pen(colour, width, dashed)):
        painter.setPen(each)
        yield


def ring(painter: QPainter, centre: Floats, colour: str) -> None:
    for _ in _bold_pens(painter, colour, 3, False):
        painter.drawEllipse(QPointF(*centre), 7, 7)


def path(
    painter: QPainter, points: Floats, colour: str, width: float = 2, dashed: bool = False
) -> None:
    for _ in _bold_pens(painter, colour, width, dashed):
        painter.drawPolyline(QPolygonF([QPointF(x, y) for x, y in points.tolist()]))


def veil(painter: QPainter, view: PictureView) -> None:
    """Darken the picture, so that the marks stand out."""
    if view.picture:
        painter.fillRect(view.transform.mapRect(view.picture.bounds), QColor(0, 0, 0, 70))


def draw_key(painter: QPainter, view: PictureView, *entries: tuple[str, str]) -> None:
    """A legend along the bottom. Each entry is a text and its colour."""
    corner = QPointF(8, view.height() - 6)
    for text, colour in entries:
        corner.setX(tag(painter, corner, text, QColor(0, 0, 0, 200), colour).right() + 4)


def draw_corners(painter: QPainter, view: PictureView, pair: Pair, side: int) -> None:
    xy = (pair.corners1, pair.corners2)[side].xy
    _symbols(painter, view.points_on_screen(xy), 3.0 * _PLUS, YELLOW)


def links(view: PictureView, pair: Pair, side: int, xy: Sequence[Floats]) -> Floats:
    """(n, 4) on the screen: from each point to where its partner lies in the other picture."""
    ratios = np.divide(pair.shapes[side], pair.shapes[1 - side])[::-1]
    return np.hstack([view.points_on_screen(each) for each in (xy[side], xy[1 - side] * ratios)])


def draw_matches(
    painter: QPainter, view: PictureView, pair: Pair, side: int, linked: bool, judged: bool
) -> None:
    ends = links(view, pair, side, (pair.xy1, pair.xy2))
    here = ends[:, :2]
    ends = ends if linked else np.tile(here, 2)
    if not judged:
        lines(painter, ends, faded(WHITE, 0.7))
        dots(painter, here, WHITE)
        return
    inliers: Bools = pair.fit.inliers
    lines(painter, ends[~inliers], faded(ORANGE, 0.55))
    lines(painter, ends[inliers], SKY)
    dots(painter, here[inliers], SKY)
    crosses(painter, here[~inliers], ORANGE)


def draw_patch(painter: QPainter, view: PictureView, pair: Pair, side: int, match: int) -> None:
    corners = view.points_on_screen(pair.outlines(match)[side])
    centre = corners.mean(axis=0)
    corners = centre + (corners - centre) * max(1, _LEAST_PATCH / np.ptp(corners, axis=0).max())
    path(painter, corners[[0, 1, 2, 3, 0]], WHITE)


def draw_epipolar_line(
    painter: QPainter,
    view: PictureView,
    matrix: Floats,
    side: int,
    xy: Floats,
    colour: str,
    width: float = 2.5,
    dashed: bool = False,
) -> None:
    """In the picture on `side`, the line of the other picture's point `xy`."""
    assert view.picture
    ends = epipolar_segment(matrix, xy, view.picture.pixels.shape, _source(1 - side))
    if ends is not None:
        path(painter, view.points_on_screen(ends), colour, width, dashed)


def draw_geometry(
    painter: QPainter,
    view: PictureView,
    pair: Pair,
    side: int,
    matrix: Floats,
    probes: Floats,
    colour: str,
    dashed: bool = False,
) -> None:
    """F as the lines of the other picture's points `probes`; H as that picture's mapped frame."""
    if pair.fit.model == "fundamental":
        for xy in probes:
            draw_epipolar_line(painter, view, matrix, side, xy, colour, 1.5, dashed)
    elif np.linalg.det(matrix):
        corners = outline(pair.shapes[1 - side])
        frame = np.linspace(corners, np.roll(corners, -1, axis=0), 24, axis=1).reshape(-1, 2)
        points = view.points_on_screen(transfer(matrix, frame, _source(1 - side)))
        # A wild H sends part of the frame through infinity: draw only the stretches near the view.
        near = np.flatnonzero((np.abs(points) < 2 * max(view.width(), view.height())).all(axis=1))
        for stretch in np.split(near, np.flatnonzero(np.diff(near) > 1) + 1):
            path(painter, points[stretch], colour, 2, dashed)


def spread_probes(xy: Floats, count: int) -> Floats:
    """A few of the points, from the top of the picture to its bottom."""
    ranks = np.linspace(0.04, 0.96, min(count, len(xy))) * len(xy)
    return np.asarray(xy[np.argsort(xy[:, 1])[ranks.astype(int)]])


def draw_query(
    painter: QPainter, view: PictureView, pair: Pair, side: int, clicked_side: int, xy: Floats
) -> None:
    """The clicked point, or in the other picture the line or point where it must be."""
    if side != clicked_side:
        if (matrix := pair.fit.matrix) is None:
            return
        if pair.fit.model == "fundamental":
            draw_epipolar_line(painter, view, matrix, side, xy, GREEN)
            return
        xy = transfer(matrix, xy, _source(clicked_side))
    ring(painter, view.points_on_screen(xy), GREEN)


def _source(side: int) -> Source:
    return 1 if side == 0 else 2
