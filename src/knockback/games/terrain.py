"""Reading the ground, a column at a time."""

import numpy as np

from knockback.engine.geometry import Vec, ceil, floor
from knockback.engine.world import Cell, World, solid_above
from knockback.jit import compiled, u64

DEEPEST = 4  # blocks down that a look at the ground reaches
DROP, WALL = -5, 4  # levels that stand for no ground in reach, and for no room to stand
_CELLS = DEEPEST + 6  # of a column, which decide its level


def _level(solid: int) -> int:
    """Bit 0 is the cell DEEPEST + 1 below the feet. One who is not blocked falls; one who is looks upwards."""
    cells = [solid >> bit & 1 for bit in range(_CELLS)]
    feet = DEEPEST + 1
    if not any(cells[feet : feet + 2]):
        return next((-drop for drop in range(DEEPEST + 1) if cells[feet - 1 - drop]), DROP)
    return next((rise for rise in range(1, WALL) if cells[feet + rise - 1 : feet + rise + 2] == [1, 0, 0]), WALL)


_LEVELS = np.array([_level(solid) for solid in range(1 << _CELLS)], np.int8)


@compiled
def feet_cell(feet: Vec) -> Cell:
    """The lowest cell that is wholly above the feet. One who stands on a slab counts as above it."""
    return Cell(floor(feet.x), ceil(feet.y - 0.01), floor(feet.z))


@compiled
def level_at(world: World, point: Vec) -> int:
    """How many blocks higher a player who came to a point would stand: from DROP to WALL."""
    x, y, z = feet_cell(point)
    return int(_LEVELS[u64(solid_above(world, Cell(x, y - DEEPEST - 1, z), _CELLS))]) + 0


@compiled
def ground_under(world: World, point: Vec) -> Vec:
    """The nearest place to stand in a point's column, or the point itself if there is none within a few blocks."""
    for lift in (0.0, 3.0, 6.0, 9.0, -4.0, -8.0, 12.0, 15.0):
        level = level_at(world, Vec(point.x, point.y + lift, point.z))
        if DROP < level < WALL:
            return Vec(floor(point.x) + 0.5, ceil(point.y - 0.01) + lift + level, floor(point.z) + 0.5)
    return point
