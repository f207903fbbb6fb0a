"""Checking a numeric setting before a kernel relies on it."""

import math
from numbers import Integral, Real

from facelab.errors import InputError


def require_range(
    name: str, value: float, low: float, high: float = math.inf, *, whole: bool = False
) -> None:
    """Raise unless `value` is a number from `low` to `high`. NaN is not."""
    numeric: bool = isinstance(value, Integral if whole else Real)
    if not (numeric and low <= value <= high):
        kind = "a whole number" if whole else "a number"
        span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise InputError(f"{name} must be {kind} {span}, not {value}")
