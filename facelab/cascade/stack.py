"""Many windows held so that a feature or a tree can be tried on all of them at once."""

from dataclasses import dataclass

import numpy as np

from facelab import lanes
from facelab.arrays import Floats, Image, Ints
from facelab.cascade.model import Cascade
from facelab.cascade.program import stack_program
from facelab.cascade.scan_kernel import add_tree_votes
from facelab.threads import ordered_map, shares

_LEAST_WINDOWS, _LEAST_VOTES = 8_000, 400_000  # that are worth a thread


@dataclass(frozen=True, eq=False)
class Stack:
    count: int
    table: Ints  # integral images as [plane, y, x, window], the last repeated to fill the lanes
    scales: Floats  # what each window's feature values are multiplied by

    @classmethod
    def of(cls, windows: Image, tilted: bool = False) -> "Stack":
        """From (n, h, w) grey windows, each normalised for contrast exactly as the scanner does."""
        count, height, width = windows.shape
        filled = in_whole_lanes(np.arange(count))
        table = np.zeros((1 + tilted, height + 1, width + 1, len(filled)), np.int32)
        scales = np.empty(len(filled), np.float32)

        def fill(part: slice) -> None:
            pixels = np.ascontiguousarray(windows[filled[part]].transpose(1, 2, 0))
            scales[part] = _integrate(pixels, table[..., part])

        list(ordered_map(fill, shares(len(filled), _LEAST_WINDOWS)))
        return cls(count, table, scales)

    @property
    def window(self) -> tuple[int, int]:
        return self.table.shape[2] - 1, self.table.shape[1] - 1

    def subset(self, indices: Ints) -> "Stack":
        filled, rows = in_whole_lanes(indices), self.table.reshape(-1, self.table.shape[3])
        table = np.empty((len(rows), len(filled)), np.int32)

        def gather(part: slice) -> None:
            rows[part].take(filled, axis=1, mode="clip", out=table[part])

        list(ordered_map(gather, shares(len(rows), 100)))
        return Stack(len(indices), table.reshape(*self.table.shape[:3], -1), self.scales[filled])

    def pixels(self, indices: Ints) -> Image:
        """The windows themselves, as (n, h, w)."""
        windows = np.diff(np.diff(self.table[0][:, :, indices], axis=0), axis=1)
        return np.ascontiguousarray(windows.transpose(2, 0, 1), np.uint8)

    def sums(self, cascade: Cascade) -> Floats:
        """(stages, windows): the sum of each stage's own votes, by the scanner's arithmetic."""
        program = stack_program(cascade, self.table.shape)
        sums = np.zeros((len(cascade.stages), len(self.scales)))

        def add(part: slice) -> None:
            first, end = part.start * lanes.WIDTH, part.stop * lanes.WIDTH
            add_tree_votes(self.table, self.scales, tuple(program), first, end, sums)

        least = max(1, _LEAST_VOTES // len(program.nodes) // lanes.WIDTH)
        list(ordered_map(add, shares(len(self.scales) // lanes.WIDTH, least)))
        return sums[:, : self.count]


def in_whole_lanes(indices: Ints) -> Ints:
    count = len(indices)
    return indices.take(np.arange(count + -count % lanes.WIDTH), mode="clip")


def _integrate(pixels: Image, table: Ints) -> Floats:
    """Fill the table from [y, x, window] pixels, and return 1 / (area × standard deviation)."""
    height, width, count = pixels.shape
    before = np.zeros((width + 2, count), np.int32)  # [x + 1] is the row's sum before x
    diagonals = np.zeros((2, width + height + 1, count), np.int32) if len(table) > 1 else None
    total, squares = np.zeros(count), np.zeros(count)
    for y, row in enumerate(pixels):
        for x in range(width):
            np.add(before[x + 1], row[x], out=before[x + 2])
        np.add(table[0, y], before[1:], out=table[0, y + 1])
        if diagonals is not None:
            rising, falling = diagonals[0, y:][: width + 1], diagonals[1, height - y :][: width + 1]
            rising += before[1:]
            falling += before[:-1]
            np.subtract(rising, falling, out=table[1, y + 1])
        if 0 < y < height - 1:
            total += before[width] - before[2]
            squares += np.square(row[1:-1], dtype=np.uint16).sum(axis=0, dtype=np.int32)
    spread = (height - 2) * (width - 2) * squares - total * total
    scales: Floats = 1 / np.sqrt(np.maximum(spread, 1))
    return scales
