"""The part of the state observation that every duel has: oneself and the opponent, in one's own frame.

Values are scaled to lie mostly within -1 and 1. The scales are fixed, so an agent needs no running statistics.
Fields whose names begin with `other_` or `aim_` are about the opponent, and can be hidden while it is off screen.
"""

import math

from knockback.engine.aiming import ATTACK_REACH, HIT_MARGIN, body_distance, line_is_clear
from knockback.engine.angles import arctangent, direction_of, heading, in_frame, wrapped
from knockback.engine.body import EYE_HEIGHT, HALF_WIDTH, eyes_above, eyes_of, velocity_of
from knockback.engine.geometry import Vec, add, clamp, cross, dot, flat_length, load, sub
from knockback.engine.view import FIELD_OF_VIEW, HURT_TICKS, SWING_TICKS, View, offset_to_other
from knockback.engine.world import World
from knockback.jit import Record, compiled, compiled_apart, f32

SPEED = 0.4  # blocks a tick that read as 1
NEAR = 4.0  # blocks
AIM = 30.0  # degrees
TARGET_RADIUS, CHEST = HALF_WIDTH + HIT_MARGIN, 1.3  # blocks
DEGREES = 180 / math.pi
PING = 200.0  # milliseconds


class DuelState(Record):
    speed_ahead: f32
    speed_left: f32
    speed_up: f32
    pitch: f32
    on_ground: f32
    sprinting: f32
    sprint_fresh: f32
    hurt: f32
    swing: f32
    miss_cooldown: f32
    ping: f32
    other_seen: f32
    other_ahead: f32
    other_left: f32
    other_up: f32
    other_distance: f32
    other_reach: f32
    aim_yaw: f32
    aim_pitch: f32
    aim_reach: f32
    other_speed_ahead: f32
    other_speed_left: f32
    other_speed_up: f32
    other_aim: f32
    other_on_ground: f32
    other_sprinting: f32
    other_hurt: f32
    other_swing: f32


@compiled
def observe_duel(view: View, world: World, ahead: Vec, state: DuelState) -> None:
    """`ahead` is the heading of the player's yaw."""
    body, other = view.body, view.other
    speed = in_frame(velocity_of(body), ahead)
    state.speed_left, state.speed_up, state.speed_ahead = _scaled_speed(speed)
    state.pitch, state.on_ground, state.sprinting = body.pitch * (1 / 90), body.on_ground, body.sprinting
    state.sprint_fresh, state.miss_cooldown = view.sprint_fresh, view.miss_cooldown > 0
    state.hurt, state.swing = view.hurt * (1 / HURT_TICKS), view.swing * (1 / SWING_TICKS)
    state.ping = view.ping * (1 / PING)

    state.other_seen = not view.blinkered or _sees_other(view, world)
    apart = offset_to_other(view)
    offset, distance = in_frame(apart, ahead), flat_length(apart)
    inverse = 1.0 / max(distance, 1e-6)
    state.other_ahead, state.other_left = offset.z * inverse, offset.x * inverse
    state.other_up, state.other_distance = clamp(offset.y * 0.5, -3.0, 3.0), min(distance * (1 / NEAR), 3.0)
    gap = Vec(max(abs(apart.x) - TARGET_RADIUS, 0.0), 0.0, max(abs(apart.z) - TARGET_RADIUS, 0.0))
    state.other_reach = clamp(flat_length(gap) - ATTACK_REACH, -2.0, 2.0)
    bearing = arctangent(-offset.x, offset.z)
    state.aim_yaw = clamp(bearing * (1 / AIM), -2.0, 2.0)
    state.aim_pitch = clamp(((EYE_HEIGHT - CHEST - offset.y) * inverse * DEGREES - body.pitch) * (1 / AIM), -2.0, 2.0)
    state.aim_reach = _aim_reach(view) if distance < ATTACK_REACH + 2.0 else 1.0
    state.other_aim = clamp(wrapped(body.yaw + bearing + 180.0 - other.yaw) * (1 / AIM), -3.0, 3.0)
    state.other_speed_left, state.other_speed_up, state.other_speed_ahead = _scaled_speed(
        in_frame(load(other.motion), ahead)
    )
    state.other_on_ground, state.other_sprinting = other.goal.on_ground, other.sprinting
    state.other_hurt, state.other_swing = other.hurt * (1 / HURT_TICKS), other.swing * (1 / SWING_TICKS)


@compiled
def _aim_reach(view: View) -> float:
    """By how many blocks a click would fall short now, from -1 to 1; 1 if the crosshair is off the opponent."""
    sight = direction_of(view.body.yaw, view.body.pitch)
    return clamp(body_distance(load(view.other.position), eyes_of(view.body), sight) - ATTACK_REACH, -1.0, 1.0)


@compiled_apart
def is_on_screen(view: View, world: World, point: Vec) -> bool:
    """Whether a point shows in a square frame: inside the field of view, and behind no block."""
    eyes, sight, flat = eyes_of(view.body), direction_of(view.body.yaw, view.body.pitch), heading(view.body.yaw)
    offset, right = sub(point, eyes), Vec(-flat.z, 0.0, flat.x)
    aside = max(abs(dot(offset, right)), abs(dot(offset, cross(sight, right))))
    return arctangent(aside, dot(offset, sight)) < FIELD_OF_VIEW / 2 * view.zoom and line_is_clear(world, eyes, point)


@compiled_apart
def _sees_other(view: View, world: World) -> bool:
    feet = load(view.other.position)
    return is_on_screen(view, world, eyes_above(feet)) or is_on_screen(view, world, add(feet, Vec(0.0, 0.5, 0.0)))


@compiled
def _scaled_speed(speed: Vec) -> Vec:
    return Vec(speed.x * (1 / SPEED), speed.y * (1 / SPEED), speed.z * (1 / SPEED))
