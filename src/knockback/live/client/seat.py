"""A bot's table. The engine plays in a map's coordinates, and the methods here take the server's."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from knockback.engine.body import place, position_of
from knockback.engine.duel import Outcome
from knockback.engine.geometry import Vec, add, scale, sub
from knockback.engine.world import Cell
from knockback.games.game import Game
from knockback.importing import Blame
from knockback.live.client.matching import Placement
from knockback.live.client.world import Chunks
from knockback.maps.arena import Arena
from knockback.maps.box import Box, corner
from knockback.maps.importing.layout import VOID_DEPTH

if TYPE_CHECKING:
    from knockback.live.client.squad import Squad

BLANK_NAME, BLANK_HEIGHT, LEAST_BLANK_RADIUS = "unknown", 48, 47
EDGE = 8  # blocks; nearer than this to its edge, a blank map is laid afresh round the bot


def blank_arena(game: Game) -> Arena:
    """A map of nothing, for the server's blocks to fill where they match no real one."""
    radius, gap = max(int(game.spawn_gap) + 2 * EDGE, LEAST_BLANK_RADIUS), game.spawn_gap / 2
    blocks, spawns = np.zeros((2 * radius, BLANK_HEIGHT, 2 * radius), np.uint16), ((-gap, 0.0, 0.0), (gap, 0.0, 0.0))
    origin = -radius, -BLANK_HEIGHT // 2, -radius
    return Arena(BLANK_NAME, blocks, origin, (spawns,), -VOID_DEPTH, goals=spawns[: game.goals])


class Seat:
    def __init__(self, squad: "Squad", table: int, blank: int) -> None:
        """`blank` is the index of this bot's own blank map."""
        self._squad, self.table, self._blank = squad, table, blank
        self._duel, slot = squad.simulation.tables.duels[table], squad.simulation.tables.rings[table, 0, 0]
        self._seat, self.report, self.update = self._duel["seats"][0], slot["report"], slot["update"]
        self.view = self._seat["client"]
        self._body = squad.simulation.tables.duels.view(np.recarray)[table].seats[0].client.body  # for engine functions
        self.placement, self._certain, self._loaded = Placement(blank, (0, 0, 0)), False, False

    @property
    def arena(self) -> Arena:
        return self._squad.simulation.arenas[self.placement.arena]

    @property
    def on_blank(self) -> bool:
        return self.placement.arena == self._blank

    @property
    def feet(self) -> Vec:
        return self.to_server(position_of(self._body))

    @property
    def opposite_spawn(self) -> Vec:
        return self.to_server(self.arena.spawns[self.placement.pair][1 - self.placement.side])

    def to_server(self, point: Any) -> Vec:
        x, y, z = self.placement.offset
        return Vec(float(point[0]) + x, float(point[1]) + y, float(point[2]) + z)

    def cell_to_server(self, cell: Any) -> Cell:
        return Cell(*(value + offset for value, offset in zip(cell, self.placement.offset, strict=True)))

    def cell_to_map(self, cell: Any) -> Cell:
        return Cell(*(value - offset for value, offset in zip(cell, self.placement.offset, strict=True)))

    def is_well_inside(self) -> bool:
        low, size = self.arena.origin, self.arena.blocks.shape
        margin = EDGE if self.on_blank else -EDGE
        feet = self.view["sent_position"].item()
        return all(a + margin <= at < a + side - margin for at, a, side in zip(feet, low, size, strict=True))

    def teleport(self, feet: Vec, yaw: float, pitch: float) -> None:
        """At once, and not through an update: later packets may be relative to it, and it decides the map."""
        self.view["sent_position"] = there = sub(feet, Vec(*self.placement.offset))
        place(self._body, there, yaw, pitch)
        self._certain = False

    def forget(self) -> None:
        """The bot is in a new world, where the server knows nothing of its sprint and no block is as it was."""
        self.view["sent_sprinting"] = self._certain = self._loaded = False

    def run(self, running: bool) -> None:
        """Say whether the next tick moves this bot. If so, it first applies `update`."""
        self._duel["outcome"] = Outcome.PLAYING if running else Outcome.CUT_OFF
        self._seat["link"]["updates_read"] = self._duel["tick"] - 1

    def block(self, cell: Cell) -> int:
        return self._squad.terrain.block(self.table, self.cell_to_map(cell))

    def set_block(self, cell: Cell, state: int) -> None:
        self._squad.terrain.fill(self.table, self.cell_to_map(cell), np.full((1, 1, 1), state))

    def load_arrivals(self, chunks: Chunks) -> None:
        """The server's blocks replace the map's. Those of columns that it has not sent stay."""
        site = self._squad.simulation.tables.atlas.sites[self.placement.arena]
        box = Box(self.cell_to_server(site["origin"].item()), corner(16 * side for side in site["size"].item()))
        for x, z in chunks.arrived:
            if part := box.overlap(Box((16 * x, box.low[1], 16 * z), (16, box.size[1], 16))):
                self._squad.terrain.fill(self.table, self.cell_to_map(part.low), chunks.blocks_in(part))
        chunks.arrived.clear()

    def settle(self, chunks: Chunks, opponent: Vec | None = None) -> None:
        """Choose the map that the bot stands on, or else lay the blank one round it. Bots forget their plans."""
        feet, placement = self.feet, self.placement
        if not self._certain:
            found, likeness = self._squad.matcher.find(chunks, feet)
            middle = scale(add(feet, opponent), 0.5) if opponent and math.dist(feet, opponent) < self._span() else feet
            placement = found or Placement(self._blank, corner(np.floor((middle.x, feet.y, middle.z))))
            self._certain = likeness == 1.0
        view, edits, stays = self.view.copy(), self._duel["edits"].copy(), placement[:2] == self.placement[:2]
        self._squad.simulation.restart_on(self.table, placement.arena)
        view["skin"], view["scenery"], view["side"] = self.view["skin"], self.view["scenery"], placement.side
        view["other"] = self.view["other"]
        for point in (view["body"]["low"], view["body"]["high"], view["sent_position"]):
            for axis, before, after in zip("xyz", self.placement.offset, placement.offset, strict=True):
                point[axis] += before - after
        if "gear" in view.dtype.fields:
            view["gear"]["edit_count"] = view["gear"]["digging"] = 0
        self._seat["client"], self.placement = view, placement
        if stays and self._loaded:
            self._duel["edits"] = edits
        else:
            chunks.arrived.update(chunks.columns)
        self._loaded = True

    def survey(self, chunks: Chunks, opponent: Vec | None) -> None:
        """Work out the centre and the edges of a blank map, from the server's blocks and where the players stand."""
        game, site = self._squad.simulation.game, self._squad.simulation.tables.atlas.sites[self._blank]
        own, other = (sub(feet, Vec(*self.placement.offset)) for feet in (self.feet, opponent or self.feet))
        site["spawns"][0]["points"], site["centre"] = [tuple(own), tuple(other)], scale(add(own, other), 0.5)
        if game.survey:
            blocks = chunks.blocks_in(Box(self.cell_to_server(self.arena.origin), corner(self.arena.blocks.shape)))
            with Blame.of(game.survey):
                game.survey(replace(self.arena, blocks=blocks, spawns=((own, other),)), site["chart"])

    def _span(self) -> float:
        return self._squad.simulation.arenas[self._blank].blocks.shape[0] - 4 * EDGE
