import errno
import os
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

import facelab
from facelab.cascade.probe import trace
from facelab.cascade.survey import Window, survey
from facelab.media.pictures import save_image
from facelab.streams import finish
from facelab.training.data.source import DataSource
from facelab.training.dataset import Split
from facelab.training.mining import mine
from facelab.training.report import RoundReport
from facelab.training.run import Run, begin
from facelab.training.settings import FEATURES, METHODS, Settings
from facelab.training.steps import Checkpoint, Stock
from facelab.training.views import view
from tests.support import box_set, small_portrait, write_training_folders

QUICK = Settings(stages=3, objects=500, hard_negatives=400, candidates=150, rounds=25)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    crops, backgrounds = write_training_folders(tmp_path_factory.mktemp("data"))
    return DataSource((crops,), (backgrounds,))


def trained(source, folder, settings=QUICK, resume=False):
    run = finish(begin(source, settings, folder, resume))
    finish(run.events())
    return run


def models(folder):
    return [(folder / name).read_bytes() for name in ("model.json", "cascade.xml")]


@pytest.fixture(scope="module")
def unbroken(source, tmp_path_factory):
    return trained(source, tmp_path_factory.mktemp("run"))


@pytest.mark.parametrize(
    "changes",
    [{"method": method, "soft": method == "real"} for method in METHODS]
    + [{"features": features, "depth": 2} for features in FEATURES]
    + [{"cascade": False, "rounds": 10, "weight_trim": 0.9}],
    ids=str,
)
def test_every_kind_of_model_learns_and_opencv_decides_the_same(source, tmp_path, changes):
    run = trained(source, tmp_path, replace(QUICK, **changes))
    assert run.rounds[-1].validation_error < 0.3
    for stage in run.stages:
        assert stage.hit_rate > 0.93 and stage.false_alarm_rate < 0.7 ** len(stage.model.stages)
    ours, exported = (
        facelab.load_detector(tmp_path),
        facelab.load_detector(tmp_path / "cascade.xml"),
    )
    grey = small_portrait(70)
    scanned = finish(survey(exported, grey, exported.defaults))
    accepted = [
        window.box
        for level, depths in scanned.depths.items()
        for window in (Window(level, *place) for place in np.argwhere(depths >= 0))
        if trace(ours.cascade, scanned.patch(window)).accepted
    ]
    expected = cv2.CascadeClassifier(str(tmp_path / "cascade.xml")).detectMultiScale(grey, 1.1, 0)
    assert len(accepted) and [b[:2] for b in box_set(accepted)] == [
        b[:2] for b in box_set(expected)
    ]


def test_killed_between_any_two_writes_it_resumes_to_the_same_bytes(
    source, unbroken, tmp_path, monkeypatch
):
    real, copies = Path.replace, []

    def copy_then_replace(scratch, target):
        copies.append(shutil.copytree(tmp_path / "run", tmp_path / str(len(copies))))
        return real(scratch, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copy_then_replace)
        trained(source, tmp_path / "run")
    assert len(copies) > 10
    for number, folder in enumerate([*copies, tmp_path / "run"]):
        facelab.set_threads(1 + number % 3)
        resumed = trained(source, folder, resume=True)
        assert models(folder) == models(unbroken.folder)
        assert len(resumed.rounds) == len(Run.open(folder).rounds) == len(unbroken.rounds)


def test_stopping_keeps_every_round_and_can_be_resumed(source, unbroken, tmp_path):
    run = finish(begin(source, QUICK, tmp_path, resume=False))
    wanted = len(unbroken.stages[0].model.stages[0].trees) + 1
    for event in run.events():
        if isinstance(event, RoundReport) and len(run.rounds) == wanted:
            break
    finish(run.stop())
    for name in ("model.json", "cascade.xml"):
        assert len(facelab.load_detector(tmp_path / name).cascade.stages) == 2
    assert len(Run.open(tmp_path).rounds) == wanted
    assert models(trained(source, tmp_path, resume=True).folder) == models(unbroken.folder)


def test_a_full_disk_loses_nothing_saved(source, unbroken, tmp_path, monkeypatch):
    def fail_after_the_first_stage(descriptor):
        if (tmp_path / "model.json").exists():
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", fail_after_the_first_stage)
        trained(source, tmp_path)
    assert len(facelab.load_detector(tmp_path).cascade.stages) == 1 and not list(
        tmp_path.glob(".*")
    )
    assert models(trained(source, tmp_path, resume=True).folder) == models(unbroken.folder)


def test_a_saved_run_holds_every_round_as_it_was_shown(unbroken):
    opened = Run.open(unbroken.folder)
    assert opened.result.reason == unbroken.result.reason and opened.header.source.positives
    assert [s.summary() for s in opened.stages] == [s.summary() for s in unbroken.stages]
    for saved, shown in zip(opened.rounds, unbroken.rounds, strict=True):
        assert (saved.model, saved.error, saved.bound) == (shown.model, shown.error, shown.bound)
        assert np.array_equal(saved.heaviest_objects.windows, shown.heaviest_objects.windows)
        assert np.array_equal(saved.roc.hit_rates, shown.roc.hit_rates)


def test_other_data_other_settings_and_damage_are_refused(source, unbroken, tmp_path):
    folder = shutil.copytree(unbroken.folder, tmp_path / "run")
    crops = shutil.copytree(source.positives[0], tmp_path / "moved")
    trained(replace(source, positives=(crops,)), folder, resume=True)  # moving them is no change
    save_image(crops / "face 3.png", small_portrait(25))
    for arguments, cause in (
        ((source, folder), "already holds a run"),
        ((source, folder, replace(QUICK, seed=1), True), "other settings: seed was 0"),
        ((replace(source, positives=(crops,)), folder, QUICK, True), "not the pictures"),
    ):
        with pytest.raises(facelab.InputError, match=cause):
            trained(*arguments)
    assert models(folder) == models(unbroken.folder)
    (folder / "stage-002.npz").write_bytes(b"PK")
    with pytest.raises(facelab.InputError, match=r"stage-002\.npz: the file is damaged"):
        Run.open(folder)


def test_one_tiny_background_is_not_recycled_for_ever(source, tmp_path):
    save_image(tmp_path / "tiny.png", small_portrait()[120:152, :32])
    with pytest.raises(facelab.InputError, match="add backgrounds"):
        facelab.train(source.positives, tmp_path)


def test_an_80x40_window_trains(source):
    run = trained(replace(source, window=(80, 40)), None, replace(QUICK, stages=2))
    assert run.result.detector.cascade.width == 80 and run.stages[-1].false_alarm_rate < 0.4


def test_mining_keeps_off_labelled_objects_in_every_view():
    picture = np.random.default_rng(0).integers(0, 100, (90, 150), np.uint8)
    picture[10:50, 20:80] = 255
    split = Split(picture[None], [picture], {0: np.array([[20.0, 10, 60, 40, 1]])})
    for lap in range(10):
        pixels, boxes = view(split, 0, lap, np.random.default_rng(0))
        x, y, w, h, _ = boxes[0].astype(int)
        assert (pixels[y : y + h, x : x + w] == 255).sum() == 2400
    empty = Stock(np.empty((0, 24, 24), np.uint8))
    stock = finish(mine(split, Checkpoint((24, 24), QUICK), empty, 300, 10, [0]))
    assert len(stock.negatives) == 300 and (stock.negatives == 255).mean(axis=(1, 2)).max() < 0.35
