"""Rays: what lies under the crosshair, and what one player can see of another."""

import math
from typing import NamedTuple

from knockback.engine.body import box_at
from knockback.engine.geometry import Box, Vec, add, grown, ray_enters, scale, sub
from knockback.engine.joins import cuboid_in, solid_shape
from knockback.engine.shapes import SOLID_CUBOIDS, SOLID_STARTS
from knockback.engine.world import Cell, World, cell_of, is_solid
from knockback.jit import compiled, compiled_apart, f32, f64

ATTACK_REACH, BLOCK_REACH = 3.0, 4.5
HIT_MARGIN = f64(f32(0.1))  # a body is this much larger on every side to the crosshair


class BlockHit(NamedTuple):
    distance: float  # in lengths of the ray's direction; infinity for none
    cell: Cell
    beyond: Cell  # the cell in front of the face that was hit


class Crosshair(NamedTuple):
    on_body: bool
    block: BlockHit  # none if a body is in the way


@compiled
def nothing_aimed_at() -> Crosshair:
    return Crosshair(False, BlockHit(math.inf, Cell(0, 0, 0), Cell(0, 0, 0)))


@compiled
def aimed_at(world: World, eyes: Vec, direction: Vec, other_feet: Vec) -> Crosshair:
    """A body beyond the reach of an attack still hides the blocks behind it."""
    to_body = body_distance(other_feet, eyes, direction)
    limit, block = min(to_body, BLOCK_REACH), nothing_aimed_at().block
    if not _stays_in_open_air(world, eyes, add(eyes, scale(direction, limit))):
        block = trace_blocks(world, eyes, direction, limit)
    return Crosshair(to_body <= ATTACK_REACH and to_body < block.distance, block)


@compiled
def _stays_in_open_air(world: World, start: Vec, end: Vec) -> bool:
    """A quick test that spares most rays their walk: both ends lie in a box that the map knows to be empty."""
    low, high = world.site.open_low, world.site.open_high
    under = max(low.x - min(start.x, end.x), low.y - min(start.y, end.y), low.z - min(start.z, end.z))
    over = max(max(start.x, end.x) - high.x, max(start.y, end.y) - high.y, max(start.z, end.z) - high.z)
    return (max(under, over) < 0.0) & (world.edits.copied == 0)


@compiled
def body_distance(feet: Vec, eyes: Vec, direction: Vec) -> float:
    """How far the crosshair's ray runs before it enters the player who stands at `feet`; infinity for a miss."""
    return ray_enters(grown(box_at(feet), Vec(HIT_MARGIN, HIT_MARGIN, HIT_MARGIN)), eyes, direction)


@compiled_apart
def trace_blocks(world: World, start: Vec, direction: Vec, limit: float) -> BlockHit:
    """Walk a ray from cell to cell until it meets a block's outline, at most `limit` lengths of `direction` away."""
    x, y, z = cell_of(start)
    step_x, stride_x, next_x = _crossings(start.x - x, direction.x)
    step_y, stride_y, next_y = _crossings(start.y - y, direction.y)
    step_z, stride_z, next_z = _crossings(start.z - z, direction.z)
    while True:
        if is_solid(world, Cell(x, y, z)):
            hit = _meet_outline(world, Cell(x, y, z), start, direction)
            if hit.distance <= limit:
                return hit
        nearest = min(next_x, next_y, next_z)
        if not nearest <= limit:
            return BlockHit(math.inf, Cell(x, y, z), Cell(x, y, z))
        on_x = next_x == nearest
        on_y = (next_y == nearest) & (not on_x)
        on_z = not (on_x | on_y)
        x, next_x = x + step_x * on_x, next_x + stride_x * on_x
        y, next_y = y + step_y * on_y, next_y + stride_y * on_y
        z, next_z = z + step_z * on_z, next_z + stride_z * on_z


@compiled
def _crossings(inside: float, direction: float) -> tuple[int, float, float]:
    """Along one axis: the way the ray goes, how far it runs between cell borders, and how far to the first."""
    stride = 1.0 / max(abs(direction), 1e-30)
    return (1, stride, (1.0 - inside) * stride) if direction >= 0.0 else (-1, stride, inside * stride)


@compiled_apart
def _meet_outline(world: World, cell: Cell, start: Vec, direction: Vec) -> BlockHit:
    nearest, beyond = math.inf, cell
    shape = solid_shape(world, cell)
    for index in range(SOLID_STARTS[shape], SOLID_STARTS[shape + 1]):
        low, high = cuboid_in(cell, SOLID_CUBOIDS, index)
        outline = Box(low, Vec(high.x, min(high.y, cell.y + 1.0), high.z))
        distance = ray_enters(outline, start, direction)
        if distance < nearest:
            nearest, beyond = distance, _beyond_face(cell, outline, add(start, scale(direction, distance)))
    return BlockHit(nearest, cell, beyond)


@compiled
def _beyond_face(cell: Cell, box: Box, point: Vec) -> Cell:
    under, over = sub(box.low, point), sub(point, box.high)
    nearest = max(under.x, under.y, under.z, over.x, over.y, over.z)
    if nearest in (under.y, over.y):
        return Cell(cell.x, cell.y + (1 if nearest == over.y else -1), cell.z)
    if nearest in (under.x, over.x):
        return Cell(cell.x + (1 if nearest == over.x else -1), cell.y, cell.z)
    return Cell(cell.x, cell.y, cell.z + (1 if nearest == over.z else -1))


@compiled_apart
def line_is_clear(world: World, start: Vec, end: Vec) -> bool:
    return trace_blocks(world, start, sub(end, start), 1.0).distance > 1.0
