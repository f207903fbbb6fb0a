"""Points with a scale, and one point's Laplacian in a picture and in a zoomed copy."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from facelab.arrays import Image
from facelab.corners.harris_laplace import ScaledCorners, harris_laplace, multi_scale_harris
from facelab.corners.zoom_pair import SCALES, ZoomPair, example_point
from facelab.gui.corners.marks import circles, crosses, snapped
from facelab.gui.corners.view import Subject, View
from facelab.gui.jobs import Job
from facelab.gui.theme import ORANGE, SKY, YELLOW
from facelab.gui.widgets.basics import row
from facelab.gui.widgets.controls import Choice, Slider, round_numbers, steps
from facelab.gui.widgets.painting import Picture
from facelab.gui.widgets.picture_view import PictureView
from facelab.gui.widgets.plot import Plot

Finder = Callable[[Image, int], ScaledCorners]

_FINDERS: dict[str, Finder] = {
    "Harris-Laplace": harris_laplace,
    "Multi-scale Harris": multi_scale_harris,
}
_RADIUS = 3  # of a circle, in σ
_SIDES = ("picture", "positive", "solid"), ("zoomed copy", "negative", "dashed")


@dataclass(frozen=True, eq=False)
class _Scales:
    name: str
    pair: ZoomPair
    pictures: tuple[Picture, Picture]
    corners: tuple[ScaledCorners, ScaledCorners]


class ScaleView(View):
    name, tip = "Scale", "Give each point a size, and see that size follow a zoom."
    hint = "Click a circle's centre, or anywhere else. Each circle has a radius of 3σ."

    def __init__(self) -> None:
        super().__init__()
        self.finder = Choice(
            "Scale detector",
            "Multi-scale Harris finds a corner again at each scale."
            " Harris-Laplace keeps it only where the Laplacian peaks.",
            _FINDERS,
            named=False,
        )
        self.count = Slider(
            "Circles", "How many of the strongest points are drawn.", round_numbers(10, 1000), 120
        )
        self.zoom = Slider(
            "Zoom",
            "How much the copy is enlarged about the chosen point.",
            steps(1, 4, 0.1),
            2,
            "{:g}×",
        )
        self.controls = self.finder, self.count, self.zoom
        self.shown: _Scales | None = None
        self._subject: Subject | None = None
        self._wanted: tuple[float, float] | None = None

        self.pictures = PictureView("Picture with scales"), PictureView("Zoomed copy")
        for side, view in enumerate(self.pictures):
            view.overlay = partial(self._paint, side)
            view.clicked.connect(partial(self._click, side))
        self.plot = Plot(
            "The scale-normalised Laplacian at the chosen point",
            "scale σ, pixels",
            "σ² |∇²L|",
            "Each curve peaks at the point's characteristic scale. A zoom slides it sideways.",
        )
        self.curves = [self.plot.curve(*side) for side in _SIDES]
        self._peaks = [self.plot.marker("", colour, "dotted") for _, colour, _ in _SIDES]
        self.plot.scales["bottom"] = np.exp2
        self.plot.set_ticks(
            "bottom", {np.log2(s): f"{s}" for s in (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)}
        )
        self.body.addWidget(row(*self.pictures, spacing=8), 5)
        self.body.addWidget(self.plot, 3)

    def point_at(self, x: float, y: float) -> None:
        self._wanted = x, y
        self.outdated.emit()

    def job(self, subject: Subject) -> Job:
        if self._subject not in (None, subject):
            self._wanted = None
        self._subject = subject
        wanted, find, count, zoom = (
            self._wanted,
            self.finder.value,
            self.count.value,
            self.zoom.value,
        )

        def work() -> Iterator[_Scales]:
            pair = ZoomPair.of(subject.grey, np.array(wanted or _example(subject)), zoom)
            corners = _corners(subject, find, count), find(pair.copy, count)
            yield _Scales(
                subject.name, pair, (Picture.of(subject.grey), Picture.of(pair.copy)), corners
            )

        return work

    def take(self, result: _Scales) -> None:
        self.shown, pair = result, result.pair
        badges = result.name, f"Zoomed {pair.zoom:g}×"
        for side, curve in enumerate(pair.curves):
            self.pictures[side].badge = badges[side]
            self.pictures[side].show_picture(result.pictures[side])
            self.curves[side].setData(np.log2(curve.scales), curve.values)
            self._peaks[side].setVisible(curve.peak is not None)
            self._peaks[side].setPos(np.log2(curve.peak or 1))
        highest = max(5.0, *(float(curve.values.max()) for curve in pair.curves))
        self.plot.set_range(
            (np.log2(SCALES[0]), np.log2(pair.zoom * SCALES[-1])), (0, 1.08 * highest)
        )
        first, second = (curve.peak for curve in pair.curves)
        self.said.emit(
            f"The Laplacian peaks at σ = {first:.1f} on the left and {second:.1f} on the right:"
            f" a ratio of {pair.ratio:.2f}, for a zoom of {pair.zoom:g}."
            if pair.ratio
            else "A curve has no peak, so this point has no characteristic scale. Try a circle."
        )

    def table(self) -> Iterator[Sequence[object]]:
        if self.shown:
            yield "picture", "scale", "laplacian"
            for (name, _, _), curve in zip(_SIDES, self.shown.pair.curves, strict=True):
                yield from ((name, *each) for each in zip(curve.scales, curve.values, strict=True))

    def _click(self, side: int, point: QPointF) -> None:
        if self.shown:
            pair = self.shown.pair
            xy = np.array(snapped(self.shown.corners[side].xy, point, self.pictures[side]))
            self.point_at(*(pair.in_picture(xy) if side else xy))

    def _paint(self, side: int, painter: QPainter, view: PictureView) -> None:
        if self.shown and view.picture:
            corners, pair, colour = self.shown.corners[side], self.shown.pair, (SKY, ORANGE)[side]
            painter.setClipRect(view.transform.mapRect(view.picture.bounds))
            unit, chosen = _RADIUS * view.scale, view.points_on_screen(pair.xy[None])
            circles(painter, view.points_on_screen(corners.xy), unit * corners.scales, YELLOW)
            crosses(painter, chosen, colour, arm=5)
            if peak := pair.curves[side].peak:
                circles(painter, chosen, np.array([unit * peak]), colour, 3)


@lru_cache(maxsize=2)
def _corners(subject: Subject, find: Finder, count: int) -> ScaledCorners:
    return find(subject.grey, count)


@lru_cache(maxsize=1)
def _example(subject: Subject) -> tuple[float, ...]:
    return tuple(example_point(subject.grey, harris_laplace(subject.grey)))
