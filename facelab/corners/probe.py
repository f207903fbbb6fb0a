"""The auto-correlation at one point: the true surface, its quadratic form M, and their verdict."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from facelab.arrays import Floats, Image
from facelab.corners.filters import gaussian_filters, whole
from facelab.corners.measures import eigenvalues

Kind: TypeAlias = Literal["corner", "contour", "flat"]

_SHIFTS_EACH_WAY = 6


@dataclass(frozen=True)
class Regions:
    """How the (λ1, λ2) plane is divided."""

    threshold: float
    """An eigenvalue counts as large from here on."""
    k: float = 0.04

    @property
    def least_ratio(self) -> float:
        """The λ2 / λ1 under which det M − k tr² M is negative."""
        return 2 * self.k / (1 - 2 * self.k + math.sqrt(1 - 4 * self.k))

    def kind(self, larger: float, smaller: float) -> Kind:
        if larger < self.threshold:
            return "flat"
        return "corner" if smaller >= max(self.threshold, self.least_ratio * larger) else "contour"

    def outlines(self, low: float, high: float) -> dict[Kind, Floats]:
        """Each region's polygon within λ2 ≤ λ1, for logarithmic axes from `low` to `high`."""
        large = self.threshold
        bend = min(high, large / self.least_ratio) if self.k else high
        border = [(large, large), (bend, large), (high, max(large, high * self.least_ratio))]
        return {
            "flat": np.array([(low, low), (large, large), (large, low)]),
            "contour": np.array([(large, low), *border, (high, low)]),
            "corner": np.array([*border, (high, high)]),
        }


@dataclass(frozen=True, eq=False)
class Probe:
    xy: tuple[int, int]
    patch: Image
    """The pixels under the window. `ix` and `iy` are their derivatives."""
    ix: Floats
    iy: Floats
    matrix: Floats
    """M, (2, 2)."""
    shifts: Floats
    """The Δx of the surfaces' columns, and the Δy of their rows."""
    surface: Floats
    """Σ w (I(x + Δ) − I(x))², with I smoothed as it is for the derivatives."""
    quadratic: Floats
    """Δᵀ M Δ."""

    @property
    def eigenvalues(self) -> tuple[float, float]:
        larger, smaller = eigenvalues(*self.matrix.ravel()[[0, 1, 3]])
        return float(larger), float(smaller)

    def ellipse(self, level: float, longest: float) -> Floats:
        """(n, 2) shifts at which Δᵀ M Δ = `level`, shrunk if a half-axis passes `longest`."""
        values, vectors = np.linalg.eigh(self.matrix)
        radii = np.sqrt(level / np.maximum(values, 1e-6))
        radii *= min(1, longest / radii.max())
        angles = np.linspace(0, 2 * np.pi, 65)
        return np.asarray((np.column_stack([np.cos(angles), np.sin(angles)]) * radii) @ vectors.T)


def probe(grey: Image, x: float, y: float, scale: float = 2.0) -> Probe:
    """Look at the pixel nearest to (x, y), with the filters that `harris` uses at this `scale`."""
    from scipy.ndimage import correlate1d, map_coordinates

    filters = gaussian_filters(scale)
    smooth, slope, taps = whole(filters.smooth), whole(filters.slope, True), whole(filters.window)
    reach = len(taps) // 2
    margin = len(smooth) // 2 + math.ceil(scale) + 3  # for the filters, the shifts and the spline
    height, width = grey.shape
    column, row = round(min(max(x, 0), width - 1)), round(min(max(y, 0), height - 1))
    around = np.arange(-reach - margin, reach + margin + 1)
    pixels = grey[np.ix_((row + around).clip(0, height - 1), (column + around).clip(0, width - 1))]
    inside = (slice(margin, -margin),) * 2

    def filtered(across: Floats, down: Floats) -> Floats:
        return np.asarray(correlate1d(correlate1d(pixels.astype(float), across, 1), down, 0))

    gradient = np.array([filtered(slope, smooth)[inside], filtered(smooth, slope)[inside]])
    window = np.outer(taps, taps)
    matrix = np.einsum("ayx,byx,yx->ab", gradient, gradient, window)

    shifts = np.linspace(-scale, scale, 2 * _SHIFTS_EACH_WAY + 1)
    places = shifts[:, None] + margin + np.arange(len(taps))
    grid = np.broadcast_arrays(places[:, None, :, None], places[None, :, None, :])
    smoothed = filtered(smooth, smooth)
    moved = map_coordinates(smoothed, grid, order=3, mode="nearest")
    surface = ((moved - smoothed[inside]) ** 2 * window).sum(axis=(2, 3))
    deltas = np.array(np.meshgrid(shifts, shifts))
    quadratic = np.einsum("ayx,ab,byx->yx", deltas, matrix, deltas)
    ix, iy = gradient
    return Probe((column, row), pixels[inside], ix, iy, matrix, shifts, surface, quadratic)
