"""The scanner's kernels: integral images, and the cascade on `lanes.WIDTH` windows at a time.

A block of neighbouring windows goes through a stage in registers, until its last is rejected.
Every rounding follows OpenCV's, so imported cascades accept exactly the same windows; float32
votes are summed in float64, which leaves 29 bits to spare and so makes their order immaterial.
"""

from typing import Any

import numpy as np

from facelab.arrays import Floats, Image, Ints
from facelab.cascade.program import SQUARES, TILTED, Program
from facelab.cascade.resample import SLACK, resample
from facelab.kernels import inlined, kernel
from facelab.lanes import (
    WIDTH,
    Lanes,
    aligned,
    convert,
    from_bits,
    lane,
    load,
    permute,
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

BAND = np.dtype(
    [(name, np.int64) for name in ("level_width", "level_height", "left", "top", "width", "height")]
    + [(name, np.int64) for name in ("rows", "columns", "start", "pitch")]
)
"""A part of a pyramid level, its grid of windows, and where their depths go."""

_ALL_LANES = (1 << WIDTH) - 1
_RUN = 384  # windows of a row that are judged together, and whose sums fit the fastest cache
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
def _integrate(pixels: Image, program: Program, table: Ints) -> None:
    """Fill `table` with the integral images of `pixels`. Sums wrap; their differences are exact.

    The rotated integral is the difference of the row sums gathered along the two diagonals.
    Each row of `pixels` ends in `SLACK` bytes of any value, which reach no entry that is read.
    """
    height, width = len(pixels), pixels.shape[1] - SLACK
    step, plane, tilted = program.step, program.plane, program.tilted
    totals = aligned(4 * plane + 2 * height, np.int32)
    for x in range(len(totals)):
        totals[x] = 0
    rising, falling = 2 * plane, 3 * plane + 2 * height
    for x in range(program.stride):
        table[x] = 0
    leftwards = running_sum(splat(np.int32(1))) - 2
    for y in range(height):
        at, start = y * pixels.shape[1], (y + 1) * program.stride
        sums = squares = splat(np.int32(0))
        last = np.int32(0)
        for x in range(0, width + 1, WIDTH):
            value = convert(load(pixels, at, x), np.int32)
            sums = running_sum(value) + lane(sums, WIDTH - 1)
            _put(table, start, x, _accumulate(totals, x, sums - value), step, plane)
            if not program.lbp:
                squares = running_sum(value * value) + lane(squares, WIDTH - 1)
                total = _accumulate(totals, plane + x, squares - value * value)
                _put(table, start + SQUARES * plane, x, total, step, plane)
            if tilted:
                before = where(from_bits(1), last, permute(value, leftwards))
                last = lane(value, WIDTH - 1)
                total = _accumulate(totals, rising + x + y, sums - value)
                total = total - _accumulate(totals, falling + x - y, sums - value - before)
                _put(table, start + TILTED * plane, x, total, step, plane)


@inlined
def _rectangle(table: Ints, at: int, a: int, b: int, c: int, d: int) -> Lanes:
    return load(table, at, a) - load(table, at, b) - load(table, at, c) + load(table, at, d)


@inlined
def _contrast(table: Ints, at: int, program: Program, hurry: bool) -> tuple[Lanes, Lanes]:
    """1 / (area × standard deviation) for each window, and which have contrast enough."""
    a, b, c, d = program.inner[0], program.inner[1], program.inner[2], program.inner[3]
    total = convert(_rectangle(table, at, a, b, c, d), np.float64)
    squares = unsigned(_rectangle(table, at + SQUARES * program.plane, a, b, c, d))
    spread = convert(squares, np.float64) * program.inner_area - total * total
    if hurry and not to_bits(spread > 0.99 * (program.inner_area / program.flat_limit) ** 2):
        return splat(np.float32(0)), from_bits(0)  # plainly flat, so the slow root is not needed
    scale = convert(1.0 / sqrt(spread), np.float32)
    return scale, convert(scale, np.float64) * program.inner_area < program.flat_limit


@inlined
def _weighted(table: Ints, at: int, node: Any, rect: int) -> Lanes:
    c, k = node.corners, 4 * rect
    total = _rectangle(table, at, c[k], c[k + 1], c[k + 2], c[k + 3])
    return convert(total, np.float32) * node.weights[rect]


@inlined
def _haar(table: Ints, at: int, node: Any, three: bool) -> Lanes:
    value = _weighted(table, at, node, 0) + _weighted(table, at, node, 1)
    return value + _weighted(table, at, node, 2) if three else value


@inlined
def _cell(table: Ints, at: int, node: Any, k: int) -> Lanes:
    c = node.corners
    return _rectangle(table, at, c[k], c[k + 1], c[k + 4], c[k + 5])


@inlined
def _lbp_in_subset(table: Ints, at: int, node: Any, w: Ints) -> Lanes:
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
    low = where(two, where(one, w[3], w[2]), where(one, w[1], w[0]))
    high = where(two, where(one, w[7], w[6]), where(one, w[5], w[4]))
    return (where(four, high, low) >> bit) & 1 == 1


@inlined
def _goes_left(table: Ints, at: int, scale: Lanes, program: Program, index: int) -> Lanes:
    node = program.nodes[np.uintp(index)]
    if program.lbp:
        return _lbp_in_subset(table, at, node, program.subsets[np.uintp(index)])
    return _haar(table, at, node, node.weights[2] != 0) * scale < node.threshold


@inlined
def _tree_vote(table: Ints, at: int, scale: Lanes, program: Program, root: int) -> Lanes:
    """Every lane follows its own path, so every node is evaluated."""
    node = program.nodes[np.uintp(root)]
    left = _goes_left(table, at, scale, program, root)
    vote = where(left, node.votes[0], node.votes[1])
    reached = where(left, node.children[0], node.children[1])
    for number in range(1, node.size):
        child, here = program.nodes[np.uintp(root + number)], reached == number
        left = _goes_left(table, at, scale, program, root + number)
        vote = where(here, where(left, child.votes[0], child.votes[1]), vote)
        reached = where(here, where(left, child.children[0], child.children[1]), reached)
    return convert(vote, np.float64)


@inlined
def _add_stumps(
    table: Ints, at: int, scale: Lanes, nodes: Any, first: int, end: int, three: bool, total: Lanes
) -> Lanes:
    """The hot loop, free of branches. The stage's `base` already holds each right-hand vote."""
    for index in range(first, end):
        node = nodes[np.uintp(index)]
        left = _haar(table, at, node, three) * scale < node.threshold
        total = where(left, total + node.left_gain, total)
    return total


@inlined
def _stage_sum(table: Ints, at: int, scale: Lanes, program: Program, stage: Any) -> Lanes:
    total, nodes = splat(stage.base), program.nodes
    total = _add_stumps(table, at, scale, nodes, stage.first, stage.triples, False, total)
    total = _add_stumps(table, at, scale, nodes, stage.triples, stage.trees, True, total)
    for tree in range(stage.first_root, stage.end_root):
        total = total + _tree_vote(table, at, scale, program, program.roots[np.uintp(tree)])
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


@inlined
def _scan_run(
    table: Ints,
    start: int,
    program: Program,
    count: int,
    jumps: bool,
    carried: int,
    scratch: tuple[Ints, Ints, Floats],
    depths: Ints,
    sums: Floats,
) -> tuple[int, int]:
    """Take `count` neighbouring windows through the cascade, stage by stage.

    Blocks with a window still alive are kept in a list, so that no branch hangs on a verdict.
    Returns the number of blocks that hold an accepted window, and the jump into the next run.
    """
    blocks, masks, scales = scratch
    live, before = 0, carried
    for column in range(0, count, WIDTH):
        alive = _ALL_LANES if column + WIDTH <= count else (1 << count - column) - 1
        if not program.lbp:
            scale, lively = _contrast(table, start + column, program, True)
            store(scales, column, scale)
            alive &= to_bits(lively)
        store(depths, column, where(from_bits(alive), np.int16(0), np.int16(FLAT)))
        blocks[np.uintp(live)], masks[np.uintp(live)] = column, alive
        live += (alive | before) != 0  # a flat block still has to end the jump that enters it
        before = alive >> WIDTH - 1 if jumps else 0
    for number in range(len(program.stages)):
        stage, survivors = program.stages[np.uintp(number)], 0
        carries = program.carries_score and number > 0
        for block in range(live):
            column, alive = blocks[np.uintp(block)], masks[np.uintp(block)]
            passed, depth = 0, load(depths, column, 0)
            if alive:
                total = _stage_sum(table, start + column, load(scales, column, 0), program, stage)
                total = total + load(sums, column, 0) if carries else total
                store(sums, column, total)
                passed = to_bits(total >= stage.threshold)
            if jumps and number == 0:
                jumped = _jumped(alive & ~passed, carried)
                depth = where(from_bits(jumped), SKIPPED, depth)
                alive, carried = alive & ~jumped, jumped >> WIDTH
            alive &= passed
            store(depths, column, where(from_bits(alive), depth + 1, depth))
            blocks[np.uintp(survivors)], masks[np.uintp(survivors)] = column, alive
            survivors += alive != 0
        live = survivors
        if not live:
            break
    return live, carried


@kernel
def _doubled(values: Any) -> Any:
    longer = np.empty(2 * len(values), values.dtype)
    for index in range(len(values)):
        longer[index] = values[index]
    return longer


@kernel
def scan_bands(
    source: Image, bands: Any, fields: tuple[Any, ...], jumps: bool, table: Ints, depths: Ints
) -> tuple[Ints, Floats]:
    """Give each window of some `BAND`s its depth: the number of stages that it passed.

    `fields` is a `Program` as a plain tuple, which numba takes in far sooner. Returns the accepted
    windows' indices in `depths`, and their last sums.
    """
    program = Program(*fields)
    scratch = np.empty(_RUN, np.int64), np.empty(_RUN, np.int64), aligned(_RUN, np.float32)
    sums = aligned(_RUN, np.float64)
    accepted, last_sums = np.empty(2 * _RUN, np.int64), np.empty(2 * _RUN, np.float64)
    found = 0
    for band in bands:
        pixels = np.empty((band.height, band.width + SLACK), np.uint8)
        resample(source, band.level_width, band.level_height, band.left, band.top, pixels)
        _integrate(pixels, program, table)
        for row in range(band.rows):
            carried = 0
            for first in range(0, band.columns, _RUN):
                start = row * program.step * program.stride + first
                count = _RUN if first + _RUN <= band.columns else band.columns - first
                at = band.start + row * band.pitch + first
                live, carried = _scan_run(
                    table, start, program, count, jumps, carried, scratch, depths[at:], sums
                )
                if found + _RUN > len(accepted):
                    accepted, last_sums = _doubled(accepted), _doubled(last_sums)
                for block in range(live):
                    for offset in range(WIDTH):
                        column = scratch[0][block] + offset
                        accepted[found], last_sums[found] = at + column, sums[column]
                        found += scratch[1][block] >> offset & 1
    return accepted[:found], last_sums[:found]


@kernel
def trace_window(
    pixels: Image, fields: tuple[Any, ...], roots: Ints, votes: Floats, sums: Floats
) -> bool:
    """Write one window's vote for each root and sum for each stage. Returns whether it counts."""
    program = Program(*fields)
    table = np.empty((len(pixels) + 1) * program.stride, np.int32)
    _integrate(pixels, program, table)
    scale, lively = splat(np.float32(1)), from_bits(1)
    if not program.lbp:
        scale, lively = _contrast(table, 0, program, False)
    for tree in range(len(roots)):
        votes[tree] = lane(_tree_vote(table, 0, scale, program, roots[tree]), 0)
    for number in range(len(sums)):
        sums[number] = lane(_stage_sum(table, 0, scale, program, program.stages[number]), 0)
    return bool(to_bits(lively) & 1)


@kernel
def add_tree_votes(
    table: Ints, scales: Floats, fields: tuple[Any, ...], first: int, end: int, sums: Floats
) -> None:
    """Add each stage's votes on the windows `first` to `end` of a `Stack` to its row of `sums`."""
    program, tree = Program(*fields), 0
    for number in range(len(program.stages)):
        row = number * sums.shape[1]
        while tree < program.stages[number].end_root:
            for at in range(first, end, WIDTH):
                vote = _tree_vote(table, at, load(scales, at, 0), program, program.roots[tree])
                store(sums, row + at, load(sums, row, at) + vote)
            tree += 1
