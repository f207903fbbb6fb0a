"""Search displays: a field of bars, of which one is odd."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from facelab.arrays import Image

Colour = tuple[int, int, int]

_COLUMNS, _ROWS, _SPACING, _JITTER = 8, 6, 80, 8
_LENGTH, _THICKNESS, _BACKGROUND = 40, 9, 40


class Bar(NamedTuple):
    colour: Colour
    angle: float  # degrees anticlockwise from level


class Display(NamedTuple):
    pixels: Image  # 640×480 RGB
    odd: tuple[float, float]  # x and y of the odd bar's centre


def bars(usual: Bar, odd: Bar, seed: int = 0) -> Display:
    """The seed chooses the odd bar's place, and shifts every bar a little off the grid."""
    rng = np.random.default_rng(seed)
    pixels = np.empty((_ROWS * _SPACING, _COLUMNS * _SPACING, 3), np.uint8)
    corners = _SPACING * np.indices((_COLUMNS, _ROWS)).reshape(2, -1).T
    centres = _SPACING / 2 + rng.uniform(-_JITTER, _JITTER, corners.shape)
    chosen = rng.integers(len(corners))
    for index, ((left, top), centre) in enumerate(zip(corners, centres, strict=True)):
        bar = odd if index == chosen else usual
        x, y = np.arange(_SPACING) - centre[0], np.arange(_SPACING)[:, None] - centre[1]
        cos, sin = math.cos(math.radians(bar.angle)), math.sin(math.radians(bar.angle))
        inside = np.minimum(
            _LENGTH / 2 - abs(x * cos - y * sin), _THICKNESS / 2 - abs(x * sin + y * cos)
        )
        cover = np.clip(inside + 0.5, 0, 1)[..., None]
        tile = _BACKGROUND + cover * np.subtract(bar.colour, _BACKGROUND)
        pixels[top : top + _SPACING, left : left + _SPACING] = np.rint(tile)
    return Display(pixels, tuple((corners[chosen] + centres[chosen]).tolist()))


@cache
def odd_colour() -> Display:
    """Orange among blue of the same intensity, which colour-blind eyes tell apart too."""
    return bars(Bar((40, 130, 240), 90), Bar((240, 130, 40), 90), seed=10)


@cache
def odd_orientation() -> Display:
    return bars(Bar((230, 230, 230), 90), Bar((230, 230, 230), 45), seed=3)
