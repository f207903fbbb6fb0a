import shutil
import time
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import pytest

import facelab
from facelab.faces.marking import answers_in_words
from facelab.gui.detect import scans
from facelab.gui.theme import SKY, YELLOW
from facelab.media import video
from facelab.media.pictures import save_image
from facelab.media.samples import PORTRAIT
from facelab.media.video import Video
from tests.gui.acting import click, drag, drop, pixels_in, press, seen
from tests.support import portrait, small_portrait, stock, write_clip


@pytest.fixture
def panel(window, until):
    press(window, "Detect")
    until(lambda: window.detect.caption.text().startswith("1 detection "))
    return window.detect


@pytest.fixture
def says(panel, until):
    return lambda text: until(lambda: text in panel.caption.text())


@pytest.fixture
def plug_in(monkeypatch):
    """Makes camera 0 deliver a clip at 30 frames a second, and then fall silent."""
    real, cameras = cv2.VideoCapture, []

    class Camera:
        def __init__(self, path):
            self.clip = real(str(path))
            cameras.append(self.clip)

        def read(self):
            time.sleep(1 / 30)
            return self.clip.read()

        def __getattr__(self, name):
            return getattr(self.clip, name)

    def plug(path):
        def capture(source, *rest):
            return Camera(path) if isinstance(source, int) else real(source, *rest)

        monkeypatch.setattr(cv2, "VideoCapture", capture)
        return cameras

    monkeypatch.setattr(video, "_CAMERA_PATIENCE", 0.1)
    return plug


def test_the_controls_change_what_is_found(panel, says):
    assert pixels_in(panel.view, SKY) > 300
    panel.controls.min_size.set_value(200)
    says("0 detections")
    assert pixels_in(panel.view, SKY) == 0
    panel.controls.max_size.set_value(100)
    says("No window of the chosen sizes fits")


@pytest.mark.parametrize("name", ["faces", "OpenCV frontalface_default"])
def test_only_a_change_of_the_windows_scans_a_still_again(panel, until, monkeypatch, name):
    panel.controls.model.box.setCurrentText(name)
    until(lambda: not panel.busy)
    monkeypatch.setattr(scans, "survey", None)
    press(panel, "Smile")
    counts = []
    for sensitivity in (5, -5):
        panel.controls.sensitivity.set_value(sensitivity)
        until(lambda: not panel.busy)
        shown = panel.result.findings[0].survey
        afresh = shown.detector.find(portrait(), shown.detector.at_sensitivity(sensitivity))
        assert shown.detections.boxes.tolist() == afresh.boxes.tolist()
        assert shown.detections.views == afresh.views
        counts.append(len(afresh))
    assert counts[0] >= max(1, counts[1])


def test_the_inspector_catches_up_with_a_videos_last_frame(window, panel, until, tmp_path):
    press(panel, "Why?")
    drop(window, panel.view, write_clip(tmp_path / "clip.mp4", frames=8))
    until(lambda: panel.result.shot.frame.number == 7 and not panel.busy)
    until(lambda: panel.lens.stages.trace is panel.lens.probed.trace)


def test_no_camera_gives_a_plain_message_and_the_sample_still_works(panel, until, plug_in):
    plug_in("no such device")
    press(panel, "Start camera")
    until(lambda: "could not be opened" in panel.banner.message and not panel.busy)
    press(panel, "Sample")
    until(lambda: not panel.busy)
    assert panel.source.camera_button.text() == "Start camera" and not panel.banner.message
    assert panel.caption.text().startswith("1 detection ")


def test_a_camera_shows_that_it_is_on_until_it_is_unplugged(panel, until, says, plug_in, tmp_path):
    cameras = plug_in(write_clip(tmp_path / "clip.mp4", frames=40))
    press(panel, "Start camera")
    says("frames/s")
    assert "Camera on" in panel.view.badge and panel.caption.text().startswith("1 detection ")
    until(lambda: "sends no pictures" in panel.banner.message and not panel.busy)
    assert "Camera on" not in panel.view.badge and not cameras[0].isOpened()
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["clip.mp4"]


def test_the_camera_loop_follows_a_real_clip_and_stops_with_the_panel(
    window, panel, until, plug_in, data
):
    cameras = plug_in(data / "test/clips/webcam-one-face.mkv")
    press(panel, "Start camera")
    until(lambda: panel.result.shot.frame.number > 20)
    assert [track.identity for track in panel.result.findings[0].tracks] == [1]
    press(window, "Match")
    until(lambda: not cameras[0].isOpened())


def test_a_video_plays_seeks_and_steps(window, panel, until, tmp_path):
    drop(window, panel.view, write_clip(tmp_path / "clip.mp4", frames=15))
    bar = panel.source.transport
    until(lambda: bar.readout.text() == "Frame 15 of 15" and not bar.playing)
    bar.slider.setValue(3)
    until(lambda: panel.result.shot.frame.number == 3)
    press(bar, "Step")
    until(lambda: panel.result.shot.frame.number == 4)
    assert panel.result.findings[0].tracks[0].detected[0] == pytest.approx(175 - 112, abs=8)


def test_two_models_stand_side_by_side_with_their_times(panel, until, answer):
    answer(Path(stock("frontalface_alt")))
    press(panel, "Open a model")
    until(lambda: panel.controls.model.box.currentText() == "haarcascade_frontalface_alt.xml")
    panel.controls.rival.box.setCurrentText("frontal")
    until(panel.viewer.rival_view.isVisible)
    assert panel.view.badge.startswith("haarcascade_frontalface_alt.xml: ")
    assert panel.viewer.rival_view.badge.startswith("frontal: 1 detection, ")
    assert (
        panel.viewer.rival_view.badge.endswith(" ms")
        and pixels_in(panel.viewer.rival_view, SKY) > 100
    )


def test_bad_files_get_messages_and_change_nothing(window, panel, until, tmp_path):
    save_image(tmp_path / "blank.png", np.zeros((60, 60), np.uint8))
    for name in ("page.xml", "fake.mp4", "fake.jpg"):
        (tmp_path / name).write_text("<html>")
    causes = {"page.xml": "web page", "fake.mp4": "not a video", "fake.jpg": "not a picture"}
    for name, cause in (causes | {"blank.png": "is blank"}).items():
        drop(window, panel.view, tmp_path / name)
        until(lambda name=name: name in panel.banner.message)
        assert cause in panel.banner.message
    assert (panel.view.badge, panel.controls.model.box.currentText()) == ("astronaut.png", "faces")


def test_the_funnel_and_the_attention_map(panel, says, until):
    press(panel, "Windows")
    says("merged into 1 detection")
    assert "features per window" in panel.lens.funnel.heading.text()
    press(panel, "Attention")
    says("the best window")
    every_size = seen(panel.view)
    panel.lens.size.set_value(100)
    says(f"the {panel.lens.size.value} px window")
    assert (seen(panel.view) != every_size).mean() > 0.1


def test_a_click_asks_why_and_the_window_can_be_dragged_and_resized(panel, says, until):
    click(panel.view, 222, 118)
    says("stages said yes")
    drag(panel.view, (222, 118), (150, 350))
    says("said no")
    stages = panel.viewer.why.stages
    number = panel.viewer.why.probed.trace.stages_passed + 1
    assert f"Stage {number} of" in panel.caption.text()
    assert stages.card.heading.text().startswith(
        f"Stage {number}, {stages.features.count} features"
    )
    x, y, w, h = panel.viewer.why.probed.window.box
    drag(panel.view, (x + w, y + h), (x + w / 2, y + h / 2))
    until(lambda: panel.viewer.why.probed.window.box[2] < 0.6 * w)


def test_the_slow_scan_steps_from_window_to_window(panel, says, until):
    press(panel, "Slow scan")
    says("px window")
    lens = panel.lens
    first = lens.now.probed.window
    press(lens.transport, "Step")
    until(lambda: lens.now.probed.window == panel.result.findings[0].survey.window_at(1) != first)
    lens.transport.slider.setValue(lens.transport.count - 1)
    says("24 px window")
    assert len(lens.now.accepted) == len(panel.result.findings[0].survey.windows)


def test_the_integral_explorer_sums_the_dragged_rectangle(panel, says, until):
    press(panel, "Integral image")
    says("4 look-ups")
    drag(panel.view, (20, 30), (80, 70))
    until(lambda: panel.lens.now.feature.rects[0].x < 30)
    x, y, w, h, _ = panel.lens.now.feature.rects[0]
    assert abs(w - 60) <= 2 and abs(h - 40) <= 2
    assert f"<b>{small_portrait(512)[y : y + h, x : x + w].sum():,}</b>" in panel.lens.sum.text()
    panel.lens.shape.box.setCurrentText("Four rectangles")
    says("9 look-ups")


def test_a_snapshot_is_saved_as_shown_but_never_over_its_input(
    window, panel, until, answer, tmp_path
):
    drop(window, panel.view, shutil.copy(PORTRAIT, tmp_path / "me.png"))
    panel.controls.hiding.box.setCurrentText("blurred")
    press(panel, "Mirror")
    until(lambda: not panel.busy and panel.view.badge == "me.png")
    assert panel.miss_warning.isVisible()
    for name, message in ("me.png", "would be overwritten"), ("out.png", "can miss"):
        answer(tmp_path / name)
        press(panel, "Snapshot…")
        until(lambda message=message: message in panel.banner.message)
    changed = (facelab.load_image(tmp_path / "out.png")[:, ::-1] != portrait()).any(axis=2)
    assert changed[80:160, 185:260].mean() > 0.9 and not changed[230:].any()


def test_a_recording_survives_closing_the_window(window, panel, until, answer, plug_in, tmp_path):
    plug_in(write_clip(tmp_path / "clip.mp4", frames=300))
    press(panel, "Start camera")
    until(panel.saving.record_button.isEnabled)
    answer(tmp_path / "recording.mp4")
    press(panel, "Record…")
    start = panel.result.shot.frame.number
    until(lambda: panel.result.shot.frame.number > start + 10)
    assert "Recording" in panel.view.badge
    window.close()
    with closing(Video(tmp_path / "recording.mp4")) as recording:
        assert len(list(recording.frames())) >= 8


def test_a_whole_video_is_saved_frame_for_frame(window, panel, until, answer, tmp_path):
    drop(window, panel.view, write_clip(tmp_path / "clip.mp4", frames=12))
    until(panel.saving.video_button.isEnabled)
    answer(tmp_path / "out.mp4")
    press(panel, "Whole video…")
    until(lambda: "Saved" in panel.banner.message)
    with closing(Video(tmp_path / "out.mp4")) as copy:
        assert len(list(copy.frames())) == 12


def test_a_dropped_folder_is_run_in_batch(window, panel, until, answer, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(PORTRAIT, tmp_path / "in")
    (tmp_path / "in/bad.png").touch()
    drop(window, panel.view, tmp_path / "in")
    dialog = panel.batch
    answer(tmp_path)
    for name in ("Choose…", "Crops", "Start"):
        press(dialog, name)
    until(lambda: dialog.status.text().startswith("1 detection in 2 files"))
    assert "bad.png" in dialog.problems.item(0).text()
    assert (tmp_path / "detections/detections.csv").read_text().count("astronaut.png") == 1
    assert len(list((tmp_path / "detections/crops").iterdir())) == 1


def test_features_and_attributes_are_shown_but_gender_only_when_asked(panel, until, says):
    def answers():
        return answers_in_words(panel.result.findings[0].tracks[0])

    assert pixels_in(panel.view, YELLOW) > 30 and answers() == []
    for name in ("Smile", "Glasses", "Eyes, nose, mouth"):
        press(panel, name)
    until(lambda: not panel.busy)
    assert answers() == ["smile", "no glasses"] and pixels_in(panel.view, YELLOW) < 5
    press(panel, "Advanced")
    press(panel, "Gender, as annotators labelled it")
    until(lambda: answers()[-1].startswith("labelled "))


def test_each_locator_shows_its_rectangles_on_the_face(panel, says):
    press(panel, "Features")
    says("trees place the left eye")
    on_the_eye = seen(panel.view)
    panel.lens.point.box.setCurrentText("Nose")
    says("trees place the nose")
    assert panel.lens.strip.count > 50 and (seen(panel.view) != on_the_eye).any()
