"""Angles in degrees, and the game's own sine table. Yaw 0 faces +z and 90 faces -x; positive pitch looks down."""

import math

import numpy as np

from knockback.engine.geometry import Vec, flat_length
from knockback.jit import compiled, f32, f64, u64

RADIANS_PER_DEGREE = f32(0.017453292)
_ENTRIES_PER_RADIAN = f32(10430.378)
_QUARTER_TURN = f32(16384)

# The game's 65,536 entries would crowd out the CPU's cache and overflow a GPU's constant memory. The angle-sum rule
# over two short tables gives every entry to the bit.
_COARSE, _FINE = (np.array([(math.sin(a), math.cos(a)) for a in np.arange(256) * math.tau / n]) for n in (256, 65536))


@compiled
def table_entry(index: int) -> f32:
    coarse, fine = u64((index >> 8) & 255), u64(index & 255)
    return f32(_COARSE[coarse, 0] * _FINE[fine, 1] + _COARSE[coarse, 1] * _FINE[fine, 0])


@compiled
def sin_cos(radians: f32) -> tuple[f32, f32]:
    entries = f32(radians) * _ENTRIES_PER_RADIAN
    return table_entry(int(entries)), table_entry(int(entries + _QUARTER_TURN))


@compiled
def heading(yaw: f32) -> Vec:
    """The horizontal unit vector of a yaw."""
    sin, cos = sin_cos(f32(yaw) * RADIANS_PER_DEGREE)
    return Vec(-f64(sin), 0.0, f64(cos))


@compiled
def direction_of(yaw: f32, pitch: f32) -> Vec:
    ahead = heading(yaw)
    sin, cos = sin_cos(f32(pitch) * RADIANS_PER_DEGREE)
    return Vec(ahead.x * cos, -f64(sin), ahead.z * cos)


@compiled
def in_frame(offset: Vec, ahead: Vec) -> Vec:
    """An offset as someone with that heading sees it: x to their left, y up and z ahead."""
    return Vec(offset.x * ahead.z - offset.z * ahead.x, offset.y, offset.x * ahead.x + offset.z * ahead.z)


@compiled
def from_frame(forward: float, left: float, ahead: Vec) -> Vec:
    """The level offset that lies so far in front, and so far to the left, of someone with that heading."""
    return Vec(ahead.x * forward + ahead.z * left, 0.0, ahead.z * forward - ahead.x * left)


@compiled
def arctangent(y: float, x: float) -> float:
    """`atan2` in degrees, within 0.001. A polynomial is faster than the library's, and the same on every device."""
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y), 1e-30)
    square = ratio * ratio
    angle = ratio * (57.28810 + square * (-18.92477 + square * (10.32132 + square * (-4.877762 + square * 1.193763))))
    angle = 90.0 - angle if abs(y) > abs(x) else angle
    angle = 180.0 - angle if x < 0.0 else angle
    return math.copysign(angle, y)


@compiled
def yaw_towards(offset: Vec) -> float:
    return arctangent(-offset.x, offset.z)


@compiled
def pitch_towards(offset: Vec) -> float:
    return arctangent(-offset.y, flat_length(offset))


@compiled
def wrapped(degrees: float) -> float:
    """The same direction, from -180 to 180."""
    return degrees - 360.0 * math.floor(degrees * (1 / 360) + 0.5)
