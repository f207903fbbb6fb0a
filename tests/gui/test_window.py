import subprocess
import sys
import threading

import pytest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QScrollArea,
    QSlider,
)

from facelab.gui.jobs import Worker
from facelab.gui.theme import theme
from facelab.gui.warm_up import warm_up
from facelab.gui.widgets.painting import to_qimage
from facelab.media.samples import PORTRAIT, STEREO_PAIR
from tests.gui.acting import press, seen
from tests.support import portrait


def action(window, text):
    menus = (entry.menu() for entry in window.menuBar().actions())
    return next(a for menu in menus for a in menu.actions() if a.text().replace("&", "") == text)


def test_every_panel_opens_on_a_result_fits_and_explains_its_controls(window, until):
    for panel in window.panels:
        press(window, panel.title)
        until(lambda panel=panel: not panel.busy and "…" not in panel.caption.text())
        assert panel.isVisible() and panel.caption.text() and not panel.banner.message
        assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 700
        side = panel.findChild(QScrollArea, "controlColumn")
        assert side.widget().width() <= side.viewport().width()
        for kind in (QAbstractButton, QSlider, QComboBox):
            for control in panel.findChildren(kind):
                assert not control.isVisible() or (control.toolTip() and control.accessibleName())


def test_dark_colours_reach_the_plots(window):
    press(window, "Train")
    action(window, "Dark colours").trigger()
    dark = seen(window.train.board.roc).mean()
    action(window, "Light colours").trigger()
    assert dark < 70 and seen(window.train.board.roc).mean() > 220
    theme.choose("System")


def test_settings_the_panel_and_recent_files_are_remembered(open_window, until):
    first = open_window()
    first.match.controls.points.set_value(200)
    first.open_paths([PORTRAIT])
    first.close()
    second = open_window()
    assert second.panel is second.detect and second.match.controls.points.value == 200
    second.menus.recent.aboutToShow.emit()
    assert [entry.text() for entry in second.menus.recent.actions()] == ["astronaut.png"]
    second.match.reset()
    assert second.match.controls.points.value == 500


def test_two_pictures_go_to_match_and_a_pasted_one_to_the_panel_on_show(window, until):
    window.open_paths(STEREO_PAIR[::-1])
    until(lambda: window.match.views[0].badge == "motorcycle_right.png")
    assert window.panel is window.match
    press(window, "Detect")
    QApplication.clipboard().setImage(to_qimage(portrait()[:301, :333]))
    action(window, "Paste").trigger()
    until(lambda: window.detect.view.badge == "Pasted picture")
    assert window.detect.caption.text().startswith("1 detection ")
    QApplication.clipboard().clear()


@pytest.mark.parametrize("interrupt", [True, False])
def test_the_newest_request_wins(qapp, until, interrupt):
    worker, answers = Worker(qapp), []
    started, release = threading.Event(), threading.Event()
    worker.produced.connect(answers.append)
    worker.compute(lambda: started.set() or (release.wait() and "running"))
    started.wait()
    for name in ("stale", "newest"):
        worker.compute(lambda name=name: name, interrupt)
    release.set()
    until(lambda: not worker.busy)
    worker.shut_down()
    assert answers == ["running"] * (not interrupt) + ["newest"]


def test_the_warm_up_leaves_nothing_to_compile():
    from facelab.cascade.scan_kernel import scan_bands, trace_window
    from facelab.training.search_kernel import rate

    list(warm_up())
    assert [len(kernel.signatures) for kernel in (scan_bands, trace_window, rate)] == [1, 1, 1]


def test_closing_in_the_middle_of_training_ends_the_process_cleanly(tmp_path):
    script = f"""
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from facelab.gui.app import open_window
QSettings.setDefaultFormat(QSettings.IniFormat)
QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, {str(tmp_path)!r})
application = QApplication([])
window = open_window(application, [])
window.show_panel(window.train)
bar = window.train.transport
bar.speed.box.setCurrentText("Fastest")
timer = QTimer(interval=50)
timer.timeout.connect(lambda: window.close() if bar.count > 9 else bar.set_playing(bar.count > 0))
timer.start()
raise SystemExit(application.exec())
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (
        ended.returncode == 0
        and b"Traceback" not in ended.stderr
        and b"QThread" not in ended.stderr
    )
