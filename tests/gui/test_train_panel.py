import math

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import facelab
from facelab.faces.marking import answers_in_words
from facelab.media.pictures import save_image
from facelab.media.samples import FACE_FREE, lfw_faces
from facelab.training.data.source import DataSource
from tests.gui.acting import press, seen
from tests.support import FACE, fits, write_training_folders


@pytest.fixture
def panel(window, until):
    press(window, "Train")
    until(lambda: "Press Play" in window.train.caption.text())
    return window.train


def play_fast(panel):
    panel.transport.speed.box.setCurrentText("Fastest")
    press(panel, "Play")


def test_one_classifier_steps_and_scrubs_back(panel, until):
    board = panel.board
    press(panel, "Single")
    until(lambda: panel.caption.text().startswith("Round 1 chose"))
    views = board.feature, board.heaviest, board.responses, board.weights, board.errors, board.roc
    first = [seen(view) for view in views]
    for number in (2, 3):
        press(panel, "Step")
        until(lambda number=number: panel.caption.text().startswith(f"Round {number} chose"))
    assert all((seen(view) != before).any() for view, before in zip(views, first, strict=True))
    error = panel.session.run.rounds[2].error
    assert f"= {error:.3f}" in board.numbers.text() and board.strip.count == 3
    assert board.numbers.text().endswith(f"= {math.log(1 / error - 1) / 2:.3f}")
    training, bound = (
        board.error_curves[name].getData()[1] for name in ("training_error", "bound")
    )
    assert len(bound) == 3 and (training <= bound).all()
    panel.transport.slider.setValue(0)
    until(lambda: panel.caption.text().startswith("Round 1 chose"))
    assert np.array_equal(seen(board.feature), first[0])


def test_pausing_stops_the_work(panel, until):
    press(panel, "Play")
    until(lambda: panel.transport.position >= 2)
    press(panel, "Pause")
    until(lambda: not panel.busy)
    assert len(panel.session.run.rounds) < 12 and panel.session.run.result is None


def test_the_demonstration_finds_the_face_in_the_sample_picture(window, panel, until):
    assert "of computing" in panel.time_note.text()
    play_fast(panel)
    until(lambda: panel.caption.text().startswith("Finished") and not panel.transport.playing)
    assert panel.stage_table.topLevelItemCount() > 5
    press(panel, "Try in Detect")
    detect = window.detect
    until(lambda: detect.result and "Just trained" in detect.result.findings[0].model.name)
    boxes = detect.result.findings[0].survey.detections.boxes
    assert detect.isVisible() and fits(boxes[0], FACE) and len(boxes) <= 3


def test_the_users_own_folders_are_trained_on_and_kept(panel, until, answer, tmp_path):
    crops, backgrounds = write_training_folders(tmp_path)
    (crops / "broken.png").touch()
    press(panel, "Quick")
    panel.controls.fields["stages"].set_value(2)
    for name, folder in ("Objects…", crops), ("Backgrounds…", backgrounds):
        answer(folder)
        press(panel, name)
    until(lambda: "broken.png" in panel.banner.message and not panel.busy)
    assert panel.choice.summary.text().startswith("33 crops and 4 backgrounds")
    play_fast(panel)
    until(lambda: "It is saved in" in panel.caption.text())
    (kept,) = tmp_path.glob("runs/*/model.json")
    answer(tmp_path / "mine.json")
    press(panel, "Save…")
    until(lambda: "Saved" in panel.banner.message)
    assert (tmp_path / "mine.json").read_text() == kept.read_text()
    assert len(facelab.load_detector(kept).cascade.stages) == 2


def test_backgrounds_and_mistakes_join_the_chosen_objects(panel, answer, tmp_path):
    objects, mistakes = tmp_path / "pets.json", tmp_path / "mistakes.csv"
    panel.learn_from(mistakes)
    panel.use_source(DataSource((objects,), window=(30, 20), label="dog"))
    answer(tmp_path)
    press(panel, "Backgrounds…")
    assert panel.choice.source == DataSource((objects,), (tmp_path,), (30, 20), (mistakes,), "dog")


def test_the_keyboard_asks_why_a_sample_is_heavy(panel):
    QTest.keyClick(panel.board.heaviest, Qt.Key.Key_Right)
    weight = panel.session.run.rounds[0].heaviest_objects.weights[0]
    assert panel.caption.text().startswith(f"This sample weighs {weight:,.1f} times")


def test_a_first_stage_that_misses_its_target_points_to_the_labels(window, panel, until, tmp_path):
    crops, backgrounds = write_training_folders(tmp_path)
    for number, path in enumerate(sorted(crops.iterdir())[:8]):
        save_image(path, facelab.load_image(FACE_FREE[number])[100:160, 100:160])
    for name, value in ("rounds", 30), ("stages", 1), ("false_alarm_rate", 0.1):
        panel.controls.fields[name].set_value(value)
    window.open_paths([crops, backgrounds], panel)
    until(lambda: panel.session.run.folder and not panel.busy)
    play_fast(panel)
    until(lambda: panel.caption.text().startswith("Finished"))
    assert "Contact sheet" in panel.banner.message
    panel.controls.fields["seed"].set_value(1)
    until(lambda: "Press Play" in panel.caption.text())
    assert "The run before this is kept" in panel.banner.message


def test_an_empty_folder_gets_a_message_and_the_run_stays(panel, until, answer, tmp_path):
    (tmp_path / "empty").mkdir()
    session = panel.session
    answer(tmp_path / "empty")
    press(panel, "Objects…")
    until(lambda: "empty: the folder holds no pictures" in panel.banner.message)
    assert panel.session is session


def test_stop_keeps_a_model_and_the_run_can_be_replayed_and_carried_on(
    window, panel, until, tmp_path
):
    window.open_paths(write_training_folders(tmp_path), panel)
    until(lambda: panel.session.run.folder and "Press Play" in panel.caption.text())
    play_fast(panel)
    until(lambda: panel.stage_table.topLevelItemCount() >= 2)
    press(panel, "Stop")
    until(lambda: panel.caption.text().startswith("Stopped") and not panel.busy)
    stopped = panel.session.run
    assert len(panel.board.mined.windows) and (stopped.folder / "cascade.xml").exists()

    press(panel, "Built-in")
    until(lambda: panel.session.run.folder is None and not panel.busy)
    window.open_paths([stopped.folder])
    until(lambda: panel.transport.count == len(stopped.rounds) and not panel.busy)
    panel.transport.slider.setValue(4)
    until(lambda: f"{stopped.rounds[4].error:.3f}" in panel.board.numbers.text())
    press(panel, "Play")
    until(lambda: panel.transport.count > len(stopped.rounds))


def test_two_folders_of_faces_become_an_attribute_that_detect_shows(
    window, panel, until, answer, tmp_path
):
    press(panel, "Attribute")
    until(lambda: "painted lip" in panel.board.confusion.text())
    for number, face in enumerate(lfw_faces()[:40]):
        folder = tmp_path / ("&lt;band" if number % 2 else "plain")
        folder.mkdir(exist_ok=True)
        face[6:10] //= 5 if number % 2 else 1
        save_image(folder / f"{number}.png", face)
    panel.controls.fields["rounds"].set_value(10)
    for name, folder in ("Yes faces…", "&lt;band"), ("No faces…", "plain"):
        answer(tmp_path / folder)
        press(panel, name)
    until(lambda: "&amp;lt;band" in panel.board.confusion.text() and not panel.busy)
    play_fast(panel)
    until(lambda: panel.caption.text().startswith("Finished"))
    assert panel.board.confusion.text().count("✓ 4<") == 2
    (kept,) = tmp_path.glob("runs/*/attribute.json")
    assert facelab.load_attribute(kept).answers == ("plain", "&lt;band")
    press(panel, "Try in Detect")
    until(lambda: window.detect.result and window.detect.result.findings[0].tracks[0].answers)
    assert answers_in_words(window.detect.result.findings[0].tracks[0]) == ["plain"]
