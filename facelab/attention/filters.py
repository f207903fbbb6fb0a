"""The saliency model's kernels, on float32 planes. Beyond an edge, its values repeat."""

import numpy as np

from facelab.arrays import Floats
from facelab.kernels import kernel

_FAINTEST_PEAK = 0.1  # of the highest; anything lower is a ripple and no rival
_SAME_PEAK = 2  # cells within which a maximum belongs to the highest one's object


@kernel
def filtered(plane: Floats, across: Floats, down: Floats, step: int) -> Floats:
    """Correlate with a separable filter, and keep every `step`th row and column."""
    height, width = plane.shape
    result = np.empty((-(-height // step), -(-width // step)), np.float32)
    left, above = (len(across) - 1) // 2, (len(down) - 1) // 2
    line, sums = np.empty(width + len(across), np.float32), np.empty(width, np.float32)
    inner = line[left:]
    for y in range(len(result)):
        for x in range(width):
            inner[x] = sums[x] = 0
        for tap in range(len(down)):
            row, weight = plane[min(max(y * step + tap - above, 0), height - 1)], down[tap]
            for x in range(width):
                inner[x] += weight * row[x]
        for x in range(left):
            line[x] = inner[0]
        for x in range(width, len(inner)):
            inner[x] = inner[width - 1]
        for tap in range(len(across)):
            shifted, weight = line[tap:], across[tap]
            for x in range(width):
                sums[x] += weight * shifted[x]
        for x in range(result.shape[1]):
            result[y, x] = sums[x * step]
    return result


@kernel
def enlarged(plane: Floats, height: int, width: int) -> Floats:
    """Bilinear, with the outer edges of both grids in line."""
    rows, columns = plane.shape
    wide, result = np.empty((rows, width), np.float32), np.empty((height, width), np.float32)
    for x in range(width):
        place = max((x + 0.5) * columns / width - 0.5, 0.0)
        near, far = int(place), min(int(place) + 1, columns - 1)
        for y in range(rows):
            wide[y, x] = plane[y, near] + (place - near) * (plane[y, far] - plane[y, near])
    for y in range(height):
        place = max((y + 0.5) * rows / height - 0.5, 0.0)
        upper, lower = wide[int(place)], wide[min(int(place) + 1, rows - 1)]
        weight, row = np.float32(place - int(place)), result[y]
        for x in range(width):
            row[x] = upper[x] + weight * (lower[x] - upper[x])
    return result


@kernel
def on_and_off(centre: Floats, surround: Floats, cell: int) -> Floats:
    """By how much the centre is above its surround, and below, averaged over square cells."""
    height, width = centre.shape
    result = np.zeros((2, height // cell, width // cell), np.float32)
    on, off = np.empty(width, np.float32), np.empty(width, np.float32)
    zero, share = np.float32(0), np.float32(1 / cell**2)
    for row in range(height // cell):
        for x in range(width):
            on[x] = off[x] = 0
        for y in range(row * cell, (row + 1) * cell):
            for x in range(width):
                difference = centre[y, x] - surround[y, x]
                on[x] += difference if difference > zero else zero
                off[x] -= difference if difference < zero else zero
        for offset in range(cell):
            for column in range(width // cell):
                result[0, row, column] += share * on[column * cell + offset]
                result[1, row, column] += share * off[column * cell + offset]
    return result


@kernel
def normalised(plane: Floats, floor: float) -> Floats:
    """N(·): scale the highest peak to 1, then by (1 − the mean of the other peaks)².

    A map lower than `floor` is scaled as if it were that high, so that noise stays small. The mean
    includes one peak of 0, or two equal objects would cancel each other altogether.
    """
    height, width = plane.shape
    top, top_y, top_x = np.float32(0), 0, 0
    for y in range(height):
        for x in range(width):
            if plane[y, x] > top:
                top, top_y, top_x = plane[y, x], y, x
    total, count = 0.0, 1
    for y in range(height):
        above, here, below = plane[max(y - 1, 0)], plane[y], plane[min(y + 1, height - 1)]
        for x in range(width):
            a, b = max(x - 1, 0), min(x + 1, width - 1)
            near = max(above[a], above[x], above[b], here[a], here[b], below[a], below[x], below[b])
            apart = max(abs(y - top_y), abs(x - top_x)) > _SAME_PEAK
            if here[x] >= near and here[x] > _FAINTEST_PEAK * top and apart:
                total, count = total + here[x] / top, count + 1
    gain = (1 - total / count) ** 2 / max(float(top), floor)
    result: Floats = plane * np.float32(gain)
    return result
