"""A cascade trained by facelab, run by facelab's own rules."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from facelab.arrays import Floats, Ints
from facelab.cascade.detector import Detector, Search, as_pair
from facelab.cascade.grouping import merge_by_score
from facelab.cascade.scan import Level
from facelab.errors import InputError
from facelab.media.pictures import MAX_PIXELS

STEP = 2
MAX_ENLARGEMENT = 3
_OVERHANG = 1 / 12  # of the window, so that an object cut by the picture's edge is still found


@dataclass(frozen=True, eq=False)
class NativeDetector(Detector):
    """The score is ln(evidence / `usual_evidence`), so 0 is the threshold that training chose."""

    defaults: Search = field(default=Search())
    usual_evidence: float = 1.0

    def __post_init__(self) -> None:
        if not 0 < self.usual_evidence < math.inf:
            raise InputError("its usual evidence must be a positive number")

    def at_sensitivity(self, sensitivity: float) -> Search:
        return self.defaults.but(min_score=self.defaults.min_score - sensitivity)

    def levels(self, shape: tuple[int, ...], search: Search) -> Iterator[Level]:
        """The first level's boxes have exactly the least size, even if that means enlarging."""
        height, width = shape
        window = self.cascade.width, self.cascade.height
        least, most = as_pair(search.min_size, 0), as_pair(search.max_size, math.inf)
        scale = max(least[0] / window[0], least[1] / window[1]) or 1.0
        scale = max(scale, 1 / MAX_ENLARGEMENT)
        last_scale = min(most[0] / window[0], most[1] / window[1]) or math.inf
        if scale < 1 and height * width / scale**2 > 2 * MAX_PIXELS:
            raise InputError("this picture is too large to enlarge: raise the smallest size")
        margin = round(min(window) * _OVERHANG)
        while scale <= last_scale:
            size = round(width / scale), round(height / scale)
            across, down = size[0] + 2 * margin - window[0], size[1] + 2 * margin - window[1]
            if across < 0 or down < 0:
                return
            ratio = width / size[0], height / size[1]
            box_size = round(window[0] * scale), round(window[1] * scale)
            grid = down // STEP + 1, across // STEP + 1
            halvings = max(0, int(math.log2(min(ratio))))  # which average the noise away
            yield Level(size, ratio, margin, STEP, *grid, box_size, halvings=halvings)
            scale *= search.scale_factor

    def _group(self, windows: Ints, margins: Floats, search: Search) -> tuple[Ints, Floats]:
        boxes, evidence, counts = merge_by_score(windows, margins)
        # A coarser pyramid puts fewer windows on each object, which must not lower its score.
        evidence = evidence * min(3, math.log(search.scale_factor, Search().scale_factor))
        kept = counts > search.min_neighbors
        return boxes[kept], np.log(evidence[kept] / self.usual_evidence)
