"""Reading and changing the blocks of a simulation's games from Python, through the engine's own functions."""

from typing import Any

import numpy as np

from knockback.engine.body import box_at
from knockback.engine.geometry import Box, Vec
from knockback.engine.shapes import CLIMBABLE, LAVA, SOLID, WATER
from knockback.engine.surroundings import touches
from knockback.engine.world import Cell, Site, World, block_at, set_block
from knockback.envs.simulation import Simulation
from knockback.jit import Array, dtype_of, kernel, pasted

FOOTING = 0.6  # blocks beneath the feet; a fence stands half a block out of its cell
Parts = tuple[Array, Array, Array, Array, Array]


class Terrain:
    """The sites are stripped of what is a game's own, so all games share one compiled copy of these functions."""

    def __init__(self, simulation: Simulation) -> None:
        atlas, duels = simulation.tables.atlas, simulation.tables.duels
        sites = np.zeros(len(atlas.sites), dtype_of(Site, chart=None, gear=None))
        for name in sites.dtype.names or ():
            sites[name] = atlas.sites[name]
        # With a second axis no window is ever contiguous, so a batch of one game needs no compiling of its own.
        maps, edits = (np.broadcast_to(duels[name][:, None], (len(duels), 2)) for name in ("map", "edits"))
        self._parts = sites, maps, edits, atlas.table, atlas.sections

    def warm_up(self) -> None:
        """Compile now what would otherwise hold up a tick."""
        self.block(0, Cell(0, 0, 0))
        self.holds_up(0, Vec(0.0, 0.0, 0.0))
        self.fill(0, Cell(0, 0, 0), np.zeros((0, 0, 0)))

    def block(self, game: int, cell: Cell) -> int:
        return _block(self._parts, game, *cell)

    def holds_up(self, game: int, feet: Vec) -> bool:
        """Whether a player there has ground just beneath, a ladder or a liquid."""
        return _holds_up(self._parts, game, *feet)

    def fill(self, game: int, low: Cell, blocks: Array) -> None:
        """Make a box of the world hold some blocks, as far as the map reaches. Those that it holds cost nothing."""
        _fill(self._parts, game, *low, np.require(blocks, np.uint16, ("C", "W")))


@pasted
def _world(parts: Parts, game: int) -> Any:
    sites, maps, edits, table, sections = parts
    return World(sites[maps[game, 0]], edits[game, 0], table, sections, 0)


@kernel
def _block(parts: Parts, game: int, x: int, y: int, z: int) -> int:
    return block_at(_world(parts, game), Cell(x, y, z))


@kernel
def _holds_up(parts: Parts, game: int, x: float, y: float, z: float) -> bool:
    world, body = _world(parts, game), box_at(Vec(x, y, z))
    beneath = Box(Vec(body.low.x, y - FOOTING, body.low.z), Vec(body.high.x, y, body.high.z))
    return touches(world, beneath, SOLID + 0) or touches(world, body, WATER | LAVA | CLIMBABLE)


@kernel
def _fill(parts: Parts, game: int, low_x: int, low_y: int, low_z: int, blocks: Array) -> None:
    world = _world(parts, game)
    for x in range(blocks.shape[0]):
        for y in range(blocks.shape[1]):
            for z in range(blocks.shape[2]):
                cell = Cell(low_x + x, low_y + y, low_z + z)
                if block_at(world, cell) != blocks[x, y, z]:
                    set_block(world, cell, int(blocks[x, y, z]) + 0)
