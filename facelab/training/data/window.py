"""The size of the window that a detector looks through."""

import math
from collections.abc import Iterable

import numpy as np

_AREA = 24 * 24


def propose_window(sizes: Iterable[tuple[float, float]]) -> tuple[int, int]:
    """About 24x24 pixels, in the usual shape of objects with these widths and heights."""
    aspects = [w / h for w, h in sizes if w > 0 and h > 0] or [1.0]
    aspect = float(np.clip(np.median(aspects), 1 / 6, 6))
    return round(math.sqrt(_AREA * aspect)), round(math.sqrt(_AREA / aspect))
