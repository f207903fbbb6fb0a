import numpy as np
import pytest

import facelab
from facelab.cli.main import main
from facelab.media.pictures import save_image
from tests.support import write_training_folders

QUICK = {"stages": 3, "objects": 600, "hard_negatives": 400}


def train(crops, backgrounds, out, *more):
    quick = [f"--{name.replace('_', '-')}={value}" for name, value in QUICK.items()]
    folders = ["--positives", crops, "--negatives", backgrounds, "--out", out]
    return main(["train", *map(str, [*folders, *quick, *more])])


def test_the_command_and_the_function_train_the_same_model_on_any_threads(tmp_path, capsys):
    folders = write_training_folders(tmp_path)
    assert train(*folders, tmp_path / "a", "--threads", 1) == 0
    assert "Stage 3: " in capsys.readouterr().err
    facelab.set_threads(3)
    detector = facelab.train(*folders, tmp_path / "b", **QUICK)
    assert len(detector.cascade.stages) == 3
    for name in ("model.json", "cascade.xml"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_the_window_takes_the_shape_of_the_crops_and_bad_files_are_named(tmp_path):
    crops, backgrounds = write_training_folders(tmp_path)
    for path in crops.iterdir():
        save_image(path, facelab.load_image(path)[4:16, :24])
    (backgrounds / "bad.png").touch()
    with pytest.warns(UserWarning, match=r"bad\.png"):
        cascade = facelab.train(crops, backgrounds, **QUICK).cascade
    assert (cascade.width, cascade.height) == (34, 17)


def test_bad_input_gets_one_message_and_loses_nothing(tmp_path, capsys):
    crops, backgrounds = write_training_folders(tmp_path)
    empty, blank, used, out = (tmp_path / name for name in ("empty", "blank", "used", "out"))
    for folder in (empty, blank, used):
        folder.mkdir()
    save_image(blank / "white.png", np.full((99, 99), 255, np.uint8))
    (used / "model.json").write_text("earlier work")
    for words, message in (
        ([empty, backgrounds, out], "empty: the folder holds no pictures"),
        ([crops, tmp_path / "gone", out], "gone: no such folder"),
        ([crops, blank, out], "white.png: the picture is blank"),
        ([blank, backgrounds, out], "0 usable crops"),
        ([crops, tmp_path, out], "share pictures"),
        ([crops, backgrounds, used], "already holds"),
        ([crops, backgrounds, out, "--window", "900x9"], "3 to 256"),
        ([crops, backgrounds, out, "--hit-rate", "99"], "hit rate must be"),
    ):
        assert train(*words) == 2
        error = capsys.readouterr().err
        assert message in error and error.count("\n") == 1
    assert (used / "model.json").read_text() == "earlier work" and not out.exists()
