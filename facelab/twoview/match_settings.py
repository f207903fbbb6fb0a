"""What a caller can set when matching two pictures. Quick to import, for the command line."""

from dataclasses import dataclass

from facelab.corners.ranges import require_range
from facelab.errors import InputError
from facelab.twoview.settings import MODELS, RansacOptions


@dataclass(frozen=True)
class MatchSettings:
    """The settings of `match_images`. Lengths are in pixels of the working pictures."""

    working_size: int = 800
    """A picture with a longer side than this is matched on a smaller copy."""
    max_points: int = 500
    harris_scale: float = 2.0
    patch_size: int = 15
    min_correlation: float = 0.6
    model: str = "fundamental"
    threshold: float | None = None
    """None is 1 for F and 3 for H, whose residual holds both pictures' errors along both axes."""
    seed: int = 0
    invariant: bool = False
    """Normalise each patch for scale and orientation, and for slant where that is needed."""
    guided: bool = True
    """After the first fit, look for more matches where the geometry allows them, and fit again."""

    def __post_init__(self) -> None:
        require_range("the working size", self.working_size, 32, whole=True)
        require_range("the number of points", self.max_points, 1, 20_000, whole=True)
        require_range("the Harris scale", self.harris_scale, 0.5, 32)
        require_range("the patch size", self.patch_size, 3, 63, whole=True)
        require_range("the least correlation", self.min_correlation, -1, 1)
        if self.model not in MODELS:
            raise InputError(f"the model must be {' or '.join(MODELS)}, not {self.model!r}")
        self.ransac_options()

    def ransac_options(self) -> RansacOptions:
        usual = 3.0 if self.model == "homography" else 1.0
        threshold = usual if self.threshold is None else self.threshold
        return RansacOptions(self.model, threshold, self.seed, min_trials=2000, ranked=True)
