"""From a corner measure to points: the map, the threshold and the local maxima."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from PySide6.QtCore import QPointF, Signal
from PySide6.QtGui import QPainter

from facelab.arrays import Floats
from facelab.corners.measures import Detection, Measure, Measures
from facelab.gui.corners.marks import crosses, signed_colours, snapped
from facelab.gui.corners.view import MatrixControls, Subject, View
from facelab.gui.jobs import Job
from facelab.gui.theme import YELLOW
from facelab.gui.widgets.basics import Card, ElidedLabel, column, row
from facelab.gui.widgets.controls import Choice, Slider, Toggle
from facelab.gui.widgets.painting import Picture
from facelab.gui.widgets.picture_view import PictureView
from facelab.media.pixels import to_rgb

_MEASURES: dict[str, Measure] = {
    "Harris: det M − k tr² M": Measures.harris,
    "λ₁, the larger eigenvalue": Measures.larger_eigenvalue,
    "Shi-Tomasi: λ₂": Measures.smaller_eigenvalue,
    "Förstner: det M / tr M": Measures.foerstner,
    "Hessian: det H": Measures.hessian,
}
_STEPS = (
    ("1  The measure", "Orange is positive, blue negative, black zero."),
    ("2  The threshold", "Yellow pixels lie above it."),
    ("3  Its local maxima", "Each + is higher than its eight neighbours."),
)
_MOST_MARKS = 2000
_SHARES = [0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8]


@dataclass(frozen=True, eq=False)
class _Maps:
    detection: Detection
    pictures: tuple[Picture, Picture, Picture]
    name: str


class MapsView(View):
    name, tip = "Maps", "See a corner measure at every pixel, then its threshold and its maxima."
    hint = "Zoom in to see the points lie between the pixels. Click one to probe it."

    asked_why = Signal(float, float)

    def __init__(self, matrix: MatrixControls) -> None:
        super().__init__()
        self._matrix = matrix
        self.measure = Choice("Measure", "What is computed at every pixel.", _MEASURES, named=False)
        self.threshold = Slider(
            "Threshold",
            "Only pixels whose measure reaches this share of the picture's highest can be points.",
            _SHARES,
            0.01,
            lambda share: f"{100 * share:g}% of the highest",
        )
        self.subpixel = Toggle(
            "Sub-pixel positions",
            "Put each point at the top of a quadratic through its nine values, not on its pixel.",
            True,
        )
        self.controls = self.measure, matrix.scale, matrix.k, self.threshold, self.subpixel
        self.detection: Detection | None = None
        self.pictures = [PictureView(title) for title, _ in _STEPS]
        cards = []
        for view, (title, key) in zip(self.pictures, _STEPS, strict=True):
            view.view_changed.connect(partial(self._follow, view))
            view.clicked.connect(self._click)
            cards.append(Card(title, view, ElidedLabel(key, "faint")))
        self.pictures[2].overlay = self._paint
        self.body.addWidget(row(column(*cards[:2], spacing=8), cards[2], stretch=(3, 5), spacing=8))

    @property
    def uses_k(self) -> bool:
        return self.measure.value is Measures.harris

    @property
    def points(self) -> Floats:
        if self.detection is None:
            return np.empty((0, 2))
        return self.detection.corners.xy if self.subpixel.value else self.detection.pixels

    def job(self, subject: Subject) -> Job:
        settings = self.measure.value, self._matrix.scale.value, self._matrix.k.value
        share = self.threshold.value

        def work() -> Iterator[_Maps]:
            values, coloured = _map(subject, *settings)
            detection = Detection.of(values, share)
            marked = to_rgb(subject.grey // 2)
            marked[values > detection.threshold] = list(bytes.fromhex(YELLOW[1:]))
            yield _Maps(detection, (coloured, Picture.of(marked), subject.picture), subject.name)

        return work

    def take(self, result: _Maps) -> None:
        found = self.detection = result.detection
        self.pictures[2].badge = result.name
        for view, picture in zip(self.pictures, result.pictures, strict=True):
            view.show_picture(picture)
        drawn = f" The strongest {_MOST_MARKS:,} are drawn." * (len(found.corners) > _MOST_MARKS)
        self.said.emit(
            f"{found.pixels_above:,} pixels lie above the threshold of {found.threshold:,.5g};"
            f" {len(found.corners):,} of them are local maxima.{drawn}"
        )

    def table(self) -> Iterator[Sequence[object]]:
        if self.detection:
            yield "x", "y", "strength"
            yield from np.column_stack([self.points, self.detection.corners.strengths]).tolist()

    def _follow(self, leader: PictureView) -> None:
        for view in self.pictures:
            view.look_like(leader)

    def _click(self, point: QPointF) -> None:
        self.asked_why.emit(*snapped(self.points[:_MOST_MARKS], point, self.pictures[2]))

    def _paint(self, painter: QPainter, view: PictureView) -> None:
        crosses(painter, view.points_on_screen(self.points[:_MOST_MARKS]), YELLOW)


@lru_cache(maxsize=1)
def _map(subject: Subject, measure: Measure, scale: float, k: float) -> tuple[Floats, Picture]:
    values = measure(Measures(subject.grey, scale, k))
    # Under a root, or the few strongest corners would leave all else black.
    shown = values / max(float(np.abs(values).max()), 1e-9)
    return values, Picture.of(signed_colours(np.cbrt(shown)))
