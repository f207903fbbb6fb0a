"""The detectors that the repeatability bench compares."""

from collections.abc import Callable
from dataclasses import dataclass

from facelab.arrays import Floats, Image
from facelab.corners.filters import classic_filters
from facelab.corners.harris import NOISE_FLOOR, corners_of, harris
from facelab.corners.harris_laplace import FINEST_SCALE, harris_laplace
from facelab.corners.measures import Measure, Measures
from facelab.corners.scale_space import LEVEL_RATIO

SCALE = 2.0
_LARGEST_SCALE = 32.0


@dataclass(frozen=True)
class Detector:
    name: str
    summary: str
    find: Callable[[Image, int, float], Floats]
    """From a picture, a count and a window's σ to at most so many x, y, strongest first."""
    adapts: bool = False
    """Whether it is told the zoom between the two pictures, and leaves out the finest detail."""

    def scale_at(self, zoom: float) -> float:
        return min(SCALE * max(1.0, round(zoom, 2)), _LARGEST_SCALE) if self.adapts else SCALE


def _peaks_of(measure: Measure) -> Callable[[Image, int, float], Floats]:
    return lambda grey, count, scale: (
        corners_of(measure(Measures(grey, scale)), NOISE_FLOOR, count).xy
    )


def _harris(grey: Image, count: int, scale: float) -> Floats:
    return harris(grey, count, scale=scale).xy


def _harris_laplace(grey: Image, count: int, scale: float) -> Floats:
    """Points too fine for the farther picture to show cannot repeat, and are not counted."""
    found = harris_laplace(grey, count)
    return found.xy.compress(found.scales >= FINEST_SCALE / LEVEL_RATIO**0.5 * scale / SCALE, 0)


DETECTORS = (
    Detector("Harris", "det M − k tr² M, with Gaussian derivatives.", _harris),
    Detector(
        "Classic Harris",
        "The same measure, with the derivative mask [−2 −1 0 1 2].",
        _peaks_of(lambda maps: maps.harris_with(classic_filters(maps.scale))),
    ),
    Detector("Shi-Tomasi", "The smaller eigenvalue of M.", _peaks_of(Measures.smaller_eigenvalue)),
    Detector("Förstner", "det M / tr M.", _peaks_of(Measures.foerstner)),
    Detector(
        "Hessian",
        "The determinant of the second derivatives, which answers to blobs.",
        _peaks_of(Measures.hessian),
    ),
    Detector(
        "Scale-adapted Harris",
        "Harris, told the true zoom, with its filters widened to match.",
        _harris,
        adapts=True,
    ),
    Detector(
        "Harris-Laplace",
        "Harris at many scales, each point kept at its characteristic scale.",
        _harris_laplace,
        adapts=True,
    ),
)
