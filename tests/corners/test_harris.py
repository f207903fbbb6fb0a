import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.feature import corner_harris, corner_peaks

import facelab
from facelab.corners.filters import DERIVATIVE_RATIO
from facelab.corners.harris import Corners, corners_of, harris
from facelab.corners.peaks import local_maxima, summits
from facelab.corners.response import response_rows
from facelab.corners.spread import spread_out
from facelab.media.pixels import to_grey
from facelab.media.samples import PORTRAIT


@pytest.fixture(scope="module")
def grey():
    return to_grey(facelab.load_image(PORTRAIT))


def noise(seed, height, width):
    return np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)


def nearest(xy, others):
    return np.linalg.norm(xy[:, None] - others, axis=2).min(axis=1)


@given(st.integers(1, 40), st.integers(1, 140), st.sampled_from([1.5, 2.0, 2.2, 3.0, 4.5]))
def test_response_follows_the_formula(height, width, scale):
    grey = noise(height * width, height, width)
    padded = np.pad(grey.astype(float), 32, "edge")
    ix, iy = (
        ndimage.gaussian_filter(padded, DERIVATIVE_RATIO * scale, order)
        for order in ((0, 1), (1, 0))
    )
    xx, xy, yy = (
        ndimage.gaussian_filter(product, scale)[32:-32, 32:-32]
        for product in (ix * ix, ix * iy, iy * iy)
    )
    expected = xx * yy - xy**2 - 0.04 * (xx + yy) ** 2
    tolerance = 0.02 * ((xx + yy) ** 2).max() + 1e-6  # scipy cuts its Gaussians off elsewhere
    assert np.abs(response_rows(grey, 0, height, scale, 0.04) - expected).max() <= tolerance


@given(st.integers(0, 28), st.integers(1, 12))
def test_a_band_has_the_same_bits_as_the_whole(top, rows):
    grey = noise(0, 40, 53)
    whole = response_rows(grey, 0, 40, 2.0, 0.04)
    assert np.array_equal(response_rows(grey, top, top + rows, 2.0, 0.04), whole[top : top + rows])


@given(st.integers(0, 1000))
def test_local_maxima_agree_with_a_maximum_filter(seed):
    values = np.random.default_rng(seed).random((17, 45), np.float32)
    expected = (values == ndimage.maximum_filter(values, 3)) & (values > 0.9)
    expected[[0, -1]] = expected[:, [0, -1]] = False
    assert np.array_equal(local_maxima(values, 0.9), np.flatnonzero(expected))


@given(st.floats(-0.3, 0.3), st.floats(-0.3, 0.3))
def test_the_summit_of_a_quadratic_is_exact(x, y):
    dy, dx = np.mgrid[-1:2, -1:2] - np.reshape([y, x], (2, 1, 1))
    values = 9 - (2 * dx**2 + dx * dy + dy**2)
    assert summits(values, 0, 1)[0, :2] == pytest.approx([1 + x, 1 + y], abs=1e-5)


@given(st.integers(0, 1000), st.integers(1, 120))
def test_the_strongest_maxima_are_those_of_a_full_sort(seed, count):
    values = np.random.default_rng(seed).integers(1, 200, (23, 41)).astype(np.float32)
    peaks = local_maxima(values, 0)
    best = peaks[np.argsort(-values.take(peaks), kind="stable")[:count]]
    found = corners_of(values, 0, count)
    assert np.array_equal(found.strengths, values.take(best))
    assert np.abs(found.xy - np.column_stack([best % 41, best // 41])).max() <= 0.75


def test_a_chequerboard_gives_each_crossing_once_between_the_pixels():
    board = (255 * (np.add.outer(np.arange(80) // 20, np.arange(100) // 20) % 2)).astype(np.uint8)
    crossings = np.array([(x, y) for x in range(20, 100, 20) for y in range(20, 80, 20)]) - 0.5
    found = harris(board)
    assert len(found) == len(crossings)
    assert nearest(crossings, found.xy).max() < 0.1


def test_points_agree_with_scikit_image(grey):
    theirs = corner_peaks(corner_harris(grey, k=0.04, sigma=2), 3, num_peaks=100)[:, ::-1]
    assert np.mean(nearest(theirs, harris(grey).xy) < 2) > 0.9


def test_points_turn_with_the_picture(grey):
    turn = cv2.getRotationMatrix2D((255.5, 255.5), 30, 1)
    turned = harris(cv2.warpAffine(grey, turn, (512, 512), flags=cv2.INTER_CUBIC), 1000).xy
    xy = harris(grey, 300).xy
    distances = nearest(xy[np.hypot(*(xy - 255.5).T) < 230] @ turn[:, :2].T + turn[:, 2], turned)
    assert np.mean(distances < 1) > 0.93
    assert np.median(distances) < 0.15


def test_strongest_first_and_the_same_on_any_number_of_threads(grey):
    tiled = np.tile(grey[100:200], (6, 1))  # equal strengths in different bands
    results = []
    for threads in (1, 2, 7):
        facelab.set_threads(threads)
        results.append(harris(tiled, 101))
    assert len(results[0]) == 101
    assert (np.diff(results[0].strengths) <= 0).all()
    assert all(np.array_equal(result.xy, results[0].xy) for result in results)


@pytest.mark.parametrize(
    "image",
    [
        np.full((50, 50, 3), 200, np.uint8),
        np.tile(np.arange(200, dtype=np.uint8), (50, 1)),
        noise(0, 1, 1),
        noise(0, 4, 90),
    ],
)
def test_flat_ramped_and_tiny_pictures_have_no_corners(image):
    assert harris(image).xy.shape == (0, 2)


@pytest.mark.parametrize(
    "bad", [{"max_points": 0}, {"max_points": 2.5}, {"scale": np.nan}, {"k": 1}, {"border": 0}]
)
def test_bad_settings_are_refused(grey, bad):
    with pytest.raises(facelab.InputError, match="must be"):
        harris(grey, **bad)


def test_spreading_makes_room_for_a_weak_region():
    rng = np.random.default_rng(0)
    xy = np.vstack([rng.uniform(0, 50, (200, 2)), rng.uniform(100, 500, (200, 2))])
    chosen = spread_out(Corners(xy, np.linspace(10, 1, 400)), 100)
    assert len(chosen) == 100
    assert (np.diff(chosen.strengths) < 0).all()
    assert 0 < np.count_nonzero(chosen.xy[:, 0] < 50) < 20
