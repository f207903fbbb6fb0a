"""Early vision: pyramids of intensity, colour opponency and orientation."""

import math

import numpy as np

from facelab.arrays import Floats, Image
from facelab.attention.filters import filtered

LEVELS = 7  # the paper's scales 2 to 8
_HALVING = np.array([1, 5, 10, 10, 5, 1], np.float32) / 32  # even, so the picture does not shift
_OFFSETS = np.arange(-4, 5)
_ENVELOPE = np.exp(-(_OFFSETS**2) / (2 * 2.0**2)).astype(np.float32)
_ENVELOPE /= _ENVELOPE.sum()
_FREQUENCY = math.pi / 2  # radians a pixel


def _wave(frequency: float) -> tuple[Floats, Floats]:
    wave = _ENVELOPE * np.exp(1j * frequency * _OFFSETS)
    return wave.real.astype(np.float32), wave.imag.astype(np.float32)


_STRAIGHT, _SLANTED = _wave(_FREQUENCY), _wave(_FREQUENCY / math.sqrt(2))


def pyramid(plane: Floats) -> list[Floats]:
    levels = [plane]
    while len(levels) < LEVELS:
        levels.append(filtered(levels[-1], _HALVING, _HALVING, 2))
    return levels


def opponents(pixels: Image) -> tuple[Floats, list[Floats]]:
    """Intensity, and red − green and blue − yellow if the picture has colour."""
    if pixels.ndim == 2:
        return pixels * np.float32(1 / 255), []
    r, g, b = (pixels[..., channel] * np.float32(1 / 255) for channel in range(3))
    intensity = (r + g + b) / 3
    # Hue is taken apart from intensity, except where it is too dark to be seen.
    gain = (intensity > intensity.max() / 10) / np.maximum(intensity, 1e-3)
    red, green, blue, yellow = (
        np.maximum(tuned, 0)
        for tuned in (r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2, np.minimum(r, g) - b)
    )
    return intensity, [gain * (red - green), gain * (blue - yellow)]


def gabor_energies(plane: Floats) -> list[Floats]:
    """For lines at 0°, 45°, 90° and 135°, anticlockwise. A complex Gabor filter is separable."""
    detail = plane - filtered(plane, _ENVELOPE, _ENVELOPE, 1)
    cc, cs, sc, ss = (filtered(detail, x, y, 1) for x in _SLANTED for y in _SLANTED)
    pairs = (
        [filtered(detail, _ENVELOPE, wave, 1) for wave in _STRAIGHT],
        [cc - ss, sc + cs],
        [filtered(detail, wave, _ENVELOPE, 1) for wave in _STRAIGHT],
        [cc + ss, sc - cs],
    )
    return [np.sqrt(even * even + odd * odd) for even, odd in pairs]
