"""From blocks to an arena: the spawns, the goals, the void level and the places for emblems."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from knockback.engine.shapes import SHAPE_OF, SOLID, SOLID_CUBOIDS, SOLID_STARTS, TRAITS
from knockback.engine.world import MAX_SPAWN_PAIRS
from knockback.errors import UserError
from knockback.maps.arena import Arena, EmblemSpot, Point
from knockback.maps.box import WORLD_EDGE, Box, corner, written
from knockback.maps.importing.extract import Extract
from knockback.maps.importing.ground import Ground, find_spawns, lowest_walk, survey_ground

HEADROOM = 8  # blocks of air that a map keeps over its highest spawn or goal
MAX_SPAWN_HEIGHT = 32  # above the box
VOID_DEPTH = 4  # under the lowest ground that can be walked to
EMBLEM_OUT, EMBLEM_UP, EMBLEM_REACH = 18, 14, 7  # past the spawns, above them, and from an emblem's middle to its edge
BODY = np.array([(-0.3, 0.0, -0.3), (0.3, 1.8, 0.3)])  # the corners of a player, from the feet
SLACK = 0.001  # F3 rounds coordinates


class Layout(NamedTuple):
    """What the owner says about the arena, in world coordinates."""

    spawns: Sequence[Point] = ()  # feet, in pairs
    goals: Sequence[Point] = ()  # a block in the middle of each pit's floor
    void_y: float | None = None


def require_complete(layout: Layout, game: str, goals: int) -> None:
    """Refuse a layout that does not suit a game with this many goals."""
    if len(layout.goals) != goals:
        raise UserError(f"A {game} map takes {goals or 'no'} --goal flags, not {len(layout.goals)}.")
    if goals and (len(layout.spawns) != goals or layout.void_y is None):
        raise UserError(f"A {game} map needs --void-y, and a --spawn for each --goal, in the same order.")
    if len(layout.spawns) not in range(0, 2 * MAX_SPAWN_PAIRS + 1, 2):
        raise UserError(f"Give --spawn in pairs, {MAX_SPAWN_PAIRS} at most, not {len(layout.spawns)} times.")
    if not abs(layout.void_y or 0) <= WORLD_EDGE:
        raise UserError(f"--void-y must be a height, such as 60, not {layout.void_y}.")


def lay_out(name: str, extract: Extract, layout: Layout, spawn_gap: float) -> Arena:
    """Make the arena, finding the spawns and the void level if they are not given."""
    box = extract.box
    _require_inside(extract, layout)
    spawns, void_y = _completed(extract, layout, spawn_gap)
    for kind, point in [*(("spawn", p) for p in spawns), *(("goal", (x, y + 1, z)) for x, y, z in layout.goals)]:
        if point[1] <= void_y:
            raise UserError(f"{extract.source}: the {kind} at height {point[1]:g} is in the void. Lower --void-y.")
    room = max(math.floor(max(y for _, y, _ in (*spawns, *layout.goals))) + HEADROOM - box.high[1], 0)
    Box(box.low, corner(np.add(box.size, (0, room, 0)))).require_fit(f"{extract.source}, with room over the spawns")
    blocks = np.pad(extract.blocks, ((0, 0), (0, room), (0, 0)))
    pairs = tuple(zip(spawns[::2], spawns[1::2], strict=True))
    goals = tuple((x // 1 + 0.5, y // 1 + 1.0, z // 1 + 0.5) for x, y, z in layout.goals)
    arena = Arena(name, blocks, box.low, pairs, void_y, goals=goals)
    return replace(arena, emblem_spots=tuple(_emblem_spots(arena)))


def doubts(arena: Arena) -> Iterator[str]:
    """What looks wrong with the spawns and goals."""
    for spawn in itertools.chain(*arena.spawns):
        body = spawn + BODY + [[SLACK], [-SLACK]]
        if _collides(arena, *body):
            yield f"The spawn {written(spawn)} is inside a wall. Give the position of the feet."
        elif not _collides(arena, (body[0, 0], arena.void_y - SLACK, body[0, 2]), body[1]):
            yield f"The spawn {written(spawn)} is over nothing: there is no ground between it and the void."
    for goal in arena.goals:
        floor = corner(np.floor(goal) - (0, 1, 0))
        if not _collides(arena, floor, goal) or _collides(arena, goal, np.add(goal, 0.4)):
            yield f"The goal {written(floor)} is not the floor of a pit. Give a solid block with air above it."


def _require_inside(extract: Extract, layout: Layout) -> None:
    box = extract.box
    for kind, points, above in ("spawn", layout.spawns, MAX_SPAWN_HEIGHT), ("goal", layout.goals, 0):
        for point in points:
            if not Box(box.low, corner(np.add(box.size, (0, above, 0)))).holds(point):
                raise UserError(f"{extract.source}: the {kind} {written(point)} must be inside the box, {box}.")
    for one, other in zip(layout.spawns[::2], layout.spawns[1::2], strict=True):
        if one[::2] == other[::2]:
            raise UserError(f"{extract.source}: both spawns are at {written(one)}. Give each player a place.")


def _completed(extract: Extract, layout: Layout, spawn_gap: float) -> tuple[Sequence[Point], float]:
    spawns, void_y, low = layout.spawns, layout.void_y, np.array(extract.box.low)
    if spawns and void_y is not None:
        return spawns, void_y
    ground = survey_ground(extract.blocks)
    if not spawns:
        dry = ground.cells[:, 1] + low[1] > (-math.inf if void_y is None else void_y)
        cells = find_spawns(extract.blocks, Ground(*(part[dry] for part in ground)), spawn_gap)
        if cells is None:
            raise UserError(f"{extract.source} has no floor with room for two players. Give --spawn twice.")
        spawns = [(x + 0.5, float(y), z + 0.5) for x, y, z in (cells + low).tolist()]
    if void_y is None:
        void_y = float(min(lowest_walk(ground, np.floor(spawn - low)) for spawn in spawns) + low[1] - VOID_DEPTH)
    return spawns, void_y


def _emblem_spots(arena: Arena) -> Iterator[EmblemSpot]:
    """One on each side of the play, where there is room."""
    spawns = np.reshape(arena.spawns, (-1, 3))
    low, high = np.floor(spawns.min(axis=0)), np.floor(spawns.max(axis=0))
    sides: list[tuple[Literal["x", "z"], int]] = [("x", 0), ("z", 2)]
    for (facing, axis), end in itertools.product(sides, (low - EMBLEM_OUT, high + EMBLEM_OUT)):
        centre = (low + high) // 2 + (0, EMBLEM_UP, 0)
        centre[axis] = end[axis]
        reach = EMBLEM_REACH * (np.arange(3) != axis)
        if not _blocks_in(arena, Box.between(centre - reach, centre + reach)).any():
            yield EmblemSpot(corner(centre), facing)


def _blocks_in(arena: Arena, box: Box) -> np.ndarray:
    whole = Box(arena.origin, corner(arena.blocks.shape))
    part = box.overlap(whole)
    return arena.blocks[part.within(whole)] if part else arena.blocks[:0]


def _collides(arena: Arena, low: Sequence[float] | np.ndarray, high: Sequence[float] | np.ndarray) -> bool:
    """Whether anything solid lies between two corners. Stairs count as their slab, and fences as their post."""
    cells = Box.between(corner(np.floor(low)), corner(np.floor(high)))
    states, first = _blocks_in(arena, cells), np.maximum(cells.low, arena.origin)
    for cell in np.argwhere(TRAITS[states] & SOLID):
        shape = int(SHAPE_OF[states[tuple(cell)]])
        cuboids = SOLID_CUBOIDS[SOLID_STARTS[shape] : SOLID_STARTS[shape + 1]].reshape(-1, 2, 3) + (first + cell)
        if ((cuboids[:, 0] < high) & (cuboids[:, 1] > low)).all(axis=1).any():
            return True
    return False
