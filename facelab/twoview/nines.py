"""Pieces of kernels: 3x3 matrices as nine numbers, or as nine vectors of `lanes`."""

from typing import Any, TypeAlias

from facelab.arrays import Floats
from facelab.kernels import inlined
from facelab.lanes import WIDTH, Lanes, lane, load

Matrix: TypeAlias = tuple[Any, ...]
"""Nine entries in reading order. Unlike an array, a tuple stays in registers."""


@inlined
def read(v: Floats, i: int) -> Matrix:
    return v[i], v[i + 1], v[i + 2], v[i + 3], v[i + 4], v[i + 5], v[i + 6], v[i + 7], v[i + 8]


@inlined
def load_matches(points: Floats, start: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """x1, y1, x2, y2 from the column `start` of four rows."""
    n = points.shape[1]
    x1, y1 = load(points, start, 0), load(points, start, n)
    return x1, y1, load(points, start, 2 * n), load(points, start, 3 * n)


@inlined
def total(values: Lanes) -> Any:
    """The sum of the lanes, in four chains that the processor can overlap."""
    a, b, c, d = lane(values, 0), lane(values, 1), lane(values, 2), lane(values, 3)
    for i in range(4, WIDTH, 4):
        a, b = a + lane(values, i), b + lane(values, i + 1)
        c, d = c + lane(values, i + 2), d + lane(values, i + 3)
    return (a + b) + (c + d)


@inlined
def dot(a: Matrix, b: Matrix) -> Any:
    top = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    middle = a[3] * b[3] + a[4] * b[4] + a[5] * b[5]
    return top + middle + (a[6] * b[6] + a[7] * b[7] + a[8] * b[8])


@inlined
def plus(a: Matrix, t: Any, b: Matrix) -> Matrix:
    """a + t b"""
    return (
        a[0] + t * b[0], a[1] + t * b[1], a[2] + t * b[2],
        a[3] + t * b[3], a[4] + t * b[4], a[5] + t * b[5],
        a[6] + t * b[6], a[7] + t * b[7], a[8] + t * b[8],
    )  # fmt: skip


@inlined
def outer(a: Any, b: Any, c: Any, x: Any, y: Any, w: Any) -> Matrix:
    return a * x, a * y, a * w, b * x, b * y, b * w, c * x, c * y, c * w


@inlined
def cofactors(m: Matrix) -> Matrix:
    """The gradient of the determinant. Its dot product with `m` is 3 det m."""
    a, b, c, d, e, f, g, h, i = m
    return (
        e * i - f * h, f * g - d * i, d * h - e * g,
        c * h - b * i, a * i - c * g, b * g - a * h,
        b * f - c * e, c * d - a * f, a * e - b * d,
    )  # fmt: skip
