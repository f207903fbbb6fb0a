import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeRegressor

import facelab
from facelab.boosting.losses import Exponential, Logistic
from facelab.cascade.features import LBP, LIENHART, FeatureSpace, as_feature, kind_of
from facelab.cascade.model import Cascade, Stage
from facelab.cascade.patches import cut_patches
from facelab.cascade.probe import trace
from facelab.cascade.stack import Stack
from facelab.media.samples import lfw_faces
from facelab.training.exact_search import ExactSearch
from facelab.training.report import roc
from facelab.training.samples import Samples
from facelab.training.search_kernel import LEAST_ERROR, LEAST_NORMALISER, LEAST_SQUARES
from facelab.training.tree_search import Effort, TreeSearch
from tests.support import small_portrait, stock


def problem(seed, count=50, tilted=False, lbp=False):
    rng = np.random.default_rng(seed)
    windows = rng.integers(0, rng.choice([3, 256]), (count, 5, 6), np.uint8)
    samples = Samples(Stack.of(windows, tilted), np.resize([1.0, -1.0], count), lbp)
    return windows, samples, rng.dirichlet(np.full(count, 0.5))


def every_feature(samples):
    space = FeatureSpace(*samples.stack.window)
    return space.rectangles(space[np.arange(len(space))])


def covered(rect, tilted):
    """The pixels of a 5x6 window that a rectangle sums."""
    x, y, w, h, _ = rect
    rows, columns = np.mgrid[:5, :6]
    if not tilted:
        return (x <= columns) & (columns < x + w) & (y <= rows) & (rows < y + h)
    along, down = columns + 1 - x + rows - y, rows - y - (columns + 1 - x)
    return (along >= 0) & (along < 2 * w) & (down >= 0) & (down < 2 * h)


@given(st.integers(0, 10**6))
def test_values_are_contrast_normalised_rectangle_sums(seed):
    windows, samples, _ = problem(seed, count=21, tilted=True)
    space = FeatureSpace(6, 5, LIENHART, tilted=True)
    rects = space.rectangles(space.random(200, np.random.default_rng(seed)))
    features = list(map(as_feature, rects))
    masks = np.array([sum(r.weight * covered(r, f.tilted) for r in f.rects) for f in features])
    assert not masks.sum(axis=(1, 2)).any() and any(f.tilted for f in features)
    assert len({kind_of(f) for f in features if not f.tilted}) >= 6
    spread = np.maximum(12 * windows[:, 1:-1, 1:-1].std(axis=(1, 2)), 1)
    expected = np.einsum("fyx,nyx->fn", masks, windows) / spread
    assert samples.values(rects) == pytest.approx(expected, rel=1e-5)
    assert np.array_equal(samples.stack.pixels(np.arange(21)), windows)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from([20, 300]))
def test_the_exact_search_equals_brute_force(seed, count):
    _, samples, weights = problem(seed, count)
    errors = [
        ((values[None] >= values[:, None]) != (samples.labels > 0)) @ weights
        for values in samples.values(every_feature(samples))
    ]
    tree, votes = ExactSearch(samples).fit(weights)
    assert np.array_equal(votes, samples.stack.sums(Cascade(6, 5, (Stage((tree,), 0),), 1))[0])
    best = min(np.min(errors), 1 - np.max(errors))
    assert weights[votes != samples.labels].sum() == pytest.approx(best, abs=1e-8)


@pytest.mark.parametrize("depth", [1, 3])
@pytest.mark.parametrize("family", ["upright", "tilted", "lbp"])
@pytest.mark.parametrize("criterion", [LEAST_SQUARES, LEAST_NORMALISER, LEAST_ERROR])
def test_a_tree_votes_by_its_methods_rule_and_as_the_scanner_will(criterion, family, depth):
    tilted, lbp = family == "tilted", family == "lbp"
    windows, samples, weights = problem(6, 900, tilted, lbp)
    space = FeatureSpace(6, 5, [LBP] if lbp else LIENHART, tilted=tilted)
    search = TreeSearch(samples, space, criterion, Effort(depth, 60, 500), np.random.default_rng(0))
    tree, votes = search.fit(weights)
    assert len(tree) == 1 if depth == 1 else 1 < len(tree) <= 7
    cascade = Cascade(6, 5, (Stage((tree,), 0),), 0.1, lbp=lbp)
    assert np.array_equal(samples.stack.sums(cascade)[0], votes)
    assert [trace(cascade, window).votes[0][0] for window in windows[:40]] == votes[:40].tolist()
    for vote in np.unique(votes):
        p, n = (weights[(votes == vote) & (samples.labels == y)].sum() for y in (1, -1))
        rules = (p - n) / (p + n), np.log((p + 1 / 900) / (n + 1 / 900)) / 2, np.sign(p - n)
        assert vote == pytest.approx(rules[criterion], abs=1e-6)


def test_the_sampled_search_does_about_as_well_as_scikit_learns_full_one():
    windows, samples, weights = problem(5, 3000)
    windows = windows // 2
    windows[samples.labels > 0, 1:3, 1:5] += 20
    samples = Samples(Stack.of(windows), samples.labels)
    search = TreeSearch(
        samples, FeatureSpace(6, 5), 0, Effort(1, 150, 900), np.random.default_rng(0)
    )
    table = samples.values(every_feature(samples)).T
    oracle = DecisionTreeRegressor(max_depth=1).fit(table, samples.labels, weights).predict(table)
    ours, best = (weights @ np.square(v - samples.labels) for v in (search.fit(weights)[1], oracle))
    assert best < 0.9 and ours == pytest.approx(best, rel=0.03)


@pytest.mark.parametrize(
    ("loss", "cost"),
    [(Exponential(), lambda m: np.exp(-m)), (Logistic(), lambda m: np.log1p(np.exp(-2 * m)) / 2)],
)
def test_a_losss_weights_and_curvatures_are_its_costs_derivatives(loss, cost):
    margins, h = np.linspace(-0.9, 3, 20), 1e-4
    slope = (cost(margins - h) - cost(margins + h)) / (2 * h)
    curvature = (cost(margins - h) - 2 * cost(margins) + cost(margins + h)) / h**2
    assert np.exp(loss.log_slope(margins)) == pytest.approx(slope, rel=1e-4)
    assert slope * loss.bend(margins) == pytest.approx(curvature, rel=1e-3)


def test_samples_are_judged_as_the_scanner_judges_them():
    cascade = facelab.load_detector(stock("frontalface_alt2")).cascade
    windows = np.concatenate([lfw_faces()[:60, 2:22, 2:22], lfw_faces()[:9, :4:-1, :20] // 9])
    alive, _ = Samples(Stack.of(windows), np.ones(69)).judge(cascade)
    assert alive.tolist() == [trace(cascade, window).accepted for window in windows]
    assert 0 < alive.sum() < 60


@given(st.integers(0, 10**6))
def test_patches_are_bilinear_and_mirror_at_the_edges(seed):
    rng, picture = np.random.default_rng(seed), small_portrait(30)
    to_source = rng.normal(0, [1, 1, 30], (2, 3))
    (patch,) = cut_patches(picture[None], np.zeros(1, int), to_source[None], (9, 7))
    rows, columns = np.mgrid[:7, :9]
    x, y = np.einsum("ij,jyx->iyx", to_source, [columns, rows, np.ones((7, 9))])
    expected = ndimage.map_coordinates(picture.astype(float), [y, x], order=1, mode="reflect")
    assert np.abs(patch - expected).max() <= 2


def test_the_roc_curve_has_scikit_learns_area():
    objects = np.arange(4000) < 1000
    scores = (np.random.default_rng(0).normal(size=4000) + objects).round(1)
    curve = roc(scores, objects)
    area = np.trapezoid(curve.hit_rates, curve.false_alarm_rates)
    assert area == pytest.approx(roc_auc_score(objects, scores), abs=0.003)
