"""Asking the CPU for memory ahead of its use. Thousands of games overflow its caches, and would each start cold."""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LINE = 64  # bytes
_READ, _SECOND_CACHE, _DATA = (cgutils.int32_t(flag) for flag in (0, 2, 1))


@intrinsic
def prefetch(typing: Any, record: Any) -> Any:
    """A record, but for its long arrays: those of missiles and edits are nearly always empty."""
    runs: list[list[int]] = []  # of bytes, each from its first to its last
    for offset in _offsets(record, 0):
        if runs and offset - runs[-1][1] < LINE:
            runs[-1][1] = offset
        else:
            runs.append([offset, offset])

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for first, last in runs:
            for offset in (*range(first, last, LINE), last):
                _ask(builder, arguments[0], cgutils.intp_t(offset))

    return types.void(record), lower


@intrinsic
def prefetch_item(typing: Any, array: Any, index: Any) -> Any:
    """One item of a contiguous array. An index out of bounds does no harm."""

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        items = context.make_array(array)(context, builder, arguments[0])
        _ask(builder, items.data, builder.mul(arguments[1], items.itemsize))

    return types.void(array, types.intp), lower


def _offsets(kind: Any, start: int) -> Iterator[int]:
    if isinstance(kind, types.Record):
        for field in kind.fields.values():
            yield from _offsets(field.type, start + field.offset)
    elif isinstance(kind, types.NestedArray) and isinstance(kind.dtype, types.Record):
        for index in range(kind.nitems if kind.nitems <= 2 else 0):
            yield from _offsets(kind.dtype, start + index * kind.dtype.size)
    else:
        yield start


def _ask(builder: Any, base: Any, offset: Any) -> None:
    address = builder.gep(builder.bitcast(base, cgutils.voidptr_t), [offset])
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, _READ, _SECOND_CACHE, _DATA])
