from itertools import combinations

import cv2
import numpy as np
import pytest

import facelab
from benchmarks.invariant import cases
from benchmarks.pairs import read_grey
from facelab.errors import InputError
from facelab.media.samples import FACE_FREE, STEREO_PAIR
from facelab.twoview.geometry import transfer
from facelab.twoview.match_settings import MatchSettings
from facelab.twoview.pair import Matcher, match_images
from facelab.twoview.ransac import fit_matches
from facelab.twoview.settings import MODELS


@pytest.fixture(scope="module")
def stereo():
    return tuple(map(read_grey, STEREO_PAIR))


def warped(grey, degrees, zoom, tilt=1):
    size = grey.shape[::-1]
    turn = np.vstack(
        [cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, zoom), [0, 0, 1]]
    )
    matrix = turn @ np.diag([1 / tilt, 1, 1])
    return cv2.warpPerspective(cv2.GaussianBlur(grey, None, 0.7), matrix, size), matrix


@pytest.mark.parametrize("change", [(70, 1), (180, 0.45), (-30, 2), (50, 1, 2.5)])
def test_a_turn_a_zoom_or_a_slant_needs_invariant_matching(stereo, change):
    other, truth = warped(stereo[0], *change)
    plain = match_images(stereo[0], other, "homography")
    assert plain.fit.matrix is None and "invariant matching may help" in plain.advice
    pair = match_images(stereo[0], other, "homography", invariant=True)
    xy = pair.xy1[pair.fit.inliers]
    assert np.abs(transfer(pair.fit.matrix, xy) - transfer(truth, xy)).mean() < 0.7
    assert pair.advice is None
    inliers = np.flatnonzero(pair.fit.inliers)
    likeness = [np.corrcoef(*map(np.ravel, pair.patches(i)))[0, 1] for i in inliers]
    assert np.median(likeness) > 0.8
    misses = [
        np.abs(transfer(truth, first) - second).mean() / np.ptp(second, axis=0).mean()
        for first, second in map(pair.outlines, inliers)
    ]
    assert np.median(misses) < 0.1


def test_threads_do_not_change_the_result(stereo):
    other, matrices = warped(stereo[1], 50, 1, 2.5)[0], []
    for threads in (1, 3):
        facelab.set_threads(threads)
        matrices.append(match_images(stereo[0], other, invariant=True).fit.matrix)
    assert matrices[0] is not None and np.array_equal(*matrices)


@pytest.mark.parametrize("invariant", [False, True])
def test_guidance_adds_true_matches_after_the_tentative_ones(stereo, invariant):
    rng = np.random.default_rng(0)
    noisy = [rng.normal(grey, 20).clip(0, 255).astype(np.uint8) for grey in stereo]
    bare = match_images(*noisy, invariant=invariant, guided=False)
    pair = match_images(*noisy, invariant=invariant)
    assert not bare.guided.any() and pair.guided.sum() >= 10
    assert pair.fit.inliers.sum() > bare.fit.inliers.sum()
    assert np.array_equal(pair.xy1[~pair.guided], bare.xy1)
    dx, dy = (pair.xy1 - pair.xy2)[pair.guided].T
    assert np.mean((np.abs(dy) < 2) & (dx > 0) & (dx < 70)) > 0.75  # the sample is rectified
    replayed = fit_matches(*pair.working_matches(), pair.settings.ransac_options())
    assert np.array_equal(replayed.inliers, bare.fit.inliers)


def test_unrelated_pictures_give_no_geometry_and_no_guided_matches():
    for pictures in combinations(map(read_grey, FACE_FREE[:4]), 2):
        matcher = Matcher(*pictures)
        for model in MODELS:
            pair = matcher.match(MatchSettings(model=model, invariant=True))
            assert pair.fit.matrix is None and not pair.guided.any()
            assert pair.advice and "invariant" not in pair.advice


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (100, 100, 3)])
def test_a_featureless_picture_is_named_in_the_advice(stereo, shape):
    pair = match_images(stereo[0], np.zeros(shape, np.uint8), invariant=True)
    assert len(pair.matches) == 0 and "second picture has hardly any corners" in pair.advice


def test_large_pictures_of_different_sizes_and_turns_keep_their_own_pixels(stereo):
    first = cv2.resize(stereo[0], (4200, 2834))
    second = np.rot90(cv2.resize(stereo[1], (3000, 2024)))
    pair = match_images(first, second, invariant=True)
    assert pair.shapes == ((2834, 4200), (3000, 2024))
    assert pair.fit.inliers.sum() > 100
    heights = pair.xy1[:, 1] / 2834 - pair.xy2[:, 0] / 2024
    assert np.median(np.abs(heights[pair.fit.inliers])) < 1e-3
    assert pair.outlines(0).mean(axis=1) == pytest.approx(np.array([pair.xy1[0], pair.xy2[0]]))


@pytest.mark.parametrize("side", [0, 1])
def test_the_correlation_map_is_opencvs(stereo, side):
    found = Matcher(*stereo).correlation_map(MatchSettings(), side, (300, 200))
    patch = stereo[side][193:208, 293:308]
    expected = cv2.matchTemplate(stereo[1 - side], patch, cv2.TM_CCOEFF_NORMED)
    assert found.shape == stereo[1 - side].shape
    assert np.quantile(np.abs(found[7:-7, 7:-7] - expected), 0.99) < 0.01


@pytest.mark.parametrize(("side", "xy"), [(2, (5, 5)), (0, (np.inf, 5)), (0, (1, 2, 3))])
def test_a_bad_side_or_point_is_refused(stereo, side, xy):
    with pytest.raises(InputError):
        Matcher(*stereo).correlation_map(MatchSettings(), side, xy)


def test_wide_baselines_are_solved(data):
    hard = [case for case in cases() if case.name.startswith(("kusvod2", "graf", "boat 1-5"))]
    assert len(hard) == 15
    for case in hard:
        matrix = match_images(*case.pictures, case.model, invariant=True).fit.matrix
        assert case.error(matrix) < (2 if case.model == "fundamental" else 10), case.name
