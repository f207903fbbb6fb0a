"""How one point's patch correlates with every place in the other picture."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from facelab.arrays import Floats
from facelab.gui.detect.lenses.attention import draw_heat
from facelab.gui.match import marks
from facelab.gui.match.cards import Patches
from facelab.gui.match.lenses.lens import PLOT_HEIGHT, Lens
from facelab.gui.match.pipeline import Scene
from facelab.gui.match.sources import SIDES
from facelab.gui.theme import GREEN, SKY, WHITE
from facelab.gui.widgets.basics import Card, label, row
from facelab.gui.widgets.painting import tag, to_qimage
from facelab.gui.widgets.picture_view import PictureView
from facelab.gui.widgets.plot import Plot
from facelab.twoview.correlation import cut_patches
from facelab.twoview.map_peaks import two_best_peaks
from facelab.twoview.pair import Pair

_CLOSE_CALL = 0.05


@dataclass(frozen=True, eq=False)
class _Study:
    side: int
    xy: Floats
    heat: QImage
    peaks: Floats
    scores: Floats
    patches: tuple[Floats, ...]
    profile: tuple[Floats, Floats]


class CorrelationLens(Lens):
    title = "Correlation map"
    tip = "Click a point, and see how its patch correlates with every place in the other picture."

    def __init__(self) -> None:
        super().__init__()
        self.query: tuple[int, Floats] | None = None

    def build(self) -> tuple[None, QWidget]:
        self.patches = Patches()
        card = Card("The patch, and its best", self.patches, label("Both are upright.", "faint"))
        tip = "One sharp peak makes a safe match. A contour gives a ridge, a texture many peaks."
        self.plot = Plot("The highest correlation in each column", "x (px)", "correlation", tip)
        self._profile = self.plot.curve("", "positive")
        cards = row(card, self.plot, stretch=(0, 1), spacing=8)
        cards.setFixedHeight(PLOT_HEIGHT - 35)
        return None, cards

    def study(self) -> Callable[[Scene], _Study]:
        return partial(_study, self.query)

    def take(self, scene: Scene, study: _Study) -> None:
        self.scene, self.found = scene, study

    def describe(self, pair: Pair) -> str:
        found = self.found
        self.patches.show_patches(*found.patches)
        self._profile.setData(*found.profile)
        self.plot.set_range((0, pair.shapes[1 - found.side][1]), (0, 1))
        best, second = found.scores
        if best <= 0:
            return "This patch is flat, so it correlates with nothing. Click somewhere else."
        verdict = "ambiguous" if best - second < _CLOSE_CALL else "distinct"
        return (
            f"The best correlation in the {SIDES[1 - found.side]} picture is {best:.3f}, the next "
            f"peak {second:.3f}: {verdict}. Click a corner, a contour, a flat region."
        )

    def paint(self, painter: QPainter, view: PictureView, pair: Pair, side: int) -> None:
        found = self.found
        if side == found.side:
            marks.ring(painter, view.points_on_screen(found.xy), GREEN)
            marks.draw_key(painter, view, ("○ the point", GREEN))
            return
        draw_heat(painter, view, found.heat)
        marks.draw_key(painter, view, ("black: 0 or less", WHITE), ("yellow: 1", "#fcffa4"))
        if found.scores[0] > 0:
            peaks = view.points_on_screen(found.peaks)
            for rank, name, colour in ((1, "next", WHITE), (0, "best", SKY)):
                marks.ring(painter, peaks[rank], colour)
                if view.rect().contains(QPointF(*peaks[rank]).toPoint()):
                    corner = QPointF(*peaks[rank] + (10, 26 if rank else -8))
                    tag(painter, corner, f"{name} {found.scores[rank]:.2f}", colour)

    def click(self, side: int, xy: Floats) -> None:
        self.query = side, xy
        self.changed.emit()

    def forget_clicks(self) -> None:
        self.query = None


def _central_point(pair: Pair) -> Floats:
    """Until the first click: of the most distinctive matches, the one nearest the middle."""
    middle = np.divide(pair.shapes[0], 2)[::-1]
    return min(pair.xy1[:20], key=lambda xy: float(np.hypot(*(xy - middle))), default=middle)


def _study(query: tuple[int, Floats] | None, scene: Scene) -> _Study:
    pair = scene.pair
    side, xy = query or (0, _central_point(pair))
    scores = scene.matcher.correlation_map(pair.settings, side, xy)
    own, other, size = pair.working[side], pair.working[1 - side], pair.settings.patch_size
    peaks, heights = two_best_peaks(scores, size // 2)
    ramp = pg.colormap.get("inferno").getLookupTable(nPts=256, alpha=True)
    ramp[:, 3] = 220
    heat = to_qimage(ramp[(255 * scores.clip(0, 1)).astype(np.uint8)])
    patches = (
        cut_patches(own.grey, own.to_working(xy[None]), size)[0],
        cut_patches(other.grey, peaks[:1], size)[0],
    )
    columns = np.linspace(0, pair.shapes[1 - side][1] - 1, scores.shape[1])
    profile = columns, scores.max(axis=0)
    return _Study(side, xy, heat, other.to_original(peaks), heights, patches, profile)
