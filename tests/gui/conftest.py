import gc
import threading

import pytest
from PySide6.QtCore import QSettings

from facelab.gui import dialogs
from facelab.gui.app import prepare
from facelab.gui.train import session
from facelab.gui.window import MainWindow


@pytest.fixture(scope="module", autouse=True)
def garbage_stays_on_this_thread():
    """As in the application: a worker that collected a closed window's widgets could deadlock."""
    gc.disable()
    yield
    gc.collect()
    gc.enable()


@pytest.fixture
def open_window(qapp, qtbot, tmp_path, monkeypatch):
    """Opens windows whose settings and runs stay in `tmp_path`, and checks that they end well."""
    prepare(qapp)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    monkeypatch.setattr(session, "user_data_path", lambda *_, **__: tmp_path)
    windows = []

    def open_one():
        window = MainWindow()
        windows.append(window)
        window.resize(1280, 720)
        window.show()
        return window

    yield open_one
    for window in windows:
        window.close()
        window.deleteLater()
    qtbot.wait(1)
    gc.collect(0)
    assert [t.name for t in threading.enumerate() if t.name.startswith("facelab-job")] == []


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def until(qtbot):
    """Waits long enough for a first compilation on a slow machine."""
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=90_000)


@pytest.fixture
def answer(monkeypatch):
    """Queues the paths that the user will pick in the next file dialog."""
    picks = []
    monkeypatch.setattr(dialogs, "_answer", lambda _: picks.pop(0))
    return lambda *paths: picks.append(list(paths))
