"""Saving any view as a figure, any plot as numbers, and any animation as a film."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from facelab.arrays import Image
from facelab.faces.tables import csv_line
from facelab.files import write_text
from facelab.gui import dialogs
from facelab.gui.classroom.director import Director, Script
from facelab.gui.panel import Panel
from facelab.gui.widgets.basics import Card
from facelab.gui.widgets.export import FIGURE_KINDS, figure_writer
from facelab.gui.widgets.painting import from_qimage
from facelab.gui.widgets.picture_view import PictureView
from facelab.gui.widgets.plot import Plot
from facelab.gui.widgets.text import as_caption
from facelab.gui.widgets.transport import Transport
from facelab.media.pixels import shrink_to
from facelab.media.recording import save_animation

if TYPE_CHECKING:
    from facelab.gui.window import MainWindow

_FILM_KINDS = {"Animated GIF": [".gif"], "Video": [".mp4"]}
_MOST_FRAMES, _FEWEST_ROUNDS, _RATE, _LONGEST_SIDE = 100, 20, 5, 1280


class Exports(QObject):
    def __init__(self, window: "MainWindow", director: Director) -> None:
        super().__init__(window)
        self._window, self._director = window, director

    def fill(self, menu: QMenu) -> None:
        """List what the panel on show has to export."""
        panel = self._window.panel
        menu.clear()
        menu.addAction("The whole panel…", partial(self._figure, panel.figure_area, panel.title))
        film = menu.addAction("The animation, as GIF or video…", self._film)
        film.setEnabled(panel.active_transport() is not None)
        views = [w for w in panel.findChildren(QWidget) if isinstance(w, Card | PictureView)]
        for heading, kind, export in (
            ("As PNG or SVG", QWidget, self._figure),
            ("Data, as CSV", Plot, self._table),
        ):
            submenu = menu.addMenu(heading)
            for view in views:
                name = view.accessibleName() or getattr(view, "heading", panel.caption).text()
                if view.isVisible() and isinstance(view, kind):
                    submenu.addAction(f"{as_caption(name)}…", partial(export, view, name))
            submenu.setEnabled(not submenu.isEmpty())

    def _ask(self, name: str, kinds: dict[str, list[str]]) -> Path | None:
        stem = "".join(c if c.isalnum() else " " for c in name).strip()[:40]
        return dialogs.ask_save(self._window, "Export", stem, kinds)

    def _figure(self, view: QWidget, name: str) -> None:
        if path := self._ask(name, {kind: list(s) for kind, s in FIGURE_KINDS.items()}):
            self._window.panel.export(path, figure_writer(view, path))

    def _table(self, plot: QWidget, name: str) -> None:
        assert isinstance(plot, Plot)
        if path := self._ask(name, {"CSV table": [".csv"]}):
            rows = list(plot.table())
            self._window.panel.export(path, lambda: write_text(path, "".join(map(csv_line, rows))))

    def _film(self) -> None:
        panel = self._window.panel
        if (transport := panel.active_transport()) and (
            path := self._ask(panel.title, _FILM_KINDS)
        ):
            self._director.run(self._shoot(panel, transport, path))

    def _shoot(self, panel: Panel, transport: Transport, path: Path) -> Script:
        """Up to the step on show, or all of them if that is the first."""
        transport.set_playing(False)
        panel.banner.hide()
        before = transport.position
        last = before or max(transport.count, _FEWEST_ROUNDS * transport.growing) - 1
        frames: list[Image] = []
        for position in np.unique(np.linspace(0, last, _MOST_FRAMES).round().astype(int)).tolist():
            transport.seek(position)
            yield panel
            if not panel.isVisible():
                return  # leaving the panel is how it is cancelled
            frames.append(shrink_to(from_qimage(panel.figure_area.grab().toImage()), _LONGEST_SIDE))
        transport.seek(before)
        self._window.panel.export(path, partial(save_animation, path, frames, _RATE))
