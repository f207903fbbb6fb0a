"""How the window keeps up: `python -m benchmarks.window [--live MINUTES]`, on a display or Xvfb.

It starts the application, uses every panel, and reports the longest pause of its event loop.
Point NUMBA_CACHE_DIR at an empty folder to include the first compilation.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from benchmarks.common import DATA

if TYPE_CHECKING:
    from facelab.gui.window import MainWindow

Script = Iterator[Callable[[], object]]
"""Yields conditions to wait for, while the event loop runs."""


def _after(seconds: float) -> Callable[[], object]:
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() > end


def _tour(window: "MainWindow") -> Script:
    for panel in window.panels:
        start = time.perf_counter()
        window.show_panel(panel)
        yield _after(0.05)
        yield lambda panel=panel: not panel.activity.busy  # type: ignore[misc]
        print(f"{panel.title} shows its result after {time.perf_counter() - start:.1f} s")
    window.show_panel(window.train)
    transport, start = window.train.transport, time.perf_counter()
    transport.set_playing(True)
    yield lambda: transport.position > 0
    print(f"The next round shows {time.perf_counter() - start:.2f} s after Play")
    yield lambda: not transport.playing
    print(f"The demonstration ends {time.perf_counter() - start:.0f} s after Play")
    yield from _live(window, 0.1)


def _live(window: "MainWindow", minutes: float) -> Script:
    """The clip in a loop, with equal time in each view."""
    from facelab.gui.detect.pipeline import Result

    panel, lags = window.detect, []
    window.open_paths([DATA / "test/clips/webcam-one-face.mkv"])
    panel.controls.loop.move_to(1)
    yield lambda: panel.source.transport.playing

    def note(result: Result) -> None:
        lags.append((time.monotonic() - result.shot.frame.time) * result.shot.origin.rate)

    panel.shown.connect(note)
    for lens in panel.lenses:
        panel.lens_choice.set_value(lens)
        yield _after(0.5)
        lags.clear()
        seconds = 60 * minutes / len(panel.lenses)
        yield _after(seconds)
        lags.sort()
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(
            f"{lens.title}: {len(lags) / seconds:.1f} frames/s; lag {lags[len(lags) // 2]:.2f} "
            f"frames, at worst {lags[-1]:.2f}; peak memory {memory} MB"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--live", type=float, metavar="MINUTES", help="only play a video")
    minutes = parser.parse_args().live
    start = time.perf_counter()
    from PySide6.QtCore import QSettings, QTimer
    from PySide6.QtWidgets import QApplication

    from facelab.gui.app import open_window

    settings = tempfile.TemporaryDirectory()
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings.name)
    application = QApplication([])
    window = open_window(application, [])
    print(f"The window appears after {time.perf_counter() - start:.2f} s")
    script = _live(window, minutes) if minutes else _tour(window)
    condition, last, pauses = _after(0), time.perf_counter(), [(0.0, "")]

    def tick() -> None:
        nonlocal condition, last
        now = time.perf_counter()
        if now - last > 0.03:
            pauses.append((now - last, f"{window.panel.title} at {now - start:.0f} s"))
        last = now
        if condition():
            condition = next(script, window.close)

    timer = QTimer(window, interval=5)
    timer.timeout.connect(tick)
    timer.start()
    application.exec()
    worst = (f"{1000 * pause:.0f} ms ({where})" for pause, where in sorted(pauses)[:-5:-1])
    print("Longest pauses:", ", ".join(worst))


if __name__ == "__main__":
    main()
