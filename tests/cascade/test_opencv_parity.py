from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import facelab
from facelab.cascade.grouping import group_by_neighbours
from facelab.cascade.resample import resampled
from facelab.media.samples import PORTRAIT, stock_cascades
from tests.support import box_set, portrait, small_portrait, stock

LBP = PORTRAIT.with_name("lbpcascade_frontalface_opencv.xml")


def assert_same_boxes(path, grey, factor=1.1, **sizes):
    ours, theirs = facelab.load_detector(path), cv2.CascadeClassifier(str(path))
    names = {"min_size": "minSize", "max_size": "maxSize"}
    for neighbours in (0, 1, 3):
        expected = theirs.detectMultiScale(
            grey, factor, neighbours, **{names[key]: size for key, size in sizes.items()}
        )
        assert box_set(ours.detect(grey, factor, neighbours, **sizes).boxes) == box_set(expected)


@pytest.mark.parametrize("path", stock_cascades(), ids=lambda path: path.stem)
def test_stock_cascades_give_opencvs_boxes(path):
    assert_same_boxes(path, small_portrait(331)[:297])


def test_an_lbp_cascade_gives_opencvs_boxes(tmp_path):
    # scikit-image's copy misspells an element that OpenCV insists on.
    (tmp_path / "lbp.xml").write_text(LBP.read_text().replace("featuhre", "feature"))
    assert_same_boxes(tmp_path / "lbp.xml", small_portrait(331))


def test_users_cascades_give_opencvs_boxes(data):
    grey = cv2.imread(str(data / "pairs/homography/graf/img1.jpg"), cv2.IMREAD_GRAYSCALE)[:400]
    paths = sorted((data / "cascades").glob("*.xml"))
    assert len(paths) == 7
    for path in paths:
        assert_same_boxes(path, grey)


@given(st.data())
def test_any_picture_and_arguments_give_opencvs_boxes(data):
    """The smile cascade accepts many windows, so it shows every quirk."""
    number = lambda low, high: data.draw(st.integers(low, high))  # noqa: E731
    grey = small_portrait(512)[number(0, 300) :, number(0, 60) :][
        : number(10, 90), : number(20, 450)
    ]
    grey = (grey * data.draw(st.sampled_from([1, 0.4]))).astype(np.uint8)
    sizes = {
        "min_size": (number(0, 99), number(0, 50)),
        "max_size": (number(0, 200), number(0, 99)),
    }
    assert_same_boxes(stock("smile"), grey, number(103, 210) / 100, **sizes)


@given(*[st.integers(1, 150)] * 4, st.integers(0, 99))
def test_resampling_has_opencvs_bits(width, height, to_width, to_height, seed):
    source = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)
    size = to_width, to_height
    expected = np.pad(cv2.resize(source, size, interpolation=cv2.INTER_LINEAR_EXACT), 2, "edge")
    assert np.array_equal(resampled(source, size, (-2, -2, to_width + 4, to_height + 4)), expected)
    x, y = to_width // 2, to_height // 2
    assert np.array_equal(resampled(source, size, (x, y, 2, 2)), expected[y + 2 :, x + 2 :][:2, :2])


@given(st.integers(0, 10**6), st.integers(1, 4))
def test_grouping_equals_opencvs(seed, neighbours):
    rng = np.random.default_rng(seed)
    sides = rng.choice([20, 22, 24, 27, 40, 44, 60], 400)
    boxes = np.column_stack([rng.integers(0, 90, (400, 2)), sides, sides * 3 // 4])
    expected, _ = cv2.groupRectangles(boxes.tolist(), neighbours, 0.2)
    assert box_set(group_by_neighbours(boxes, np.zeros(400), neighbours)[0]) == box_set(expected)


def test_colour_pictures_and_plain_widths():
    theirs = cv2.CascadeClassifier(stock("frontalface_default"))
    expected = theirs.detectMultiScale(portrait()[..., ::-1].copy(), minSize=(60, 60))
    found = facelab.load_detector(Path(stock("frontalface_default"))).detect(
        portrait(), min_size=60
    )
    assert len(found) and box_set(found.boxes) == box_set(expected)
