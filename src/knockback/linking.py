"""A Numba pipeline for functions that only other compiled functions call.

Numba optimises and assembles every function together with all that it calls, so a helper ten calls deep is built ten
times. Here a helper is only linked, and the entry point alone is optimised and assembled. This leans on Numba's
internals, which is why the package names the Numba versions that it works with.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _NoEngine:
    def set_env(self, name: str, environment: Any) -> None:
        """A helper has no machine code of its own whose Python environment could be set."""


class _LinkOnlyLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        return _NoEngine() if self._finalized else self._codegen


class LinkOnly(Compiler):
    def __init__(self, typing_context: Any, target_context: Any, library: Any, *arguments: Any) -> None:
        super().__init__(
            typing_context, target_context, _LinkOnlyLibrary(target_context.codegen(), "helper"), *arguments
        )
