"""Compiled code, run as plain Python with Numba's kinds of numbers. The CUDA simulator runs kernels that way.

Nothing is patched: `interpreted` makes copies of functions, whose globals are copies too.
"""

import inspect
import operator
import re
from functools import cache
from types import CellType, FunctionType, ModuleType, SimpleNamespace

import numpy as np

from knockback.render import lanes


def _keeping(kind, *names):
    """Arithmetic between two numbers of a kind stays of that kind. With any other number it widens."""

    def method(operation, plain):
        return lambda a, b: kind(operation(plain(a), plain(b))) if type(b) is kind else operation(plain(a), b)

    for name in names:
        setattr(kind, f"__{name.rstrip('_')}__", method(getattr(operator, name), kind.__base__))


class Word(int):
    def __new__(cls, value):
        return super().__new__(cls, int(value) % 2**64)


class Single(float):
    def __new__(cls, value):
        return super().__new__(cls, np.float32(value))

    def __neg__(self):
        return Single(-float(self))


def _divide(a, b):
    with np.errstate(all="ignore"):
        return (Single if type(b) is Single else float)(np.float64(a) / b)


_keeping(Word, "add", "sub", "mul", "lshift", "rshift", "xor", "and_", "or_")
_keeping(Single, "add", "sub", "mul")
Single.__truediv__ = _divide


def _wrapped(value, dtype):
    """Whole numbers wrap round when they are stored."""
    if dtype.kind not in "iu":
        return value
    low = np.iinfo(dtype).min
    return (int(value) - low) % 2 ** (8 * dtype.itemsize) + low


class Memory:
    """An array or a record."""

    def __init__(self, data, owner=None):
        vars(self).update(_data=data, _owner=owner)

    def __len__(self):
        return len(self._data)

    def __getitem__(self, index):
        return interpreted(self._data[index])

    def __setitem__(self, index, value):
        dtype = self._data.dtype[index] if isinstance(index, str) else self._data.dtype
        self._data[index] = value._data if isinstance(value, Memory) else _wrapped(value, dtype)

    def __getattr__(self, name):
        if isinstance(self._data, np.void):
            return self[name]
        return getattr(self._data, name)

    __setattr__ = __setitem__


_STAND_INS = {
    id(np.float32): Single,
    id(np.float64): float,
    id(np.uint64): Word,
    **{
        id(kind): lambda value, kind=kind: _wrapped(value, np.dtype(kind))
        for kind in (np.int8, np.int16, np.int32, np.uint8, np.uint16, np.uint32)
    },
    id(lanes.mask_of): int,
    id(lanes.where): lambda condition, chosen, otherwise: chosen if condition else otherwise,
    id(lanes.whole): lambda value: int(value) if value == value else 0,
    id(lanes.real): Single,
    id(lanes.bits_of): lambda value: int(np.float32(value).view(np.int32)),
}
_namespaces = {}


def instead_of(function, other):
    _STAND_INS[id(function)] = lambda *arguments: interpreted(other)(*arguments)


def interpreted(value):
    if isinstance(value, np.ndarray | np.void):
        return Memory(value)
    if isinstance(value, np.generic):
        return {np.float32: Single, np.uint64: Word}.get(type(value), np.generic.item)(value)
    if id(value) in _STAND_INS:
        return _STAND_INS[id(value)]
    if isinstance(value, FunctionType) and value.__module__.startswith("knockback."):
        return _function(value)
    if isinstance(value, ModuleType) and value.__name__.startswith("knockback."):
        return SimpleNamespace(**{name: _STAND_INS.get(id(each), each) for name, each in vars(value).items()})
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(interpreted, value))
    return value


@cache
def _function(function):
    if (namespace := _namespaces.get(function.__module__)) is None:
        namespace = _namespaces[function.__module__] = {}
        namespace |= {name: interpreted(each) for name, each in list(function.__globals__.items())}
    cells = tuple(CellType(interpreted(cell.cell_contents)) for cell in function.__closure__ or ())
    copy = FunctionType(function.__code__, namespace, function.__name__, function.__defaults__, cells)
    first_line = inspect.linecache.getline(function.__code__.co_filename, function.__code__.co_firstlineno)
    if not (armed := re.match(r"@armed\((.*)\)", first_line)):
        return copy
    otherwise = eval(armed[1] or "None")
    return lambda record, *rest: copy(record, *rest) if "gear" in record._data.dtype.names else otherwise
