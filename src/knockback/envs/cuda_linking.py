"""What `linking.py` does for the CPU, done for CUDA."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from numba.cuda.codegen import CUDACodeLibrary
from numba.cuda.core.callconv import BaseCallConv
from numba.cuda.cudadrv import nvvm

from knockback.linking import in_haste, replaced, short_symbol


@contextmanager
def compiling() -> Iterator[None]:
    """Compile the kernels of `cuda.py` within this."""
    with (
        in_haste(),
        replaced(CUDACodeLibrary, "modules", property(_modules)),
        replaced(BaseCallConv, "mangler", _name),
        # Numba copies a table into constant memory wherever it is used. The 64 KB of that would not hold them.
        replaced(nvvm, "ADDRSPACE_CONSTANT", nvvm.ADDRSPACE_GLOBAL),
    ):
        yield


@cache
def _modules(library: Any) -> list[Any]:
    """Numba would hand over a copy of a helper for every chain of calls that reaches it."""
    for callee in library._linking_libraries:
        for function in callee._module.functions:
            ours = "knockback" in function.name and not function.is_declaration
            if ours and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")  # or NVVM would inline even what is `compiled_apart`
    called = (module for callee in library._linking_libraries for module in callee.modules)
    return list(dict.fromkeys([library._module, *called]))


def _name(convention: Any, name: str, arguments: Any, **tags: Any) -> str:
    return short_symbol(name, arguments, **tags)
