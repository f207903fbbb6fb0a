"""Matching points by the zero-mean normalised cross-correlation of the patches round them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from facelab.arrays import Bools, Floats, Image, Ints
from facelab.kernels import kernel
from facelab.lanes import WIDTH, load, splat, store
from facelab.threads import ordered_map

_ROWS_PER_PASS = 4
_BLOCK = 2 * WIDTH
_BAND_ROWS = 128
_FLAT = 0.1  # a patch with a smaller norm than this correlates with nothing


@dataclass(frozen=True, eq=False)
class Matches:
    """Pairs of points that are each other's best, the most distinctive first."""

    indices: Ints
    """(n, 2): which point of the first picture, and which of the second."""
    scores: Floats
    """(n,) correlations, from −1 to 1."""

    def __len__(self) -> int:
        return len(self.scores)

    def take(self, chosen: Bools | Ints) -> "Matches":
        return Matches(self.indices[chosen], self.scores[chosen])

    def at_least(self, correlation: float) -> "Matches":
        return self.take(self.scores >= correlation)


def cut_patches(grey: Image, xy: Floats, size: int) -> Floats:
    """(n, size, size) float32 grey levels centred on `xy`, bilinear, with edge pixels repeated."""
    origins = xy - (size - 1) / 2
    whole = np.floor(origins).astype(np.intp)
    right, down = (origins - whole).astype(np.float32).T[:, :, None, None]
    columns, rows = whole.T[:, :, None] + np.arange(size + 1)
    height, width = grey.shape
    flat = width * rows.clip(0, height - 1)[:, :, None] + columns.clip(0, width - 1)[:, None]
    blocks = grey.take(flat).astype(np.float32)
    blocks = blocks[:, :-1] + down * np.diff(blocks, axis=1)
    return np.asarray(blocks[:, :, :-1] + right * np.diff(blocks, axis=2))


def correlation_map(patch: Floats, grey: Image) -> Floats:
    """The correlation of a square `patch` with the one round every pixel of `grey`.

    A patch of even size is centred half a pixel up and to the left.
    """
    from scipy.ndimage import uniform_filter
    from scipy.signal import fftconvolve

    size, pixels = len(patch), grey.astype(np.float64)
    template = _unit_vectors(patch[None])[0].reshape(patch.shape).astype(np.float64)
    padded = np.pad(pixels, (size // 2, (size - 1) // 2), mode="edge")
    products = fftconvolve(padded, (template - template.mean())[::-1, ::-1], mode="valid")
    mean, square = (uniform_filter(each, size, mode="nearest") for each in (pixels, pixels**2))
    norms = np.sqrt(np.maximum(patch.size * (square - mean**2), _FLAT**2))
    return np.asarray((products / norms).clip(-1, 1), np.float32)


def mutual_best(
    patches1: Floats,
    patches2: Floats,
    allowed: Callable[[slice], Bools] | None = None,
    most_doubt: float = 1.0,
) -> Matches:
    """Correlate every patch with every patch of the other picture, and keep the mutual best.

    `allowed` says which pairs may match, for some rows of that table; the rest score −1. A match's
    doubt is its shortfall from a perfect correlation, as a share of the runner-up's.
    """
    if len(patches1) == 0 or len(patches2) == 0:
        return Matches(np.empty((0, 2), np.intp), np.empty(0, np.float32))
    rows, columns = _unit_vectors(patches1, _ROWS_PER_PASS), _unit_vectors(patches2, _BLOCK)
    blocks = np.ascontiguousarray(columns.reshape(-1, _BLOCK, columns.shape[1]).swapaxes(1, 2))

    def best_in_band(top: int) -> tuple[Ints, Floats, Floats, Floats]:
        band = rows[top : top + _BAND_ROWS]
        padded = np.empty((len(band), len(columns)), np.float32)
        _multiply(band, blocks, padded)
        table = padded[: len(patches1) - top, : len(patches2)]
        if allowed:
            table = np.where(allowed(slice(top, top + _BAND_ROWS)), table, np.float32(-1))
        column_best, partners = table.max(axis=0), table.argmax(axis=1)
        chosen = np.arange(len(table)), partners
        best = table[chosen]
        table[chosen] = -1
        return partners, best, table.max(axis=1), column_best[None]

    bands = ordered_map(best_in_band, range(0, len(rows), _BAND_ROWS))
    partners, best, runner_up, column_best = map(np.concatenate, zip(*bands, strict=True))
    mutual = np.flatnonzero(best == column_best.max(axis=0)[partners])
    mutual = mutual[np.unique(partners[mutual], return_index=True)[1]]  # of equals, the first
    # Lowe's ratio test as a ranking: a window among many like it is a doubtful match.
    doubt = (1.001 - best[mutual]) / (1.001 - runner_up[mutual])
    mutual = mutual[np.argsort(doubt, kind="stable")][: np.count_nonzero(doubt <= most_doubt)]
    return Matches(np.column_stack([mutual, partners[mutual]]), best[mutual].clip(-1, 1))


def _unit_vectors(patches: Floats, multiple: int = 1) -> Floats:
    """Rows whose dot products are correlations, and rows of zeros up to a `multiple`."""
    values = patches.reshape(len(patches), -1)
    count, length = values.shape
    vectors = np.zeros((count + -count % multiple, length), np.float32)
    vectors[:count] = values - values.mean(axis=1, keepdims=True)
    vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), _FLAT)[:, None]
    return vectors


@kernel
def _multiply(rows: Floats, blocks: Floats, table: Floats) -> None:
    """table = rows @ the blocks side by side, with the running totals in registers.

    BLAS would start threads of its own, beyond `set_threads`.
    """
    length, stride = rows.shape[1], table.shape[1]
    for block in range(len(blocks)):
        start = block * length * _BLOCK
        for group in range(len(rows) // _ROWS_PER_PASS):
            i = group * _ROWS_PER_PASS
            a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = splat(np.float32(0))
            for k in range(length):
                left = load(blocks, start, k * _BLOCK)
                right = load(blocks, start + WIDTH, k * _BLOCK)
                a, b, c, d = rows[i, k], rows[i + 1, k], rows[i + 2, k], rows[i + 3, k]
                a0, a1, b0, b1 = a0 + a * left, a1 + a * right, b0 + b * left, b1 + b * right
                c0, c1, d0, d1 = c0 + c * left, c1 + c * right, d0 + d * left, d1 + d * right
            at = i * stride + block * _BLOCK
            for first, second in ((a0, a1), (b0, b1), (c0, c1), (d0, d1)):
                store(table, at, first)
                store(table, at + WIDTH, second)
                at += stride
