"""The scanner's kernels: integral images, and the cascade on `lanes.WIDTH` windows at a time.

Neighbouring windows go through the stages together, in registers, until the last is rejected.
Every rounding follows OpenCV's, so imported cascades accept exactly the same windows.
The kernels share one file because numba's cache notices changes only in a kernel's own file.
"""

from typing import Any

import numpy as np

from facelab.arrays import Floats, Image, Ints
from facelab.cascade.program import SQUARES, TILTED, Program
from facelab.kernels import inlined, kernel
from facelab.lanes import (
    WIDTH,
    Lanes,
    convert,
    from_bits,
    lane,
    load,
    running_sum,
    splat,
    sqrt,
    store,
    store_apart,
    to_bits,
    unsigned,
    where,
)

FLAT = -1
"""The depth of a window with too little contrast to be examined."""
SKIPPED = -2
"""The depth of a window that OpenCV's rule jumps over."""

_ALL_LANES = (1 << WIDTH) - 1
_EVEN_LANES = 0x55555555


@inlined
def _put(table: Ints, start: int, x: int, value: Lanes, step: int, plane: int) -> None:
    if step == 1:
        store(table, start + x, value)
    else:
        store_apart(table, start + (x >> 1), start + ((x + plane) >> 1), value)


@inlined
def _accumulate(totals: Ints, at: int, value: Lanes) -> Lanes:
    total = load(totals, at, 0) + value
    store(totals, at, total)
    return total


@kernel
def integrate(pixels: Image, program: Program, table: Ints) -> None:
    """Fill `table` with the integral images of `pixels`. Sums wrap; their differences are exact.

    The rotated integral is the difference of the row sums gathered along the two diagonals.
    """
    height, width = pixels.shape
    step, plane, tilted = program.step, program.plane, program.tilted
    line = np.zeros(plane, np.uint8)  # a copy, so that the last lanes never read past the picture
    totals = np.zeros(4 * plane + 2 * height, np.int32)
    rising, falling = 2 * plane, 3 * plane + 2 * height
    for x in range(program.stride):
        table[x] = 0
    for y in range(height):
        row = pixels[y]
        for x in range(width):
            line[x + 1] = row[x]
        start = (y + 1) * program.stride
        sums = squares = splat(np.int32(0))
        for x in range(0, width + 1, WIDTH):
            value = convert(load(line, x, 1), np.int32)
            sums = running_sum(value) + lane(sums, WIDTH - 1)
            _put(table, start, x, _accumulate(totals, x, sums - value), step, plane)
            if not program.lbp:
                squares = running_sum(value * value) + lane(squares, WIDTH - 1)
                total = _accumulate(totals, plane + x, squares - value * value)
                _put(table, start + SQUARES * plane, x, total, step, plane)
            if tilted:
                before = convert(load(line, x, 0), np.int32)
                total = _accumulate(totals, rising + x + y, sums - value)
                total = total - _accumulate(totals, falling + x - y, sums - value - before)
                _put(table, start + TILTED * plane, x, total, step, plane)


@inlined
def _rectangle(table: Ints, at: int, a: int, b: int, c: int, d: int) -> Lanes:
    return load(table, at, a) - load(table, at, b) - load(table, at, c) + load(table, at, d)


@inlined
def _contrast(table: Ints, at: int, program: Program) -> tuple[Lanes, Lanes]:
    """1 / (area × standard deviation) for each window, and which have contrast enough."""
    a, b, c, d = program.inner[0], program.inner[1], program.inner[2], program.inner[3]
    total = convert(_rectangle(table, at, a, b, c, d), np.float64)
    squares = unsigned(_rectangle(table, at + SQUARES * program.plane, a, b, c, d))
    spread = convert(squares, np.float64) * program.inner_area - total * total
    scale = convert(1.0 / sqrt(spread), np.float32)
    return scale, convert(scale, np.float64) * program.inner_area < program.flat_limit


@inlined
def _weighted(table: Ints, at: int, node: Any, rect: int) -> Lanes:
    c, k = node.corners, 4 * rect
    total = _rectangle(table, at, c[k], c[k + 1], c[k + 2], c[k + 3])
    return convert(total, np.float32) * node.weights[rect]


@inlined
def _haar(table: Ints, at: int, node: Any) -> Lanes:
    value = _weighted(table, at, node, 0) + _weighted(table, at, node, 1)
    if node.weights[2] != 0:
        value = value + _weighted(table, at, node, 2)
    return value


@inlined
def _cell(table: Ints, at: int, node: Any, k: int) -> Lanes:
    c = node.corners
    return _rectangle(table, at, c[k], c[k + 1], c[k + 4], c[k + 5])


@inlined
def _lbp_in_subset(table: Ints, at: int, node: Any, words: Ints, first: int) -> Lanes:
    """The code's three high bits choose a word of the subset, and its five low bits a bit."""
    centre = _cell(table, at, node, 5)
    bit = splat(np.int32(0))
    bit = where(_cell(table, at, node, 6) >= centre, bit | 16, bit)
    bit = where(_cell(table, at, node, 10) >= centre, bit | 8, bit)
    bit = where(_cell(table, at, node, 9) >= centre, bit | 4, bit)
    bit = where(_cell(table, at, node, 8) >= centre, bit | 2, bit)
    bit = where(_cell(table, at, node, 4) >= centre, bit | 1, bit)
    four = _cell(table, at, node, 0) >= centre
    two = _cell(table, at, node, 1) >= centre
    one = _cell(table, at, node, 2) >= centre
    w = words[first]
    low = where(two, where(one, w[3], w[2]), where(one, w[1], w[0]))
    high = where(two, where(one, w[7], w[6]), where(one, w[5], w[4]))
    return (where(four, high, low) >> bit) & 1 == 1


@inlined
def _goes_left(table: Ints, at: int, scale: Lanes, program: Program, index: int) -> Lanes:
    node = program.nodes[index]
    if program.lbp:
        return _lbp_in_subset(table, at, node, program.subsets, index)
    return _haar(table, at, node) * scale < node.threshold


@inlined
def _add_votes(
    table: Ints, at: int, scale: Lanes, program: Program, first: int, end: int, total: Lanes
) -> Lanes:
    """Add the votes of the trees in nodes `first` to `end`. Each lane follows its own path."""
    root, index = first, first
    while index < end:
        node = program.nodes[index]
        left = _goes_left(table, at, scale, program, index)
        vote = where(left, node.votes[0], node.votes[1])
        root = index
        index += 1
        if node.followers:
            reached = where(left, node.children[0], node.children[1])
            while index <= root + node.followers:
                child = program.nodes[index]
                here = reached == index - root
                left = _goes_left(table, at, scale, program, index)
                vote = where(here, where(left, child.votes[0], child.votes[1]), vote)
                reached = where(here, where(left, child.children[0], child.children[1]), reached)
                index += 1
        total = total + vote
    return total


@inlined
def _jumped(rejected: int, carried: int) -> int:
    """The lanes that are jumped when each examined reject jumps its right-hand neighbour.

    In a run of rejects every second one is jumped, counted from the run's start. Adding a run's
    first bit to it clears the run, which picks out the runs that start on even lanes.
    """
    rejected &= ~carried
    starts = rejected & ~(rejected << 1)
    even_runs = rejected & ~(rejected + (starts & _EVEN_LANES))
    jumpers = (even_runs & _EVEN_LANES) | (rejected & ~even_runs & ~_EVEN_LANES)
    return jumpers << 1 | carried


@kernel
def scan_table(
    table: Ints, program: Program, columns: int, jumps: bool, depths: Ints, sums: Floats
) -> int:
    """Give each window its depth (the stages it passed), and each accepted one its last sum.

    `depths` and `sums` have a row per row of windows, and `columns` rounded up to whole lanes.
    Returns a number that is 0 only if no window was accepted.
    """
    accepted = 0
    zero = splat(np.float64(0))
    for row in range(depths.shape[0]):
        carried = 0
        for column in range(0, columns, WIDTH):
            at = row * program.step * program.stride + column
            alive = _ALL_LANES >> max(0, column + WIDTH - columns)
            scale = splat(np.float32(1))
            if not program.lbp:
                scale, lively = _contrast(table, at, program)
                alive &= to_bits(lively)
            depth = where(from_bits(alive), np.int16(0), np.int16(FLAT))
            total, first = zero, 0
            for stage in range(len(program.stage_ends)):
                passed = 0
                if alive:
                    end = program.stage_ends[stage]
                    total = total if program.carries_score else zero
                    total = _add_votes(table, at, scale, program, first, end, total)
                    passed, first = to_bits(total >= program.stage_thresholds[stage]), end
                if jumps and stage == 0:
                    jumped = _jumped(alive & ~passed, carried)
                    depth = where(from_bits(jumped), SKIPPED, depth)
                    alive, carried = alive & ~jumped, jumped >> WIDTH
                alive &= passed
                if not alive:
                    break
                depth = where(from_bits(alive), depth + 1, depth)
            store(depths, row * depths.shape[1] + column, depth)
            if alive:
                store(sums, row * depths.shape[1] + column, total)
                accepted += 1
    return accepted


@kernel
def trace_window(table: Ints, program: Program, votes: Floats) -> tuple[float, bool]:
    """Write each tree's vote on the table's first window. Returns `_contrast`'s two answers."""
    scale, lively = splat(np.float32(1)), from_bits(1)
    if not program.lbp:
        scale, lively = _contrast(table, 0, program)
    root = 0
    for tree in range(len(votes)):
        vote = _add_votes(table, 0, scale, program, root, root + 1, splat(np.float64(0)))
        votes[tree] = lane(vote, 0)
        root += 1 + program.nodes[root].followers
    return lane(scale, 0), to_bits(lively) & 1 == 1
