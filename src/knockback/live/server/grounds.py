"""Maps as clients get them: moved into the world's height, and encoded once for all players."""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from knockback.errors import UserError
from knockback.live.protocol.chunks import HEIGHT, column_packet, unload_packet
from knockback.live.protocol.connection import Connection, framed
from knockback.live.server.door import THRESHOLD
from knockback.maps.arena import Arena
from knockback.maps.box import Box, corner

MARGIN = 2  # columns of air round a map, since a player falls only through what is loaded
HEADROOM = 4  # blocks over the highest spawn


def fitted(arena: Arena) -> Arena:
    """The map, shifted up or down if its blocks or spawns lie outside y 0 to 255."""
    layers = np.flatnonzero(arena.blocks.any(axis=(0, 2))) + arena.origin[1]
    feet = [int(point[1]) for pair in arena.spawns for point in pair]
    low, high = min([*layers.tolist(), *feet]), max([*layers.tolist(), max(feet) + HEADROOM])
    if high - low >= HEIGHT:
        raise UserError(
            f"The map {arena.name!r} is {high - low + 1} blocks tall, and Minecraft 1.8 shows {HEIGHT}. "
            "Import a lower box."
        )
    if low >= 0 and high < HEIGHT:
        return arena
    lift = (HEIGHT - 1 - high - low) // 2  # to the middle, which leaves room to build and to fall

    def lifted(point: Any) -> Any:
        return point[0], point[1] + lift, point[2]

    return replace(
        arena,
        origin=corner(lifted(arena.origin)),
        spawns=tuple((lifted(first), lifted(second)) for first, second in arena.spawns),
        goals=tuple(map(lifted, arena.goals)),
        void_y=arena.void_y + lift,
        emblem_spots=tuple(spot._replace(centre=corner(lifted(spot.centre))) for spot in arena.emblem_spots),
    )


Columns = dict[tuple[int, int], bytes]


def encoded_columns(arena: Arena) -> Columns:
    box, columns = Box(arena.origin, corner(arena.blocks.shape)), {}
    spans = (range((box.low[axis] >> 4) - MARGIN, (box.high[axis] >> 4) + MARGIN + 1) for axis in (0, 2))
    for x, z in product(*spans):
        column = Box((16 * x, 0, 16 * z), (16, HEIGHT, 16))
        blocks = np.zeros(column.size, np.uint16)
        if shared := box.overlap(column):
            blocks[shared.within(column)] = arena.blocks[shared.within(box)]
        columns[x, z] = framed(column_packet(x, z, blocks), THRESHOLD)
    return columns


class Scenery:
    """The columns that one client holds."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._shown = connection, Columns()
        self._edited: set[tuple[int, int]] = set()

    def note_edit(self, x: int, z: int) -> bool:
        """Remember that a block is about to differ from the map's. False if the client has no column there."""
        if held := (x >> 4, z >> 4) in self._shown:
            self._edited.add((x >> 4, z >> 4))
        return held

    def show(self, columns: Columns) -> None:
        """Send a map as it was before any edit, leaving out what the client has already."""
        self._connection.send(*(unload_packet(*place) for place in self._shown.keys() - columns.keys()))
        for place, data in columns.items():
            if place in self._edited or self._shown.get(place) != data:
                self._connection.send_framed(data, f"Column{place}")
        self._shown, self._edited = columns, set()
