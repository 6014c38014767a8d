"""Where blocks may be placed and broken, and how fast. Client and server apply the same rules."""

from knockback.engine.body import Body, eyes_of
from knockback.engine.gear import StoredCell
from knockback.engine.geometry import Box, Vec, add, flat_length, load, overlaps, sub
from knockback.engine.items import ITEM_KIND, TOOL_SPEED
from knockback.engine.shapes import REPLACEABLE, WATER
from knockback.engine.world import Cell, World, block_at, can_hold, cell_of, corner_of, traits_at
from knockback.jit import compiled, compiled_apart


@compiled
def load_cell(field: StoredCell) -> Cell:
    return Cell(int(field.x) + 0, int(field.y) + 0, int(field.z) + 0)


@compiled
def store_cell(field: StoredCell, cell: Cell) -> None:
    field.x, field.y, field.z = cell


@compiled
def centre_of(cell: Cell) -> Vec:
    return add(corner_of(cell), Vec(0.5, 0.5, 0.5))


@compiled_apart
def may_build(world: World, cell: Cell) -> bool:
    """Whether the rules allow a block in a cell, wherever the players stand."""
    site = world.site
    for index in range(site.goal_count):
        if flat_length(sub(centre_of(cell), load(site.goals[index]))) < site.gear.goal_guard:
            return False
    return can_hold(site, cell) and traits_at(world, cell) & REPLACEABLE != 0


@compiled
def may_place(world: World, cell: Cell, first: Box, second: Box) -> bool:
    """`first` and `second` are the players' boxes."""
    cube = Box(corner_of(cell), add(corner_of(cell), Vec(1.0, 1.0, 1.0)))
    return not overlaps(cube, first) and not overlaps(cube, second) and may_build(world, cell)


@compiled_apart
def may_break(world: World, cell: Cell) -> bool:
    return block_at(world, cell) >> 4 == world.site.gear.breakable


@compiled
def dig_rate(world: World, body: Body, item: int) -> float:
    """The share of a breakable block that one tick of digging removes."""
    kit = world.site.gear
    suited = ITEM_KIND[item] == kit.tool
    speed = (
        1.0 * TOOL_SPEED[item] + (kit.efficiency * kit.efficiency + 1 if kit.efficiency > 0 else 0) if suited else 1.0
    )
    if not body.on_ground:
        speed /= 5
    if body.near_odd and traits_at(world, cell_of(eyes_of(body))) & WATER:
        speed /= 5
    return speed / kit.hardness / (30 if suited or not kit.needs_tool else 100)
