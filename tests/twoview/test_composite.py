import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelab import InputError
from facelab.twoview.composite import mosaic, rectified, rectifying
from facelab.twoview.geometry import epipoles, transfer
from facelab.twoview.least_squares import least_squares
from tests.twoview.scenes import scene

seeds = st.integers(0, 10_000)
SHAPES = (480, 640), (480, 640)


def test_the_epipole_is_where_the_other_camera_is_seen():
    fundamental = least_squares(*scene(0, 20, shift=(0.1, 0.2, 1)), "fundamental")
    first, second = epipoles(fundamental)
    assert second[:2] / second[2] == pytest.approx([380, 360])
    assert fundamental @ first == pytest.approx([0, 0, 0], abs=1e-12)


@given(seeds, st.sampled_from([(1, 0, 0), (-1, 0.2, 0.3), (0, 1, 0), (1, -1, -0.4)]))
def test_rectified_matches_share_a_row_and_nothing_is_mirrored(seed, shift):
    matches = scene(seed, 40, shift=shift)
    *maps, size = rectifying(least_squares(*matches, "fundamental"), *matches, SHAPES)
    first, second = map(transfer, maps, matches)
    assert first[:, 1] == pytest.approx(second[:, 1], abs=1e-5)
    for each in maps:
        centre, right, below = transfer(each, [(320, 240), (321, 240), (320, 241)])
        assert 0.4 < np.linalg.det([right - centre, below - centre]) < 2.5
        assert (centre > 0).all()
        assert (centre < size).all()


def test_a_rectified_pair_stays_upright():
    matches = scene(0, 40, shift=(1, 0, 0), turn=0)
    picture = np.repeat(np.arange(480)[:, None] // 2, 640, axis=1).astype(np.uint8)
    views = rectified(picture, picture, least_squares(*matches, "fundamental"), *matches)
    for view in views:
        assert view[:, view.shape[1] // 2] == pytest.approx(picture[:, 0], abs=1)


@pytest.mark.parametrize(("shift", "reason"), [((0, 0, 1), "lies in"), ((0.54, 0, 1), "so near")])
def test_forward_motion_cannot_be_rectified(shift, reason):
    matches = scene(0, 40, shift=shift, turn=0)
    with pytest.raises(InputError, match=reason):
        rectifying(least_squares(*matches, "fundamental"), *matches, SHAPES)


def test_a_mosaic_of_two_crops_is_the_whole_picture():
    whole = np.random.default_rng(0).integers(0, 256, (60, 100, 3), np.uint8)
    shift = np.array([[1, 0, -30], [0, 1, 0], [0, 0, 1.0]])
    assert np.array_equal(mosaic(whole[:, :70], whole[:, 30:], shift), whole)


def test_the_seam_is_feathered():
    dark, light = np.full((200, 100), 50, np.uint8), np.full((200, 100, 3), 200, np.uint8)
    row = mosaic(dark, light, np.array([[1, 0, -50], [0, 1, 0], [0, 0, 1.0]]))[100, :, 0]
    assert (row[0], row[-1]) == (50, 200)
    assert np.abs(np.diff(row.astype(int))).max() < 6


@given(seeds)
def test_a_wild_homography_gives_a_bounded_mosaic(seed):
    rng = np.random.default_rng(seed)
    wild = rng.normal(size=(3, 3)) * 10.0 ** rng.integers(-3, 3, (3, 3))
    picture = np.full((40, 60), 99, np.uint8)
    assert 60 <= max(mosaic(picture, picture, wild).shape) <= 4 * 60 + 1


@pytest.mark.parametrize("matrix", [np.ones((3, 3)), np.full((3, 3), np.nan), np.eye(2)])
def test_a_matrix_that_is_no_homography_is_refused(matrix):
    picture = np.zeros((9, 9), np.uint8)
    with pytest.raises(InputError, match="H "):
        mosaic(picture, picture, matrix)
