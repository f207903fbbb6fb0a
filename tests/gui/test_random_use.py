"""Random use of every panel. For a longer search, set FACELAB_SEEDS and FACELAB_ACTS."""

import os
import shutil
import socket
import threading

import cv2
import platformdirs
import pooch
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QLabel, QWidget

from facelab.gui import dialogs
from facelab.gui.classroom.lesson_file import shipped_lessons
from facelab.gui.theme import theme
from facelab.media.pictures import save_image
from tests.gui.monkey import Monkey, menu_entries
from tests.support import portrait, stock, write_clip, write_training_folders

SEEDS = [int(seed) for seed in os.environ.get("FACELAB_SEEDS", "0").split()]
ACTS = int(os.environ.get("FACELAB_ACTS", "20"))  # in each panel
# Markup of a kind that every system allows in a file's name. Once escaped, it no longer occurs.
MARKUP = "a&amp;b"


@pytest.fixture
def files(tmp_path):
    """Good and bad inputs of every kind, all with awkward names."""
    root = tmp_path / "inputs"
    (scenes := root / f"{MARKUP} scenes").mkdir(parents=True)
    (root / "empty").mkdir()

    def named(ending):
        return root / f"=1+1 {MARKUP}{ending}"

    for ending, pixels in (
        (".png", portrait()[:260, 80:380]),
        (".jpg", portrait()[10:270, 95:395]),
        (" tiny.png", portrait()[100:105, 200:207]),
        (" thin.png", portrait()[100:102]),
        (" blank.png", 0 * portrait()[:40, :40]),
    ):
        save_image(named(ending), pixels)
    shutil.copy(named(".png"), scenes)
    labels = f"image,x,y,w,h\n./{named('.png').name},95,70,95,95\n"
    (scenes / "labels.csv").write_text(labels, encoding="utf-8")
    rows = "".join(f"{n % 7},{n % 5},{MARKUP}{n % 2}\n" for n in range(30))
    named(".csv").write_text(f"{MARKUP},=1+1,kind\n{rows}", encoding="utf-8")
    for ending in (" bad.png", " bad.json", " bad.facelab"):
        named(ending).write_text("rubbish", encoding="utf-8")
    shutil.copy(stock("eye"), named(".xml"))
    shutil.copy(shipped_lessons()[0], named(".toml"))
    write_clip(named(".mp4"), frames=8)
    write_training_folders(root)
    return sorted(root.iterdir())


@pytest.fixture(autouse=True)
def harmless_surroundings(files, tmp_path, monkeypatch):
    """The user's folders are temporary, a clip is the camera, and every download fails."""
    capture, clip = cv2.VideoCapture, next(path for path in files if path.suffix == ".mp4")

    def offline(*_, **__):
        raise ConnectionError

    def forbidden(*_, **__):
        raise AssertionError("this test must not reach the network")

    def film(source, *rest):
        return capture(str(clip)) if isinstance(source, int) else capture(source, *rest)

    for name in ("user_data_dir", "user_cache_dir"):
        monkeypatch.setattr(platformdirs.PlatformDirs, name, str(tmp_path / name))
    monkeypatch.setattr(cv2, "VideoCapture", film)
    monkeypatch.setattr(pooch, "retrieve", offline)
    monkeypatch.setattr(socket, "getaddrinfo", forbidden)
    monkeypatch.setattr(socket.socket, "connect", forbidden)


def texts_read_as_markup(window):
    for widget in window.findChildren(QWidget):
        yield widget.toolTip()
        rich = isinstance(widget, QLabel) and widget.textFormat() != Qt.TextFormat.PlainText
        if rich or isinstance(widget, QAbstractButton):
            yield widget.text()
    yield from (entry.text() for entry in menu_entries(window.menuBar()))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_use_raises_nothing_and_leaves_nothing_running(
    window, files, seed, qtbot, tmp_path, monkeypatch
):
    before = set(threading.enumerate())
    monkey = Monkey(window, seed, files, tmp_path)
    monkeypatch.setattr(dialogs, "_answer", monkey.answer)
    with qtbot.captureExceptions() as caught:
        for panel in window.panels:
            for number in range(ACTS):
                if number % 5 == 0:
                    window.show_panel(panel)
                monkey.act()
                qtbot.wait(60 if number % 4 == 0 else 2)
                if caught:
                    raise AssertionError("\n".join(monkey.trail[-12:])) from caught[0][1]
            assert [text for text in texts_read_as_markup(window) if MARKUP in text] == []
        window.close()
    theme.choose("System")
    assert not caught
    started = set(threading.enumerate()) - before
    assert [each.name for each in started if not each.name.startswith("facelab-kernel")] == []
