"""The geometry that was found, with its epipoles, and how well the matches fit it."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from facelab.arrays import Floats
from facelab.gui.match import marks
from facelab.gui.match.lenses.lens import PLOT_HEIGHT, Lens, without_geometry
from facelab.gui.match.lenses.log_plots import ResidualHistogram
from facelab.gui.match.sources import SIDES
from facelab.gui.theme import GREEN, YELLOW
from facelab.gui.widgets.painting import tag
from facelab.gui.widgets.picture_view import PictureView
from facelab.twoview.geometry import epipoles
from facelab.twoview.pair import Pair

_LINES = 12
_FAR = 20  # picture sizes, beyond which the epipolar lines look parallel


class ResidualsLens(Lens):
    title = "Epipoles, residuals"
    tip = "The geometry that was found, and a histogram of how far the matches lie from it."

    def title_for(self, model: str) -> str:
        return self.title if model == "fundamental" else "Residuals"

    def build(self) -> tuple[None, QWidget]:
        self.histogram = ResidualHistogram(
            "Residuals",
            "How far each match lies from where the geometry puts it, on a logarithmic axis.",
            ("inliers", "positive", "solid"),
            ("outliers", "negative", "dashed"),
        )
        self.histogram.setFixedHeight(PLOT_HEIGHT)
        return None, self.histogram

    def describe(self, pair: Pair) -> str:
        fit = pair.fit
        self.histogram.setVisible(fit.matrix is not None)
        if fit.matrix is None:
            return without_geometry(pair)
        inside, outside = fit.residuals[fit.inliers], fit.residuals[~fit.inliers]
        self.histogram.show_residuals(pair.settings.ransac_options().threshold, inside, outside)
        quality = f"{len(inside)} inliers, with a median residual of {np.median(inside):.2f} px."
        if fit.model == "homography":
            return f"{quality} The green frame is the other picture, mapped by H."
        if fit.degenerate:
            return f"{quality} These matches do not determine the epipoles."
        if all(_epipole(pair, side) is None for side in (0, 1)):
            return f"{quality} Both epipoles are near infinity: the lines are parallel."
        places = (f"{name} {_in_words(_epipole(pair, side))}" for side, name in enumerate(SIDES))
        return f"{quality} Epipoles: {', '.join(places)}."

    def paint(self, painter: QPainter, view: PictureView, pair: Pair, side: int) -> None:
        if (matrix := pair.fit.matrix) is None:
            return
        marks.veil(painter, view)
        probes = marks.spread_probes((pair.xy2, pair.xy1)[side][pair.fit.inliers], _LINES)
        marks.draw_geometry(painter, view, pair, side, matrix, probes, GREEN)
        marks.draw_matches(painter, view, pair, side, linked=False, judged=True)
        if pair.fit.model == "fundamental":
            key = "━ epipolar lines" + ", one choice of many" * pair.fit.degenerate
            marks.draw_key(painter, view, (key, GREEN))
            if not pair.fit.degenerate and (xy := _epipole(pair, side)) is not None:
                _draw_epipole(painter, view, view.points_on_screen(xy))


def _epipole(pair: Pair, side: int) -> Floats | None:
    assert pair.fit.matrix is not None
    point = epipoles(pair.fit.matrix)[side]
    far = np.hypot(*point[:2]) > _FAR * max(pair.shapes[side]) * point[2]
    return None if far else point[:2] / point[2]


def _in_words(xy: Floats | None) -> str:
    return "near infinity" if xy is None else f"at ({xy[0]:.0f}, {xy[1]:.0f})"


def _draw_epipole(painter: QPainter, view: PictureView, at: Floats) -> None:
    """A ring, or if it is out of sight an arrow at the edge that points to it."""
    centre = np.array([view.width(), view.height()]) / 2
    beyond = float(np.abs((at - centre) / centre).max())
    if beyond <= 1:
        marks.ring(painter, at, YELLOW)
        tag(painter, QPointF(*at + np.array([10, -8])), "epipole", YELLOW)
    else:
        arrow = "→↘↓↙←↖↑↗"[round(4 * np.arctan2(*(at - centre)[::-1]) / np.pi) % 8]
        tag(painter, QPointF(*centre + (at - centre) / beyond), f"epipole {arrow}", YELLOW)
