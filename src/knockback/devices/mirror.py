"""Copies of NumPy's arrays in a device's memory. Records have no tensor type, so each copy is a tensor of bytes."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from knockback.devices.launching import device_array
from knockback.jit import Array


class Mirror:
    """A *part* is any view of an array that it holds, such as a field or a slice, and stands for the same bytes."""

    def __init__(self, device: torch.device) -> None:
        self.device, self._copies = device, list[tuple[Array, Tensor]]()

    def add(self, array: Array, used: int | None = None) -> None:
        """Only its first `used` items are read, and the rest are zeros. A CPU gives those no memory."""
        self._copies.append((array, torch.zeros(array.nbytes, dtype=torch.uint8, device=self.device)))
        self.send(array[:used])

    def send(self, part: Array) -> None:
        if part.size:
            self.bytes_of(part).copy_(torch.from_numpy(_bytes(part)))

    def fetch(self, part: Array) -> None:
        _bytes(part)[...] = self.bytes_of(part).cpu().numpy()

    def bytes_of(self, part: Array) -> Tensor:
        """The copy of a part, with the bytes of each item as a further axis."""
        for array, memory in self._copies:
            if 0 <= (offset := part.ctypes.data - array.ctypes.data) < array.nbytes:
                return memory.as_strided((*part.shape, part.itemsize), (*part.strides, 1), offset)
        raise LookupError("This is no part of an array that the mirror holds.")

    def tensor(self, part: Array) -> Tensor:
        """The copy of a part that holds plain numbers."""
        return self.bytes_of(part).view(getattr(torch, part.dtype.name))[..., 0]

    def argument(self, part: Array) -> Any:
        """The copy of a part, for a kernel."""
        return device_array(self.bytes_of(part), part.dtype, part.shape, part.strides)


def _bytes(part: Array) -> Array:
    return part.view((np.void, part.itemsize))[..., None].view(np.uint8)
