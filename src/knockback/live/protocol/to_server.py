"""What a client sends during play."""

from typing import Annotated, Any

from knockback.live.protocol.fields import (
    FLOAT,
    UBYTE,
    Bool,
    Byte,
    Double,
    Float,
    Item,
    Packet,
    Position,
    Rest,
    Short,
    Text,
    UByte,
    VarInt,
    group,
    numbered,
    text,
    trailing,
)

LAST_ID = 0x19
CHAT_LIMIT = 100  # characters
ATTACK = 1  # a way to use an entity
START_DIGGING, STOP_DIGGING, FINISH_DIGGING, DROP_STACK, DROP_ITEM, RELEASE = range(6)
START_SPRINT, STOP_SPRINT = 3, 4
FACES = ((0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1), (-1, 0, 0), (1, 0, 0))  # the way that each one looks
NO_FACE = 255  # the held item is used on nothing


@numbered(0x00)
class KeepAlive(Packet):
    token: VarInt


@numbered(0x01)
class Chat(Packet):
    text: Annotated[str, text(CHAT_LIMIT)]


@numbered(0x02)
class UseEntity(Packet):
    entity: VarInt
    way: VarInt
    spot: Annotated[Any, trailing(group(FLOAT, FLOAT, FLOAT))] = None


@numbered(0x03)
class Stay(Packet):
    """One of these four ends each of a client's ticks."""

    on_ground: Bool


@numbered(0x04)
class Move(Packet):
    x: Double
    y: Double
    z: Double
    on_ground: Bool


@numbered(0x05)
class Look(Packet):
    yaw: Float
    pitch: Float
    on_ground: Bool


@numbered(0x06)
class MoveLook(Packet):
    x: Double
    y: Double
    z: Double
    yaw: Float
    pitch: Float
    on_ground: Bool


@numbered(0x07)
class Dig(Packet):
    status: VarInt
    cell: Position
    face: UByte


@numbered(0x08)
class Use(Packet):
    cell: Position
    face: UByte
    held: Item
    spot: Annotated[tuple[int, ...], group(UBYTE, UBYTE, UBYTE)] = (0, 0, 0)  # on the block, in sixteenths


@numbered(0x09)
class Hold(Packet):
    slot: Short


@numbered(0x0A)
class Swing(Packet):
    """Of the arm."""


@numbered(0x0B)
class Stance(Packet):
    entity: VarInt
    change: VarInt
    extra: VarInt = 0


@numbered(0x0D)
class CloseWindow(Packet):
    window: UByte


@numbered(0x0E)
class ClickWindow(Packet):
    window: UByte
    slot: Short
    button: Byte
    number: Short
    mode: Byte
    item: Item


@numbered(0x0F)
class Confirm(Packet):
    window: Byte
    number: Short
    accepted: Bool


@numbered(0x15)
class Preferences(Packet):
    locale: Text = "en_US"
    view_distance: Byte = 12
    chat: Byte = 0
    colours: Bool = True
    skin_parts: UByte = 127


@numbered(0x16)
class Respawn(Packet):
    request: VarInt = 0


@numbered(0x17)
class Custom(Packet):
    channel: Text
    data: Rest
