"""The part of a batch that frames are drawn from. It leaves out the rules, so games share one compiled renderer."""

from typing import NamedTuple

import numpy as np

from knockback.engine.world import World
from knockback.envs.stepping import Tables
from knockback.jit import Array, pasted
from knockback.maps.atlas import Atlas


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
