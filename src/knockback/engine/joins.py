"""The shape of a block among its neighbours: stair corners, and the arms of fences, walls and panes."""

from knockback.engine.blocks import block
from knockback.engine.geometry import Box, Vec, shifted
from knockback.engine.shapes import (
    FENCE,
    GATE,
    GLASS,
    JOINS,
    NETHER_FENCE,
    OPAQUE,
    PANE,
    SHAPE_OF,
    SIDES,
    STAIRS,
    TRAITS,
    WALL,
)
from knockback.engine.world import Cell, World, block_at, corner_of, is_odd, is_solid
from knockback.jit import Array, compiled, compiled_apart, f64

_HALVES = (0b1010, 0b0101, 0b1100, 0b0011)  # the quarters on each side of a cell
_NOTHING, _CUBE = (int(SHAPE_OF[block(name)]) for name in ("air", "stone"))


@compiled
def shape_at(world: World, cell: Cell, state: int) -> int:
    """The index of the shape that the block in a cell has."""
    variant = _variant(world, cell, state) if TRAITS[state] & JOINS else 0
    return int(SHAPE_OF[state]) + variant


@compiled
def solid_shape(world: World, cell: Cell) -> int:
    """The shape that a cell has for collisions. The marks tell of air and plain cubes, and are more often at hand."""
    if is_odd(world, cell):
        return shape_at(world, cell, block_at(world, cell))
    return _CUBE if is_solid(world, cell) else _NOTHING


@compiled
def cuboid_in(cell: Cell, cuboids: Array, index: int) -> Box:
    low = Vec(f64(cuboids[index, 0]), f64(cuboids[index, 1]), f64(cuboids[index, 2]))
    high = Vec(f64(cuboids[index, 3]), f64(cuboids[index, 4]), f64(cuboids[index, 5]))
    return shifted(Box(low, high), corner_of(cell))


@compiled_apart
def _beside(world: World, cell: Cell, side: int) -> int:
    return block_at(world, Cell(cell.x + SIDES[side][0], cell.y, cell.z + SIDES[side][1]))


@compiled_apart
def _variant(world: World, cell: Cell, state: int) -> int:
    if TRAITS[state] & STAIRS:
        return _stair_quarters(world, cell, state)
    sides = 0
    for side in range(4):
        if _joins(state, _beside(world, cell, side)):
            sides |= 1 << side
    return sides


@compiled
def _joins(state: int, neighbour: int) -> bool:
    if TRAITS[state] & PANE:
        return TRAITS[neighbour] & (PANE | GLASS | OPAQUE) != 0
    if TRAITS[state] & WALL:
        return TRAITS[neighbour] & (WALL | GATE | OPAQUE) != 0
    if TRAITS[neighbour] & FENCE:
        return (state >> 4 == NETHER_FENCE) == (neighbour >> 4 == NETHER_FENCE)
    return TRAITS[neighbour] & (GATE | OPAQUE) != 0


@compiled
def _stair_quarters(world: World, cell: Cell, state: int) -> int:
    tall = state & 3  # a side's opposite is the side with its lowest bit flipped
    behind, before = _beside(world, cell, tall), _beside(world, cell, tall ^ 1)
    if _crosswise(state, behind) and not _same_stair(state, _beside(world, cell, (behind & 3) ^ 1)):
        return _HALVES[tall] & _HALVES[behind & 3]
    if _crosswise(state, before) and not _same_stair(state, _beside(world, cell, before & 3)):
        return _HALVES[tall] | _HALVES[before & 3]
    return _HALVES[tall]


@compiled
def _crosswise(stair: int, other: int) -> bool:
    return TRAITS[other] & STAIRS != 0 and (stair ^ other) & 6 == 2


@compiled
def _same_stair(stair: int, other: int) -> bool:
    return TRAITS[other] & STAIRS != 0 and (stair ^ other) & 7 == 0
