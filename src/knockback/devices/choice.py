"""Which device to work on, and what to tell a user whose machine lacks something."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from knockback.errors import UserError

if TYPE_CHECKING:
    import torch

DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


def kind_of(device: str) -> str:
    """`cpu` or `cuda`, for a setting that may also be `auto`."""
    if device == "auto":
        return _best()
    if device == "cuda" and (problem := gpu_problem()):
        raise UserError(f"{problem} Or choose the device cpu.")
    return device


@cache
def _best() -> str:
    if (problem := gpu_problem()) and _has_gpu():
        print(f"knockback: training on the CPU. {problem}", file=sys.stderr)
    return "cpu" if problem else "cuda"


@cache
def gpu_problem() -> str | None:
    """Why no GPU can be used, and what to do about it. Where there is none, this needs no PyTorch."""
    if not _has_gpu():
        return "No NVIDIA GPU with a driver was found. Check that nvidia-smi shows one, and CUDA_VISIBLE_DEVICES."
    import torch

    if not torch.version.cuda:
        return f"PyTorch {torch.__version__} was built without CUDA. Install a CUDA build, as pytorch.org describes."
    if not torch.cuda.is_available():
        return f"PyTorch cannot use the GPU. Update NVIDIA's driver to one for CUDA {torch.version.cuda}."
    install = f"Run: pip install 'knockback[cuda{torch.version.cuda.partition('.')[0]}]'."
    if not find_spec("numba_cuda"):
        return f"The GPU needs numba-cuda. {install}"
    try:
        from numba import cuda
    except (ImportError, AttributeError) as error:  # the second is what it raises under NumPy 2.5
        return f"numba-cuda does not load ({error}). {install}"
    return None if cuda.is_available() else f"numba-cuda does not find CUDA's compiler. {install}"


def _has_gpu() -> bool:
    try:
        driver, count = ctypes.CDLL(DRIVER), ctypes.c_int()
    except OSError:
        return False
    return driver.cuInit(0) == 0 and driver.cuDeviceGetCount(ctypes.byref(count)) == 0 and count.value > 0


def open_device(device: str, index: int | None = None) -> "torch.device":
    """A process uses one GPU: that of some number, or else PyTorch's current one."""
    import torch

    if kind_of(device) == "cpu":
        return torch.device("cpu")
    if index is not None:
        if index >= (count := torch.cuda.device_count()):
            raise UserError(f"There is no GPU {index}: this machine shows {count}. Start one process for each GPU.")
        torch.cuda.set_device(index)
    from numba import cuda

    cuda.select_device(index := torch.cuda.current_device())
    return torch.device("cuda", index)


@contextmanager
def enough_memory(advice: str) -> Iterator[None]:
    """Say in one line that the GPU has too little."""
    import torch

    try:
        yield
    except torch.OutOfMemoryError:
        raise MemoryError(f"The GPU is out of memory. {advice}, or stop other programs that use it.") from None
