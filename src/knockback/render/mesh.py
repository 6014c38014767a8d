"""Turning a section's blocks into faces, merged whatever their material. Each face has its own grid of tiles."""

from typing import Annotated, NamedTuple

from knockback.engine.geometry import Box, Vec, add, dot, scale, sub
from knockback.engine.joins import cuboid_in, shape_at
from knockback.engine.shapes import DRAWN_CUBOIDS, DRAWN_STARTS, OPAQUE, TRAITS
from knockback.engine.world import Cell, World, block_at, cell_of, corner_of
from knockback.jit import Array, Record, compiled, compiled_apart, f32, i16, i32
from knockback.render.sides import DOWN, NORMAL, RIGHT, side_vector

MOST_FACES = 4096 * 30  # of one section: no shape has more than five cuboids


class Point(Record):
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


class Cursor(Record):
    faces: i32
    grids: i32


class Workshop(NamedTuple):
    """Where new faces go, and what is needed to make them."""

    faces: Array
    grids: Array
    cursor: Cursor
    tile_of: Array  # [state, side]
    tiles: Array  # scratch, [16, 16]: one layer's exposed tiles
    depths: Array  # scratch, [16, 16]: how far along the normal each lies; negative where there is none


class Layer(NamedTuple):
    """One slice of a section, as seen from one side."""

    corner: Vec  # of the section, in the world
    first: Vec  # the middle of its top left cell, from that corner
    side: int


@compiled_apart
def mesh_section(world: World, corner: Cell, mesh: Mesh, shop: Workshop) -> None:
    """Add a section's faces. The workshop must have room for MOST_FACES more faces, and as many tiles."""
    mesh.low.x = mesh.low.y = mesh.low.z = 16.0
    mesh.high.x = mesh.high.y = mesh.high.z = 0.0
    for side in range(6):
        mesh.starts[side] = shop.cursor.faces
        normal = side_vector(side, NORMAL)
        nearest = sub(normal, add(side_vector(side, RIGHT), side_vector(side, DOWN)))
        for depth in range(16):  # from the outside in, so that nearer faces are drawn first
            first = add(Vec(8.0, 8.0, 8.0), sub(scale(nearest, 7.5), scale(normal, depth)))
            layer = Layer(corner_of(corner), first, side)
            if _expose(world, layer, mesh, shop):
                _merge(layer, mesh, shop)
    mesh.starts[6] = shop.cursor.faces


@compiled
def _point_in(layer: Layer, column: float, row: float, out: float) -> Vec:
    across = add(scale(side_vector(layer.side, RIGHT), column), scale(side_vector(layer.side, DOWN), row))
    return add(add(layer.first, across), scale(side_vector(layer.side, NORMAL), out))


@compiled
def _expose(world: World, layer: Layer, mesh: Mesh, shop: Workshop) -> bool:
    """Note the faces that fill their cell, for merging, and add smaller ones at once. True if any was noted."""
    noted = False
    for row in range(16):
        for column in range(16):
            shop.depths[row, column] = -1.0
            cell = cell_of(add(layer.corner, _point_in(layer, column, row, 0.0)))
            state = block_at(world, cell)
            if state == 0:
                continue
            beyond = block_at(world, cell_of(add(layer.corner, _point_in(layer, column, row, 1.0))))
            covered = TRAITS[beyond] & OPAQUE != 0
            if covered and TRAITS[state] & OPAQUE:
                continue
            shape, tile = shape_at(world, cell, state), shop.tile_of[state, layer.side]
            for index in range(DRAWN_STARTS[shape], DRAWN_STARTS[shape + 1]):
                box = cuboid_in(Cell(0, 0, 0), DRAWN_CUBOIDS, index)
                left, right = _extent(box, layer.side, RIGHT)
                top, bottom = _extent(box, layer.side, DOWN)
                back, front = _extent(box, layer.side, NORMAL)
                whole = right - left == 16 and bottom - top == 16
                hidden = front == 16 and (covered or (whole and back == 0 and beyond >> 4 == state >> 4))
                if hidden or left == right or top == bottom:
                    continue
                if whole and shop.depths[row, column] < 0.0:
                    shop.tiles[row, column], shop.depths[row, column], noted = tile, front / 16, True
                else:
                    middle = column - 0.5 + (left + right) / 32, row - 0.5 + (top + bottom) / 32
                    centre = _point_in(layer, middle[0], middle[1], front / 16 - 0.5)
                    _add_face(mesh, shop, layer.side, centre, (left, right, top, bottom))
                    _add_tile(shop, tile)
    return noted


@compiled
def _extent(box: Box, side: int, which: int) -> tuple[int, int]:
    """From where to where a cuboid reaches along one of a side's vectors, in whole texels of its cell."""
    middle, vector = Vec(0.5, 0.5, 0.5), side_vector(side, which)
    a, b = dot(sub(box.low, middle), vector) * 16 + 8, dot(sub(box.high, middle), vector) * 16 + 8
    return int(min(a, b)), int(max(a, b) + 0.99)


@compiled
def _merge(layer: Layer, mesh: Mesh, shop: Workshop) -> None:
    for top in range(16):
        for left in range(16):
            depth = shop.depths[top, left]
            if depth < 0.0:
                continue
            right, bottom = _run_end(shop, top, left, depth), top + 1
            while bottom < 16 and _run_end(shop, bottom, left, depth) >= right:
                bottom += 1
            centre = _point_in(layer, (left + right - 1) / 2, (top + bottom - 1) / 2, depth - 0.5)
            _add_face(mesh, shop, layer.side, centre, (0, (right - left) * 16, 0, (bottom - top) * 16))
            for row in range(top, bottom):
                for column in range(left, right):
                    _add_tile(shop, shop.tiles[row, column])
                    shop.depths[row, column] = -1.0


@compiled
def _run_end(shop: Workshop, row: int, column: int, depth: float) -> int:
    while column < 16 and shop.depths[row, column] == depth:
        column += 1
    return column


@compiled_apart
def _add_face(mesh: Mesh, shop: Workshop, side: int, centre: Vec, texels: tuple[int, int, int, int]) -> None:
    face = shop.faces[shop.cursor.faces]
    shop.cursor.faces += 1
    face.centre.x, face.centre.y, face.centre.z = centre
    face.grid = shop.cursor.grids
    face.left, face.right, face.top, face.bottom = texels
    across = scale(side_vector(side, RIGHT), (face.right - face.left) / 32)
    half = add(across, scale(side_vector(side, DOWN), (face.bottom - face.top) / 32))
    low, high = mesh.low, mesh.high
    low.x, high.x = min(low.x, centre.x - abs(half.x)), max(high.x, centre.x + abs(half.x))
    low.y, high.y = min(low.y, centre.y - abs(half.y)), max(high.y, centre.y + abs(half.y))
    low.z, high.z = min(low.z, centre.z - abs(half.z)), max(high.z, centre.z + abs(half.z))


@compiled
def _add_tile(shop: Workshop, tile: int) -> None:
    shop.grids[shop.cursor.grids] = tile
    shop.cursor.grids += 1
