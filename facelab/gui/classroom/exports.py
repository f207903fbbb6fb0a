"""Saving any view as a figure, any plot as numbers, and any animation as a film."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QProgressDialog, QWidget

from facelab.arrays import Image
from facelab.gui import dialogs
from facelab.gui.classroom.director import Director, Script
from facelab.gui.panel import Panel
from facelab.gui.widgets.basics import Card
from facelab.gui.widgets.painting import from_qimage
from facelab.gui.widgets.picture_view import PictureView
from facelab.gui.widgets.plot import Plot
from facelab.gui.widgets.text import as_caption
from facelab.gui.widgets.transport import Transport
from facelab.media.pixels import resize_area, shrink_to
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

    def _figure(self, view: QWidget, name: str) -> None:
        self._window.panel.save_figure(view, _file_stem(name))

    def _table(self, plot: QWidget, name: str) -> None:
        assert isinstance(plot, Plot)
        self._window.panel.save_table(plot.table(), _file_stem(name))

    def _film(self) -> None:
        panel = self._window.panel
        if (transport := panel.active_transport()) and (
            path := dialogs.ask_save(panel, "Save the animation", panel.title, _FILM_KINDS)
        ):
            self._director.run(self._shoot(panel, transport, path))

    def _shoot(self, panel: Panel, transport: Transport, path: Path) -> Script:
        """Up to the step on show, or all of them if that is the first."""
        transport.set_playing(False)
        panel.banner.hide()
        before = transport.position
        last = before or max(transport.count, _FEWEST_ROUNDS * transport.growing) - 1
        positions = np.unique(np.linspace(0, last, _MOST_FRAMES).round().astype(int)).tolist()
        frames: list[Image] = []
        # In a window of its own, or it would be filmed.
        progress = QProgressDialog("Filming the panel…", "Cancel", 0, len(positions), panel)
        progress.setWindowTitle("Save the animation")
        progress.setMinimumDuration(0)
        try:
            for done, position in enumerate(positions):
                progress.setValue(done)
                transport.seek(position)
                yield panel
                if progress.wasCanceled() or not panel.isVisible():
                    break
                frames.append(_frame_of(panel.figure_area, frames))
            else:
                panel.export(path, partial(save_animation, path, frames, _RATE))
        finally:
            progress.deleteLater()
        transport.seek(before)


def _file_stem(name: str) -> str:
    return " ".join("".join(c if c.isalnum() else " " for c in name).split())[:40]


def _frame_of(view: QWidget, earlier: list[Image]) -> Image:
    """At the size of the earlier frames, even if the window has been resized since."""
    pixels = from_qimage(view.grab().toImage())
    if not earlier:
        return shrink_to(pixels, _LONGEST_SIDE)
    height, width = earlier[0].shape[:2]
    return resize_area(pixels, width, height)
