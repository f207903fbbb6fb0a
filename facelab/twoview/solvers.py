"""Kernels that make a model: from a minimal sample, or from an earlier model and all matches.

`points` is (4, n), the rows x1, y1, x2, y2, normalised. A model is a matrix in reading order. The
callers supply the scratch arrays, because allocation is slow to compile.
"""

import math

from facelab.arrays import Floats, Ints
from facelab.kernels import inlined, kernel

SCRATCH_SHAPE = (14, 10)
# Rows of the scratch array. The first nine hold a system of equations.
_A, _B, _COFACTORS, _MODEL, _ROW = range(9, 14)


@inlined
def _null_space(work: Floats, equations: int) -> None:
    """Put two solutions of the homogeneous system into rows _A and _B, or the only one into _A.

    Gauss-Jordan, pivoting on columns, because any entry of F or H can be zero.
    """
    used = 0
    for row in range(equations):
        pivot, largest = -1, 1e-11
        for column in range(9):
            if abs(work[row, column]) > largest:
                pivot, largest = column, abs(work[row, column])
        work[row, 9] = pivot
        if pivot < 0:
            continue
        used |= 1 << pivot
        inverse = 1 / work[row, pivot]
        for column in range(9):
            work[row, column] *= inverse
        for other in range(equations):
            if other != row:
                factor = work[other, pivot]
                for column in range(9):
                    work[other, column] -= factor * work[row, column]
    solution = _A
    for free in range(9):
        if solution <= _B and not used >> free & 1:
            for column in range(9):
                work[solution, column] = column == free
            for row in range(equations):
                if work[row, 9] >= 0:
                    work[solution, int(work[row, 9])] = -work[row, free]
            solution += 1


@inlined
def _dot(work: Floats, first: int, second: int) -> float:
    total = 0.0
    for column in range(9):
        total += work[first, column] * work[second, column]
    return total


@inlined
def _determinant(work: Floats, row: int) -> float:
    """Also leaves the cofactors, which are the determinant's gradient, in row _COFACTORS."""
    for i in range(3):
        near, far = (i + 1) % 3 * 3, (i + 2) % 3 * 3
        for j in range(3):
            left, right = (j + 1) % 3, (j + 2) % 3
            work[_COFACTORS, 3 * i + j] = (
                work[row, near + left] * work[row, far + right]
                - work[row, near + right] * work[row, far + left]
            )
    return _dot(work, row, _COFACTORS) / 3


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
def _is_oriented(work: Floats, points: Floats, samples: Ints, trial: int) -> bool:
    """Whether the sample can lie in front of both cameras of the F in row _MODEL.

    Then e2 × x2 and F x1 point the same way for every match (Chum, Werner and Matas, 2004).
    """
    _determinant(work, _MODEL)
    ex = ey = ez = largest = 0.0
    for j in range(3):  # every column of cofactors is a multiple of the epipole e2
        x, y, z = work[_COFACTORS, j], work[_COFACTORS, 3 + j], work[_COFACTORS, 6 + j]
        if x * x + y * y + z * z > largest:
            ex, ey, ez, largest = x, y, z, x * x + y * y + z * z
    agreeing = 0
    for k in range(7):
        i = samples[trial, k]
        a = work[_MODEL, 0] * points[0, i] + work[_MODEL, 1] * points[1, i] + work[_MODEL, 2]
        b = work[_MODEL, 3] * points[0, i] + work[_MODEL, 4] * points[1, i] + work[_MODEL, 5]
        agreeing += a * (ey - ez * points[3, i]) + b * (ez * points[2, i] - ex) > 0
    return largest > 0 and agreeing % 7 == 0


@kernel
def seven_point(points: Floats, samples: Ints, work: Floats, models: Floats, origins: Ints) -> int:
    """Store up to three F of rank 2 for each sample, with its index, and return their number."""
    count = 0
    for trial in range(len(samples)):
        for k in range(7):
            i = samples[trial, k]
            for row in range(3):
                factor = points[2 + row, i] if row < 2 else 1.0
                work[k, 3 * row] = factor * points[0, i]
                work[k, 3 * row + 1] = factor * points[1, i]
                work[k, 3 * row + 2] = factor
        _null_space(work, samples.shape[1])
        # det(A + x B) = c0 + c1 x + c2 x² + c3 x³
        c0, c1 = _determinant(work, _A), _dot(work, _B, _COFACTORS)
        c3, c2 = _determinant(work, _B), _dot(work, _A, _COFACTORS)
        base, added = _A, _B
        if abs(c0) > abs(c3):  # or a root near infinity would be lost
            base, added, c0, c1, c2, c3 = _B, _A, c3, c2, c1, c0
        found, roots = 1, (0.0, 0.0, 0.0)
        if abs(c3) > 1e-14:
            found, roots = _cubic_roots(c2 / c3, c1 / c3, c0 / c3)
        for root in range(found):
            for column in range(9):
                work[_MODEL, column] = work[base, column] + roots[root] * work[added, column]
            if _is_oriented(work, points, samples, trial):
                for column in range(9):
                    models[count, column] = work[_MODEL, column]
                origins[count] = trial
                count += 1
    return count


@inlined
def _transfer_row(
    work: Floats, row: int, axis: int, x: float, y: float, w: float, target: float
) -> None:
    """The coefficients of H in (H p)[axis] − target (H p)[2], for p = (x, y, w)."""
    for block in range(3):
        factor = -target if block == 2 else 1.0 * (block == axis)
        work[row, 3 * block] = factor * x
        work[row, 3 * block + 1] = factor * y
        work[row, 3 * block + 2] = factor * w


@kernel
def four_point(points: Floats, samples: Ints, work: Floats, models: Floats, origins: Ints) -> int:
    """Store the H of each sample that a plane could give, with its index; return their number."""
    count = 0
    for trial in range(len(samples)):
        turns = 0  # a view of a plane keeps the sense of every triangle, or reverses them all
        for k in range(4):
            a, b, c = samples[trial, k], samples[trial, (k + 1) % 4], samples[trial, (k + 2) % 4]
            areas = 1.0
            for x in (0, 2):
                left = (points[x, b] - points[x, a]) * (points[x + 1, c] - points[x + 1, a])
                right = (points[x, c] - points[x, a]) * (points[x + 1, b] - points[x + 1, a])
                areas *= left - right
            turns += (areas > 1e-12) - (areas < -1e-12)
        if abs(turns) < 4:
            continue
        for row in range(8):
            i, axis = samples[trial, row // 2], row % 2
            _transfer_row(work, row, axis, points[0, i], points[1, i], 1.0, points[2 + axis, i])
        _null_space(work, 2 * samples.shape[1])
        for column in range(9):
            models[count, column] = work[_A, column]
        origins[count] = trial
        count += 1
    return count


@inlined
def _add_equation(work: Floats, row: int, residual: float, weight: float) -> None:
    """Add a residual, whose gradient is in `row`, to the normal equations."""
    work[row, 9] = residual
    for i in range(9):
        factor = weight * work[row, i]
        for j in range(i, 10):
            work[i, j] += factor * work[row, j]


@inlined
def _weight(square: float, reach: float, softness: float) -> float:
    """Cauchy's weight, cut off at `reach`."""
    return 1 / (1 + square / (softness * reach) ** 2)


@inlined
def _add_sampson(work: Floats, points: Floats, model: Floats, reach: float, soft: float) -> None:
    for i in range(points.shape[1]):
        x1, y1, x2, y2 = points[0, i], points[1, i], points[2, i], points[3, i]
        a2, b2 = model[0] * x1 + model[1] * y1 + model[2], model[3] * x1 + model[4] * y1 + model[5]
        a1, b1 = model[0] * x2 + model[3] * y2 + model[6], model[1] * x2 + model[4] * y2 + model[7]
        error = a2 * x2 + b2 * y2 + model[6] * x1 + model[7] * y1 + model[8]
        norm = a1 * a1 + b1 * b1 + a2 * a2 + b2 * b2
        if error * error < reach * reach * norm:
            t = error / norm
            for row in range(3):
                p, line = (x2, a2) if row == 0 else (y2, b2) if row == 1 else (1.0, 0.0)
                work[_ROW, 3 * row] = (p - t * line) * x1 - t * p * a1
                work[_ROW, 3 * row + 1] = (p - t * line) * y1 - t * p * b1
                work[_ROW, 3 * row + 2] = p - t * line
            _add_equation(work, _ROW, error, _weight(error * t, reach, soft) / norm)


@inlined
def _add_transfer(work: Floats, points: Floats, model: Floats, reach: float, soft: float) -> None:
    for i in range(points.shape[1]):
        w = 1 / (model[6] * points[0, i] + model[7] * points[1, i] + model[8])
        x, y = w * points[0, i], w * points[1, i]
        u, v = (
            model[0] * x + model[1] * y + model[2] * w,
            model[3] * x + model[4] * y + model[5] * w,
        )
        square = (u - points[2, i]) ** 2 + (v - points[3, i]) ** 2
        if square < reach * reach:
            for axis in range(2):
                mapped = v if axis else u
                _transfer_row(work, _ROW, axis, x, y, w, mapped)
                _add_equation(
                    work, _ROW, mapped - points[2 + axis, i], _weight(square, reach, soft)
                )


@inlined
def _solve(work: Floats) -> None:
    """Solve the normal equations, given by their upper triangle, into column 9."""
    for i in range(9):
        for below in range(i + 1, 9):
            factor = work[i, below] / work[i, i]
            for j in range(below, 10):
                work[below, j] -= factor * work[i, j]
    for i in range(8, -1, -1):
        for j in range(i + 1, 9):
            work[i, 9] -= work[i, j] * work[j, 9]
        work[i, 9] /= work[i, i]


@kernel
def gauss_newton(
    points: Floats, epipolar: bool, reaches: Floats, softness: float, work: Floats, model: Floats
) -> None:
    """Improve an F (if `epipolar`) or an H in place, by one reweighted step for each reach."""
    for step in range(len(reaches)):
        for i in range(9):
            work[_MODEL, i] = model[i]
            for j in range(10):
                work[i, j] = 0
        if epipolar:
            _add_sampson(work, points, model, reaches[step], softness)
        else:
            _add_transfer(work, points, model, reaches[step], softness)
        size = work[0, 0] + work[4, 4] + work[8, 8]
        if not size > 0:
            return
        if epipolar:  # a stiff equation keeps the step along the surface det F = 0
            determinant = _determinant(work, _MODEL)
            stiffness = 1e3 * size / _dot(work, _COFACTORS, _COFACTORS)
            _add_equation(work, _COFACTORS, determinant, stiffness)
        for i in range(9):
            work[i, i] += 1e-9 * size  # the model's scale is free, so the equations are singular
        _solve(work)
        for i in range(9):
            work[_MODEL, i] -= work[i, 9]
        for _ in range(4 * epipolar):  # Newton's method, back onto that surface
            excess = _determinant(work, _MODEL) / _dot(work, _COFACTORS, _COFACTORS)
            for i in range(9):
                work[_MODEL, i] -= excess * work[_COFACTORS, i]
        length = math.sqrt(_dot(work, _MODEL, _MODEL))
        if not length > 0:
            return
        for i in range(9):
            model[i] = work[_MODEL, i] / length
