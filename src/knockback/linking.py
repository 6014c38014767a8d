"""Numba pipelines for a few entry points that call hundreds of small helpers.

Numba optimises and assembles every function together with all that it calls, so a helper ten calls deep is built ten
times. Here a helper is only translated, once, and an entry point alone is linked, optimised and assembled. This leans
on Numba's internals, which is why the package names the Numba versions that it works with.
"""

import gc
import hashlib
import inspect
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from llvmlite.binding import Linkage
from numba.core import typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.funcdesc import default_mangler
from numba.core.targetconfig import ConfigStack
from numba.core.types.functions import BaseFunction


class _Library(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _link_needed(self, module: Any) -> None:
        """Link in every library that this one calls, however indirectly."""
        needed, waiting = dict[Any, None](), list(self._linking_libraries)
        while waiting:
            if (library := waiting.pop()) not in needed:
                needed[library] = None
                waiting += library._linking_libraries if isinstance(library, _Library) else []
        ours = [library._final_module.clone() for library in needed if isinstance(library, _Library)]
        while len(ours) > 1:  # in pairs, since each link reads through all of its destination
            first, second, *ours = ours
            first.link_in(second)
            ours.append(first)
        for part in ours:
            module.link_in(part)
        for library in needed:  # of these, only what is called by now is taken
            if not isinstance(library, _Library):
                module.link_in(library._get_module_for_linking(), preserve=True)


class _NoEngine:
    def set_env(self, name: str, environment: Any) -> None:
        """A helper has no machine code of its own whose Python environment could be set."""


class _HelperLibrary(_Library):
    def finalize(self) -> None:
        _relink(self._final_module, {Linkage.external}, Linkage.weak_odr)
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For a caller that Numba's own pipeline compiles."""
        module = self._final_module.clone()
        self._link_needed(module)
        return module

    @property
    def codegen(self) -> Any:
        return _NoEngine() if self._finalized else self._codegen


class _EntryLibrary(_Library):
    def finalize(self) -> None:
        self._link_needed(self._final_module)
        self._linking_libraries.clear()
        # LLVM may then drop what is inlined everywhere, and arguments that are not used. A merely internal
        # function would keep its symbol, and other code would be linked to that changed version.
        _relink(self._final_module, {Linkage.weak_odr, Linkage.linkonce_odr}, Linkage.private)
        super().finalize()

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


def _relink(module: Any, old: set[Linkage], new: Linkage) -> None:
    for function in module.functions:
        if not function.is_declaration and function.linkage in old:
            function.linkage = new


def short_symbol(name: str, arguments: Sequence[Any], **tags: Any) -> str:
    """Numba would spell out every field of every record, which runs to a hundred kilobytes."""
    digest = hashlib.sha256(" ".join(map(str, arguments)).encode()).hexdigest()[:16]
    return str(default_mangler(f"{name}_{digest}", (), **tags))


_resolve_call, _known_calls = BaseFunction.get_call_type, dict[Any, Any]()


def _recall_call(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
    """Numba would type a call at each mention, and compile the function anew for callers with different options."""
    flags = ConfigStack.top_or_none()
    if keywords or flags is None:
        return _resolve_call(function, context, arguments, keywords)
    call = id(function), context, tuple(arguments), flags.nrt, flags.error_model, repr(flags.fastmath)
    if call not in _known_calls:
        signature = _resolve_call(function, context, arguments, keywords)
        _known_calls[call] = function, signature, function.get_impl_key(signature)
    _, signature, implementation = _known_calls[call]
    function._impl_keys[signature.args] = implementation
    return signature


@contextmanager
def replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


@contextmanager
def in_haste() -> Iterator[None]:
    """For the time of one compilation, so that other users of Numba in the process meet it unchanged."""
    with ExitStack() as stack:
        stack.enter_context(replaced(BaseFunction, "get_call_type", _recall_call))
        if gc.isenabled():  # it would walk the compiler's millions of objects again and again
            gc.disable()
            stack.callback(gc.enable)
            if not gc.get_freeze_count():  # this makes them all old, so that they are not walked at once after all
                stack.callback(gc.unfreeze)
                stack.callback(gc.freeze)
        yield


class _Pipeline(Compiler):
    library_class: type[_Library]

    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        context.mangler = short_symbol
        self.state.library = self.library_class(context.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        needless = {typed_passes.NopythonRewrites}  # of expressions that allocate arrays
        if not any(map(inspect.iscode, self.state.func_id.code.co_consts)):
            needless.add(untyped_passes.InlineClosureLikes)
        (manager,) = super().define_pipelines()
        manager.passes = [step for step in manager.passes if step[0] not in needless]

        def run_pass(index: int, step: Any, state: Any) -> None:
            """Numba's own would first spell out the arguments' types, for listeners."""
            step.analysis = manager._analysis
            step.run_pass(state)

        manager._runPass = run_pass
        return [manager]


class Helper(_Pipeline):
    library_class = _HelperLibrary

    def compile_extra(self, function: Any) -> Any:
        result = super().compile_extra(function)
        if not self.state.flags.forceinline:
            result.library.get_function(result.fndesc.mangled_name).add_function_attribute("noinline")
        return result


class Entry(_Pipeline):
    library_class = _EntryLibrary

    def compile_extra(self, function: Any) -> Any:
        with in_haste():
            return super().compile_extra(function)
