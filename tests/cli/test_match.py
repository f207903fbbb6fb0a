import json
import shutil

import numpy as np
import pytest

from facelab import load_image, match_images
from facelab.cli.main import main
from facelab.media.pictures import save_image
from facelab.media.samples import PORTRAIT, STEREO_PAIR

LEFT, RIGHT = STEREO_PAIR


def match(*words):
    return main(["match", *map(str, words)])


def test_the_report_gives_the_counts_and_the_matrix(capsys):
    assert match(LEFT, RIGHT) == 0
    lines = capsys.readouterr().out.splitlines()
    pair = match_images(load_image(LEFT), load_image(RIGHT))
    assert pair.summary() in lines
    assert np.loadtxt(lines[-3:]) == pytest.approx(pair.fit.matrix)


def test_json_obeys_the_options_and_goes_with_a_figure(capsys, tmp_path):
    figure = tmp_path / "figure.png"
    options = "--model", "homography", "--max-points", 200, "--min-correlation", 0.9
    assert match(LEFT, RIGHT, "--json", "--figure", figure, *options) == 0
    record = json.loads(capsys.readouterr().out)
    found = record["correspondences"]
    assert (record["model"], record["corners"]) == ("homography", [200, 200])
    assert np.shape(record["matrix"]) == (3, 3)
    assert record["matches"] == len(found)
    assert record["inliers"] == sum(each["inlier"] for each in found)
    assert min(each["score"] for each in found) >= 0.9
    assert load_image(figure).shape[1] > 2 * load_image(LEFT).shape[1]


def test_no_geometry_is_an_answer_and_not_an_error(capsys):
    assert match(LEFT, PORTRAIT, "--json") == 0
    record = json.loads(capsys.readouterr().out)
    assert (record["matrix"], record["inliers"]) == (None, 0)
    assert "chance" in record["reason"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone.png", "no such"), ("text.png", "not a picture"), ("flat.png", "blank")],
)
def test_a_bad_picture_is_named(capsys, tmp_path, name, cause):
    (tmp_path / "text.png").write_text("words")
    save_image(tmp_path / "flat.png", np.zeros((40, 40), np.uint8))
    assert match(LEFT, tmp_path / name) == 2
    output, error = capsys.readouterr()
    assert not output
    assert name in error and cause in error


def test_a_bad_setting_is_named(capsys):
    assert match(LEFT, RIGHT, "--patch-size", 1) == 2
    assert "patch size" in capsys.readouterr().err


def test_the_figure_never_overwrites_an_input(capsys, tmp_path):
    copy = shutil.copyfile(RIGHT, tmp_path / "right.png")
    assert match(LEFT, copy, "--figure", copy) == 2
    assert "is an input" in capsys.readouterr().err
    assert copy.read_bytes() == RIGHT.read_bytes()


def test_a_turned_picture_gets_advice_that_works(capsys, tmp_path):
    turned = tmp_path / "turned.png"
    save_image(turned, np.rot90(load_image(LEFT)).copy())
    assert match(LEFT, turned) == 0
    assert "--invariant" in capsys.readouterr().out
    assert match(LEFT, turned, "--invariant", "--no-guided", "--json") == 0
    record = json.loads(capsys.readouterr().out)
    assert record["inliers"] > 100 and record["degenerate"] and record["advice"] is None
    assert not any(each["guided"] for each in record["correspondences"])
    assert match(LEFT, turned, "--invariant") == 0
    assert record["note"] in capsys.readouterr().out
