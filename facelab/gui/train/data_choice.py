"""Choosing what the Train panel learns from."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from facelab.gui import dialogs
from facelab.gui.widgets.basics import ElidedLabel, button, explain, label, row
from facelab.training.data.source import DataSource

_ROLES = {
    "Objects": "A folder of crops of your object, or of pictures labelled in the Data panel.",
    "Backgrounds": "A folder of pictures that show no such object.",
}
_ANSWERS = {
    "Yes faces": "A folder of photographs or crops of faces that have the attribute.",
    "No faces": "A folder of faces that do not have it.",
}


class DataChoice(QWidget):
    chosen = Signal(object)  # a DataSource, or None for the built-in faces
    run_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.source: DataSource | None = None
        self.waiting_mistakes: tuple[Path, ...] = ()
        """To be added to the next objects that are chosen."""
        self._roles = _ROLES
        self._other_source: DataSource | None = None
        self.summary, self._names = label(role="faint", wrap=True), ElidedLabel()
        self.buttons = [
            button(f"{role}…", "folder-outline", tip, partial(self.ask, index))
            for index, (role, tip) in enumerate(_ROLES.items())
        ]
        tip = "Go back to the built-in faces."
        built_in = button("Built-in", "face-man-outline", tip, lambda: self.choose(None))
        tip = "Replay a saved run, from the window or the command line, or carry it on."
        run = button("Open a run…", "history", tip, self.run_wanted.emit)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(5)
        for widget in (self._names, self.summary, row(*self.buttons), row(built_in, run)):
            layout.addWidget(widget)

    def use_for(self, attribute: bool) -> bool:
        """Detectors and attributes each keep their own folders. Returns whether that switched."""
        roles = _ANSWERS if attribute else _ROLES
        if roles is self._roles:
            return False
        self._roles, source, self._other_source = roles, self._other_source, self.source
        self.show_source(source)
        for each, (role, tip) in zip(self.buttons, roles.items(), strict=True):
            each.setText(f"{role}…")
            explain(each, role, tip)
        return True

    def show_source(self, source: DataSource | None) -> None:
        self.source = source
        paths = (*source.positives, *source.negatives) if source else ()
        names = [path.name for path in paths] + ["mistakes"] * bool(source and source.mistakes)
        self._names.setText(" + ".join(names) or "Built-in faces")

    def choose(self, source: DataSource | None) -> None:
        if source and self.waiting_mistakes and self._roles is _ROLES:
            source, self.waiting_mistakes = replace(source, mistakes=self.waiting_mistakes), ()
        self.show_source(source)
        self.chosen.emit(source)

    def ask(self, role: int) -> None:
        if folder := dialogs.ask_folder(
            self, f"Choose the folder of {list(self._roles)[role].lower()}"
        ):
            self.take([folder], self.buttons[role])

    def take(self, paths: Sequence[Path], target: QWidget | None) -> None:
        """Two are objects and backgrounds. One is what it was dropped on, or what is missing."""
        objects, backgrounds = (
            (self.source.positives, self.source.negatives) if self.source else ((), ())
        )
        if len(paths) > 1:
            objects, backgrounds = tuple(paths[:1]), tuple(paths[1:])
        elif target is self.buttons[1] or (
            target not in self.buttons and objects and not backgrounds
        ):
            backgrounds = tuple(paths)
        else:
            objects = tuple(paths)
        if self.source and objects == self.source.positives:  # its class and window still hold
            self.choose(replace(self.source, negatives=backgrounds))
        else:
            self.choose(DataSource(objects, backgrounds))
