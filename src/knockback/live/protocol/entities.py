"""What a server sends during play about entities. Places, angles and speeds are in the units of `engine.packets`."""

from typing import Annotated, Any
from uuid import UUID

from knockback.live.protocol.fields import (
    BYTE,
    DOUBLE,
    ID,
    INT,
    SHORT,
    TEXT,
    VARINT,
    Bool,
    Byte,
    Int,
    Item,
    Packet,
    Short,
    Traits,
    UByte,
    VarInt,
    counted,
    group,
    numbered,
    trailing,
)

FLAGS, SKIN_PARTS, HEALTH, ABSORPTION = 0, 10, 3 * 32 + 6, 3 * 32 + 17  # keys of traits; type 0 is a byte, 3 a float
SPRINTING, USING = 8, 16  # flags
ARROW, HOOK = 60, 90  # kinds of object
SWING, FLINCH = 0, 1  # animations
HURT, FINISHED_EATING = 2, 9  # events
HAND = 0  # of equipment; then boots, leggings, chestplate and helmet
Speed = Annotated[tuple[int, ...], group(SHORT, SHORT, SHORT)]


@numbered(0x04)
class Equipment(Packet):
    entity: VarInt
    slot: Short
    item: Item


@numbered(0x0B)
class Animation(Packet):
    entity: VarInt
    animation: UByte


@numbered(0x0C)
class SpawnPlayer(Packet):
    entity: VarInt
    uuid: Annotated[UUID, ID]
    x: Int
    y: Int
    z: Int
    yaw: Byte
    pitch: Byte
    held: Short
    traits: Traits


@numbered(0x0E)
class SpawnObject(Packet):
    entity: VarInt
    kind: Byte
    x: Int
    y: Int
    z: Int
    pitch: Byte
    yaw: Byte
    owner: Int
    speed: Annotated[Any, trailing(group(SHORT, SHORT, SHORT))] = None  # only with an owner


@numbered(0x12)
class Velocity(Packet):
    entity: VarInt
    speed: Speed


@numbered(0x13)
class Destroy(Packet):
    entities: Annotated[list[int], counted(VARINT, VARINT)]


@numbered(0x15)
class Move(Packet):
    entity: VarInt
    x: Byte
    y: Byte
    z: Byte
    on_ground: Bool


@numbered(0x16)
class Look(Packet):
    entity: VarInt
    yaw: Byte
    pitch: Byte
    on_ground: Bool


@numbered(0x17)
class MoveLook(Packet):
    entity: VarInt
    x: Byte
    y: Byte
    z: Byte
    yaw: Byte
    pitch: Byte
    on_ground: Bool


@numbered(0x18)
class Place(Packet):
    entity: VarInt
    x: Int
    y: Int
    z: Int
    yaw: Byte
    pitch: Byte
    on_ground: Bool


@numbered(0x19)
class Head(Packet):
    entity: VarInt
    yaw: Byte


@numbered(0x1A)
class Event(Packet):
    entity: Int
    event: Byte


@numbered(0x1C)
class Describe(Packet):
    entity: VarInt
    traits: Traits


@numbered(0x20)
class Attributes(Packet):
    entity: VarInt
    values: Annotated[list[Any], counted(INT, group(TEXT, DOUBLE, counted(VARINT, group(ID, DOUBLE, BYTE))))]
