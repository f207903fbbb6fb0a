from functools import partial

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from facelab.boosting.costs import ExponentialCost, LogisticCost, SigmoidCost
from facelab.boosting.course import MOST_ROUNDS, Course
from facelab.boosting.loop import boost
from facelab.boosting.moment import Moment
from facelab.boosting.perceptrons import PerceptronLearner
from facelab.boosting.problems import Problem, preset
from facelab.boosting.stumps import StumpLearner
from facelab.boosting.trees import TreeLearner

COSTS = pytest.mark.parametrize("cost", [ExponentialCost(), LogisticCost(), SigmoidCost()])
LEARNERS = pytest.mark.parametrize(
    "learner", [StumpLearner, partial(TreeLearner, depth=2), partial(PerceptronLearner, seed=0)]
)
NOISY = preset("Moons", 80, 0).with_noise(0.1, 0)


def run(problem, learner, cost, rounds):
    course = Course(problem, learner, cost)
    list(course.extend(rounds))
    return course


@COSTS
@LEARNERS
def test_each_round_is_a_step_of_gradient_descent(cost, learner):
    course = run(NOISY, learner, cost, 12)
    for index, entry in enumerate(course.entries):
        moment = Moment(course, index)
        margins, wrong = moment.line.margins, moment.line.gains < 0
        slopes = cost.value(margins - 1e-5) - cost.value(margins + 1e-5)
        assert moment.weights_before == pytest.approx(slopes / slopes.sum(), abs=1e-8)
        assert entry.epsilon == pytest.approx(moment.weights_before[wrong].sum())
        assert entry.training_error <= entry.bound < moment.bound_before
        assert cost.search(moment.line) == pytest.approx(entry.alpha)  # AdaBoost's closed form too
        if entry.alpha < cost.longest_step:
            assert moment.weights[wrong].sum() == pytest.approx(0.5)
            assert (cost.along(moment.line, entry.alpha * np.array([0.9, 1.1])) > entry.bound).all()
    assert len(course.entries) == 12


@COSTS
@LEARNERS
@pytest.mark.parametrize(
    ("xs", "labels", "error"), [([0, 1], [-1, 1], 0), ([1, 1], [-1, 1], 0.5), ([0, 1], [1, 1], 0)]
)
def test_perfect_and_useless_rules_and_one_class_end_at_once(cost, learner, xs, labels, error):
    course = run(Problem(np.outer(xs, [1.0, 1.0]), np.array(labels, float)), learner, cost, 9)
    moment = Moment(course, 0)
    assert course.ended and [entry.epsilon for entry in course.entries] == [error]
    for values in (moment.weights, moment.margins, moment.confidence, *moment.line_search()):
        assert np.isfinite(values).all()


@COSTS
def test_the_longest_course_stays_finite(cost):
    course = run(preset("Moons", 30, 0), StumpLearner, cost, MOST_ROUNDS + 5)
    moment = Moment(course, len(course.entries) - 1)
    assert course.ended and len(course.entries) <= MOST_ROUNDS
    assert moment.weights.sum() == pytest.approx(1) and np.isfinite(moment.cost_curves()[1]).all()


def test_winding_back_gives_the_loops_own_weights():
    course = run(NOISY, StumpLearner, ExponentialCost(), 230)
    stream = boost(StumpLearner(NOISY.rows.T.copy(), NOISY.labels), NOISY.labels, course.cost)
    steps = [next(stream) for _ in range(230)]
    for index in (229, 3, 100, 99, 150):
        assert np.array_equal(Moment(course, index).weights, steps[index].weights)


def test_the_error_of_any_cut_is_counted_and_none_beats_the_best():
    moment = Moment(run(NOISY, StumpLearner, ExponentialCost(), 5), 4)
    every, _, least = moment.cuts()
    for cuts in every:
        for threshold in (-9, *cuts.values, 9):
            wrong = cuts.stump(threshold).predict(NOISY.rows) != NOISY.labels
            assert cuts.errors(threshold) == pytest.approx(moment.weights_before[wrong].sum())
    assert min(cuts.errors(cuts.values).min() for cuts in every) == pytest.approx(least)


@pytest.mark.parametrize("seed", range(4))
def test_trees_vote_as_scikit_learns_do(seed):
    problem, weights = preset("Rings", 150, seed), np.random.default_rng(seed).random(150)
    _, votes = TreeLearner(problem.rows.T.copy(), problem.labels, 3).fit(weights)
    oracle = DecisionTreeClassifier(max_depth=3).fit(problem.rows, problem.labels, weights)
    assert np.array_equal(votes, oracle.predict(problem.rows))
