"""Kernels that try rectangle features on every sample.

`table` holds the samples' integral images pixel-major, as [y, x, sample], so one feature over
all samples is a few contiguous loads. Its last axis is a whole number of lanes long.
"""

import numpy as np

from facelab.arrays import Floats, Ints
from facelab.kernels import inlined, kernel
from facelab.lanes import WIDTH, Lanes, convert, lane, load, splat, store, where

BINS = 128


@inlined
def _corners(table: Ints, rects: Ints, feature: int, k: int) -> tuple[int, int, int, int, int]:
    across, down = table.shape[2], table.shape[1] * table.shape[2]
    near = rects[feature, k, 0] * across + rects[feature, k, 1] * down
    width, height = rects[feature, k, 2] * across, rects[feature, k, 3] * down
    return near, near + width, near + height, near + width + height, rects[feature, k, 4]


@inlined
def _weighted(table: Ints, at: int, c: tuple[int, int, int, int, int]) -> Lanes:
    total = load(table, at, c[0]) - load(table, at, c[1]) - load(table, at, c[2])
    return convert(total + load(table, at, c[3]), np.float32) * c[4]


@inlined
def _respond(
    table: Ints, scales: Floats, rects: Ints, feature: int, values: Floats, start: int
) -> tuple[float, float]:
    """Write one feature's values, rounded as the scanner rounds them, and return their range."""
    first, second = _corners(table, rects, feature, 0), _corners(table, rects, feature, 1)
    third = _corners(table, rects, feature, 2)
    lows, highs = splat(np.float32(np.inf)), splat(np.float32(-np.inf))
    for at in range(0, table.shape[2], WIDTH):
        value = _weighted(table, at, first) + _weighted(table, at, second)
        if third[4]:
            value = value + _weighted(table, at, third)
        value = value * load(scales, at, 0)
        store(values, start + at, value)
        lows, highs = where(value < lows, value, lows), where(value > highs, value, highs)
    low, high = lane(lows, 0), lane(highs, 0)
    for index in range(1, WIDTH):
        low = lane(lows, index) if lane(lows, index) < low else low
        high = lane(highs, index) if lane(highs, index) > high else high
    return low, high


@kernel
def respond(table: Ints, scales: Floats, rects: Ints, values: Floats) -> None:
    for feature in range(len(rects)):
        _respond(table, scales, rects, feature, values, feature * table.shape[2])


@inlined
def _least_squares_gain(histogram: Floats, negative: float, positive: float) -> tuple[float, int]:
    """The most that a two-valued fit cut between bins lowers the weighted squared error."""
    best, best_cut = 0.0, 0
    weight, signed = 1e-12, 0.0
    for cut in range(1, BINS):
        weight += histogram[BINS + cut - 1] + histogram[cut - 1]
        signed += histogram[BINS + cut - 1] - histogram[cut - 1]
        rest_weight, rest = positive + negative - weight + 1e-9, positive - negative - signed
        gain = (signed * signed * rest_weight + rest * rest * weight) / (weight * rest_weight)
        if gain > best:
            best, best_cut = gain, cut
    return best, best_cut


@inlined
def _edge_ceiling(histogram: Floats, negative: float, positive: float) -> float:
    """An edge (1 − 2ε) that no ±1 stump exceeds, even if its bin were sorted in its favour."""
    best, edge = 0.0, positive - negative
    for index in range(BINS):
        highest, lowest = edge + 2 * histogram[index], edge - 2 * histogram[BINS + index]
        best = highest if highest > best else best
        best = -lowest if -lowest > best else best
        edge = highest - 2 * histogram[BINS + index]
    return best


@kernel
def rate(
    table: Ints,
    scales: Floats,
    rects: Ints,
    classes: Ints,
    weights: Floats,
    least_squares: bool,
    merits: Floats,
    thresholds: Floats,
) -> None:
    """Give each feature a merit from its weighted histograms. `classes` is 0 or BINS per sample.

    With `least_squares` it is the gain of the cut at `thresholds`; otherwise the edge's ceiling.
    """
    values = np.empty(table.shape[2], np.float32)
    slots = np.empty(table.shape[2], np.uint8)
    histogram = np.empty(2 * BINS)
    negative = positive = 0.0
    for sample in range(len(weights)):
        positive += weights[sample] if classes[sample] else 0.0
        negative += 0.0 if classes[sample] else weights[sample]
    for feature in range(len(rects)):
        low, high = _respond(table, scales, rects, feature, values, 0)
        per_unit = (BINS - 0.01) / (high - low + 1e-20)
        for at in range(0, len(values), WIDTH):
            index = convert(convert((load(values, at, 0) - low) * per_unit, np.int32), np.uint8)
            store(slots, at, index + load(classes, at, 0))
        for slot in range(2 * BINS):
            histogram[slot] = 0
        for sample in range(len(weights)):
            histogram[slots[sample]] += weights[sample]
        if least_squares:
            merits[feature], cut = _least_squares_gain(histogram, negative, positive)
            thresholds[feature] = low + cut / per_unit
        else:
            merits[feature] = _edge_ceiling(histogram, negative, positive)
