"""The part of a batch that frames are drawn from. It leaves out the rules, so games share one compiled renderer."""

from typing import NamedTuple

import numpy as np

from knockback.engine.world import World
from knockback.envs.stepping import Tables
from knockback.jit import Array, compiled, pasted
from knockback.maps.atlas import Atlas
from knockback.render.mesh import Workshop, mesh_world, terrain_of


class Sights(NamedTuple):
    """Windows onto the duels' records, each indexed [game, seat]."""

    views: Array
    maps: Array
    edits: Array
    atlas: Atlas


def sights_of(tables: Tables) -> Sights:
    # With a seat axis no window is ever contiguous, so a batch of one game needs no compiling of its own.
    views = tables.duels["seats"]["client"]
    maps, edits = (np.broadcast_to(tables.duels[name][:, None], views.shape) for name in ("map", "edits"))
    return Sights(views, maps, edits, tables.atlas)


@pasted
def world_seen(sights: Sights, game: int) -> World:
    atlas = sights.atlas
    return World(
        atlas.sites[sights.maps[game, 0]], sights.edits[game, 0], atlas.table, atlas.sections, atlas.scratch[game]
    )


@compiled
def mesh_edits(sights: Sights, seats: Array, shop: Workshop) -> bool:
    """Bring the faces of some seats' games up to date. False if the workshop ran out of room."""
    for index in range(len(seats)):
        world = world_seen(sights, seats[index] >> 1)
        terrain = terrain_of(world.site.origin, world.site.size, world.edits.table + 0, world.table, world.sections)
        if world.edits.copied > 0 and not mesh_world(terrain, world.edits.own_sections + 0, shop):
            return False
    return True
