"""The three steps as layers."""

from typing import Any

import numpy as np
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from facelab.arrays import Floats
from facelab.gui.match import marks
from facelab.gui.match.cards import PatchCard, StepCard, fill_steps
from facelab.gui.match.lenses.lens import Lens
from facelab.gui.match.pipeline import Scene
from facelab.gui.widgets.basics import row
from facelab.gui.widgets.picture_view import PictureView
from facelab.twoview.pair import Pair

_HOVER_REACH = 12  # screen pixels


class MatchesLens(Lens):
    title = "Matches"
    tip = "Harris points, their matches, and RANSAC's verdict on each."

    def __init__(self) -> None:
        super().__init__()
        self.hovered: int | None = None
        self.query: tuple[int, Floats] | None = None  # the side that was clicked, and where
        self.steps = (
            StepCard("1  Harris points", "Show the corners found in each picture, as yellow +."),
            StepCard("2  Correlation", "Show each match as a line to its partner's position."),
            StepCard("3  RANSAC", "Show which matches agree with one geometry, and which do not."),
        )
        self.patch_card = PatchCard()
        self.remembered = tuple(card.layer for card in self.steps)
        for layer in self.remembered:
            layer.changed.connect(self.refreshed)

    def build(self) -> tuple[None, QWidget]:
        return None, row(*self.steps, self.patch_card, stretch=(10, 10, 10, 19), spacing=8)

    def take(self, scene: Scene, study: Any) -> None:
        self.scene, self.hovered = scene, None

    def describe(self, pair: Pair) -> str:
        fill_steps(self.steps, pair)
        self.patch_card.show_match(pair, self.hovered)
        return f"{pair.summary()}. {self._hint(pair)}"

    def _hint(self, pair: Pair) -> str:
        if pair.fit.matrix is None:
            return "" if pair.advice else "Try more points, or pictures from closer viewpoints."
        if pair.fit.model == "homography":
            return "Click anywhere to see where H maps that point."
        if self.query:
            return "The clicked point's partner must lie on the green line."
        return "Click anywhere to draw that point's epipolar line."

    def paint(self, painter: QPainter, view: PictureView, pair: Pair, side: int) -> None:
        corners, matches, judged = (card.layer.value for card in self.steps)
        if corners or matches or judged:
            marks.veil(painter, view)
        if corners:
            marks.draw_corners(painter, view, pair, side)
        if matches or judged:
            marks.draw_matches(painter, view, pair, side, matches, judged)
        if self.query:
            marks.draw_query(painter, view, pair, side, *self.query)
        if self.hovered is not None:
            marks.draw_patch(painter, view, pair, side, self.hovered)

    def hover(self, view: PictureView, pair: Pair, side: int, xy: Floats | None) -> None:
        nearest = None
        if xy is not None and len(pair.matches):
            distances = np.hypot(*((pair.xy1, pair.xy2)[side] - xy).T) * view.scale
            nearest = int(np.argmin(distances)) if distances.min() < _HOVER_REACH else None
        if nearest != self.hovered:
            self.hovered = nearest
            self.refreshed.emit()

    def nudge(self, x: int, y: int, shift: bool) -> bool:
        if not (shift and self.scene and len(self.scene.pair.matches)):
            return False
        self.hovered = ((self.hovered or 0) + x + y) % len(self.scene.pair.matches)
        self.refreshed.emit()
        return True

    def click(self, side: int, xy: Floats) -> None:
        self.query = side, xy
        self.refreshed.emit()

    def forget_clicks(self) -> None:
        self.query = None
