"""What a body stands on or is in: ice, soul sand, ladders and liquids."""

from typing import NamedTuple

from knockback.engine.geometry import Box, Vec, add, grown, length, scale
from knockback.engine.shapes import CLIMBABLE, LAVA, SIDES, SLIPPERINESS, SOUL_SAND, TRAITS, WATER
from knockback.engine.world import Cell, World, block_at, cell_of, cells_of, traits_at
from knockback.jit import compiled, compiled_apart, f32, f64

CURRENT = 0.014  # blocks a tick, each tick


class Surroundings(NamedTuple):
    slipperiness: f32
    climbing: bool
    liquid: int  # WATER, LAVA or 0
    current: Vec


@compiled
def ordinary_surroundings() -> Surroundings:
    return Surroundings(f32(0.6), False, 0, Vec(0.0, 0.0, 0.0))


@compiled_apart
def surroundings_of(world: World, box: Box, feet: Vec) -> Surroundings:
    cell = cell_of(feet)
    liquid, flow = 0, Vec(0.0, 0.0, 0.0)
    wet = grown(box, Vec(-0.001, -0.401, -0.001))
    first, last = cells_of(wet)
    for x in range(first.x, last.x + 1):
        for z in range(first.z, last.z + 1):
            for y in range(first.y, last.y + 1):
                if traits_at(world, Cell(x, y, z)) & WATER:
                    liquid, flow = WATER, add(flow, _flow(world, Cell(x, y, z)))
    if liquid == 0 and touches(world, grown(box, Vec(-0.1, -0.4, -0.1)), LAVA):
        liquid = LAVA
    return Surroundings(
        SLIPPERINESS[block_at(world, Cell(cell.x, cell.y - 1, cell.z)) >> 4],
        traits_at(world, cell) & CLIMBABLE != 0,
        liquid,
        scale(flow, CURRENT / max(length(flow), 1e-9)),
    )


@compiled_apart
def _flow(world: World, cell: Cell) -> Vec:
    """The unit direction in which water runs: towards neighbours of a lower level."""
    flow, drop = Vec(0.0, 0.0, 0.0), _drop(block_at(world, cell))
    for x, z in SIDES:
        neighbour = block_at(world, Cell(cell.x + x, cell.y, cell.z + z))
        if TRAITS[neighbour] & WATER:
            flow = add(flow, scale(Vec(f64(x), 0.0, f64(z)), _drop(neighbour) - drop))
    return scale(flow, 1.0 / max(length(flow), 1e-9))


@compiled
def _drop(water: int) -> float:
    """How far below a source's level the water stands. Falling water counts as full."""
    return 0.0 if water & 8 else f64(water & 7)


@compiled_apart
def touches(world: World, box: Box, traits: int) -> bool:
    first, last = cells_of(box)
    for x in range(first.x, last.x + 1):
        for z in range(first.z, last.z + 1):
            for y in range(first.y, last.y + 1):
                if traits_at(world, Cell(x, y, z)) & traits:
                    return True
    return False


@compiled_apart
def soul_sand_drag(world: World, box: Box) -> float:
    drag = 1.0
    first, last = cells_of(grown(box, Vec(-0.001, -0.001, -0.001)))
    for x in range(first.x, last.x + 1):
        for z in range(first.z, last.z + 1):
            for y in range(first.y, last.y + 1):
                if block_at(world, Cell(x, y, z)) >> 4 == SOUL_SAND:
                    drag *= 0.4
    return drag
