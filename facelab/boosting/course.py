"""A run of the boosting loop that can be wound back to any round."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from facelab.arrays import Floats
from facelab.boosting.costs import Cost
from facelab.boosting.loop import WeakLearner, boost
from facelab.boosting.perceptrons import Perceptron
from facelab.boosting.problems import Problem
from facelab.boosting.stumps import Stump
from facelab.boosting.trees import Tree

Rule: TypeAlias = Stump | Perceptron | Tree
Learner: TypeAlias = Callable[[Floats, Floats], WeakLearner[Rule]]
"""Made from the table's columns and its labels."""

MOST_ROUNDS = 10_000
_KEPT_EVERY = 100


@dataclass(frozen=True)
class Entry:
    """What is kept of a round: nothing that grows with the number of samples."""

    rule: Rule
    epsilon: float
    alpha: float
    training_error: float
    test_error: float | None
    bound: float  # the mean cost, which for AdaBoost is Π Z


class Tally:
    """Σ α h(x) on fixed rows, after any number of rounds. Always summed in the loop's order."""

    def __init__(self, rows: Floats, entries: Sequence[Entry]) -> None:
        self._rows, self._entries = np.asfortranarray(rows), entries
        self._kept: list[Floats] = [np.zeros(len(rows))]
        self._latest = 0, self._kept[0]

    def after(self, rounds: int) -> Floats:
        kept = min(rounds // _KEPT_EVERY, len(self._kept) - 1)
        done, scores = kept * _KEPT_EVERY, self._kept[kept]
        if done < self._latest[0] <= rounds:
            done, scores = self._latest
        for number, entry in enumerate(self._entries[done:rounds], done + 1):
            scores = scores + entry.alpha * entry.rule.predict(self._rows)
            if number == len(self._kept) * _KEPT_EVERY:
                self._kept.append(scores)
        self._latest = rounds, scores
        return scores


class Course:
    def __init__(self, problem: Problem, learner: Learner, cost: Cost) -> None:
        self.problem, self.cost = problem, cost
        self.entries: list[Entry] = []
        self.ended = False
        self.scores = Tally(problem.rows, self.entries)
        self._test_scores: Floats = np.zeros(len(problem.test_labels))
        self._rounds = boost(learner(problem.rows.T.copy(), problem.labels), problem.labels, cost)

    def extend(self, rounds: int) -> Iterator[Entry]:
        """Boost until there are that many rounds, or no more to be had."""
        problem = self.problem
        while len(self.entries) < rounds and not self.ended:
            if (step := next(self._rounds, None)) is None:
                self.ended = True
                return
            margins, test_error = problem.labels * step.scores, None
            if len(problem.test_labels):
                self._test_scores += step.alpha * step.hypothesis.predict(problem.test_rows)
                test_error = float(np.mean(problem.test_labels * self._test_scores <= 0))
            wrong, bound = float(np.mean(margins <= 0)), float(self.cost.value(margins).mean())
            entry = Entry(step.hypothesis, step.error, step.alpha, wrong, test_error, bound)
            self.entries.append(entry)
            self.ended = step.number == MOST_ROUNDS
            yield entry
