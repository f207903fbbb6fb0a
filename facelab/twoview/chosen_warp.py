"""A second view made from the first, whose true homography is therefore known."""

import math
from dataclasses import dataclass

import numpy as np

from facelab.arrays import Floats, Image
from facelab.media.warps import warp_perspective

_FOCAL_LENGTH = 1.2  # in longer sides: an ordinary lens, which keeps the horizon off the picture


@dataclass(frozen=True)
class ChosenWarp:
    rotation: float = 0
    """Degrees, clockwise."""
    zoom: float = 1
    slant: float = 0
    """Degrees by which the picture turns about its upright axis, as a door does."""

    def homography(self, shape: tuple[int, ...]) -> Floats:
        """From a picture of this shape to its warp. The centre stays where it is."""
        turn, slant = math.radians(self.rotation), math.radians(self.slant)
        cos, sin = self.zoom * math.cos(turn), self.zoom * math.sin(turn)
        similarity = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        recession = math.sin(slant) / (_FOCAL_LENGTH * max(shape[:2]))
        perspective = np.array([[math.cos(slant), 0, 0], [0, 1, 0], [recession, 0, 1]])
        from_centre = np.array([[1, 0, (shape[1] - 1) / 2], [0, 1, (shape[0] - 1) / 2], [0, 0, 1]])
        return np.asarray(from_centre @ similarity @ perspective @ np.linalg.inv(from_centre))

    def apply(self, image: Image) -> Image:
        height, width = image.shape[:2]
        return warp_perspective(image, self.homography(image.shape), (width, height))
