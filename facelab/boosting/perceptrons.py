"""Weighted perceptrons: Rosenblatt's rule on samples drawn by weight, keeping the best plane."""

from dataclasses import dataclass

import numpy as np

from facelab.arrays import Floats, Ints
from facelab.kernels import inlined, kernel

_LOOKS, _DRAWS_PER_LOOK = 48, 12


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Votes +1 where normal · x + offset ≥ 0."""

    normal: Floats
    offset: float

    def predict(self, table: Floats) -> Floats:
        return np.where(np.einsum("nd,d->n", table, self.normal) + self.offset >= 0, 1.0, -1.0)


class PerceptronLearner:
    def __init__(self, columns: Floats, labels: Floats, seed: int) -> None:
        """`columns` is (d, n): a row for each column of the table."""
        self._table, self._labels, self._rng = columns.T, labels, np.random.default_rng(seed)
        self._centre, spread = columns.mean(axis=1), columns.std(axis=1)
        self._spread = np.where(np.ptp(columns, axis=1) > 0, spread, np.inf)
        standard = np.column_stack(((columns.T - self._centre) / self._spread, labels**2))
        self._signed = np.ascontiguousarray(standard * labels[:, None])

    def fit(self, weights: Floats, curvatures: Floats | None = None) -> tuple[Perceptron, Floats]:
        draws = self._rng.choice(len(weights), (_LOOKS, _DRAWS_PER_LOOK), p=weights)
        plane = _pocket(self._signed, weights, draws)
        normal = plane[:-1] / self._spread
        found = Perceptron(normal, float(plane[-1] - (normal * self._centre).sum()))
        return found, found.predict(self._table)


@kernel
def _pocket(signed: Floats, weights: Floats, draws: Ints) -> Floats:
    """`signed` holds y·(x, 1). A plane that is mostly wrong is as good, turned round."""
    plane, best, best_edge = np.zeros(signed.shape[1]), np.zeros(signed.shape[1]), -1.0
    for look in range(draws.shape[0]):
        for sample in draws[look]:
            if _margin(signed, sample, plane) <= 0:
                for k in range(len(plane)):
                    plane[k] += signed[sample, k]
        edge = 0.0
        for sample in range(len(weights)):
            edge += weights[sample] * np.sign(_margin(signed, sample, plane))
        if abs(edge) > best_edge:
            best_edge = abs(edge)
            for k in range(len(plane)):
                best[k] = plane[k] if edge >= 0 else -plane[k]
    return best


@inlined
def _margin(signed: Floats, sample: int, plane: Floats) -> float:
    total = 0.0
    for k in range(len(plane)):
        total += signed[sample, k] * plane[k]
    return total
