"""Launching Numba's CUDA kernels on PyTorch's memory and streams, so that a CUDA graph can hold both's work."""

import hashlib
import warnings
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
import torch
from numba import cuda
from torch import Tensor

from knockback.envs.cuda_linking import compiling
from knockback.sources import digest_of


def device_array(memory: Tensor, dtype: Any, shape: tuple[int, ...], strides: tuple[int, ...] | None = None) -> Any:
    """Numba's view of the memory at which a tensor begins. Strides count bytes; without them it is contiguous."""
    described = {"version": 3, "data": (memory.data_ptr(), False), "typestr": dtype, "shape": shape, "strides": strides}
    return cuda.from_cuda_array_interface(described, owner=memory, sync=False)


def array_of(tensor: Tensor, records: Any = None) -> Any:
    """Numba's view of a contiguous tensor. With `records`, each row of its last axis is one record of that dtype."""
    if records is not None:
        return device_array(tensor, records, tuple(tensor.shape[:-1]))
    return device_array(tensor, np.dtype(str(tensor.dtype).removeprefix("torch.")), tuple(tensor.shape))


class Kernel:
    """It is compiled at its first launch, or found in Numba's cache. Later arguments must be of the same types."""

    def __init__(
        self, function: Callable[..., None], sources: Iterable[Path] = (), variant: str = "", fast_math: bool = False
    ) -> None:
        """The arguments are those of `jit.kernel`."""
        files = [Path(function.__code__.co_filename), Path(__file__), *sources]
        digest = hashlib.sha256(variant.encode() + digest_of(files))
        function.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:16]}"
        self._function, self._fast_math, self._code = function, fast_math, None

    def launch(self, blocks: int, threads: int, *arguments: Any) -> None:
        """On PyTorch's current stream. With no blocks, it is only compiled."""
        code = self._code or _compiled(self._function, tuple(map(numba.typeof, arguments)), self._fast_math)
        self._code = code
        if not blocks:
            return
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*Grid size")  # a small batch is the caller's choice
            configured = code[blocks, threads, _stream(torch.cuda.current_stream().cuda_stream)]
        configured(*arguments)


@cache
def _compiled(function: Callable[..., None], signature: tuple[Any, ...], fast_math: bool) -> Any:
    with compiling():  # there is nothing to link it with, and link-time optimisation would compile it twice
        return cuda.jit(signature, fastmath=fast_math, cache=True, lto=False)(function)


@cache
def _stream(handle: int) -> Any:
    return handle and cuda.external_stream(handle)
