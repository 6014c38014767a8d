"""A player's body. Its box is the real state, and its position is the box's bottom centre."""

from knockback.engine.geometry import Box, StoredVec, Vec, load, store
from knockback.jit import Record, compiled, f32, f64, i8, i16

HALF_WIDTH = f64(f32(0.6) / f32(2))
HEIGHT = f64(f32(1.8))
EYE_HEIGHT = f64(f32(1.62))
AIR_ACCELERATION = f32(0.02)


class Body(Record):
    low: StoredVec
    high: StoredVec
    velocity: StoredVec  # blocks a tick
    yaw: f32  # never wrapped, as in the game
    pitch: f32
    air_acceleration: f32
    sprint_ticks: i16  # until the sprint lapses
    jump_timer: i8
    double_tap_timer: i8
    on_ground: bool
    hit_wall: bool
    sprinting: bool
    held_forward: bool  # in the tick before
    near_odd: bool  # False spares the search for ice, ladders and liquids
    floating: bool  # in water or on a ladder, where falls do not count


@compiled
def box_at(feet: Vec) -> Box:
    return Box(
        Vec(feet.x - HALF_WIDTH, feet.y, feet.z - HALF_WIDTH),
        Vec(feet.x + HALF_WIDTH, feet.y + HEIGHT, feet.z + HALF_WIDTH),
    )


@compiled
def box_of(body: Body) -> Box:
    return Box(load(body.low), load(body.high))


@compiled
def set_box(body: Body, box: Box) -> None:
    store(body.low, box.low)
    store(body.high, box.high)


@compiled
def position_of(body: Body) -> Vec:
    return Vec((body.low.x + body.high.x) / 2, body.low.y, (body.low.z + body.high.z) / 2)


@compiled
def eyes_above(feet: Vec) -> Vec:
    return Vec(feet.x, feet.y + EYE_HEIGHT, feet.z)


@compiled
def eyes_of(body: Body) -> Vec:
    return eyes_above(position_of(body))


@compiled
def velocity_of(body: Body) -> Vec:
    return load(body.velocity)


@compiled
def set_velocity(body: Body, velocity: Vec) -> None:
    store(body.velocity, velocity)


@compiled
def scale_flat_velocity(body: Body, factor: float) -> None:
    body.velocity.x *= factor
    body.velocity.z *= factor


@compiled
def place(body: Body, feet: Vec, yaw: float, pitch: float) -> None:
    """Put a body somewhere, at rest, as a teleport does."""
    set_box(body, box_at(feet))
    set_velocity(body, Vec(0.0, 0.0, 0.0))
    body.yaw, body.pitch = yaw, pitch
    body.air_acceleration = AIR_ACCELERATION
    body.on_ground, body.near_odd = False, True
