import shutil

import numpy as np
import pytest

import facelab
from facelab.errors import InputError
from facelab.media import samples
from facelab.streams import finish
from facelab.training.data import material
from facelab.training.data.check import check_data
from facelab.training.data.labels import Box, Labels, Mistake
from facelab.training.data.mistakes import write_mistakes
from facelab.training.data.source import DataSource
from facelab.training.data.vec import save_vec
from facelab.training.data.writing import write_labels
from facelab.training.dataset import load_dataset, propose_window
from tests.training.data.making import BOX, crops, labelled_folder, picture


def load(*positives, **more):
    return finish(load_dataset(DataSource(positives, **more)))


def test_boxes_are_cut_with_context_and_their_pictures_become_backgrounds(tmp_path):
    labelled_folder(tmp_path)
    picture(tmp_path / "not looked at.png", 99)
    data = load(tmp_path)
    assert data.window == (34, 17) == propose_window([(60, 30), (61, 30), (5, 50)])
    assert [len(s.backgrounds) for s in (data.training, data.validation)] == [10, 2]
    white = data.training.crops[0] > 160
    assert white.mean() == pytest.approx(data.object_share**2, abs=0.03)
    assert np.argwhere(white).mean(axis=0) == pytest.approx(
        np.subtract(white.shape, 1) / 2, abs=0.1
    )
    assert data.validation.labelled[1].tolist() == [list(BOX)]


def test_boxes_shrink_with_their_pictures_to_fit_the_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(material, "_BACKGROUND_PIXELS", 12 * 100 * 50)
    labelled_folder(tmp_path)
    split = load(tmp_path).training
    assert split.backgrounds[0].shape == (50, 100)
    assert split.labelled[0].tolist() == [[20, 10, 30, 15, 0]]


def test_a_large_jpeg_gives_the_same_crop_as_its_full_pixels(tmp_path):
    labelled_folder(tmp_path)
    box, cut = Box(900, 400, 1200, 600), []
    for name in ("big.jpg", "big.png"):
        path = picture(tmp_path / name, 1, box, (2600, 1300))
        write_labels(tmp_path / "big.csv", Labels({path: (box,)}))
        split = load(tmp_path / "big.csv", tmp_path).training
        assert split.backgrounds[0].shape == (512, 1024)
        cut.append(split.crops[0].astype(int))
    assert np.abs(cut[0] - cut[1]).mean() < 3


def test_p_and_n_folders_alone_and_mixed_with_boxes(tmp_path):
    crops(tmp_path / "set/P")
    crops(tmp_path / "set/Neg", 3, (90, 90))
    data = load(tmp_path / "set")
    assert (data.window, data.object_share, len(data.training.crops)) == ((24, 24), 1, 10)
    assert (len(data.training.backgrounds), len(data.validation.backgrounds)) == (2, 1)
    labelled_folder(tmp_path / "more")
    mixed = load(tmp_path / "set", tmp_path / "more", window=(24, 24))
    assert len(mixed.training.crops) == 20 and mixed.object_share < 1
    assert mixed.training.crops[0].min() > 0  # mirrored, not padded with black


def test_a_vec_file_is_read_exactly_and_a_swapped_window_is_noticed(tmp_path):
    faces = samples.lfw_faces()[:30, :16]
    save_vec(tmp_path / "a.vec", faces)
    crops(tmp_path / "n", 2, (90, 90))
    (tmp_path / "bg.txt").write_text("n/00.png\nn/01.png\n")
    data = load(tmp_path / "a.vec", negatives=(tmp_path / "bg.txt",), window=(25, 16))
    assert np.array_equal(data.validation.crops, faces[1::6]) and not data.skipped
    shutil.copy(tmp_path / "a.vec", tmp_path / "samples.dat")  # OpenCV takes any name
    renamed = load(tmp_path / "samples.dat", negatives=(tmp_path / "bg.txt",), window=(25, 16))
    assert renamed.fingerprint() == data.fingerprint()
    swapped = load(tmp_path / "a.vec", negatives=(tmp_path / "bg.txt",), window=(16, 25))
    assert "was it made at 25x16?" in swapped.skipped[0]


def test_mistakes_add_to_training_and_never_touch_validation(tmp_path):
    first, held_out, *_ = labelled_folder(tmp_path).pictures
    alarm = Box(105, 20, 60, 30)
    mistakes = [Mistake(first, BOX, True), Mistake(first, alarm, False)]
    write_mistakes(tmp_path / "m.csv", [*mistakes, Mistake(held_out, BOX, True)])
    before, after = load(tmp_path), load(tmp_path, mistakes=(tmp_path / "m.csv",))
    assert len(after.training.crops) == len(before.training.crops) + 3
    assert len(after.training.backgrounds) == len(before.training.backgrounds) + 1
    x, y, w, h, _ = after.training.labelled[10][0].round().astype(int)
    assert after.training.backgrounds[10][y + 2 : y + h - 2, : x + w - 1].min() > 200
    assert np.array_equal(after.validation.crops, before.validation.crops)
    assert "kept for validation" in after.skipped[0]


def test_the_fingerprint_follows_the_data_and_not_the_threads(tmp_path):
    labels = labelled_folder(tmp_path)
    seen = [load(tmp_path).fingerprint()]
    facelab.set_threads(1)
    assert load(tmp_path).fingerprint() == seen[0]
    seen.append(load(tmp_path, window=(30, 15)).fingerprint())
    labels.pictures[next(iter(labels.pictures))] += (Box(0, 0, 5, 5, True),)
    write_labels(tmp_path / "labels.csv", labels)
    seen.append(load(tmp_path).fingerprint())
    picture(tmp_path / "07.png", 50)
    assert len({*seen, load(tmp_path).fingerprint()}) == 4


def test_the_check_lists_every_problem_at_once(tmp_path):
    folder, negatives = tmp_path / "set", tmp_path / "negatives"
    pictures = labelled_folder(folder, 14).pictures
    paths = list(pictures)
    pictures[paths[0]] += (BOX, Box(190, 0, 60, 30), Box(0, 0, 6, 3), Box(0, 0, 20, 12))
    pictures[paths[1]] += (Box(0, 0, 20, 90),)
    write_labels(folder / "labels.csv", Labels(pictures))
    paths[2].unlink()
    paths[3].write_text("not pixels")
    shutil.copy(paths[4], paths[5])
    picture(negatives / "tiny.png", size=(9, 9))
    picture(negatives / "flat.png", box=Box(0, 0, 200, 100))
    problems = finish(check_data(DataSource((folder,), (negatives,))))
    assert not any(problem.fatal for problem in problems)
    found = {(p.picture and p.picture.name, p.message) for p in problems}
    for name, cause in (
        *(("00.png", c) for c in ("twice", "far outside", "far smaller", "blurred")),
        ("01.png", "different shape"),
        (None, "no picture named 02.png"),
        ("03.png", "not a picture"),
        ("05.png", "duplicate"),
        ("tiny.png", "smaller than"),
        ("flat.png", "blank"),
        (None, "Only 13 objects"),
        (None, "megapixels"),
    ):
        assert any(name == named and cause in message for named, message in found), cause


def test_what_stops_training_is_fatal_in_the_check_too(tmp_path):
    crops(tmp_path / "few", 3)
    crops(tmp_path / "enough")
    sheet = {picture(tmp_path / "sheet.png"): tuple(Box(n, 0, 30, 30) for n in range(12))}
    write_labels(tmp_path / "sheet.csv", Labels(sheet))
    (tmp_path / "info.dat").write_text("gone.png 1 0 0 9 9")
    for positives, negatives, cause in (
        ("few", (), "3 usable crops"),
        ("enough", (), "no usable background"),
        ("enough", (tmp_path,), "share pictures"),
        ("sheet.csv", (), "in one picture"),
        ("info.dat", (), "line 1: no picture named gone.png"),
    ):
        source = DataSource((tmp_path / positives,), negatives)
        first = finish(check_data(source))[0]
        assert first.fatal and cause in first.message
        with pytest.raises(InputError, match=cause):
            finish(load_dataset(source))
