"""The bench's two plots: repeatability curves and information content."""

from collections.abc import Sequence

import pyqtgraph as pg

from facelab.corners.changes import Change
from facelab.corners.detectors import DETECTORS, Detector
from facelab.corners.repeatability import Information, Trial
from facelab.gui.theme import theme
from facelab.gui.widgets.plot import Plot

_LOOKS = (
    ("positive", "solid"),
    ("positive", "dotted"),
    ("third", "solid"),
    ("third", "dashed"),
    ("text", "dotted"),
    ("negative", "dashed"),
    ("negative", "solid"),
)
_LOOK_OF = dict(zip(DETECTORS, _LOOKS, strict=True))


def name_of(entry: Information) -> str:
    return entry.detector.name if entry.detector else "Random points"


class Curves(Plot):
    def __init__(self) -> None:
        tip = "The share of points that are found again. Click a curve to see its points."
        super().__init__("Repeatability", "", "share found again", tip)
        self.curves = {each: self.curve(each.name, *look) for each, look in _LOOK_OF.items()}
        self._chosen = self.dots("", "text")
        self.wrap_legend()

    def begin(self, change: Change, detectors: Sequence[Detector]) -> None:
        self.name_axis("bottom", change.axis)
        self.heading.setText(f"Repeatability: {change.name}")
        for detector, curve in self.curves.items():
            curve.setData([], [])
            self.rename(curve, detector.name * (detector in detectors))
        self._chosen.clear()
        low, high = change.amounts[0], change.amounts[-1]
        room = 0.02 * (high - low) or 0.5
        self.set_range((low - room, high + room), (0, 1.02))
        self.set_ticks("left", {share / 5: f"{20 * share}%" for share in range(6)})
        self.set_ticks("bottom", {amount: f"{amount:g}" for amount in change.amounts})

    def draw(self, trials: Sequence[Trial]) -> None:
        """The trials of one detector."""
        rates = [trial.repeats.rate for trial in trials]
        self.curves[trials[0].detector].setData([trial.amount for trial in trials], rates)

    def mark(self, trial: Trial) -> None:
        self._chosen.setData([trial.amount], [trial.repeats.rate])


class Entropies(Plot):
    def __init__(self) -> None:
        tip = (
            "The entropy of local descriptors at each detector's points in the first picture."
            " More bits mean more varied points, which are easier to tell apart."
        )
        super().__init__("Information content", "entropy, bits", "", tip)
        self._bars = pg.BarGraphItem(x0=0, y=[0], height=0.6, width=[0], pen=pg.mkPen(None))
        self.item.addItem(self._bars)
        self.item.invertY(True)
        self.entries: list[Information] = []
        theme.changed.connect(self.draw)

    def draw(self) -> None:
        if not self.entries:
            return
        roles = (_LOOK_OF[each.detector][0] if each.detector else "line" for each in self.entries)
        bits = [each.bits for each in self.entries]
        brushes = [getattr(theme.colours, role) for role in roles]
        self._bars.setOpts(y=list(range(len(bits))), width=bits, brushes=brushes)
        names = (f"{name_of(each)}  {each.bits:.1f}" for each in self.entries)
        self.set_ticks("left", dict(enumerate(names)))
        self.set_range((0, max(1.0, *bits)), (-0.6, len(bits) - 0.4))
