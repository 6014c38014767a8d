"""Mobs: animals that stroll, and monsters that walk up to a player. They find paths on level ground and never jump."""

from typing import Annotated

import numpy as np

from knockback.engine.angles import yaw_towards
from knockback.engine.body import Body, place, position_of, set_box, set_velocity, velocity_of
from knockback.engine.chance import Stream, below, happens
from knockback.engine.geometry import Box, Vec, add, flat_length, sub
from knockback.engine.knockback import push_apart
from knockback.engine.movement import travel
from knockback.engine.shapes import FENCE, GATE, LAVA, SIDES, SOLID, WALL, WATER
from knockback.engine.world import Cell, World, cell_of, traits_at
from knockback.jit import Record, compiled, compiled_apart, f32, i8, i16, i32

_SPECIES = {  # width, height, health, and the damage of a hit
    "Chicken": (0.4, 0.7, 4, 0),
    "Cow": (0.9, 1.4, 10, 0),
    "MushroomCow": (0.9, 1.4, 10, 0),
    "Pig": (0.9, 0.9, 10, 0),
    "Sheep": (0.9, 1.3, 8, 0),
    "Skeleton": (0.6, 1.99, 20, 2),
    "Zombie": (0.6, 1.95, 20, 3),
}
SPECIES = tuple(_SPECIES)
MOB_WIDTH, MOB_HEIGHT, MOB_HEALTH, MOB_DAMAGE = (np.array(c, np.float64) for c in zip(*_SPECIES.values(), strict=True))

PACE = f32(0.625)  # of a player's walk, so 0.135 blocks a tick
STROLL_CHANCE, STROLL_RANGE = 1 / 120, 10  # each tick of rest; blocks
ARRIVED, PATIENCE = 0.2, 40  # blocks from the middle of a cell; ticks to get to the next
HIT_REACH, HIT_TICKS = 1.2, 20  # blocks between the feet
LONGEST_PATH = 48
_SIDE = 2 * STROLL_RANGE + 1
_START, _UNREACHED = 4, -1


class Waypoint(Record):
    x: i32
    z: i32


class Mob(Record):
    body: Body
    health: f32  # 0 once it is gone
    paces: f32  # the phase of its limbs' swing
    species: i8
    hurt: i8  # ticks left of each
    cooldown: i8
    patience: i8
    waypoints: i8  # how many are left
    path: Annotated[list[Waypoint], LONGEST_PATH]  # the last one first


class Trails(Record):
    """Room to search the cells around a mob."""

    queue: Annotated[list[i16], _SIDE * _SIDE]
    came: Annotated[list[i8], _SIDE * _SIDE]  # the side by which each was entered


@compiled
def is_monster(mob: Mob) -> bool:
    return MOB_DAMAGE[mob.species] > 0.0


@compiled
def spawn(mob: Mob, feet: Vec, yaw: float) -> None:
    half = MOB_WIDTH[mob.species] / 2
    place(mob.body, feet, yaw, 0.0)
    set_box(mob.body, Box(sub(feet, Vec(half, 0.0, half)), add(feet, Vec(half, MOB_HEIGHT[mob.species], half))))
    mob.health = MOB_HEALTH[mob.species]


@compiled
def wander(mob: Mob, world: World, trails: Trails, chance: Stream) -> None:
    """Now and then, set off for a random place. In a pen most lie outside, so animals gather at fences and corners."""
    if mob.waypoints == 0 and happens(chance, STROLL_CHANCE):
        here = cell_of(position_of(mob.body))
        x, z = below(chance, _SIDE) - STROLL_RANGE, below(chance, _SIDE) - STROLL_RANGE
        head_for(mob, world, trails, Cell(here.x + x, here.y, here.z + z))


@compiled
def hunt(mob: Mob, world: World, trails: Trails, prey: Vec) -> bool:
    """Go for a player's feet. Returns whether the mob hits now."""
    offset, cell = sub(prey, position_of(mob.body)), cell_of(prey)
    if flat_length(offset) > HIT_REACH or abs(offset.y) > HIT_REACH:
        if mob.waypoints == 0 or mob.path[0].x != cell.x or mob.path[0].z != cell.z:
            head_for(mob, world, trails, cell)
        return False
    mob.waypoints, mob.body.yaw = 0, yaw_towards(offset)
    hits = mob.cooldown == 0
    mob.cooldown = HIT_TICKS if hits else mob.cooldown
    return hits


@compiled
def nudge(mob: Mob, player: Body) -> None:
    """Push a mob out of a player's body. The player stays put."""
    velocity = velocity_of(player)
    push_apart(player, mob.body)
    set_velocity(player, velocity)


@compiled
def follow_path(mob: Mob, world: World) -> None:
    """One tick of movement."""
    pace = f32(0)
    mob.hurt, mob.cooldown = max(mob.hurt - 1, 0), max(mob.cooldown - 1, 0)
    if mob.waypoints > 0:
        feet, waypoint = position_of(mob.body), mob.path[mob.waypoints - 1]
        offset = Vec(waypoint.x + 0.5 - feet.x, 0.0, waypoint.z + 0.5 - feet.z)
        pace, mob.body.yaw, mob.patience = PACE, yaw_towards(offset), mob.patience - 1
        if flat_length(offset) < ARRIVED:
            mob.waypoints, mob.patience = mob.waypoints - 1, PATIENCE
        mob.waypoints = mob.waypoints if mob.patience > 0 else 0
    mob.paces = mob.paces + pace if mob.waypoints > 0 else 0.0
    drift(mob.body, world, pace)


@compiled_apart
def drift(body: Body, world: World, forward: f32) -> None:
    travel(body, world, forward, f32(0), False, False)


@compiled
def can_stand(world: World, cell: Cell) -> bool:
    """Whether a cell is free and dry, with headroom and a floor."""
    floor, head = traits_at(world, Cell(cell.x, cell.y - 1, cell.z)), traits_at(world, Cell(cell.x, cell.y + 1, cell.z))
    return (traits_at(world, cell) | head) & (SOLID | WATER | LAVA) == 0 and floor & (
        SOLID | FENCE | WALL | GATE
    ) == SOLID


@compiled_apart
def head_for(mob: Mob, world: World, trails: Trails, goal: Cell) -> None:
    """Take the shortest path to the reachable cell that is nearest to a goal."""
    here = cell_of(position_of(mob.body))
    corner = Cell(here.x - STROLL_RANGE, here.y, here.z - STROLL_RANGE)
    for node in range(_SIDE * _SIDE):
        trails.came[node] = _UNREACHED
    best = STROLL_RANGE * _SIDE + STROLL_RANGE
    trails.queue[0], trails.came[best] = best, _START
    done, found, nearest = 0, 1, 2**62
    while done < found and nearest > 0:
        x, z = divmod(trails.queue[done], _SIDE)
        done, gap = done + 1, (corner.x + x - goal.x) ** 2 + (corner.z + z - goal.z) ** 2
        if gap < nearest:
            best, nearest = x * _SIDE + z, gap
        for side in range(4):
            next_x, next_z = x + SIDES[side][0], z + SIDES[side][1]
            node = next_x * _SIDE + next_z
            if not (0 <= next_x < _SIDE and 0 <= next_z < _SIDE) or trails.came[node] != _UNREACHED:
                continue
            if can_stand(world, Cell(corner.x + next_x, corner.y, corner.z + next_z)):
                trails.came[node], trails.queue[found] = side, node
                found += 1
    _retrace(mob, trails, corner, best)


@compiled
def _retrace(mob: Mob, trails: Trails, corner: Cell, node: int) -> None:
    """Of a path that is too long, the part nearest to the mob is kept."""
    length = 0
    while trails.came[node] != _START:
        trails.queue[length], side = node, trails.came[node]
        node, length = node - SIDES[side][0] * _SIDE - SIDES[side][1], length + 1
    mob.waypoints, mob.patience = min(length, LONGEST_PATH), PATIENCE
    for index in range(mob.waypoints):
        x, z = divmod(trails.queue[length - mob.waypoints + index], _SIDE)
        mob.path[index].x, mob.path[index].z = corner.x + x, corner.z + z
