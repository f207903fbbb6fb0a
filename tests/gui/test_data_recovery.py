"""Labels come back after a crash, whatever has happened to their file meanwhile."""

import errno
import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from PySide6.QtCore import QSettings

from facelab.errors import InputError
from facelab.gui.data import storage
from facelab.gui.data.autosave import Autosave
from facelab.gui.data.collection import open_collection
from facelab.gui.data.journal import Change
from facelab.media.pictures import save_image
from facelab.training.data.labels import Box
from facelab.training.data.reading import read_labels

OLD, MINE, THEIRS = Box(1, 2, 30, 30), Box(50, 50, 20, 20), Box(90, 10, 40, 40)
HEADER = "image,x,y,w,h\n"


@pytest.fixture
def photos(tmp_path, qapp, monkeypatch):
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path))
    monkeypatch.setattr(storage, "user_data_path", lambda *_, **__: tmp_path / "user")
    (folder := tmp_path / "photos").mkdir()
    for name in ("a", "=1+1"):
        save_image(folder / f"{name}.png", np.zeros((200, 200), np.uint8))
    return folder


def opened(path, label=None):
    return open_collection(path, label, None, None)


def boxes(collection):
    return {path.name: each for path, each in collection.document.labels().pictures.items()}


def draw(collection, box=MINE, name="a.png", crash=False):
    """A crash comes before the event loop has started the label file's write."""
    autosave = Autosave(None)
    if box:
        collection.document.add(collection.folder / name, box)
    autosave.save(collection.file, collection.document.labels())
    if not crash:
        with suppress(InputError):
            autosave.flush()
    autosave.shut_down()
    return collection


def test_a_killed_process_loses_nothing(photos, tmp_path):
    script = """
import sys, time
from pathlib import Path
from PySide6.QtCore import QCoreApplication
from facelab.gui.data import autosave, collection, storage
from facelab.training.data.labels import Box
application, (folder, user) = QCoreApplication(), map(Path, sys.argv[1:])
storage.user_data_path = lambda *_, **__: user
opened = collection.open_collection(folder, None, None, None)
opened.document.add(folder / "=1+1.png", Box(50, 50, 20, 20))
saver = autosave.Autosave(None)
saver.save(opened.file, opened.document.labels())
while not any(user.rglob("changes-*")):
    time.sleep(0.001)
print("drawn", flush=True)
time.sleep(60)
"""
    command = [sys.executable, "-c", script, photos, tmp_path / "user"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "drawn\n"
        process.kill()
    assert not (photos / "labels.csv").exists()
    assert "1 picture are back" in draw(opened(photos), None).news
    assert read_labels(photos).pictures == {photos / "=1+1.png": (MINE,)}
    assert not opened(photos).news and not any(tmp_path.rglob("changes-*"))


@pytest.mark.parametrize("crash", [False, True])
def test_both_sides_of_a_changed_file_are_kept(photos, crash):
    (table := photos / "labels.csv").write_text(f"{HEADER}a.png,1,2,30,30\n=1+1.png,1,2,30,30\n")
    collection, status = opened(photos), table.stat()
    table.write_text(theirs := f"{HEADER}a.png,1,2,30,30\na.png,90,10,40,40\n\n")
    os.utime(table, ns=(status.st_atime_ns, status.st_mtime_ns))
    draw(collection, crash=crash)
    assert table.read_text() == theirs and table.stat().st_size == status.st_size
    draw(opened(photos), None)
    assert read_labels(table).pictures == {photos / "a.png": (OLD, THEIRS, MINE)}


def test_two_windows_do_not_replace_each_others_work(photos):
    first, second = opened(photos), opened(photos)
    draw(first)
    draw(second, THEIRS)
    draw(first, OLD, "=1+1.png")
    assert boxes(opened(photos)) == {"a.png": (MINE, THEIRS), "=1+1.png": (OLD,)}


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_changes_reach_a_folder_once_it_can_be_written_again(photos, monkeypatch, code):
    def write(path, labels, write=storage.write_labels):
        if path.parent == photos:
            raise OSError(code, os.strerror(code), str(path))
        write(path, labels)

    with monkeypatch.context() as patch:
        patch.setattr(storage, "write_labels", write)
        draw(opened(photos))
        spare = draw(opened(photos), OLD).positives
    assert read_labels(spare).pictures == {photos / "a.png": (MINE, OLD)}
    assert draw(opened(photos), None).positives == photos
    assert read_labels(photos).pictures == {photos / "a.png": (MINE, OLD)}


@pytest.mark.parametrize("crash", [False, True])
def test_changes_to_another_format_come_back_with_it(photos, crash):
    (info := photos / "info.dat").write_text("a.png 1 1 2 30 30\n")
    draw(opened(info), crash=crash)
    again = draw(opened(info), THEIRS)
    assert not again.notice and info.read_text() == "a.png 1 1 2 30 30\n"
    assert boxes(opened(info)) == boxes(opened(photos)) == {"a.png": (OLD, MINE, THEIRS)}


def test_each_class_keeps_its_own_changes_and_its_own_place(photos, tmp_path):
    rows = "image,x,y,w,h,label\na.png,1,2,30,30,cat\na.png,90,10,40,40,dog\n"
    (photos / "labels.csv").write_text(rows)
    dogs = draw(opened(photos, "dog"))
    dogs.file.move_to(tmp_path / "dogs.csv", dogs.document.labels())
    assert boxes(opened(photos, "cat")) == {"a.png": (OLD,)}
    assert opened(photos, "dog").file.path == tmp_path / "dogs.csv"
    assert boxes(opened(photos, "dog")) == {"a.png": (THEIRS, MINE)}


def test_the_changes_of_a_picture_that_is_away_wait_for_it(photos, tmp_path):
    draw(opened(photos), crash=True)
    (photos / "a.png").rename(tmp_path / "a.png")
    assert boxes(draw(opened(photos), OLD, "=1+1.png")) == {"=1+1.png": (OLD,)}
    (tmp_path / "a.png").rename(photos / "a.png")
    assert boxes(opened(photos))["a.png"] == (MINE,)


def test_a_damaged_journal_is_named_and_kept(photos, tmp_path):
    draw(opened(photos), crash=True)
    (journal,) = tmp_path.rglob("changes-*")
    journal.write_text('{"changes": [["a.png", 7]]}')
    assert journal.name in draw(opened(photos)).notice and journal.exists()


def test_the_spare_file_of_an_earlier_version_is_carried_on(photos):
    (photos / "labels.csv").write_text("shopping list\n")
    (old := storage.Shelf(photos, None, ()).old_spare).parent.mkdir(parents=True)
    old.write_text(text := f"{HEADER}{photos / 'a.png'},1,2,30,30\n", encoding="utf-8")
    draw(opened(photos))
    assert boxes(opened(photos)) == {"a.png": (OLD, MINE)} and old.read_text("utf-8") == text


@pytest.mark.parametrize(
    ("before", "mine", "theirs", "merged"),
    [
        ((OLD,), None, (OLD,), None),
        ((OLD,), None, (OLD, THEIRS), (THEIRS,)),
        ((OLD,), (MINE,), (THEIRS,), (THEIRS, MINE)),
        ((OLD,), (OLD, MINE), None, (MINE,)),
        (None, (), (THEIRS,), (THEIRS,)),
        ((Box(1.004, 2, 30, 30),), (MINE,), (OLD,), (MINE,)),
    ],
)
def test_a_change_is_merged_box_by_box(before, mine, theirs, merged):
    assert Change(before, mine).applied_to(theirs) == merged
