"""Saving what every panel shows, and bringing it back."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from facelab.errors import InputError
from facelab.gui import dialogs
from facelab.gui.classroom.director import Director, Script, apply_settings, settings_of
from facelab.gui.classroom.session_file import (
    SESSION_SUFFIX,
    PanelState,
    SavedSession,
    read_session,
    write_session,
)
from facelab.gui.jobs import Worker

if TYPE_CHECKING:
    from facelab.gui.window import MainWindow

_KINDS = {"facelab session": [SESSION_SUFFIX]}


class Sessions(QObject):
    def __init__(self, window: "MainWindow", director: Director, worker: Worker) -> None:
        super().__init__(window)
        self._window, self._director, self._worker = window, director, worker

    def ask_to_save(self) -> None:
        window = self._window
        panels = {
            panel.title: PanelState(panel.inputs(), settings_of(panel), panel.position)
            for panel in window.panels
            if panel in window.started
        }
        if path := dialogs.ask_save(window, "Save the session", "session", _KINDS):
            self._worker.enqueue(
                partial(self._save, path, SavedSession(window.panel.title, panels))
            )

    def ask_to_open(self) -> None:
        for path in dialogs.ask_files(self._window, "Open a session", _KINDS):
            self.open(path)

    def open(self, path: Path) -> None:
        def job() -> object:
            return partial(self._director.run, self._restore(path, read_session(path)))

        self._worker.enqueue(job)

    def _save(self, path: Path, session: SavedSession) -> object:
        message = f"Saved {path}."
        if outside := write_session(path, session):
            message += f" It only names {outside[0]}: to move them together, save it beside that."
        return lambda: self._window.panel.banner.confirm(message)

    def _restore(self, path: Path, session: SavedSession) -> Script:
        problems: list[str] = []
        for panel in sorted(self._window.panels, key=lambda each: each.title == session.shown):
            if (state := session.panels.get(panel.title)) is None:
                continue
            self._window.show_panel(panel)
            list(apply_settings(panel, state.settings))  # which decide how the inputs are read
            yield panel
            try:
                panel.restore(state.inputs)
            except (KeyError, TypeError, ValueError, AttributeError) as error:
                problems.append(f"{panel.title}'s inputs are damaged ({error})")
            yield panel
            problems += filter(None, [panel.banner.message])
            panel.pause()
            problems += apply_settings(panel, state.settings)
            yield panel
            if transport := panel.active_transport():
                transport.seek(max(0, state.position))
                yield panel
        if problems:
            raise InputError(f"{path.name} opened, but: {'; '.join(problems)}")
