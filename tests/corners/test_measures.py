import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.feature import hessian_matrix

from facelab.corners.filters import classic_filters
from facelab.corners.harris import harris
from facelab.corners.measures import Detection, Measures
from facelab.corners.peaks import local_maxima
from facelab.corners.probe import Regions, probe
from facelab.corners.response import moments
from facelab.media.pixels import to_grey
from tests.support import portrait

GREY = to_grey(portrait())


def test_the_classic_matrix_follows_its_formula():
    padded = np.pad(GREY[:70, 200:253].astype(float), 16, "edge")
    ix, iy = (ndimage.correlate1d(padded, np.arange(-2, 3) / 10, axis) for axis in (1, 0))
    expected = [ndimage.gaussian_filter(p, 2, truncate=3) for p in (ix * ix, ix * iy, iy * iy)]
    found = moments(GREY[:70, 200:253].copy(), classic_filters(2))
    assert np.allclose(found, np.array(expected)[:, 16:-16, 16:-16], 1e-4, 1e-3)


@given(st.integers(0, 511), st.integers(0, 511), st.sampled_from([1.0, 2.0, 3.25]))
def test_the_probe_and_the_maps_have_one_matrix(x, y, scale):
    maps, found = Measures(GREY, scale), probe(GREY, x, y, scale)
    smaller, larger = np.linalg.eigvalsh(found.matrix)
    close = {"abs": 1e-4 * (larger + 1)}
    assert maps.matrix[:, y, x] == pytest.approx(found.matrix.ravel()[[0, 1, 3]], **close)
    assert found.eigenvalues == pytest.approx((larger, smaller), **close)
    assert maps.smaller_eigenvalue()[y, x] == pytest.approx(smaller, **close)
    assert maps.foerstner()[y, x] == pytest.approx(
        larger * smaller / (larger + smaller + 1e-9), **close
    )


def test_the_hessian_agrees_with_scikit_image():
    yy, xy, xx = hessian_matrix(GREY * 1.0, 2, order="rc", use_gaussian_derivatives=True)
    ours, theirs = (
        each[20:-20, 20:-20] for each in (Measures(GREY).hessian(), 16 * (xx * yy - xy**2))
    )
    assert np.abs(ours - theirs).max() < 0.02 * theirs.max()


def test_the_quadratic_approximates_small_shifts_and_its_ellipse_is_a_level_line():
    found = probe(GREY, *harris(GREY, 20).xy[-1])
    assert found.surface[6, 6] == pytest.approx(0, abs=1e-6)
    assert np.allclose(found.surface[5:8, 5:8], found.quadratic[5:8, 5:8], 0.15, 1e-6)
    outline = found.ellipse(100, 50)
    assert np.allclose(((outline @ found.matrix) * outline).sum(axis=1), 100)


@pytest.mark.parametrize(
    ("x", "y", "kind"),
    [(30, 30, "corner"), (50, 30, "contour"), (10, 10, "flat"), (-9, 99, "flat")],
)
def test_a_square_has_corners_contours_and_flats(x, y, kind):
    square = np.pad(np.full((40, 40), 200, np.uint8), 30)
    assert Regions(10).kind(*probe(square, x, y).eigenvalues) == kind


@pytest.mark.parametrize("k", [0.01, 0.04, 0.24])
def test_the_corner_region_ends_where_the_harris_measure_is_zero(k):
    ratio = Regions(1, k).least_ratio
    assert ratio == pytest.approx(k * (1 + ratio) ** 2)


def test_the_steps_end_in_the_points_of_harris():
    steps = Detection.of(Measures(GREY).harris(), 0.01)
    inner = ((steps.pixels >= 2) & (steps.pixels <= 509)).all(axis=1)
    assert np.array_equal(steps.corners.xy[inner], harris(GREY, int(inner.sum())).xy)
    assert 0 < np.abs(steps.corners.xy - steps.pixels).max() <= 0.75
    assert steps.corners.strengths.min() > steps.threshold


@given(st.integers(1, 9), st.integers(1, 60), st.integers(1, 12))
def test_maxima_keep_off_the_border_at_any_width(height, width, border):
    values = np.random.default_rng(width).random((height, width), np.float32)
    expected = values == ndimage.maximum_filter(values, 3)
    expected[[0, -1]] = expected[:, :border] = expected[:, -border:] = False
    assert np.array_equal(local_maxima(values, 0, border), np.flatnonzero(expected))
