"""Costs of the margin y·G(x), and how far each steps along a new hypothesis."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from facelab.arrays import Floats

_LEAST_ERROR = 1e-12  # keeps a perfect hypothesis's α finite
_LEAST_BEND = 0.25  # limits LogitBoost's working response to ±4


class Line(NamedTuple):
    """The direction of a new hypothesis: a step of α leads to `margins + α · gains`."""

    margins: Floats
    gains: Floats  # y·h(x)
    prior: Floats


class Loss(Protocol):
    def log_slope(self, margins: Floats) -> Floats:
        """ln(−c′(margin)): a sample's weight, as a logarithm so that no margin overflows."""

    def bend(self, margins: Floats) -> Floats | float:
        """c″ / −c′, for learners that take a Newton step."""

    def step(self, error: float, line: Line) -> float:
        """α for a hypothesis of this weighted error."""


class Exponential:
    """c = exp(−margin), with the exact line search for votes of ±1: discrete AdaBoost."""

    def log_slope(self, margins: Floats) -> Floats:
        return -margins

    def bend(self, margins: Floats) -> Floats | float:
        return 1.0

    def step(self, error: float, line: Line) -> float:
        error = max(error, _LEAST_ERROR)
        return 0.5 * math.log((1 - error) / error) if error < 0.5 - _LEAST_ERROR else 0.0


@dataclass(frozen=True)
class Rated(Exponential):
    """The same cost, for hypotheses that bring their own real votes: Real and Gentle AdaBoost."""

    shrinkage: float = 1.0

    def step(self, error: float, line: Line) -> float:
        return self.shrinkage


@dataclass(frozen=True)
class Logistic(Rated):
    """c = ln(1 + exp(−2 margin)): LogitBoost (Friedman, Hastie and Tibshirani, 2000)."""

    def log_slope(self, margins: Floats) -> Floats:
        return -np.logaddexp(0, 2 * margins)

    def bend(self, margins: Floats) -> Floats | float:
        bends: Floats = np.maximum(1 + np.tanh(margins), _LEAST_BEND)
        return bends
