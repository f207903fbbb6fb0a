"""What RANSAC needs to know about a fundamental matrix and a homography."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from facelab.arrays import Bools, Floats, Ints
from facelab.twoview import solvers
from facelab.twoview.residuals import sampson_squares, transfer_squares

# How far out matches count in each Gauss-Newton step, in thresholds. A minimal sample's model is
# rough, so local optimisation starts wide.
_LOCAL_REACHES = np.array([4.0, 3.0, 2.0, 1.5, 1.0, 1.0])
_FINAL_REACHES = np.full(6, 1.5)
_EXTENT = 4  # the side of a square that is filled evenly, once normalised


@dataclass(frozen=True, eq=False)
class Normalised:
    """Matches about their centroids at about unit distance (Hartley, 1997).

    Both pictures share one scale, so that a residual is still a multiple of pixels.
    """

    points: Floats
    """(4, n): the rows x1, y1, x2, y2."""
    scale: float
    from_pixels1: Floats
    from_pixels2: Floats

    @staticmethod
    def of(xy1: Floats, xy2: Floats) -> "Normalised":
        points = np.array([*xy1.T, *xy2.T])
        centre = points.mean(axis=1)
        points -= centre[:, None]
        scale = 1 / max(float(np.abs(points).mean()), 1e-9)
        first, second = (
            np.array([[scale, 0, -scale * x], [0, scale, -scale * y], [0, 0, 1]])
            for x, y in centre.reshape(2, 2)
        )
        return Normalised(points * scale, scale, first, second)

    def among(self, chosen: Bools | Ints) -> "Normalised":
        return replace(self, points=np.ascontiguousarray(self.points[:, chosen]))


class TwoViewEstimator(ABC):
    """A `consensus.Estimator` whose models are 3x3 matrices, flat, on normalised matches."""

    sample_size: ClassVar[int]
    models_per_sample: ClassVar[int]
    constraints: ClassVar[int]
    """How many equations one match gives."""
    _solve: ClassVar[Callable[[Floats, Ints, Floats, Floats, Ints], int]]
    _measure: ClassVar[Callable[[Floats, Floats, np.float32, Floats], None]]

    def __init__(self, matches: Normalised, threshold: float) -> None:
        self.matches = matches
        self.count: int = matches.points.shape[1]
        self.threshold = threshold
        self.reach = threshold * matches.scale  # the threshold, normalised
        self._single_precision = matches.points.astype(np.float32)

    def generate(self, samples: Ints) -> tuple[Floats, Ints]:
        models = np.empty((self.models_per_sample * len(samples), 9))
        origins = np.empty(len(models), np.int64)
        systems = np.zeros(solvers.SYSTEMS_SIZE)
        count = type(self)._solve(self.matches.points, samples, systems, models, origins)
        return models[:count], origins[:count]

    def score(self, models: Floats) -> Floats:
        return self.score_on(self._single_precision, models)

    def score_on(self, points: Floats, models: Floats) -> Floats:
        """As `score`, for any (4, n) normalised matches."""
        points = np.ascontiguousarray(points, np.float32)
        squares = np.empty((len(models), points.shape[1]), np.float32)
        gain = np.float32(self.reach**-2)
        type(self)._measure(models.astype(np.float32, "C"), points, gain, squares)
        return squares

    def refine(self, model: Floats) -> Floats:
        return self._descend(model, _LOCAL_REACHES, 0.7)

    def polish(self, model: Floats) -> Floats:
        """The final refinement, which trusts the closest matches most."""
        return self._descend(model, _FINAL_REACHES, 0.3)

    def _descend(self, model: Floats, reaches: Floats, softness: float) -> Floats:
        model = model.copy()
        epipolar = self.constraints == 1
        solvers.gauss_newton(
            self.matches.points,
            epipolar,
            self.reach * reaches,
            softness,
            np.empty(solvers.NORMAL_SIZE),
            model,
        )
        return model

    def matrix(self, model: Floats) -> Floats:
        matches = self.matches
        return self.pull_back(model.reshape(3, 3), matches.from_pixels1, matches.from_pixels2)

    @staticmethod
    @abstractmethod
    def pull_back(matrix: Floats, map1: Floats, map2: Floats) -> Floats:
        """The matrix for points x1 and x2, given the one for `map1` x1 and `map2` x2."""

    @abstractmethod
    def even_chance(self) -> float:
        """How often a random match is an inlier, if the points fill a square evenly."""


class Fundamental(TwoViewEstimator):
    sample_size = 7
    models_per_sample = 3
    constraints = 1
    _solve = solvers.seven_point
    _measure = sampson_squares

    @staticmethod
    def pull_back(matrix: Floats, map1: Floats, map2: Floats) -> Floats:
        moved = map2.T @ matrix @ map1
        return np.asarray(moved / np.linalg.norm(moved))

    def even_chance(self) -> float:
        return 2 * math.sqrt(2) * self.reach / _EXTENT


class Homography(TwoViewEstimator):
    sample_size = 4
    models_per_sample = 1
    constraints = 2
    _solve = solvers.four_point
    _measure = transfer_squares

    @staticmethod
    def pull_back(matrix: Floats, map1: Floats, map2: Floats) -> Floats:
        moved = np.linalg.solve(map2, matrix @ map1)
        return np.asarray(moved / (moved[2, 2] or 1))

    def even_chance(self) -> float:
        return math.pi * (self.reach / _EXTENT) ** 2


class Parallax(Fundamental):
    """F = [e]× H from a known plane and two matches off it (Chum, Werner and Matas, 2005)."""

    sample_size = 2
    models_per_sample = 1

    def __init__(self, matches: Normalised, threshold: float, plane: Floats) -> None:
        super().__init__(matches, threshold)
        self._plane = plane.reshape(3, 3)
        ones = np.ones((1, self.count))
        first, second = (np.concatenate([xy, ones]) for xy in matches.points.reshape(2, 2, -1))
        self._lines = _cross(self._plane @ first, second)  # each passes through the epipole e

    def generate(self, samples: Ints) -> tuple[Floats, Ints]:
        epipoles = _cross(self._lines[:, samples[:, 0]], self._lines[:, samples[:, 1]])
        models = _cross(epipoles[:, :, None], self._plane[:, None]).swapaxes(0, 1).reshape(-1, 9)
        lengths = np.sqrt(np.einsum("ij,ij->i", models, models))
        origins = np.flatnonzero(lengths)
        return models[origins] / lengths[origins, None], origins


def _cross(a: Floats, b: Floats) -> Floats:
    """The cross product along the first axis, without the overhead of `np.cross`."""
    return np.array([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)])


ESTIMATORS: dict[str, type[Fundamental] | type[Homography]] = {
    "fundamental": Fundamental,
    "homography": Homography,
}
