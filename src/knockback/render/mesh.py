"""Turning a section's blocks into faces, merged whatever their material. Each face has a grid of tiles."""

from typing import Annotated, NamedTuple

import numpy as np

from knockback.engine.geometry import StoredVec, Vec, add, cross, dot, scale, sub
from knockback.engine.joins import shape_at
from knockback.engine.shapes import OPAQUE, SHAPE_OF, SOLID, TRAITS
from knockback.engine.world import Cell, World, block_at, cell_of, table_slot
from knockback.jit import Array, Record, compiled, compiled_apart, f32, i32, u8, u16, u64
from knockback.render.camera import Axes, through
from knockback.render.lanes import LANES, Floats, Words
from knockback.render.outlines import ALL_QUARTERS, COVERS, FRONTS, TRIM_STARTS, TRIMS
from knockback.render.raster import TILE, Coat, Paint, Setup, Target, coat_of, light_of, set_up
from knockback.render.sides import DOWN, NORMAL, RIGHT, brightness, side_vector

MOST_FACES = 4096 * 6 * (4 + int(np.diff(TRIM_STARTS).max()))  # of one section, and so the most tiles too
BLOCK_GRIDS = 0  # the grids begin with one tile for each side of each block state
SIDE_LIGHTS = np.array([light_of(brightness(side_vector(side, NORMAL)), False) for side in range(6)])
BLURRIEST = 4
LEAST_AREA = f32(0.25**BLURRIEST)
HOLED = 32  # added to a front, so that what can be seen through merges only with its like


class Point(StoredVec):
    x: f32
    y: f32
    z: f32


class Bundle(Record):
    """Faces that look the same way. An unused one has no width."""

    x: Floats  # the centre, from the section's corner
    y: Floats
    z: Floats
    grid: Words
    code: Words
    half_width: Floats
    half_height: Floats


class Mesh(Record):
    low: Point  # its bounds, from the section's corner
    high: Point
    starts: Annotated[list[i32], 7]  # of each side's bundles, and their end
    made: bool


class Bench(Record):
    """How much of the faces and grids is used, and room to work on one side of one section."""

    faces: i32
    grids: i32
    cells: Annotated[list[u16], 4096]  # those that are not air
    block_grids: Annotated[list[i32], 16 * 16 * 16]  # by layer, row and column
    fronts: Annotated[list[u8], 16 * 32 * 32]  # likewise, of the quarters that are still to be merged
    rows: Annotated[list[u16], 16]  # a bit for each row of cells that has any


class Extent(NamedTuple):
    origin: Cell
    size: Cell
    table: int


class Terrain(NamedTuple):
    """Stands in for a `World`, with only what finds a block. It is of one type in all games, so it is compiled once."""

    site: Extent
    edits: Extent
    table: Array
    sections: Array


class Workshop(NamedTuple):
    meshes: Array  # by section
    bundles: Array
    grids: Array
    holed: Array  # by block state: whether it can be seen through
    bench: Bench


@compiled
def terrain_of(origin: Cell, size: Cell, first_slot: int, table: Array, sections: Array) -> World:
    extent = Extent(
        Cell(origin.x + 0, origin.y + 0, origin.z + 0), Cell(size.x + 0, size.y + 0, size.z + 0), first_slot
    )
    return Terrain(extent, extent, table, sections)  # type: ignore[return-value]


@compiled
def texel_of_side(axes: Axes, side: int) -> tuple[Vec, Vec]:
    """Its right and down, given the world's axes in projected space."""
    right, down = through(axes, side_vector(side, RIGHT)), through(axes, side_vector(side, DOWN))
    return scale(right, f32(1 / TILE)), scale(down, f32(1 / TILE))


@compiled
def set_up_face(
    target: Target, axes: Axes, eye: Vec, texel: tuple[Vec, Vec], bundle: Bundle, lane: int
) -> tuple[Setup, bool]:
    """`eye` is measured from the corner of the face's section."""
    centre, (right, down) = through(axes, sub(Vec(bundle.x[lane], bundle.y[lane], bundle.z[lane]), eye)), texel
    coat = Coat(bundle.grid[lane], bundle.code[lane], bundle.half_width[lane], bundle.half_height[lane], LEAST_AREA)
    setup, shown = set_up(target, centre, right, down, coat)
    return setup, shown & (dot(centre, cross(right, down)) > f32(0)) & (coat.half_width > f32(0))


@compiled
def mesh_edited(world: World, shop: Workshop) -> bool:
    """Bring the faces of a game's own sections up to date. False if the workshop ran out of room."""
    terrain = terrain_of(world.site.origin, world.site.size, world.edits.table + 0, world.table, world.sections)
    return world.edits.copied == 0 or mesh_world(terrain, world.edits.own_sections + 0, shop)


@compiled_apart
def mesh_world(world: World, first_section: int, shop: Workshop) -> bool:
    """Mesh those of a world's sections, from some number on, that need it. False if the workshop ran out of room."""
    site = world.site
    for x in range(0, site.size.x * 16, 16):
        for y in range(0, site.size.y * 16, 16):
            for z in range(0, site.size.z * 16, 16):
                section = world.table[world.edits.table + table_slot(site, x, y, z)]
                if section >= first_section and (world.sections[section].stale or not shop.meshes[section].made):
                    _mesh_section(world, Cell(site.origin.x + x, site.origin.y + y, site.origin.z + z), section, shop)
                    if _is_full(shop):
                        shop.meshes[section].made = False
                        return False
    return True


@compiled
def _is_full(shop: Workshop) -> bool:
    """Whether one more face might not fit."""
    return shop.bench.faces >= len(shop.bundles) * LANES or shop.bench.grids + 16 * 16 > len(shop.grids)


@compiled
def _mesh_section(world: World, corner: Cell, section: int, shop: Workshop) -> None:
    mesh, bench, states, count = shop.meshes[section], shop.bench, world.sections[section].states, 0
    for index in range(4096):
        bench.cells[count] = index
        count += states[index] != 0
    mesh.low.x = mesh.low.y = mesh.low.z = 16.0
    mesh.high.x = mesh.high.y = mesh.high.z = 0.0
    for side in range(6):
        mesh.starts[side], normal = bench.faces // LANES, cell_of(side_vector(side, NORMAL))
        for position in range(count):
            index = int(bench.cells[position]) + 0
            local = Cell(index >> 8, index & 15, index >> 4 & 15)
            cell, state = _moved(corner, local), int(states[index]) + 0
            neighbour, step = _moved(cell, normal), 256 * normal.x + 16 * normal.z + normal.y
            within = (local.x + normal.x | local.y + normal.y | local.z + normal.z) >> 4 == 0
            beyond = states[u64(index + step)] + 0 if within else block_at(world, neighbour) + 0
            covered = _covered(world, neighbour, beyond, within, state, side, shop)
            if covered != ALL_QUARTERS or not TRAITS[state] & OPAQUE:
                _expose(local, state, shape_at(world, cell, state), side, covered, mesh, shop)
        for layer in range(16):  # from the outside in, so that nearer faces are drawn first
            if bench.rows[layer]:
                _merge(side, layer, mesh, shop)
        while bench.faces % LANES:
            shop.bundles[bench.faces // LANES].half_width[bench.faces % LANES] = 0.0
            bench.faces += 1
    mesh.starts[6], mesh.made, world.sections[section].stale = bench.faces // LANES, True, False


@compiled
def _moved(cell: Cell, step: Cell) -> Cell:
    return Cell(cell.x + step.x, cell.y + step.y, cell.z + step.z)


@compiled
def _covered(world: World, neighbour: Cell, beyond: int, within: bool, state: int, side: int, shop: Workshop) -> int:
    """The quarters of a block's side that its neighbour hides. Glass and water hide their own kind."""
    if TRAITS[beyond] & OPAQUE:
        return ALL_QUARTERS
    if beyond >> 4 != state >> 4 and (shop.holed[beyond] or not TRAITS[beyond] & SOLID):
        return 0
    # Another section's stair may change its corner without this one's being meshed again, so only its slab counts.
    return COVERS[6 * (shape_at(world, neighbour, beyond) if within else SHAPE_OF[beyond] + 0) + side] + 0


@compiled
def _expose(local: Cell, state: int, shape: int, side: int, covered: int, mesh: Mesh, shop: Workshop) -> None:
    """Note the quarters that a block shows, for merging, and add its trims at once."""
    middle, bench, outline = Vec(local.x - 7.5, local.y - 7.5, local.z - 7.5), shop.bench, 6 * shape + side
    column, row = int(dot(middle, side_vector(side, RIGHT)) + 8.0), int(dot(middle, side_vector(side, DOWN)) + 8.0)
    layer, holed = int(8.0 - dot(middle, side_vector(side, NORMAL))), HOLED * shop.holed[state]
    bench.block_grids[(layer * 16 + row) * 16 + column] = BLOCK_GRIDS + state * 6 + side
    for quarter in range(4):
        front = FRONTS[outline, quarter]
        if front > 0 and not (front == 16 and covered >> quarter & 1):
            bench.fronts[(layer * 32 + 2 * row + (quarter >> 1)) * 32 + 2 * column + (quarter & 1)] = front + holed
            bench.rows[layer] |= 1 << row
    for trim in range(TRIM_STARTS[outline], TRIM_STARTS[outline + 1]):
        if TRIMS[trim, 4] < 16 or covered != ALL_QUARTERS:
            x, y = 16 * column, 16 * row
            texels = x + TRIMS[trim, 0], x + TRIMS[trim, 1], y + TRIMS[trim, 2], y + TRIMS[trim, 3]
            _add_face(mesh, shop, side, layer, TRIMS[trim, 4] + holed, texels)


@compiled
def _merge(side: int, layer: int, mesh: Mesh, shop: Workshop) -> None:
    """Cover a layer's noted quarters with rectangles, greedily, and leave it blank again."""
    bench = shop.bench
    for top in range(32):
        for left in range(32 if bench.rows[layer] >> (top >> 1) & 1 else 0):
            place = (layer * 32 + top) * 32 + left
            front = bench.fronts[u64(place)] + 0
            if front > 0:
                width, height = _run(bench, place, front), 1
                while top + height < 32 and _run(bench, place + 32 * height, front) >= width:
                    height += 1
                _add_face(mesh, shop, side, layer, front, (8 * left, 8 * (left + width), 8 * top, 8 * (top + height)))
                for row in range(place, place + 32 * height, 32):
                    for merged in range(row, row + width):
                        bench.fronts[u64(merged)] = 0
    bench.rows[layer] = 0


@compiled
def _run(bench: Bench, place: int, front: int) -> int:
    width = 0
    while (place & 31) + width < 32 and bench.fronts[u64(place + width)] == front:
        width += 1
    return width


@compiled_apart
def _add_face(mesh: Mesh, shop: Workshop, side: int, layer: int, front: int, texels: tuple[int, int, int, int]) -> None:
    """Its left, right, top and bottom are measured from the section's top left corner, as seen from that side."""
    if _is_full(shop):
        return
    (left, right, top, bottom), bench = texels, shop.bench
    columns, rows = (left >> 4, right + 15 >> 4), (top >> 4, bottom + 15 >> 4)
    in_grid = left & 15, right - (left & ~15), top & 15, bottom - (top & ~15)
    grid = _grid_of(shop, layer, rows, columns)
    paint = Paint(grid, columns[1] - columns[0], *in_grid, SIDE_LIGHTS[side], BLURRIEST)
    depth = 16 * (layer + 1) - front % HOLED
    a, b = _point_in(side, left, top, depth), _point_in(side, right, bottom, depth)
    bundle, lane, coat = shop.bundles[bench.faces // LANES], bench.faces % LANES, coat_of(paint, front > HOLED)
    bundle.x[lane], bundle.y[lane], bundle.z[lane] = scale(add(a, b), 0.5)
    bundle.grid[lane], bundle.code[lane], bundle.half_width[lane], bundle.half_height[lane], _ = coat
    bench.faces += 1
    low, high = mesh.low, mesh.high
    low.x, low.y, low.z = min(low.x, a.x, b.x), min(low.y, a.y, b.y), min(low.z, a.z, b.z)
    high.x, high.y, high.z = max(high.x, a.x, b.x), max(high.y, a.y, b.y), max(high.z, a.z, b.z)


@compiled
def _grid_of(shop: Workshop, layer: int, rows: tuple[int, int], columns: tuple[int, int]) -> int:
    """A face within one cell uses its block's own grid, which is more likely to be in the cache than a new one."""
    bench, start = shop.bench, shop.bench.grids + 0
    if rows[1] - rows[0] == 1 and columns[1] - columns[0] == 1:
        return bench.block_grids[(layer * 16 + rows[0]) * 16 + columns[0]] + 0
    for row in range(*rows):
        for column in range(*columns):
            shop.grids[bench.grids] = shop.grids[bench.block_grids[(layer * 16 + row) * 16 + column]]
            bench.grids += 1
    return start


@compiled
def _point_in(side: int, column: int, row: int, depth: int) -> Vec:
    """From texels as seen from one side, measured from the section's nearest top left corner."""
    across = add(scale(side_vector(side, RIGHT), column / 16 - 8), scale(side_vector(side, DOWN), row / 16 - 8))
    return add(add(Vec(8.0, 8.0, 8.0), across), scale(side_vector(side, NORMAL), 8 - depth / 16))
