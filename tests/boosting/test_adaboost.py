import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostClassifier

import facelab


def problem(seed, n=60, d=3):
    """Rounded values, so that many are tied."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)).round(1)
    return X, np.where(X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(0, 0.5, n) > 0, 1, -1)


def least_error(X, y, weights):
    errors = [weights[np.where(x < t, -1, 1) != y].sum() for x in X.T for t in np.unique(x)]
    return min(min(errors), 1 - max(errors))


@given(st.integers(0, 10**6))
def test_each_round_obeys_the_textbook(seed):
    X, y = problem(seed)
    weights, product = np.full(len(y), 1 / len(y)), 1.0
    for step in facelab.adaboost(X, y, rounds=8):
        votes = step.hypothesis.predict(X)
        assert step.error == pytest.approx(least_error(X, y, weights))
        assert step.error == pytest.approx(weights[votes != y].sum())
        assert step.alpha == pytest.approx(0.5 * math.log((1 - step.error) / step.error))
        boosted_wrong = weights * np.where(votes != y, (1 - step.error) / step.error, 1)
        weights = weights * np.exp(-step.alpha * y * votes)
        product *= weights.sum()
        weights /= weights.sum()
        assert step.weights == pytest.approx(weights)
        assert step.weights == pytest.approx(boosted_wrong / boosted_wrong.sum())
        assert step.weights[votes != y].sum() == pytest.approx(0.5)
        assert np.mean(y * step.scores <= 0) <= step.bound == pytest.approx(product)


def test_it_is_as_accurate_as_scikit_learn():
    (X, y), (unseen, truth) = problem(1, 1500), problem(2, 3000)
    votes = sum(s.alpha * s.hypothesis.predict(unseen) for s in facelab.adaboost(X, y, rounds=60))
    oracle = AdaBoostClassifier(n_estimators=60).fit(X, y).score(unseen, truth)
    assert np.mean(np.sign(votes) == truth) > oracle - 0.02


@pytest.mark.parametrize(
    ("X", "y", "error"),
    [([[0], [1]], [-1, 1], 0), ([[1], [1]], [-1, 1], 0.5), ([[0], [1]], [1, 1], 0)],
    ids=["perfect", "useless", "one class"],
)
def test_a_stump_that_would_be_chosen_for_ever_ends_the_rounds(X, y, error):
    (step,) = facelab.adaboost(X, y)
    assert step.error == error and math.isfinite(step.alpha)
    assert step.weights.sum() == pytest.approx(1)


def test_ten_thousand_rounds_stay_finite():
    *_, last = facelab.adaboost(*problem(3, 30), rounds=10_000)
    assert np.isfinite(last.weights).all() and last.weights.sum() == pytest.approx(1)


@pytest.mark.parametrize(("X", "y"), [([[np.nan]], [1]), ([[1.0]], [0]), ([[1.0]], [1, 1])])
def test_bad_tables_are_refused_at_the_call(X, y):
    with pytest.raises(facelab.InputError):
        facelab.adaboost(X, y)
