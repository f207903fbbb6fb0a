"""What a caller can set. Quick to import, for the command line's help."""

from dataclasses import dataclass

from facelab.corners.ranges import require_range
from facelab.errors import InputError

MODELS = ("fundamental", "homography")
"""The geometries of two pictures. RANSAC also fits a "line" to the points of one."""


def require_model(model: str) -> None:
    if model not in (*MODELS, "line"):
        raise InputError(f"the model must be {', '.join(MODELS)} or line, not {model!r}")


@dataclass(frozen=True)
class RansacOptions:
    model: str = "fundamental"
    threshold: float = 1.0
    """An inlier's largest residual in pixels: Sampson distance for F, transfer distance for H."""
    seed: int = 0
    confidence: float = 0.999
    """Stop once a sample of inliers alone has been drawn with this probability."""
    min_trials: int = 1000
    """Noise spoils most samples of inliers alone, so the confidence by itself stops too soon."""
    max_trials: int = 10_000
    batch: int = 2048
    """The most trials in one step. 1 shows every trial."""
    ranked: bool = False
    """The matches come best first, so the early ones are worth drawing more often."""

    def __post_init__(self) -> None:
        require_model(self.model)
        require_range("the threshold", self.threshold, 1e-4, 1e6)
        require_range("the seed", self.seed, 0, whole=True)
        require_range("the confidence", self.confidence, 0, 1)
        require_range("the least number of trials", self.min_trials, 0, whole=True)
        require_range("the greatest number of trials", self.max_trials, 1, whole=True)
        require_range("the batch", self.batch, 1, whole=True)
