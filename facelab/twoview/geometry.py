"""Where a point of one picture can be in the other. `source` is the point's picture: 1 or 2."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats
from facelab.corners.points import mapped

Source: TypeAlias = Literal[1, 2]


def homogeneous(xy: Floats) -> Floats:
    """(n, 2) points as (n, 3)."""
    return np.column_stack([xy, np.ones(len(xy))])


def outline(shape: tuple[int, ...]) -> Floats:
    """A picture's four outer corners, clockwise from the top left."""
    right, bottom = shape[1] - 0.5, shape[0] - 0.5
    return np.array([[-0.5, -0.5], [right, -0.5], [right, bottom], [-0.5, bottom]])


def epipoles(fundamental: Floats) -> tuple[Floats, Floats]:
    """Unit (x, y, w) with F e1 = 0 and Fᵀ e2 = 0. w is not negative, and 0 at infinity."""
    left, _, right = np.linalg.svd(fundamental)
    first, second = (np.copysign(1, each[2]) * each for each in (right[2], left[:, 2]))
    return first, second


def epipolar_segment(
    fundamental: Floats, xy: ArrayLike, shape: tuple[int, ...], source: Source = 1
) -> Floats | None:
    """The (2, 2) ends of the point's epipolar line in the other picture, whose `shape` is given.

    None if the line misses that picture, or if the point is the epipole, which has no line.
    """
    line = (fundamental if source == 1 else fundamental.T) @ np.append(xy, 1)
    corners = outline(shape)
    sides = corners @ line[:2] + line[2]
    crossings = [
        corners[i] + (corners[i - 1] - corners[i]) * sides[i] / (sides[i] - sides[i - 1])
        for i in range(4)
        if (sides[i] > 0) != (sides[i - 1] > 0)
    ]
    return np.array(crossings) if len(crossings) == 2 else None


def transfer(homography: Floats, xy: ArrayLike, source: Source = 1) -> Floats:
    """One point, or (n, 2) points, in the other picture. A point sent to infinity is not finite."""
    return mapped(homography if source == 1 else np.linalg.inv(homography), xy)
