import csv
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest

import facelab
from facelab.gui.evaluate import work
from facelab.gui.evaluate.curves import MOST_CURVES
from facelab.gui.theme import YELLOW
from facelab.media.pictures import save_image
from facelab.training.data.source import DataSource
from facelab.training.evaluation import run
from tests.gui.acting import LEFT, drop, pixels_in, press
from tests.support import FACE, portrait, stock


@pytest.fixture
def folder(tmp_path):
    """A face in a.png, and in b.png a label where there is none."""
    folder = tmp_path / "set"
    folder.mkdir()
    save_image(folder / "a.png", portrait()[:200, :300])
    save_image(folder / "b.png", portrait()[400:, 300:])
    rows = ["image,x,y,w,h", f"a.png,{','.join(map(str, FACE))}", "b.png,30,30,60,60"]
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture
def panel(window, folder, until, tmp_path, monkeypatch):
    monkeypatch.setattr(work, "user_data_path", lambda *_, **__: tmp_path)
    panel = window.evaluate
    panel.open_paths([folder])
    press(window, "Evaluate")
    until(lambda: panel.result and not panel.busy)
    return panel


def legend(plot):
    return QTextDocumentFragment.fromHtml(plot.legend.text()).toPlainText().replace("\xa0", " ")


def click_tile(gallery, row):
    place = gallery.tiles.visualItemRect(gallery.tiles.item(row)).center()
    QTest.mouseClick(gallery.tiles.viewport(), LEFT, pos=place)


def test_it_opens_on_two_curves_and_a_picture(window, until):
    panel = window.evaluate
    press(window, "Evaluate")
    until(lambda: panel.result and panel.mistakes.view.picture)
    assert panel.caption.text().startswith("frontal, at its own threshold")
    assert panel.source.text().startswith("Practice scenes")
    assert "frontal" in legend(panel.curves.roc) and "OpenCV" in legend(panel.curves.roc)
    assert legend(panel.curves.precision).count("AP ") == 2


def test_the_threshold_moves_the_numbers_and_the_gallery(panel, until):
    misses = panel.mistakes.misses
    assert "finds 1 of 2 objects (50.0%)" in panel.caption.text()
    assert misses.heading.text() == "Misses: 1" and misses.tiles.isRowHidden(1)
    assert panel.mistakes.card.heading.text() == "b.png" and pixels_in(misses, YELLOW) > 20

    QTest.keyClick(panel.controls.threshold.slider, Qt.Key.Key_End)
    assert "finds 0 of 2 objects (0.0%) with 0 false alarms" in panel.caption.text()
    click_tile(misses, 1)
    until(lambda: panel.mistakes.card.heading.text() == "a.png")
    assert pixels_in(panel.mistakes.view, YELLOW) > 100

    press(panel, "The model's own threshold")
    assert "its own threshold" in panel.caption.text() and misses.tiles.isRowHidden(1)
    assert pixels_in(panel.mistakes.view, YELLOW) == 0


def test_a_click_on_a_curve_moves_the_threshold_there(panel):
    QTest.keyClick(panel.controls.threshold.slider, Qt.Key.Key_End)
    plot = panel.curves.precision
    place = plot.canvas.mapFromScene(plot.item.vb.mapViewToScene(QPointF(0.5, 0.97)))
    QTest.mouseClick(plot.canvas.viewport(), LEFT, pos=place)
    assert "finds 1 of 2 objects (50.0%) with 0 false alarms" in panel.caption.text()


def test_retraining_gets_a_new_file_of_the_mistakes_on_show(panel, until, tmp_path):
    paths = []
    panel.retrain_requested.disconnect()  # from the window, which would leave for Train
    panel.retrain_requested.connect(paths.append)
    QTest.keyClick(panel.controls.threshold.slider, Qt.Key.Key_End)
    for count in (1, 2):
        press(panel, "Retrain with these")
        until(lambda count=count: len(paths) == count)
    assert paths[0] != paths[1] and paths[0].parent == tmp_path / "mistakes"
    rows = csv.DictReader(paths[0].read_text().splitlines())
    assert [Path(row["image"]).name for row in rows] == ["b.png", "a.png"]


def test_a_given_detector_is_examined_and_its_name_stays_plain(panel, until):
    for _ in range(MOST_CURVES):
        panel.use_detector("<b>mine", facelab.load_detector())
    until(lambda: not panel.busy)
    assert panel.caption.text().startswith(f"<b>mine ({MOST_CURVES}), at its own")
    assert legend(panel.curves.roc).count("<b>mine") == MOST_CURVES
    assert "frontal" not in legend(panel.curves.roc)
    panel.controls.examined.setCurrentIndex(0)
    assert panel.caption.text().startswith("<b>mine, ")


def test_dropped_models_are_added_and_bad_files_explained(window, panel, until, tmp_path):
    drop(window, panel.curves, stock("frontalface_alt"))
    until(lambda: panel.caption.text().startswith("haarcascade_frontalface_alt.xml, at its own"))
    (tmp_path / "page.xml").write_text("<html>")
    drop(window, panel.curves, tmp_path / "page.xml")
    until(lambda: "saved web page" in panel.banner.message and not panel.busy)
    assert "finds 1 of 2" in panel.caption.text()


def test_another_tolerance_reads_no_picture_again(panel, folder, until, monkeypatch):
    x, y, w, h = FACE
    (folder / "labels.csv").write_text(f"image,x,y,w,h\na.png,{x + w / 4},{y},{w},{h}")
    panel.open_paths([folder])
    until(lambda: "finds 1 of 1 object" in panel.caption.text() and not panel.busy)
    monkeypatch.setattr(work, "evaluation_steps", None)
    panel.controls.max_offset.set_value(0.1)
    until(lambda: "finds 0 of 1 object" in panel.caption.text())


def test_a_new_model_is_tested_on_the_users_own_set_if_one_is_open(panel, folder, until, tmp_path):
    panel.test("first", facelab.load_detector(), DataSource((tmp_path / "crops",)))
    until(lambda: panel.caption.text().startswith("first") and not panel.busy)
    assert not panel.banner.message and "OpenCV" not in legend(panel.curves.roc)
    panel.test("second", facelab.load_detector(), DataSource((folder / "labels.csv",)))
    until(lambda: "was trained on" in panel.banner.message)
    assert "first" in legend(panel.curves.roc) and "second" in legend(panel.curves.roc)


def test_with_no_model_ticked_it_says_what_to_do(panel):
    for model in panel.controls.models.ticked:
        panel.controls.models.tick(model, False)
    assert panel.caption.text().startswith("Tick a model") and panel.mistakes.misses.shown == 0


def test_cancel_and_start_again(panel, folder, until, monkeypatch):
    gate = threading.Event()
    monkeypatch.setattr(run, "load_image", lambda path: gate.wait(60) and facelab.load_image(path))
    panel.open_paths([folder])
    until(lambda: panel.activity.isVisible() and panel.caption.text() == "Evaluating…")
    press(panel, "Cancel")
    gate.set()
    assert panel.caption.text().startswith("Cancelled.")
    (folder / "b.png").write_text("damaged")
    press(panel, "Evaluate now")
    until(lambda: "finds 1 of 1 object " in panel.caption.text())
    assert "b.png: not a picture" in panel.banner.message
