"""Kernels that make a model: from a minimal sample, or from an earlier model and all matches.

`points` is (4, n), the rows x1, y1, x2, y2, normalised. A model is a matrix in reading order. The
callers supply the scratch arrays, because allocation is slow to compile.
"""

import math
from typing import TypeAlias

from numba import uint64

from facelab.arrays import Floats, Ints
from facelab.kernels import inlined, kernel

Matrix: TypeAlias = tuple[float, ...]
"""Nine entries. Unlike an array, a tuple stays in registers."""

_LANES = 32
SYSTEMS_SIZE = 81 * _LANES
"""The length of `systems`: a 9x9 matrix for each of the samples solved at once."""
NORMAL_SIZE = 90
"""The length of `normal`: nine equations, and then their right-hand sides."""


@inlined
def _read(values: Floats, start: int, step: int) -> Matrix:
    v, i, d = values, uint64(start), uint64(step)
    j, k = i + d + d + d, i + uint64(6) * d
    return v[i], v[i + d], v[i + d + d], v[j], v[j + d], v[j + d + d], v[k], v[k + d], v[k + d + d]


@inlined
def _dot(a: Matrix, b: Matrix) -> float:
    top = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    middle = a[3] * b[3] + a[4] * b[4] + a[5] * b[5]
    return top + middle + (a[6] * b[6] + a[7] * b[7] + a[8] * b[8])


@inlined
def _plus(a: Matrix, t: float, b: Matrix) -> Matrix:
    """a + t b"""
    return (
        a[0] + t * b[0], a[1] + t * b[1], a[2] + t * b[2],
        a[3] + t * b[3], a[4] + t * b[4], a[5] + t * b[5],
        a[6] + t * b[6], a[7] + t * b[7], a[8] + t * b[8],
    )  # fmt: skip


@inlined
def _unit(m: Matrix) -> Matrix:
    return _plus(m, 1 / math.sqrt(_dot(m, m)) - 1, m)


@inlined
def _outer(a: float, b: float, c: float, x: float, y: float, w: float) -> Matrix:
    return a * x, a * y, a * w, b * x, b * y, b * w, c * x, c * y, c * w


@inlined
def _cofactors(m: Matrix) -> Matrix:
    """The gradient of the determinant. Its dot product with `m` is 3 det m."""
    a, b, c, d, e, f, g, h, i = m
    return (
        e * i - f * h, f * g - d * i, d * h - e * g,
        c * h - b * i, a * i - c * g, b * g - a * h,
        b * f - c * e, c * d - a * f, a * e - b * d,
    )  # fmt: skip


@inlined
def _at(row: int, column: int, lane: int) -> int:
    return uint64((9 * row + column) * _LANES + lane)  # type: ignore[no-any-return]


@kernel
def _null_spaces(systems: Floats, equations: int) -> None:
    """Fill the rows after each system's equations with solutions of it.

    Gram-Schmidt needs no pivots, so all lanes do the same work, and the loops over them vectorise.
    """
    for row in range(equations, 9):
        for column in range(9):
            arbitrary = (17 * row + 29 * column) ** 2 % 101 / 50 - 1
            for lane in range(_LANES):
                systems[_at(row, column, lane)] = arbitrary
    for row in range(8):
        for later in range(row + 1, 9):
            for lane in range(_LANES):
                a = _read(systems, _at(row, 0, lane), _LANES)
                b = _read(systems, _at(later, 0, lane), _LANES)
                square = _dot(a, a)
                # An equation of which nothing is left repeats the earlier ones.
                b = _plus(b, -_dot(a, b) / square if square > 1e-20 else 0.0, a)
                for column in range(9):
                    systems[_at(later, column, lane)] = b[column]


@inlined
def _cubic_roots(a: float, b: float, c: float) -> tuple[int, tuple[float, float, float]]:
    """How many real roots x³ + a x² + b x + c has, and those roots."""
    shift = a / 3
    q, r = shift * shift - b / 3, shift * shift * shift - shift * b / 2 + c / 2
    if r * r < q * q * q:
        radius = math.sqrt(q)
        cosine = math.cos(math.acos(r / (q * radius)) / 3)
        real, side = radius * cosine, radius * math.sqrt(3 - 3 * cosine * cosine)
        return 3, (-2 * real - shift, real + side - shift, real - side - shift)
    u = -math.copysign((abs(r) + math.sqrt(r * r - q * q * q)) ** (1 / 3), r)
    return 1, ((u + q / u if u else 0.0) - shift, 0.0, 0.0)


@inlined
def _is_oriented(f: Matrix, points: Floats, samples: Ints, trial: int) -> bool:
    """Whether the sample can lie in front of both cameras of `f`.

    Then e2 × x2 and F x1 point the same way for every match (Chum, Werner and Matas, 2004).
    """
    c = _cofactors(f)  # each column is a multiple of the epipole e2, and so is any mixture
    ex = c[0] + 0.37 * c[1] + 0.61 * c[2]
    ey = c[3] + 0.37 * c[4] + 0.61 * c[5]
    ez = c[6] + 0.37 * c[7] + 0.61 * c[8]
    balance = 0
    for k in range(7):
        i = uint64(samples[trial, k])
        x1, y1, x2, y2 = points[0, i], points[1, i], points[2, i], points[3, i]
        a, b = f[0] * x1 + f[1] * y1 + f[2], f[3] * x1 + f[4] * y1 + f[5]
        agreement = a * (ey - ez * y2) + b * (ez * x2 - ex)
        balance += (agreement > 0) - (agreement < 0)
    return balance * balance == 49


@kernel
def seven_point(
    points: Floats, samples: Ints, systems: Floats, models: Floats, origins: Ints
) -> int:
    """Store up to three F of rank 2 for each sample, with its index, and return their number."""
    count = 0
    for trial in range(len(samples)):
        if trial % _LANES == 0:
            for lane in range(min(_LANES, len(samples) - trial)):
                for k in range(7):
                    i = uint64(samples[trial + lane, k])
                    terms = _outer(points[2, i], points[3, i], 1.0, points[0, i], points[1, i], 1.0)
                    for column in range(9):
                        systems[_at(k, column, lane)] = terms[column]
            _null_spaces(systems, samples.shape[1])
        a = _read(systems, _at(7, 0, trial % _LANES), _LANES)
        b = _read(systems, _at(8, 0, trial % _LANES), _LANES)
        a, b = _unit(a), _unit(b)
        of_a, of_b = _cofactors(a), _cofactors(b)
        # det(A + x B) = c0 + c1 x + c2 x² + c3 x³
        c0, c1, c2, c3 = _dot(a, of_a) / 3, _dot(b, of_a), _dot(a, of_b), _dot(b, of_b) / 3
        found, roots = 1, (0.0, 0.0, 0.0)
        if abs(c3) > 1e-12:  # or else every mixture is singular, as when the pictures are the same
            found, roots = _cubic_roots(c2 / c3, c1 / c3, c0 / c3)
        for root in range(found):
            model = _plus(a, roots[root], b)
            if _is_oriented(model, points, samples, trial):
                for column in range(9):
                    models[count, column] = model[column]
                origins[count] = trial
                count += 1
    return count


@inlined
def _could_be_planar(points: Floats, samples: Ints, trial: int) -> bool:
    """A view of a plane keeps the sense of every triangle, or reverses them all."""
    turns = 0
    for k in range(4):
        a, b, c = samples[trial, k], samples[trial, (k + 1) % 4], samples[trial, (k + 2) % 4]
        areas = 1.0
        for x in (0, 2):
            left = (points[x, b] - points[x, a]) * (points[x + 1, c] - points[x + 1, a])
            right = (points[x, c] - points[x, a]) * (points[x + 1, b] - points[x + 1, a])
            areas *= left - right
        turns += (areas > 1e-12) - (areas < -1e-12)
    return turns == 4 or turns == -4


@kernel
def four_point(
    points: Floats, samples: Ints, systems: Floats, models: Floats, origins: Ints
) -> int:
    """Store the H of each sample that a plane could give, with its index; return their number."""
    count = 0
    for trial in range(len(samples)):
        origins[count] = trial
        count += _could_be_planar(points, samples, trial)
    for index in range(count):
        if index % _LANES == 0:
            for lane in range(min(_LANES, count - index)):
                for row in range(8):
                    i, axis = samples[origins[index + lane], row // 2], row % 2
                    x, y, target = points[0, i], points[1, i], points[2 + axis, i]
                    terms = _outer(1.0 - axis, 1.0 * axis, -target, x, y, 1.0)
                    for column in range(9):
                        systems[_at(row, column, lane)] = terms[column]
            _null_spaces(systems, 2 * samples.shape[1])
        for column in range(9):
            models[index, column] = systems[_at(8, column, index % _LANES)]
    return count


@inlined
def _add_equation(normal: Floats, gradient: Matrix, residual: float, weight: float) -> None:
    """Add to the lower triangle and the right-hand sides."""
    for i in range(9):
        factor = weight * gradient[i]
        normal[81 + i] += factor * residual
        for j in range(9):
            if j <= i:  # with a fixed length, the loop unrolls
                normal[9 * i + j] += factor * gradient[j]


@inlined
def _cauchy_weight(square: float, scale: float) -> float:
    return scale * scale / (scale * scale + square)


@inlined
def _add_sampson(normal: Floats, points: Floats, f: Matrix, reach: float, scale: float) -> None:
    for i in range(points.shape[1]):
        x1, y1, x2, y2 = points[0, i], points[1, i], points[2, i], points[3, i]
        a2, b2 = f[0] * x1 + f[1] * y1 + f[2], f[3] * x1 + f[4] * y1 + f[5]
        a1, b1 = f[0] * x2 + f[3] * y2 + f[6], f[1] * x2 + f[4] * y2 + f[7]
        error = a2 * x2 + b2 * y2 + f[6] * x1 + f[7] * y1 + f[8]
        norm = a1 * a1 + b1 * b1 + a2 * a2 + b2 * b2
        if error * error < reach * reach * norm:
            t = error / norm
            gradient = _outer(x2 - t * a2, y2 - t * b2, 1.0, x1, y1, 1.0)
            gradient = _plus(gradient, -t, _outer(x2, y2, 1.0, a1, b1, 0.0))
            _add_equation(normal, gradient, error, _cauchy_weight(error * t, scale) / norm)


@inlined
def _add_transfer(normal: Floats, points: Floats, h: Matrix, reach: float, scale: float) -> None:
    for i in range(points.shape[1]):
        w = 1 / (h[6] * points[0, i] + h[7] * points[1, i] + h[8])
        x, y = w * points[0, i], w * points[1, i]
        u, v = h[0] * x + h[1] * y + h[2] * w, h[3] * x + h[4] * y + h[5] * w
        du, dv = u - points[2, i], v - points[3, i]
        if du * du + dv * dv < reach * reach:
            weight = _cauchy_weight(du * du + dv * dv, scale)
            _add_equation(normal, _outer(1.0, 0.0, -u, x, y, w), du, weight)
            _add_equation(normal, _outer(0.0, 1.0, -v, x, y, w), dv, weight)


@inlined
def _solve(normal: Floats, damping: float) -> Matrix:
    """Gauss-Jordan on columns. Positive definite equations need no pivoting."""
    for i in range(9):
        normal[10 * i] += damping
        for j in range(i):
            normal[9 * j + i] = normal[9 * i + j]
    for i in range(9):
        inverse = 1 / normal[10 * i]
        for row in range(9, i, -1):
            factor = normal[9 * row + i] * inverse
            for j in range(9):
                normal[9 * row + j] -= factor * normal[9 * i + j]
            normal[9 * row + i] = factor
    return _read(normal, 81, 1)


@kernel
def gauss_newton(
    points: Floats, epipolar: bool, reaches: Floats, softness: float, normal: Floats, model: Floats
) -> None:
    """Improve an F (if `epipolar`) or an H in place, by one reweighted step for each reach.

    Matches within the reach count, with Cauchy's weight at a scale of `softness` reaches.
    """
    for step in range(len(reaches)):
        m, reach = _read(model, 0, 1), reaches[step]
        for i in range(NORMAL_SIZE):
            normal[i] = 0
        if epipolar:
            _add_sampson(normal, points, m, reach, softness * reach)
        else:
            _add_transfer(normal, points, m, reach, softness * reach)
        size = normal[0] + normal[40] + normal[80]
        if epipolar:  # a stiff equation keeps the step along the surface det F = 0
            c = _cofactors(m)
            _add_equation(normal, c, _dot(m, c) / 3, 1e3 * size / _dot(c, c))
        m = _plus(m, -1.0, _solve(normal, 1e-9 * size))  # damped, because the scale is free
        for _ in range(4 * epipolar):  # Newton's method, back onto that surface
            c = _cofactors(m)
            m = _plus(m, -_dot(m, c) / (3 * _dot(c, c)), c)
        m = _unit(m)
        if math.isnan(m[0]):  # no match was within reach
            return
        for i in range(9):
            model[i] = m[i]
