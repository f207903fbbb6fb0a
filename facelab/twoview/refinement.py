"""Reweighted Gauss-Newton: a better model from an earlier one and all the matches near it.

`points` is as in `residuals`, but float64. `equations` is (10, 2 n): in each column, a weighted
residual's gradient and then that residual.
"""

import math

from numba import int64

from facelab.arrays import Floats
from facelab.kernels import inlined, kernel
from facelab.lanes import WIDTH, Lanes, load, splat, sqrt, store, where
from facelab.twoview.nines import Matrix, cofactors, dot, load_matches, outer, plus, read, total

NORMAL_SIZE = 90
"""The length of `normal`: nine equations, and then their right-hand sides."""


@inlined
def _put(equations: Floats, start: int, gradient: Matrix, residual: Lanes, weight: Lanes) -> None:
    counts, root = weight > 0.0, sqrt(weight)
    for row, value in enumerate((*gradient, residual)):
        store(equations, row * equations.shape[1] + start, where(counts, root * value, 0.0))


@inlined
def _cauchy_weight(square: Lanes, reach: float, softness: float) -> Lanes:
    scale = softness * reach
    return where(square < reach * reach, scale * scale / (scale * scale + square), 0.0)


@inlined
def _linearise_sampson(
    equations: Floats, points: Floats, f: Matrix, reach: float, softness: float
) -> None:
    zero, one = splat(0.0), splat(1.0)
    for start in range(0, points.shape[1], WIDTH):
        x1, y1, x2, y2 = load_matches(points, start)
        a2, b2 = f[0] * x1 + f[1] * y1 + f[2], f[3] * x1 + f[4] * y1 + f[5]
        a1, b1 = f[0] * x2 + f[3] * y2 + f[6], f[1] * x2 + f[4] * y2 + f[7]
        error = a2 * x2 + b2 * y2 + f[6] * x1 + f[7] * y1 + f[8]
        inverse = one / (a1 * a1 + b1 * b1 + a2 * a2 + b2 * b2)
        t = error * inverse
        gradient = outer(x2 - t * a2, y2 - t * b2, one, x1, y1, one)
        gradient = plus(gradient, zero - t, outer(x2, y2, one, a1, b1, zero))
        weight = inverse * _cauchy_weight(error * t, reach, softness)
        _put(equations, start, gradient, error, weight)


@inlined
def _linearise_transfer(
    equations: Floats, points: Floats, h: Matrix, reach: float, softness: float
) -> None:
    zero, one = splat(0.0), splat(1.0)
    for start in range(0, points.shape[1], WIDTH):
        x1, y1, x2, y2 = load_matches(points, start)
        w = one / (h[6] * x1 + h[7] * y1 + h[8])
        x, y = w * x1, w * y1
        u, v = h[0] * x + h[1] * y + h[2] * w, h[3] * x + h[4] * y + h[5] * w
        du, dv = u - x2, v - y2
        weight = _cauchy_weight(du * du + dv * dv, reach, softness)
        _put(equations, 2 * start, outer(one, zero, zero - u, x, y, w), du, weight)
        _put(equations, 2 * start + WIDTH, outer(zero, one, zero - v, x, y, w), dv, weight)


@inlined
def _sum_normal(equations: Floats, count: int, normal: Floats) -> None:
    length = equations.shape[1]
    for i in range(10):
        for j in range(min(i + 1, 9)):
            products = splat(0.0)
            for at in range(0, count, WIDTH):
                left, right = load(equations, i * length, at), load(equations, j * length, at)
                products = products + left * right
            normal[9 * i + j] = total(products)
            if i < 9:
                normal[9 * j + i] = normal[9 * i + j]


@inlined
def _solve(normal: Floats) -> Matrix:
    """Gauss-Jordan on columns. Positive definite equations need no pivoting."""
    for i in range(9):
        pivots, inverse = read(normal, 9 * i), 1 / normal[10 * i]
        for row in range(9, i, -1):
            factor = normal[9 * row + i] * inverse
            for j, value in enumerate(plus(read(normal, 9 * row), -factor, pivots)):
                normal[9 * row + j] = value
            normal[9 * row + i] = factor
    return read(normal, int64(81))


@kernel
def gauss_newton(
    points: Floats,
    epipolar: bool,
    reaches: Floats,
    softness: float,
    equations: Floats,
    normal: Floats,
    model: Floats,
) -> None:
    """Improve an F (if `epipolar`) or an H in place, by one reweighted step for each reach.

    Matches within the reach count, with Cauchy's weight at a scale of `softness` reaches.
    """
    for step in range(len(reaches)):
        m = read(model, int64(0))
        if epipolar:
            _linearise_sampson(equations, points, m, reaches[step], softness)
        else:
            _linearise_transfer(equations, points, m, reaches[step], softness)
        _sum_normal(equations, points.shape[1] * (2 - epipolar), normal)
        size, c = normal[0] + normal[40] + normal[80], cofactors(m)
        # A stiff equation keeps the step along the surface det F = 0.
        stiffness = 1e3 * size / dot(c, c) if epipolar else 0.0
        for i in range(9):
            for j in range(9):
                normal[9 * i + j] += stiffness * c[i] * c[j]
            normal[81 + i] += stiffness * c[i] * dot(m, c) / 3
            normal[10 * i] += 1e-9 * size  # damped, because the scale is free
        m = plus(m, -1.0, _solve(normal))
        for _ in range(4 * epipolar):  # Newton's method, back onto that surface
            c = cofactors(m)
            m = plus(m, -dot(m, c) / (3 * dot(c, c)), c)
        length = math.sqrt(dot(m, m))
        if math.isnan(length):  # no match was within reach
            return
        for i in range(9):
            model[i] = m[i] / length
