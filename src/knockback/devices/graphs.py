"""CUDA graphs: a function's hundreds of small kernels are recorded once, and from then on launched as one."""

import gc
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor

from knockback.devices.trees import leaves, mapped
from knockback.errors import UserError

Result = TypeVar("Result")


def graphed(function: Callable[..., Result], wanted: bool) -> Callable[..., Result]:
    return Graphed(function) if wanted else function


class Graphed(Generic[Result]):
    """A function that has a graph for each set of tensor shapes and of other arguments that it is called with.

    The function may not wait for the GPU, or copy to it. Whatever it reads besides its arguments must be changed only
    in place, and its Python side effects happen only twice. The next call overwrites the tensors that it returns.
    """

    def __init__(self, function: Callable[..., Result]) -> None:
        self._function = function
        self._inputs, self._graphs = dict[Any, Any](), dict[Any, tuple[torch.cuda.CUDAGraph, Result]]()

    def __call__(self, *arguments: Any) -> Result:
        key = mapped(lambda leaf: (leaf.shape, leaf.dtype) if isinstance(leaf, Tensor) else leaf, arguments)
        warm = key in self._inputs
        inputs = self._inputs[key] = copied(arguments, self._inputs.get(key))
        if not warm:
            return self._warm_up(inputs)
        if key not in self._graphs:
            self._graphs[key] = self._capture(inputs)
        graph, result = self._graphs[key]
        graph.replay()
        return result

    def _warm_up(self, inputs: tuple[Any, ...]) -> Result:
        """The first call is a plain one, on the stream of the capture. It compiles kernels and sets libraries up."""
        side, usual = _side_stream(), torch.cuda.current_stream()
        side.wait_stream(usual)
        with torch.cuda.stream(side), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*capturable=True")  # an optimiser's, for a step outside a graph
            result = self._function(*inputs)
        usual.wait_stream(side)
        return result

    def _capture(self, inputs: tuple[Any, ...]) -> tuple[torch.cuda.CUDAGraph, Result]:
        gc.collect()  # freeing an old graph would spoil the capture
        graph = torch.cuda.CUDAGraph()
        for leaf in leaves(inputs):
            if isinstance(leaf, torch.Generator):  # each replay then follows its seed, and draws new numbers
                graph.register_generator_state(leaf)
        try:
            with torch.cuda.graph(graph, stream=_side_stream(), capture_error_mode="thread_local"):
                return graph, self._function(*inputs)
        except torch.OutOfMemoryError:
            raise
        except (RuntimeError, UserError) as error:  # the second, if it arose in a user's network
            cause = str(error.__context__ or error).partition("\n")[0]
            raise UserError(f"A CUDA graph could not be captured ({cause}). Train with --no-graphs.") from error


def copied(tree: Any, into: Any = None) -> Any:
    """Copy the tensors among some tuples into those of an earlier copy, where a graph expects them, or into new."""
    if into is None:
        return mapped(lambda leaf: leaf.clone() if isinstance(leaf, Tensor) else leaf, tree)
    for source, target in zip(leaves(tree), leaves(into), strict=True):
        if isinstance(source, Tensor):
            target.copy_(source)
    return into


@cache
def _side_stream() -> torch.cuda.Stream:
    return torch.cuda.Stream()
