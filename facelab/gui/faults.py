"""Errors that nothing caught: one dialog with details to copy, while the window lives on."""

import platform
import sys
import threading
import time
import traceback
from collections.abc import Callable
from importlib.metadata import version
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QVBoxLayout, QWidget

from facelab.gui.jobs import plain_message
from facelab.gui.widgets.basics import button, label, row

_QUIET = 60.0  # seconds without a fault, after which it counts as news again
_MOST_LISTED = 10
_ADVICE = (
    "This is a fault in facelab, not in your files. You can carry on, but the last action may "
    "not have taken effect. Please report it with these details; nothing is sent by itself."
)


class FaultDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Unexpected error")
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("Details")
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        copy = button("Copy the details", "content-copy", "Copy them for a report.", self._copy)
        close = button("Carry on", "check", "Go back to the window.", self.accept, primary=True)
        close.setDefault(True)
        layout = QVBoxLayout(self)
        layout.setSpacing(10)
        layout.addWidget(label("Something went wrong", "title"))
        layout.addWidget(label(_ADVICE, wrap=True))
        layout.addWidget(self.details, 1)
        layout.addWidget(row(QWidget(), copy, close, stretch=(1,)))
        self.resize(720, 420)
        self._listed = 0

    def add(self, details: str) -> None:
        """Open on these details or, if open already, list them under the earlier ones."""
        if self.isHidden():
            self._listed = 0
            self.details.setPlainText(
                f"facelab {version('facelab')}, Python {platform.python_version()}, "
                f"Qt {qVersion()}, {platform.platform()}"
            )
        if self._listed < _MOST_LISTED:
            self._listed += 1
            self.details.appendPlainText(f"\n{details.rstrip()}")
        self.show()

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.details.toPlainText())


class FaultCatcher(QObject):
    """Takes over Python's hooks for uncaught errors, which Qt's slots and events also reach."""

    # Queued, because the error may come from any thread, or from the middle of painting.
    _faulted = Signal(str)
    _refused = Signal(str)

    def __init__(self, window: QWidget, say: Callable[[str], None]) -> None:
        """`say` gets the errors that are no fault of ours, such as bad input."""
        super().__init__(window)
        self._window, self._say = window, say
        self._last_seen: dict[object, float] = {}
        self.dialog: FaultDialog | None = None
        self._faulted.connect(self._show, Qt.ConnectionType.QueuedConnection)
        self._refused.connect(self._tell, Qt.ConnectionType.QueuedConnection)
        sys.excepthook = self._catch
        threading.excepthook = self._catch_on_thread

    def _catch_on_thread(self, hooked: threading.ExceptHookArgs) -> None:
        if isinstance(hooked.exc_value, Exception):
            self._catch(hooked.exc_type, hooked.exc_value, hooked.exc_traceback)

    def _catch(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if message := plain_message(error):
            self._refused.emit(message)
            return
        # A fault in painting comes back with every frame, and when its dialog closes.
        lines = [(frame.f_code, line) for frame, line in traceback.walk_tb(trace)]
        place, now = (kind, *lines[-1:]), time.monotonic()
        is_news = place not in self._last_seen or now - self._last_seen[place] > _QUIET
        self._last_seen[place] = now
        if is_news:
            sys.__excepthook__(kind, error, trace)
            self._faulted.emit("".join(traceback.format_exception(kind, error, trace)))

    def _show(self, details: str) -> None:
        self.dialog = self.dialog or FaultDialog(self._window)
        self.dialog.add(details)

    def _tell(self, message: str) -> None:
        self._say(message)
