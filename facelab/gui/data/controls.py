"""The Data panel's settings for training: the window, and further backgrounds."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QHBoxLayout, QSpinBox, QWidget

from facelab.gui import dialogs
from facelab.gui.widgets.basics import ElidedLabel, explain, icon_button, label
from facelab.training.data.window import propose_window


def _lay_out(parent: QWidget, *widgets: QWidget) -> QHBoxLayout:
    layout = QHBoxLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for widget in widgets:
        layout.addWidget(widget)
    return layout


class WindowSize(QWidget):
    """Follows the boxes' shape until the user changes it."""

    changed = Signal()  # by the user

    def __init__(self) -> None:
        super().__init__()
        self._proposed = 24, 24
        self.sides = QSpinBox(), QSpinBox()
        for side, name in zip(self.sides, ("width", "height"), strict=True):
            tip = f"The {name} of the detector's window. It is proposed from the boxes' shape."
            explain(side, f"Window {name}", tip)
            side.setRange(6, 128)
            side.setKeyboardTracking(False)
            side.valueChanged.connect(self._announce)
        tip = "Go back to the size that the boxes suggest."
        self._restore = icon_button("Propose a window", "auto-fix", tip, self.restore)
        widgets = label("Window"), self.sides[0], label("×"), self.sides[1], self._restore
        _lay_out(self, *widgets).setStretch(0, 1)
        self._show_proposal()

    @property
    def value(self) -> tuple[int, int]:
        return self.sides[0].value(), self.sides[1].value()

    @property
    def chosen(self) -> tuple[int, int] | None:
        return self.value if self._restore.isEnabled() else None

    def propose(
        self, sizes: Sequence[tuple[float, float]], exactly: tuple[int, int] | None
    ) -> None:
        """Samples that are already cut to a window fit `exactly` that one."""
        self._proposed = exactly or propose_window(sizes)
        self.setEnabled(not exactly)
        if not self.chosen:
            self._show_proposal()

    def restore(self) -> None:
        self._show_proposal()
        self.changed.emit()

    def _show_proposal(self) -> None:
        for side, value in zip(self.sides, self._proposed, strict=True):
            with QSignalBlocker(side):
                side.setValue(value)
        self._restore.setEnabled(False)

    def _announce(self) -> None:
        self._restore.setEnabled(True)
        self.changed.emit()


class Backgrounds(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.path: Path | None = None
        self._default = ""
        self.name = ElidedLabel(role="faint")
        tip = "Add a folder of pictures that hold no object."
        folder = icon_button("Backgrounds folder", "folder-open-outline", tip, self._ask_folder)
        tip = "Add a list of pictures that hold no object, such as bg.txt."
        listing = icon_button("Backgrounds list", "text-box-outline", tip, self._ask_list)
        tip = "Leave these backgrounds out."
        self._clear = icon_button("Remove backgrounds", "close", tip, lambda: self.choose(None))
        layout = _lay_out(self, label("Backgrounds:"), self.name, self._clear, folder, listing)
        layout.setStretch(1, 1)
        self._clear.hide()

    def start_afresh(self, default: str) -> None:
        """Backgrounds for one kind of object may well hold another, so none carry over."""
        self._default = default
        with QSignalBlocker(self):
            self.choose(None)

    def choose(self, path: Path | None) -> None:
        self.path = path
        self.name.setText(path.name if path else self._default)
        self._clear.setVisible(path is not None)
        self.changed.emit()

    def _ask_folder(self) -> None:
        if folder := dialogs.ask_folder(self, "Choose pictures that hold no object"):
            self.choose(folder)

    def _ask_list(self) -> None:
        for path in dialogs.ask_files(self, "Choose a list of backgrounds", {"Lists": [".txt"]}):
            self.choose(path)
