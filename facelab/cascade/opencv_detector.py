"""An imported cascade, run by the rules of OpenCV's `detectMultiScale`, quirks included."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from facelab.arrays import Floats, Ints
from facelab.cascade.detector import Detector, Search, as_pair
from facelab.cascade.grouping import group_by_neighbours
from facelab.cascade.scan import Level

MIN_DEVIATION = 10.0
_STRIPE_COLUMNS = 32


@dataclass(frozen=True, eq=False)
class OpenCvDetector(Detector):
    defaults: Search = field(default=Search(min_neighbors=3))

    def at_sensitivity(self, sensitivity: float) -> Search:
        neighbours = round(self.defaults.min_neighbors * 1.7**-sensitivity)
        return self.defaults.but(min_neighbors=max(1, neighbours))

    def levels(self, shape: tuple[int, ...], search: Search) -> Iterator[Level]:
        stripes = 0
        for scale in self._scales(shape, search):
            height, width = (round(np.float32(side) / scale) for side in shape)
            across, down = width + 1 - self.cascade.width, height + 1 - self.cascade.height
            if across < 1 or down < 1:
                return
            step = 1 if scale >= 2 else 2
            # OpenCV rounds its stripes' height down, and so sometimes never reaches the last row.
            stripes = stripes or math.ceil(across / _STRIPE_COLUMNS)
            rows = min(math.ceil(down / step), stripes * max(1, math.ceil(down // step / stripes)))
            columns = math.ceil(across / step)
            ratio = float(scale), float(scale)
            box_size = self._box_size(scale)
            yield Level((width, height), ratio, 0, step, rows, columns, box_size, jumps=True)

    def _box_size(self, scale: float | np.float32) -> tuple[int, int]:
        return round(self.cascade.width * scale), round(self.cascade.height * scale)

    def _scales(self, shape: tuple[int, ...], search: Search) -> list[np.float32]:
        sizes: dict[np.float32, tuple[int, int]] = {}
        factor = 1.0
        while (size := self._box_size(factor))[0] <= shape[1] and size[1] <= shape[0]:
            sizes[np.float32(factor)] = self._box_size(np.float32(factor))
            factor *= float(search.scale_factor)
        least, most = as_pair(search.min_size, 0), as_pair(search.max_size, math.inf)
        if 0 in most:
            most = shape[1], shape[0]
        allowed = [
            scale
            for scale, (width, height) in sizes.items()
            if least[0] <= width <= most[0] and least[1] <= height <= most[1]
        ]
        if allowed or not sizes:
            return allowed
        wanted = as_pair(search.min_size, least[0] * self.cascade.height / self.cascade.width)
        return [min(sizes, key=lambda scale: math.dist(sizes[scale], wanted))]

    def _group(self, windows: Ints, margins: Floats, search: Search) -> tuple[Ints, Floats]:
        return group_by_neighbours(windows, margins, search.min_neighbors)
