import sys
import threading

import pytest
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from facelab.errors import InputError
from facelab.gui.faults import FaultCatcher
from facelab.gui.theme import theme
from facelab.gui.widgets.painting import Picture
from facelab.media.samples import PORTRAIT
from tests.gui.acting import press
from tests.support import portrait


def raising(error):
    def fail(*_):
        raise error

    return fail


@pytest.fixture
def catcher(window, monkeypatch, until):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    window.show_panel(window.match)
    until(lambda: not window.match.busy)
    return FaultCatcher(window, window.say)


def dialogs_on_show(window):
    return [each for each in window.findChildren(QDialog) if each.isVisible()]


def test_faults_from_anywhere_share_one_dialog_and_do_not_come_back(window, catcher, qtbot, until):
    view = window.match.views[0]
    view.show_picture(Picture.of(portrait()))
    view.overlay = raising(KeyError("<b>in painting"))
    view.update()
    QTimer.singleShot(0, raising(ValueError("in a slot")))
    window.match.worker().compute(raising(TypeError("on a worker")))
    thread = threading.Thread(target=raising(IndexError("on a thread")))
    thread.start()
    thread.join()
    until(lambda: window.match.banner.message.startswith("Unexpected error"))
    until(lambda: "in painting" in catcher.dialog.details.toPlainText())
    (dialog,) = dialogs_on_show(window)
    press(dialog, "Copy the details")
    copied = QApplication.clipboard().text()
    for place in ("<b>in painting'", "in a slot", "on a worker", "on a thread"):
        assert copied.count(f"{place}\n") + copied.endswith(place) == 1
    assert copied.startswith("facelab ") and "Traceback" in copied
    press(dialog, "Carry on")
    view.update()
    qtbot.wait(30)
    assert window.isVisible() and not dialogs_on_show(window)
    view.overlay = lambda *_: None


@pytest.mark.parametrize(
    ("error", "text"), [(InputError("a: bad"), "a: bad"), (MemoryError(), "not enough memory")]
)
def test_bad_input_and_lack_of_memory_get_a_plain_message(window, catcher, until, error, text):
    window.match.worker().compute(raising(error))
    until(lambda: text in window.match.banner.message)
    window.match.banner.hide()
    sys.excepthook(type(error), error, None)
    until(lambda: text in window.match.banner.message)
    assert not dialogs_on_show(window)


def test_a_fault_on_a_worker_reaches_the_test_runner(window, until, qtbot):
    with qtbot.captureExceptions() as caught:
        window.match.worker().compute(raising(KeyError()))
        until(lambda: window.match.banner.message)
    assert [kind for kind, *_ in caught] == [KeyError]


def test_damaged_settings_read_as_defaults(open_window):
    first = open_window()
    usual = first.match.controls.settings()
    first.close()
    settings = QSettings()
    rubbish = ["99999999999999999999", "-3", "²", "{", ["a", "b"], b"\0\xff", 1.5, ""]
    for index, key in enumerate(settings.allKeys()):
        settings.setValue(key, rubbish[index % len(rubbish)])
    settings.setValue("appearance", "Mauve")
    settings.setValue("recent", '[7, [], ["Match"], ["Match", null], ["Match", "kept.png"]]')
    window = open_window()
    assert window.match.controls.settings() == usual and theme.appearance == "System"
    window.menus.recent.aboutToShow.emit()
    assert [entry.text() for entry in window.menus.recent.actions()] == ["kept.png"]
    settings.setValue("recent", "[[")
    window.open_paths([PORTRAIT], window.corners)
    window.menus.recent.aboutToShow.emit()
    assert [entry.text() for entry in window.menus.recent.actions()] == [PORTRAIT.name]
