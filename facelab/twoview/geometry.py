"""Where a point of one picture can be in the other. `source` is the point's picture: 1 or 2."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from facelab.arrays import Floats

Source: TypeAlias = Literal[1, 2]


def epipolar_segment(
    fundamental: Floats, xy: ArrayLike, shape: tuple[int, ...], source: Source = 1
) -> Floats | None:
    """The (2, 2) ends of the point's epipolar line in the other picture, whose `shape` is given.

    None if the line misses that picture, or if the point is the epipole, which has no line.
    """
    line = (fundamental if source == 1 else fundamental.T) @ np.append(xy, 1)
    right, bottom = shape[1] - 0.5, shape[0] - 0.5
    outline = np.array([[-0.5, -0.5], [right, -0.5], [right, bottom], [-0.5, bottom]])
    sides = outline @ line[:2] + line[2]
    crossings = [
        outline[i] + (outline[i - 1] - outline[i]) * sides[i] / (sides[i] - sides[i - 1])
        for i in range(4)
        if (sides[i] > 0) != (sides[i - 1] > 0)
    ]
    return np.array(crossings) if len(crossings) == 2 else None


def transfer(homography: Floats, xy: ArrayLike, source: Source = 1) -> Floats:
    """One point, or (n, 2) points, in the other picture. A point sent to infinity is not finite."""
    matrix = homography if source == 1 else np.linalg.inv(homography)
    mapped = np.asarray(xy, dtype=np.float64) @ matrix[:, :2].T + matrix[:, 2]
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(mapped[..., :2] / mapped[..., 2:])
