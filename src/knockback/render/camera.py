"""The camera, and the projected space that faces are drawn in.

A projected point (x, y, z) lies z blocks ahead of the eye, and shows at column x / z and row y / z.
"""

import math
from typing import NamedTuple

from knockback.engine.angles import RADIANS_PER_DEGREE, direction_of, heading, sin_cos
from knockback.engine.body import eyes_of
from knockback.engine.geometry import Vec, add, cross, dot, scale, sub
from knockback.engine.view import FIELD_OF_VIEW, HURT_TICKS, View
from knockback.jit import compiled, f32

HURT_ROLL = 14.0  # degrees


class Axes(NamedTuple):
    """Where the unit vectors of one space lie in another."""

    x: Vec
    y: Vec
    z: Vec


class Camera(NamedTuple):
    eye: Vec
    right: Vec
    down: Vec
    ahead: Vec
    focal: float  # pixels
    width: int
    height: int


@compiled
def single(vector: Vec) -> Vec:
    return Vec(f32(vector.x), f32(vector.y), f32(vector.z))


@compiled
def through(axes: Axes, vector: Vec) -> Vec:
    return add(add(scale(axes.x, vector.x), scale(axes.y, vector.y)), scale(axes.z, vector.z))


@compiled
def turned(a: Vec, b: Vec, radians: float) -> tuple[Vec, Vec]:
    """Two perpendicular vectors, turned together in their plane from the first towards the second."""
    sin, cos = sin_cos(f32(radians))
    return add(scale(a, cos), scale(b, sin)), sub(scale(b, cos), scale(a, sin))


@compiled
def focal_length(height: int, zoom: float) -> float:
    sin, cos = sin_cos(f32(FIELD_OF_VIEW / 2 * zoom * RADIANS_PER_DEGREE))
    return height / 2 * cos / sin


@compiled
def camera_of(view: View, width: int, height: int) -> Camera:
    """The player's own eyes. A hit makes the view tilt for a moment, as it does in the game."""
    ahead, flat = direction_of(view.body.yaw, view.body.pitch), heading(view.body.yaw)
    right = Vec(-flat.z, 0.0, flat.x)
    pain = view.hurt / HURT_TICKS
    roll = sin_cos(f32(pain * pain * pain * pain * math.pi))[0] * HURT_ROLL * RADIANS_PER_DEGREE
    right, down = turned(right, cross(ahead, right), roll)
    return Camera(eyes_of(view.body), right, down, ahead, focal_length(height, view.zoom), width, height)


@compiled
def project(camera: Camera, offset: Vec) -> Vec:
    """Take a direction, or an offset from the eye, into projected space."""
    z = dot(offset, camera.ahead)
    x = dot(offset, camera.right) * camera.focal + z * (camera.width - 1) / 2
    return single(Vec(x, dot(offset, camera.down) * camera.focal + z * (camera.height - 1) / 2, z))


@compiled
def projected(camera: Camera, axes: Axes) -> Axes:
    return Axes(project(camera, axes.x), project(camera, axes.y), project(camera, axes.z))


@compiled
def world_axes() -> Axes:
    return Axes(Vec(1.0, 0.0, 0.0), Vec(0.0, 1.0, 0.0), Vec(0.0, 0.0, 1.0))
