"""A probe that follows the pointer and shows the auto-correlation under it."""

from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QWidget

from facelab.corners.harris import harris
from facelab.corners.probe import Probe, Regions, probe
from facelab.gui.corners import sketches
from facelab.gui.corners.eigen_plane import EigenPlane
from facelab.gui.corners.view import MatrixControls, Subject, View
from facelab.gui.jobs import Job
from facelab.gui.theme import YELLOW
from facelab.gui.widgets.basics import Card, row
from facelab.gui.widgets.controls import Slider, Toggle
from facelab.gui.widgets.painting import outline, tag
from facelab.gui.widgets.picture_view import PictureView

# Each fits on one line, or the picture would move under the pointer.
_VERDICTS = {
    "corner": "A corner: every shift changes the patch",
    "contour": "A contour: only a shift across it matters much",
    "flat": "A flat region: no shift changes the patch much",
}
_SKETCHES = (
    (
        "The patch and its derivatives",
        "The pixels under the window, and their slopes across and down. Orange is positive.",
        sketches.draw_patches,
    ),
    (
        "Auto-correlation f(Δ)",
        "The squared change of the patch when it is really shifted by Δ, up to σ each way.",
        sketches.draw_true_surface,
    ),
    (
        "Approximation ΔᵀMΔ",
        "The same change as the derivatives foretell it, at the same scale.",
        sketches.draw_quadratic,
    ),
    (
        "M and its ellipse",
        "The shifts that change the patch equally. A small, round ellipse pins the point down.",
        sketches.draw_ellipse,
    ),
)


class ProbeView(View):
    name, tip = "Probe", "Point anywhere to see why it is a corner, a contour or flat."
    hint = "Move the pointer over the picture. Click to hold the probe; arrow keys nudge it."

    def __init__(self, matrix: MatrixControls) -> None:
        super().__init__()
        self._matrix = matrix
        self.threshold = Slider(
            "Large eigenvalue",
            "An eigenvalue counts as large from here on, in squared grey levels per pixel.",
            [1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100],
            10,
            "λ ≥ {:g}",
        )
        self.follow = Toggle("Follow the pointer", "Off, the probe stays where you click.", True)
        self.controls = matrix.scale, matrix.k, self.threshold, self.follow
        self.probe: Probe | None = None
        self._kind = ""
        self._subject: Subject | None = None
        self.wanted: tuple[float, float] | None = None
        self.start_at: tuple[float, float] | None = None
        """Where to probe the next picture. None is its strongest corner."""

        self.picture = PictureView("Picture to probe")
        self.picture.overlay, self.picture.nudge = self._paint, self._nudge
        self.picture.hovered.connect(self._hover)
        self.picture.clicked.connect(self._click)
        self.sketches = [sketches.Sketch(*each) for each in _SKETCHES]
        self.plane = EigenPlane()
        patches, *others = (Card(sketch.accessibleName(), sketch) for sketch in self.sketches)
        cards = QWidget()
        grid = QGridLayout(cards)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(patches, 0, 0, 1, 2)
        for index, card in enumerate((*others, self.plane)):
            grid.addWidget(card, 1 + index // 2, index % 2)
            grid.setColumnStretch(index % 2, 1)
        for index, share in enumerate((4, 5, 6)):
            grid.setRowStretch(index, share)
        self.body.addWidget(row(self.picture, cards, stretch=(1, 1), spacing=8))

    def point_at(self, x: float, y: float) -> None:
        self.wanted = x, y
        self.outdated.emit()

    def job(self, subject: Subject) -> Job:
        if self._subject is not subject and (self._subject or self.start_at):
            self.wanted, self.start_at = self.start_at, None
        self._subject = subject
        wanted, scale = self.wanted, self._matrix.scale.value
        regions = Regions(self.threshold.value, self._matrix.k.value)

        def work() -> Iterator[tuple[Subject, Probe, Regions]]:
            x, y = wanted or next(iter(harris(subject.grey, 1).xy), (0, 0))
            yield subject, probe(subject.grey, x, y, scale), regions

        return work

    def take(self, result: tuple[Subject, Probe, Regions]) -> None:
        subject, self.probe, regions = result
        larger, smaller = self.probe.eigenvalues
        kind = self._kind = regions.kind(larger, smaller)
        self.picture.badge = subject.name
        self.picture.show_picture(subject.picture)
        for sketch in self.sketches:
            sketch.probe = self.probe
            sketch.update()
        self.plane.show_point((larger, smaller), regions)
        self.said.emit(
            f"{_VERDICTS[kind]}. At {self.probe.xy}, λ₁ = {larger:,.1f} and λ₂ = {smaller:,.1f}."
        )

    def facts(self) -> dict[str, str]:
        if self.probe is None:
            return {}
        larger, smaller = self.probe.eigenvalues
        return {"lambda 1": f"{larger:,.1f}", "lambda 2": f"{smaller:,.1f}", "kind": self._kind}

    def table(self) -> Iterator[Sequence[object]]:
        if found := self.probe:
            yield "dx", "dy", "auto_correlation", "quadratic"
            for (y, x), value in np.ndenumerate(found.surface):
                yield found.shifts[x], found.shifts[y], value, found.quadratic[y, x]

    def _hover(self, point: QPointF | None) -> None:
        shown = self.picture.picture
        if point is not None and self.follow.value and shown and shown.bounds.contains(point):
            self.point_at(point.x(), point.y())

    def _click(self, point: QPointF) -> None:
        self.follow.set_value(False)
        self.point_at(point.x(), point.y())

    def _nudge(self, x: int, y: int, far: bool) -> bool:
        if self.probe:
            step = 10 if far else 1
            self.point_at(self.probe.xy[0] + step * x, self.probe.xy[1] + step * y)
        return True

    def _paint(self, painter: QPainter, view: PictureView) -> None:
        if self.probe:
            (x, y), side = self.probe.xy, len(self.probe.patch)
            box = view.box_on_screen((x - side // 2, y - side // 2, side, side))
            outline(painter, box, YELLOW)
            tag(painter, box.topLeft() - QPointF(1, 3), self._kind, YELLOW)
