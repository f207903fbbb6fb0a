"""Costs of the margin y·G(x), and how far each steps along a new hypothesis."""

import math
from dataclasses import dataclass
from typing import Protocol

from facelab.arrays import Floats

_LEAST_ERROR = 1e-12  # keeps a perfect hypothesis's α finite


class Loss(Protocol):
    def log_slope(self, margins: Floats) -> Floats:
        """ln(−c′(margin)): a sample's weight, as a logarithm so that no margin overflows."""

    def step(self, error: float) -> float:
        """α for a hypothesis of this weighted error."""


class Exponential:
    """c = exp(−margin), with the exact line search for votes of ±1: discrete AdaBoost."""

    def log_slope(self, margins: Floats) -> Floats:
        return -margins

    def step(self, error: float) -> float:
        error = max(error, _LEAST_ERROR)
        return 0.5 * math.log((1 - error) / error)


@dataclass(frozen=True)
class Gentle(Exponential):
    """Gentle AdaBoost (Friedman, Hastie and Tibshirani, 2000).

    The hypothesis is a weighted least-squares fit, which is already a Newton step on the cost.
    """

    shrinkage: float = 1.0

    def step(self, error: float) -> float:
        return self.shrinkage
