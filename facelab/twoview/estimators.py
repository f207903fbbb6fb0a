"""What RANSAC needs to know about a fundamental matrix and a homography."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from facelab.arrays import Bools, Floats, Ints
from facelab.twoview import solvers
from facelab.twoview.consensus import Candidate
from facelab.twoview.refinement import NORMAL_SIZE, gauss_newton
from facelab.twoview.residuals import measure, padded

# How far out matches count in each Gauss-Newton step, in thresholds. A minimal sample's model is
# rough, so local optimisation starts wide.
_LOCAL_REACHES = np.array([4.0, 3.0, 2.0, 1.5, 1.0, 1.0])
_FINAL_REACHES = np.full(8, 2.0)
_FINAL_SCALE = 1.25  # in median residuals of the inliers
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
        points = np.empty((4, len(xy1)))
        points[:2], points[2:] = xy1.T, xy2.T
        centre = points.sum(axis=1) / len(xy1)
        points -= centre[:, None]
        scale = 1 / max(float(np.abs(points).sum()) / points.size, 1e-9)
        first, second = (
            np.array([[scale, 0, -scale * x], [0, scale, -scale * y], [0, 0, 1]])
            for x, y in centre.reshape(2, 2).tolist()
        )
        return Normalised(points * scale, scale, first, second)

    def among(self, chosen: Bools) -> "Normalised":
        return self.with_points(self.points.compress(chosen, axis=1))

    def with_points(self, points: Floats) -> "Normalised":
        return Normalised(points, self.scale, self.from_pixels1, self.from_pixels2)


class TwoViewEstimator(ABC):
    """A `consensus.Estimator` whose models are 3x3 matrices, flat, on normalised matches."""

    sample_size: ClassVar[int]
    models_per_sample: ClassVar[int]
    constraints: ClassVar[int]
    """How many equations one match gives."""
    _solve: ClassVar[Callable[[Floats, Ints, Floats, Floats, Floats, Ints], int]]

    def __init__(self, matches: Normalised, threshold: float) -> None:
        self.matches = matches
        self.count: int = matches.points.shape[1]
        self.threshold = threshold
        self.reach = threshold * matches.scale  # the threshold, normalised
        self._epipolar = self.constraints == 1
        self._points = padded(matches.points)
        self._single_precision = self._points.astype(np.float32)

    def on(self, points: Floats) -> "TwoViewEstimator":
        """An estimator that measures in the same way, bound to other normalised matches."""
        kind = Fundamental if self._epipolar else Homography
        return kind(self.matches.with_points(points), self.threshold)

    def generate(self, samples: Ints) -> tuple[Floats, Ints]:
        models = np.empty((self.models_per_sample * len(samples), 9))
        origins = np.empty(len(models), np.int64)
        scratch = np.empty(solvers.SAMPLED_SHAPE), np.empty(solvers.SYSTEMS_SIZE)
        count = type(self)._solve(self._points, samples, *scratch, models, origins)
        return models[:count], origins[:count]

    def costs(self, models: Floats) -> Floats:
        return self.count - self._measure(models)[1]

    def judge(self, model: Floats) -> Candidate:
        squares, merits = self._measure(model)
        return Candidate(model, squares[: self.count], self.count - merits.item())

    def _measure(self, models: Floats) -> tuple[Floats, Floats]:
        points, flat = self._single_precision, models.astype(np.float32).ravel()
        squares = np.empty(points.shape[1], np.float32)
        merits = np.empty(len(flat) // 9, np.float32)
        measure(flat, points, self._epipolar, self.reach**-2, squares, merits)
        return squares, merits

    def refine(self, model: Floats) -> Floats:
        return self._descend(model, _LOCAL_REACHES, 0.7)

    def polish(self, found: Candidate) -> Candidate:
        """The final refinement. Its weights follow the matches' own noise, not the threshold."""
        middle = found.support // 2
        noise = math.sqrt(max(np.partition(found.squares, middle)[middle], 1e-6))
        softness = _FINAL_SCALE * noise / _FINAL_REACHES[0]
        return self.judge(self._descend(found.model, _FINAL_REACHES, softness))

    def _descend(self, model: Floats, reaches: Floats, softness: float) -> Floats:
        model = model.copy()
        scratch = np.empty((10, self.constraints * self._points.shape[1])), np.empty(NORMAL_SIZE)
        gauss_newton(self._points, self._epipolar, self.reach * reaches, softness, *scratch, model)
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
        self._plane = plane

    def generate(self, samples: Ints) -> tuple[Floats, Ints]:
        models = np.empty((len(samples), 9))
        solvers.plane_and_parallax(self._points, samples, self._plane, models)
        return models, np.arange(len(samples))

    def even_chance(self) -> float:
        """How often a match is an inlier if it leaves the plane in a random direction.

        One that is only a little off, as noise puts it, agrees with many epipoles.
        """
        squares = Homography(self.matches, self.threshold).judge(self._plane).squares
        angles = np.arcsin(np.sqrt(2 / np.fmax(squares, 2)))
        return max(super().even_chance(), float(angles.mean()) * 2 / math.pi)


ESTIMATORS: dict[str, type[Fundamental] | type[Homography]] = {
    "fundamental": Fundamental,
    "homography": Homography,
}
