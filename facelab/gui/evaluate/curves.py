"""The ROC and precision-recall plots."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from facelab.arrays import Floats, Ints
from facelab.gui.detect.models import Model
from facelab.gui.widgets.plot import Plot, from_log
from facelab.training.evaluation.curve import Counts, Curve

_LOOKS = (
    ("positive", "solid"),
    ("negative", "dashed"),
    ("third", "dotted"),
    ("text", "dashed"),
    ("faint", "solid"),
)
MOST_CURVES = len(_LOOKS)
_MOST_POINTS = 400
_NAME_WIDTH = 190  # pixels
_PERCENTS = {share: f"{share:.0%}" for share in (0.0, 0.25, 0.5, 0.75, 1.0)}
_TIP = "Click a curve to move the threshold there."


class _Drawn(NamedTuple):
    model: Model
    thresholds: Floats
    points: dict[Plot, Floats]  # (n, 2) in each plot


def _spread(false_alarms: int | Ints) -> Floats:
    """A logarithmic axis that has a place for 0."""
    return np.log10(np.add(false_alarms, 1.0))


class Curves(QWidget):
    picked = Signal(object, float)  # a model, and a threshold on its curve

    def __init__(self) -> None:
        super().__init__()
        self.roc = Plot(
            "ROC",
            "false alarms in all the pictures",
            "objects found",
            f"What each threshold finds, and its cost. Up and left is better. {_TIP}",
        )
        self.precision = Plot(
            "Precision and recall",
            "recall: objects found",
            "precision",
            "Precision is the share of the detections that is right, and AP is its average along "
            f"the curve. Up and right is better. {_TIP}",
        )
        plots = self.roc, self.precision
        self._lines = {plot: [plot.curve("", *look) for look in _LOOKS] for plot in plots}
        self._dots = {plot: plot.dots("threshold", "text") for plot in plots}
        self._drawn: list[_Drawn] = []
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        for plot in plots:
            layout.addWidget(plot, 1)
            plot.wrap_legend()
            plot.set_ticks("left", _PERCENTS)
            plot.pointed.connect(lambda point, plot=plot: self._pick(plot, point))
        self.precision.set_ticks("bottom", _PERCENTS)
        self.roc.scales["bottom"] = lambda drawn: np.rint(from_log(drawn) - 1)
        self.precision.set_range((-0.02, 1.04), (0, 1.03))
        self.show_curves([])

    def show_curves(self, curves: Sequence[tuple[Model, Curve]]) -> None:
        most = max([10, *(int(curve.false_alarms[-1]) for _, curve in curves)])
        reach = float(_spread(most))
        self._drawn = []
        for slot, (model, curve) in enumerate(curves):
            corners = curve.corners(_MOST_POINTS)
            places = self._places(curve.false_alarms, curve.rates, curve.precisions)
            points = {plot: xy[corners] for plot, xy in places.items()}
            self._drawn.append(_Drawn(model, curve.thresholds[corners], points))
            # On to the edge, or a model with no false alarm would have no curve to see.
            lines = points | {self.roc: np.vstack([points[self.roc], (reach, curve.rates[-1])])}
            name = self.fontMetrics().elidedText(
                model.name, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH
            )
            for plot, note in (
                (self.roc, ""),
                (self.precision, f", AP {curve.average_precision:.3f}"),
            ):
                self._lines[plot][slot].setData(*lines[plot].T)
                plot.rename(self._lines[plot][slot], name + note)
        for plot, items in self._lines.items():
            for line in items[len(curves) :]:
                line.setData([], [])
                plot.rename(line, "")
        marks = (0, 1, 3, 10, 30, 100, 300) if most < 1000 else (0, *(10**n for n in range(1, 8)))
        self.roc.set_ticks("bottom", {float(_spread(n)): f"{n:,}" for n in marks})
        self.roc.set_range((-0.02 * reach, 1.03 * reach), (0, 1.03))

    def mark(self, counts: Counts | None) -> None:
        places = counts and self._places(counts.false_alarms, counts.rate, counts.precision)
        for plot, dot in self._dots.items():
            dot.setData(pos=places[plot] if places else np.empty((0, 2)))

    def _places(
        self, false_alarms: int | Ints, rate: float | Floats, precision: float | Floats
    ) -> dict[Plot, Floats]:
        return {
            self.roc: np.column_stack([_spread(false_alarms), rate]),
            self.precision: np.column_stack([rate, precision]),
        }

    def _pick(self, plot: Plot, point: QPointF) -> None:
        """The nearest point on the screen, less the first of each curve, which keeps nothing."""
        pixel = plot.item.vb.viewPixelSize()
        choices = [
            (float(np.hypot(*(xy - point.toTuple()) / pixel)), drawn.model, float(threshold))
            for drawn in self._drawn
            for xy, threshold in zip(drawn.points[plot][1:], drawn.thresholds[1:], strict=True)
        ]
        if choices:
            self.picked.emit(*min(choices, key=lambda choice: choice[0])[1:])
