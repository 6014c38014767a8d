"""Vectors and boxes. +x is east, +y up and +z south; lengths are in blocks."""

import math
from typing import NamedTuple

from knockback.jit import Record, compiled, f64

X, Y, Z = range(3)


class Vec(NamedTuple):
    x: f64
    y: f64
    z: f64


class StoredVec(Record):
    """A vector inside a record, where it can change."""

    x: f64
    y: f64
    z: f64


class Box(NamedTuple):
    low: Vec
    high: Vec


@compiled
def load(field: StoredVec) -> Vec:
    return Vec(field.x, field.y, field.z)


@compiled
def store(field: StoredVec, value: Vec) -> None:
    field.x, field.y, field.z = value


@compiled
def add(a: Vec, b: Vec) -> Vec:
    return Vec(a.x + b.x, a.y + b.y, a.z + b.z)


@compiled
def sub(a: Vec, b: Vec) -> Vec:
    return Vec(a.x - b.x, a.y - b.y, a.z - b.z)


@compiled
def scale(a: Vec, factor: float) -> Vec:
    return Vec(a.x * factor, a.y * factor, a.z * factor)


@compiled
def dot(a: Vec, b: Vec) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@compiled
def cross(a: Vec, b: Vec) -> Vec:
    return Vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@compiled
def length(a: Vec) -> float:
    return math.sqrt(dot(a, a))


@compiled
def flat_length(a: Vec) -> float:
    """The length seen from above."""
    return math.sqrt(a.x * a.x + a.z * a.z)


@compiled
def along(axis: int, distance: float) -> Vec:
    return Vec(distance if axis == X else 0.0, distance if axis == Y else 0.0, distance if axis == Z else 0.0)


@compiled
def floor(value: float) -> int:
    return int(math.floor(value))  # noqa: RUF046 (on a GPU it is a float)


@compiled
def ceil(value: float) -> int:
    return int(math.ceil(value))  # noqa: RUF046


@compiled
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@compiled
def shifted(box: Box, move: Vec) -> Box:
    return Box(add(box.low, move), add(box.high, move))


@compiled
def stretched(box: Box, move: Vec) -> Box:
    """All the space that the box sweeps on its way."""
    return Box(
        add(box.low, Vec(min(move.x, 0.0), min(move.y, 0.0), min(move.z, 0.0))),
        add(box.high, Vec(max(move.x, 0.0), max(move.y, 0.0), max(move.z, 0.0))),
    )


@compiled
def grown(box: Box, margin: Vec) -> Box:
    return Box(sub(box.low, margin), add(box.high, margin))


@compiled
def overlaps(a: Box, b: Box) -> bool:
    """Touching is not overlap."""
    ahead, behind = sub(b.low, a.high), sub(a.low, b.high)
    return max(ahead.x, ahead.y, ahead.z, behind.x, behind.y, behind.z) < 0.0


@compiled
def ray_enters(box: Box, start: Vec, direction: Vec) -> float:
    """How many lengths of `direction` along the ray it enters the box: 0 from inside, infinity for a miss."""
    enter, leave = _narrow(0.0, math.inf, box.low.x - start.x, box.high.x - start.x, direction.x)
    enter, leave = _narrow(enter, leave, box.low.y - start.y, box.high.y - start.y, direction.y)
    enter, leave = _narrow(enter, leave, box.low.z - start.z, box.high.z - start.z, direction.z)
    return enter if enter <= leave else math.inf


@compiled
def _narrow(enter: float, leave: float, low: float, high: float, direction: float) -> tuple[float, float]:
    inverse = 1.0 / (direction if direction != 0.0 else 1e-30)
    return max(enter, min(low * inverse, high * inverse)), min(leave, max(low * inverse, high * inverse))
