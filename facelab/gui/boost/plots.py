"""The plots that stand beside the plane."""

import math

import numpy as np

from facelab.boosting.costs import ExponentialCost
from facelab.boosting.moment import Curve, Moment
from facelab.boosting.stumps import CutErrors
from facelab.gui.widgets.plot import Plot, from_log
from facelab.gui.widgets.text import Markup

_MOST_DRAWN = 600  # rounds; beyond that they are thinned out
_BOUND = Markup("Bound Π <i>Z</i>")


class ErrorPlot(Plot):
    def __init__(self) -> None:
        tip = "The training error stays under the bound. Click to go to a round."
        super().__init__("Error", "Round", "Share wrong", tip)
        self.scales["bottom"] = lambda drawn: np.round(from_log(drawn))
        self.wrap_legend()
        self._training, self._test = (
            self.curve("Training", "positive"),
            self.curve("Test", "negative", "dashed"),
        )
        self._bound = self.curve(_BOUND, "third", "dotted")
        self._earlier = self.curve("", "faint", "dashed")
        self._now = self.marker("", "faint", "solid")
        self._exponential = True
        self._shown: tuple[object, int] = None, 0
        self.set_ticks(
            "bottom", {math.log10(n): f"{n:,}" for n in (1, 3, 10, 30, 100, 1000, 10_000)}
        )

    def keep_test_curve(self, cost: str) -> None:
        """Leave the test error of that cost in the plot, to compare with. No name clears it."""
        self._earlier.setData(*(self._test.getData() if cost else ([], [])))
        self.rename(self._earlier, cost and f"Test, {cost.lower()} cost")

    def show_moment(self, moment: Moment) -> None:
        self._now.setValue(math.log10(moment.number))
        if self._shown == (shown := (moment.problem, len(moment.entries))):
            return
        self._shown, count = shown, shown[1]
        numbers = np.arange(1, count + 1)
        if count > _MOST_DRAWN:
            numbers = np.unique(np.geomspace(1, count, _MOST_DRAWN).round().astype(int))
        xs, entries = np.log10(numbers), [moment.entries[number - 1] for number in numbers]
        tests = [entry.test_error for entry in entries if entry.test_error is not None]
        self._training.setData(xs, np.array([entry.training_error for entry in entries]))
        self._test.setData(xs[: len(tests)], np.array(tests))
        self._bound.setData(xs, np.array([entry.bound for entry in entries]))
        self.set_range((0, max(1, xs[-1])), (0, max(0.5, entries[0].bound, *tests)))
        if self._exponential != isinstance(moment.cost, ExponentialCost):
            self._exponential = not self._exponential
            self.rename(self._bound, _BOUND if self._exponential else "Bound: mean cost")


class CutPlot(Plot):
    def __init__(self) -> None:
        tip = "The weighted error of a stump at each place. Click to put yours there."
        super().__init__("Error of every cut", "Place of the cut (%)", "Weighted error", tip)
        self._every, self._yours = (
            self.curve("This direction", "positive"),
            self.dots("Yours", "text"),
        )
        self._best = self.marker("Best of all", "third", angle=0)
        self.set_range((0, 100), (0, 0.52))

    def show_cuts(
        self, cuts: CutErrors, span: list[float], place: float, errors: tuple[float, float]
    ) -> None:
        self._every.setData(
            np.linspace(0, 100, 501), cuts.errors(np.linspace(span[0], span[1], 501))
        )
        self._yours.setData([place], [errors[0]])
        self._best.setValue(errors[1])


class MarginPlot(Plot):
    def __init__(self) -> None:
        tip = "How surely the vote is right on each training sample. Left of 0 it is wrong."
        super().__init__(
            "Margins", Markup("Margin <i>y</i> Σ <i>α h</i> / Σ <i>α</i>"), "Share", tip
        )
        self._bars, self._below = (
            self.bars("Samples", "positive"),
            self.curve("At or below", "negative"),
        )
        self._least = self.marker("Least", "third")
        self.marker("", "faint", "dotted")
        self.set_range((-1, 1), (0, 1))

    def show_margins(self, moment: Moment, bars: Curve, below: Curve) -> None:
        self._bars.setData(*bars)
        self._below.setData(*below)
        self._least.setValue(moment.margins.min())


class CostPlot(Plot):
    def __init__(self) -> None:
        tip = (
            "The samples before this round's step. The steeper the cost, the more a sample weighs."
        )
        super().__init__(
            "Cost of the margin", Markup("Margin <i>m</i> = <i>y G</i>(<i>x</i>)"), "Cost", tip
        )
        self._items = (
            self.curve(Markup("Cost <i>c</i>"), "text"),
            self.curve(Markup("Weight −<i>c</i>′"), "negative", "dashed"),
            self.dots("Samples", "positive"),
        )
        self._items[2].setSize(5)

    def show_curves(self, *curves: Curve) -> None:
        for item, curve in zip(self._items, curves, strict=True):
            item.setData(*curve)
        span = curves[0][0]
        self.set_range((span[0], span[-1]), (0, max(4, 1.2 * curves[2][1].max())))


class LinePlot(Plot):
    def __init__(self) -> None:
        tip = "The mean cost after a step along the new rule. Boosting stops at its lowest point."
        super().__init__("Line search", "Step", "Mean cost", tip)
        self._line, self._alpha = (
            self.curve("Along the new rule", "positive"),
            self.dots(Markup("<i>α</i>"), "negative"),
        )

    def show_line(self, moment: Moment, line: Curve) -> None:
        self._line.setData(*line)
        self._alpha.setData([moment.entry.alpha], [moment.entry.bound])
        low, high = line[1].min(), line[1].max()
        room = 0.12 * (high - low) or 0.1
        self.set_range((0, line[0][-1]), (low - room, high + room))
