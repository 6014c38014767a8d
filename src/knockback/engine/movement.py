"""One tick of a player's movement, in the game's own order and precision."""

import math
from typing import NamedTuple

from knockback.engine.angles import heading, sin_cos
from knockback.engine.body import (
    AIR_ACCELERATION,
    Body,
    box_of,
    position_of,
    scale_flat_velocity,
    set_box,
    set_velocity,
    velocity_of,
)
from knockback.engine.collision import collides, guard_ledge, slide
from knockback.engine.geometry import Vec, add, clamp, scale, shifted
from knockback.engine.shapes import CLIMBABLE, LAVA, WATER
from knockback.engine.surroundings import ordinary_surroundings, soul_sand_drag, surroundings_of, touches
from knockback.engine.world import Cell, World, cell_of, is_odd, traits_at
from knockback.jit import compiled, compiled_apart, f32, f64

WALK_SPEED, SPRINT_SPEED = f32(0.1), f32(0.13000001)
SPRINT_AIR_ACCELERATION = f32(0.025999999)
SNEAK_FACTOR, ITEM_USE_FACTOR, INPUT_FACTOR = f32(0.3), f32(0.2), f32(0.98)
JUMP_SPEED, SPRINT_JUMP_BOOST = f32(0.42), f32(0.2)
GRAVITY, VERTICAL_DRAG, AIR_FRICTION = 0.08, f32(0.98), f32(0.91)
RESTING_SPEED = -GRAVITY * f64(VERTICAL_DRAG)  # the y velocity of one who stands
SLOWEST = 0.005  # a smaller velocity component becomes 0
CLIMB_LIMIT, CLIMB_SPEED = f64(f32(0.15)), 0.2
JUMP_DELAY, DOUBLE_TAP_TICKS, SPRINT_TICKS = 10, 7, 600


class Keys(NamedTuple):
    forward: int  # -1, 0 or 1
    left: int
    jump: bool
    sprint: bool
    sneak: bool


@compiled
def walk(body: Body, world: World, keys: Keys, using_item: bool, hungry: bool) -> None:
    """Move a body as its own client does."""
    factor = (SNEAK_FACTOR if keys.sneak else f32(1)) * (ITEM_USE_FACTOR if using_item else f32(1))
    forward, left = f32(keys.forward) * factor, f32(keys.left) * factor
    _update_sprint(body, forward >= 0.8, keys.sprint, hungry)
    if keys.sneak:
        _sneak(body, world, forward, left, keys.jump)
    else:
        travel(body, world, forward, left, keys.jump, False)


@compiled_apart
def _sneak(body: Body, world: World, forward: f32, left: f32, jump: bool) -> None:
    travel(body, world, forward, left, jump, True)


@compiled
def _update_sprint(body: Body, forward: bool, sprint_key: bool, hungry: bool) -> None:
    body.sprint_ticks = max(body.sprint_ticks - 1, 0)
    body.double_tap_timer = max(body.double_tap_timer - 1, 0)
    body.sprinting &= body.sprint_ticks > 0
    may_start = forward & (not body.sprinting) & (not hungry)
    tapped = may_start & body.on_ground & (not body.held_forward)
    starts = (may_start & sprint_key) | (tapped & (body.double_tap_timer > 0))
    body.sprinting |= starts
    body.sprint_ticks = SPRINT_TICKS if starts else body.sprint_ticks
    body.double_tap_timer = DOUBLE_TAP_TICKS if tapped & (not starts) else body.double_tap_timer
    body.sprinting &= forward & (not body.hit_wall) & (not hungry)
    body.held_forward = forward


@compiled
def travel(body: Body, world: World, forward: f32, left: f32, jump_held: bool, sneaking: bool) -> None:
    """Jump, steer, move and slow down. The server runs this too, with no keys, on its shadow of the velocity."""
    around = ordinary_surroundings()
    if body.near_odd:
        around = surroundings_of(world, box_of(body), position_of(body))
        set_velocity(body, add(velocity_of(body), around.current))
    body.floating = around.climbing or around.liquid == WATER
    velocity = body.velocity
    set_velocity(body, Vec(_cut_off(velocity.x), _cut_off(velocity.y), _cut_off(velocity.z)))
    body.jump_timer = max(body.jump_timer - 1, 0) if jump_held else 0
    forward, left = forward * INPUT_FACTOR, left * INPUT_FACTOR
    if around.liquid:
        _swim(body, world, forward, left, jump_held, around.liquid)
    else:
        if jump_held & body.on_ground & (body.jump_timer == 0):
            jump(body)
            body.jump_timer = JUMP_DELAY
        friction = around.slipperiness * AIR_FRICTION if body.on_ground else AIR_FRICTION
        speed = SPRINT_SPEED if body.sprinting else WALK_SPEED
        grip = speed * (f32(0.16277136) / (friction * friction * friction))
        _steer(body, forward, left, grip if body.on_ground else body.air_acceleration)
        if around.climbing:
            sink = max(velocity.y, 0.0 if sneaking else -0.15)
            set_velocity(body, Vec(_slow_climb(velocity.x), sink, _slow_climb(velocity.z)))
        wanted = velocity_of(body)
        move(body, world, guard_ledge(world, box_of(body), wanted) if sneaking and body.on_ground else wanted)
        if body.hit_wall and _is_climbable(world, cell_of(position_of(body))):
            velocity.y = CLIMB_SPEED
        velocity.y = (velocity.y - GRAVITY) * VERTICAL_DRAG
        scale_flat_velocity(body, friction)
    body.air_acceleration = SPRINT_AIR_ACCELERATION if body.sprinting else AIR_ACCELERATION


@compiled
def _is_climbable(world: World, cell: Cell) -> bool:
    return is_odd(world, cell) and traits_at(world, cell) & CLIMBABLE != 0


@compiled
def jump(body: Body) -> None:
    body.velocity.y = JUMP_SPEED
    if body.sprinting:
        ahead = heading(body.yaw)
        body.velocity.x += f32(ahead.x) * SPRINT_JUMP_BOOST
        body.velocity.z += f32(ahead.z) * SPRINT_JUMP_BOOST


@compiled
def move(body: Body, world: World, wanted: Vec) -> None:
    """Move with collisions, and stop the velocity along each axis that was blocked."""
    box, moved, body.near_odd = slide(world, box_of(body), wanted, body.on_ground)
    set_box(body, box)
    body.hit_wall = (moved.x != wanted.x) | (moved.z != wanted.z)
    body.on_ground = (moved.y != wanted.y) & (wanted.y < 0.0)
    body.velocity.x = body.velocity.x if moved.x == wanted.x else 0.0
    body.velocity.y = body.velocity.y if moved.y == wanted.y else 0.0
    body.velocity.z = body.velocity.z if moved.z == wanted.z else 0.0
    if body.near_odd:
        scale_flat_velocity(body, soul_sand_drag(world, box))


@compiled
def _cut_off(speed: float) -> float:
    return 0.0 if abs(speed) < SLOWEST else speed


@compiled
def _slow_climb(speed: float) -> float:
    return clamp(speed, -CLIMB_LIMIT, CLIMB_LIMIT)


@compiled
def _steer(body: Body, forward: f32, left: f32, acceleration: f32) -> None:
    if forward != 0.0 or left != 0.0:
        share = acceleration / max(f32(1), f32(math.sqrt(left * left + forward * forward)))
        left, forward = left * share, forward * share
        sin, cos = sin_cos(body.yaw * f32(math.pi) / f32(180))
        body.velocity.x += left * cos - forward * sin
        body.velocity.z += forward * cos + left * sin


@compiled_apart
def _swim(body: Body, world: World, forward: f32, left: f32, rising: bool, liquid: int) -> None:
    if rising:
        body.velocity.y += f32(0.04)
    start_y = body.low.y
    _steer(body, forward, left, f32(0.02))
    move(body, world, velocity_of(body))
    set_velocity(body, scale(velocity_of(body), f64(f32(0.8)) if liquid == WATER else 0.5))
    body.velocity.y -= 0.02
    if body.hit_wall:  # climb out where there is room above the bank
        lift = Vec(body.velocity.x, body.velocity.y + f64(f32(0.6)) - body.low.y + start_y, body.velocity.z)
        above = shifted(box_of(body), lift)
        if not collides(world, above) and not touches(world, above, WATER | LAVA):
            body.velocity.y = f32(0.3)
