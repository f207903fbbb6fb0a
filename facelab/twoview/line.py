"""A line through points: the simplest model for the same RANSAC loop."""

import math
from typing import ClassVar

import numpy as np

from facelab.arrays import Floats, Ints
from facelab.twoview.consensus import Candidate


def closest_line(xy: Floats) -> Floats | None:
    """(a, b, c) with a² + b² = 1, by total least squares. None without two different points."""
    if len(xy) < 2 or not np.ptp(xy, axis=0).any():
        return None
    centre = xy.mean(axis=0)
    normal = np.linalg.eigh((xy - centre).T @ (xy - centre))[1][:, 0]
    return np.append(normal, -normal @ centre)


class Line:
    """A `consensus.Estimator` whose models are (a, b, c), with a x + b y + c = 0 in pixels."""

    sample_size: ClassVar[int] = 2

    def __init__(self, xy: Floats, threshold: float) -> None:
        self.xy = xy
        self.count = len(xy)
        self.threshold = threshold

    def generate(self, samples: Ints) -> tuple[Floats, Ints]:
        starts = self.xy[samples[:, 0]]
        normals = (self.xy[samples[:, 1]] - starts)[:, ::-1] * (1, -1)
        lines = np.column_stack([normals, -(normals * starts).sum(axis=1)])
        lengths = np.hypot(*normals.T)
        origins = np.flatnonzero(lengths)
        return lines[origins] / lengths[origins, None], origins

    def costs(self, models: Floats) -> Floats:
        return np.array([self.judge(model).cost for model in models])

    def judge(self, model: Floats) -> Candidate:
        squares = np.square((self.xy @ model[:2] + model[2]) / self.threshold)
        return Candidate(model, squares, float(np.fmin(squares, 1).sum()))

    def refine(self, model: Floats) -> Floats:
        for _ in range(3):
            closest = closest_line(self.xy[self.judge(model).inliers])
            model = model if closest is None else closest
        return model

    def matrix(self, model: Floats) -> Floats:
        return model

    def even_chance(self) -> float:
        """How often a random point is an inlier, if the points fill a square evenly."""
        side = max(float(np.ptp(self.xy, axis=0).max()), self.threshold)
        return min(1.0, 2 * math.sqrt(2) * self.threshold / side)
