"""Where a player can stand and walk, and a fair pair of spawns there."""

from typing import NamedTuple

import numpy as np

from knockback.engine.blocks import block
from knockback.engine.shapes import LAVA, ODD, SIDES, SOLID, TRAITS, WATER

COVERED_WORTH = 0.25  # of a cell under a roof, against one under the sky
CANDIDATES = 700  # cells, each of which is tried against every other
SIGHT_TESTS = 3000  # of the best pairs
SIGHT_LINES = np.array([(x, 1.5, z) for x in (0.1, 0.9) for z in (0.1, 0.9)])  # from the corners of the eyes' cell
HEIGHT_COST, EDGE_COST = 4.0, 3.0  # against one for each block that a pair is off its gap, or off the middle


class Ground(NamedTuple):
    cells: np.ndarray  # [cell, xyz]: where feet can be, as indices into the blocks
    areas: np.ndarray  # cells share a number if one can walk between them, a block up or down at a step
    at_edge: np.ndarray  # whether a cell has a wall or a drop beside it


def survey_ground(blocks: np.ndarray) -> Ground:
    traits = np.pad(TRAITS[blocks], ((0, 1), (0, 3), (0, 1)))  # so that no step wraps round to the far side
    free = traits & (SOLID | WATER | LAVA) == 0
    stands = np.zeros_like(free)
    stands[:, 1:-1] = (traits[:, :-2] & SOLID != 0) & free[:, 1:-1] & free[:, 2:]
    spots = np.flatnonzero(stands)
    steps = np.array([(x, y, z) for x, z in SIDES for y in (-1, 0, 1)]) @ stands.strides
    starts = [np.flatnonzero(stands.take(spots + step, mode="wrap")) for step in steps]
    ends = [np.searchsorted(spots, spots[start] + step) for start, step in zip(starts, steps, strict=True)]
    areas = _components(len(spots), np.concatenate(starts), np.concatenate(ends))
    return Ground(np.argwhere(stands), areas, np.bincount(np.concatenate(starts), minlength=len(spots)) < len(SIDES))


def lowest_walk(ground: Ground, feet: np.ndarray) -> int:
    """The lowest that a player can walk to, and back from, after dropping from a cell."""
    x, y, z = ground.cells.T
    beneath = np.flatnonzero((x == feet[0]) & (z == feet[2]) & (y <= feet[1] + 1))
    return int(y[ground.areas == ground.areas[beneath[-1]]].min() if len(beneath) else feet[1])


def find_spawns(blocks: np.ndarray, ground: Ground, gap: float) -> np.ndarray | None:
    """Two cells on the main floor: level, about `gap` apart, either side of its middle and in sight of each other."""
    floor = _main_floor(blocks, ground, gap)
    if len(floor) < 2:
        return None
    middle = ground.cells[floor].mean(axis=0)
    off_ring = abs(np.linalg.norm(ground.cells[floor] - middle, axis=1) - gap / 2)
    tried = floor[np.argsort(off_ring, kind="stable")[:CANDIDATES]]
    pairs = tried[np.transpose(np.triu_indices(len(tried), 1))]
    one, other = ground.cells[pairs].swapaxes(0, 1)
    cost = (
        abs(np.linalg.norm(one - other, axis=1) - gap)
        + np.linalg.norm(one + other - 2 * middle, axis=1)
        + HEIGHT_COST * abs(one - other)[:, 1]
        + EDGE_COST * ground.at_edge[pairs].sum(axis=1)
    )
    best = ground.cells[pairs[np.argsort(cost, kind="stable")[:SIGHT_TESTS]]]
    return next((pair for pair in best if _in_sight(blocks, pair)), best[0])


def _main_floor(blocks: np.ndarray, ground: Ground, gap: float) -> np.ndarray:
    """An arena is built round its floor, so this is the area with the most plain ground near the middle."""
    x, y, z = ground.cells.T
    underfoot = blocks[x, y - 1, z]
    visible = (TRAITS[blocks] & SOLID != 0) & (blocks != block("barrier"))
    skyline = blocks.shape[1] - visible[:, ::-1].argmax(axis=1)
    off_centre = np.hypot(x - (blocks.shape[0] - 1) / 2, z - (blocks.shape[2] - 1) / 2)
    worth = np.where(y >= skyline[x, z], 1, COVERED_WORTH) / (1 + (4 * off_centre / gap) ** 2) ** 2
    plain = visible[x, y - 1, z] & (TRAITS[underfoot] & ODD == 0)
    usable = plain if plain.any() else visible[x, y - 1, z]
    best = np.bincount(ground.areas, worth * usable, minlength=1).argmax()
    return np.flatnonzero(usable & (ground.areas == best))


def _in_sight(blocks: np.ndarray, pair: np.ndarray) -> bool:
    rays = np.linspace(pair[0] + SIGHT_LINES, pair[1] + SIGHT_LINES, 4 * np.ptp(pair, axis=0).max())
    x, y, z = rays.astype(int).T
    inside = y < blocks.shape[1]
    return not (TRAITS[blocks[x[inside], y[inside], z[inside]]] & SOLID).any()


def _components(count: int, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each node of a graph, the lowest node that it is connected to."""
    roots = np.arange(count)
    while (roots[starts] != roots[ends]).any():
        np.minimum.at(roots, roots[starts], roots[ends])
        while (roots != (higher := roots[roots])).any():
            roots = higher
    return roots
