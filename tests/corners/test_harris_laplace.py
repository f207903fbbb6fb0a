import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from benchmarks.pairs import read_grey
from facelab.corners.frames import direction_histograms, oriented, shape_adapted
from facelab.corners.harris_laplace import harris_laplace, laplacian_curve, multi_scale_harris
from facelab.corners.scale_space import ScaleSpace, upright
from facelab.errors import InputError
from facelab.media.samples import STEREO_PAIR

CENTRE = np.array([[100.0, 100.0]])
Y, X = np.mgrid[-100:101, -100:101]


@pytest.fixture(scope="module")
def photo():
    return read_grey(STEREO_PAIR[0])


def blob(wide, high):
    return np.rint(250 * np.exp(-0.5 * ((X / wide) ** 2 + (Y / high) ** 2))).astype(np.uint8)


@given(st.integers(0, 1000), st.integers(1, 12))
def test_patches_are_bilinear_and_repeat_the_edges(seed, size):
    rng = np.random.default_rng(seed)
    grey = rng.integers(0, 256, (20, 30), np.uint8)
    xy, steps = rng.uniform(-5, 35, (4, 2)), rng.uniform(-0.7, 0.7, (4, 2, 2))
    grid = np.indices((size, size))[::-1] - (size - 1) / 2
    for patch, centre, step in zip(
        ScaleSpace(grey).patches(xy, steps, size), xy, steps, strict=True
    ):
        x, y = np.tensordot(step, grid, 1) + centre[:, None, None]
        expected = ndimage.map_coordinates(grey.astype(float), [y, x], order=1, mode="nearest")
        assert patch == pytest.approx(expected, abs=0.01)


def test_a_coarse_patch_does_not_alias():
    chequers = (255 * ((X + Y) % 2)).astype(np.uint8)
    assert np.abs(ScaleSpace(chequers).patches(CENTRE, upright(np.array([8.0])), 9) - 128).max() < 4


@pytest.mark.parametrize("sigma", [3, 6, 15])
def test_the_laplacian_curve_is_scipys_and_peaks_at_a_blobs_size(sigma):
    grey, scales = blob(sigma, sigma), sigma * 1.1 ** np.arange(-5, 6)
    curve = laplacian_curve(grey, CENTRE[0], scales)
    expected = [
        -s * s * ndimage.gaussian_laplace(grey / 1, s, truncate=6)[100, 100] for s in scales
    ]
    assert curve == pytest.approx(expected, rel=0.04)
    assert curve.argmax() == 5


@pytest.mark.parametrize("detect", [multi_scale_harris, harris_laplace])
def test_scales_follow_a_zoom(photo, detect):
    small = cv2.resize(photo, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)
    near, far = detect(photo, 2000), detect(small, 150)
    assert len(far) == 150 and (np.diff(far.strengths) <= 0).all()
    distances = np.linalg.norm((far.xy[:, None] + 0.5) / 0.6 - 0.5 - near.xy, axis=2)
    alike = np.abs(np.log(0.6 * near.scales / far.scales[:, None])) < np.log(1.2)
    assert (alike & (distances < near.scales)).any(axis=1).mean() > 0.5


def test_harris_laplace_points_sit_at_a_peak_of_their_curve(photo):
    found = harris_laplace(photo, 30)
    curves = [
        laplacian_curve(photo, xy, scale * np.array([0.6, 1, 1.6]))
        for xy, scale in zip(found.xy, found.scales, strict=True)
    ]
    assert np.mean(np.argmax(curves, axis=1) == 1) > 0.8


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (90, 90, 3)])
def test_a_blank_picture_has_no_points(shape):
    assert len(harris_laplace(np.zeros(shape, np.uint8))) == 0


@pytest.mark.parametrize(("xy", "scales"), [((1, np.nan), [2]), ("here", [2]), ((1, 1), [0])])
def test_a_bad_point_or_scale_is_refused(photo, xy, scales):
    with pytest.raises(InputError):
        laplacian_curve(photo, xy, scales)


@given(st.integers(0, 1000), st.integers(2, 36))
def test_direction_histograms_share_each_gradient_between_two_directions(seed, directions):
    rng = np.random.default_rng(seed)
    patch, windows = rng.random((7, 7), np.float32), rng.random((25, 3), np.float32)
    dy, dx = (2 * each[1:-1, 1:-1].ravel() for each in np.gradient(patch))
    bearings = np.exp(2j * np.pi * np.arange(directions) / directions)[:, None]
    shares = 1 - np.abs(np.angle((dx + 1j * dy) / bearings)) * directions / (2 * np.pi)
    expected = (shares.clip(0) * np.hypot(dx, dy)) @ windows
    found = direction_histograms(patch[None], windows, directions)[0]
    assert found == pytest.approx(expected, abs=1e-4)


@given(st.floats(-3.1, 3.1))
def test_a_frame_turns_to_the_gradient(angle):
    direction = np.cos(angle), np.sin(angle)
    edge = 128 + 120 * np.tanh((X * direction[0] + Y * direction[1]) / 9)
    (frame,) = oriented(ScaleSpace(edge.astype(np.uint8)), CENTRE, upright(np.array([3.0])))
    assert frame[:, 0] / 3 == pytest.approx(direction, abs=0.05)


def test_a_frame_approaches_the_shape_of_a_slanted_blob():
    (frame,) = shape_adapted(ScaleSpace(blob(12, 5)), CENTRE, upright(np.array([8.0])))
    assert 1.9 < frame[0, 0] / frame[1, 1] <= 12 / 5
    assert np.linalg.det(frame) == pytest.approx(64)
