"""The reduced grey copy that a picture is matched on, and the way back to its own pixels."""

from dataclasses import dataclass

import numpy as np

from facelab.arrays import Floats, Image
from facelab.media.pixels import shrink_to


@dataclass(frozen=True, eq=False)
class WorkingCopy:
    grey: Image
    ratios: Floats
    """Working pixels to one original pixel, along x and y."""

    @staticmethod
    def of(grey: Image, longest_side: int) -> "WorkingCopy":
        small = shrink_to(grey, longest_side)
        return WorkingCopy(small, np.divide(small.shape, grey.shape)[::-1])

    @property
    def original_shape(self) -> tuple[int, int]:
        height, width = np.divide(self.grey.shape, self.ratios[::-1])
        return round(height), round(width)

    @property
    def from_original(self) -> Floats:
        """The 3x3 map of original to working pixels. The pictures' edges, at −0.5, coincide."""
        x, y = self.ratios
        return np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])

    def to_working(self, xy: Floats) -> Floats:
        return np.asarray((xy + 0.5) * self.ratios - 0.5)

    def to_original(self, xy: Floats) -> Floats:
        return np.asarray((xy + 0.5) / self.ratios - 0.5)


def ways_to_reduce(
    grey1: Image, grey2: Image, working_size: int
) -> list[tuple[WorkingCopy, WorkingCopy]]:
    """Working copies that may show the scene at one scale, as correlation needs.

    Pictures of different sizes either frame the same view at two resolutions, and should be made
    equal, or one is a crop, and both should be reduced alike.
    """
    side1, side2 = max(grey1.shape), max(grey2.shape)
    equal = min(side1, side2, working_size)
    ratio = min(1, working_size / max(side1, side2))
    alike = max(1, round(side1 * ratio)), max(1, round(side2 * ratio))
    return [
        (WorkingCopy.of(grey1, first), WorkingCopy.of(grey2, second))
        for first, second in dict.fromkeys([(equal, equal), alike])
    ]
