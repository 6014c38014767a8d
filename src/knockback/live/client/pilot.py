"""A bot in a server's world: it takes in the packets, and has its seat stand idle or fight."""

import math
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from knockback.engine.blocks import AIR
from knockback.engine.geometry import Vec, clamp
from knockback.engine.link import TICKS_PER_SECOND
from knockback.engine.world import Cell
from knockback.envs.options import MAX_PING
from knockback.live.client.crowd import Crowd
from knockback.live.client.hotbar import Hotbar
from knockback.live.client.reports import Reporter
from knockback.live.client.seat import Seat
from knockback.live.client.updates import Listener
from knockback.live.client.world import Chunks
from knockback.live.protocol import to_client, to_server
from knockback.live.protocol.connection import Connection, Handlers
from knockback.live.protocol.fields import BreachError
from knockback.maps.box import WORLD_EDGE

if TYPE_CHECKING:
    from knockback.live.client.squad import Squad

CHUNK_PATIENCE = 3 * TICKS_PER_SECOND  # it waits this long for the ground after a teleport; 4 s would count as flying
FAR_TELEPORT = 8.0  # blocks


class Pilot:
    """One lasts from a JoinGame packet to the next, since a proxy sends another for each of its servers."""

    def __init__(
        self, squad: "Squad", seat: Seat, connection: Connection, name: str, joined: to_client.JoinGame
    ) -> None:
        self._squad, self.seat, self._send, self._name = squad, seat, connection.send, name
        self.crowd, self._chunks, self._dimension = Crowd(joined.entity), Chunks(), joined.dimension
        self._hotbar = Hotbar(squad.kit, squad.kit_items) if squad.kit else None
        self._listener = Listener(seat, self.crowd, name, squad.kit, self._hotbar)
        self._reporter = Reporter(self._send, seat, joined.entity, self._hotbar)
        self.opponent = ""  # in lower case, during a duel
        self.spawned = self.running = self._settled = False
        self._waiting = 0
        seat.forget()

    def handlers(self) -> Handlers:
        return {
            to_client.Teleport: self._teleport,
            to_client.Respawn: self._respawn,
            to_client.Health: self._note_health,
            to_client.PlayerList: lambda packet: self.crowd.change_list(packet, self._name),
            to_client.Column: self._chunks.take_column,
            to_client.Columns: self._chunks.take_columns,
            to_client.BlockChange: lambda packet: self._change_block(packet.cell, packet.state),
            to_client.BlockChanges: self._change_blocks,
            to_client.Explosion: self._explode,
            **self.crowd.handlers(),
            **self._listener.handlers(),
            **(self._hotbar.handlers() if self._hotbar else {}),
        }

    def nearest_player(self) -> str:
        feet, players = self.seat.feet, self.crowd.players.values()
        return min(players, key=lambda player: math.dist(player.feet, feet)).name if players else ""

    def begin_duel(self, opponent: str) -> None:
        """Call it while the bot is running, before `write_update`."""
        self.opponent = opponent.lower()
        self._settle()
        self._listener.begin()

    def prepare(self) -> None:
        """Before a tick: bring the engine's world up to date."""
        if self._waiting and self.spawned:
            self._waiting = 0 if self._has_ground() else self._waiting - 1
        self.running = self.spawned and not self._waiting
        if self.running and (not self._settled or (self.seat.on_blank and not self.seat.is_well_inside())):
            self._settle()

    def write_update(self) -> None:
        self.seat.run(self.running)
        if self.running:
            if self._chunks.arrived:
                self.seat.load_arrivals(self._chunks)
            self.seat.view["ping"] = min(max(self.crowd.ping, self._squad.settings.lag), MAX_PING)
            self._listener.write(self.opponent)

    def report(self) -> None:
        """After the tick."""
        if self.running:
            other = self.crowd.players.get(self.opponent)
            self._reporter.report(other.id if other else None, bool(self.opponent))
            self._listener.clear()
        elif self.spawned:
            self._send(to_server.Stay(False))

    def _has_ground(self) -> bool:
        """Moving takes only the bot's own column. Matching a map takes those round it too, which may come later."""
        feet, offsets = self.seat.feet, (0,) if self._settled else (-1, 0, 1)
        x, z = math.floor(feet.x) >> 4, math.floor(feet.z) >> 4
        return all((x + dx, z + dz) in self._chunks.columns for dx, dz in product(offsets, repeat=2))

    def _settle(self) -> None:
        other = self.crowd.players.get(self.opponent)
        self.seat.settle(self._chunks, other.feet if other else None)
        self.seat.load_arrivals(self._chunks)
        self._settled = True
        if self.opponent:
            if self.seat.on_blank:
                self.seat.survey(self._chunks, other.feet if other else None)
            # The opponent may be beyond the range in which the server shows players.
            self._listener.put_other(self.seat.opposite_spawn)

    def _teleport(self, packet: to_client.Teleport) -> None:
        body, before = self.seat.view["body"], self.seat.feet
        given, now = (packet.x, packet.y, packet.z, packet.yaw, packet.pitch), (*before, body["yaw"], body["pitch"])
        x, y, z, yaw, pitch = (given[i] + (float(now[i]) if packet.relative >> i & 1 else 0.0) for i in range(5))
        if not all(abs(value) <= 2 * WORLD_EDGE for value in (x, y, z, yaw, pitch)):
            raise BreachError("A teleport is out of range.")
        look = float(np.float32(math.fmod(yaw, 360))), float(np.float32(clamp(pitch, -90.0, 90.0)))
        self.seat.teleport(Vec(x, y, z), *look)
        self._reporter.answer_teleport(Vec(x, y, z), *look)
        self.crowd.own.pushed, self.spawned, self._waiting = False, True, CHUNK_PATIENCE
        far = math.dist(before, (x, y, z)) > FAR_TELEPORT
        if not self.opponent or (far and (self.seat.on_blank or not self.seat.is_well_inside())):
            self._settled = False

    def _respawn(self, packet: to_client.Respawn) -> None:
        if packet.dimension != self._dimension:
            self._dimension, self._settled = packet.dimension, False
            self._chunks.columns.clear()
            self._chunks.arrived.clear()
            self.crowd.forget_all()
            self.seat.forget()
        self.spawned = self.seat.view["sent_sprinting"] = False  # the server has made a new player
        if self._hotbar:
            self._hotbar.held = -1

    def _note_health(self, packet: to_client.Health) -> None:
        if packet.health <= 0.0 < self._listener.health:
            self._send(to_server.Respawn())
        self._listener.note_health(packet)

    def _change_block(self, cell: Cell, state: int) -> None:
        if (kept := self._chunks.change(cell, state)) is not None:
            self.seat.set_block(cell, kept)
        self._listener.note_block(cell)

    def _change_blocks(self, packet: to_client.BlockChanges) -> None:
        for across, y, state in packet.changes:
            self._change_block(Cell(16 * packet.x + (across >> 4), y, 16 * packet.z + (across & 15)), state)

    def _explode(self, packet: to_client.Explosion) -> None:
        if all(abs(value) <= WORLD_EDGE for value in packet.centre):
            for offsets in packet.broken:
                self._change_block(Cell(*(int(at) + by for at, by in zip(packet.centre, offsets, strict=True))), AIR)
        self._listener.note_blast(packet.push)
