"""A pyqtgraph plot with a title, axis names and a legend, in the window's colours."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QLabel, QSizePolicy

from facelab.gui.theme import faded, theme
from facelab.gui.widgets.basics import Card, explain
from facelab.gui.widgets.text import Markup, as_html, legend_text

_STYLES = {
    "solid": Qt.PenStyle.SolidLine,
    "dashed": Qt.PenStyle.DashLine,
    "dotted": Qt.PenStyle.DotLine,
}


def from_log(drawn: Any) -> Any:
    return 10.0**drawn


def _plain(name: str) -> str:
    return QTextDocumentFragment.fromHtml(name).toPlainText() if isinstance(name, Markup) else name


class _UprightAxis(pg.AxisItem):  # type: ignore[misc]
    """Keeps every second or third label where a low plot would have them overlap."""

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        if (specs := super().generateDrawSpecs(painter)) is None:
            return None
        line, ticks, labels = specs
        gaps = np.abs(np.diff([box.center().y() for box, *_ in labels]))
        stride = math.ceil(painter.fontMetrics().ascent() / max(1, gaps.min(initial=np.inf)))
        return line, ticks, labels[:: max(1, stride)]


class Plot(Card):
    """Its items live as long as it does, and are fed new data. Colours are `Colours` fields.

    The names of series and axes are plain text, unless they are `Markup`.
    """

    clicked = Signal(float)  # the x that was clicked
    pointed = Signal(QPointF)  # its x and y

    def __init__(self, title: str, x_name: str, y_name: str, tip: str) -> None:
        self.canvas = pg.PlotWidget(enableMenu=False, axisItems={"left": _UprightAxis("left")})
        # Outside the plot, where it can never cover the data.
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText)
        self.legend.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        super().__init__(title, self.canvas, self.legend)
        explain(self, title, tip)
        self.legend.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._names = {"bottom": x_name, "left": y_name}
        self.scales: dict[str, Callable[[Any], Any]] = {}
        """For an axis that is not linear, from what is drawn to what it stands for."""
        self._series: dict[Any, tuple[str, str, str]] = {}
        self.item = self.canvas.getPlotItem()
        self.item.hideButtons()
        self.item.setMouseEnabled(False, False)
        self.item.disableAutoRange()
        self.canvas.setAntialiasing(True)
        self.canvas.setMinimumSize(120, 80)
        self.canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.canvas.scene().sigMouseClicked.connect(self._report_click)
        for side in self._names:
            axis = self.item.getAxis(side)
            axis.enableAutoSIPrefix(False)
            axis.setStyle(tickLength=3, maxTickLevel=0, maxTextLevel=0)
        # The label at the axis's very end may reach into the margin, and would be dropped.
        self.item.getAxis("bottom").setStyle(hideOverlappingLabels=12)
        self.item.layout.setContentsMargins(0, 8, 12, 2)
        theme.changed.connect(self._restyle)
        self._restyle()

    def curve(self, name: str, colour: str, style: str = "solid") -> Any:
        return self._add(pg.PlotCurveItem(antialias=True), name, colour, style)

    def bars(self, name: str, colour: str, style: str = "solid") -> Any:
        """A filled histogram. Feed it the edges and the heights."""
        item = pg.PlotCurveItem([0, 0], [0], stepMode="center", fillLevel=0)
        return self._add(item, name, colour, style)

    def marker(self, name: str, colour: str, style: str = "dashed", angle: int = 90) -> Any:
        return self._add(pg.InfiniteLine(angle=angle), name, colour, style)

    def dots(self, name: str, colour: str) -> Any:
        return self._add(pg.ScatterPlotItem(size=9), name, colour, "solid")

    def rename(self, item: Any, name: str) -> None:
        if name != self._series[item][0]:
            self._series[item] = name, *self._series[item][1:]
            self._restyle_series()

    def name_axis(self, side: str, name: str) -> None:
        self._names[side] = name
        self._restyle()

    def wrap_legend(self) -> None:
        """Let the legend take more lines, for names that are long or many."""
        self.legend.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.legend.setWordWrap(True)

    def set_range(self, x: tuple[float, float], y: tuple[float, float]) -> None:
        self.item.setRange(xRange=x, yRange=y, padding=0.015)

    def set_ticks(self, side: str, ticks: dict[float, str] | None) -> None:
        self.item.getAxis(side).setTicks(ticks and [list(ticks.items())])

    def table(self) -> Iterator[tuple[object, ...]]:
        """Every point that is drawn, under a header. A bar is given at its middle."""
        yield "series", *(_plain(self._names[side]) for side in ("bottom", "left"))
        for item, (name, *_) in self._series.items():
            xs, ys = item.getData() if hasattr(item, "getData") else (None, None)
            if item.isVisible() and xs is not None and ys is not None:
                xs = (xs[1:] + xs[:-1]) / 2 if len(xs) > len(ys) else xs
                columns = (
                    self._true(side, values) for side, values in (("bottom", xs), ("left", ys))
                )
                series = _plain(name)
                yield from ((series, x, y) for x, y in zip(*columns, strict=True))

    def _true(self, side: str, drawn: Any) -> list[float]:
        values: list[float] = self.scales.get(side, np.asarray)(np.asarray(drawn, float)).tolist()
        return values

    def _add(self, item: Any, name: str, colour: str, style: str) -> Any:
        self.item.addItem(item)
        self._series[item] = name, colour, style
        self._restyle_series()
        return item

    def _restyle(self) -> None:
        colours = theme.colours
        self.canvas.setBackground(colours.card)
        font = QApplication.font()
        font.setPointSizeF(0.88 * font.pointSizeF() * theme.boldness**0.7)
        self.legend.setFont(font)
        self.item.getAxis("bottom").setHeight(2 * QFontMetrics(font).height() + 4)
        for side, name in self._names.items():
            axis = self.item.getAxis(side)
            axis.setTickFont(font)
            axis.label.setFont(font)
            axis.setPen(colours.line, width=self.devicePixelRatioF())
            axis.setTextPen(colours.faint)
            axis.setLabel(as_html(name), color=colours.faint)
        self._restyle_series()

    def _restyle_series(self) -> None:
        colours, keys = theme.colours, []
        width = 1.6 * theme.boldness**2 * self.devicePixelRatioF()  # in the screen's own pixels
        for item, (name, role, style) in self._series.items():
            colour, dots = getattr(colours, role), isinstance(item, pg.ScatterPlotItem)
            item.setPen(pg.mkPen(colour, width=width, style=_STYLES[style]))
            if dots:
                item.setPen(None)
                item.setBrush(colour)
            elif isinstance(item, pg.PlotCurveItem) and item.opts["fillLevel"] is not None:
                item.setBrush(faded(colour, 0.28))
            if name:
                keys.append((name, colour, "●" if dots else style))
        self.legend.setText(legend_text(keys))
        self.legend.setVisible(bool(keys))

    def _report_click(self, event: Any) -> None:
        point = self.item.vb.mapSceneToView(event.scenePos())
        self.clicked.emit(point.x())
        self.pointed.emit(point)
