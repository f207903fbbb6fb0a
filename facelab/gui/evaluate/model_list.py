"""The models on offer, of which a few are ticked."""

from itertools import count

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy

from facelab.gui.detect.models import Model, installed_models
from facelab.gui.evaluate.curves import MOST_CURVES
from facelab.gui.widgets.basics import explain

_TICKED_AT_FIRST = ("frontal", "OpenCV frontalface_default")
_ROWS = 5


class ModelList(QListWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        tip = f"Tick up to {MOST_CURVES} models to compare. One more unticks the oldest."
        explain(self, "Models", tip)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        # The style's own empty box cannot be seen in the dark.
        self.setStyleSheet("::indicator:unchecked { border: 1px solid gray; margin: 1px; }")
        self._models: list[Model] = []
        self.ticked: list[Model] = []
        """In the order in which they were ticked."""
        for model in sorted(installed_models(), key=lambda m: m.name not in _TICKED_AT_FIRST):
            self._insert(self.count(), model)
        self.setFixedHeight(_ROWS * self.sizeHintForRow(0) + 2 * self.frameWidth())
        self.itemChanged.connect(self._follow)
        for model in self._models:
            self.tick(model, model.name in _TICKED_AT_FIRST)

    def add(self, model: Model) -> None:
        """Put it first and tick it, under a name of its own, so that versions can be compared."""
        names = {other.name for other in self._models}
        choices = (model.name + f" ({n})" * (n > 1) for n in count(1))
        model.name = next(name for name in choices if name not in names)
        self._insert(0, model)
        self.scrollToTop()
        self.tick(model, True)

    def tick(self, model: Model, on: bool) -> None:
        state = Qt.CheckState.Checked if on else Qt.CheckState.Unchecked
        self.item(self._models.index(model)).setCheckState(state)

    def tick_only(self, installed_names: list[str]) -> None:
        for model in self._models:
            self.tick(model, model.name in installed_names and not model.is_own)

    def untick_installed(self) -> None:
        for model in self.ticked:
            self.tick(model, model.is_own)

    def _insert(self, row: int, model: Model) -> None:
        item = QListWidgetItem(model.name)
        item.setCheckState(Qt.CheckState.Unchecked)
        self._models.insert(row, model)
        self.insertItem(row, item)

    def _follow(self, item: QListWidgetItem) -> None:
        model = self._models[self.row(item)]
        self.ticked = [other for other in self.ticked if other is not model]
        if item.checkState() == Qt.CheckState.Checked:
            self.ticked.append(model)
        if len(self.ticked) > MOST_CURVES:
            with QSignalBlocker(self):
                self.tick(self.ticked.pop(0), False)
        self.changed.emit()
