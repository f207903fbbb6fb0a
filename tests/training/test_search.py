import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import facelab
from facelab.cascade.features import FeatureSpace, rectangles
from facelab.cascade.probe import trace
from facelab.media.samples import lfw_faces
from facelab.training.learners import ExactSearch, SampledSearch
from facelab.training.report import roc
from facelab.training.samples import Samples


def problem(seed, count=50):
    rng = np.random.default_rng(seed)
    windows = rng.integers(0, rng.choice([3, 256]), (count, 5, 6), np.uint8)
    labels = np.resize([1.0, -1.0], count)
    return windows, Samples.of(windows, labels), rng.dirichlet(np.full(count, 0.5))


def every_feature(samples):
    space = FeatureSpace(*samples.window)
    return rectangles(space[np.arange(len(space))])


@given(st.integers(0, 10**6))
def test_values_are_contrast_normalised_rectangle_sums(seed):
    windows, samples, _ = problem(seed, count=21)
    rects = every_feature(samples)[seed % 7 :: 7]
    spread = 12 * windows[:, 1:-1, 1:-1].std(axis=(1, 2))
    sums = [
        sum(k * windows[:, y : y + h, x : x + w].sum(axis=(1, 2), dtype=int) for x, y, w, h, k in f)
        for f in rects
    ]
    assert samples.values(rects) == pytest.approx(np.array(sums) / np.maximum(spread, 1), rel=1e-5)
    assert np.array_equal(samples.pixels(np.arange(21)), windows)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([20, 300]))
def test_the_exact_search_equals_brute_force(seed, count):
    _, samples, weights = problem(seed, count)
    errors = [
        ((values[None] >= values[:, None]) != (samples.labels > 0)) @ weights
        for values in samples.values(every_feature(samples))
    ]
    node, votes = ExactSearch(samples).fit(weights)
    assert np.array_equal(votes, samples.votes(node))
    best = min(np.min(errors), 1 - np.max(errors))
    assert weights[votes != samples.labels].sum() == pytest.approx(best, abs=1e-8)


def test_the_sampled_search_finds_a_planted_feature_and_votes_the_weighted_means():
    windows, samples, weights = problem(5, 600)
    windows = windows // 2
    windows[samples.labels > 0, 1:3, 1:5] += 60
    samples = Samples.of(windows, samples.labels)
    node, votes = SampledSearch(samples, 200, np.random.default_rng(0)).fit(weights)
    assert np.mean(np.sign(votes) == samples.labels) > 0.8
    for vote in node.votes:
        side = votes == vote
        assert vote == pytest.approx(np.average(samples.labels[side], weights=weights[side]))


def test_samples_are_judged_as_the_scanner_judges_them():
    cascade = facelab.load_detector("frontal").cascade
    windows = np.concatenate([lfw_faces()[:20, :24, :24], lfw_faces()[:9, :0:-1, :24]])
    alive, scores = Samples.of(windows, np.ones(29)).judge(cascade.stages)
    paths = [trace(cascade, window.copy()) for window in windows]
    assert alive.tolist() == [path.accepted for path in paths] and 0 < alive.sum() < 29
    assert scores == pytest.approx([path.scores[-1] for path in paths], abs=1e-4)


def test_the_roc_curve_has_scikit_learns_area():
    objects = np.arange(4000) < 1000
    scores = (np.random.default_rng(0).normal(size=4000) + objects).round(1)
    curve = roc(scores, objects)
    area = np.trapezoid(curve.hit_rates, curve.false_alarm_rates)
    assert area == pytest.approx(roc_auc_score(objects, scores), abs=0.003)
