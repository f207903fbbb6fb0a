"""The Evaluate panel's settings."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox

from facelab.gui.detect.controls import smallest_size_slider
from facelab.gui.evaluate.model_list import ModelList
from facelab.gui.evaluate.work import Trial
from facelab.gui.widgets.basics import explain
from facelab.gui.widgets.controls import Slider, steps
from facelab.training.evaluation.matching import Tolerance


class NameBox(QComboBox):
    """A drop-down list whose names come and go."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        explain(self, name, tip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)

    def offer(self, names: Sequence[str], current: str) -> None:
        """Change the names, without a signal."""
        with QSignalBlocker(self):
            self.clear()
            self.addItems(names)
            self.setCurrentText(current)


class EvaluateControls:
    def __init__(self) -> None:
        self.kind = NameBox("Class", "The labels have several classes: choose the one to find.")
        self.kind.hide()
        self.models = ModelList()
        self.examined = NameBox("Model examined", "The model whose threshold and mistakes show.")
        self.threshold = Slider(
            "Threshold",
            "The least score that counts as a detection. Higher gives fewer false alarms and more "
            "misses. An OpenCV cascade's score is its number of neighbouring windows.",
            [0],
            0,
            "{:.2f}",
        )
        self.min_size = smallest_size_slider()
        self.max_offset = Slider(
            "Largest offset",
            "How far a detection's centre may lie from the object's, as a share of its size.",
            steps(0.05, 1, 0.05),
            Tolerance.max_offset,
            "{:.0%}",
        )
        self.max_ratio = Slider(
            "Largest size ratio",
            "How many times larger or smaller than the object a detection may be.",
            steps(1.1, 3, 0.1),
            Tolerance.max_ratio,
            "{:.1f}×",
        )
        self.advanced = self.min_size, self.max_offset, self.max_ratio

    def trial(self) -> Trial:
        tolerance = Tolerance(self.max_offset.value, self.max_ratio.value)
        return Trial(self.min_size.value or None, tolerance)
