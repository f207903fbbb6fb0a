"""Gradient channels: what the late stages, the locators and the attributes take rectangle sums of.

They follow the integral channel features of Dollár, Tu, Perona and Belongie (2009). Only the few
windows that outlive a cascade get them, so they can afford more context and more detail.
"""

import math

import numpy as np

from facelab.arrays import Floats, Image, Ints
from facelab.cascade.stack import Stack, in_whole_lanes
from facelab.kernels import inlined, kernel
from facelab.lanes import WIDTH, Lanes, aligned, convert, load, splat, sqrt, store, where
from facelab.threads import ordered_map, shares

PATCH, CELLS = 40, 20  # pixels along a patch, and 2x2 cells along it
_ANGLES = 6
CHANNEL_NAMES = (
    "brightness",
    "edge strength",
    *(f"edges at {(90 - 180 * k // _ANGLES) % 180}°" for k in range(_ANGLES)),
)
CHANNELS = len(CHANNEL_NAMES)
_DIRECTIONS = np.array(
    [(math.cos(k * math.pi / _ANGLES), math.sin(k * math.pi / _ANGLES)) for k in range(_ANGLES)],
    np.float32,
)
_NEIGHBOUR = math.cos(math.pi / _ANGLES)  # an angle's response fades to 0 at the next angle
_REACH = 2  # cells on each side, over which edge strength is evened out
_PLANE = CELLS * CELLS * WIDTH


def channel_stack(patches: Image) -> Stack:
    """From (n, 40, 40) grey patches. No channel changes with a patch's brightness or contrast."""
    filled = in_whole_lanes(np.arange(len(patches)))
    table = np.empty((CHANNELS, CELLS + 1, CELLS + 1, len(filled)), np.int32)
    flat = np.require(patches, requirements=["C", "W"]).reshape(len(patches), PATCH * PATCH)

    def fill(part: slice) -> None:
        _fill(flat, filled, part.start * WIDTH, part.stop * WIDTH, table)

    list(ordered_map(fill, shares(len(filled) // WIDTH, 16)))
    return Stack(len(patches), table, np.ones(len(filled), np.float32))


@inlined
def _pixel(pixels: Floats, x: int, y: int) -> Lanes:
    x = 0 if x < 0 else PATCH - 1 if x >= PATCH else x
    y = 0 if y < 0 else PATCH - 1 if y >= PATCH else y
    return load(pixels, (y * PATCH + x) * WIDTH, 0)


@inlined
def _gradient(pixels: Floats, x: int, y: int) -> tuple[Lanes, Lanes, Lanes]:
    across = _pixel(pixels, x + 1, y) - _pixel(pixels, x - 1, y)
    down = _pixel(pixels, x, y + 1) - _pixel(pixels, x, y - 1)
    return across, down, sqrt(across * across + down * down)


@inlined
def _along(gradient: tuple[Lanes, Lanes, Lanes], angle: int) -> Lanes:
    part = gradient[0] * _DIRECTIONS[angle, 0] + gradient[1] * _DIRECTIONS[angle, 1]
    excess = where(part < 0, 0 - part, part) - gradient[2] * _NEIGHBOUR
    return where(excess > 0, excess, 0)


@inlined
def _pool(pixels: Floats, cells: Floats) -> tuple[Lanes, Lanes, Lanes]:
    """Sum each channel over 2x2 cells. Returns the mean, deviation and mean edge strength."""
    total = squares = strength = splat(np.float32(0))
    for cell in range(CELLS * CELLS):
        x, y, at = 2 * (cell % CELLS), 2 * (cell // CELLS), cell * WIDTH
        a, b = _gradient(pixels, x, y), _gradient(pixels, x + 1, y)
        c, d = _gradient(pixels, x, y + 1), _gradient(pixels, x + 1, y + 1)
        grey = _pixel(pixels, x, y) + _pixel(pixels, x + 1, y) - 512
        grey = grey + _pixel(pixels, x, y + 1) + _pixel(pixels, x + 1, y + 1)
        edge = a[2] + b[2] + c[2] + d[2]
        store(cells, at, grey)
        store(cells, _PLANE + at, edge)
        for k in range(_ANGLES):
            store(
                cells,
                (2 + k) * _PLANE + at,
                _along(a, k) + _along(b, k) + _along(c, k) + _along(d, k),
            )
        total, squares, strength = total + grey, squares + grey * grey, strength + edge
    mean = total / (CELLS * CELLS)
    return mean, sqrt(squares / (CELLS * CELLS) - mean * mean + 16), strength / (CELLS * CELLS)


@inlined
def _spread(source: Floats, start: int, stride: int, across: int, target: Floats, to: int) -> None:
    """A moving mean along one axis of the cells."""
    for line in range(CELLS):
        for centre in range(CELLS):
            first = centre - _REACH if centre > _REACH else 0
            end = centre + _REACH + 1 if centre + _REACH < CELLS else CELLS
            total = splat(np.float32(0))
            for k in range(first, end):
                total = total + load(source, start, (line * across + k * stride) * WIDTH)
            store(
                target, to + (line * across + centre * stride) * WIDTH, total * (1 / (end - first))
            )


@kernel
def _fill(patches: Image, chosen: Ints, first: int, end: int, table: Ints) -> None:
    pixels, cells = (
        aligned(PATCH * PATCH * WIDTH, np.float32),
        aligned(CHANNELS * _PLANE, np.float32),
    )
    gains, count, zero = aligned(2 * _PLANE, np.float32), table.shape[3], splat(np.int32(0))
    for block in range(first, end, WIDTH):
        for offset in range(WIDTH):
            patch = patches[chosen[block + offset]]
            for index in range(PATCH * PATCH):
                pixels[np.uintp(index * WIDTH + offset)] = patch[index]
        mean, deviation, strength = _pool(pixels, cells)
        _spread(cells, _PLANE, 1, CELLS, gains, _PLANE)
        _spread(gains, _PLANE, CELLS, 1, gains, 0)
        for at in range(0, _PLANE, WIDTH):
            store(gains, at, 1000 / (load(gains, at, 0) + strength * 0.25 + 4))
        for channel in range(CHANNELS):
            corner = channel * (CELLS + 1) * (CELLS + 1) * count + block
            for x in range(CELLS + 1):
                store(table, corner + x * count, zero)
            gain = 45 / deviation if channel == 0 else 100 / (strength + 4)
            for y in range(CELLS):
                above, running = corner + y * (CELLS + 1) * count, zero
                store(table, above + (CELLS + 1) * count, zero)
                for x in range(CELLS):
                    at = (y * CELLS + x) * WIDTH
                    value = load(cells, channel * _PLANE, at)
                    if channel == 0:  # kept within 0 to 255, so that it can be shown as a picture
                        value = (value - mean) * gain + 128
                        value = where(value < 0, 0, where(value > 255, 255, value))
                    else:
                        value = value * (gain if channel == 1 else load(gains, at, 0))
                    running = running + convert(value + 0.5, np.int32)
                    here = above + (x + 1) * count
                    store(table, here + (CELLS + 1) * count, load(table, here, 0) + running)
