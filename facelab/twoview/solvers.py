"""Kernels that make models from minimal samples, one sample in each lane.

`points` is (4, n), the rows x1, y1, x2, y2, normalised. A model is a matrix in reading order. The
callers supply the scratch arrays, because allocation is slow to compile.
"""

from typing import TypeAlias

from numba import int64, uint64

from facelab.arrays import Floats, Ints
from facelab.kernels import inlined, kernel
from facelab.lanes import WIDTH, Lanes, load, splat, sqrt, store, to_bits, where
from facelab.twoview.nines import Matrix, cofactors, dot, load_matches, outer, plus

Vector: TypeAlias = tuple[float, float, float]

SAMPLED_SHAPE = (4, 7 * WIDTH)
"""The shape of `sampled`: the k-th matches of all lanes lie side by side."""
SYSTEMS_SIZE = 81 * WIDTH
"""The length of `systems`: a 9x9 matrix for each lane."""
_ROW = 9 * WIDTH


@inlined
def _load_row(systems: Floats, row: int) -> Matrix:
    s, i, w = systems, row * _ROW, WIDTH
    return (
        load(s, i, 0), load(s, i, w), load(s, i, 2 * w),
        load(s, i, 3 * w), load(s, i, 4 * w), load(s, i, 5 * w),
        load(s, i, 6 * w), load(s, i, 7 * w), load(s, i, 8 * w),
    )  # fmt: skip


@inlined
def _store_row(systems: Floats, row: int, values: Matrix) -> None:
    for column, value in enumerate(values):
        store(systems, row * _ROW + column * WIDTH, value)


@inlined
def _gather(points: Floats, samples: Ints, first: int, sampled: Floats) -> None:
    """Fill the lanes with the samples from `first` on. Spare lanes repeat the last one."""
    for lane in range(WIDTH):
        trial = uint64(min(first + lane, len(samples) - 1))
        for k in range(samples.shape[1]):
            i = uint64(samples[trial, k])
            for axis in range(4):
                sampled[axis, uint64(k * WIDTH + lane)] = points[axis, i]


@inlined
def _keep(systems: Floats, lanes: int, first: int, models: Floats, origins: Ints, at: int) -> int:
    """Append the last row of the systems whose bits are set, and return the new count."""
    for lane in range(WIDTH):
        if lanes >> lane & 1:
            for column in range(9):
                models[uint64(at), column] = systems[8 * _ROW + column * WIDTH + lane]
            origins[at] = first + lane
            at += 1
    return at


@kernel
def _null_spaces(systems: Floats, equations: int) -> None:
    """Fill the rows after each system's equations with solutions of it.

    Gram-Schmidt needs no pivots, so all lanes do the same work.
    """
    for entry in range(9 * equations, 81):
        store(systems, entry * WIDTH, splat(29 * entry * entry % 101 / 50 - 1))  # arbitrary
    for row in range(8):
        a = _load_row(systems, row)
        square = dot(a, a)
        # An equation of which nothing is left repeats the earlier ones.
        factor = where(square > 1e-20, -1.0 / square, 0.0)
        for later in range(row + 1, 9):
            b = _load_row(systems, later)
            _store_row(systems, later, plus(b, factor * dot(a, b), a))


@inlined
def _cubic_roots(a: Lanes, b: Lanes, c: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The roots of x³ + a x² + b x + c, with NaN for complex ones.

    Shifted, it is t³ - p t - q. The root furthest out is simple, so Newton's method finds it from
    beyond without branches or trigonometry, and a quadratic gives the other two.
    """
    shift = a * (1 / 3)
    p, q = a * shift - b, shift * (b - 2.0 * shift * shift) - c
    sign = where(q < 0.0, -1.0, 1.0)
    q = sign * q
    fourth = sqrt(sqrt(q))
    sixteenth = sqrt(sqrt(fourth))
    t = sqrt(where(p > 0.0, p, 0.0)) + fourth * sixteenth * sqrt(sqrt(sixteenth))  # about ∛q
    for _ in range(6):
        t = (2.0 * t * t * t + q) / (3.0 * t * t - p)
    t, gap = sign * t, sqrt(p - 0.75 * t * t)
    return t - shift, gap - 0.5 * t - shift, -0.5 * t - gap - shift


@inlined
def _oriented(f: Matrix, sampled: Floats) -> int:
    """A bit for each lane whose sample can lie in front of both cameras of `f`.

    Then e2 × x2 and F x1 point the same way for every match (Chum, Werner and Matas, 2004).
    """
    c = cofactors(f)  # each column is a multiple of the epipole e2, and so is any mixture
    ex = c[0] + 0.37 * c[1] + 0.61 * c[2]
    ey = c[3] + 0.37 * c[4] + 0.61 * c[5]
    ez = c[6] + 0.37 * c[7] + 0.61 * c[8]
    ahead = behind = -1
    for k in range(7):
        x1, y1, x2, y2 = load_matches(sampled, k * WIDTH)
        a, b = f[0] * x1 + f[1] * y1 + f[2], f[3] * x1 + f[4] * y1 + f[5]
        agreement = a * (ey - ez * y2) + b * (ez * x2 - ex)
        ahead &= to_bits(agreement > 0.0)
        behind &= to_bits(agreement < 0.0)
    return ahead | behind


@kernel
def seven_point(
    points: Floats, samples: Ints, sampled: Floats, systems: Floats, models: Floats, origins: Ints
) -> int:
    """Store up to three F of rank 2 for each sample, with its index, and return their number."""
    count: int = int64(0)  # a plain 0 would compile `_keep` twice
    one = splat(1.0)
    for first in range(0, len(samples), WIDTH):
        _gather(points, samples, first, sampled)
        for k in range(7):
            x1, y1, x2, y2 = load_matches(sampled, k * WIDTH)
            _store_row(systems, k, outer(x2, y2, one, x1, y1, one))
        _null_spaces(systems, samples.shape[1])
        a, b = _load_row(systems, int64(7)), _load_row(systems, int64(8))
        of_a, of_b = cofactors(a), cofactors(b)
        # det(A + x B) = c0 + c1 x + c2 x² + c3 x³
        c0, c1, c2, c3 = dot(a, of_a) / 3.0, dot(b, of_a), dot(a, of_b), dot(b, of_b) / 3.0
        size = dot(b, b)
        # Without c3 every mixture is singular, as when the pictures are the same.
        regular = c3 * c3 > 1e-24 * size * size * size
        in_use = (1 << min(WIDTH, len(samples) - first)) - 1
        for root in _cubic_roots(c2 / c3, c1 / c3, c0 / c3):
            model = plus(a, where(regular, root, 0.0), b)
            _store_row(systems, int64(8), model)
            count = _keep(
                systems, in_use & _oriented(model, sampled), first, models, origins, count
            )
            in_use &= to_bits(regular)
    return count


@inlined
def _could_be_planar(sampled: Floats) -> int:
    """A bit for each lane: a view of a plane keeps the sense of every triangle, or reverses all."""
    kept = turned = -1
    for k in range(4):
        ax, ay, au, av = load_matches(sampled, k * WIDTH)
        bx, by, bu, bv = load_matches(sampled, (k + 1) % 4 * WIDTH)
        cx, cy, cu, cv = load_matches(sampled, (k + 2) % 4 * WIDTH)
        area1 = (bx - ax) * (cy - ay) - (cx - ax) * (by - ay)
        area2 = (bu - au) * (cv - av) - (cu - au) * (bv - av)
        kept &= to_bits(area1 * area2 > 1e-12)
        turned &= to_bits(area1 * area2 < -1e-12)
    return kept | turned


@kernel
def four_point(
    points: Floats, samples: Ints, sampled: Floats, systems: Floats, models: Floats, origins: Ints
) -> int:
    """Store the H of each sample that a plane could give, with its index; return their number."""
    count: int = int64(0)
    zero, one = splat(0.0), splat(1.0)
    for first in range(0, len(samples), WIDTH):
        _gather(points, samples, first, sampled)
        for k in range(4):
            x1, y1, x2, y2 = load_matches(sampled, k * WIDTH)
            _store_row(systems, 2 * k, outer(one, zero, zero - x2, x1, y1, one))
            _store_row(systems, 2 * k + 1, outer(zero, one, zero - y2, x1, y1, one))
        _null_spaces(systems, 2 * samples.shape[1])
        in_use = (1 << min(WIDTH, len(samples) - first)) - 1
        count = _keep(systems, in_use & _could_be_planar(sampled), first, models, origins, count)
    return count


@inlined
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def _parallax_line(h: Floats, points: Floats, i: int) -> Vector:
    """The line through H x1 and x2, which also passes through the epipole e2."""
    x, y = points[0, i], points[1, i]
    mapped = h[0] * x + h[1] * y + h[2], h[3] * x + h[4] * y + h[5], h[6] * x + h[7] * y + h[8]
    return _cross(mapped, (points[2, i], points[3, i], 1.0))


@kernel
def plane_and_parallax(points: Floats, samples: Ints, plane: Floats, models: Floats) -> None:
    """Store F = [e2]× H for each sample of two matches off the `plane` H."""
    for trial in range(len(samples)):
        first = _parallax_line(plane, points, samples[trial, 0])
        epipole = _cross(first, _parallax_line(plane, points, samples[trial, 1]))
        for j in range(3):
            column = _cross(epipole, (plane[j], plane[3 + j], plane[6 + j]))
            models[trial, j], models[trial, 3 + j], models[trial, 6 + j] = column
