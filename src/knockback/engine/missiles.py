"""Arrows and the fishing hook."""

import math

from knockback.engine.aiming import trace_blocks
from knockback.engine.angles import direction_of, heading
from knockback.engine.body import HEIGHT, box_of, eyes_of, position_of, set_velocity, velocity_of
from knockback.engine.chance import Stream, below, gaussian, uniform
from knockback.engine.collision import clip
from knockback.engine.combat import push_now, shrugs_off, strike
from knockback.engine.gear import ARROWS_IN_FLIGHT, ATTACHED, FLYING, GONE, HOOK, MISSILES, Missile, armed, kind_in
from knockback.engine.geometry import (
    Box,
    Vec,
    X,
    Y,
    Z,
    add,
    along,
    flat_length,
    grown,
    length,
    load,
    ray_enters,
    scale,
    shifted,
    store,
    sub,
)
from knockback.engine.hand import FULL_DRAW
from knockback.engine.health import BLOW
from knockback.engine.items import ROD
from knockback.engine.knockback import Knockback, knock_back
from knockback.engine.player import Player
from knockback.engine.shapes import WATER
from knockback.engine.world import World, cell_of, traits_at
from knockback.jit import compiled, compiled_apart, f32, f64

ARROW_SPEED, ARROW_DRAG, ARROW_WATER_DRAG, ARROW_GRAVITY = 3.0, f64(f32(0.99)), f64(f32(0.6)), f64(f32(0.05))
HOOK_SPEED, HOOK_DRAG, HOOK_GRAVITY, HOOK_SIZE, LINE_LENGTH = 1.5, f64(f32(0.92)), f64(f32(0.04)), 0.25, 32.0
SPREAD, LEAST_POWER, HIT_MARGIN = 0.0075, 0.1, 0.3
SHOOTER_SAFE_TICKS = 4
PUNCH = 0.6  # blocks a tick, for each level


@compiled
def bow_power(ticks: int) -> float:
    drawn = ticks / FULL_DRAW
    return min((drawn * drawn + 2 * drawn) / 3, 1.0)


@compiled_apart
def _launch(player: Player, index: int, speed: float, chance: Stream) -> None:
    missile, ahead = player.gear.missiles[index], heading(player.body.yaw)
    store(missile.position, add(eyes_of(player.body), Vec(-0.16 * ahead.z, -0.1, 0.16 * ahead.x)))
    error = Vec(gaussian(chance), gaussian(chance), gaussian(chance))
    store(missile.velocity, scale(add(direction_of(player.body.yaw, player.body.pitch), scale(error, SPREAD)), speed))
    missile.phase, missile.age = FLYING, 0
    player.gear.missiles_out += 1


@compiled
def shoot(player: Player, world: World, chance: Stream) -> None:
    life, power = player.gear, bow_power(player.gear.use_ticks)
    if power >= LEAST_POWER and life.inventory.arrows > 0:
        spare = 0
        for index in range(ARROWS_IN_FLIGHT):
            if life.missiles[spare].phase != GONE and (
                life.missiles[index].phase == GONE or life.missiles[index].age > life.missiles[spare].age
            ):
                spare = index
        _launch(player, spare, ARROW_SPEED * power, chance)
        life.missiles[spare].critical = power == 1.0
        life.inventory.arrows -= 1
        life.deeds.shots += 1


@compiled
def cast_or_reel(player: Player, other: Player, chance: Stream) -> None:
    hook = player.gear.missiles[HOOK]
    if hook.phase == GONE:
        _launch(player, HOOK, HOOK_SPEED, chance)
        return
    if hook.phase == ATTACHED:  # this moves only the shadow, so a hooked player is not pulled
        line = sub(position_of(player.body), load(hook.position))
        pull = add(scale(line, 0.1), Vec(0.0, 0.08 * math.sqrt(length(line)), 0.0))
        set_velocity(other.body, add(velocity_of(other.body), pull))
    hook.phase = GONE


@armed()
def fly_missiles(owner: Player, other: Player, world: World, strength: Knockback, chance: Stream) -> None:
    life = owner.gear
    if life.missiles_out > 0:
        life.missiles_out = 0
        for index in range(MISSILES):
            missile = life.missiles[index]
            if missile.phase != GONE:
                missile.age = min(missile.age + 1, 10_000)
                if index == HOOK:
                    _fly_hook(missile, owner, other, world, strength, chance)
                else:
                    _fly_arrow(missile, owner, other, world, strength, chance)
                life.missiles_out += missile.phase != GONE


@compiled_apart
def _first_met(missile: Missile, owner: Player, other: Player, world: World) -> tuple[bool, bool, bool]:
    """Whether this tick's flight meets a block, its owner or the other player first."""
    start, flight, margin = load(missile.position), load(missile.velocity), Vec(HIT_MARGIN, HIT_MARGIN, HIT_MARGIN)
    to_block = trace_blocks(world, start, flight, 1.0).distance
    to_other = ray_enters(grown(box_of(other.body), margin), start, flight)
    to_owner = (
        ray_enters(grown(box_of(owner.body), margin), start, flight) if missile.age > SHOOTER_SAFE_TICKS else math.inf
    )
    nearest = min(to_block, to_other, to_owner, 1.0)
    return to_block == nearest, to_owner == nearest and to_other != nearest, to_other == nearest


@compiled_apart
def _fly_arrow(arrow: Missile, owner: Player, other: Player, world: World, strength: Knockback, chance: Stream) -> None:
    meets_block, meets_owner, meets_other = _first_met(arrow, owner, other, world)
    velocity, kit = load(arrow.velocity), world.site.gear
    if meets_owner or meets_other:
        victim = other if meets_other else owner
        damage = int(math.ceil(length(velocity) * (2.5 + 0.5 * kit.power if kit.power > 0 else 2.0)))  # noqa: RUF046
        damage += below(chance, damage // 2 + 2) if arrow.critical else 0
        if shrugs_off(victim, damage * kit.damage * 1.0):
            velocity, arrow.age = scale(velocity, -0.1), 0
        else:
            fresh, dealt = strike(victim, world, damage * kit.damage * 1.0, BLOW, chance)
            if fresh:
                knock_back(victim.body, position_of(owner.body), strength, chance)
            if kit.punch > 0:
                punch = scale(velocity, PUNCH * kit.punch / max(flat_length(velocity), 1e-9))
                set_velocity(victim.body, add(velocity_of(victim.body), Vec(punch.x, 0.1, punch.z)))
            if fresh:
                push_now(victim)
            owner.gear.deeds.damage_dealt += dealt * meets_other
            owner.gear.deeds.arrow_hits += meets_other
            arrow.phase = GONE
    elif meets_block or arrow.position.y < world.site.void_y:
        arrow.phase = GONE
    store(arrow.position, add(load(arrow.position), velocity))
    drag = ARROW_WATER_DRAG if traits_at(world, cell_of(load(arrow.position))) & WATER else ARROW_DRAG
    store(arrow.velocity, sub(scale(velocity, drag), Vec(0.0, ARROW_GRAVITY, 0.0)))


@compiled_apart
def _fly_hook(hook: Missile, owner: Player, other: Player, world: World, strength: Knockback, chance: Stream) -> None:
    slack = LINE_LENGTH - length(sub(load(hook.position), position_of(owner.body)))
    if kind_in(owner.gear.inventory, owner.gear.slot) != ROD or slack < 0.0:
        hook.phase = GONE
        return
    meets_block, _, meets_other = _first_met(hook, owner, other, world)
    if hook.phase == FLYING and meets_other and not shrugs_off(other, 0.0):
        strike(other, world, 0.0, BLOW, chance)
        knock_back(other.body, position_of(owner.body), strength, chance)
        push_now(other)
        owner.gear.deeds.rod_hits += 1
        hook.phase = ATTACHED
    velocity = load(hook.velocity)
    if hook.phase == ATTACHED:
        store(hook.position, add(position_of(other.body), Vec(0.0, 0.8 * HEIGHT, 0.0)))
    elif meets_block:
        x, y, z = uniform(chance, 0.0, 0.2), uniform(chance, 0.0, 0.2), uniform(chance, 0.0, 0.2)
        store(hook.velocity, Vec(velocity.x * x, velocity.y * y, velocity.z * z))
    else:
        half, touched = Vec(HOOK_SIZE / 2, 0.0, HOOK_SIZE / 2), False
        box = Box(sub(load(hook.position), half), add(load(hook.position), Vec(half.x, HOOK_SIZE, half.z)))
        for axis in (Y, X, Z):
            moved = clip(world, box, axis, velocity[axis])
            box = shifted(box, along(axis, moved))
            if moved != velocity[axis]:
                velocity, touched = sub(velocity, along(axis, velocity[axis])), True
        store(hook.position, add(box.low, half))
        store(hook.velocity, scale(sub(velocity, Vec(0.0, HOOK_GRAVITY, 0.0)), 0.5 if touched else HOOK_DRAG))
