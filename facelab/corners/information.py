"""Information content: how varied a detector's points look (Schmid, Mohr and Bauckhage, 2000)."""

import numpy as np

from facelab.arrays import Floats, Image
from facelab.corners.measures import derivative

_SIGMA = 3.0
_CELL = 1.5  # in standard deviations of the picture's own descriptors
_SAMPLES = 20_000


class Descriptors:
    """Four rotation invariants of the second-order local jet, at any pixel of one picture."""

    def __init__(self, grey: Image) -> None:
        orders = (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)
        self._jet = np.array([derivative(grey, _SIGMA, *order) for order in orders])
        # One whitening for all detectors, so that their cells are the same.
        typical = self._invariants(self.random_points(_SAMPLES))
        self._mean = typical.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(typical.T))
        self._whitening = axes / np.sqrt(np.maximum(variances, 1e-12))

    def random_points(self, count: int, seed: int = 0) -> Floats:
        height, width = self._jet.shape[1:]
        return np.random.default_rng(seed).uniform(0, (width - 1, height - 1), (count, 2))

    def entropy(self, xy: Floats) -> float:
        """In bits, of the points' descriptors over a grid of cells: at most log₂ n."""
        cells = np.floor((self._invariants(xy) - self._mean) @ self._whitening / _CELL)
        counts = np.unique(cells, axis=0, return_counts=True)[1]
        return float((counts / len(xy) * np.log2(len(xy) / counts)).sum())

    def _invariants(self, xy: Floats) -> Floats:
        """Each is brought to the first degree in the grey levels, so that none has a long tail."""
        last = np.array(self._jet.shape[:0:-1]) - 1
        columns, rows = np.rint(xy).astype(int).clip(0, last).T
        x, y, xx, xy_, yy = self._jet[:, rows, columns].astype(np.float64)
        along_gradient = np.cbrt(xx * x * x + 2 * xy_ * x * y + yy * y * y)
        curvature = np.sqrt(xx * xx + 2 * xy_ * xy_ + yy * yy)
        return np.column_stack([np.hypot(x, y), along_gradient, xx + yy, curvature])
