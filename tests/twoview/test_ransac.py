import re

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.pairs import fundamental_error, read_matches, sampson_distances
from facelab import InputError, ransac
from facelab.twoview.consensus import draw_samples
from facelab.twoview.estimators import ESTIMATORS, Fundamental, Homography, Normalised
from facelab.twoview.geometry import transfer
from facelab.twoview.ransac import ransac_steps
from facelab.twoview.settings import MODELS, RansacOptions
from tests.twoview.scenes import scene, scene_for, spoil

seeds = st.integers(0, 10_000)
models = st.sampled_from(MODELS)


def distances(model, matrix, xy1, xy2):
    if model == "fundamental":
        return sampson_distances(matrix, xy1, xy2)
    return np.linalg.norm(transfer(matrix, xy1) - xy2, axis=1)


@given(seeds, models)
def test_a_minimal_solver_finds_the_truth_in_every_lane(seed, model):
    matches = scene_for(model, seed, 30)
    estimator = ESTIMATORS[model](Normalised.of(*matches), 1.0)
    samples = draw_samples(np.random.default_rng(seed), 30, 70, estimator.sample_size, False)
    found, origins = estimator.generate(samples)
    exact = [distances(model, estimator.matrix(each), *matches).max() < 1e-3 for each in found]
    assert set(origins[exact]) == set(range(70))


@given(seeds)
def test_seven_point_solutions_are_among_opencvs(seed):
    matches = [xy.astype(np.float32).astype(float) for xy in scene(seed, 7)]
    theirs = cv2.findFundamentalMat(*matches, cv2.FM_7POINT)[0].reshape(-1, 9)
    theirs /= np.linalg.norm(theirs, axis=1, keepdims=True)
    estimator = Fundamental(Normalised.of(*matches), 1.0)
    ours, _ = estimator.generate(np.arange(7)[None])
    assert len(ours) > 0
    for model in ours:
        assert np.abs(theirs @ estimator.matrix(model).ravel()).max() == pytest.approx(1)


def test_refinement_reaches_opencvs_least_squares_homography():
    matches = spoil(0, scene_for("homography", 0, 50), 0, noise=1)
    estimator = Homography(Normalised.of(*matches), 1000.0)
    ours = estimator.matrix(estimator.refine(np.eye(3).ravel()))
    theirs, _ = cv2.findHomography(*matches)
    assert transfer(ours, matches[0]) == pytest.approx(transfer(theirs, matches[0]), abs=0.01)


def test_refinement_leaves_a_model_without_support_alone():
    estimator = Fundamental(Normalised.of(*scene(0, 20)), 0.001)
    model = np.arange(9.0)
    assert not estimator.judge(model).inliers.any()
    assert np.array_equal(estimator.refine(model), model)


@given(seeds, models)
def test_outliers_are_split_off(seed, model):
    truth = scene_for(model, seed, 100)
    matches = spoil(seed, truth, 90)
    fit = ransac(*matches, model, 1.5, seed)
    assert fit.inliers[:100].mean() > 0.95
    assert fit.inliers[100:].mean() < 0.1
    assert np.median(distances(model, fit.matrix, *truth)) < 0.25
    assert fit.residuals == pytest.approx(distances(model, fit.matrix, *matches), 1e-3, 1e-3)
    assert np.array_equal(fit.inliers, fit.residuals <= 1.5)
    assert np.linalg.matrix_rank(fit.matrix, 1e-13) == (2 if model == "fundamental" else 3)


@pytest.mark.parametrize("shift", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0)])
def test_cameras_that_put_zeros_in_the_matrix(shift):
    matches = scene(0, 40, shift=shift, turn=0)
    assert ransac(*matches).residuals.max() < 1e-3


@pytest.mark.parametrize(("model", "count"), [("fundamental", 8), ("homography", 5)])
def test_one_exact_match_beyond_the_sample_is_enough(model, count):
    assert ransac(*scene_for(model, 0, count), model).inliers.all()


@pytest.mark.parametrize("seed", range(10))
def test_a_dominant_plane_does_not_hide_the_rest(seed):
    truth = scene(seed, 312, on_plane=300)
    fit = ransac(*spoil(seed, truth, 30), seed=seed)
    assert fundamental_error(fit.matrix, *(xy[300:] for xy in truth)) < 1
    assert "recovered" in fit.note
    assert not fit.degenerate


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        ({"on_plane": 150}, "flat|one plane"),
        ({"shift": (0, 0, 0)}, "pure rotation"),
        ({"shift": (0, 0, 0), "turn": 0}, "not moved"),
    ],
)
def test_an_undetermined_f_is_flagged_and_still_fits(seed, layout, cause):
    truth = scene(seed, 150, **layout)
    fit = ransac(*spoil(seed, truth, 60), seed=seed)
    assert fit.degenerate
    assert re.search(f"({cause}).*Use a homography", fit.note)
    assert fundamental_error(fit.matrix, *truth) < 0.25


@pytest.mark.parametrize("seed", range(5))
def test_noise_is_not_taken_for_parallax(seed):
    assert ransac(*spoil(seed, scene(seed, 500, on_plane=500), 100, noise=0.8)).degenerate


@pytest.mark.parametrize(("count", "noise"), [(20, 0.8), (40, 1.0), (100, 1.5), (400, 2.0)])
def test_noise_beyond_the_threshold_does_not_hide_a_plane_or_a_rotation(count, noise):
    for seed in range(10):
        for layout in ({"on_plane": count}, {"shift": (0, 0, 0)}):
            assert ransac(*spoil(seed, scene(seed, count, **layout), count // 2, noise)).degenerate
        assert not ransac(*spoil(seed, scene(seed, count), count // 2, noise)).degenerate


@given(seeds, models)
def test_a_well_posed_scene_needs_no_note(seed, model):
    fit = ransac(*spoil(seed, scene_for(model, seed, 100), 40), model)
    assert (fit.note, fit.degenerate) == (None, False)


@given(seeds, models, st.integers(9, 70))
def test_costs_are_truncated_squares_for_any_number_of_matches(seed, model, count):
    matches = spoil(seed, scene_for(model, seed, count), 5)
    estimator = ESTIMATORS[model](Normalised.of(*matches), 2.0)
    rng = np.random.default_rng(seed)
    found, _ = estimator.generate(draw_samples(rng, count, 20, estimator.sample_size, False))
    squares = [(distances(model, estimator.matrix(each), *matches) / 2) ** 2 for each in found]
    assert estimator.costs(found) == pytest.approx(np.fmin(squares, 1).sum(axis=1), abs=0.05)


def test_the_same_loop_fits_a_line():
    on_line = np.linspace((0, 50), (600, 350), 40)
    (xy,) = spoil(0, [on_line], 60)
    *steps, fit = ransac_steps(xy, None, RansacOptions("line", batch=1, min_trials=0))
    assert len(steps) == fit.trials < 200
    assert steps[-1].remaining == 0
    for step in steps:
        line = step.hypothesis_matrix
        assert xy[step.sample] @ line[:2] + line[2] == pytest.approx([0, 0], abs=1e-9)
    assert np.array_equal(steps[-1].best_matrix, fit.matrix)
    assert np.abs(on_line @ fit.matrix[:2] + fit.matrix[2]).max() < 0.3
    assert fit.inliers[:40].all()
    for reason, hopeless in (("too few", xy[:2]), ("repeat", np.ones((9, 2))), ("chance", xy[40:])):
        assert reason in ransac(hopeless, None, "line").reason


@pytest.mark.parametrize("model", MODELS)
def test_hopeless_matches_give_a_reason_and_no_matrix(model):
    rng = np.random.default_rng(0)
    xy1, xy2 = rng.uniform(0, 600, (2, 200, 2))
    line = np.linspace((0, 10), (500, 300), 200)
    cases = [
        ("too few", [], []),
        ("too few", xy1[:4], xy1[:4]),
        ("repeat", np.ones((30, 2)), np.ones((30, 2))),
        ("repeat", np.tile(xy1[:4], (9, 1)), np.tile(xy2[:4], (9, 1))),
        ("one line", line, line + 5),
        ("one line", line, xy2),
        ("one line", *spoil(0, (line, line + 5), 3)),
        ("chance", xy1, xy2),
        ("chance", xy1 / 20, xy2 / 20),
    ]
    for reason, first, second in cases:
        fit = ransac(first, second, model)
        assert fit.matrix is None
        assert reason in fit.reason
        assert fit.inliers.tolist() == [False] * len(first)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"xy1": np.zeros((20, 3))}, "shape"),
        ({"xy1": np.zeros((19, 2))}, "19 points"),
        ({"xy2": np.full((20, 2), np.nan)}, "NaN"),
        ({"xy2": "words"}, "numbers"),
        ({"model": "affine"}, "model"),
        ({"threshold": 0}, "threshold"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_refused(change, message):
    xy1, xy2 = scene(0, 20)
    with pytest.raises(InputError, match=message):
        ransac(**{"xy1": xy1, "xy2": xy2} | change)


def test_the_stream_shows_every_trial_and_ends_with_the_seeded_fit():
    matches = spoil(0, scene(0, 60), 30)
    *steps, fit = ransac_steps(*matches, RansacOptions(batch=1, seed=3, min_trials=0))
    assert [step.trials for step in steps] == list(range(1, fit.trials + 1))
    assert steps[-1].needed == fit.trials < 1000
    costs = [step.best.cost for step in steps if step.best]
    assert costs == sorted(costs, reverse=True)
    assert all(step.hypothesis.inliers[step.sample].all() for step in steps if step.hypothesis)
    assert np.array_equal(ransac(*matches, seed=3, batch=1, min_trials=0).matrix, fit.matrix)


@pytest.mark.parametrize("ranked", [False, True])
def test_samples_are_distinct_and_favour_early_matches_only_if_ranked(ranked):
    samples = draw_samples(np.random.default_rng(0), 50, 20_000, 7, ranked)
    assert (np.diff(np.sort(samples), axis=1) > 0).all()
    counts = np.bincount(samples.ravel())
    assert len(counts) == 50
    assert counts[0] > 5 * counts[-1] if ranked else counts.max() < 1.15 * counts.min()


def test_adelaide_from_its_given_matches(data):
    errors = []
    for folder in data.glob("pairs/fundamental/adelaide_*"):
        fit = ransac(*read_matches(folder / "matches.csv"))
        assert fit.degenerate == (folder.name == "adelaide_bonython")
        errors.append(fundamental_error(fit.matrix, *read_matches(folder / "truth.csv")))
    assert np.median(errors) < 0.21
    assert max(errors) < 1


def test_kusvod2_seldom_fails(data):
    errors = []
    for folder in data.glob("pairs/fundamental/kusvod2_*"):
        matches, truth = (read_matches(folder / name) for name in ("matches.csv", "truth.csv"))
        errors += [fundamental_error(ransac(*matches, seed=s).matrix, *truth) for s in range(40)]
    assert np.mean(np.array(errors) >= 2) <= 0.05


def test_the_slight_parallax_of_a_corridor_determines_f(data):
    matches = read_matches(data / "pairs/fundamental/kusvod2_corr/matches.csv")
    assert not any(ransac(*matches, seed=seed).degenerate for seed in range(10))
