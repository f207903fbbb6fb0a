import cv2
import numpy as np
import pytest

import facelab
from facelab.cli.main import main
from facelab.media.samples import FACE_FREE, lfw_faces
from facelab.training.run import Run
from tests.support import box_set, small_portrait


@pytest.fixture
def traincascade(tmp_path, monkeypatch):
    records = np.zeros(100, [("gap", "u1"), ("pixels", "<i2", (24, 20))])
    records["pixels"] = lfw_faces()[:, :24, 2:22]
    (tmp_path / "f.vec").write_bytes(np.array([100, 480, 0], "<i4").tobytes() + records.tobytes())
    (tmp_path / "bg.txt").write_text("\r\n\r\n".join(map(str, FACE_FREE[:4])))
    monkeypatch.chdir(tmp_path)
    usual = "traincascade -data out -vec f.vec -bg bg.txt -w 20 -h 24 -numNeg 300 -numStages 2"
    return lambda flags="": main(f"{usual} {flags}".split())


@pytest.mark.parametrize("flags", ["", "-featureType LBP", "-baseFormatSave -mode ALL -maxDepth 2"])
def test_opencv_runs_what_it_writes(traincascade, flags):
    assert traincascade(f"-precalcValBufSize 256 -numThreads 1 {flags}") == 0
    theirs = cv2.CascadeClassifier("out/cascade.xml")
    expected = theirs.detectMultiScale(small_portrait(), 1.1, 0)
    found = facelab.load_detector("out/cascade.xml").detect(small_portrait(), min_neighbors=0)
    assert tuple(theirs.getOriginalWindowSize()) == (20, 24)
    assert len(found) and box_set(found.boxes) == box_set(expected)


def test_the_flags_have_their_meanings(traincascade, tmp_path):
    assert traincascade("-bt DAB -minHitRate 0.9 -maxFalseAlarmRate 0.01 -maxWeakCount 3") == 0
    run = Run.open(tmp_path / "out")  # numPos, 2000, was more than there are
    assert [len(stage.trees) for stage in run.stages[-1].model.stages] == [3, 3]
    assert all(each.hit_rate >= 0.9 and each.alpha != 1 for each in run.rounds)


def test_the_break_value_ends_it_early(traincascade, tmp_path):
    assert traincascade("-numStages 9 -acceptanceRatioBreakValue 0.6") == 0
    assert len(Run.open(tmp_path / "out").stages) < 3


def test_refusals_name_their_cause(traincascade, capsys):
    assert traincascade() == 0
    for flags, cause in (
        ("", "already holds a run"),
        ("--resume -numNeg 301", "other settings"),
        ("-data new -w 24", "f.vec"),
        ("-data new -featureType HOG", "HOG"),
    ):
        capsys.readouterr()
        assert traincascade(flags) == 2 and cause in capsys.readouterr().err
    assert traincascade("--resume") == 0
