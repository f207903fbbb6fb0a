import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelab import InputError, ransac
from facelab.twoview.least_squares import least_squares, residuals_of
from facelab.twoview.settings import MODELS
from tests.twoview.scenes import scene, scene_for, spoil

seeds = st.integers(0, 10_000)


@pytest.mark.parametrize(("model", "least"), [("fundamental", 8), ("homography", 4)])
def test_the_least_number_of_exact_matches_gives_the_truth(model, least):
    xy1, xy2 = scene_for(model, 0, 30)
    matrix = least_squares(xy1[:least], xy2[:least], model)
    assert residuals_of(matrix, xy1, xy2, model).max() < 1e-6
    assert least_squares(xy1[: least - 1], xy2[: least - 1], model) is None
    assert least_squares(np.ones((20, 2)), np.ones((20, 2)), model) is None


@given(seeds)
def test_eight_point_has_rank_two_and_agrees_with_opencv(seed):
    matches = spoil(seed, scene(seed, 60), 0)
    ours = least_squares(*matches, "fundamental")
    theirs, _ = cv2.findFundamentalMat(*matches, cv2.FM_8POINT)
    assert np.linalg.matrix_rank(ours, 1e-13) == 2
    assert residuals_of(ours, *matches, "fundamental") == pytest.approx(
        residuals_of(theirs, *matches, "fundamental"), abs=0.02
    )


@given(seeds)
def test_the_line_is_opencvs(seed):
    (xy,) = spoil(seed, [np.linspace((5, 0), (5 + seed % 300, 200), 30)], 0, noise=3)
    dx, dy, x, y = cv2.fitLine(xy, cv2.DIST_L2, 0, 0.01, 0.01).ravel()
    ours = residuals_of(least_squares(xy, None, "line"), xy, None, "line")
    assert ours == pytest.approx(np.abs((xy - (x, y)) @ (dy, -dx)), abs=0.01)


@pytest.mark.parametrize("model", MODELS)
def test_false_matches_break_least_squares_but_not_ransac(model):
    truth = scene_for(model, 0, 60)
    matches = spoil(0, truth, 15)
    fit = ransac(*matches, model)
    assert np.median(residuals_of(least_squares(*matches, model), *truth, model)) > 3
    assert np.median(residuals_of(fit.matrix, *truth, model)) < 0.3
    assert residuals_of(fit.matrix, *matches, model) == pytest.approx(fit.residuals, 1e-3, 1e-3)


def test_an_unknown_model_is_refused():
    with pytest.raises(InputError, match="affine"):
        least_squares(*scene(0, 20), "affine")
