"""Exporting the matrix, the matches and the figure."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from facelab.gui import dialogs
from facelab.gui.panel import Panel
from facelab.gui.widgets.basics import button, row
from facelab.twoview.exports import save_matches, save_matrix
from facelab.twoview.pair import Pair


class Saving:
    def __init__(self, panel: Panel, figure: QWidget) -> None:
        self._panel, self._figure = panel, figure
        self._pair: Pair | None = None
        self._buttons = (
            button("Matrix", "matrix", "Save F or H as text.", self._save_matrix),
            button("Table", "table", "Save every match as a CSV table.", self._save_matches),
            button("Figure", "image-outline", "Save this view as PNG or SVG.", self._save_figure),
        )
        for each in self._buttons:
            each.setAccessibleName(f"Export the {each.text().lower()}")
        self.buttons = row(*self._buttons, spacing=4)
        self.offer(None)

    def offer(self, pair: Pair | None, on_show: bool = True) -> None:
        """Of a view that shows something else, only the figure is offered."""
        self._pair = pair
        self.buttons.setEnabled(pair is not None)
        self._buttons[0].setEnabled(on_show and pair is not None and pair.fit.matrix is not None)
        self._buttons[1].setEnabled(on_show)

    def _save_matrix(self) -> None:
        if pair := self._pair:
            self._save(f"{pair.fit.model}.txt", {"Text": [".txt"]}, partial(save_matrix, pair=pair))

    def _save_matches(self) -> None:
        if pair := self._pair:
            self._save("matches.csv", {"CSV": [".csv"]}, partial(save_matches, pair=pair))

    def _save_figure(self) -> None:
        self._panel.save_figure(self._figure, "matches.png")

    def _save(
        self, name: str, kinds: Mapping[str, Iterable[str]], to: Callable[[Path], None]
    ) -> None:
        if path := dialogs.ask_save(self._panel, "Export", name, kinds):
            self._panel.export(path, partial(to, path))
