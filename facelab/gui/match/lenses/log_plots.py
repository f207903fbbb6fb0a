"""Plots of residuals, which span too many powers of ten for a linear axis."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats
from facelab.gui.widgets.plot import Plot, from_log

SPAN = -2.0, 3.0  # powers of ten
TICKS = {float(power): f"{10.0**power:g}" for power in range(-2, 4)}
_EDGES = np.linspace(*SPAN, 51)


def on_log_axis(pixels: ArrayLike) -> Floats:
    """What lies beyond the axis stands at its end."""
    return np.asarray(np.log10(np.clip(pixels, *np.power(10, SPAN))))


class ResidualHistogram(Plot):
    def __init__(self, title: str, tip: str, *series: tuple[str, str, str]) -> None:
        """Each series is a name, a colour and a line style."""
        super().__init__(title, "residual (working pixels)", "matches", tip)
        self.series: list[Any] = [self.bars(*each) for each in series]
        self._threshold = self.marker("threshold", "text", "dotted")
        self.set_ticks("bottom", TICKS)
        self.scales["bottom"] = from_log

    def show_residuals(self, threshold: float, *residuals: Floats) -> None:
        heights = [np.histogram(on_log_axis(each), _EDGES)[0] for each in residuals]
        for bars, counts in zip(self.series, heights, strict=True):
            bars.setData(_EDGES, counts)
        self._threshold.setValue(float(on_log_axis(threshold)))
        self.set_range(SPAN, (0, 1.05 * max(1, np.max(heights))))
