"""The six views of one round of boosting, and the strip of features so far."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from facelab.arrays import Floats, Image
from facelab.cascade.features import kind_of
from facelab.gui.train.confusion import ConfusionMatrix
from facelab.gui.train.pictures import FeatureView, HeaviestView, MinedView
from facelab.gui.widgets.basics import Card, row
from facelab.gui.widgets.feature_strip import FeatureStrip, Tile
from facelab.gui.widgets.painting import to_qimage
from facelab.gui.widgets.plot import Plot, from_log
from facelab.gui.widgets.text import Markup
from facelab.training.report import RoundReport

_RAREST_ALARM = 1e-3  # the left end of the ROC curve's axis
_MOST_POINTS = 400


class Board(QWidget):
    round_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._names = "faces", "non-faces"
        self.feature, self.heaviest = FeatureView(), HeaviestView()
        self.numbers = QLabel(textFormat=Qt.TextFormat.RichText)
        self.numbers.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.numbers.setProperty("role", "caption")
        self.numbers.setAccessibleName("Weighted error and vote")
        self.feature_card = Card("Chosen feature", self.feature, self.numbers)
        self._build_plots()
        self.strip = FeatureStrip("Features so far", "Click a feature to go to its round.", 44)
        self.strip.chosen.connect(self.round_chosen)
        self.errors.clicked.connect(lambda x: self.round_chosen.emit(max(0, round(x) - 1)))
        self.strip_card = Card("Features so far", self.strip)
        self.mined = MinedView()
        self.mined_card = Card("Hard negatives", self.mined)
        self.confusion = ConfusionMatrix()
        self.confusion_card = Card("Validation faces", self.confusion)

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(8)
        top = self.feature_card, self.responses, self.errors
        bottom = Card("Heaviest samples", self.heaviest), self.weights, self.roc
        for line, cards in enumerate((top, bottom)):
            grid.setRowStretch(line, 1)
            for column, card in enumerate(cards):
                grid.addWidget(card, line, column)
                grid.setColumnStretch(column, 3 if column else 2)
        grid.addWidget(
            row(
                self.mined_card, self.confusion_card, self.strip_card, stretch=(1, 1, 3), spacing=8
            ),
            2,
            0,
            1,
            3,
        )

    def _build_plots(self) -> None:
        tip = "The feature's values, each sample counted by its weight. The threshold parts them."
        self.responses = plot = Plot("Its response", "feature value", "weight", tip)
        self._responses = plot.bars("faces", "positive"), plot.bars("others", "negative", "dashed")
        self.threshold = plot.marker("threshold", "text", "dotted")

        tip = "Samples that the vote gets wrong grow heavier, and the others lighter."
        self.weights = plot = Plot("Weights after the round", "weight ÷ mean", "share", tip)
        self._weights = plot.bars("faces", "positive"), plot.bars("others", "negative", "dashed")
        plot.scales["bottom"] = from_log
        plot.set_ticks("bottom", {-4: "≤10⁻⁴", -2: "0.01", 0: "1", 2: "100"})

        tip = (
            "The error of the whole vote. In a cascade it leaps at each stage, whose negatives "
            "are those that fooled the last. Click to go to a round."
        )
        self.errors = plot = Plot("Error", "round", "error", tip)
        self.error_curves = {
            "training_error": plot.curve("training", "positive"),
            "validation_error": plot.curve("validation", "negative", "dashed"),
            "bound": plot.curve(Markup("bound ∏ <i>Z</i>"), "third", "dotted"),
        }
        self._now = plot.dots("", "text")

        tip = "What each threshold on the vote would find and let through, on unseen samples."
        self.roc = plot = Plot("ROC curve, validation", "false alarm rate", "hit rate", tip)
        self.roc_curve = plot.curve("any threshold", "positive")
        self._operating = plot.dots("in use", "negative")
        plot.scales["bottom"] = from_log
        plot.set_ticks("bottom", {-3: "≤.001", -2: "0.01", -1: "0.1", 0: "1"})
        plot.set_range((np.log10(_RAREST_ALARM) - 0.3, 0.05), (0, 1.03))

    def show_data(self, mean_object: Image, names: tuple[str, str]) -> None:
        self._names = names
        for plot, items in (self.responses, self._responses), (self.weights, self._weights):
            for item, name in zip(items, self._names, strict=True):
                plot.rename(item, name)
        self.feature.backdrop, self.feature.feature = to_qimage(mean_object), None
        self.feature.update()

    def show_round(self, rounds: Sequence[RoundReport], index: int) -> None:
        now, backdrop = rounds[index], self.feature.backdrop
        settings = now.model.settings
        self.feature.feature, self.feature.lbp = now.node.feature, settings.features == "lbp"
        self.feature_card.heading.setText(
            f"Feature {index + 1:,}" if settings.depth == 1 else f"Root of tree {index + 1:,}"
        )
        self.numbers.setText(f"<i>ε</i> = {now.error:.3f} &nbsp; <i>α</i> = {now.alpha:.3f}")
        self.numbers.setToolTip(
            "<p><i>ε</i> is the weight of the samples that the feature gets wrong. "
            + (
                "In this method each answer has its own real vote, so <i>α</i> is fixed.</p>"
                if settings.method != "discrete"
                else "Its vote counts <i>α</i> = ½ ln((1 − <i>ε</i>) / <i>ε</i>).</p>"
            )
        )
        self.heaviest.groups = [
            (self._names[0].capitalize(), "positive", now.heaviest_objects),
            (self._names[1].capitalize(), "negative", now.heaviest_backgrounds),
        ]
        self.feature.update()
        self.heaviest.update()
        self._show_histograms(now)
        self._show_errors(rounds[: index + 1])
        self.roc_curve.setData(_on_log_axis(now.roc.false_alarm_rates), now.roc.hit_rates)
        alarms = _on_log_axis([now.validation_false_alarm_rate])
        self._operating.setData(alarms, [now.validation_hit_rate])

        def tile(k: int) -> Tile:
            past = rounds[k]
            stage = f" in stage {len(past.model.stages)}" * settings.cascade
            kind = kind_of(past.node.feature, self.feature.lbp)
            tip = f"Round {k + 1}{stage}: {kind}, ε = {past.error:.3f}"
            return Tile(past.node.feature, backdrop, f"{k + 1}", tip, lbp=self.feature.lbp)

        self.strip.show_tiles(len(rounds), tile, index)

    def _show_histograms(self, now: RoundReport) -> None:
        for plot, items, (edges, *heights) in (
            (self.responses, self._responses, now.responses),
            (self.weights, self._weights, now.weights),
        ):
            for item, height in zip(items, heights, strict=True):
                item.setData(edges, height)
            margin = 0.06 * (edges[-1] - edges[0])
            plot.set_range((edges[0] - margin, edges[-1]), (0, 1.05 * np.max(heights)))
        self.threshold.setValue(now.node.threshold)
        self.threshold.setVisible(not self.feature.lbp)  # LBP asks for a set of codes instead

    def _show_errors(self, rounds: Sequence[RoundReport]) -> None:
        shown = np.unique(np.linspace(0, len(rounds) - 1, _MOST_POINTS).round().astype(int))
        for name, curve in self.error_curves.items():
            curve.setData(shown + 1, [min(1.1, getattr(rounds[k], name)) for k in shown])
        self._now.setData([len(rounds)], [rounds[-1].training_error])
        self.errors.set_range((0, max(10, 1.04 * len(rounds))), (0, 0.8))


def _on_log_axis(rates: Sequence[float] | Floats) -> Floats:
    return np.log10(np.maximum(rates, _RAREST_ALARM))
