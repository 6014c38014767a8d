"""Everything that compiled code needs from Numba: decorators, number types and records.

A function marked `@compiled` runs on the CPU and on a GPU. It may not allocate.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, cast, get_args, get_origin
from weakref import WeakSet

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import overload, register_jitable

from knockback.linking import Entry, Helper
from knockback.sources import digest_of

Function = TypeVar("Function", bound=Callable[..., Any])
Array = np.ndarray[Any, Any]

# Each name is both an annotation and a cast. A type checker sees the Python type that the value acts as.
if TYPE_CHECKING:
    from builtins import float as f32, float as f64  # noqa: I001
    from builtins import int as i8, int as i16, int as i32, int as u8, int as u16, int as u32, int as u64
else:
    f32, f64 = np.float32, np.float64
    i8, i16, i32 = np.int8, np.int16, np.int32
    u8, u16, u32, u64 = np.uint8, np.uint16, np.uint32, np.uint64

# Without Numba's runtime, passing an array costs no atomic reference count, and allocation is a compile error.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_LOOSE = {"arcp", "contract", "nsz", "reassoc"}
_HELPER = {**_OPTIONS, "pipeline_class": Helper}


_registered: WeakSet[Callable[..., Any]] = WeakSet()


def _register(function: Function, **options: Any) -> Function:
    _registered.add(function)
    return cast(Function, register_jitable(**options, **_HELPER)(function))


def is_compiled(function: Any) -> bool:
    return callable(function) and function in _registered


def compiled(function: Function) -> Function:
    """Compile a function into each of its callers."""
    return _register(function, forceinline=True)


def compiled_apart(function: Function) -> Function:
    """Compile a large or rarely needed function once, which keeps its callers small and quick to compile."""
    return _register(function, forceinline=False)


def compiled_loosely(function: Function) -> Function:
    """Like `compiled`, but the compiler may reorder its arithmetic and that of all it calls. Never for physics."""
    return _register(function, forceinline=True, fastmath=_LOOSE)


def compiled_if(field: str, otherwise: Any) -> Callable[[Function], Function]:
    """Like `compiled`, but where the first argument is a record without `field`, a call just gives `otherwise`."""

    def skip(*arguments: Any) -> Any:
        return otherwise

    def decorate(function: Function) -> Function:
        @overload(function, jit_options={"forceinline": True, **_HELPER}, strict=False, target="generic")
        def choose(*arguments: Any) -> Callable[..., Any]:
            return function if field in arguments[0].fields else skip

        return function

    return decorate


def pasted(function: Function) -> Function:
    """Paste a function's body into its callers: the only way in which Numba can return a tuple that holds records."""
    return _register(function, inline="always")


def kernel(function: Function, sources: Iterable[Path] = (), variant: str = "", fast_math: bool = False) -> Function:
    """Make a compiled entry point that releases the GIL and is cached on disk.

    Numba notices edits only to the entry point's own file. So the cache's name carries a hash of that file, of any
    further `sources`, and of all that they import. `variant` tells apart closures of one function. `fast_math` is for
    pictures, never for physics.
    """
    digest = hashlib.sha256(variant.encode() + digest_of([Path(function.__code__.co_filename), *sources]))
    function.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:16]}"
    entry = numba.njit(nogil=True, fastmath=fast_math, pipeline_class=Entry, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder can be written, so it compiles at every start
        entry._cache = _Cache(function)
    return cast(Function, entry)


class _Cache(FunctionCache):
    """A full disk or a damaged entry costs time, and stops nothing."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except (OSError, EOFError, UnpicklingError):
            with suppress(OSError):
                self.flush()

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().save_overload(signature, compiled)


def settled(entry: Function) -> Function:
    """A kernel whose arguments' types are looked at only when the first argument is another object than last time.

    For large records that look takes far longer than a tick. The caller must see to it that the others keep theirs.
    """
    known: tuple[Any, Any] = None, None

    def call(*arguments: Any) -> Any:
        nonlocal known
        first, code = known
        if first is not arguments[0]:
            _, code = known = arguments[0], cast(Any, entry).compile(tuple(map(numba.typeof, arguments)))
        return code(*arguments)

    call.__qualname__ = entry.__qualname__
    return cast(Function, call)


class Record:
    """Base of classes that describe a NumPy record by annotations. They are never instantiated.

    A field is a number type of this module, `bool`, another record, a named tuple of numbers, or
    `Annotated[list[T], length]` for a fixed array.
    """


def dtype_of(kind: Any, **replaced: Any) -> np.dtype[Any]:
    """The aligned dtype of a record class. A keyword gives fields of that name another type; `None` drops them."""
    if get_origin(kind) is Annotated:
        items, *shape = get_args(kind)
        return np.dtype((dtype_of(get_args(items)[0], **replaced), tuple(shape)))
    if not issubclass(kind, Record | tuple):
        return np.dtype(kind)
    fields: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        fields |= inspect.get_annotations(base, eval_str=True)
    kept = {name: replaced.get(name, field) for name, field in fields.items()}
    return np.dtype([(name, dtype_of(field, **replaced)) for name, field in kept.items() if field], align=True)


class _CompileNotice(numba.core.event.Listener):
    """Tells the user once why the first start is slow."""

    told = False

    def on_start(self, event: Any) -> None:
        if not self.told and event.data["dispatcher"].py_func.__module__.startswith("knockback."):
            self.told = True
            print("knockback: compiling for this machine; later starts use the cache.", file=sys.stderr)

    def on_end(self, event: Any) -> None:
        pass


numba.core.event.register("numba:compile", _CompileNotice())
