"""Working a new user's window from a script, and noting how long its event loop pauses."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import TypeAlias

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from facelab.gui.app import open_window
from facelab.gui.panel import Panel
from facelab.gui.window import MainWindow

Script: TypeAlias = Iterator[Callable[[], object]]
"""Yields conditions to wait for, while the event loop runs."""

_CALM = 0.08  # seconds; a panel may be between two jobs


def after(seconds: float) -> Callable[[], bool]:
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() >= end


class Settled:
    """A condition: the panel has done its work. `seconds` is how long that took."""

    def __init__(self, panel: Panel) -> None:
        self._panel, self._start, self.seconds = panel, time.perf_counter(), 0.0

    def __call__(self) -> bool:
        elapsed = time.perf_counter() - self._start
        if self._panel.busy:
            self.seconds = elapsed
        return elapsed > self.seconds + _CALM


def drive(script_for: Callable[[MainWindow], Script]) -> float:
    """Play the script to its end. Returns the longest pause of the window, in seconds."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["XDG_DATA_HOME"] = home
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
        application = QApplication([])
        window = open_window(application, [])
        script, last, longest = script_for(window), time.perf_counter(), 0.0
        condition: Callable[[], object] = after(0)
        failures: list[Exception] = []

        def tick() -> None:
            nonlocal condition, last, longest
            longest, last = max(longest, time.perf_counter() - last), time.perf_counter()
            try:
                if condition():
                    condition = next(script, window.close)
            except Exception as error:  # or the window would show it and wait for ever
                failures.append(error)
                window.close()

        timer = QTimer(window, interval=5)
        timer.timeout.connect(tick)
        timer.start()
        application.exec()
    if failures:
        raise failures[0]
    return longest
