"""Eight numbers that compiled code handles as one, with the processor's vector instructions.

Arithmetic, comparisons, `min`, `max` and `abs` work on lanes, and a plain number among them stands for eight of itself.
So one function serves eight faces or pixels at once on a CPU, and one a thread on a GPU. Lanes hold float32, int32 or
truths, and are read and written as `array[eight_from(start)]`.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Annotated, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, lower_cast, models, register_model

from knockback.jit import f32, i32

LANES = 8
LANE_NUMBERS = np.arange(LANES, dtype=np.int32)
Floats = Annotated[list[f32], LANES]  # fields of records
Words = Annotated[list[i32], LANES]

_FLAGS = ("contract", "nsz", "reassoc")  # a lane that is masked out later may well hold an infinity
_INDEX = ir.IntType(32)
_ELEMENTS = {types.float32: ir.FloatType(), types.int32: ir.IntType(32), types.boolean: ir.IntType(1)}


class _Lanes(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"lanes({element})")


class _Run(types.Type):
    """The index of some neighbours in an array."""


_RUN = _Run("run")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _vector(_ELEMENTS[kind.element])))
register_model(_Run)(lambda manager, kind: models.PrimitiveModel(manager, kind, cgutils.intp_t))


def _vector(element: Any, count: int = LANES) -> Any:
    return ir.VectorType(element, count)


def _element(kind: Any) -> Any:
    if isinstance(kind, _Lanes):
        return kind.element
    return {types.Float: types.float32, types.Boolean: types.boolean}.get(type(kind), types.int32)


def _like(element: Any, *kinds: Any) -> Any:
    """Lanes if any of `kinds` is, and otherwise a plain number."""
    return _Lanes(element) if any(isinstance(kind, _Lanes) for kind in kinds) else element


def _common(*kinds: Any) -> Any:
    elements = [*map(_element, kinds)]
    return types.float32 if types.float32 in elements else elements[0]


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, _vector(_INDEX, len(order))(order))


@lower_cast(types.Number, _Lanes)
def _repeat(context: Any, builder: Any, source: Any, kind: Any, value: Any) -> Any:
    number = context.cast(builder, value, source, kind.element)
    return _shuffled(builder, builder.insert_element(_vector(number.type)(None), number, _INDEX(0)), [0] * LANES)


def _typed(function: Any, signature_for: Callable[..., Any]) -> None:
    @infer_global(function)
    class Template(AbstractTemplate):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            return signature_for(*arguments) if any(isinstance(kind, _Lanes | _Run) for kind in arguments) else None


def _define(function: Any, emit: Callable[..., Any], result: Any = None) -> None:
    """Have a built-in function take lanes. `emit` gets a builder, whether the lanes hold floats, and the operands."""

    def signature_for(*kinds: Any) -> Any:
        return _Lanes(result or _common(*kinds))(*[_Lanes(_common(*kinds))] * len(kinds))

    _typed(function, signature_for)

    @lower_builtin(function, _Lanes, types.VarArg(_Lanes))
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, signature.args[0].element == types.float32, *values)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, real, a, b: getattr(builder, "f" * real + name)(a, b, flags=_FLAGS * real)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, real, a, b: (
        builder.fcmp_ordered(symbol, a, b, flags=_FLAGS) if real else builder.icmp_signed(symbol, a, b)
    )


def _extreme(symbol: str) -> Callable[..., Any]:
    return lambda builder, real, *values: reduce(
        lambda a, b: builder.select(_comparison(symbol)(builder, real, a, b), a, b), values
    )


def _magnitude(builder: Any, real: bool, value: Any) -> Any:
    words = _vector(_INDEX)
    return builder.bitcast(builder.and_(builder.bitcast(value, words), words([2**31 - 1] * LANES)), value.type)


for _name in ("add", "sub", "mul", "and_", "or_"):
    _define(getattr(operator, _name), _arithmetic(_name))
for _name, _instruction in {"truediv": "div", "lshift": "shl", "rshift": "ashr"}.items():
    _define(getattr(operator, _name), _arithmetic(_instruction))
for _name, _symbol in {"lt": "<", "gt": ">", "ne": "!="}.items():
    _define(getattr(operator, _name), _comparison(_symbol), types.boolean)
_define(min, _extreme("<"))
_define(max, _extreme(">"))
_define(abs, _magnitude)
_typed(operator.getitem, lambda array, index: _Lanes(_element(array.dtype))(array, index))
_typed(operator.setitem, lambda array, run, value: types.none(array, run, _Lanes(_element(array.dtype))))


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> Any:
    """To `count` neighbours in a flat array of 32-bit numbers."""
    if (kind.ndim, kind.layout, kind.dtype.bitwidth) != (1, "C", 32):
        raise TypeError(f"Lanes cannot index {kind}.")
    array, last = context.make_array(kind)(context, builder, array), builder.add(index, index.type(count - 1))
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, last, array.nitems)
    pointer = builder.gep(array.data, [index])
    return builder.bitcast(pointer, _vector(context.get_value_type(kind.dtype), count).as_pointer())


@lower_builtin(operator.getitem, types.Array, _Run)
def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_pointer(context, builder, signature.args[0], values[0], values[1], LANES), align=4)


@lower_builtin(operator.setitem, types.Array, _Run, _Lanes)
def _store(context: Any, builder: Any, signature: Any, values: Any) -> None:
    # Unfenced, a choice between new lanes and the old ones becomes a masked store, which takes AMD's cores 20 cycles.
    floats = _vector(ir.FloatType())
    fence = builder.module.declare_intrinsic(
        f"llvm.arithmetic.fence.v{LANES}f32", (), ir.FunctionType(floats, [floats])
    )
    lanes = builder.bitcast(builder.call(fence, [builder.bitcast(values[2], floats)]), values[2].type)
    builder.store(lanes, _pointer(context, builder, signature.args[0], values[0], values[1], LANES), align=4)


@intrinsic
def eight_from(typing: Any, start: Any) -> Any:
    return _RUN(types.intp), lambda context, builder, signature, values: values[0]


@intrinsic
def store_halves(typing: Any, array: Any, first: Any, second: Any, lanes: Any) -> Any:
    """Put the first four lanes at one place in an array, and the rest at another."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for start, index in ((0, values[1]), (LANES // 2, values[2])):
            half = _shuffled(builder, values[3], [*range(start, start + LANES // 2)])
            builder.store(half, _pointer(context, builder, array, values[0], index, LANES // 2), align=4)

    return types.none(array, types.intp, types.intp, lanes), emit


@intrinsic
def lowest_bit(typing: Any, mask: Any) -> Any:
    """The number of the lowest bit that is set."""
    return mask(mask), lambda context, builder, signature, values: builder.cttz(values[0], cgutils.true_bit)


@intrinsic
def prefetch(typing: Any, record: Any) -> Any:
    """Start fetching a record into the cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = builder.bitcast(values[0], cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [start.type, _INDEX, _INDEX, _INDEX])
        for offset in range(0, record.size, 64):
            arguments = builder.gep(start, [_INDEX(offset)]), _INDEX(0), _INDEX(3), _INDEX(1)  # to read, soon, as data
            builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", (), kind), arguments)

    return types.none(record), emit


# The rest take plain numbers as well.


@intrinsic
def mask_of(typing: Any, truths: Any) -> Any:
    """A bit for each lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(getattr(values[0].type, "count", 1))), ir.IntType(64))

    return types.int64(truths), emit


@intrinsic
def where(typing: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    kind = _like(_common(chosen, otherwise), condition, chosen, otherwise)
    return kind(condition, kind, kind), lambda context, builder, signature, values: builder.select(*values)


def _conversion(source: Any, result: Any, instruction: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(values[0], context.get_value_type(signature.return_type))

    return intrinsic(lambda typing, value: (_like(result, value)(_like(source, value)), emit))


whole = _conversion(types.float32, types.int32, "fptosi")  # rounds towards zero
real = _conversion(types.int32, types.float32, "sitofp")
bits_of = _conversion(types.float32, types.int32, "bitcast")
