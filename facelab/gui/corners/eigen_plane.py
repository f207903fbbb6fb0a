"""The (λ1, λ2) plane, with its three regions and the probed point."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGraphicsPolygonItem

from facelab.corners.probe import Kind, Regions
from facelab.gui.corners.marks import polygon
from facelab.gui.theme import faded, theme
from facelab.gui.widgets.plot import Plot, from_log

_LOW, _HIGH = 0.01, 10_000.0
_ROLES: dict[Kind, str] = {"flat": "faint", "contour": "negative", "corner": "positive"}


class EigenPlane(Plot):
    def __init__(self) -> None:
        tip = "Two large eigenvalues make a corner, one a contour, and none a flat region."
        super().__init__("Eigenvalues of M", "λ₁, the larger", "λ₂", tip)
        self._areas = {kind: QGraphicsPolygonItem() for kind in _ROLES}
        self._labels = {kind: pg.TextItem(kind, anchor=(1, 1)) for kind in _ROLES}
        for item in (*self._areas.values(), *self._labels.values()):
            self.item.addItem(item)
        self.point = self.dots("", "text")
        self._regions: Regions | None = None
        span = np.log10(_LOW), np.log10(_HIGH)
        self.set_range(span, span)
        for side in ("bottom", "left"):
            self.scales[side] = from_log
            self.set_ticks(side, {-1: "0.1", 1: "10", 3: "1000"})
        theme.changed.connect(self._draw_regions)

    def show_point(self, eigenvalues: tuple[float, float], regions: Regions) -> None:
        self.point.setData(pos=np.log10(np.clip([eigenvalues], _LOW, _HIGH)))
        if regions != self._regions:
            self._regions = regions
            self._draw_regions()

    def _draw_regions(self) -> None:
        for kind, outline in (self._regions.outlines(_LOW, _HIGH) if self._regions else {}).items():
            colour, corners = getattr(theme.colours, _ROLES[kind]), np.log10(outline)
            self._areas[kind].setPolygon(polygon(corners))
            self._areas[kind].setPen(Qt.PenStyle.NoPen)
            self._areas[kind].setBrush(faded(colour, 0.22))
            self._labels[kind].setColor(colour)
            self._labels[kind].setPos(
                corners[:, 0].max(), corners[:, 1].min() + 0.5 * (kind == "corner")
            )
