"""The blocks of one game. Games share a map's 16-cubed sections, and copy one only to change it."""

from typing import Annotated, Any, NamedTuple

from knockback.engine.blocks import STATES
from knockback.engine.geometry import Box, StoredVec, Vec, ceil, floor
from knockback.engine.kit import Loadout
from knockback.engine.shapes import ODD, SOLID, TRAITS
from knockback.errors import UserError
from knockback.jit import Array, Record, compiled, compiled_apart, f64, i32, u16, u32, u64

MAX_SPAWN_PAIRS = 8


class Cell(NamedTuple):
    x: i32
    y: i32
    z: i32


class Section(Record):
    # For each column, indexed 16 x + z: bit y marks a solid cell and bit 16 + y an odd one.
    columns: Annotated[list[u32], 256]
    states: Annotated[list[u16], 4096]  # indexed 256 x + 16 z + y
    stale: bool  # changed since it was last drawn


class SpawnPair(Record):
    points: Annotated[list[StoredVec], 2]


class Site(Record):
    """What is fixed about a map."""

    origin: Cell  # the lowest corner
    size: Cell  # in sections; the outermost cells are air, and stand for all that lies beyond
    table: i32  # where the list of its sections begins in `World.table`
    void_y: f64
    spawn_count: i32
    spawns: Annotated[list[SpawnPair], MAX_SPAWN_PAIRS]
    centre: StoredVec  # midway between the first two spawns
    open_low: StoredVec  # the corners of a box above the centre that holds nothing solid
    open_high: StoredVec
    goal_count: i32
    goals: Annotated[list[StoredVec], 2]  # by the side that defends each
    gear: Loadout
    chart: Any  # whatever the game works out about a map beforehand


class Edits(Record):
    """Where a game keeps its changes. There is room for every section of the map, so none is ever dropped."""

    table: i32  # the list in use: the map's until the first edit, then `own_table`
    own_table: i32
    own_sections: i32
    copied: i32  # how many sections it has copied
    allowed: bool  # whether that room exists


class World(NamedTuple):
    site: Site
    edits: Edits
    table: Array  # section numbers, indexed as (x * size.z + z) * size.y + y from a list's beginning
    sections: Array
    scratch: Any  # a record for bots to work in; nothing in it lasts


class Survey(NamedTuple):
    """A quick look at the cells that a box overlaps. Bit 0 is their lowest layer."""

    any_solid: int  # layers with a solid cell
    all_solid: int  # layers that are solid throughout
    odd: bool  # whether any of them, or of the layer beneath, is more than air or a plain cube


@compiled
def cell_of(point: Vec) -> Cell:
    return Cell(floor(point.x), floor(point.y), floor(point.z))


@compiled
def corner_of(cell: Cell) -> Vec:
    return Vec(f64(cell.x), f64(cell.y), f64(cell.z))


@compiled
def cells_of(box: Box) -> tuple[Cell, Cell]:
    """The first and last of the cells that a box overlaps."""
    return cell_of(box.low), Cell(ceil(box.high.x) - 1, ceil(box.high.y) - 1, ceil(box.high.z) - 1)


@compiled
def local_cell(site: Site, cell: Cell) -> Cell:
    """A cell counted from the map's corner, and moved onto the map's border of air if it lies beyond."""
    return Cell(
        min(max(cell.x - site.origin.x, 0), site.size.x * 16 - 1),
        min(max(cell.y - site.origin.y, 0), site.size.y * 16 - 1),
        min(max(cell.z - site.origin.z, 0), site.size.z * 16 - 1),
    )


@compiled
def table_slot(site: Site, x: int, y: int, z: int) -> int:
    """Which of the map's sections holds a local cell."""
    return ((x >> 4) * site.size.z + (z >> 4)) * site.size.y + (y >> 4)


@compiled
def section_at(world: World, x: int, y: int, z: int) -> Section:
    return world.sections[u32(world.table[u64(world.edits.table + table_slot(world.site, x, y, z))])]


@compiled
def column_index(x: int, z: int) -> int:
    return (x & 15) * 16 + (z & 15)


@compiled
def block_at(world: World, cell: Cell) -> int:
    x, y, z = local_cell(world.site, cell)
    return int(section_at(world, x, y, z).states[u64(column_index(x, z) * 16 + (y & 15))])


@compiled
def traits_at(world: World, cell: Cell) -> int:
    return int(TRAITS[u64(block_at(world, cell))])


@compiled
def _column(world: World, x: int, y: int, z: int) -> int:
    return int(section_at(world, x, y, z).columns[u64(column_index(x, z))])


@compiled
def is_solid(world: World, cell: Cell) -> bool:
    x, y, z = local_cell(world.site, cell)
    return _column(world, x, y, z) >> (y & 15) & 1 != 0


@compiled
def is_odd(world: World, cell: Cell) -> bool:
    x, y, z = local_cell(world.site, cell)
    return _column(world, x, y, z) >> 16 + (y & 15) & 1 != 0


@compiled
def solid_above(world: World, cell: Cell, count: int = 16) -> int:
    """Which of at most 16 cells from this one upwards are solid, as bits."""
    x, y, z = local_cell(world.site, cell)
    bits = _column(world, x, y, z) & 0xFFFF
    if (y & 15) + count > 16 and y >> 4 < world.site.size.y - 1:
        bits |= (_column(world, x, y + 16, z) & 0xFFFF) << 16
    return bits >> (y & 15) << min(max(world.site.origin.y - cell.y, 0), 16) & (1 << count) - 1


@compiled
def survey(world: World, box: Box) -> Survey:
    """Look at a box of at most 40 blocks' height. Most span 2 x 2 columns within one section's height: no loop."""
    first, last = cells_of(box)
    origin, size = world.site.origin, world.site.size
    low = Cell(first.x - origin.x, first.y - 1 - origin.y, first.z - origin.z)
    high = Cell(last.x - origin.x, last.y - origin.y, last.z - origin.z)
    room = (size.x * 16 - 1 - high.x) | (size.y * 16 - 1 - high.y) | (size.z * 16 - 1 - high.z)
    if (low.x | low.y | low.z | room | (low.x + 1 - high.x) | (low.z + 1 - high.z) | ((low.y | 15) - high.y)) < 0:
        return _survey_widely(world, first, last)
    a, b = _column(world, low.x, low.y, low.z), _column(world, low.x, low.y, high.z)
    c, d = _column(world, high.x, low.y, low.z), _column(world, high.x, low.y, high.z)
    some, every, span = (a | b | c | d) >> (low.y & 15), (a & b & c & d) >> (low.y & 15), (2 << high.y - low.y) - 1
    return Survey((some & span) >> 1, (every & span) >> 1, some >> 16 & span != 0)


@compiled_apart
def _survey_widely(world: World, first: Cell, last: Cell) -> Survey:
    low, high = local_cell(world.site, Cell(first.x, first.y - 1, first.z)), local_cell(world.site, last)
    any_solid = all_solid = odd = 0
    y = low.y & ~15
    while y <= high.y:
        some, every, x, z = 0, 0xFFFF, low.x, low.z
        while x <= high.x:  # one loop for both axes, which the compiler then does not try to vectorise
            column = _column(world, x, y, z)
            some, every = some | column, every & column
            x, z = (x + 1, low.z) if z == high.z else (x, z + 1)
        lift = y - (low.y & ~15)
        any_solid, all_solid, odd = (
            any_solid | (some & 0xFFFF) << lift,
            all_solid | every << lift,
            odd | some >> 16 << lift,
        )
        y += 16
    skip, span = low.y & 15, (2 << high.y - low.y) - 1
    under = min(max(world.site.origin.y - (first.y - 1), 0), 20)  # layers of the box that lie beneath the map
    return Survey(
        (any_solid >> skip & span) << under >> 1, (all_solid >> skip & span) << under >> 1, odd >> skip & span != 0
    )


@compiled
def restore_blocks(world: World) -> None:
    world.edits.table, world.edits.copied = world.site.table, 0


@compiled
def can_hold(site: Site, cell: Cell) -> bool:
    """Whether a cell lies inside the map's border."""
    x, y, z = cell.x - site.origin.x, cell.y - site.origin.y, cell.z - site.origin.z
    return 0 < x < site.size.x * 16 - 1 and 0 < y < site.size.y * 16 - 1 and 0 < z < site.size.z * 16 - 1


@compiled_apart
def set_block(world: World, cell: Cell, state: int) -> bool:
    """Change a block for this game alone. Returns False for a cell beyond the map."""
    if not world.edits.allowed:
        raise UserError("This game's rules call set_block, so its Game needs edits_blocks=True.")
    if not 0 <= state < STATES:
        raise UserError("set_block takes a block's state, such as block('snow').")
    if not can_hold(world.site, cell):
        return False
    swap_block(world, cell, state)
    for x, y, z in ((0, 0, 0), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)):
        neighbour = Cell(cell.x + x, cell.y + y, cell.z + z)
        if (x | y | z) == 0 or block_at(world, neighbour) != 0:  # its faces may have changed, in another section
            world.sections[_own_section(world, local_cell(world.site, neighbour))].stale = True
    return True


@compiled_apart
def swap_block(world: World, cell: Cell, state: int) -> int:
    """Put a state into a cell that the map can hold, unseen by the renderer, and return the one that was there."""
    x, y, z = local = local_cell(world.site, cell)
    section, column, bit = world.sections[_own_section(world, local)], column_index(x, z), 1 << (y & 15)
    before = int(section.states[column * 16 + (y & 15)])
    section.states[column * 16 + (y & 15)] = state
    marks = (bit if TRAITS[state] & SOLID else 0) | (bit << 16 if TRAITS[state] & ODD else 0)
    section.columns[column] = int(section.columns[column]) & ~(bit | bit << 16) | marks
    return before


@compiled_apart
def _own_section(world: World, local: Cell) -> int:
    """The number of this game's own copy of the section that holds a local cell."""
    site, edits = world.site, world.edits
    if edits.table != edits.own_table:
        for slot in range(site.size.x * site.size.y * site.size.z):
            world.table[edits.own_table + slot] = world.table[site.table + slot]
        edits.table = edits.own_table
    slot = edits.table + table_slot(site, local.x, local.y, local.z)
    if world.table[slot] < edits.own_sections:
        own = edits.own_sections + edits.copied
        world.sections[own] = world.sections[world.table[slot]]
        world.sections[own].stale, world.table[slot] = True, own
        edits.copied += 1
    return int(world.table[slot]) + 0
