"""The players and missiles that the server has shown the bot, in the server's coordinates and the packets' units."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from knockback.engine.gear import MAX_HEALTH
from knockback.engine.geometry import Vec
from knockback.engine.packets import POSITION_UNITS
from knockback.live.protocol import entities, to_client
from knockback.live.protocol.connection import Handlers

SNAP = 8 * POSITION_UNITS  # a longer move is a teleport, which is not eased


@dataclass(slots=True)
class Entity:
    id: int
    x: float = 0
    y: float = 0
    z: float = 0
    yaw: int = 0
    pitch: int = 0
    on_ground: bool = True
    name: str = ""  # of a player
    kind: int = 0  # of a missile
    owner: int = 0
    speed: tuple[float, ...] = (0, 0, 0)
    held: int = 0
    flags: int = 0
    health: float = MAX_HEALTH
    absorption: float = 0.0
    # What has befallen it since the last tick.
    moved: bool = False
    teleported: bool = False
    pushed: bool = False
    swung: bool = False
    hurt: bool = False
    described: bool = False  # its flags

    @property
    def feet(self) -> Vec:
        return Vec(self.x / POSITION_UNITS, self.y / POSITION_UNITS, self.z / POSITION_UNITS)

    def clear_news(self) -> None:
        self.moved = self.teleported = self.pushed = self.swung = self.hurt = self.described = False


class Crowd:
    def __init__(self, own_id: int) -> None:
        self.own, self.ping = Entity(own_id), 0
        self.listed: dict[UUID, str] = {}
        self.players: dict[str, Entity] = {}  # by name, in lower case
        self.missiles: dict[int, Entity] = {}
        self._entities, self._stranger = {own_id: self.own}, Entity(-1)

    def handlers(self) -> Handlers:
        return {
            entities.SpawnPlayer: self._spawn_player,
            entities.SpawnObject: self._spawn_object,
            entities.Destroy: lambda packet: self.forget(*packet.entities),
            entities.Move: self._move,
            entities.Look: self._look,
            entities.MoveLook: self._move_and_look,
            entities.Place: self._place,
            entities.Velocity: self._push,
            entities.Animation: self._animate,
            entities.Event: self._note_event,
            entities.Describe: lambda packet: self._describe(self._get(packet), packet.traits),
            entities.Equipment: self._equip,
        }

    def change_list(self, packet: to_client.PlayerList, own_name: str) -> None:
        action, rows = packet.change
        for uuid, *values in rows:
            if action == to_client.ADD_PLAYER:
                self.listed[uuid] = values[0]
            elif action == to_client.REMOVE_PLAYER:
                self.listed.pop(uuid, None)
            if action in (to_client.ADD_PLAYER, to_client.SET_PING) and self.listed.get(uuid) == own_name:
                self.ping = values[3 if action == to_client.ADD_PLAYER else 0]

    def names(self) -> set[str]:
        """Of all who are online or in sight, in lower case."""
        return {name.lower() for name in self.listed.values()} | self.players.keys()

    def forget(self, *identifiers: int) -> None:
        for identifier in identifiers:
            if identifier != self.own.id and (entity := self._entities.pop(identifier, None)):
                self.missiles.pop(identifier, None)
                if self.players.get(entity.name.lower()) is entity:
                    del self.players[entity.name.lower()]

    def forget_all(self) -> None:
        self.forget(*self._entities)

    def _get(self, packet: Any) -> Entity:
        """Packets about mobs and dropped items go to an entity that nobody reads."""
        return self._entities.get(packet.entity, self._stranger)

    def _spawn_player(self, packet: entities.SpawnPlayer) -> None:
        self.forget(packet.entity)
        if (name := self.listed.get(packet.uuid)) and packet.entity != self.own.id:
            place = packet.x, packet.y, packet.z, packet.yaw, packet.pitch
            player = Entity(packet.entity, *place, name=name, held=packet.held, teleported=True)
            self._entities[player.id] = self.players[name.lower()] = player
            self._describe(player, packet.traits)

    def _spawn_object(self, packet: entities.SpawnObject) -> None:
        self.forget(packet.entity)
        if packet.kind in (entities.ARROW, entities.HOOK) and packet.speed and packet.entity != self.own.id:
            place, speed = (packet.x, packet.y, packet.z), packet.speed
            missile = Entity(packet.entity, *place, kind=packet.kind, owner=packet.owner, speed=speed, moved=True)
            self._entities[missile.id] = self.missiles[missile.id] = missile

    def _move(self, packet: entities.Move | entities.MoveLook) -> None:
        entity = self._get(packet)
        entity.x, entity.y, entity.z = entity.x + packet.x, entity.y + packet.y, entity.z + packet.z
        entity.on_ground, entity.moved = packet.on_ground, True

    def _look(self, packet: entities.Look | entities.MoveLook | entities.Place) -> None:
        entity = self._get(packet)
        entity.yaw, entity.pitch, entity.on_ground, entity.moved = packet.yaw, packet.pitch, packet.on_ground, True

    def _move_and_look(self, packet: entities.MoveLook) -> None:
        self._move(packet)
        self._look(packet)

    def _place(self, packet: entities.Place) -> None:
        entity = self._get(packet)
        entity.teleported |= max(abs(packet.x - entity.x), abs(packet.y - entity.y), abs(packet.z - entity.z)) > SNAP
        entity.x, entity.y, entity.z = packet.x, packet.y, packet.z
        self._look(packet)

    def _push(self, packet: entities.Velocity) -> None:
        entity = self._get(packet)
        entity.speed, entity.pushed = packet.speed, True

    def _animate(self, packet: entities.Animation) -> None:
        entity = self._get(packet)
        entity.swung |= packet.animation == entities.SWING
        entity.hurt |= packet.animation == entities.FLINCH

    def _note_event(self, packet: entities.Event) -> None:
        self._get(packet).hurt |= packet.event == entities.HURT

    def _equip(self, packet: entities.Equipment) -> None:
        if packet.slot == entities.HAND:
            self._get(packet).held = packet.item.item

    def _describe(self, entity: Entity, traits: dict[int, Any]) -> None:
        entity.flags, entity.described = (
            traits.get(entities.FLAGS, entity.flags),
            entity.described or entities.FLAGS in traits,
        )
        entity.health = traits.get(entities.HEALTH, entity.health)
        entity.absorption = traits.get(entities.ABSORPTION, entity.absorption)
