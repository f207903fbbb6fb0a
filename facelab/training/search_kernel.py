"""Kernels that try rectangle features on every sample.

`table` holds the samples' integral images pixel-major, as [plane, y, x, sample], so one feature
over all samples is a few contiguous loads. Its last axis is a whole number of lanes long.

A sample's `pair` is its (negative, positive) weight. Their sum is the cost's curvature there, and
their difference its gradient, which covers regression as well.
"""

import math
from typing import TypeAlias

import numpy as np

from facelab.arrays import Floats, Ints
from facelab.kernels import inlined, kernel
from facelab.lanes import WIDTH, Lanes, add_pair, aligned, convert, lane, load, splat, store, where

BINS, CODES = 128, 256
LEAST_SQUARES, LEAST_NORMALISER, LEAST_ERROR, ERROR_FLOOR = range(4)
"""How a cut is judged: for Gentle AdaBoost and LogitBoost; Real; discrete; an exact search."""

_Corners: TypeAlias = tuple[int, int, int, int, int]


@inlined
def _corners(table: Ints, rects: Ints, feature: int, k: int) -> _Corners:
    across, down = table.shape[3], table.shape[2] * table.shape[3]
    near = (
        rects[feature, k, 0] * across
        + (rects[feature, k, 1] + rects[feature, k, 5] * table.shape[1]) * down
    )
    turned = rects[feature, k, 6]
    width = rects[feature, k, 2] * (across + turned * down)
    height = rects[feature, k, 3] * (down - turned * across)
    return near, near + width, near + height, near + width + height, rects[feature, k, 4]


@inlined
def _sum(table: Ints, at: int, c: _Corners) -> Lanes:
    return (
        load(table, at, c[0])
        - load(table, at, c[1])
        - load(table, at, c[2])
        + load(table, at, c[3])
    )


@inlined
def _haar(
    table: Ints, scales: Floats, rects: Ints, feature: int, values: Floats, start: int
) -> tuple[float, float]:
    """Write one feature's values, rounded as the scanner rounds them, and return their range."""
    first, second = _corners(table, rects, feature, 0), _corners(table, rects, feature, 1)
    third = _corners(table, rects, feature, 2)
    lows, highs = splat(np.float32(np.inf)), splat(np.float32(-np.inf))
    for at in range(0, table.shape[3], WIDTH):
        value = convert(_sum(table, at, first), np.float32) * first[4]
        if second[4]:
            value = value + convert(_sum(table, at, second), np.float32) * second[4]
        if third[4]:
            value = value + convert(_sum(table, at, third), np.float32) * third[4]
        value = value * load(scales, at, 0)
        store(values, start + at, value)
        lows, highs = where(value < lows, value, lows), where(value > highs, value, highs)
    low, high = lane(lows, 0), lane(highs, 0)
    for index in range(1, WIDTH):
        low = lane(lows, index) if lane(lows, index) < low else low
        high = lane(highs, index) if lane(highs, index) > high else high
    return low, high


@inlined
def _lbp(table: Ints, rects: Ints, feature: int, values: Floats, start: int) -> None:
    """A bit for each cell that is no darker than the centre, clockwise from top left."""
    cell = _corners(table, rects, feature, 0)
    across, down = cell[1] - cell[0], cell[2] - cell[0]
    for at in range(0, table.shape[3], WIDTH):
        centre, code = _sum(table, at + across + down, cell), splat(np.float32(0))
        for column, row in ((0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (1, 2), (0, 2), (0, 1)):
            code = code + code
            code = where(
                _sum(table, at + column * across + row * down, cell) >= centre, code + 1, code
            )
        store(values, start + at, code)


@kernel
def respond(table: Ints, scales: Floats, rects: Ints, lbp: bool, values: Floats) -> None:
    for feature in range(len(rects)):
        if lbp:
            _lbp(table, rects, feature, values, feature * table.shape[3])
        else:
            _haar(table, scales, rects, feature, values, feature * table.shape[3])


@inlined
def _purity(negative: float, positive: float, criterion: int) -> float:
    """One side's share of a cut's merit."""
    if criterion == LEAST_SQUARES:
        return (positive - negative) * (positive - negative) / (abs(positive + negative) + 1e-9)
    if criterion == LEAST_NORMALISER:
        return positive + negative - 2 * math.sqrt(abs(positive * negative))
    return abs(positive - negative)


@kernel
def best_cut(
    histogram: Floats, negative: float, positive: float, criterion: int
) -> tuple[float, int]:
    """The merit of the best cut between a histogram's (n, 2) bins, and the first bin above it."""
    best, best_bin = -1.0, 0
    low_negative = low_positive = 0.0
    for index in range(len(histogram)):
        bin_negative, bin_positive = histogram[index, 0], histogram[index, 1]
        if criterion == ERROR_FLOOR:
            # The edge (1 − 2ε) of a ±1 stump, if this bin's samples were sorted in its favour.
            edge = positive - negative - 2 * (low_positive - low_negative)
            upward, downward = edge + 2 * bin_negative, 2 * bin_positive - edge
            merit = upward if upward > downward else downward
        elif bin_negative == 0 and bin_positive == 0:
            continue
        else:
            merit = _purity(low_negative, low_positive, criterion)
            merit += _purity(negative - low_negative, positive - low_positive, criterion)
        if merit > best:
            best, best_bin = merit, index
        low_negative, low_positive = low_negative + bin_negative, low_positive + bin_positive
    return best, best_bin


@inlined
def _fold_codes(histogram: Floats, negative: float, positive: float) -> None:
    """Gather the codes into bins 0 and 1: those less positive than the whole, and the rest."""
    a = b = 0.0
    for code in range(CODES):
        if histogram[code, 1] * negative <= histogram[code, 0] * positive:
            a, b = a + histogram[code, 0], b + histogram[code, 1]
    histogram[0, 0], histogram[0, 1] = a, b
    histogram[1, 0], histogram[1, 1] = negative - a, positive - b


@kernel
def rate(
    table: Ints,
    scales: Floats,
    rects: Ints,
    lbp: bool,
    members: Ints,
    pairs: Floats,
    criterion: int,
    merits: Floats,
    thresholds: Floats,
) -> None:
    """Give each feature its best cut, from a histogram of the samples in `members`."""
    values, slots = aligned(table.shape[3], np.float32), aligned(table.shape[3], np.uint8)
    histogram = np.empty((CODES, 2))
    negative = positive = 0.0
    for member in range(len(members)):
        negative, positive = negative + pairs[member, 0], positive + pairs[member, 1]
    for feature in range(len(rects)):
        low, per_unit = 0.0, 1.0
        if lbp:
            _lbp(table, rects, feature, values, 0)
        else:
            low, high = _haar(table, scales, rects, feature, values, 0)
            per_unit = (BINS - 0.01) / (high - low + 1e-20)
        for at in range(0, len(values), WIDTH):
            index = convert((load(values, at, 0) - low) * per_unit, np.int32)
            store(slots, at, convert(index, np.uint8))
        for slot in range(CODES if lbp else BINS):
            histogram[slot, 0] = histogram[slot, 1] = 0
        if len(members) + WIDTH > len(slots) and members[-1] == len(members) - 1:
            for member in range(len(members)):  # everyone, so one look-up fewer
                add_pair(histogram, slots[member], pairs, member)
        else:
            for member in range(len(members)):
                add_pair(histogram, slots[members[member]], pairs, member)
        if lbp:
            _fold_codes(histogram, negative, positive)
        merits[feature], cut = best_cut(
            histogram[: 2 if lbp else BINS], negative, positive, criterion
        )
        thresholds[feature] = low + cut / per_unit
