"""How the window keeps up: `python -m benchmarks.window [--live MINUTES]`, on a display or Xvfb."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import DATA, Row, print_table
from benchmarks.driving import Script, Settled, after, drive
from facelab.gui.detect.pipeline import Result
from facelab.gui.panel import Panel
from facelab.gui.window import MainWindow


def _tour(seconds: dict[str, float], launched: float, window: MainWindow) -> Script:
    seconds["the window appears"] = time.time() - launched
    yield Settled(window.panel)
    seconds[f"{window.panel.title}, the first panel, is usable"] = time.time() - launched
    for panel in window.panels:
        if panel not in window.started:
            settled = Settled(panel)
            window.show_panel(panel)
            yield settled
            seconds[f"{panel.title} shows its result, from the click"] = settled.seconds
    window.show_panel(window.train)
    transport, start = window.train.transport, time.perf_counter()
    transport.set_playing(True)
    yield lambda: transport.position > 0
    seconds["Train's next round, from Play"] = time.perf_counter() - start
    yield lambda: not transport.playing
    seconds["Train's demonstration, at its usual pace"] = time.perf_counter() - start


def _report_tour(launched: float) -> None:
    seconds: dict[str, float] = {}
    seconds["the longest pause"] = drive(partial(_tour, seconds, launched))
    print(json.dumps(seconds))


def _launches() -> Iterator[Row]:
    """Two, which share a new kernel cache and a new cache of practice scenes."""
    with tempfile.TemporaryDirectory() as cache:
        settings = os.environ | {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache}
        program = [sys.executable, "-m", __spec__.name, "--launched"]
        first, later = (
            json.loads(subprocess.check_output([*program, str(time.time())], env=settings))
            for _ in range(2)
        )
    return ((name, f"{first[name]:.2f}", f"{later[name]:.2f}") for name in first)


def _openings(window: MainWindow, work: Path, times: int) -> list[tuple[Panel, str, list[Path]]]:
    # Late, so that a launch is timed without them.
    from sklearn.datasets import make_hastie_10_2

    from benchmarks.inputs import MEGAPIXELS, PICTURES, labelled_folder, photographs

    (work := work / str(times)).mkdir()
    pair, size = photographs(work, times * MEGAPIXELS), f"{MEGAPIXELS} MP"
    table = np.column_stack(make_hastie_10_2(10_000 * times, random_state=0))
    np.savetxt(work / "table.csv", table, "%.4g", ",", header=",".join("abcdefghijy"), comments="")
    few = labelled_folder(work / "few", PICTURES * times)
    return [
        (window.corners, size, pair[:1]),
        (window.match, size, pair),
        (window.boost, "10,000 rows", [work / "table.csv"]),
        (window.data, "2,000 pictures", [labelled_folder(work / "many", 2000 * times)]),
        (window.evaluate, f"{PICTURES} pictures", [few]),
        (window.detect, size, pair[:1]),
    ]


def _sizes(rows: list[Row], work: Path, window: MainWindow) -> Script:
    usual, large = (_openings(window, work, times) for times in (1, 10))
    for (panel, size, paths), (*_, more) in zip(usual, large, strict=True):
        window.show_panel(panel)
        yield Settled(panel)
        panel.banner.hide()
        seconds = []
        for each in (paths, more):
            settled = Settled(panel)
            panel.open_paths(each)
            yield settled
            if panel.banner.message:
                raise RuntimeError(panel.banner.message)
            seconds.append(f"{settled.seconds:.2f}")
        rows.append((panel.title, size, *seconds))


def _live(rows: list[Row], minutes: float, window: MainWindow) -> Script:
    """The clip in a loop, with equal time in each view."""
    import resource  # which Windows lacks

    panel, lags = window.detect, []
    window.open_paths([DATA / "test/clips/webcam-one-face.mkv"])
    panel.controls.loop.move_to(1)
    yield lambda: panel.source.transport.playing

    def note(result: Result) -> None:
        lags.append((time.monotonic() - result.shot.frame.time) * result.shot.origin.rate)

    panel.shown.connect(note)
    for lens in panel.viewer.lenses:
        panel.viewer.choice.set_value(lens)
        yield after(0.5)
        lags.clear()
        seconds = 60 * minutes / len(panel.viewer.lenses)
        yield after(seconds)
        lag = (f"{frames:.2f}" for frames in np.quantile(lags, [0.5, 0.99, 1]))
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        rows.append((lens.title, f"{len(lags) / seconds:.1f}", *lag, memory))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--live", type=float, metavar="MINUTES", help="only play a video")
    parser.add_argument("--launched", type=float, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    rows: list[Row] = []
    if arguments.launched:
        _report_tour(arguments.launched)
    elif arguments.live:
        drive(partial(_live, rows, arguments.live))
        lag = "lag in frames, median", "99th percentile", "worst"
        print_table(("view", "frames/s", *lag, "peak MB"), rows)
    else:
        print_table(("seconds", "the first launch ever", "later launches"), _launches())
        with tempfile.TemporaryDirectory() as work:
            drive(partial(_sizes, rows, Path(work)))
        print_table(("opening in", "usual size", "seconds", "ten times that, seconds"), rows)


if __name__ == "__main__":
    main()
