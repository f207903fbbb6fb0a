import errno
from functools import partial

import cv2
import PIL.Image
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

import facelab
from facelab.errors import InputError
from facelab.gui.data import journal, project, storage
from facelab.gui.data.tiles import read_small
from facelab.gui.theme import ORANGE, SKY, YELLOW
from facelab.media.pictures import save_image
from facelab.media.pixels import shrink_to
from facelab.streams import finish
from facelab.training.data.labels import Box
from facelab.training.data.reading import read_labels
from facelab.training.data.scenes import write_scenes
from facelab.training.data.source import DataSource
from facelab.training.dataset import load_dataset
from facelab.training.steps import Progress
from tests.gui.acting import LEFT, click, drag, drop, pixels_in, press, seen
from tests.support import FACE, fits, portrait, write_clip, write_training_folders

Key, CTRL, SHIFT = Qt.Key, Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def panel(window, until, tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "user_data_path", lambda *_, **__: tmp_path / "user")
    window.data.train_requested.disconnect()  # so that the panel stays on show
    window.activateWindow()
    press(window, "Data")
    until(lambda: window.data.view.path and window.isActiveWindow())
    return window.data


@pytest.fixture
def says(panel, until):
    return lambda text: until(lambda: text in panel.caption.text() and not panel.busy)


@pytest.fixture
def visit(panel, until):
    def open_and_wait(path):
        panel.open_paths([path])
        until(lambda: not panel.busy)

    return open_and_wait


@pytest.fixture
def key(panel, until):
    def strike(*key):
        QTest.keyClick(panel.view, *key)
        until(lambda: not panel.busy)

    return strike


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "my &lt;b&gt; 写真"
    folder.mkdir()
    for name in "abc":
        save_image(folder / f"{name}.png", portrait()[:240, :320])
    return folder


@pytest.fixture
def train(panel, qtbot):
    def request():
        with qtbot.waitSignal(panel.train_requested, timeout=30_000) as caught:
            press(panel, "Train on this")
        return caught.args[0]

    return request


def saved(path):
    return {picture.name: boxes for picture, boxes in read_labels(path).pictures.items()}


def click_row(view, number):
    QTest.mouseClick(
        view.viewport(), LEFT, pos=view.visualRect(view.model().index(number)).center()
    )


def test_it_opens_on_scenes_that_can_be_reviewed_and_trained_on(panel, says, train, until):
    says("40 of 40 labelled")
    assert pixels_in(panel.view, SKY) > 100
    press(panel, "Contact sheet")
    says("objects in signs")
    click_row(panel.sheet, 9)
    until(lambda: panel.view.isVisible() and panel.view.box)
    assert (panel.view.path, panel.view.box) == panel.view.document.objects()[9]
    panel.project.window_size.sides[0].setValue(30)
    press(panel, "Augmented")
    says("in the 30×24 window")
    pictures = []
    for seed in (1, 2, 1):
        panel.augmented.seed.set_value(seed)
        until(lambda: seen(panel.augmented.tiles).any() and not panel.busy)
        pictures.append(seen(panel.augmented.tiles))
    assert (pictures[0] == pictures[2]).all() and (pictures[0] != pictures[1]).any()
    assert finish(load_dataset(train())).window == (30, 24)


def test_the_mouse_draws_moves_and_resizes_and_closing_saves(window, panel, photos, says, key):
    drop(window, panel.view, photos)
    says("0 of 3 labelled, 0 boxes")
    assert not (photos / "labels.csv").exists()
    drag(panel.view, (19.5, 29.5), (79.5, 69.5))
    assert panel.view.box == Box(20, 30, 60, 40)
    drag(panel.view, (50, 50), (60, 55))
    drag(panel.view, (89.5, 74.5), (400, 99.5))
    key(Key.Key_D)
    key(Key.Key_D)
    key(Key.Key_N)
    says("2 of 3 labelled, 1 box.")
    window.close()
    assert saved(photos / "labels.csv") == {"a.png": (Box(30, 35, 290, 65),), "c.png": ()}


def test_the_keyboard_does_it_all(panel, photos, visit, key, train):
    visit(photos)
    key(Key.Key_B)
    first = panel.view.box
    key(Key.Key_Right)
    key(Key.Key_Down, SHIFT)
    assert panel.view.box == first._replace(x=first.x + 1, h=first.h + 1)
    key(Key.Key_I)
    assert pixels_in(panel.view, ORANGE) > 300
    key(Key.Key_Delete)
    assert panel.caption.text().startswith("0 of 3")
    key(Key.Key_Right)
    for _ in range(3):
        key(Key.Key_Z, CTRL)
    assert panel.view.entry.boxes == (first,) and "a.png" in panel.view.badge
    key(Key.Key_Y, CTRL)
    assert train().positives == (photos,)
    assert saved(photos / "labels.csv")["a.png"][0].x == first.x + 1


def test_proposals_count_only_once_accepted(panel, photos, visit, says, key, train):
    visit(photos)
    panel.add_model("mine", facelab.load_detector("frontal"))
    press(panel, "All unlabelled")
    says("0 of 3 labelled, 0 boxes. 3 model-labelled proposals")
    assert pixels_in(panel.view, YELLOW) > 300 and not (photos / "labels.csv").exists()
    key(Key.Key_Y)
    key(Key.Key_D)
    click(panel.view, 220, 120)
    press(panel, "Delete")
    press(panel, "Accept all")
    train()
    boxes = saved(photos / "labels.csv")
    assert list(boxes) == ["a.png", "c.png"] and fits(boxes["c.png"][0][:4], FACE)


@pytest.mark.parametrize(
    "text",
    [
        "image,x,y,w,h,note\na.png,1,2,30,30,mine\n",
        "image,x,y,w,h\na.png,1,2,30,30\nb.png,one,2,3,4\n",
        "shopping list\n",
    ],
)
def test_a_file_that_would_lose_something_is_left_alone(panel, photos, visit, key, says, text):
    (photos / "labels.csv").write_text(text)
    visit(photos)
    assert "left as it is" in panel.banner.message
    key(Key.Key_B)
    caption = panel.caption.text()
    visit(photos)
    assert panel.caption.text().startswith(caption)
    assert (photos / "labels.csv").read_text() == text


def test_a_read_only_folder_offers_another_place(
    panel, photos, visit, key, answer, train, tmp_path, monkeypatch
):
    def refuse(path):
        raise InputError(f"{path}: cannot be written")

    monkeypatch.setattr(storage, "check_writable", refuse)
    visit(photos)
    assert "cannot be written" in panel.banner.message
    key(Key.Key_N)
    answer(tmp_path / "kept.csv")
    press(panel, "Keep labels elsewhere…")
    key(Key.Key_N)
    visit(photos)
    assert train().positives == (tmp_path / "kept.csv",) and not (photos / "labels.csv").exists()
    assert saved(tmp_path / "kept.csv") == {"a.png": (), "b.png": ()}


def test_a_file_changed_by_another_program_is_not_overwritten(panel, photos, visit, key, until):
    visit(photos)
    (photos / "labels.csv").write_text("theirs")
    key(Key.Key_N)
    until(lambda: "another program" in panel.banner.message)
    assert (photos / "labels.csv").read_text() == "theirs"
    visit(photos)
    assert "changes to 1 picture are back" in panel.banner.message
    assert panel.caption.text().startswith("1 of 3")


def test_with_every_disk_full_closing_asks_for_another_place(
    window, panel, photos, visit, key, until, answer, tmp_path, monkeypatch
):
    def write_unless_full(path, content, write):
        if path.name != "rescued.csv":
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        write(path, content)

    visit(photos)
    for module, name in (storage, "write_labels"), (journal, "write_text"):
        monkeypatch.setattr(module, name, partial(write_unless_full, write=getattr(module, name)))
    key(Key.Key_N)
    until(lambda: "no space left" in panel.banner.message and "not saved" in panel.saved_in.text())
    visit(tmp_path)
    assert "before you go on" in panel.banner.message and panel.project.collection.opened == photos
    asked = []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: asked.append(box.text()))
    answer()
    answer(tmp_path / "rescued.csv")
    window.close()
    assert len(asked) == 2 and saved(tmp_path / "rescued.csv") == {"a.png": ()}


def test_keys_turn_pages_and_find_what_is_unlabelled(window, panel, photos, visit, key, says):
    (photos / "labels.csv").write_text("image,x,y,w,h\nb.png,1,2,30,30\n")
    visit(photos)
    for pressed, name in (Key.Key_U, "c.png"), (Key.Key_PageUp, "b.png"), (Key.Key_U, "c.png"):
        key(pressed)
        assert name in panel.view.badge
    press(panel, "Augmented")
    says("variants each of 1 object,")
    press(panel, "Check")
    says("problem")
    assert panel.problems.model().stringList()[1] == "● Not used: 2 pictures with no labels."
    click_row(panel.problems, 1)
    assert panel.view.isVisible() and "a.png" in panel.view.badge


def test_a_large_photograph_gives_an_upright_colour_thumbnail(tmp_path, qapp):
    tags = PIL.Image.Exif()
    tags[0x0112] = 6
    PIL.Image.fromarray(portrait()[:256]).save(tmp_path / "turned.jpg", exif=tags)
    small, whole = (
        read_small(tmp_path / "turned.jpg", 20),
        facelab.load_image(tmp_path / "turned.jpg"),
    )
    assert small.shape == (64, 32, 3)
    assert abs(small.astype(int) - shrink_to(whole, 64)).mean() < 8


def test_other_formats_are_read_left_alone_and_exported(
    panel, photos, visit, key, train, answer, until
):
    (photos / "info.dat").write_text("a.png 1 10 20 40 40\n")
    visit(photos / "info.dat")
    assert train().positives == (photos / "info.dat",)
    key(Key.Key_B)
    for name in ("out.csv", "out.dat", "out.vec"):
        answer(photos / name)
        press(panel, "Export…")
        until(lambda name=name: panel.banner.message == f"Exported {photos / name}.")
    answer(photos / "info.dat")
    press(panel, "Export…")
    until(lambda: "would be overwritten" in panel.banner.message)
    assert train().positives == (photos,)
    assert (photos / "info.dat").read_text() == "a.png 1 10 20 40 40\n"
    assert saved(photos / "out.csv") == saved(photos / "out.dat") == saved(photos / "labels.csv")
    visit(photos / "out.vec")
    assert panel.caption.text() == "2 crops in out.vec."


def test_check_lists_problems_and_goes_to_their_picture(panel, visit, says, tmp_path):
    folder = write_scenes(tmp_path / "scenes", count=12)
    (folder / "scene-005.jpg").write_bytes(b"broken")
    visit(folder)
    press(panel, "Check")
    says("problem")
    lines = panel.problems.model().stringList()
    click_row(panel.problems, next(n for n, line in enumerate(lines) if "scene-005" in line))
    says("not a picture")
    assert "scene-005.jpg" in panel.view.badge


def test_video_frames_are_stored_only_on_request(
    panel, photos, visit, answer, says, until, tmp_path
):
    visit(photos)
    answer(write_clip(tmp_path / "clip.mp4", frames=25))
    press(panel, "Video…")
    until(lambda: panel.capturing.source.transport.position == 24 and not panel.busy)
    assert len(list(photos.iterdir())) == 3
    press(panel, "Capture")
    press(panel, "Capture")
    says("2 frames stored")
    panel.capturing.source.transport.seek(1)
    press(panel, "Capture a series")
    press(panel, "Play")
    says("4 frames stored")
    press(panel, "Done")
    says("0 of 7 labelled")
    assert len(list(photos.iterdir())) == 7 and "4 of 7" in panel.view.badge


def test_the_camera_shows_that_it_is_on_and_stops_with_the_panel(
    window, panel, photos, answer, until, tmp_path, monkeypatch
):
    camera = cv2.VideoCapture(str(write_clip(tmp_path / "clip.mp4", frames=200)))
    monkeypatch.setattr(cv2, "VideoCapture", lambda _: camera)
    answer(photos)
    press(panel, "Camera")
    until(lambda: "Camera on" in panel.capturing.view.badge and panel.capturing.view.picture)
    press(window, "Match")
    until(lambda: not camera.isOpened())
    assert len(list(photos.iterdir())) == 3 and not panel.banner.message


def test_the_download_can_be_cancelled_and_ends_ready_to_train(
    panel, says, until, train, answer, tmp_path, monkeypatch
):
    (crops, backgrounds), arrived = write_training_folders(tmp_path), []

    def download():
        while not arrived:
            yield Progress("Downloading LFW", 1, 2)
        return crops

    monkeypatch.setattr(project, "download_lfw", download)
    press(panel, "Get LFW")
    until(panel.activity.isVisible)
    press(panel, "Cancel")
    says("40 of 40 labelled")
    arrived.append(True)
    press(panel, "Get LFW")
    says("40 crops in crops")
    assert finish(load_dataset(train())).training.backgrounds
    answer(backgrounds)
    press(panel, "Backgrounds folder")
    assert train().negatives == (backgrounds,)


def test_crops_are_told_from_photographs_and_bring_their_backgrounds(
    panel, visit, says, train, tmp_path
):
    (root := tmp_path / "set").mkdir()
    crops, backgrounds = write_training_folders(root)
    visit(crops)
    says("40 crops in crops")
    press(panel, "Each picture is one object")
    says("0 of 40 labelled")
    press(panel, "Train on this")
    says("0 of 40 labelled")
    assert panel.banner.message.startswith("Nothing is labelled yet")
    crops.rename(root / "p")
    backgrounds.rename(root / "n")
    visit(root)
    says("40 crops in set")
    assert train() == DataSource((root,))


def test_one_class_of_several_is_chosen(panel, photos, visit, says, train):
    rows = "image,x,y,w,h,label\na.png,1,1,30,30,cat\nb.png,1,1,60,30,dog\nb.png,90,1,60,30,dog\n"
    (photos / "pets.csv").write_text(rows)
    visit(photos / "pets.csv")
    says("2 of 2 labelled, 1 box.")
    QTest.keyClick(panel.sources.classes, Key.Key_Down)
    says("2 of 2 labelled, 2 boxes.")
    assert train().label == "dog" and panel.project.window_size.value == (34, 17)
    press(panel, "Keep this shape while drawing")
    drag(panel.view, (9.5, 99.5), (109.5, 110))
    assert panel.view.box == Box(10, 100, 100, 50)


def test_with_no_room_for_the_practice_scenes_it_asks_for_a_folder(window, until, monkeypatch):
    def refuse():
        raise PermissionError(errno.EACCES, "Permission denied", "home")

    monkeypatch.setattr(project, "practice_scenes", refuse)
    press(window, "Data")
    until(lambda: "permission denied" in window.data.banner.message)
    assert "Open a folder" in window.data.caption.text()
