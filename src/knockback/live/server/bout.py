"""One game between a client and the agent, from the countdown until the next game takes its place."""

import math
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from knockback.engine.body import position_of
from knockback.engine.duel import Outcome
from knockback.engine.geometry import Vec
from knockback.engine.link import TICK_MS, TICKS_PER_SECOND
from knockback.engine.packets import VELOCITY_UNITS
from knockback.engine.world import Cell
from knockback.evaluation.recordings.blocks import BlockWatch
from knockback.evaluation.recordings.tape import Tape
from knockback.live.levels import Level
from knockback.live.protocol import to_client, to_server
from knockback.live.protocol.chunks import HEIGHT
from knockback.live.protocol.connection import Connection, Handlers
from knockback.live.server.admission import BOT_NAME
from knockback.live.server.grounds import Scenery
from knockback.live.server.guard import Guard
from knockback.live.server.hall import PLAYER, Hall
from knockback.live.server.stand_in import StandIn
from knockback.live.server.steps import Gatherer, Step
from knockback.live.server.updates import Teller

LEASH = 0.5  # blocks that a player may stray from the spawn during the countdown
RESEND_TICKS = 2 * TICKS_PER_SECOND  # for a teleport that is not answered


class Bout:
    def __init__(
        self,
        connection: Connection,
        scenery: Scenery,
        hall: Hall,
        arena: int,
        level: Level,
        sprinting: bool,
        ids: Iterator[int],
    ) -> None:
        """`sprinting` is what the client last said, which it will not say again. `ids` are for new entities."""
        self.hall, self.level, self.table = hall, level, hall.take_table()
        self.arena = hall.simulation.arenas[arena]
        self.begun = self.fighting = False
        self.tape: Tape | None = None
        self.ping = 0.0  # the client's, in milliseconds
        hall.lay(self.table, arena)
        tables = hall.simulation.tables
        self._connection, self._scenery = connection, scenery
        self._duel, self._ring = tables.duels[self.table], tables.rings[self.table, PLAYER]
        self._player, self._link = self._duel["seats"][PLAYER]["player"], self._duel["seats"][PLAYER]["link"]
        self._blocks, self._stand_in = BlockWatch(hall.simulation, self.table), StandIn(hall.simulation, self.table)
        self._doubted: list[Cell] = []  # where the client may have guessed an edit wrongly
        self._items_doubted, self._unanswered = False, 0

        site = tables.atlas.sites.view(np.recarray)[arena]
        body = tables.duels.view(np.recarray)[self.table].seats[PLAYER].player.body
        self._spawn = Vec(*map(float, position_of(body))), float(body.yaw), float(body.pitch)
        self._guard = Guard(hall.terrain, self.table)
        self._teller = Teller(connection, self._duel, site, hall.kit, ids)
        first, life = Step(*self._spawn, sprinting=sprinting), self._player["gear"] if hall.kit else None
        self._gatherer = Gatherer(first, self._guard, site, life, self._teller.agent, self._put_back)

        builds = hall.kit is not None and hall.kit.block != "none"
        connection.send(to_client.GameMode(mode=to_client.SURVIVAL if builds else to_client.ADVENTURE))
        scenery.show(hall.columns[arena])
        connection.send(to_client.Home(Cell(*map(math.floor, self._spawn[0]))))
        self._teleport(*self._spawn)
        self._teller.introduce()

    @property
    def sprinting(self) -> bool:
        return self._gatherer.step.sprinting

    @property
    def outcome(self) -> int:
        return int(self._duel["outcome"])

    @property
    def seconds(self) -> float:
        return int(self._duel["tick"]) / TICKS_PER_SECOND

    @property
    def goals(self) -> list[int]:
        return self._duel["seats"]["player"]["gear"]["score"].tolist()

    def handlers(self) -> Handlers:
        own: Handlers = {to_server.Dig: self._dig, to_server.ClickWindow: self._click_window}
        return {**self._gatherer.handlers(), **own}

    def begin(self, name: str, recorded: bool) -> None:
        self.begun = self.fighting = True
        self._teller.resend_items()  # a client that let go of its bow in the countdown is an arrow short
        self._gatherer.step.sprint_change = int(self.sprinting)
        self.hall.begin(self.table, self.level)
        self.tape = Tape(self.hall.simulation, self.table, (name, BOT_NAME)) if recorded else None

    def feed(self, passed: float, since: float) -> None:
        """Before a tick: put the client's steps into the ring as its newest reports. The last tick was at `since`."""
        steps = self._gatherer.take(passed)
        self._doubted += [step.cell for step in steps if step.cell]
        if not self.fighting:
            return
        tick, teleports, span = int(self._duel["tick"]), int(self._player["teleports"]), time.monotonic() - since
        self._link["reports_read"] = tick - len(steps)
        for number, step in enumerate(steps, tick - len(steps)):
            arrival = tick + max(step.time - since, 0.0) / (span + 1e-6)
            step.write(self._ring[number % len(self._ring)]["report"], teleports, arrival)
        if self.tape:
            self._stand_in.note_ping(self.ping, self.ping / TICK_MS)
            self._stand_in.imitate(steps)

    def tell(self) -> None:
        """After a tick: tell the client what happened."""
        if self.fighting:
            self._tell_tick(self._ring[(int(self._duel["tick"]) - 1) % len(self._ring)]["update"])
        else:
            self._keep_near_spawn()
        if self._doubted:
            self._tell_blocks([(*cell, self.hall.terrain.block(self.table, cell)) for cell in self._doubted])
            self._items_doubted |= not (self.fighting and self._edited_by_player())
            self._doubted.clear()
        if self._items_doubted:
            self._items_doubted = False
            self._teller.resend_items()
        self._unanswered = 0 if self._gatherer.step.obeyed else self._unanswered + 1
        if self._unanswered > RESEND_TICKS:
            self._put_back()

    def stop(self) -> None:
        self.fighting = False
        self.hall.pause(self.table)

    def clear_away(self) -> None:
        self.stop()
        self.hall.leave_table(self.table)
        self._teller.clear_away()
        if self.tape:
            self.tape.close()

    def _tell_tick(self, update: Any) -> None:
        self._tell_blocks(self._blocks.changes())
        self._teller.tell(update)
        self._guard.note_tick(self._teller.agent_feet, self.ping / TICK_MS)
        if update["own"]["pushed"]:
            self._guard.note_push(Vec(*(speed / VELOCITY_UNITS for speed in update["push"].item())))
        if update["own"]["teleported"]:
            self._gatherer.disown_waiting()
            self._teleport(Vec(*update["position"].item()), float(update["yaw"]), float(update["pitch"]))
        if self.tape:
            self._stand_in.catch_up()
            self.tape.add()
        if self.outcome != Outcome.PLAYING:
            self.fighting = False

    def _edited_by_player(self) -> bool:
        deeds = self._player["gear"]["deeds"] if self.hall.kit else None
        return deeds is not None and deeds["placed"] + deeds["broken"] == len(self._doubted)

    def _tell_blocks(self, changes: list[tuple[int, ...]]) -> None:
        for x, y, z, state in changes:
            if 0 <= y < HEIGHT and self._scenery.note_edit(x, z):
                self._connection.send(to_client.BlockChange(Cell(x, y, z), state))

    def _keep_near_spawn(self) -> None:
        feet, spawn = self._gatherer.step.feet, self._spawn[0]
        if feet.y < self.arena.void_y:
            self._teleport(*self._spawn)
        elif not self.begun and math.hypot(feet.x - spawn.x, feet.z - spawn.z) > LEASH:
            self._teleport(spawn, 0.0, 0.0, to_client.KEEP_LOOK)

    def _teleport(self, feet: Vec, yaw: float, pitch: float, relative: int = 0) -> None:
        self._guard.note_footing(feet)
        self._gatherer.expect_at(feet)
        self._connection.send(to_client.Teleport(*feet, yaw, pitch, relative))

    def _put_back(self) -> None:
        feet, self._unanswered = self._gatherer.step.feet, 0
        self._gatherer.expect_at(feet)
        self._connection.send(to_client.Teleport(*feet, 0.0, 0.0, to_client.KEEP_LOOK))

    def _dig(self, packet: to_server.Dig) -> None:
        if packet.status in (to_server.DROP_STACK, to_server.DROP_ITEM):
            self._items_doubted = True
        else:
            self._gatherer.dig(packet)

    def _click_window(self, click: to_server.ClickWindow) -> None:
        self._connection.send(to_client.Confirm(0, click.number, False))
        self._items_doubted = True
