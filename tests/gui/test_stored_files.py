"""What release 0.1.0 stored still opens, whole. The files in `tests/stored` are never rewritten."""

import shutil
from pathlib import Path

import pytest

import facelab
from facelab.training.data.labels import Box
from facelab.training.data.reading import read_labels
from facelab.training.run import Run

SETTINGS = {"preset": "quick", "stages": 2, "objects": 100, "hard_negatives": 60, "rounds": 5}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parents[1] / "stored" / "version-1", tmp_path / "moved")


def test_labels(stored):
    pictures = {path.name: boxes for path, boxes in read_labels(stored / "photos").pictures.items()}
    assert len(pictures) == 12
    assert pictures["0.png"] == (Box(4, 6, 20, 20), Box(50, 2, 9, 9, True))


def test_a_model_finds_what_it_found(stored):
    picture = facelab.load_image(stored / "photos" / "3.png")
    found = facelab.load_detector(stored / "run").detect(picture, min_score=-99)
    assert len(found) == 10 and found.boxes[0].tolist() == [27, 28, 17, 17]
    assert found.scores[0] == pytest.approx(-5.752, abs=0.01)


def test_a_stopped_run_replays_and_carries_on(stored):
    before = Run.open(stored / "run")
    assert (len(before.rounds), len(before.stages), before.result) == (1, 1, None)
    folders = stored / "photos", (), stored / "run"
    stages = facelab.train(*folders, (12, 12), resume=True, **SETTINGS).cascade.stages
    assert len(stages) == 2 and stages[0] == before.stages[0].model.stages[0]


def test_a_session_sets_every_panel(stored, window, until):
    window.open_paths([stored / "lecture.facelab"])
    until(lambda: len(window.started) == 7 and window.panel is window.train)
    until(lambda: not any(panel.busy for panel in window.panels) and not window.director.busy)
    assert [panel.banner.message for panel in window.panels] == [""] * 7
    assert (window.match.controls.seed.value, window.detect.controls.min_size.value) == (7, 30)
    assert window.data.caption.text().startswith("12 of 12 labelled")
