"""SIMD vectors for numba kernels: one value holds `WIDTH` lanes and works with +, *, < and so on.

numba vectorises only innermost loops, and keeps their running totals in memory. A cascade needs
the opposite: a few neighbouring windows held in registers through a long loop over features.
These types map onto LLVM's portable vectors, so they compile on any processor. Nothing here is
bounds-checked, and no operation widens its operands or reorders floating-point arithmetic.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import binding, ir
from numba import config, njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Lanes: TypeAlias = Any

_FEATURES = config.CPU_FEATURES
if _FEATURES is None:
    _FEATURES = binding.get_host_cpu_features().flatten()
WIDTH: int = 16 if "+avx512f" in _FEATURES else 8

_I32 = ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        element = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, WIDTH))


_MASK = _LanesType(types.boolean)


def _primitive(typing: Callable[..., Any]) -> Callable[..., Any]:
    """`typing` takes numba types and returns the signature and the function that emits LLVM."""
    return intrinsic(typing)  # type: ignore[no-any-return]


def _shuffle(builder: Any, first: Any, second: Any, picks: Any) -> Any:
    picks = list(picks)
    return builder.shuffle_vector(first, second, ir.VectorType(_I32, len(picks))(picks))


def _spread(context: Any, builder: Any, value: Any, kind: Any, target: _LanesType) -> Any:
    """Lanes as they are, or a scalar converted to the target's type and repeated."""
    if isinstance(kind, _LanesType):
        return value
    empty = context.get_value_type(target)(ir.Undefined)
    scalar = context.cast(builder, value, kind, target.dtype)
    return _shuffle(builder, builder.insert_element(empty, scalar, _I32(0)), empty, [0] * WIDTH)


def _pointer(context: Any, builder: Any, kind: Any, array: Any, steps: Any, vector: Any) -> Any:
    pointer = context.make_array(kind)(context, builder, array).data
    for step in steps:
        pointer = builder.gep(pointer, [step])
    return builder.bitcast(pointer, vector.as_pointer())


@njit(error_model="numpy")  # type: ignore[untyped-decorator]
def aligned(count: int, dtype: Any) -> Any:
    """As `np.empty`, but starting on a cache line, where whole vectors load and store fastest."""
    room = np.empty(count + 64, dtype)
    first = (-np.int64(room.ctypes.data) & 63) // room.itemsize
    return room[first : first + count]


@_primitive
def splat(_: Any, scalar: Any) -> Any:
    """The scalar in every lane, with its own type."""
    result = _LanesType(scalar)
    return result(scalar), lambda c, b, _, args: _spread(c, b, args[0], scalar, result)


@_primitive
def load(_: Any, array: Any, start: Any, offset: Any) -> Any:
    """The `WIDTH` elements of a contiguous array from flat index `start + offset`.

    The two parts stay apart so that a loop can hold `start` as a pointer in a register.
    """
    result = _LanesType(array.dtype)

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        vector = context.get_value_type(result)
        return builder.load(_pointer(context, builder, array, args[0], args[1:], vector), align=1)

    return result(array, types.intp, types.intp), emit


@_primitive
def store(_: Any, array: Any, start: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        pointer = _pointer(context, builder, array, args[0], args[1:2], args[2].type)
        builder.store(args[2], pointer, align=1)

    return (types.none(array, types.intp, value), emit) if array.dtype == value.dtype else None


@_primitive
def store_apart(_: Any, array: Any, even_start: Any, odd_start: Any, value: Any) -> Any:
    """Store the even lanes side by side in one place, and the odd lanes in another."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        for parity in (0, 1):
            half = _shuffle(builder, args[3], args[3], range(parity, WIDTH, 2))
            pointer = _pointer(context, builder, array, args[0], [args[1 + parity]], half.type)
            builder.store(half, pointer, align=1)

    signature = types.none(array, types.intp, types.intp, value)
    return (signature, emit) if array.dtype == value.dtype else None


@_primitive
def store_woven(_: Any, array: Any, start: Any, values: Any) -> Any:
    """Store a tuple of four vectors: lane 0 of each, then lane 1 of each, and so on."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        a, b, c, d = cgutils.unpack_tuple(builder, args[2])
        ab, cd = (_shuffle(builder, x, y, range(2 * WIDTH)) for x, y in ((a, b), (c, d)))
        woven = _shuffle(builder, ab, cd, (k % 4 * WIDTH + k // 4 for k in range(4 * WIDTH)))
        pointer = _pointer(context, builder, array, args[0], args[1:2], woven.type)
        builder.store(woven, pointer, align=1)

    signature = types.none(array, types.intp, values)
    return (signature, emit) if (len(values), values[0].dtype) == (4, array.dtype) else None


@_primitive
def add_pair(_: Any, totals: Any, row: Any, pairs: Any, index: Any) -> Any:
    """`totals[row] += pairs[index]` for contiguous (n, 2) arrays, as one short vector."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> None:
        vector = ir.VectorType(context.get_value_type(totals.dtype), 2)
        to, source = (
            builder.gep(_pointer(context, builder, kind, array, [], vector), [at])
            for kind, array, at in ((totals, *args[:2]), (pairs, *args[2:]))
        )
        total = builder.fadd(builder.load(to, align=1), builder.load(source, align=1))
        builder.store(total, to, align=1)

    signature = types.none(totals, types.intp, pairs, types.intp)
    return (signature, emit) if totals.dtype == pairs.dtype else None


@_primitive
def convert(_: Any, value: Any, dtype: Any) -> Any:
    """Each lane as another numpy type. Floats become integers by truncation."""
    source, target = value.dtype, dtype.instance_type
    widens, signed = target.bitwidth > source.bitwidth, getattr(source, "signed", True)
    instruction = {
        (False, False): ("sext" if signed else "zext") if widens else "trunc",
        (False, True): "sitofp" if signed else "uitofp",
        (True, False): "fptosi",
        (True, True): "fpext" if widens else "fptrunc",
    }[isinstance(source, types.Float), isinstance(target, types.Float)]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(args[0], context.get_value_type(signature.return_type))

    return _LanesType(target)(value, dtype), emit


@_primitive
def unsigned(_: Any, value: Any) -> Any:
    """The same bits, read as unsigned integers."""
    result = _LanesType(types.Integer.from_bitwidth(value.dtype.bitwidth, signed=False))
    return result(value), lambda c, b, _, args: args[0]


@_primitive
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """As `np.where`. Either choice may be a scalar."""
    kinds = (chosen, other)
    result = next((kind for kind in kinds if isinstance(kind, _LanesType)), _LanesType(chosen))

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        pairs = zip(args[1:], kinds, strict=True)
        return builder.select(args[0], *(_spread(context, builder, *p, result) for p in pairs))

    return result(mask, chosen, other), emit


def _llvm_function(name: str) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type, [each.type for each in args])
        full_name = f"llvm.{name}.v{WIDTH}f{signature.return_type.dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), args)

    return emit


@_primitive
def sqrt(_: Any, value: Any) -> Any:
    return value(value), _llvm_function("sqrt")


@_primitive
def multiply_add(_: Any, first: Any, second: Any, addend: Any) -> Any:
    """`first * second + addend`, in one instruction with one rounding where there is one."""
    return first(first, first, first), _llvm_function("fmuladd")


@_primitive
def lane(_: Any, value: Any, index: Any) -> Any:
    return value.dtype(value, types.intp), lambda c, b, _, args: b.extract_element(*args)


@_primitive
def permute(_: Any, value: Any, picks: Any) -> Any:
    """`value[picks % WIDTH]`. LLVM turns this pattern into one shuffle where there is one."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        result, chosen = args[0], builder.and_(args[1], args[1].type([WIDTH - 1] * WIDTH))
        for index in map(_I32, range(WIDTH)):
            element = builder.extract_element(args[0], builder.extract_element(chosen, index))
            result = builder.insert_element(result, element, index)
        return result

    return value(value, picks), emit


@_primitive
def to_bits(_: Any, mask: Any) -> Any:
    """A mask as an integer, with lane 0 in the lowest bit."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(mask), emit


@_primitive
def from_bits(_: Any, bits: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        narrow = builder.trunc(args[0], ir.IntType(WIDTH))
        return builder.bitcast(narrow, context.get_value_type(_MASK))

    return _MASK(types.int64), emit


@_primitive
def running_sum(_: Any, value: Any) -> Any:
    """As `np.cumsum`, for integer lanes."""

    def emit(context: Any, builder: Any, _: Any, args: Any) -> Any:
        total, zero = args[0], args[0].type(None)
        for shift in (1 << power for power in range(WIDTH.bit_length() - 1)):
            moved = _shuffle(builder, zero, total, range(WIDTH - shift, 2 * WIDTH - shift))
            total = builder.add(total, moved)
        return total

    return value(value), emit


def _define(operation: Any, for_integers: str, for_floats: str = "") -> None:
    """Give lanes a binary operator. A scalar operand takes the type of the lanes beside it."""
    compares = not for_integers.isidentifier()

    def typing(left: Any, right: Any) -> Any:
        kinds = {kind for kind in (left, right) if isinstance(kind, _LanesType)}
        if len(kinds) != 1:
            return None
        return _MASK if compares else kinds.pop()

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = next(kind for kind in signature.args if isinstance(kind, _LanesType))
        pairs = zip(args, signature.args, strict=True)
        values = [_spread(context, builder, *pair, kind) for pair in pairs]
        floats = isinstance(kind.dtype, types.Float)
        if compares:
            return (builder.fcmp_ordered if floats else builder.icmp_signed)(for_integers, *values)
        return getattr(builder, for_floats if floats else for_integers)(*values)

    type_callable(operation)(lambda _: typing)
    for operands in (
        (_LanesType, _LanesType),
        (_LanesType, types.Number),
        (types.Number, _LanesType),
    ):
        lower_builtin(operation, *operands)(emit)


_define(operator.add, "add", "fadd")
_define(operator.sub, "sub", "fsub")
_define(operator.mul, "mul", "fmul")
_define(operator.truediv, "sdiv", "fdiv")
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.rshift, "lshr")
_define(operator.lt, "<")
_define(operator.gt, ">")
_define(operator.ge, ">=")
_define(operator.eq, "==")
