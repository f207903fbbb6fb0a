"""The scan of a picture, as a stream of bands of windows."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from facelab import lanes
from facelab.arrays import Floats, Image, Ints
from facelab.cascade.model import Cascade
from facelab.cascade.program import Program, plane_for, program_for
from facelab.cascade.scan_kernel import integrate, scan_table
from facelab.threads import ordered_map

_BAND_HEIGHT = 256  # pixel rows: bounds the table's memory, and shares a level among threads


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


Resampler: TypeAlias = Callable[[Level], Image]
"""Makes a level's pixels, margin included, from one picture."""


@dataclass(frozen=True, eq=False)
class Band:
    """Some whole rows of one level's windows, after the cascade has judged them."""

    level: Level
    pixels: Image  # the whole level
    first_row: int
    depths: Ints  # (rows, columns): the stages each window passed, or FLAT or SKIPPED
    rows: Ints  # of the accepted windows, in the level's grid
    columns: Ints
    margins: Floats  # of the accepted windows: how far the last sum cleared its threshold


def integral_table(pixels: Image, program: Program) -> Ints:
    table = np.empty((len(pixels) + 1) * program.stride, np.int32)
    integrate(pixels, program, table)
    return table


def scan_levels(
    cascade: Cascade, levels: Iterable[Level], resample: Resampler
) -> Generator[Band, None, None]:
    """Judge every window of every level. The bands come in the same order for any thread count."""

    def tasks() -> Iterator[tuple[Level, Image, Program, range]]:
        for level in levels:
            pixels = resample(level)
            program = program_for(cascade, plane_for(pixels.shape[1]), level.step)
            bands = max(1, round(level.rows * level.step / _BAND_HEIGHT))
            for band in range(bands):
                rows = range(band * level.rows // bands, (band + 1) * level.rows // bands)
                yield level, pixels, program, rows

    return ordered_map(lambda task: _scan_band(*task), tasks())


def _scan_band(level: Level, pixels: Image, program: Program, rows: range) -> Band:
    top, bottom = rows[0] * level.step, rows[-1] * level.step + program.height
    table = integral_table(pixels[top:bottom], program)
    shape = len(rows), -(-level.columns // lanes.WIDTH) * lanes.WIDTH
    depths, sums = np.empty(shape, np.int16), np.empty(shape)
    if scan_table(table, program, level.columns, level.jumps, depths, sums):
        accepted = np.flatnonzero(depths == len(program.stage_ends))
    else:
        accepted = np.empty(0, np.intp)
    row, column = np.divmod(accepted, shape[1])
    margins = sums.ravel()[accepted] - program.stage_thresholds[-1]
    depths = depths[:, : level.columns]
    return Band(level, pixels, rows.start, depths, row + rows.start, column, margins)
