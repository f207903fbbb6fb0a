"""Starting the application, and keeping its window responsive."""

import gc
import signal
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from facelab.files import RESOURCES
from facelab.gui.faults import FaultCatcher
from facelab.gui.remembered import recall
from facelab.gui.theme import theme
from facelab.gui.warm_up import warm_up
from facelab.gui.window import MainWindow

_LONGEST_COLLECTION = 0.004  # seconds
_WELCOME = "New here? The Lessons menu has five-minute tours, and Help says what each panel is for."


def run_window(paths: Sequence[Path]) -> int:
    application = QApplication(sys.argv[:1])
    window = open_window(application, paths)
    # Ctrl+C in the terminal closes the window in the ordinary way.
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    return application.exec()


def prepare(application: QApplication) -> None:
    application.setOrganizationName("facelab")
    application.setApplicationName("facelab")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "facelab.svg")))
    font = application.font()
    font.setPointSizeF(max(font.pointSizeF(), 9.5))
    application.setFont(font)


def open_window(application: QApplication, paths: Sequence[Path]) -> MainWindow:
    prepare(application)
    application.styleHints().colorSchemeChanged.connect(theme.apply)
    window = MainWindow()
    FaultCatcher(window, window.say)
    window.show()
    window.setFocus()  # or the first tab would wear a focus ring that nobody asked for
    application.processEvents()
    # The compiler is Python code, and would otherwise keep the GIL for 5 ms at a time from a
    # window that needs it hundreds of times to paint.
    sys.setswitchinterval(0.0002)
    _collect_garbage_here(window)
    QTimer.singleShot(0, window, partial(_begin, window, paths))
    return window


def _begin(window: MainWindow, paths: Sequence[Path]) -> None:
    """Inside the event loop, where an error leaves the window open."""
    if paths:
        window.open_paths(paths)
    else:
        window.show_panel(window.panel)
    if not paths and not recall("panel", ""):
        window.panel.banner.confirm(_WELCOME)
    _warm_up_when_idle(window)


def _warm_up_when_idle(window: MainWindow) -> None:
    """Kernels compile one at a time, so those of the panel on show must go first."""
    if window.panel.busy:
        QTimer.singleShot(100, window, partial(_warm_up_when_idle, window))
    else:
        window.compiler.submit(warm_up)


def _collect_garbage_here(window: MainWindow) -> None:
    """Collect on the GUI thread only, where Qt objects may be deleted, and in small doses.

    When a collection grows slow, what it kept is the compiler's or a model's. Freezing that keeps
    it out of later ones, which would otherwise stall the window. Its references still count.
    """

    def collect() -> None:
        start = time.thread_time()
        gc.collect()
        if time.thread_time() - start > _LONGEST_COLLECTION:
            gc.freeze()

    gc.disable()
    gc.freeze()
    timer = QTimer(window, interval=150)
    timer.timeout.connect(collect)
    timer.start()
