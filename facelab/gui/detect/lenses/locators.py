"""The rectangles that each locator of a facial feature chose."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter, QTransform

from facelab.arrays import Floats
from facelab.cascade.channels import CELLS, CHANNEL_NAMES, PATCH
from facelab.cascade.forest import Frames
from facelab.cascade.model import Feature
from facelab.cascade.patches import cut_patches
from facelab.cascade.survey import Survey
from facelab.faces.locating import PARTS, POINT_NAMES, point_frames, shipped_locator
from facelab.faces.portraits import portraits
from facelab.gui.detect.lenses.lens import Lens
from facelab.gui.detect.pipeline import Finding
from facelab.gui.theme import YELLOW
from facelab.gui.widgets.basics import Card, column, row
from facelab.gui.widgets.controls import Choice, Slider
from facelab.gui.widgets.feature_art import draw_feature
from facelab.gui.widgets.feature_strip import FeatureStrip, Tile
from facelab.gui.widgets.painting import pen, to_qimage
from facelab.gui.widgets.picture_view import PictureView


class _Study(NamedTuple):
    patch: QImage
    to_picture: Floats  # (2, 3), from the patch's cells
    features: list[tuple[str, Feature]]  # the first question of each tree, and which way it steers


def _study(point: int, number: int, survey: Survey) -> _Study | None:
    found = survey.detections
    facing = [k for k, view in enumerate(found.views) if not view.startswith("profile")][:1]
    if not facing:
        return None
    locator = shipped_locator()
    face = portraits(survey.grey, found.boxes[facing], found.rolls[facing])
    points, level = locator.locate(face), locator.levels[number]
    own, seen = (
        Frames(*(p[[point]] for p in point_frames(each, level.zoom)))
        for each in (points, face.to_picture(points))
    )
    patch = cut_patches(face.pixels, np.zeros(1, int), own.maps(1), (PATCH, PATCH))[0]
    across, down = level.trees.stages[2 * PARTS[point] :][:2]
    trees = (
        pair
        for both in zip(across.trees, down.trees, strict=True)
        for pair in zip("↔↕", both, strict=True)
    )
    return _Study(
        to_qimage(patch), seen.maps(1, CELLS)[0], [(way, tree[0].feature) for way, tree in trees]
    )


class LocatorLens(Lens):
    title = "Features"
    tip = "Which rectangles find the eyes, the nose and the mouth."

    def __init__(self) -> None:
        super().__init__()
        self.now: _Study | None = None
        points = {name.capitalize(): index for index, name in enumerate(POINT_NAMES)}
        self.point = Choice("Point", "The locator to look into.", points, named=False)
        tip = "Each pass looks at a smaller patch round the last one's answer."
        names = "coarse", "middle", "fine"
        self.level = Slider("Pass", tip, [0, 1, 2], 0, names.__getitem__)
        tip = "The first rectangle of each tree, in order. Click one to see it on the face."
        self.strip = FeatureStrip("The locator's rectangles", tip, 48, wrap=True)
        self.strip.chosen.connect(self.changed)
        for control in (self.point, self.level):
            control.changed.connect(self.changed)
        settings = Card("Locator", column(self.point, self.level))
        settings.setFixedWidth(220)
        card = Card(
            "Its rectangles: each tree steers the point across (↔) or up and down (↕)", self.strip
        )
        self.inspector = row(card, settings, stretch=(1,), spacing=8)

    def study(self) -> Callable[[Survey], Any]:
        return partial(_study, self.point.value, self.level.value)

    def show(self, finding: Finding, study: _Study | None) -> str:
        self.finding, self.now = finding, study
        if study is None:
            self.fill_inspector(partial(self.strip.show_tiles, 0, self.strip.tile))
            return "No face here looks towards the camera."

        def tile(k: int) -> Tile:
            way, feature = study.features[k]
            tip = f"Tree {k // 2 + 1} {way}: {CHANNEL_NAMES[feature.channel]}"
            return Tile(feature, study.patch, f"{way} {k // 2 + 1}", tip, window_width=CELLS)

        self.fill_inspector(lambda: self.strip.show_tiles(len(study.features), tile, self._chosen))
        channel = CHANNEL_NAMES[study.features[self._chosen][1].channel]
        point = POINT_NAMES[self.point.value]
        return (
            f"{len(study.features)} trees place the {point} in this pass. This one sums {channel}."
        )

    @property
    def _chosen(self) -> int:
        count = len(self.now.features) if self.now else 0
        return min(max(0, self.strip.currentIndex().row()), count - 1)

    def paint(self, painter: QPainter, view: PictureView) -> None:
        super().paint(painter, view)
        if not (self.finding and self.now):
            return
        (a, b, x), (c, d, y) = self.now.to_picture.tolist()
        # Drawn at about screen size, so that the lines stay thin.
        size = float(np.hypot(a, c)) * view.scale
        cells = QTransform.fromScale(1 / size, 1 / size) * QTransform.fromTranslate(-0.5, -0.5)
        painter.setTransform(cells * QTransform(a, c, b, d, x, y) * view.transform, True)
        box = QRectF(QPointF(0, 0), QPointF(CELLS * size, CELLS * size))
        draw_feature(painter, box, CELLS, self.now.features[self._chosen][1])
        painter.setPen(pen(YELLOW, 1.5, dashed=True))
        painter.drawRect(box)
