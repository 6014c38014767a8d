"""Moving a box through blocks: clipping, stepping up, and the guard that keeps a sneaking player on a ledge."""

import math
from typing import NamedTuple

from knockback.engine.geometry import Box, Vec, X, Y, Z, along, overlaps, shifted, stretched, sub
from knockback.engine.joins import cuboid_in, solid_shape
from knockback.engine.shapes import SOLID_CUBOIDS, SOLID_STARTS
from knockback.engine.world import Cell, World, cells_of, survey
from knockback.jit import compiled, compiled_apart, f32, f64

STEP_HEIGHT = f64(f32(0.6))
SNEAK_STEP = 0.05


class Slide(NamedTuple):
    box: Box  # where the box ends
    moved: Vec  # as the game counts it: after a step up, y is the descent that ends the step
    near_odd: bool  # whether slippery, liquid or oddly shaped blocks may be at hand


@compiled
def slide(world: World, box: Box, wanted: Vec, on_ground: bool) -> Slide:
    """Move a box as far as the blocks allow. Open air and flat floors, nearly every move, need no search."""
    around = survey(world, stretched(box, wanted))
    floor = math.floor(box.low.y + wanted.y) + 1.0
    lands = (around.all_solid == 1) & (around.any_solid == 1) & (wanted.y < 0.0) & (floor <= box.low.y)
    if (lands | (around.any_solid == 0)) & (not around.odd):
        moved = Vec(wanted.x, floor - box.low.y if lands else wanted.y, wanted.z)
        return Slide(shifted(box, moved), moved, False)
    end, moved = _slide_among_blocks(world, box, wanted, on_ground)
    return Slide(end, moved, around.odd or end.low.y > box.low.y + max(wanted.y, 0.0))


@compiled_apart
def _slide_among_blocks(world: World, box: Box, wanted: Vec, on_ground: bool) -> tuple[Box, Vec]:
    rise = clip(world, box, Y, wanted.y)
    end, moved = _slide_sideways(world, box, rise, wanted)
    landed = rise != wanted.y and wanted.y < 0.0
    if (on_ground or landed) and (moved.x != wanted.x or moved.z != wanted.z):
        headroom = clip(world, stretched(box, Vec(wanted.x, 0.0, wanted.z)), Y, STEP_HEIGHT)
        stepped, step = _slide_sideways(world, box, headroom, wanted)
        plain_headroom = clip(world, box, Y, STEP_HEIGHT)
        if plain_headroom != headroom:
            plain_stepped, plain_step = _slide_sideways(world, box, plain_headroom, wanted)
            if _reach(step) <= _reach(plain_step):
                stepped, step = plain_stepped, plain_step
        if _reach(step) > _reach(moved):
            descent = clip(world, stepped, Y, -step.y)
            return shifted(stepped, along(Y, descent)), Vec(step.x, descent, step.z)
    return end, moved


@compiled_apart
def _slide_sideways(world: World, box: Box, rise: float, wanted: Vec) -> tuple[Box, Vec]:
    box = shifted(box, along(Y, rise))
    x = clip(world, box, X, wanted.x)
    box = shifted(box, along(X, x))
    z = clip(world, box, Z, wanted.z)
    return shifted(box, along(Z, z)), Vec(x, rise, z)


@compiled
def _reach(move: Vec) -> float:
    return move.x * move.x + move.z * move.z


@compiled_apart
def clip(world: World, box: Box, axis: int, distance: float) -> float:
    """Shorten a move along one axis to the nearest block in the way. Blocks that the box is already in do not count."""
    if distance == 0.0:
        return distance
    swept = stretched(box, along(axis, distance))
    around = survey(world, swept)
    if not around.odd and around.any_solid == 0:
        return distance
    first, last = cells_of(swept)
    for x in range(first.x, last.x + 1):
        for z in range(first.z, last.z + 1):
            for y in range(first.y - around.odd, last.y + 1):  # a fence reaches into the cell above it
                shape = solid_shape(world, Cell(x, y, z))
                for index in range(SOLID_STARTS[shape], SOLID_STARTS[shape + 1]):
                    distance = _clip_at(cuboid_in(Cell(x, y, z), SOLID_CUBOIDS, index), box, axis, distance)
    return distance


@compiled
def _clip_at(obstacle: Box, box: Box, axis: int, distance: float) -> float:
    ahead, behind = sub(obstacle.low, box.high), sub(box.low, obstacle.high)
    apart = int(max(ahead.x, behind.x) >= 0.0) + int(max(ahead.y, behind.y) >= 0.0) + int(max(ahead.z, behind.z) >= 0.0)
    if apart == 1 and ahead[axis] >= 0.0:
        return min(distance, ahead[axis])
    if apart == 1 and behind[axis] >= 0.0:
        return max(distance, -behind[axis])
    return distance


@compiled_apart
def collides(world: World, box: Box) -> bool:
    """Whether a box overlaps any block's collision shape."""
    first, last = cells_of(box)
    for x in range(first.x, last.x + 1):
        for z in range(first.z, last.z + 1):
            for y in range(first.y - 1, last.y + 1):
                shape = solid_shape(world, Cell(x, y, z))
                for index in range(SOLID_STARTS[shape], SOLID_STARTS[shape + 1]):
                    if overlaps(cuboid_in(Cell(x, y, z), SOLID_CUBOIDS, index), box):
                        return True
    return False


@compiled_apart
def guard_ledge(world: World, box: Box, wanted: Vec) -> Vec:
    """Shrink a sneaking player's move until there is still ground within one block beneath."""
    x, z = wanted.x, wanted.z
    while x != 0.0 and not collides(world, shifted(box, Vec(x, -1.0, 0.0))):
        x = _towards_zero(x)
    while z != 0.0 and not collides(world, shifted(box, Vec(0.0, -1.0, z))):
        z = _towards_zero(z)
    while x != 0.0 and z != 0.0 and not collides(world, shifted(box, Vec(x, -1.0, z))):
        x, z = _towards_zero(x), _towards_zero(z)
    return Vec(x, wanted.y, z)


@compiled
def _towards_zero(distance: float) -> float:
    return 0.0 if abs(distance) < SNEAK_STEP else distance - math.copysign(SNEAK_STEP, distance)
