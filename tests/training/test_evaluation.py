import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import facelab
from facelab.errors import InputError
from facelab.media.pictures import save_image
from facelab.training.data.labels import Box, Labels, Mistake
from facelab.training.data.reading import read_labels
from facelab.training.data.scenes import write_scenes
from facelab.training.evaluation import run
from facelab.training.evaluation.detections_file import evaluate_table
from facelab.training.evaluation.matching import Tolerance
from facelab.training.evaluation.result import Evaluation, Judged
from facelab.training.evaluation.run import PictureDone, evaluate, evaluation_steps
from tests.support import stock

PICTURE = Path("a.png")
LEFT, RIGHT, FAR = (0, 0, 100, 100), (200, 0, 100, 100), (900, 900, 100, 100)


def judge(labels, *detections, threshold=-math.inf, **tolerance):
    table = np.array(detections, float).reshape(-1, 5)
    boxes = tuple(Box(*label) for label in labels)
    judged = Judged.of(boxes, table[:, :4], table[:, 4], Tolerance(**tolerance))
    return Evaluation.of({PICTURE: judged}, threshold)


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    write_scenes(folder, "faces", count=4)
    return folder


@pytest.mark.parametrize(
    ("box", "hits"),
    [
        ((35, 0, 100, 100), 1),
        ((36, 0, 100, 100), 0),
        ((-30, -30, 160, 160), 1),
        ((-31, -31, 162, 162), 0),
        ((19, 19, 62, 62), 0),
    ],
)
def test_the_limits_of_a_fit(box, hits):
    assert judge([LEFT], (*box, 1)).counts()[1:4] == (hits, 1 - hits, 1 - hits)
    assert judge([LEFT], (*box, 1), max_offset=0.5, max_ratio=2).counts().hits == 1


def test_a_duplicate_is_false_and_an_ignored_box_absorbs_one_detection():
    result = judge([LEFT, (*RIGHT, True)], (*LEFT, 4), (*LEFT, 3), (*RIGHT, 2), (*RIGHT, 1))
    assert result.curve.objects == 1
    assert result.curve.thresholds.tolist() == [math.inf, 4, 3, 1]
    assert result.curve.false_alarms.tolist() == [0, 0, 1, 2]


def test_an_object_is_taken_before_a_nearer_ignored_box():
    assert judge([(*LEFT, True), (20, 0, 100, 100)], (*LEFT, 1)).counts().hits == 1


def test_equal_scores_stand_or_fall_together():
    curve = judge([LEFT, RIGHT], (*LEFT, 2), (*RIGHT, 1), (*FAR, 1)).curve
    assert curve.best_within(0)[:4] == (2, 1, 1, 0) and curve.best_within(1)[:4] == (1, 2, 0, 1)
    assert curve.average_precision == pytest.approx(1 / 2 + 1 / 2 * 2 / 3)


def test_mistakes_follow_the_threshold_worst_first():
    unseen, other = (400, 0, 100, 100), (700, 0, 100, 100)
    result = judge([LEFT, RIGHT, unseen], (*LEFT, 5), (*RIGHT, 1), (*FAR, 2), (*other, 3))
    assert result.mistakes(1.5) == [
        Mistake(PICTURE, Box(*box), missed)
        for box, missed in ((unseen, True), (RIGHT, True), (other, False), (FAR, False))
    ]
    assert [mistake.box[:4] for mistake in result.mistakes()] == [unseen, other, FAR]


def test_no_detections_give_a_curve_and_no_objects_an_error():
    result = judge([LEFT])
    assert result.counts()[1:] == (0, 1, 0, 0, 1) and result.curve.average_precision == 0
    with pytest.raises(InputError, match="labelled object"):
        judge([(*LEFT, True)], (*FAR, 1))


def test_round_thresholds_reach_from_everything_to_nothing():
    curve = judge([LEFT], (*LEFT, 7.31), (*FAR, -2.17)).curve
    first, *_, last = curve.round_thresholds()
    assert curve.at(first)[1:4] == (1, 0, 1) and curve.at(last)[1:4] == (0, 1, 0)


@pytest.mark.parametrize("seed", range(3))
def test_counts_equal_the_reference_scorers(data, tmp_path, seed):
    tool = data.parent / "tools" / "score_faces.py"
    if not tool.exists():
        pytest.skip("needs the reference scorer beside the data sets")
    rng = np.random.default_rng(seed)

    def crowd(most, values):
        """On a coarse grid, so that scores, distances and limits tie."""
        count = rng.integers(most)
        places, sizes = 7 * rng.integers(4, size=(count, 2)), rng.choice([20, 25, 32], (count, 2))
        return np.column_stack([places, sizes, rng.choice(values, count)]).tolist()

    (tmp_path / "images").mkdir()
    faces = {tmp_path / "images" / f"{n}.png": crowd(7, [0, 0, 1]) for n in range(150)}
    found = {path: crowd(12, range(-6, 6)) for path in faces}
    for name, last, rows in (("faces.csv", "ignore", faces), ("found.csv", "score", found)):
        lines = (",".join(map(str, [path.name, *row])) for path in rows for row in rows[path])
        (tmp_path / name).write_text("\n".join([f"image,x,y,w,h,{last}", *lines]))
    for path in faces:
        path.touch()
    labels = Labels({path: tuple(Box(*row) for row in rows) for path, rows in faces.items()})
    curve = evaluate_table(labels, tmp_path / "found.csv", Tolerance()).curve

    limits = ",".join(map(str, range(700)))
    command = [sys.executable, tool, tmp_path, tmp_path / "found.csv", "--json", "--fp", limits]
    expected = json.loads(subprocess.check_output(command))
    assert curve.objects == expected["faces"]
    for row in expected["results"]:
        ours = curve.at(-6) if row["max_fp"] is None else curve.best_within(row["max_fp"])
        assert (ours.hits, ours.false_alarms) == (row["hits"], row["fp"])
        assert ours.threshold == (math.inf if row["threshold"] is None else row["threshold"])


@pytest.mark.parametrize(
    ("model", "neighbours"),
    [("frontal", None), *((stock("frontalface_default"), n) for n in (None, 0, 1, 2))],
)
def test_the_models_own_threshold_keeps_what_detect_finds(scenes, model, neighbours):
    detector = facelab.load_detector(model)
    search = detector.defaults.but(min_neighbors=neighbours, min_size=36)
    *_, result = evaluation_steps(read_labels(scenes), [(detector, search)])
    assert result.counts().hits > 0
    for path, judged in result.pictures.items():
        found = detector.find(facelab.load_image(path), search)
        assert judged.boxes[judged.scores >= result.threshold].tolist() == found.boxes.tolist()


def test_each_picture_is_read_once_and_a_damaged_one_is_left_out(tmp_path, monkeypatch):
    good, bad, read = tmp_path / "good.png", tmp_path / "bad.png", []
    save_image(good, np.zeros((40, 40), np.uint8))
    bad.write_text("not a picture")
    monkeypatch.setattr(run, "load_image", lambda p: read.append(p) or facelab.load_image(p))
    detector = facelab.load_detector()
    labels = Labels({bad: (Box(*LEFT),), good: (Box(*LEFT),)})
    *progress, first, second = evaluation_steps(labels, [(detector, detector.defaults)] * 2)
    assert progress == [PictureDone(bad, 1, 2), PictureDone(good, 2, 2)]
    assert read == [good] and first.curve.objects == second.curve.objects == 1
    assert [problem.startswith(f"{bad}: not a picture") for problem in first.problems] == [True]


def test_evaluate_takes_paths_and_gives_the_same_on_any_number_of_threads(scenes):
    several = evaluate(str(scenes), "frontal", min_size=36)
    facelab.set_threads(1)
    one = evaluate(scenes, facelab.load_detector(), min_size=36)
    assert one.counts() == several.counts() and one.counts().hits > 0
    assert one.mistakes(-math.inf) == several.mistakes(-math.inf)


def test_detections_count_however_their_class_is_typed(tmp_path):
    rows = "".join(f"a.jpg,0,0,9,9,1,{name}\n" for name in ("fish", "Fish", "", "crab"))
    (table := tmp_path / "found.csv").write_text("image,x,y,w,h,score,class\n" + rows)
    labels = Labels({tmp_path / "a.jpg": (Box(50, 50, 9, 9),)})
    assert evaluate_table(labels, table, Tolerance(), "fish").curve.at(0).false_alarms == 3
