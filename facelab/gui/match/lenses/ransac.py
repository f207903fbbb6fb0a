"""RANSAC on the matches, trial by trial."""

from collections.abc import Callable
from functools import lru_cache

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from facelab.arrays import Floats
from facelab.gui.match import marks
from facelab.gui.match.lenses.additions import Adder
from facelab.gui.match.lenses.playback import PlaybackLens
from facelab.gui.match.pipeline import Scene
from facelab.gui.theme import GREEN, ORANGE, PINK, SKY, YELLOW
from facelab.gui.widgets.picture_view import PictureView
from facelab.twoview.false_matches import Additions, Mixture
from facelab.twoview.pair import Pair
from facelab.twoview.trials import Run


class RansacLens(PlaybackLens):
    title = "RANSAC"
    tip = "Each trial's minimal sample, its hypothesis and its support, and the best so far."
    things = "matches"

    def __init__(self, adder: Adder) -> None:
        super().__init__()
        self._adder, self.settings = adder, adder.widget
        self._record = lru_cache(maxsize=1)(_record)

    def build(self) -> tuple[None, QWidget]:
        return None, self.build_inspector()

    def study(self) -> Callable[[Scene], tuple[Mixture, Run]]:
        additions = self._adder.additions
        return lambda scene: self._record(scene.pair, additions)

    def take(self, scene: Scene, study: tuple[Mixture, Run]) -> None:
        self._mixture, run = study
        self.fitted = "an F" if run.fit.model == "fundamental" else "an H"
        self.take_run(scene, run)

    def paint(self, painter: QPainter, view: PictureView, pair: Pair, side: int) -> None:
        marks.veil(painter, view)
        if self.run is None or (trial := self.trial) is None:
            return
        mixture, sample = self._mixture, self.run.steps[trial].sample
        here = view.points_on_screen(mixture.original_points(side))
        probes = mixture.original_points(1 - side)[sample]
        hypothesis, best = self.run.matrices(trial)
        for matrix, colour in ((best, GREEN), (hypothesis, YELLOW)):
            if matrix is not None:
                matrix = mixture.original_matrix(matrix)
                marks.draw_geometry(
                    painter, view, pair, side, matrix, probes, colour, dashed=colour == YELLOW
                )
        agreeing = self.run.agreeing(trial)
        marks.crosses(painter, here[~agreeing & ~mixture.added], ORANGE)
        marks.crosses(painter, here[~agreeing & mixture.added], PINK)
        marks.dots(painter, here[agreeing], SKY)
        for centre in here[sample]:
            marks.ring(painter, centre, YELLOW)
        self._adder.paint(painter, view, side)
        points = [("○ sample", YELLOW), ("● agrees", SKY), ("✕ does not", ORANGE)]
        points += [("✕ added", PINK)] * bool(mixture.added.any())
        models = [("- - hypothesis", YELLOW), ("━ best so far", GREEN)]
        marks.draw_key(painter, view, *(points, models)[side])

    def click(self, side: int, xy: Floats) -> None:
        self._adder.click(side, xy)

    def forget_clicks(self) -> None:
        self._adder.forget_clicks()


def _record(pair: Pair, additions: Additions) -> tuple[Mixture, Run]:
    mixture = Mixture.of(pair, additions)
    return mixture, Run.of(mixture.xy1, mixture.xy2, pair.settings.ransac_options())
