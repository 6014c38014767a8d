"""The processes that `torchrun` starts for one run, and what they say to one another. Nothing is ever pickled."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, distributed

from knockback.envs.cpu import usable_cores


@dataclass(frozen=True)
class Ranks:
    """This process among them. All must make the same calls in the same order. Alone, each call costs nothing."""

    index: int = 0
    count: int = 1
    local_index: int | None = None  # on this machine
    local_count: int = 1

    @property
    def cores(self) -> int:
        """This rank's share of its machine's."""
        return max(usable_cores() // self.local_count, 1)

    def total(self, tensor: Tensor) -> Tensor:
        """Add up all ranks' tensors, in place."""
        if self.count > 1:
            with _in_touch():
                distributed.all_reduce(tensor, group=self._gpus if tensor.is_cuda else None)
        return tensor

    def mean(self, tensor: Tensor) -> Tensor:
        return self.total(tensor).div_(self.count) if self.count > 1 else tensor

    def from_first(self, data: bytes = b"") -> bytes:
        """The first rank's bytes, on every rank."""
        if self.count == 1:
            return data
        with _in_touch():
            distributed.broadcast(size := torch.tensor(len(data)), 0)
            buffer = bytearray(int(size)) if self.index else bytearray(data)
            if buffer:
                distributed.broadcast(torch.frombuffer(buffer, dtype=torch.uint8), 0)
        return bytes(buffer)

    @cached_property
    def _gpus(self) -> Any:
        return distributed.new_group(backend="nccl")


ALONE = Ranks()


@contextmanager
def joined() -> Iterator[Ranks]:
    """Meet the other ranks, if the environment names any. Gloo carries what is on the CPU, and NCCL the rest."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield ALONE
        return
    # An optimiser imports this. If a group exists by then, it keeps it alive, and its threads can abort Python's exit.
    import torch.distributed.nn.functional  # noqa: F401

    distributed.init_process_group("gloo")
    local = int(os.environ.get("LOCAL_RANK", 0)), int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    try:
        yield Ranks(distributed.get_rank(), distributed.get_world_size(), *local)
    finally:
        distributed.destroy_process_group()


@contextmanager
def _in_touch() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        cause = str(error).partition("\n")[0].rpartition("] ")[2].partition(". ")[0]
        raise ConnectionError(
            f"Another rank has stopped ({cause}). If the run had begun, go on with `knockback resume`."
        ) from None
