"""Many windows held so that a feature or a tree can be tried on all of them at once."""

from dataclasses import dataclass

import numpy as np

from facelab import lanes
from facelab.arrays import Floats, Image, Ints
from facelab.cascade.model import Cascade
from facelab.cascade.program import stack_program
from facelab.cascade.scan_kernel import add_tree_votes
from facelab.kernels import kernel
from facelab.threads import ordered_map, shares

_LEAST_WINDOWS, _LEAST_VOTES = 4_000, 400_000  # that are worth a thread, and its page faults
_BLOCK = 64  # windows that are integrated side by side


@dataclass(frozen=True, eq=False)
class Stack:
    count: int
    table: Ints  # integral images as [plane, y, x, window], the last repeated to fill the lanes
    scales: Floats  # what each window's feature values are multiplied by

    @classmethod
    def of(cls, windows: Image, tilted: bool = False) -> "Stack":
        """From (n, h, w) grey windows, each normalised for contrast exactly as the scanner does."""
        count, height, width = windows.shape
        vectors, pixels = -(-count // lanes.WIDTH), np.require(windows, np.uint8, ["C", "W"])
        table = np.zeros((1 + tilted, height + 1, width + 1, vectors * lanes.WIDTH), np.int32)
        scales = np.empty(vectors * lanes.WIDTH, np.float32)

        def fill(part: slice) -> None:
            _integrate(pixels, part.start * lanes.WIDTH, part.stop * lanes.WIDTH, table, scales)

        list(ordered_map(fill, shares(vectors, _LEAST_WINDOWS // lanes.WIDTH)))
        return cls(count, table, scales)

    @property
    def window(self) -> tuple[int, int]:
        return self.table.shape[2] - 1, self.table.shape[1] - 1

    def subset(self, indices: Ints) -> "Stack":
        filled, rows = in_whole_lanes(indices), self.table.reshape(-1, self.table.shape[3])
        scales = self.scales[filled]  # which also checks the indices
        table = np.empty((len(rows), len(filled)), np.int32)

        def gather(part: slice) -> None:
            _gather(rows[part], filled, table[part])

        list(ordered_map(gather, shares(len(rows), 1 + len(rows) * _LEAST_WINDOWS // len(filled))))
        return Stack(len(indices), table.reshape(*self.table.shape[:3], -1), scales)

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


@kernel
def _integrate(windows: Image, first: int, end: int, table: Ints, scales: Floats) -> None:
    """Fill the table for these windows, and their scales: 1 / (area × standard deviation)."""
    count, height, width = windows.shape
    # [x + 1] is the row's sum before x. The diagonals' sums give the tilted plane.
    before = np.zeros((width + 2, _BLOCK), np.int32)
    diagonals = np.empty((2, width + height + 1, _BLOCK), np.int32)
    moments = np.empty((2, _BLOCK), np.int64)
    for start in range(first, end, _BLOCK):
        block = min(_BLOCK, end - start)
        diagonals[:], moments[:] = 0, 0
        for y in range(height):
            for k in range(block):
                index, total, squares = min(start + k, count - 1), 0, 0
                for x in range(width):
                    pixel = int(windows[index, y, x])
                    total += pixel
                    squares += pixel * pixel * (0 < x < width - 1)
                    before[x + 2, k] = total
                if 0 < y < height - 1:
                    moments[0, k] += before[width, k] - before[2, k]
                    moments[1, k] += squares
            for x in range(width + 1):
                above, own = table[0, y, x, start:], table[0, y + 1, x, start:]
                for k in range(block):
                    own[k] = above[k] + before[x + 1, k]
                for k in range(block * (len(table) - 1)):
                    diagonals[0, y + x, k] += before[x + 1, k]
                    diagonals[1, height - y + x, k] += before[x, k]
                    difference = diagonals[0, y + x, k] - diagonals[1, height - y + x, k]
                    table[1, y + 1, x, start + k] = difference
        for k in range(block):
            spread = (height - 2) * (width - 2) * float(moments[1, k]) - float(moments[0, k]) ** 2
            scales[start + k] = 1 / np.sqrt(max(spread, 1.0))


@kernel
def _gather(rows: Ints, columns: Ints, chosen: Ints) -> None:
    """`rows[:, columns]`, which numpy does not share well among threads."""
    for row in range(len(rows)):
        for index in range(len(columns)):
            chosen[row, index] = rows[row, np.uintp(columns[index])]
