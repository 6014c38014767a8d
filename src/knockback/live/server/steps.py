"""From a client's packets to the engine's reports. `client/reports.py` is the mirror image."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from knockback.engine.building import dig_rate
from knockback.engine.gear import BREAK, NO_EDIT, PLACE
from knockback.engine.geometry import Vec, clamp
from knockback.engine.hand import EAT_TICKS
from knockback.engine.items import APPLE, BLOCKS, BOW, HOTBAR, ITEM_KIND, ROD, SWORD
from knockback.engine.link import TICKS_PER_SECOND
from knockback.engine.world import Cell
from knockback.live.protocol import to_server
from knockback.live.protocol.connection import Handlers
from knockback.live.protocol.fields import BreachError
from knockback.live.server.guard import Guard
from knockback.live.server.hall import RING
from knockback.maps.box import WORLD_EDGE

MOST_WAITING = 15 * TICKS_PER_SECOND  # steps
CREDIT_A_TICK = 1.05  # steps; a client's clock may run this much faster than ours
QUIET_TICKS = 2  # clients behind a proxy send nothing while they stand still, so steps are then made for them
LATE_TICKS = TICKS_PER_SECOND  # after a stall, all that it held up has come within this time
HANGING_TICKS = 5 * TICKS_PER_SECOND
NEAR_TELEPORT = 0.5  # blocks; a position this near a teleport's is the answer to it
LEAST_DIGGING = 0.7  # of a block's time, as in the game


@dataclass(slots=True)
class Step:
    """One tick of a client."""

    feet: Vec
    yaw: float
    pitch: float
    on_ground: bool = True
    slot: int = 0
    using: bool = False
    sprinting: bool = False
    obeyed: bool = True  # False while a teleport is unanswered
    sprint_change: int = 0
    swung: bool = False
    attacked: bool = False
    released: bool = False
    cast: bool = False
    edit: int = NO_EDIT
    cell: Cell | None = None  # of an edit that the client has made, even one that is refused already
    time: float = 0.0

    @property
    def has_deed(self) -> bool:
        return self.released or self.cast or self.cell is not None

    def following(self) -> "Step":
        return Step(self.feet, self.yaw, self.pitch, self.on_ground, self.slot, self.using, self.sprinting, self.obeyed)

    def absorb(self, before: "Step") -> bool:
        """Stand for the step before as well, unless that would lose a deed with an item, or a landing."""
        same = (before.slot, before.using, before.obeyed) == (self.slot, self.using, self.obeyed)
        if not same or before.has_deed or (before.on_ground and not self.on_ground):
            return False
        self.swung, self.attacked = self.swung or before.swung, self.attacked or before.attacked
        self.sprint_change = self.sprint_change or before.sprint_change
        return True

    def write(self, report: Any, teleports: int, arrival: float) -> None:
        report["position"], report["yaw"], report["pitch"] = self.feet, self.yaw, self.pitch
        report["on_ground"], report["sprint_change"] = self.on_ground, self.sprint_change
        report["swung"], report["attacked"] = self.swung, self.attacked
        report["teleports"], report["arrival"] = (teleports + (not self.obeyed)) & 255, arrival
        if "gear" in report.dtype.fields:
            gear = report["gear"]
            gear["slot"], gear["using"], gear["released"], gear["cast"] = (
                self.slot,
                self.using,
                self.released,
                self.cast,
            )
            gear["edit"], gear["cell"] = self.edit, self.cell or (0, 0, 0)


class Gatherer:
    """Gathers packets into steps, each of which a movement packet ends, and hands them out at the game's pace.

    Steps are made up for a silent client. If its line had only stalled, its own for those ticks come late and all at
    once. As many of them as were made up are then merged, so that the client neither lags nor has the time twice.
    """

    def __init__(self, first: Step, guard: Guard, site: Any, life: Any, agent: int, refuse: Callable[[], None]) -> None:
        """`life` is the player's gear, or None, and `agent` an entity. `refuse` is called for a forbidden move."""
        self.step, self._waiting = first, deque[Step]()
        self._guard, self._site, self._life, self._agent, self._refuse = guard, site, life, agent, refuse
        self._credit, self._quiet = float(RING), 0
        self._made_up = self._since_made_up = 0
        self._use_ticks, self._dig_ticks, self._dig_cell = 0, 0, Cell(0, 0, 0)

    def handlers(self) -> Handlers:
        return {
            to_server.Stay: lambda stay: self._move(None, None, stay.on_ground),
            to_server.Move: lambda move: self._move(Vec(move.x, move.y, move.z), None, move.on_ground),
            to_server.Look: lambda look: self._move(None, (look.yaw, look.pitch), look.on_ground),
            to_server.MoveLook: lambda to: self._move(Vec(to.x, to.y, to.z), (to.yaw, to.pitch), to.on_ground),
            to_server.Swing: self._swing,
            to_server.UseEntity: self._attack,
            to_server.Stance: self._change_stance,
            to_server.Hold: self._hold,
            to_server.Use: self._use,
        }

    def take(self, passed: float) -> list[Step]:
        """The steps for this tick. `passed` is how many ticks' time has gone by since the last."""
        self._credit, self._quiet = min(self._credit + passed * CREDIT_A_TICK, MOST_WAITING), self._quiet + 1
        if self._quiet > QUIET_TICKS and not self._waiting:
            if self._quiet > HANGING_TICKS and self.step.obeyed and not self._guard.stands(self.step.feet):
                raise BreachError("You hung in the air for too long.")
            self._end_step()
            self._made_up, self._since_made_up = min(self._made_up + 1, MOST_WAITING), 0
        elif self._since_made_up > LATE_TICKS:  # standing still saves up nothing for later
            self._made_up = 0
        self._since_made_up += 1
        count = min(len(self._waiting), RING - 1, int(self._credit))
        self._credit -= count
        return [self._waiting.popleft() for _ in range(count)]

    def expect_at(self, feet: Vec) -> None:
        """The client has been teleported. Its movement is ignored until it answers from there."""
        self.step.feet, self.step.obeyed = feet, False

    def disown_waiting(self) -> None:
        for step in self._waiting:
            step.obeyed = False

    def dig(self, packet: to_server.Dig) -> None:
        if packet.status == to_server.RELEASE and self.step.using:
            self._make_room()
            self.step.using, self.step.released = False, True
        elif packet.status == to_server.START_DIGGING:
            self._dig_cell, self._dig_ticks = packet.cell, 1
            if self._dig_rate() >= 1.0:  # the client says no more about a block that breaks at once
                self._edit(BREAK, packet.cell)
        elif packet.status == to_server.FINISH_DIGGING:
            dug = packet.cell == self._dig_cell and self._dig_ticks * self._dig_rate() >= LEAST_DIGGING
            self._edit(BREAK if dug else NO_EDIT, packet.cell)
            self._dig_ticks = 0

    def _move(self, feet: Vec | None, look: tuple[float, float] | None, on_ground: bool) -> None:
        if not all(abs(value) <= WORLD_EDGE for value in (*(feet or ()), *(look or ()))):
            raise BreachError("A position or an angle is out of range.")
        step, self._quiet = self.step, 0
        if look:
            step.yaw, step.pitch = look[0], clamp(look[1], -90.0, 90.0)
        if not step.obeyed:
            if feet and math.dist(feet, step.feet) < NEAR_TELEPORT:
                step.obeyed = True
                return  # an answer is sent at once, and is no tick of the client's
        elif self._guard.allows(step.feet, feet or step.feet):
            step.feet, step.on_ground = feet or step.feet, on_ground
        else:
            self._refuse()
        self._end_step()

    def _swing(self, _: to_server.Swing) -> None:
        self.step.swung = True

    def _attack(self, packet: to_server.UseEntity) -> None:
        if packet.way == to_server.ATTACK and packet.entity == self._agent and self._guard.reaches(self.step.feet):
            self.step.attacked = True

    def _change_stance(self, packet: to_server.Stance) -> None:
        if packet.change in (to_server.START_SPRINT, to_server.STOP_SPRINT):
            self.step.sprinting = packet.change == to_server.START_SPRINT
            self.step.sprint_change = 1 if self.step.sprinting else -1

    def _hold(self, packet: to_server.Hold) -> None:
        if not 0 <= packet.slot < HOTBAR:
            raise BreachError("There is no such slot in the hotbar.")
        if packet.slot != self.step.slot:
            self._make_room()
            self.step.slot, self.step.using = packet.slot, False

    def _use(self, packet: to_server.Use) -> None:
        kind = ITEM_KIND[self._held_item()]
        if packet.face < len(to_server.FACES):
            if kind == BLOCKS:
                self._edit(PLACE, Cell(*map(sum, zip(packet.cell, to_server.FACES[packet.face], strict=True))))
        elif kind == ROD:
            self._make_room()
            self.step.cast = True
        elif kind in (SWORD, BOW, APPLE) and not self.step.using:
            self._make_room()
            self.step.using, self._use_ticks = True, 0

    def _edit(self, edit: int, cell: Cell) -> None:
        self._make_room()
        self.step.edit, self.step.cell = edit, cell

    def _make_room(self) -> None:
        """A report holds one deed with an item, so a second one begins a step of its own."""
        if self.step.has_deed:
            self._end_step()

    def _end_step(self) -> None:
        if len(self._waiting) >= MOST_WAITING:
            raise BreachError("You sent too many packets.")
        self.step.time = time.monotonic()
        step, self.step = self.step, self.step.following()
        if self._made_up and self._waiting and step.absorb(self._waiting[-1]):
            self._waiting[-1], self._made_up = step, self._made_up - 1
            return
        self._waiting.append(step)
        self._use_ticks, self._dig_ticks = self._use_ticks + 1, self._dig_ticks + (self._dig_ticks > 0)
        if self.step.using and self._use_ticks >= EAT_TICKS and ITEM_KIND[self._held_item()] == APPLE:
            self.step.using = False  # the client says nothing when it has eaten

    def _held_item(self) -> int:
        if self._life is None:
            return 0
        inventory, slot = self._life["inventory"], self.step.slot
        return int(inventory["items"][slot]) if inventory["counts"][slot] else 0

    def _dig_rate(self) -> float:
        """At its fastest: on the ground and dry."""
        if self._life is None or self._site.gear.breakable < 0:
            return 0.0
        world: Any = SimpleNamespace(site=self._site)
        body: Any = SimpleNamespace(on_ground=True, near_odd=False)
        return dig_rate(world, body, self._held_item())
