"""The scan of a picture, as a stream of bands of windows."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from facelab import lanes
from facelab.arrays import Floats, Image, Ints
from facelab.cascade.model import Cascade
from facelab.cascade.program import Program, plane_for, program_for
from facelab.cascade.resample import resampled
from facelab.cascade.scan_kernel import scan_band
from facelab.threads import ordered_map

_BAND_HEIGHT = 256  # pixel rows: bounds the table's memory, and shares a level among threads
_TASK_PIXELS = 40_000  # small levels go to a thread together, or handing over would cost more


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


Sources: TypeAlias = Callable[[Level], Image]
"""Gives the picture, or the halving of it, that a level is resampled from."""


@dataclass(frozen=True, eq=False)
class Band:
    """Some whole rows of one level's windows, after the cascade has judged them."""

    level: Level
    source: Image
    first_row: int
    depths: Ints  # (rows, columns): the stages each window passed, or FLAT or SKIPPED
    rows: Ints  # of the accepted windows, in the level's grid
    columns: Ints
    margins: Floats  # of the accepted windows: how far the last sum cleared its threshold


def scan_levels(
    cascade: Cascade, levels: Iterable[Level], sources: Sources
) -> Generator[Band, None, None]:
    """Judge every window of every level. The bands come in the same order for any thread count."""

    def tasks() -> Iterator[list[tuple[Level, Image, Program, range]]]:
        task, pixels = [], 0
        for level in levels:
            program = program_for(cascade, plane_for(level.size[0] + 2 * level.margin), level.step)
            bands = max(1, round(level.rows * level.step / max(_BAND_HEIGHT, 6 * cascade.height)))
            for band in range(bands):
                rows = range(band * level.rows // bands, (band + 1) * level.rows // bands)
                task.append((level, sources(level), program, rows))
                pixels += len(rows) * level.step * level.size[0]
                if pixels >= _TASK_PIXELS:
                    yield task
                    task, pixels = [], 0
        yield task

    for bands in ordered_map(lambda task: [_scan(cascade, *band) for band in task], tasks()):
        yield from bands


def _scan(cascade: Cascade, level: Level, source: Image, program: Program, rows: range) -> Band:
    width = (level.columns - 1) * level.step + cascade.width
    pixels = level.pixels(
        source, rows.start, 0, width, (len(rows) - 1) * level.step + cascade.height
    )
    depths = np.empty((len(rows), -(-level.columns // lanes.WIDTH) * lanes.WIDTH), np.int16)
    accepted, sums = scan_band(pixels, tuple(program), level.columns, level.jumps, depths)
    row, column = np.divmod(accepted, depths.shape[1])
    margins = sums - program.stages["threshold"][-1]
    depths = depths[:, : level.columns]
    return Band(level, source, rows.start, depths, row + rows.start, column, margins)
