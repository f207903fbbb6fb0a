"""The separable filters behind the auto-correlation matrix M."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from facelab.arrays import Floats

DERIVATIVE_RATIO = 0.5
"""σ of the Gaussian derivatives, as a share of the window's σ."""


class Filters(NamedTuple):
    """Right halves, as float32. The centre tap is halved, as it is applied from both sides."""

    smooth: Floats
    """Across a derivative."""
    slope: Floats
    """Along it, and as long as `smooth`. A ramp of one grey level per pixel gives 1."""
    window: Floats


@lru_cache(maxsize=32)
def gaussian_filters(scale: float) -> Filters:
    """Gaussian derivatives, under a Gaussian window of σ = `scale`."""
    smooth = _half_gaussian(DERIVATIVE_RATIO * scale)
    offsets = np.arange(len(smooth), dtype=np.float32)
    return Filters(
        smooth, offsets * smooth / (2 * (offsets**2 * smooth).sum()), _half_gaussian(scale)
    )


def classic_filters(scale: float) -> Filters:
    """The mask [−2 −1 0 1 2] with no smoothing: the "standard Harris" of Schmid et al. (2000)."""
    smooth, slope = np.array([[0.5, 0, 0], [0, 0.1, 0.2]], np.float32)
    return Filters(smooth, slope, _half_gaussian(scale))


def whole(half: Floats, odd: bool = False) -> Floats:
    """All the taps of a filter, from left to right."""
    return np.concatenate([(-1 if odd else 1) * half[:0:-1], 2 * half[:1], half[1:]])


def _half_gaussian(sigma: float) -> Floats:
    taps = np.exp(-0.5 * (np.arange(math.ceil(3 * sigma) + 1) / sigma) ** 2)
    taps[0] /= 2
    return np.asarray(taps / (2 * taps.sum()), np.float32)
