"""Shallow decision trees on a table, split by weighted Gini impurity."""

from dataclasses import dataclass

import numpy as np

from facelab.arrays import Floats, Ints
from facelab.boosting.stumps import between, sort_columns


@dataclass(frozen=True)
class Tree:
    """Like a `Stump`, but either side may be a further tree in place of a vote."""

    column: int
    threshold: float
    below: "Tree | float"
    above: "Tree | float"

    def predict(self, table: Floats) -> Floats:
        sides = (s.predict(table) if isinstance(s, Tree) else s for s in (self.below, self.above))
        return np.where(table[:, self.column] < self.threshold, next(sides), next(sides))


class TreeLearner:
    def __init__(self, columns: Floats, labels: Floats, depth: int) -> None:
        """`columns` is (d, n): a row for each column of the table."""
        self._columns, self._labels, self._depth = columns, labels, depth
        self._order = sort_columns(columns)[0].astype(np.intp)

    def fit(self, weights: Floats, curvatures: Floats | None = None) -> tuple[Tree, Floats]:
        root = self._grow(self._order, weights, self._depth)
        tree = root if isinstance(root, Tree) else Tree(0, 0.0, root, root)
        return tree, tree.predict(self._columns.T)

    def _grow(self, order: Ints, weights: Floats, depth: int) -> Tree | float:
        """`order` holds this node's samples, sorted by each column."""
        labels = self._labels[order[0]]
        vote = 1.0 if (weights[order[0]] * labels).sum() >= 0 else -1.0
        if depth == 0 or labels.min() == labels.max():
            return vote
        values, sorted_weights = np.take_along_axis(self._columns, order, axis=1), weights[order]
        mass, signed = sorted_weights.cumsum(1), (sorted_weights * self._labels[order]).cumsum(1)
        purity = _purity(signed, mass) + _purity(signed[:, -1:] - signed, mass[:, -1:] - mass)
        purity = np.where(values[:, 1:] > values[:, :-1], purity[:, :-1], -1)
        column, last = divmod(int(purity.argmax()), purity.shape[1])
        if purity[column, last] < 0:
            return vote
        threshold = between(values[column, last], values[column, last + 1])
        is_below = self._columns[column][order] < threshold
        below, above = (
            self._grow(order[side].reshape(len(order), -1), weights, depth - 1)
            for side in (is_below, ~is_below)
        )
        return below if below == above else Tree(column, threshold, below, above)


def _purity(signed: Floats, mass: Floats) -> Floats:
    """A side's weight less twice its Gini impurity. The limits hold off rounding errors."""
    purity: Floats = np.minimum(signed**2 / np.maximum(mass, 1e-300), mass)
    return purity
