"""The messages of environments.proto, and arrays in and out of them."""

import math
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from knockback.errors import UserError
from knockback.jit import Array

try:
    import grpc

    import_module("grpc_tools")  # it compiles the .proto, so no generated code can fall out of step
except ModuleNotFoundError:
    raise UserError("This needs gRPC. In Knockback's folder, run: pip install '.[remote]'") from None

PROTO = Path(__file__).with_name("environments.proto")
_compiled: Any = grpc.protos_and_services("knockback/live/remote/environments.proto")
messages, services = _compiled
TYPES = tuple(map(np.dtype, ("<f4", "<i4", "u1")))  # by Tensor.Type
MAX_AXES = 8


def pack(tensor: Any, array: Array) -> None:
    """Fill in a tensor where it lies in its message, which spares copying it there."""
    tensor.type = 0 if array.dtype.kind == "f" else 2 if array.dtype in (bool, np.uint8) else 1
    tensor.shape.extend(array.shape)
    tensor.data = array.astype(TYPES[tensor.type], copy=False).tobytes()


def unpack(tensor: Any) -> Array:
    """A read-only array."""
    shape, data = tuple(tensor.shape), tensor.data
    if not 0 <= tensor.type < len(TYPES) or len(shape) > MAX_AXES:
        raise UserError(f"A tensor needs one of the listed types, and at most {MAX_AXES} axes.")
    try:
        return np.frombuffer(data, TYPES[tensor.type]).reshape(shape)
    except ValueError:
        needed = math.prod(shape) * TYPES[tensor.type].itemsize
        raise UserError(f"A tensor of shape {shape} has {len(data)} bytes, but needs {needed}.") from None
