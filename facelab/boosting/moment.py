"""Everything that there is to see of one round of a course."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from facelab.arrays import Floats
from facelab.boosting.course import Course, Entry, Rule, Tally
from facelab.boosting.loop import sample_weights
from facelab.boosting.losses import Line
from facelab.boosting.perceptrons import Perceptron
from facelab.boosting.problems import Problem
from facelab.boosting.stumps import CutErrors, Stump, StumpLearner

_GRID, _SLICE_GRID = 240, 72
Curve = tuple[Floats, Floats]


@dataclass(frozen=True, eq=False)
class Plane:
    """Two columns of the table, with any others held at their medians."""

    axes: tuple[int, int]
    spans: Floats  # (2, 2): each axis's low and high
    rest: Floats  # a row of the medians
    places: Floats  # (n, 2): the samples, in shares of the spans, with flags spread out
    grid: Tally
    side: int


@lru_cache(maxsize=8)
def _plane(course: Course, axes: tuple[int, int]) -> Plane:
    problem = course.problem
    spans, rest = np.array([problem.span(axis) for axis in axes]), np.median(problem.rows, axis=0)
    side = _GRID if len(rest) == 2 else _SLICE_GRID
    centres = spans[:, :1] + np.diff(spans) * (np.arange(side) + 0.5) / side
    cells = np.tile(rest, (side * side, 1))
    cells[:, axes] = np.dstack(np.meshgrid(*centres)).reshape(-1, 2)
    jitter = np.random.default_rng(0).uniform(-0.4, 0.4, (len(problem.rows), 2))
    shown = problem.rows[:, axes] + jitter * [problem.is_flag(axis) for axis in axes]
    places = (shown - spans[:, 0]) / np.diff(spans).T
    return Plane(axes, spans, rest, places, Tally(cells, course.entries), side)


def _main_column(rule: Rule, problem: Problem) -> int:
    if isinstance(rule, Perceptron):
        return int(np.abs(rule.normal * problem.rows.std(axis=0)).argmax())
    return rule.column


def _axes(course: Course, index: int) -> tuple[int, int]:
    """Of many columns, this round's and the earliest other one that was used."""
    if len(course.problem.names) == 2:
        return 0, 1
    across = _main_column(course.entries[index].rule, course.problem)
    used = (_main_column(entry.rule, course.problem) for entry in course.entries[:20])
    return across, next(column for column in chain(used, (0, 1)) if column != across)


class Moment:
    def __init__(self, course: Course, index: int) -> None:
        self.problem, self.cost, self.number = course.problem, course.cost, index + 1
        self.entries, self.ended = tuple(course.entries), course.ended
        self.entry: Entry = self.entries[index]
        self.bound_before = self.entries[index - 1].bound if index else 1.0
        rows, labels = self.problem.rows, self.problem.labels
        prior = np.full(len(labels), 1 / len(labels))
        gains = labels * self.entry.rule.predict(rows)
        self.line = Line(labels * course.scores.after(index), gains, prior)
        raw = labels * course.scores.after(index + 1)
        self.weights_before = sample_weights(self.cost, self.line.margins, prior)
        self.weights = sample_weights(self.cost, raw, prior)
        total = sum(entry.alpha for entry in self.entries[: index + 1])
        self.margins: Floats = (raw / (total or 1)).clip(-1, 1)
        self.plane = _plane(course, _axes(course, index))
        scores = self.plane.grid.after(index + 1).reshape(self.plane.side, -1)
        self.confidence: Floats = scores / (np.abs(scores).max() or 1)  # rows go upwards

    @property
    def normaliser(self) -> float:
        """AdaBoost's Z."""
        return float((self.weights_before * np.exp(-self.entry.alpha * self.line.gains)).sum())

    def cuts(self) -> tuple[list[CutErrors], Stump, float]:
        """Every stump on the plane's axes, and the best of all with its error, before the round."""
        rows, labels, weights = self.problem.rows, self.problem.labels, self.weights_before
        best, votes = StumpLearner(rows.T.copy(), labels).fit(weights)
        every = [CutErrors.of(rows, axis, weights * labels) for axis in self.plane.axes]
        return every, best, float(weights[votes != labels].sum())

    def margin_shares(self) -> tuple[Curve, Curve]:
        """The histogram of the margins, and the share that lies at or below each edge."""
        counts, edges = np.histogram(self.margins, 40, (-1, 1))
        fine = np.linspace(-1, 1, 201)
        below = np.searchsorted(np.sort(self.margins), fine, "right")
        return (edges, counts / counts.sum()), (fine, below / counts.sum())

    def cost_curves(self) -> tuple[Curve, Curve, Curve]:
        """The cost, its downward slope, and the samples on it before the round's step."""
        margins = self.line.margins
        span = np.linspace(min(-1.5, margins.min() - 0.2), max(2.5, margins.max() + 0.2), 300)
        costs = self.cost.value(span)
        marks = np.unique(np.quantile(margins, np.linspace(0, 1, 120), method="nearest"))
        slopes = -np.gradient(costs, span, edge_order=2)
        return (span, costs), (span, slopes), (marks, self.cost.value(marks))

    def line_search(self) -> Curve:
        alphas = np.linspace(0, 2.2 * self.entry.alpha or 1, 45)
        return alphas, self.cost.along(self.line, alphas)
