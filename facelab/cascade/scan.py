"""The scan of a picture, as a stream of bands of windows."""

import threading
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from facelab import lanes
from facelab.arrays import Floats, Image, Ints
from facelab.cascade.model import Cascade
from facelab.cascade.program import packed, plane_for, program_for
from facelab.cascade.resample import Halvings, resampled
from facelab.cascade.scan_kernel import BAND, scan_bands
from facelab.threads import ordered_map

_BAND_HEIGHT = 256  # pixel rows: bounds the table's memory, and shares a level among threads
_TASK_WINDOWS = 15_000, 200_000  # at least and at most


@dataclass(frozen=True)
class Level:
    """One size of the pyramid. The picture shrinks; the window and its features never scale."""

    size: tuple[int, int]  # width and height, without the margin
    scale: tuple[float, float]  # picture pixels per level pixel, in x and y
    margin: int  # level pixels added on every side, so that a window can overhang the picture
    step: int
    rows: int
    columns: int
    box_size: tuple[int, int]
    jumps: bool = False  # OpenCV's rule: a reject at the first stage skips the next window
    halvings: int = 0  # of the picture, before it is resampled to this level

    def boxes(self, rows: Ints, columns: Ints) -> Ints:
        """The windows at these grid positions, as (n, 4) x, y, w, h in the picture."""
        boxes = np.empty((len(rows), 4), np.int64)
        positions = np.stack([columns, rows], axis=1) * self.step - self.margin
        boxes[:, :2] = np.rint(positions.astype(np.float32) * np.array(self.scale, np.float32))
        boxes[:, 2:] = self.box_size
        return boxes

    def grid_position(self, x: float, y: float) -> tuple[int, int]:
        """The row and column of the window whose centre is nearest to a point of the picture."""
        corner = (np.array([x, y]) - np.divide(self.box_size, 2)) / self.scale + self.margin
        column, row = np.clip(np.rint(corner / self.step), 0, (self.columns - 1, self.rows - 1))
        return int(row), int(column)

    def pixels(self, source: Image, row: int, column: int, width: int, height: int) -> Image:
        """A part of this level that starts at a window's top-left corner."""
        x, y = column * self.step - self.margin, row * self.step - self.margin
        return resampled(source, self.size, (x, y, width, height))


class Band(NamedTuple):
    """Some whole rows of one level's windows, after the cascade has judged them."""

    level: Level
    source: Image
    first_row: int
    depths: Ints  # (rows, columns): the stages each window passed, or FLAT or SKIPPED
    rows: Ints  # of the accepted windows, in the level's grid
    columns: Ints
    margins: Floats  # of the accepted windows: how far the last sum cleared its threshold


class Task(NamedTuple):
    """Bands for one call of the kernel, with all that does not depend on the picture worked out."""

    places: tuple[tuple[Level, int], ...]  # each band's level and first row
    bands: NDArray[Any]
    program: tuple[Any, ...]
    table_size: int
    size: int  # of their depths together


def plan_scan(cascade: Cascade, levels: Iterable[Level], threads: int) -> tuple[Task, ...]:
    """Cut a pyramid into bands, and share those out.

    Each hand-over to a thread costs, so tasks are large at first, and small at the end, where the
    threads should finish together.
    """
    bands: list[tuple[Level, range]] = []
    for level in levels:
        count = max(1, round(level.rows * level.step / max(_BAND_HEIGHT, 6 * cascade.height)))
        ends = (band * level.rows // count for band in range(count + 1))
        bands += ((level, range(*pair)) for pair in pairwise(ends))
    groups: list[list[tuple[Level, range]]] = []
    left, room, kind = sum(level.columns * len(rows) for level, rows in bands), 0, None
    for level, rows in bands:
        if room <= 0 or kind != (level.step, level.halvings):
            groups.append([])
            kind = level.step, level.halvings
            room = min(max(left // (3 * threads), _TASK_WINDOWS[0]), _TASK_WINDOWS[1])
        groups[-1].append((level, rows))
        left, room = left - level.columns * len(rows), room - level.columns * len(rows)
    return tuple(_task(cascade, group) for group in groups)


def _task(cascade: Cascade, group: list[tuple[Level, range]]) -> Task:
    records, start = [], 0
    for level, rows in group:
        corner = -level.margin, rows.start * level.step - level.margin
        width = (level.columns - 1) * level.step + cascade.width
        height = (len(rows) - 1) * level.step + cascade.height
        pitch = -(-level.columns // lanes.WIDTH) * lanes.WIDTH
        records.append(
            (*level.size, *corner, width, height, len(rows), level.columns, start, pitch)
        )
        start += len(rows) * pitch
    bands = np.array(records, BAND)
    program = program_for(cascade, plane_for(int(bands["width"].max())), level.step)
    places = tuple((level, rows.start) for level, rows in group)
    return Task(
        places, bands, tuple(program), (int(bands["height"].max()) + 1) * program.stride, start
    )


class _Workspace(threading.local):
    """Each thread keeps its integral table: fresh pages cost more than filling them does."""

    _table: Ints = np.empty(0, np.int32)

    def table(self, size: int) -> Ints:
        if len(self._table) < size:
            self._table = lanes.aligned.py_func(size, np.int32)
        return self._table


_workspace = _Workspace()


def run_scan(cascade: Cascade, plan: Sequence[Task], grey: Image) -> Generator[Band, None, None]:
    """Judge every window. The bands come in the same order for any number of threads."""
    threshold, halvings = packed(cascade).stages["threshold"][-1], Halvings(grey)

    def scan(job: tuple[Task, Image]) -> tuple[Task, Image, Ints, Ints, Floats]:
        task, source = job
        depths, jumps = np.empty(task.size, np.int16), task.places[0][0].jumps
        table = _workspace.table(task.table_size)
        return (
            task,
            source,
            depths,
            *scan_bands(source, task.bands, task.program, jumps, table, depths),
        )

    jobs = ((task, halvings[task.places[0][0].halvings]) for task in plan)
    for task, source, depths, accepted, sums in ordered_map(scan, jobs):
        for (level, first_row), band in zip(task.places, task.bands.tolist(), strict=True):
            *_, height, width, start, pitch = band
            end = start + height * pitch
            rows, columns, margins = accepted, accepted, sums
            if len(accepted):
                own = slice(*accepted.searchsorted((start, end)))
                rows, columns = np.divmod(accepted[own] + (first_row * pitch - start), pitch)
                margins = sums[own] - threshold
            grid = depths[start:end].reshape(height, pitch)[:, :width]
            yield Band(level, source, first_row, grid, rows, columns, margins)
