"""What a tick will soon read of a game, in three steps, each of which finds its addresses in what the last fetched."""

from knockback.engine.body import position_of
from knockback.engine.link import slot_of
from knockback.engine.world import cell_of, column_index, local_cell, section_at, table_slot
from knockback.envs.prefetch import prefetch, prefetch_item
from knockback.envs.stepping import Tables, world_of
from knockback.games.mind import OUTSIDE
from knockback.jit import compiled

REACH = 3  # blocks to each side of a player, along x; a cache line holds a whole row along z


@compiled
def fetch_seat(tables: Tables, index: int, seat: int) -> None:
    prefetch_item(tables.duels, index)
    prefetch(tables.duels[index].seats[seat])
    if tables.drivers[index, seat] != OUTSIDE:
        prefetch(tables.minds[index, seat])


@compiled
def fetch_packets(tables: Tables, index: int) -> None:
    """Also the numbers of the sections that the players are in, where the game has a list of its own."""
    duel, world = tables.duels[index], world_of(tables, index)
    for seat in range(2):
        ring, unread = tables.rings[index, seat], duel.seats[seat].link.updates_read + 0
        prefetch(slot_of(ring, duel.tick))
        prefetch(slot_of(ring, unread))
        prefetch(slot_of(ring, unread + 1))
        if duel.edits.copied > 0:
            x, y, z = local_cell(world.site, cell_of(position_of(duel.seats[seat].client.body)))
            prefetch_item(world.table, duel.edits.table + table_slot(world.site, x, y, z))


@compiled
def fetch_ground(tables: Tables, index: int) -> None:
    """Sections that all games share stay in the cache by themselves."""
    duel, world = tables.duels[index], world_of(tables, index)
    if duel.edits.copied > 0:
        for seat in range(2):
            x, y, z = local_cell(world.site, cell_of(position_of(duel.seats[seat].client.body)))
            columns = section_at(world, x, y, z).columns
            for step in range(-REACH, REACH + 1):
                prefetch_item(columns, column_index(x + step, z))
