"""A whole scan kept for inspection: where the cascade spent its effort, and on how many windows."""

import math
import time
from collections.abc import Generator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from facelab.arrays import Bools, Image, Ints
from facelab.cascade.detector import Detections, Detector, Search, accepted_windows
from facelab.cascade.grouping import claims
from facelab.cascade.resample import Halvings
from facelab.cascade.scan import GATED, Band, Level
from facelab.kernels import kernel
from facelab.streams import finish

_MAP_SIDE = 400  # cells along an attention map's longer side, at most


class Window(NamedTuple):
    level: Level
    row: int
    column: int

    @property
    def box(self) -> Ints:
        box: Ints = self.level.boxes(np.array([self.row]), np.array([self.column]))[0]
        return box


class Funnel(NamedTuple):
    windows: int  # all of them, examined or not
    alive: Ints  # [0] entered the first stage; [k] passed k stages
    mean_features: float  # weak classifiers that an examined window needs before its answer


class GateCost(NamedTuple):
    saved: float  # the share of the windows that were not computed
    lost: Ints  # the boxes that only the ungated scan found
    detections: int  # of the ungated scan


@dataclass(frozen=True, eq=False)
class Survey:
    detector: Detector
    search: Search
    grey: Image
    bands: tuple[Band, ...]
    windows: Ints  # accepted by every stage, before merging
    detections: Detections
    seconds: float
    gated: bool = False

    @cached_property
    def _ungated(self) -> "Survey":
        return finish(survey(self.detector, self.grey, self.search))

    @cached_property
    def depths(self) -> dict[Level, Ints]:
        """For each level, largest windows first, the stages that each window passed."""
        grouped = groupby(self.bands, lambda band: band.level)
        levels = [(level, np.vstack([band.depths for band in bands])) for level, bands in grouped]
        return dict(reversed(levels))

    @cached_property
    def _halvings(self) -> Halvings:
        return Halvings(self.grey)

    def patch(self, window: Window) -> Image:
        """What the cascade sees of a window."""
        level, row, column = window
        cascade = self.detector.cascade
        return level.pixels(
            self._halvings[level.halvings], row, column, cascade.width, cascade.height
        )

    @property
    def window_count(self) -> int:
        return sum(band.depths.size for band in self.bands)

    def gate_cost(self, ungated: Detections) -> GateCost:
        """This scan against one of the same picture with no gate."""
        gated = sum(int(np.count_nonzero(band.depths == GATED)) for band in self.bands)
        kept, boxes = len(self.detections), np.vstack([self.detections.boxes, ungated.boxes])
        leaders = claims(boxes, np.repeat([1.0, 0.0], (kept, len(ungated))))[0]
        lost = ungated.boxes[leaders[kept:] >= kept]
        return GateCost(gated / max(1, self.window_count), lost, len(ungated))

    @cached_property
    def funnel(self) -> Funnel:
        stages = self.detector.cascade.stages
        counts = np.zeros(len(stages) + 1 - GATED, np.int64)
        for depths in self.depths.values():
            _tally(depths.ravel(), counts)
        alive = np.cumsum(counts[: -GATED - 1 : -1])[::-1]
        features = sum(int(n) * len(stage.trees) for n, stage in zip(alive, stages, strict=False))
        return Funnel(self.window_count, alive, features / max(1, int(alive[0])))

    def window_at(self, index: int) -> Window:
        """Windows are numbered row by row, from the largest size to the smallest."""
        for level, depths in self.depths.items():
            if index < depths.size:
                return Window(level, *divmod(index, level.columns))
            index -= depths.size
        return Window(level, level.rows - 1, level.columns - 1)

    def accepted_until(self, last: Window) -> Ints:
        """The boxes of the accepted windows that are numbered no later than `last`."""
        boxes: list[Ints] = [np.empty((0, 4), np.int64)]
        for band in self.bands:
            done = np.full(len(band.rows), band.level.scale > last.level.scale)
            if band.level == last.level:
                done = (band.rows - last.row) * last.level.columns + band.columns <= last.column
            boxes.append(band.level.boxes(band.rows[done], band.columns[done]))
        return np.concatenate(boxes)

    def attention(self, level: Level | None = None, until: Window | None = None) -> Ints:
        """A map over the picture of the most stages passed by any window centred on each cell.

        It covers one level or all, perhaps only up to a window. Cells with no window hold −1.
        """
        height, width = self.grey.shape
        cell = max(2.0, max(height, width) / _MAP_SIDE)
        canvas = np.full((math.ceil(height / cell), math.ceil(width / cell)), -1, np.int16)
        for each in [level] if level else self.depths:
            count = (
                until.row * each.columns + until.column + 1 if until else each.rows * each.columns
            )
            rows, columns = (
                _cell_edges(each, axis, canvas.shape[1 - axis] / self.grey.shape[1 - axis])
                for axis in (1, 0)
            )
            _paint(self.depths[each], count, rows, columns, canvas)
        return canvas

    def deepest_near(self, x: float, y: float) -> Window | None:
        """Among the windows centred close to a point, the one that passed most stages.

        Behind a gate it is the one that would have, since that explains a lost face.
        """
        if self.gated:
            return self._ungated.deepest_near(x, y)
        best, best_rank = None, (-math.inf, 0.0)
        for level, depths in self.depths.items():
            row, column = level.grid_position(x, y)
            reach = max(1, round(0.25 * self.detector.cascade.width / level.step))
            top, left = max(0, row - reach), max(0, column - reach)
            near = depths[top : row + reach + 1, left : column + reach + 1]
            # Among equals, the size at which most windows did as well is the object's own.
            rank = int(near.max()), int((near == near.max()).sum()) * level.step**2
            if rank > best_rank:
                ties = np.argwhere(near == near.max())
                middle = ties[np.argmin(np.square(ties - ties.mean(axis=0)).sum(axis=1))]
                best, best_rank = Window(level, top + middle[0], left + middle[1]), rank
        return best


def survey(
    detector: Detector, grey: Image, search: Search, gate: Bools | None = None
) -> Generator[float, None, Survey]:
    """Detect as `Detector.find` does, yielding the share of the work that is done."""
    total = sum(level.rows * level.columns for level in detector.levels(grey.shape, search))
    start, done, bands = time.perf_counter(), 0, []
    for band in detector.scan(grey, search, gate):
        bands.append(band)
        done += band.depths.size
        yield done / total
    windows, margins = accepted_windows(bands)
    found = detector.merge(windows, margins, grey, search, gate)
    seconds = time.perf_counter() - start
    return Survey(detector, search, grey, tuple(bands), windows, found, seconds, gate is not None)


def _cell_edges(level: Level, axis: int, cells_per_pixel: float) -> Ints:
    """Where, in map cells, each column (axis 0) or row (axis 1) of window centres begins."""
    places = np.arange((level.columns, level.rows)[axis] + 1) - 0.5
    centres = (places * level.step - level.margin) * level.scale[axis] + level.box_size[axis] / 2
    edges: Ints = np.maximum(np.rint(centres * cells_per_pixel), 0).astype(np.int64)
    return edges


@kernel
def _tally(depths: Ints, counts: Ints) -> None:
    for depth in depths:
        counts[depth - GATED] += 1


@kernel
def _paint(depths: Ints, count: int, rows: Ints, columns: Ints, canvas: Ints) -> None:
    height, width = canvas.shape
    line = np.empty(width, np.int16)
    for row in range(depths.shape[0]):
        for x in range(width):
            line[x] = -1
        for column in range(min(depths.shape[1], count - row * depths.shape[1])):
            if depths[row, column] == GATED:
                continue
            first = min(columns[column], width - 1)
            for x in range(first, min(max(columns[column + 1], first + 1), width)):
                line[x] = max(line[x], depths[row, column], 0)
        first = min(rows[row], height - 1)
        for y in range(first, min(max(rows[row + 1], first + 1), height)):
            for x in range(width):
                canvas[y, x] = max(canvas[y, x], line[x])
