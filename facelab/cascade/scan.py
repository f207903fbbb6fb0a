"""The scan of a picture, as a stream of bands of windows."""

import threading
from collections.abc import Generator, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from facelab import lanes
from facelab.arrays import Bools, Floats, Image, Ints
from facelab.cascade.model import Cascade
from facelab.cascade.program import packed, plane_for, program_for
from facelab.cascade.resample import Halvings, resampled, resampled_parts
from facelab.cascade.scan_kernel import BAND, SKIPPED, scan_bands
from facelab.kernels import kernel
from facelab.threads import ordered_map

GATED = SKIPPED - 1
"""The depth of a window that a gate kept from the cascade."""

_STRIP = 12  # rows of windows that a gate opens together, since they share most of their pixels
_BAND_HEIGHT = 256  # pixel rows: bounds the table's memory, and shares a level among threads
_TASK_WINDOWS = 15_000, 200_000  # at least and at most


class Level(NamedTuple):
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

    def windows(self, source: Image, rows: Ints, columns: Ints, size: tuple[int, int]) -> Image:
        """`pixels` for many windows, as (n, h, w)."""
        corners = np.array([columns, rows], np.int64) * self.step - self.margin
        return resampled_parts(source, self.size, corners, size)


class Band(NamedTuple):
    """Some whole rows of one level's windows, after the cascade has judged them."""

    level: Level
    source: Image
    first_row: int
    depths: Ints  # (rows, columns): the stages each window passed, or FLAT, SKIPPED or GATED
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


def run_scan(
    cascade: Cascade, plan: Sequence[Task], grey: Image, gate: Bools | None = None
) -> Generator[Band, None, None]:
    """Judge every window. The bands come in the same order for any number of threads.

    `gate` is a mask of any size, stretched over the picture. With one, only windows centred on it
    are judged, with those above and below them in a strip, and only their pixels are resampled.
    """
    threshold, halvings = packed(cascade).stages["threshold"][-1], Halvings(grey)

    def scan(job: tuple[Task, Image]) -> tuple[Task, Image, Ints, Ints, Floats]:
        task, source = job
        if gate is not None:
            return _scan_gated(cascade, task, source, gate)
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


def _scan_gated(
    cascade: Cascade, task: Task, source: Image, gate: Bools
) -> tuple[Task, Image, Ints, Ints, Floats]:
    level, bands = task.places[0][0], task.bands.copy()
    bands["pitch"] += lanes.WIDTH  # the kernel writes whole vectors, from wherever a part starts
    sizes = bands["rows"] * bands["pitch"]
    bands["start"] = sizes.cumsum() - sizes
    depths, hidden = np.empty(sizes.sum(), np.int16), np.ones(sizes.sum(), np.bool_)
    mask = np.ascontiguousarray(gate, np.bool_)
    parts = _open_parts(bands, level.step, cascade.width, cascade.height, mask, hidden)
    table = _workspace.table(task.table_size)
    accepted, sums = scan_bands(source, parts, task.program, level.jumps, table, depths)
    depths[hidden] = GATED
    order = accepted.argsort()
    return task._replace(bands=bands), source, depths, accepted[order], sums[order]


@kernel
def _open_parts(bands: Any, step: int, width: int, height: int, gate: Bools, hidden: Bools) -> Any:
    """The rectangles of windows that the gate lets through, as bands. Clears them in `hidden`."""
    most = 0
    for band in bands:
        most += (band.rows // _STRIP + 1) * min(band.columns, gate.shape[1])
    parts, count = np.empty(most, bands.dtype), 0
    down, across = gate.shape
    for band in bands:
        for row in range(0, band.rows, _STRIP):
            rows, lit = min(_STRIP, band.rows - row), np.zeros(across, np.bool_)
            for each in range(row, row + rows):
                y = int((band.top + each * step + height / 2) * down / band.level_height)
                for x in range(across):
                    lit[x] |= gate[min(max(y, 0), down - 1), x]
            first = 0
            for end in range(band.columns + 1):
                x = int((band.left + end * step + width / 2) * across / band.level_width)
                if end < band.columns and lit[min(max(x, 0), across - 1)]:
                    continue
                if end > first:
                    parts[count] = band
                    part, count = parts[count], count + 1
                    part.left, part.top = band.left + first * step, band.top + row * step
                    part.rows, part.columns = rows, end - first
                    part.width = (part.columns - 1) * step + width
                    part.height = (rows - 1) * step + height
                    part.start = band.start + row * band.pitch + first
                    for at in range(part.start, part.start + rows * band.pitch, band.pitch):
                        hidden[at : at + part.columns] = False
                first = end + 1
    return parts[:count]
