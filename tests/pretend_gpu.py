"""A GPU's stand-in, beneath the package's real launching and graph code.

The CPU's tensors are its memory, and Numba's CUDA simulator runs its kernels. A graph replays recorded operations on
the very same memory and without their Python, as a real one does, and refuses those that a real one could not hold.
"""

import ctypes
import threading
from contextlib import contextmanager, nullcontext
from functools import partial
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import torch
from interpreter import Memory, instead_of, interpreted
from numba.cuda.simulator.kernel import BlockThread, FakeCUDAKernel
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from knockback.devices import batch, cuda_frames, cuda_games, graphs, launching
from knockback.envs import cuda as drivers
from knockback.render import painting
from knockback.training import trainer

CPU = torch.device("cpu")
# These wait for the GPU, have a shape that depends on the data, or copy from the CPU.
UNCAPTURABLE = {"_local_scalar_dense", "is_nonzero", "equal", "nonzero", "masked_select", "lift_fresh", "_unique2"}

for name in ("draw_setup", "draw_bundle", "finish_bundles"):
    instead_of(getattr(painting, name), getattr(drivers, f"_{name}"))


class Graph(TorchDispatchMode):
    capturing, replays = None, 0

    def __init__(self):
        super().__init__()
        self.steps, self.generators, self.fresh = [], [], True

    def register_generator_state(self, generator):
        self.generators.append(generator)

    def __torch_dispatch__(self, operation, types, arguments=(), keywords=None):
        name, keywords = operation.overloadpacket.__name__, keywords or {}
        masks = name.startswith("index") and any(
            getattr(i, "dtype", 0) == torch.bool for i in tree_leaves(arguments[1])
        )
        if name in UNCAPTURABLE or masks:
            raise RuntimeError(f"{name} is not permitted when a stream is capturing")
        assert torch.Tag.nondeterministic_seeded not in operation.tags or self.generators
        given = tree_map_only(torch.Tensor, torch.Tensor.detach, (arguments, keywords))
        result = operation(*arguments, **keywords)
        if not (operation.is_view or torch.Tag.inplace_view in operation.tags or name.startswith("_record_function")):
            self.steps.append(
                partial(_again, operation, *given, tree_map_only(torch.Tensor, torch.Tensor.detach, result))
            )
        return result

    def replay(self):
        """Unlike a real capture, this one has done the work of the first replay."""
        Graph.replays += 1
        with torch.no_grad():
            for step in () if self.fresh else self.steps:
                step()
        self.fresh = False


def _again(operation, arguments, keywords, results):
    for old, new in zip(tree_leaves(results), tree_leaves(operation(*arguments, **keywords)), strict=True):
        if isinstance(old, torch.Tensor) and old.data_ptr() != new.data_ptr():
            old.copy_(new)


@contextmanager
def _capture(graph, **_):
    Graph.capturing = graph
    try:
        with graph:
            yield
    finally:
        Graph.capturing = None


def _device_array(described, owner, sync):
    assert all(described["shape"]), "numba-cuda cannot launch a kernel on an empty array"
    storage, start = owner.untyped_storage(), described["data"][0]
    memory = (ctypes.c_char * (storage.data_ptr() + storage.nbytes() - start)).from_address(start)
    return Memory(np.ndarray(described["shape"], described["typestr"], memory, strides=described["strides"]), owner)


class _Kernel:
    def __init__(self, function):
        self._function = function

    def __getitem__(self, configuration):
        def launch(*arguments):
            run = partial(self._run, configuration[:2], arguments)
            if Graph.capturing:
                Graph.capturing.steps.append(run)
            run()

        return launch

    def _run(self, grid, arguments):
        FakeCUDAKernel(interpreted(self._function), device=False)[grid](*arguments)


def _is_alive_after_a_while(thread):
    """The simulator would spin while it waits for its threads."""
    thread.join(0.002)
    return threading.Thread.is_alive(thread)


def pretend(monkeypatch):
    """Until the end of a test, the device `cuda` is this stand-in."""
    cuda = SimpleNamespace(jit=lambda *_, **__: _Kernel, from_cuda_array_interface=_device_array)
    for owner, values in [
        (
            launching,
            {"cuda": cuda, "numba": SimpleNamespace(typeof=type), "_compiled": launching._compiled.__wrapped__},
        ),
        (BlockThread, {"is_alive": _is_alive_after_a_while}),
        (cuda_games, {"THREADS": 2, "gc": MagicMock()}),
        (cuda_frames, {"THREADS": 2 * drivers.ROW_THREADS}),
        (graphs, {"_side_stream": MagicMock(), "gc": MagicMock()}),
        (batch, {"open_device": lambda *_: CPU}),
        (trainer, {"games_on": lambda device, simulation: cuda_games.CudaGames(simulation, device)}),
        (torch.cuda, {"current_stream": lambda: SimpleNamespace(cuda_stream=0, wait_stream=id), "stream": nullcontext}),
        (torch.cuda, {"CUDAGraph": Graph, "graph": _capture}),
    ]:
        for name, value in values.items():
            monkeypatch.setattr(owner, name, value)
