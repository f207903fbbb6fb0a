"""Least squares beside RANSAC, as false matches are added."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from facelab.arrays import Floats
from facelab.gui.match import marks
from facelab.gui.match.lenses.additions import MOST_ADDED, Adder
from facelab.gui.match.lenses.lens import PLOT_HEIGHT, Lens, without_geometry
from facelab.gui.match.lenses.log_plots import SPAN, TICKS, ResidualHistogram, on_log_axis
from facelab.gui.match.pipeline import Scene
from facelab.gui.theme import GREEN, ORANGE, PINK, SKY, faded
from facelab.gui.widgets.basics import row
from facelab.gui.widgets.picture_view import PictureView
from facelab.gui.widgets.plot import Plot, from_log
from facelab.twoview.false_matches import Mixture, Verdict, breakdown, contest
from facelab.twoview.pair import Pair

_COUNTS = 0, 1, 2, 5, 10, 20, 50, 100, 200, MOST_ADDED
_FEW = 12  # false matches, which would be lost among the true ones unless ringed
_RIVALS = ("least squares", "negative", "dashed"), ("RANSAC", "third", "solid")
_Study = tuple[Mixture, tuple[Verdict | None, Verdict | None], Floats] | None


class ContestLens(Lens):
    title = "Least squares"
    tip = "Add false matches to the inliers, and watch least squares break while RANSAC holds."

    def __init__(self, adder: Adder) -> None:
        super().__init__()
        self._adder, self.settings = adder, adder.widget
        self._breakdown = lru_cache(maxsize=1)(breakdown)
        self._study: _Study = None

    def build(self) -> tuple[None, QWidget]:
        tip = "How far the true matches lie from each fit."
        self.histogram = ResidualHistogram("Residuals of the true matches", tip, *_RIVALS)
        tip = "The true matches' median residual, as random false ones are added."
        self.plot = Plot("Error against false matches", "false matches", "median (px)", tip)
        self._curves = [self.plot.curve(*rival) for rival in _RIVALS]
        self._now = self.plot.marker("now", "text", "dotted")
        self.plot.set_ticks("bottom", {float(np.log1p(n)): str(n) for n in _COUNTS})
        self.plot.set_ticks("left", TICKS)
        self.plot.scales = {"bottom": np.expm1, "left": from_log}
        self.plot.set_range((0, np.log1p(1.2 * MOST_ADDED)), SPAN)
        plots = row(self.histogram, self.plot, stretch=(1, 1), spacing=8)
        plots.setFixedHeight(PLOT_HEIGHT + 10)
        return None, plots

    def study(self) -> Callable[[Scene], _Study]:
        additions = self._adder.additions

        def compare(scene: Scene) -> _Study:
            if scene.pair.fit.matrix is None:
                return None
            mixture = Mixture.of(scene.pair, additions, inliers_only=True)
            return mixture, contest(mixture), self._breakdown(scene.pair, _COUNTS)

        return compare

    def take(self, scene: Scene, study: _Study) -> None:
        self.scene, self._study = scene, study

    def describe(self, pair: Pair) -> str:
        for plot in (self.histogram, self.plot):
            plot.setVisible(self._study is not None)
        if self._study is None:
            return without_geometry(pair)
        mixture, verdicts, errors = self._study
        added = int(mixture.added.sum())
        residuals = (each.residuals if each else np.empty(0) for each in verdicts)
        self.histogram.show_residuals(pair.settings.ransac_options().threshold, *residuals)
        for curve, column in zip(self._curves, errors.T, strict=True):
            curve.setData(np.log1p(_COUNTS), on_log_axis(column), connect="finite")
        self._now.setValue(np.log1p(added))
        plain, robust = (f"is off by {v.error:.2f} px" if v else "finds nothing" for v in verdicts)
        return (
            f"{len(mixture.added) - added} true matches and {added} false: "
            f"least squares {plain}, RANSAC {robust}.{' Now add some.' * (not added)}"
        )

    def paint(self, painter: QPainter, view: PictureView, pair: Pair, side: int) -> None:
        if self._study is None:
            return
        mixture, (plain, robust), _ = self._study
        xy = [mixture.original_points(each) for each in (0, 1)]
        ends, added = marks.links(view, pair, side, xy), mixture.added
        marks.veil(painter, view)
        few = added.sum() <= _FEW
        marks.lines(painter, ends[added], faded(PINK, 0.9 if few else 0.3))
        marks.dots(painter, ends[~added, :2], SKY)
        marks.crosses(painter, ends[added, :2], PINK)
        for centre in ends[added, :2] if few else ():
            marks.ring(painter, centre, PINK)
        probes = marks.spread_probes(xy[1 - side][~added], 6)
        for verdict, colour in ((robust, GREEN), (plain, ORANGE)):
            if verdict:
                dashed = verdict is plain
                marks.draw_geometry(
                    painter, view, pair, side, verdict.matrix, probes, colour, dashed
                )
        self._adder.paint(painter, view, side)
        points = ("● true", SKY), ("✕ false", PINK)
        models = ("- - least squares", ORANGE), ("━ RANSAC", GREEN)
        marks.draw_key(painter, view, *(points, models)[side])

    def click(self, side: int, xy: Floats) -> None:
        self._adder.click(side, xy)
