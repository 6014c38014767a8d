"""What a server sends during play about the player, the world and the screen. Entities have their own file."""

from typing import Annotated, Any

from knockback.live.protocol.fields import (
    BYTE,
    BYTES,
    FLOAT,
    ID,
    INT,
    SHORT,
    STACK,
    TEXT,
    UBYTE,
    USHORT,
    VARINT,
    Bool,
    BreachError,
    Byte,
    Codec,
    Double,
    Float,
    Int,
    Item,
    Long,
    Name,
    Packet,
    Position,
    Reader,
    Rest,
    Short,
    Stack,
    Text,
    UByte,
    UShort,
    VarInt,
    counted,
    group,
    numbered,
    optional,
    text,
    trailing,
)

LAST_ID = 0x49
SURVIVAL, ADVENTURE = 0, 2
SYSTEM, ABOVE_HOTBAR = 1, 2  # where a message shows
KEEP_LOOK = 0b11000  # a teleport's yaw and pitch are relative
FIRST_ARMOUR, FIRST_CARRIED, FIRST_HOTBAR, WINDOW_SLOTS = 5, 9, 36, 45  # in the player's own window
TITLE, SUBTITLE, TITLE_TIMES = range(3)
SIDEBAR = 1
SET, REMOVE, RENAME = range(3)  # what is done to an objective, a score or a team
ADD_PLAYER, SET_MODE, SET_PING, SET_LABEL, REMOVE_PLAYER = range(5)
_LISTINGS = (  # by action; when a player is added: the id, name, properties, game mode, ping and label
    group(ID, text(16), counted(VARINT, group(TEXT, TEXT, optional(TEXT))), VARINT, VARINT, optional(TEXT)),
    group(ID, VARINT),
    group(ID, VARINT),
    group(ID, optional(TEXT)),
    group(ID),
)


def _read_listing(reader: Reader) -> tuple[int, list[Any]]:
    if not 0 <= (action := reader.varint()) < len(_LISTINGS):
        raise BreachError("A change to the player list is of no known kind.")
    return action, counted(VARINT, _LISTINGS[action]).read(reader)


def _write_listing(change: tuple[int, list[Any]]) -> bytes:
    return group(VARINT, counted(VARINT, _LISTINGS[change[0]])).write(change)


@numbered(0x00)
class KeepAlive(Packet):
    token: VarInt


@numbered(0x01)
class JoinGame(Packet):
    entity: Int
    mode: UByte
    dimension: Byte
    difficulty: UByte
    max_players: UByte
    level_type: Name
    reduced_debug: Bool


@numbered(0x02)
class Chat(Packet):
    json: Text
    place: Byte = SYSTEM


@numbered(0x03)
class Time(Packet):
    age: Long
    of_day: Long  # negative stops the sun


@numbered(0x05)
class Home(Packet):
    """Where a compass points. An unmodified server always says, so a translating proxy may wait for it."""

    cell: Position


@numbered(0x06)
class Health(Packet):
    health: Float
    food: VarInt
    saturation: Float


@numbered(0x07)
class Respawn(Packet):
    dimension: Int
    difficulty: UByte
    mode: UByte
    level_type: Name


@numbered(0x08)
class Teleport(Packet):
    x: Double
    y: Double
    z: Double
    yaw: Float
    pitch: Float
    relative: Byte = 0  # a bit for each of the five


@numbered(0x09)
class Hold(Packet):
    slot: Byte


@numbered(0x21)
class Column(Packet):
    x: Int
    z: Int
    whole: Bool
    mask: UShort
    data: Annotated[bytes, BYTES]


@numbered(0x22)
class BlockChanges(Packet):
    x: Int
    z: Int
    changes: Annotated[list[Any], counted(VARINT, group(UBYTE, UBYTE, VARINT))]  # 16 x + z, y, and the state


@numbered(0x23)
class BlockChange(Packet):
    cell: Position
    state: VarInt


@numbered(0x26)
class Columns(Packet):
    sky_light: Bool
    places: Annotated[list[Any], counted(VARINT, group(INT, INT, USHORT))]  # x, z and the mask
    data: Rest


@numbered(0x27)
class Explosion(Packet):
    centre: Annotated[Any, group(FLOAT, FLOAT, FLOAT)]
    radius: Float
    broken: Annotated[list[Any], counted(INT, group(BYTE, BYTE, BYTE))]
    push: Annotated[Any, group(FLOAT, FLOAT, FLOAT)]


@numbered(0x2B)
class GameMode(Packet):
    reason: UByte = 3
    mode: Float = SURVIVAL


@numbered(0x2F)
class SetSlot(Packet):
    window: Byte
    slot: Short
    item: Item


@numbered(0x30)
class Window(Packet):
    window: UByte
    items: Annotated[list[Stack], counted(SHORT, STACK)]


@numbered(0x32)
class Confirm(Packet):
    window: Byte
    number: Short
    accepted: Bool


@numbered(0x38)
class PlayerList(Packet):
    change: Annotated[tuple[int, list[Any]], Codec(_read_listing, _write_listing)]


@numbered(0x3B)
class Objective(Packet):
    name: Name
    action: Byte
    label: Annotated[Any, trailing(group(text(32), text(16)))] = None  # and the kind of its scores


@numbered(0x3C)
class Score(Packet):
    holder: Text
    action: VarInt
    objective: Name
    value: Annotated[Any, trailing(VARINT)] = None


@numbered(0x3D)
class ShowObjective(Packet):
    place: Byte
    name: Name


@numbered(0x3E)
class NewTeam(Packet):
    name: Name
    action: Byte
    label: Text
    prefix: Name
    suffix: Name
    friendly_fire: Byte
    tags_shown: Text
    colour: Byte
    players: Annotated[list[str], counted(VARINT, TEXT)]


@numbered(0x3F)
class Custom(Packet):
    channel: Text
    data: Rest


@numbered(0x40)
class Kick(Packet):
    reason: Text


@numbered(0x45)
class Title(Packet):
    action: VarInt
    rest: Rest  # a text, or three times


@numbered(0x46)
class Compression(Packet):
    threshold: VarInt
