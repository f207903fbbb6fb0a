"""The pictures brought together: rectified by F, or blended into a mosaic by H."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from facelab.arrays import Floats
from facelab.errors import InputError
from facelab.gui.match import marks
from facelab.gui.match.lenses.lens import Lens, linked_views, without_geometry
from facelab.gui.match.pipeline import Scene
from facelab.gui.theme import GREEN, YELLOW, faded
from facelab.gui.widgets.basics import row
from facelab.gui.widgets.painting import Picture
from facelab.gui.widgets.picture_view import PictureView
from facelab.twoview.composite import mosaic, rectified
from facelab.twoview.pair import Pair

_ROWS = 12
_Study = tuple[list[Picture], str]  # and why they are only the pictures as they came


class CompositeLens(Lens):
    title = "Rectified"
    tip = "With F, both pictures warped so that partners share a row. With H, one blended mosaic."

    def __init__(self) -> None:
        super().__init__()
        self._row: float | None = None
        self._obstacle, self._ruled = "", False

    def title_for(self, model: str) -> str:
        return self.title if model == "fundamental" else "Mosaic"

    def build(self) -> tuple[QWidget, None]:
        self.views = linked_views("Left picture, rectified, or the mosaic", "Right, rectified")
        for view in self.views:
            view.overlay = self._rule
            view.hovered.connect(self._follow)
        return row(*self.views, spacing=8), None

    def study(self) -> Callable[[Scene], _Study]:
        return _compose

    def take(self, scene: Scene, study: _Study) -> None:
        self.scene = scene
        pictures, self._obstacle = study
        self._ruled = len(pictures) == 2 and not self._obstacle
        self.views[1].setVisible(len(pictures) == 2)
        for view, picture in zip(self.views, pictures, strict=False):
            view.show_picture(picture)

    def show_badges(self, badges: Sequence[str]) -> None:
        single = self.views[1].isHidden()
        for view, badge in zip(self.views, badges, strict=False):
            view.badge = "  +  ".join(badges) if single else badge
            view.update()

    def describe(self, pair: Pair) -> str:
        if self._obstacle:
            return self._obstacle
        if self._ruled:
            return "Rectified: every epipolar line is now a row. Point at anything to compare."
        return "The mosaic: H carries the right picture into the left one's plane, and they blend."

    def _follow(self, point: QPointF | None) -> None:
        self._row = None if point is None else point.y()
        for view in self.views:
            view.update()

    def _rule(self, painter: QPainter, view: PictureView) -> None:
        if not (self._ruled and view.picture):
            return
        height, width = view.picture.pixels.shape[:2]
        across = partial(_across, view, width)
        rows = np.array([across(y) for y in (np.arange(_ROWS) + 0.5) * height / _ROWS])
        marks.lines(painter, rows, faded(GREEN, 0.9))
        if self._row is not None and 0 <= self._row < height:
            marks.path(painter, across(self._row), YELLOW, 1.5)


def _across(view: PictureView, width: int, y: float) -> Floats:
    return view.points_on_screen(np.array([[0, y], [width - 1, y]]))


def _compose(scene: Scene) -> _Study:
    pair, originals = scene.pair, [source.picture for source in scene.sources]
    matrix, inliers = pair.fit.matrix, pair.fit.inliers
    if matrix is None:
        return originals, without_geometry(pair)
    if pair.fit.degenerate:
        return originals, "Not rectified: these matches do not determine F. Choose Homography."
    left, right = (picture.pixels for picture in originals)
    try:
        if pair.fit.model == "homography":
            return [Picture.of(mosaic(left, right, matrix))], ""
        images = rectified(left, right, matrix, pair.xy1[inliers], pair.xy2[inliers])
    except InputError as error:
        return originals, f"These are the pictures as they came: {error}."
    return [Picture.of(image) for image in images], ""
