"""Turning a section's blocks into faces, merged whatever their material. Each face has its own grid of tiles."""

from typing import Annotated, NamedTuple

from knockback.engine.geometry import Box, StoredVec, Vec, add, dot, scale, sub
from knockback.engine.joins import cuboid_in, shape_at
from knockback.engine.shapes import DRAWN_CUBOIDS, DRAWN_STARTS, OPAQUE, TRAITS
from knockback.engine.world import Cell, World, block_at, cell_of, corner_of, table_slot
from knockback.jit import Array, Record, compiled, compiled_apart, f32, i16, i32, u8, u16, u32
from knockback.render.sides import DOWN, NORMAL, RIGHT, side_vector

MOST_FACES = 4096 * 30  # of one section: no shape has more than five cuboids
BLOCK_GRIDS = 0  # the grids begin with one tile for each side of each block state


class Point(StoredVec):
    x: f32
    y: f32
    z: f32


class Face(Record):
    centre: Point  # from the section's corner
    grid: i32
    left: i16  # its texels in that grid
    right: i16
    top: i16
    bottom: i16


class Mesh(Record):
    low: Point  # its bounds, from the section's corner
    high: Point
    starts: Annotated[list[i32], 7]  # of each side's faces, and their end
    made: bool


class Bench(Record):
    """How much of the faces and grids is used, and room to work on one side of one section."""

    faces: i32
    grids: i32
    cells: Annotated[list[u16], 4096]  # those that are not air
    tiles: Annotated[list[u32], 4096]  # indexed by layer, row and column
    fronts: Annotated[list[u8], 4096]  # how far out each face lies in its cell, in sixteenths, plus 1; 0 for none


class Workshop(NamedTuple):
    meshes: Array  # by section
    faces: Array
    grids: Array
    bench: Bench


@compiled_apart
def mesh_world(world: World, first_section: int, shop: Workshop) -> bool:
    """Mesh those of a world's sections, from some number on, that need it. False if the workshop ran out of room."""
    site = world.site
    for x in range(0, site.size.x * 16, 16):
        for y in range(0, site.size.y * 16, 16):
            for z in range(0, site.size.z * 16, 16):
                section = world.table[world.edits.table + table_slot(site, x, y, z)]
                if section >= first_section and (world.sections[section].stale or not shop.meshes[section].made):
                    if min(len(shop.faces) - shop.bench.faces, len(shop.grids) - shop.bench.grids) < MOST_FACES:
                        return False
                    _mesh_section(world, Cell(site.origin.x + x, site.origin.y + y, site.origin.z + z), section, shop)
    return True


@compiled
def _mesh_section(world: World, corner: Cell, section: int, shop: Workshop) -> None:
    mesh, bench, states, count = shop.meshes[section], shop.bench, world.sections[section].states, 0
    for index in range(4096):
        bench.cells[count] = index
        count += states[index] != 0
    mesh.low.x = mesh.low.y = mesh.low.z = 16.0
    mesh.high.x = mesh.high.y = mesh.high.z = 0.0
    for side in range(6):
        mesh.starts[side], layers = bench.faces, 0
        normal = cell_of(side_vector(side, NORMAL))
        for position in range(count):
            index = int(bench.cells[position]) + 0
            cell = Cell(corner.x + (index >> 8), corner.y + (index & 15), corner.z + (index >> 4 & 15))
            beyond = block_at(world, Cell(cell.x + normal.x, cell.y + normal.y, cell.z + normal.z))
            if TRAITS[beyond] & TRAITS[states[index]] & OPAQUE == 0:
                layers |= _expose(world, corner, cell, side, beyond, mesh, shop)
        for layer in range(16):  # from the outside in, so that nearer faces are drawn first
            if layers >> layer & 1:
                _merge(side, layer, mesh, shop)
    mesh.starts[6], mesh.made, world.sections[section].stale = bench.faces, True, False


@compiled
def _point_in(side: int, column: float, row: float, depth: float) -> Vec:
    """From coordinates as seen from one side, measured from the section's nearest top left corner."""
    across = add(scale(side_vector(side, RIGHT), column - 8.0), scale(side_vector(side, DOWN), row - 8.0))
    return add(add(Vec(8.0, 8.0, 8.0), across), scale(side_vector(side, NORMAL), 8.0 - depth))


@compiled
def _expose(world: World, corner: Cell, cell: Cell, side: int, beyond: int, mesh: Mesh, shop: Workshop) -> int:
    """Note a face that fills its cell, for merging, and add smaller ones at once. Returns a bit for the layer noted."""
    middle, bench, noted = sub(sub(corner_of(cell), corner_of(corner)), Vec(7.5, 7.5, 7.5)), shop.bench, 0
    column, row = int(dot(middle, side_vector(side, RIGHT)) + 8.0), int(dot(middle, side_vector(side, DOWN)) + 8.0)
    layer, state = int(8.0 - dot(middle, side_vector(side, NORMAL))), block_at(world, cell)
    shape, tile = shape_at(world, cell, state), shop.grids[BLOCK_GRIDS + state * 6 + side]
    for index in range(DRAWN_STARTS[shape], DRAWN_STARTS[shape + 1]):
        box = cuboid_in(Cell(0, 0, 0), DRAWN_CUBOIDS, index)
        (left, right), (top, bottom) = _extent(box, side, RIGHT), _extent(box, side, DOWN)
        back, front = _extent(box, side, NORMAL)
        whole = right - left == 16 and bottom - top == 16
        hidden = front == 16 and (TRAITS[beyond] & OPAQUE != 0 or (whole and back == 0 and beyond >> 4 == state >> 4))
        if hidden or left == right or top == bottom:
            continue
        if whole and not noted:
            place, noted = (layer * 16 + row) * 16 + column, 1 << layer
            bench.tiles[place], bench.fronts[place] = tile, front + 1
        else:
            centre = _point_in(side, column + (left + right) / 32, row + (top + bottom) / 32, layer + 1 - front / 16)
            _add_face(mesh, shop, side, centre, (left, right, top, bottom))
            _add_tile(shop, tile)
    return noted


@compiled
def _extent(box: Box, side: int, which: int) -> tuple[int, int]:
    """From where to where a cuboid reaches along one of a side's vectors, in whole texels of its cell."""
    middle, vector = Vec(0.5, 0.5, 0.5), side_vector(side, which)
    a, b = dot(sub(box.low, middle), vector) * 16 + 8, dot(sub(box.high, middle), vector) * 16 + 8
    return int(min(a, b)), int(max(a, b) + 0.99)


@compiled
def _merge(side: int, layer: int, mesh: Mesh, shop: Workshop) -> None:
    """Cover a layer's noted faces with rectangles, greedily, and leave it blank again."""
    bench = shop.bench
    for place in range(layer * 256, layer * 256 + 256):
        front, left, top = bench.fronts[place], place & 15, place >> 4 & 15
        if front > 0:
            width, height = _run(bench, place, front), 1
            while top + height < 16 and _run(bench, place + 16 * height, front) >= width:
                height += 1
            centre = _point_in(side, left + width / 2, top + height / 2, layer + 1 - (front - 1) / 16)
            _add_face(mesh, shop, side, centre, (0, width * 16, 0, height * 16))
            for row in range(place, place + 16 * height, 16):
                for covered in range(row, row + width):
                    _add_tile(shop, bench.tiles[covered])
                    bench.fronts[covered] = 0


@compiled
def _run(bench: Bench, place: int, front: int) -> int:
    width = 0
    while (place & 15) + width < 16 and bench.fronts[place + width] == front:
        width += 1
    return width


@compiled_apart
def _add_face(mesh: Mesh, shop: Workshop, side: int, centre: Vec, texels: tuple[int, int, int, int]) -> None:
    face = shop.faces[shop.bench.faces]
    shop.bench.faces += 1
    face.centre.x, face.centre.y, face.centre.z = centre
    face.grid = shop.bench.grids
    face.left, face.right, face.top, face.bottom = texels
    across = scale(side_vector(side, RIGHT), (face.right - face.left) / 32)
    half = add(across, scale(side_vector(side, DOWN), (face.bottom - face.top) / 32))
    low, high = mesh.low, mesh.high
    low.x, high.x = min(low.x, centre.x - abs(half.x)), max(high.x, centre.x + abs(half.x))
    low.y, high.y = min(low.y, centre.y - abs(half.y)), max(high.y, centre.y + abs(half.y))
    low.z, high.z = min(low.z, centre.z - abs(half.z)), max(high.z, centre.z + abs(half.z))


@compiled
def _add_tile(shop: Workshop, tile: int) -> None:
    shop.grids[shop.bench.grids] = tile
    shop.bench.grids += 1
