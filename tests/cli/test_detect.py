import csv
import io
import json
import shutil
import sys
from contextlib import closing

import numpy as np
import pytest

import facelab
from facelab.cli.main import main
from facelab.media.pictures import save_image
from facelab.media.samples import PORTRAIT
from facelab.media.video import Video
from facelab.training.data.labels import Box, Labels
from facelab.training.evaluation.detections_file import evaluate_table
from facelab.training.evaluation.matching import Tolerance
from tests.support import FACE, fits, portrait, stock, write_clip
from tests.training.data.making import ODD_NAMES


def detect(*words):
    return main(["detect", *map(str, words)])


def rows(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in/sub").mkdir(parents=True)
    for name in ("=1+1.png", "sub/a, é.PNG"):
        shutil.copy(PORTRAIT, tmp_path / "in" / name)
    return tmp_path / "in"


@pytest.mark.parametrize("model", ["frontal", stock("frontalface_alt")])
def test_it_prints_a_table(capsys, model):
    assert detect(PORTRAIT, "--model", model, "--min-size", 60) == 0
    row, *_ = rows(capsys.readouterr().out)
    assert list(row) == ["image", "x", "y", "w", "h", "score"] and row["image"] == "astronaut.png"
    assert fits([int(row[key]) for key in "xywh"], FACE)


def test_a_bad_file_is_reported_and_the_rest_go_on(folder, tmp_path, capsys):
    (folder / "broken.jpg").write_text("no")
    assert detect(folder, "--csv", tmp_path / "o.csv", "--json", tmp_path / "o.json") == 2
    assert "broken.jpg: not a picture" in capsys.readouterr().err
    names = [row["image"] for row in rows((tmp_path / "o.csv").read_text(encoding="utf-8"))]
    assert names == ["./=1+1.png", "sub/a, é.PNG"]
    files = json.loads((tmp_path / "o.json").read_text())["files"]
    assert [(len(f["detections"]), bool(f["error"])) for f in files] == [(1, 0), (0, 1), (1, 0)]


def test_copies_and_crops_are_written_beside_untouched_inputs(folder, capsys):
    assert detect(folder, "--annotate", folder, "--pixelate", folder, "--crops", folder) == 0
    assert "can miss" in capsys.readouterr().err
    assert (folder / "sub/a, é.PNG").read_bytes() == PORTRAIT.read_bytes()
    for tag in ("boxes", "hidden"):
        changed = (facelab.load_image(folder / f"sub/a, é.{tag}.PNG") != portrait()).any(axis=2)
        assert changed[:200].any() and not changed[250:].any()
    assert 80 < len(facelab.load_image(folder / "sub/a, é.PNG.face1.png")) < 120
    assert detect(folder, "--annotate", folder) == 2  # the first copies are now inputs
    assert "would be overwritten" in capsys.readouterr().err


def test_files_of_the_same_name_stay_apart(tmp_path, capsys):
    for name in "ab":
        (tmp_path / name).mkdir()
        shutil.copy(PORTRAIT, tmp_path / name / "x.png")
    assert detect(tmp_path / "a", tmp_path / "b/x.png", tmp_path / "a/x.png") == 0
    assert [row["image"] for row in rows(capsys.readouterr().out)] == ["a/x.png", "b/x.png"]


def test_a_video_keeps_its_identity_and_its_blur_through_missed_frames(tmp_path):
    clip = write_clip(tmp_path / "clip.mkv", frames=10, gap=(4, 5))
    assert detect(clip, "--csv", tmp_path / "o.csv", "--blur", tmp_path) == 0
    table = rows((tmp_path / "o.csv").read_text())
    assert [(int(r["frame"]), r["id"]) for r in table] == [
        (n, "1") for n in (0, 1, 2, 3, 6, 7, 8, 9)
    ]
    with closing(Video(tmp_path / "clip.mkv.hidden.mp4")) as copy, closing(Video(clip)) as original:
        for pair in zip(copy.frames(), original.frames(), strict=True):
            detail = [np.abs(np.diff(f.pixels[80:160, 75:145, 1].astype(int))).mean() for f in pair]
            assert detail[0] < 0.5 * detail[1]


def test_a_video_that_is_cut_off_gives_its_faces_and_says_so(tmp_path, capsys):
    whole = write_clip(tmp_path / "a.avi", frames=8, rate=2).read_bytes()
    (tmp_path / "a.avi").write_bytes(whole[: len(whole) // 2])
    assert detect(tmp_path / "a.avi") == 2
    output = capsys.readouterr()
    assert "a.avi: cut off after" in output.err and len(rows(output.out)) >= 3


def test_names_stay_text_from_detections_to_their_evaluation(tmp_path, monkeypatch):
    pictures = [tmp_path / name for name in ODD_NAMES]
    for path in pictures:
        save_image(path, portrait()[40:200, 140:300])
    (tmp_path / "Thumbs.db").touch()
    monkeypatch.setattr(sys, "stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert detect(*tmp_path.iterdir()) == 0
    pipe.flush()
    (tmp_path / "found.csv").write_bytes(printed := pipe.buffer.getvalue())
    assert not any(row["image"].startswith(tuple("=+-@ ")) for row in rows(printed.decode()))
    labels = Labels(dict.fromkeys(pictures, (Box(35, 30, 95, 95),)))
    assert evaluate_table(labels, tmp_path / "found.csv", Tolerance()).counts().rate == 1
    assert detect(tmp_path, "--json", tmp_path / "found.json") == 0
    files = json.loads((tmp_path / "found.json").read_bytes())["files"]
    assert [file["image"] for file in files] == sorted(ODD_NAMES)


def test_bad_input_gets_one_message_and_status_2(tmp_path, capsys):
    (tmp_path / "empty").mkdir()
    save_image(tmp_path / "blank.png", np.zeros((50, 50), np.uint8))
    (tmp_path / "kept.csv").write_text("earlier work")
    for words, message in (
        ([tmp_path / "empty"], "empty: the folder holds no pictures"),
        ([tmp_path / "blank.png"], "blank.png: the picture is blank"),
        ([tmp_path / "gone.jpg", "--csv", tmp_path / "kept.csv"], "gone.jpg: no such file"),
        ([tmp_path / "gone.mp4"], "gone.mp4: no such file"),
        ([PORTRAIT, "--model", PORTRAIT], "astronaut.png: "),
        ([PORTRAIT, "--scale-factor", 1], "scale factor"),
        ([PORTRAIT, "--csv", tmp_path / "no/o.csv"], "o.csv: cannot be written"),
        (
            [PORTRAIT, "--csv", tmp_path / "kept.csv", "--json", tmp_path / "kept.csv"],
            "a file each",
        ),
        ([PORTRAIT, "--crops", tmp_path / "kept.csv"], "kept.csv: this is a file"),
        ([PORTRAIT, "--model", tmp_path], "no model.json"),
        ([tmp_path / "blank.png", "--csv", tmp_path / "blank.png"], "would be overwritten"),
    ):
        assert detect(*words) == 2
        output = capsys.readouterr()
        assert message in output.err and output.err.count("\n") == 1 and not output.out
    assert (tmp_path / "kept.csv").read_text() == "earlier work"


def test_views_features_and_attributes_become_columns(capsys):
    assert detect(PORTRAIT, "--model", "faces", "--features", "--attribute", "smile") == 0
    (row,) = rows(capsys.readouterr().out)
    assert row["view"] == "frontal" and float(row["smile_score"]) > 0
    assert abs(float(row["left_eye_x"]) - 204) < 4 and float(row["right_mouth_corner_y"]) > 135
