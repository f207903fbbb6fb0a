"""Decision stumps on a table, found exactly."""

from typing import NamedTuple

import numpy as np

from facelab.arrays import Floats, Ints
from facelab.kernels import kernel


class Stump(NamedTuple):
    """Votes `below` where the value in `column` is less than `threshold`, and `above` elsewhere."""

    column: int
    threshold: float
    below: float
    above: float

    def votes(self, values: Floats) -> Floats:
        """The vote on each of the column's `values`."""
        return np.where(values < self.threshold, self.below, self.above)

    def predict(self, table: Floats) -> Floats:
        return self.votes(table[:, self.column])


def between(low: float, high: float) -> float:
    """A threshold that `low` is below and `high` is not."""
    middle = low / 2 + high / 2  # which rounds to `low` if the two are neighbouring floats
    return float(middle if middle > low else high)


def sort_columns(columns: Floats) -> tuple[Ints, Ints]:
    """Each column's order, and whether a threshold fits before each place in that order."""
    order = np.ascontiguousarray(np.argsort(columns, axis=1), np.uint32)
    ordered = np.take_along_axis(columns, order, axis=1)
    can_cut = np.ones(columns.shape, np.uint8)
    can_cut[:, 1:] = ordered[:, 1:] > ordered[:, :-1]
    return order, can_cut


class CutErrors(NamedTuple):
    """The weighted error of every stump on one column, each voting the better way round."""

    column: int
    values: Floats  # distinct and rising
    edges: Floats  # for a cut before each value, and then for one after the last

    @classmethod
    def of(cls, table: Floats, column: int, signed_weights: Floats) -> "CutErrors":
        values, places = np.unique(table[:, column], return_inverse=True)
        below = np.append(0, np.cumsum(np.bincount(places, signed_weights)))
        return cls(column, values, below[-1] - 2 * below)

    def errors(self, thresholds: Floats | float) -> Floats:
        edges = self.edges[np.searchsorted(self.values, thresholds)]
        errors: Floats = np.maximum(0.5 - 0.5 * np.abs(edges), 0)
        return errors

    def stump(self, threshold: float) -> Stump:
        above = 1.0 if self.edges[np.searchsorted(self.values, threshold)] >= 0 else -1.0
        return Stump(self.column, threshold, -above, above)


class StumpLearner:
    """Finds the ±1 stump of least weighted error over all columns and all thresholds."""

    def __init__(self, columns: Floats, labels: Floats) -> None:
        """`columns` is (d, n): a row for each column of the table."""
        self._columns, self._labels = columns, labels
        self._order, self._can_cut = sort_columns(columns)

    def fit(self, weights: Floats, curvatures: Floats | None = None) -> tuple[Stump, Floats]:
        signed = weights * self._labels
        column, cut, edge = _best_cut(self._order, self._can_cut, signed, float(signed.sum()))
        values = self._columns[column]
        low, high = values[self._order[column, [max(cut - 1, 0), cut]]]
        above = 1.0 if edge >= 0 else -1.0
        stump = Stump(column, between(low, high), -above if cut else above, above)
        return stump, stump.votes(values)


@kernel
def _best_cut(order: Ints, can_cut: Ints, signed: Floats, total: float) -> tuple[int, int, float]:
    """The cut with the largest |edge|, the signed weight above less below. ε = ½ − ½|edge|."""
    best_column, best_cut, best_edge = 0, 0, total
    for column in range(order.shape[0]):
        edge = total
        for cut in range(order.shape[1]):
            if abs(edge) > abs(best_edge) and can_cut[column, cut]:
                best_column, best_cut, best_edge = column, cut, edge
            edge -= 2 * signed[order[column, cut]]
    return best_column, best_cut, best_edge
