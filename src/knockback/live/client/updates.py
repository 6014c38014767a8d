"""From a server's packets to the engine's updates. `server/updates.py` is the mirror image."""

import math
from typing import Any

from knockback.engine.gear import MAX_FOOD, MAX_HEALTH, MISSILES
from knockback.engine.geometry import Vec, clamp
from knockback.engine.kit import Kit
from knockback.engine.link import TICKS_PER_SECOND
from knockback.engine.missiles import ARROW_DRAG, ARROW_GRAVITY
from knockback.engine.packets import POSITION_UNITS, VELOCITY_UNITS, packed_speed
from knockback.engine.shapes import SOLID, TRAITS
from knockback.engine.world import Cell
from knockback.live.client.crowd import Crowd, Entity
from knockback.live.client.hotbar import Hotbar
from knockback.live.client.seat import Seat
from knockback.live.protocol import entities, to_client
from knockback.live.protocol.connection import Handlers
from knockback.live.protocol.items import item_of

EDIT_PATIENCE = 2 * TICKS_PER_SECOND  # an edit that the server has not answered by then is taken back
FARTHEST = 2**30  # in the packets' units, which a record holds in 32 bits
MOST_HEALTH = 100.0  # a plugin may give any, and an agent has seen none over 24


class Listener:
    """Sums up all that has arrived since the last tick in one update."""

    def __init__(self, seat: Seat, crowd: Crowd, name: str, kit: Kit | None, hotbar: Hotbar | None) -> None:
        self._seat, self._crowd, self._name, self._kit, self._hotbar = seat, crowd, name.lower(), kit, hotbar
        self.health, self._food = MAX_HEALTH, MAX_FOOD
        self._sidebar, self._scores = "", dict[tuple[str, str], int]()
        self._confirmed = self._other_use_ticks = 0

    def handlers(self) -> Handlers:
        return {to_client.ShowObjective: self._show_objective, to_client.Score: self._set_score}

    def begin(self) -> None:
        self._seat.view["tick"] = self._confirmed = self._other_use_ticks = 0

    def put_other(self, feet: Vec) -> None:
        """Show the opponent at once: where the server has it, or here for as long as it is out of sight."""
        x, y, z = (value * POSITION_UNITS for value in feet)
        self._write_pose(Entity(-1, x, y, z))
        self._seat.update["other"]["teleported"] = True

    def note_health(self, packet: to_client.Health) -> None:
        self.health, self._food = _bounded(packet.health), int(clamp(packet.food, 0, MAX_FOOD))

    def note_blast(self, push: tuple[float, ...]) -> None:
        """An explosion adds to the speed, where a hit replaces it."""
        own, speed = self._crowd.own, self._seat.view["body"]["velocity"].item()
        before = [value / VELOCITY_UNITS for value in own.speed] if own.pushed else speed
        if any(push) and all(map(math.isfinite, push)):
            own.speed, own.pushed = tuple(packed_speed(a + b) for a, b in zip(before, push, strict=True)), True

    def note_block(self, cell: Cell) -> None:
        """The server answers each edit with the block that is now there, and in order."""
        if self._kit:
            hand, place = self._seat.view["gear"], self._seat.cell_to_map(cell)
            answered = (edit for edit in hand["edits"][: hand["edit_count"]] if edit["cell"].item() == place)
            if (edit := next(answered, None)) is not None:
                self._confirmed = max(self._confirmed, int(edit["tick"]) + 1)

    def write(self, opponent: str) -> None:
        """Before a tick. `opponent` is a name in lower case, or empty outside a duel."""
        update, own, other = self._seat.update, self._crowd.own, self._crowd.players.get(opponent)
        news = update["own"]
        news["hurt"], news["pushed"], update["push"] = own.hurt, own.pushed, own.speed
        news["sprint_ended"] = own.described and not own.flags & entities.SPRINTING
        if own.described and own.flags & entities.SPRINTING:  # an unmodified server also echoes each stop and start
            self._seat.view["sprint_fresh"] = True
        own.clear_news()
        if other:
            news = update["other"]
            news["moved"], news["swung"], news["hurt"] = other.moved, other.swung, other.hurt
            news["teleported"] |= other.teleported
            update["other_sprinting"] = other.flags & entities.SPRINTING != 0
            self._write_pose(other)
            other.clear_news()
        if self._kit:
            self._write_status(update["gear"], opponent, other)

    def clear(self) -> None:
        """After the tick."""
        news = self._seat.update["other"]
        news["moved"] = news["swung"] = news["hurt"] = news["teleported"] = False

    def _on_map(self, entity: Entity) -> list[int]:
        places = zip((entity.x, entity.y, entity.z), self._seat.placement.offset, strict=True)
        return [math.floor(clamp(at - offset * POSITION_UNITS, -FARTHEST, FARTHEST)) for at, offset in places]

    def _write_pose(self, other: Entity) -> None:
        self._seat.update["other_pose"] = *self._on_map(other), other.yaw, other.pitch, other.on_ground

    def _write_status(self, status: Any, opponent: str, other: Entity | None) -> None:
        assert self._kit and self._hotbar
        self._hotbar.describe(status["inventory"])
        status["health"], status["food"] = self.health, self._food
        status["absorption"] = _bounded(self._crowd.own.absorption)
        status["reports_read"] = max(self._confirmed, int(self._seat.view["tick"]) - EDIT_PATIENCE)
        status["score"] = self._scores.get((self._sidebar, self._name), 0)
        status["other_score"] = self._scores.get((self._sidebar, opponent), 0)
        other = other or Entity(-1)
        self._other_use_ticks = min(self._other_use_ticks + 1, 2**15 - 1) if other.flags & entities.USING else 0
        status["other_health"], status["other_use_ticks"] = (
            _bounded(other.health + other.absorption),
            self._other_use_ticks,
        )
        status["other_item"] = item_of(other.held, self._kit)
        self._write_missiles(status, other)

    def _write_missiles(self, status: Any, other: Entity) -> None:
        own = self._crowd.own
        for missile in list(self._crowd.missiles.values()):
            if missile.owner not in (own.id, other.id) or not (missile.moved or self._fly(missile)):
                self._crowd.forget(missile.id)
            missile.clear_news()
        missiles = list(self._crowd.missiles.values())[-2 * MISSILES :]
        status["blip_count"] = len(missiles)
        status["hook_out"] = any(missile.kind == entities.HOOK and missile.owner == own.id for missile in missiles)
        for index, missile in enumerate(missiles):
            hook, speed = missile.kind == entities.HOOK, map(int, missile.speed)
            status["blips"][index] = *self._on_map(missile), *speed, hook, missile.owner == own.id

    def _fly(self, missile: Entity) -> bool:
        """An unmodified server says where an arrow is only once a second. False once it has landed."""
        if missile.kind != entities.ARROW:
            return True
        x, y, z = missile.speed
        step = POSITION_UNITS / VELOCITY_UNITS
        missile.x, missile.y, missile.z = missile.x + x * step, missile.y + y * step, missile.z + z * step
        missile.speed = x * ARROW_DRAG, max(y * ARROW_DRAG - ARROW_GRAVITY * VELOCITY_UNITS, -(2**15)), z * ARROW_DRAG
        return missile.y > 0 and not TRAITS[self._seat.block(Cell(*map(math.floor, missile.feet)))] & SOLID

    def _show_objective(self, packet: to_client.ShowObjective) -> None:
        if packet.place == to_client.SIDEBAR:
            self._sidebar = packet.name

    def _set_score(self, packet: to_client.Score) -> None:
        if packet.action == to_client.REMOVE or packet.value is None:
            self._scores.pop((packet.objective, packet.holder.lower()), None)
        elif packet.holder.lower() in self._crowd.names() | {self._name}:  # sidebars are mostly lines of text
            self._scores[packet.objective, packet.holder.lower()] = int(clamp(packet.value, 0, 2**15 - 1))


def _bounded(health: float) -> float:
    return min(health, MOST_HEALTH) if health > 0 else 0.0
