"""From the engine's updates to a client's packets. `client/updates.py` is the mirror image."""

import math
from collections.abc import Iterator
from typing import Any

from knockback.engine.gear import GONE, HOOK, MAX_FOOD, MAX_HEALTH
from knockback.engine.geometry import Vec
from knockback.engine.kit import Kit
from knockback.engine.movement import WALK_SPEED
from knockback.engine.packets import ANGLE_UNITS, POSITION_UNITS, packed_speed, signed_byte
from knockback.live.protocol import entities, to_client
from knockback.live.protocol.connection import Connection
from knockback.live.protocol.fields import NOTHING, Stack
from knockback.live.protocol.items import ARROW, armour_of, stack_of
from knockback.live.protocol.login import offline_id
from knockback.live.server.admission import BOT_NAME
from knockback.live.server.hall import AGENT, PLAYER

PLAYER_ENTITY = 1
BOT_ID = offline_id(BOT_NAME)
SATURATION = 5.0  # no client shows it
LONGEST_MOVE = 127  # in the packets' units; a longer one is sent as a place


class Teller:
    """Tells one client of one game. It remembers what it has said, since most packets are sent only on a change."""

    def __init__(self, connection: Connection, duel: Any, site: Any, kit: Kit | None, ids: Iterator[int]) -> None:
        """`ids` must never repeat: a real client removes an entity a tick late, and with it any new one of that id."""
        self._send, self._kit, self._ids = connection.send, kit, ids
        self.agent = next(ids)
        self._players = duel["seats"][PLAYER]["player"], duel["seats"][AGENT]["player"]
        self._placed = [int(site.gear.placed[player["side"]]) if kit else 0 for player in self._players]
        self._pose = self._players[AGENT]["told"].item()
        self._said: dict[object, Any] = {}
        self._missiles: dict[tuple[int, int], tuple[int, int]] = {}  # from an owner and a slot to an entity and its age
        self._status = duel["seats"][PLAYER]["client"]["gear"]["status"].copy() if kit else None

    @property
    def agent_feet(self) -> Vec:
        return Vec(*(value / POSITION_UNITS for value in self._pose[:3]))

    def introduce(self) -> None:
        """Show the agent, and set the player's health and items."""
        traits = {entities.FLAGS: 0, entities.HEALTH: MAX_HEALTH, entities.SKIN_PARTS: 127}
        x, y, z, yaw, pitch, on_ground = self._pose
        self._send(
            entities.SpawnPlayer(self.agent, BOT_ID, x, y, z, yaw, pitch, 0, traits),
            entities.Place(self.agent, x, y, z, yaw, pitch, on_ground),
            entities.Head(self.agent, yaw),
            to_client.Hold(0),
        )
        if self._kit:
            pieces = enumerate(reversed(armour_of(self._kit)), entities.HAND + 1)
            self._send(*(entities.Equipment(self.agent, slot, piece) for slot, piece in pieces))
            self._tell_status(self._status)
        else:
            self._send(to_client.Health(MAX_HEALTH, MAX_FOOD, SATURATION))
            self.resend_items()

    def clear_away(self) -> None:
        self._send(entities.Destroy([self.agent, *(entity for entity, _ in self._missiles.values())]))

    def tell(self, update: Any) -> None:
        own, other = update["own"], update["other"]
        if own["hurt"]:
            self._send(entities.Event(PLAYER_ENTITY, entities.HURT))
        if own["pushed"]:
            self._send(entities.Velocity(PLAYER_ENTITY, update["push"].item()))
        if own["sprint_ended"]:  # the flag and the speed are separate things to a client
            speed = [("generic.movementSpeed", float(WALK_SPEED), list[Any]())]
            self._send(entities.Describe(PLAYER_ENTITY, {entities.FLAGS: 0}), entities.Attributes(PLAYER_ENTITY, speed))
        if other["moved"] or other["teleported"]:
            self._tell_pose(update["other_pose"].item(), other["teleported"])
        if other["swung"]:
            self._send(entities.Animation(self.agent, entities.SWING))
        if other["hurt"]:
            self._send(entities.Event(self.agent, entities.HURT))
        flags = entities.SPRINTING if update["other_sprinting"] else 0
        if self._kit:
            self._status = status = update["gear"].copy()
            flags |= entities.USING if status["other_use_ticks"] else 0
            if self._players[PLAYER]["gear"]["deeds"]["eaten"]:
                self._send(entities.Event(PLAYER_ENTITY, entities.FINISHED_EATING))
            self._tell_status(status)
            if status["blip_count"] or self._missiles:
                self._tell_missiles()
        self._describe(self.agent, entities.FLAGS, flags)

    def resend_items(self) -> None:
        """A client changes its own inventory before it asks, so a refusal must put all of it right."""
        slots = [NOTHING] * to_client.WINDOW_SLOTS
        if self._kit:
            slots[to_client.FIRST_ARMOUR : to_client.FIRST_CARRIED] = armour_of(self._kit)
            for slot, stack in self._stacks().items():
                slots[slot] = self._said[slot] = stack
        self._send(to_client.Window(0, slots), to_client.SetSlot(-1, -1, NOTHING))

    def _stacks(self) -> dict[int, Stack]:
        assert self._kit and self._status is not None
        inventory = self._status["inventory"]
        hotbar = enumerate(zip(inventory["items"].tolist(), inventory["counts"].tolist(), strict=True))
        stacks = {to_client.FIRST_HOTBAR + i: stack_of(*held, self._kit, self._placed[PLAYER]) for i, held in hotbar}
        arrows = int(inventory["arrows"])
        return stacks | {to_client.FIRST_CARRIED: Stack(ARROW, arrows) if arrows else NOTHING}

    def _is_news(self, subject: object, value: Any) -> bool:
        before, self._said[subject] = self._said.get(subject), value
        return before != value

    def _describe(self, entity: int, trait: int, value: float) -> None:
        if self._is_news((entity, trait), value):
            self._send(entities.Describe(entity, {trait: value}))

    def _tell_pose(self, pose: tuple[Any, ...], teleported: bool) -> None:
        (x, y, z, yaw, pitch, on_ground), before, self._pose = pose, self._pose, pose
        dx, dy, dz = x - before[0], y - before[1], z - before[2]
        if teleported or max(abs(dx), abs(dy), abs(dz)) > LONGEST_MOVE:
            self._send(entities.Place(self.agent, x, y, z, yaw, pitch, on_ground))
        else:
            self._send(entities.MoveLook(self.agent, dx, dy, dz, yaw, pitch, on_ground))
        if yaw != before[3]:
            self._send(entities.Head(self.agent, yaw))

    def _tell_status(self, status: Any) -> None:
        assert self._kit
        # No health would open the death screen, and the game is over by then.
        if self._is_news("health", vitals := (float(status["health"]) or MAX_HEALTH, int(status["food"]))):
            self._send(to_client.Health(*vitals, SATURATION))
        self._describe(PLAYER_ENTITY, entities.ABSORPTION, float(status["absorption"]))
        self._describe(self.agent, entities.HEALTH, float(status["other_health"]))
        if self._is_news("held", held := int(status["other_item"])):
            stack = stack_of(held, 1, self._kit, self._placed[AGENT])
            self._send(entities.Equipment(self.agent, entities.HAND, stack))
        if self._is_news("inventory", status["inventory"].tobytes()):
            if to_client.FIRST_HOTBAR not in self._said:
                self.resend_items()
            changed = ((slot, stack) for slot, stack in self._stacks().items() if self._is_news(slot, stack))
            self._send(*(to_client.SetSlot(0, slot, stack) for slot, stack in changed))

    def _tell_missiles(self) -> None:
        """An update's missiles have no identity, which entities need, so these are read from the players."""
        before, self._missiles = self._missiles, {}
        for owner, player in zip((PLAYER_ENTITY, self.agent), self._players, strict=True):
            missiles = player["gear"]["missiles"]
            for index in (missiles["phase"] != GONE).nonzero()[0].tolist():
                slot, missile = (owner, index), missiles[index]
                entity, age = before.pop(slot, (0, math.inf))
                if is_new := age > missile["age"]:
                    if entity:  # first, since the end of an old hook takes away its owner's line
                        self._send(entities.Destroy([entity]))
                    entity = next(self._ids)
                self._missiles[slot] = entity, int(missile["age"])
                self._tell_missile(entity, entities.HOOK if index == HOOK else entities.ARROW, owner, missile, is_new)
        if before:
            self._send(entities.Destroy([entity for entity, _ in before.values()]))

    def _tell_missile(self, entity: int, kind: int, owner: int, missile: Any, is_new: bool) -> None:
        x, y, z = (math.floor(value * POSITION_UNITS) for value in missile["position"].item())
        dx, dy, dz = speed = tuple(map(packed_speed, missile["velocity"].item()))
        # A missile's angles run the other way from a player's.
        turns = math.atan2(dx, dz) / math.tau, math.atan2(dy, math.hypot(dx, dz)) / math.tau
        yaw, pitch = (signed_byte(math.floor(turn * ANGLE_UNITS)) for turn in turns)
        if is_new:
            self._send(entities.SpawnObject(entity, kind, x, y, z, pitch, yaw, owner, speed))
        else:
            self._send(entities.Place(entity, x, y, z, yaw, pitch, False), entities.Velocity(entity, speed))
