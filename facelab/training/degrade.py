"""What cameras and circumstances do to a face, for training on and for testing against."""

from collections.abc import Sequence

import numpy as np

from facelab.arrays import Floats, Image
from facelab.threads import ordered_map

_BATCH = 500


def blurred(patches: Floats, sigma: float) -> Floats:
    """Gaussian blur of (n, h, w), as two small matrix products."""

    def matrix(size: int) -> Floats:
        weights = np.exp(
            -0.5 * np.square(np.subtract.outer(np.arange(size), np.arange(size)) / sigma)
        )
        rows: Floats = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
        return rows

    return matrix(patches.shape[1]) @ patches @ matrix(patches.shape[2]).T


def scraps(backgrounds: Sequence[Image], count: int, side: int, rng: np.random.Generator) -> Image:
    """(count, side, side) random pieces of the backgrounds."""
    large = [grey for grey in backgrounds if min(grey.shape) > side]
    pieces = np.empty((count, side, side), np.uint8)
    for piece, index, (u, v) in zip(
        pieces, rng.integers(len(large), size=count), rng.random((count, 2)), strict=True
    ):
        y, x = int(v * (large[index].shape[0] - side)), int(u * (large[index].shape[1] - side))
        piece[:] = large[index][y : y + side, x : x + side]
    return pieces


def degraded(
    patches: Image, strength: float, seed: Sequence[int], covers: Image | None = None
) -> Image:
    """Each patch blurred, unevenly lit, dimmed, made noisy or partly covered, or none of these.

    `strength` 1 does each to about a quarter of them. Blur is in proportion to the patch's side.
    """
    result = np.empty_like(patches)
    order = np.random.default_rng(seed).permutation(len(patches))

    def degrade(start: int) -> None:
        rng, own = np.random.default_rng([*seed, start]), order[start : start + _BATCH]
        pixels = patches[own].astype(np.float32)
        count, side = len(own), patches.shape[1]
        y, x = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j].astype(np.float32)

        def some(share: float = 0.25) -> np.ndarray:
            return np.flatnonzero(rng.random(count) < share * strength)

        def each(low: float, high: float, chosen: np.ndarray) -> Floats:
            return rng.uniform(low, high, (len(chosen), 1, 1)).astype(np.float32)

        if covers is not None:
            k = some(0.15)
            angle = each(0, 2 * np.pi, k)
            reach = np.hypot(
                x - each(0.7, 1.2, k) * np.cos(angle), y - each(0.7, 1.2, k) * np.sin(angle)
            )
            share = np.clip((each(0.45, 0.8, k) - reach) * side / 3, 0, 1)
            pixels[k] += share * (covers[rng.integers(len(covers), size=len(k))] - pixels[k])
        k = some()
        light = (
            each(-1, 1, k) * np.tanh(each(1, 5, k) * (x + each(-0.3, 0.3, k)))
            + each(-0.6, 0.6, k) * y
        )
        pixels[k] *= np.exp(0.6 * (light - 0.5))
        k = some()
        pixels[k] = 255 * (np.minimum(pixels[k], 255) / 255) ** np.exp(each(-0.7, 0.8, k))
        for k in np.array_split(some(0.35), 4):
            pixels[k] = blurred(pixels[k], side * rng.uniform(0.012, 0.032))
        k = some(0.15)
        pixels[k] *= each(0.15, 0.6, k)
        k = some()
        spread = pixels[k].std(axis=(1, 2), keepdims=True) * each(0.03, 0.22, k)
        pixels[k] += spread * rng.standard_normal(pixels[k].shape, np.float32)
        result[own] = np.clip(np.rint(pixels), 0, 255)

    list(ordered_map(degrade, range(0, len(patches), _BATCH)))
    return result
