"""Explicit vectors for kernels: 64 bytes of an array, handled as one value.

LLVM maps them to whatever registers the processor has. Unlike a loop left to the vectoriser, they are
always vectorised and need no `fastmath`, so a sum is added up in the same order wherever it is inlined.
In a kernel, `+ - * / <` work lane by lane, and a scalar operand is copied to every lane. The body of
each function says in NumPy what it computes; the code registered above it is what a kernel runs.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

from wayfold.kernels import kernel

type Lanes = NDArray[Any]

BYTES = 64
_INT = ir.IntType(32)
_ROOT_HALF = int(np.sqrt(0.5).view(np.int64))
_TWO_TO_52 = int(np.float64(2**52).view(np.int64))

# Kernels that allocate nothing can do without reference counts, which threads would fight over.
lean = kernel(_nrt=False)
inlined = kernel(_nrt=False, forceinline=True)


def aligned(count: int, dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = count * np.dtype(dtype).itemsize
    raw = np.zeros(size + BYTES, np.uint8)
    start = -raw.ctypes.data % BYTES
    return raw[start : start + size].view(dtype)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int | None = None) -> None:
        self.dtype, self.count = dtype, count or BYTES * 8 // dtype.bitwidth
        super().__init__(f"Lanes({dtype}, {self.count})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.count))


def _repeat(builder: Any, value: Any, count: int) -> Any:
    single = builder.insert_element(ir.VectorType(value.type, count)(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(single, single, ir.VectorType(_INT, count)(None))


def _lanewise[F: Callable[..., Any]](
    emit: Callable[..., Any], result: Callable[[_Vector], Any] = lambda v: v
) -> Callable[[F], F]:
    """Compile a function of vectors and scalars as `emit(builder, *vectors)`."""

    def vector_among(arguments: Any) -> Any:
        return next((a for a in arguments if isinstance(a, _Vector) and a.dtype != types.boolean), None)

    def typer(a: Any, b: Any = None, c: Any = None) -> Any:
        vector = vector_among((a, b, c))
        return result(vector) if vector else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = vector_among(signature.args)
        vectors = [
            value
            if isinstance(given, _Vector)
            else _repeat(builder, context.cast(builder, value, given, vector.dtype), vector.count)
            for given, value in zip(signature.args, values, strict=True)
        ]
        return emit(builder, *vectors)

    def register(function: F) -> F:
        type_callable(function)(lambda _: typer)
        lower_builtin(function, _Vector, types.VarArg(types.Any))(lower)
        lower_builtin(function, types.Number, _Vector)(lower)
        return function

    return register


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    vector = values[0].type
    suffix = f"v{vector.count}{vector.element.intrinsic_name}"
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(get_or_insert_function(builder.module, signature, f"llvm.{name}.{suffix}"), values)


def _less(builder: Any, a: Any, b: Any) -> Any:
    whole = isinstance(a.type.element, ir.IntType)
    return builder.icmp_signed("<", a, b) if whole else builder.fcmp_ordered("<", a, b)


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_less(builder, a, b), a, b)


def _fold(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, vector: Any) -> Any:
        count = half = vector.type.count
        while half := half // 2:
            partners = ir.VectorType(_INT, count)([lane ^ half for lane in range(count)])
            vector = combine(builder, vector, builder.shuffle_vector(vector, vector, partners))
        return builder.extract_element(vector, _INT(0))

    return emit


def _at_most(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", a, b), ir.IntType(a.type.count))
    return builder.zext(bits, ir.IntType(64))


def _split(builder: Any, x: Any) -> tuple[Any, Any]:
    """Only AVX-512 can shift 64-bit lanes with their sign, or convert them to floats, so this does neither."""
    whole = ir.VectorType(ir.IntType(64), x.type.count)
    bits = builder.bitcast(x, whole)
    shifted = builder.sub(bits, whole(_ROOT_HALF))
    rest = builder.sub(bits, builder.and_(shifted, whole(-1 << 52)))
    # The power plus 2048, as the last bits of the float 2**52.
    raised = builder.xor(builder.lshr(shifted, whole(52)), whole(_TWO_TO_52 + 2048))
    return builder.fsub(builder.bitcast(raised, x.type), x.type(2.0**52 + 2048)), builder.bitcast(
        rest, x.type
    )


_lanewise(ir.IRBuilder.fadd)(operator.add)
_lanewise(ir.IRBuilder.fsub)(operator.sub)
_lanewise(ir.IRBuilder.fmul)(operator.mul)
_lanewise(ir.IRBuilder.fdiv)(operator.truediv)
_lanewise(_less, lambda v: _Vector(types.boolean, v.count))(operator.lt)


@_lanewise(lambda builder, a, b, c: _call(builder, "fmuladd", a.type, a, b, c))
def multiply_add(a: Lanes, b: Lanes | float, c: Lanes | float) -> Lanes:
    return a * b + c


@_lanewise(lambda builder, a: _call(builder, "sqrt", a.type, a))
def root(a: Lanes) -> Lanes:
    return np.sqrt(a)


@_lanewise(_lesser)
def minimum(a: Lanes, b: Lanes | float) -> Lanes:
    return np.where(a < b, a, b)


@_lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
def maximum(a: Lanes, b: Lanes | float) -> Lanes:
    return np.where(a > b, a, b)


@_lanewise(ir.IRBuilder.select)
def where(mask: Lanes, a: Lanes, b: Lanes | float) -> Lanes:
    return np.where(mask, a, b)


@_lanewise(_fold(ir.IRBuilder.fadd), lambda v: v.dtype)
def total(a: Lanes) -> float:
    return float(a.sum())


@_lanewise(_fold(_lesser), lambda v: v.dtype)
def least(a: Lanes) -> float:
    return float(a.min())


@_lanewise(_at_most, lambda _: types.int64)
def at_most(a: Lanes, limit: float) -> int:
    """The lanes that are at most `limit`, as the bits of a number."""
    return sum(1 << lane for lane in np.flatnonzero(a <= limit).tolist())


@_lanewise(lambda builder, x: _split(builder, x)[0])
def exponent(x: Lanes) -> Lanes:
    """The k for which float64 x / 2**k lies between sqrt(1/2) and sqrt(2). It is finite for x = 0."""
    return ((x.view(np.int64) - _ROOT_HALF) >> 52).astype(np.float64)


@_lanewise(lambda builder, x: _split(builder, x)[1])
def mantissa(x: Lanes) -> Lanes:
    """x / 2**exponent(x)."""
    return (x.view(np.int64) - (exponent(x).astype(np.int64) << 52)).view(np.float64)


def lowest_bit(bits: int) -> int:
    """The first lane in a result of `at_most` that is not 0."""
    return (bits & -bits).bit_length() - 1


def zeros(like: NDArray[Any]) -> Lanes:
    """Zeros with the element type of an array."""
    return np.zeros(BYTES // like.itemsize, like.dtype)


def load(array: NDArray[Any], index: int) -> Lanes:
    """Vector number `index` of a contiguous array, unchecked."""
    return array.reshape(-1, BYTES // array.itemsize)[index, :].copy()


def store(array: NDArray[Any], index: int, value: Lanes) -> None:
    """Overwrite vector number `index` of a contiguous array, unchecked."""
    array.reshape(-1, BYTES // array.itemsize)[index] = value


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = signature.args[0]
    data = context.make_array(array)(context, builder, values[0]).data
    vector = context.get_value_type(_Vector(array.dtype))
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, vector.as_pointer()), [index])


def _lower_store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.store(values[2], _address(context, builder, signature, values), align=1)
    return context.get_dummy_value()


type_callable(lowest_bit)(lambda _: lambda bits: bits)
lower_builtin(lowest_bit, types.Integer)(lambda _, builder, __, bits: builder.cttz(*bits, ir.IntType(1)(0)))
type_callable(zeros)(lambda _: lambda like: _Vector(like.dtype))
type_callable(load)(lambda _: lambda array, index: _Vector(array.dtype))
type_callable(store)(lambda _: lambda array, index, value: types.none)
lower_builtin(zeros, types.Array)(
    lambda context, _, signature, __: context.get_value_type(signature.return_type)(None)
)
lower_builtin(load, types.Array, types.Integer)(
    lambda context, builder, *call: builder.load(_address(context, builder, *call), align=1)
)
lower_builtin(store, types.Array, types.Integer, _Vector)(_lower_store)
