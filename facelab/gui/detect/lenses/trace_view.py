"""One window's stages: each score against its threshold, and the features behind it."""

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QWidget

from facelab.cascade.model import Feature
from facelab.cascade.probe import Trace
from facelab.gui.widgets.basics import Card
from facelab.gui.widgets.feature_strip import FeatureStrip, Tile
from facelab.gui.widgets.painting import to_qimage
from facelab.gui.widgets.plot import Plot


class TraceView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.trace: Trace | None = None
        self.stage = 0
        tip = "Above zero, a stage says yes. Click a stage to see its features."
        self.plot = Plot("Score less threshold (click a stage)", "stage", "margin", tip)
        self.bars = (
            self.plot.bars("yes", "positive"),
            self.plot.bars("no", "negative"),
            self.plot.bars("never asked", "line"),
        )
        self._chosen = self.plot.dots("", "text")
        self.plot.clicked.connect(lambda x: self.show_stage(round(x) - 1))
        tip = "The stage's features on this window, each with its vote. Click one to enlarge it."
        self.features = FeatureStrip("The stage's features", tip, 48, wrap=True)
        self.card = Card("", self.features)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.card, 1)

    @property
    def feature(self) -> Feature | None:
        """The one that the user has clicked."""
        index = self.features.currentIndex().row()
        return self.features.tile(index).feature if index >= 0 else None

    def show_trace(self, trace: Trace, keep_stage: bool = False) -> None:
        same_model = self.trace is not None and self.trace.cascade is trace.cascade
        self.trace = trace
        margins = trace.scores - trace.thresholds
        stages = np.arange(len(margins))
        last = trace.stages_passed if trace.has_contrast else -1
        edges = np.repeat(stages + 1, 2) + np.tile([-0.4, 0.4], len(stages))
        for bars, shown in zip(
            self.bars, (stages < last, stages == last, stages > last), strict=True
        ):
            own_edges = edges[np.repeat(shown, 2)]
            heights = np.stack([margins[shown], np.zeros(shown.sum())], axis=1).ravel()[:-1]
            bars.setData(*((own_edges, heights) if shown.any() else ([0, 0], [0])))
        # The stages that were never asked must not squash those that were.
        reach = 1.15 * max(1e-3, np.abs(margins[: max(last, 0) + 1]).max())
        low, high = np.clip([margins.min(), margins.max()], -reach, reach)
        self.plot.set_range((0.4, len(stages) + 0.6), (min(low, -reach / 4), max(high, reach / 4)))
        self.show_stage(
            self.stage if keep_stage and same_model else last, keep_stage and same_model
        )

    def show_stage(self, index: int, keep_feature: bool = False) -> None:
        if (trace := self.trace) is None:
            return
        self.stage = index = min(max(index, 0), len(trace.scores) - 1)
        self._chosen.setData([index + 1], [0])
        trees, votes = trace.cascade.stages[index].trees, trace.votes[index]
        self.card.heading.setText(
            f"Stage {index + 1}, {len(trees)} features: score {trace.scores[index]:.2f}, "
            f"needs {trace.thresholds[index]:.2f}"
        )
        patch = to_qimage(trace.patch)

        def tile(k: int) -> Tile:
            more = " (the first question of a tree)" * (len(trees[k]) > 1)
            tip = f"Feature {k + 1}{more} votes {votes[k]:+.3f}"
            colour = "positive" if votes[k] >= np.mean(trees[k][-1].votes) else "negative"
            return Tile(
                trees[k][0].feature, patch, f"{votes[k]:+.2f}", tip, colour, trace.cascade.lbp
            )

        current = self.features.currentIndex().row() if keep_feature else -1
        self.features.show_tiles(len(trees), tile, current)
