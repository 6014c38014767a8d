"""The six sides of a box, in the order -x, +x, -y, +y, -z, +z: how each is textured and lit."""

import numpy as np

from knockback.engine.geometry import Vec
from knockback.jit import compiled, f32

NORMAL, RIGHT, DOWN = range(3)  # right and down are a texture's axes, as seen from outside
SIDE_VECTORS = np.array(
    [
        [(-1, 0, 0), (0, 0, 1), (0, -1, 0)],
        [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
        [(0, -1, 0), (1, 0, 0), (0, 0, -1)],
        [(0, 1, 0), (1, 0, 0), (0, 0, 1)],
        [(0, 0, -1), (-1, 0, 0), (0, -1, 0)],
        [(0, 0, 1), (1, 0, 0), (0, -1, 0)],
    ],
    np.float32,
)
TOP, NORTH_SOUTH, EAST_WEST, BOTTOM = f32(1.0), f32(0.8), f32(0.6), f32(0.5)


@compiled
def side_vector(side: int, which: int) -> Vec:
    return Vec(SIDE_VECTORS[side, which, 0], SIDE_VECTORS[side, which, 1], SIDE_VECTORS[side, which, 2])


@compiled
def brightness(normal: Vec) -> float:
    """The game's face brightness, blended for a face that is tilted."""
    x, y, z = normal.x * normal.x, normal.y * normal.y, normal.z * normal.z
    return (x * EAST_WEST + y * (TOP if normal.y > 0 else BOTTOM) + z * NORTH_SOUTH) / (x + y + z)
