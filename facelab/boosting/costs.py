"""Costs for votes of ±1, whose α is a line search (Mason, Baxter, Bartlett and Frean, 1999).

Each is 1 at a margin of 0 and never rises, so its mean bounds the training error.
"""

import math
from abc import ABC, abstractmethod

import numpy as np

from facelab.arrays import Floats
from facelab.boosting.losses import Exponential, Line, Logistic

_STRIDE, _PRECISION = 0.25, 1e-10


class Cost(ABC):
    longest_step = 14.0  # for a line that falls for ever; about AdaBoost's α for a perfect rule

    @abstractmethod
    def value(self, margins: Floats) -> Floats: ...

    @abstractmethod
    def log_slope(self, margins: Floats) -> Floats: ...

    def bend(self, margins: Floats) -> Floats | float:
        return 1.0  # learners that vote ±1 take no Newton step

    def along(self, line: Line, alphas: Floats) -> Floats:
        """The mean cost after a step of each length."""
        moved = (line.margins + alpha * line.gains for alpha in alphas)
        return np.array([(line.prior * self.value(margins)).sum() for margins in moved])

    def step(self, error: float, line: Line) -> float:
        return self.search(line) if error < 0.5 - _PRECISION else 0.0

    def search(self, line: Line) -> float:
        """The first minimum along the line: stride until the cost rises, then close in."""
        from scipy.optimize import brentq

        def descent(alpha: float) -> float:
            slopes = self.log_slope(line.margins + alpha * line.gains)
            return float((line.prior * line.gains * np.exp(slopes - slopes.max())).sum())

        for end in np.arange(_STRIDE, self.longest_step + _STRIDE / 2, _STRIDE):
            if descent(end) <= 0:
                return float(brentq(descent, end - _STRIDE, end, xtol=_PRECISION / 100))
        return self.longest_step


class ExponentialCost(Exponential, Cost):
    """AdaBoost, whose line search has a closed form."""

    def value(self, margins: Floats) -> Floats:
        values: Floats = np.exp(np.minimum(-margins, 700))
        return values


class LogisticCost(Cost):
    """log₂(1 + exp(−2 margin)): no sample's weight grows beyond a limit."""

    def value(self, margins: Floats) -> Floats:
        values: Floats = np.logaddexp(0, -2 * margins) / math.log(2)
        return values

    def log_slope(self, margins: Floats) -> Floats:
        return Logistic().log_slope(margins)


class SigmoidCost(Cost):
    """1 − tanh(margin + 0.1), scaled: a sample that is far on the wrong side is given up.

    Without the shift, right and wrong samples would weigh the same after the first round, and
    the first rule would be chosen for ever.
    """

    longest_step = 1.0  # this cost may fall all along a line, and a leap would flatten every slope
    _SHIFT = 0.1

    def value(self, margins: Floats) -> Floats:
        values: Floats = (1 - np.tanh(margins + self._SHIFT)) / (1 - math.tanh(self._SHIFT))
        return values

    def log_slope(self, margins: Floats) -> Floats:
        shifted = margins + self._SHIFT
        slopes: Floats = -2 * np.logaddexp(shifted, -shifted)
        return slopes
