from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest

import facelab
from benchmarks.pairs import (
    fundamental_error,
    homography_error,
    read_grey,
    read_matches,
    sampson_distances,
)
from facelab.media.samples import FACE_FREE, STEREO_PAIR
from facelab.twoview.geometry import transfer
from facelab.twoview.match_settings import MatchSettings
from facelab.twoview.pair import Matcher, match_images
from facelab.twoview.settings import MODELS


@pytest.fixture(scope="module")
def stereo():
    return tuple(map(read_grey, STEREO_PAIR))


def test_the_rectified_sample_pair_keeps_its_rows(stereo):
    pair = match_images(*stereo)
    inliers = pair.fit.inliers
    assert len(pair.corners1) == len(pair.corners2) == 500
    assert inliers.sum() > 150
    assert np.median(np.abs(pair.xy1 - pair.xy2)[inliers, 1]) < 0.3
    assert fundamental_error(pair.fit.matrix, pair.xy1, pair.xy1 - (30, 0)) < 0.3
    assert pair.summary() == (
        f"{len(inliers)} matches: {inliers.sum()} inliers, {(~inliers).sum()} outliers"
    )
    first, second = pair.patches(20)
    assert np.corrcoef(first.ravel(), second.ravel())[0, 1] == pytest.approx(
        pair.matches.scores[20], 1e-4
    )


def test_threads_do_not_change_the_result(stereo):
    matrices = []
    for threads in (1, 3):
        facelab.set_threads(threads)
        matrices.append(match_images(*stereo).fit.matrix)
    assert np.array_equal(*matrices)


def test_large_pictures_of_different_sizes_are_reported_in_their_own_pixels(stereo):
    sizes = np.array([(4200, 2834), (2000, 1350)])
    pair = match_images(*(cv2.resize(*each) for each in zip(stereo, sizes.tolist(), strict=True)))
    inliers = pair.fit.inliers
    assert inliers.sum() > 150
    assert sampson_distances(pair.fit.matrix, pair.xy1, pair.xy2)[inliers].max() < 4200 / 800
    heights = (pair.xy1[inliers, 1] + 0.5) / 2834 - (pair.xy2[inliers, 1] + 0.5) / 1350
    assert np.median(np.abs(heights)) < 1e-3


def test_a_crop_and_a_smaller_copy_are_both_found(stereo):
    large = cv2.resize(stereo[0], None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    xy = np.array([(400, 300), (900, 700)])
    cropped = match_images(large, large[200:800, 300:1100], "homography").fit.matrix
    assert transfer(cropped, xy) == pytest.approx(xy - (300, 200), abs=0.3)
    smaller = match_images(large, stereo[0], "homography").fit.matrix
    assert transfer(smaller, xy) == pytest.approx((xy + 0.5) / 2 - 0.5, abs=0.1)


@pytest.mark.parametrize("model", MODELS)
def test_a_picture_matches_itself(stereo, model):
    assert match_images(stereo[0], stereo[0], model).summary().endswith("500 inliers, 0 outliers")


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        ({"seed": 1}, {"ransac"}),
        ({"threshold": 2}, {"ransac"}),
        ({"model": "homography"}, {"ransac"}),
        ({"min_correlation": 0.9}, {"ransac"}),
        ({"patch_size": 9}, {"matches", "ransac"}),
        ({"max_points": 300}, {"corners", "matches", "ransac"}),
        ({"harris_scale": 1.0}, {"corners", "matches", "ransac"}),
        ({"working_size": 400}, {"corners", "matches", "ransac"}),
    ],
)
def test_a_matcher_redoes_only_what_a_setting_affects(stereo, change, redone):
    matcher = Matcher(*stereo)
    before = matcher.match(MatchSettings())
    after = matcher.match(replace(before.settings, **change))
    assert {step for step, time in after.seconds.items() if time != before.seconds[step]} == redone
    assert np.array_equal(after.fit.matrix, match_images(*stereo, **change).fit.matrix)


def test_unrelated_pictures_give_no_geometry():
    for pictures in combinations(map(read_grey, FACE_FREE[:7]), 2):
        matcher = Matcher(*pictures)
        for model in MODELS:
            assert "no geometry found" in matcher.match(MatchSettings(model=model)).summary()


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (100, 100, 3)])
def test_a_featureless_picture_gives_no_matches(stereo, shape):
    pair = match_images(stereo[0], np.zeros(shape, np.uint8))
    assert pair.summary().startswith("0 matches: no geometry found (too few")


def test_every_adelaide_pair_is_solved_both_ways_with_room_to_spare(data):
    folders = sorted(data.glob("pairs/fundamental/adelaide_*"))
    assert len(folders) == 10
    for folder in folders:
        pictures = read_grey(folder / "img1.jpg"), read_grey(folder / "img2.jpg")
        truth = read_matches(folder / "truth.csv")
        for order in (1, -1):
            matcher = Matcher(*pictures[::order])
            for seed in range(5):
                matrix = matcher.match(MatchSettings(seed=seed)).fit.matrix
                assert fundamental_error(matrix, *truth[::order]) < 1, (folder.name, order, seed)


@pytest.mark.parametrize(
    ("sequence", "index"), [("bikes", 4), ("boat", 2), ("graf", 2), ("leuven", 6), ("ubc", 6)]
)
def test_oxford_homographies(data, sequence, index):
    folder = data / "pairs/homography" / sequence
    first, second = (read_grey(next(folder.glob(f"img{i}.*"))) for i in (1, index))
    matrix = match_images(first, second, "homography").fit.matrix
    assert homography_error(matrix, np.loadtxt(folder / f"H1to{index}.txt"), first.shape) < 3
