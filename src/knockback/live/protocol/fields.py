"""The kinds of field that packets are made of, and how a class of annotated fields becomes bytes and back."""

import struct
from collections.abc import Callable, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, Self, TypeVar, get_args, get_type_hints
from uuid import UUID

import msgspec

from knockback.engine.world import Cell

NBT_DEPTH = 32


class BreachError(Exception):
    """The other end has done something for which it is dropped. The message may be shown to it."""


class Reader:
    """Reads a packet from the front. Running past its end is a breach."""

    __slots__ = ("at", "data")

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    @property
    def left(self) -> int:
        return len(self.data) - self.at

    def take(self, count: int) -> bytes:
        start, self.at = self.at, self.at + count
        if not start <= self.at <= len(self.data):
            raise BreachError("A packet is cut short.")
        return self.data[start : self.at]

    def varint(self) -> int:
        if self.at < len(self.data) and (value := self.data[self.at]) < 128:  # nearly all are one byte
            self.at += 1
            return value
        value = 0
        for shift in range(0, 35, 7):
            byte = self.take(1)[0]
            value |= (byte & 127) << shift
            if byte < 128:
                return signed(value, 32)
        raise BreachError("A number in a packet is too long.")


class Codec(NamedTuple):
    read: Callable[[Reader], Any]
    write: Callable[[Any], bytes]


def signed(value: int, bits: int) -> int:
    """The lowest bits of a number, in two's complement."""
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


def varint(value: int) -> bytes:
    value &= 0xFFFFFFFF
    return bytes((value,)) if value < 128 else bytes((value & 127 | 128,)) + varint(value >> 7)


def number(letter: str) -> Codec:
    layout = struct.Struct(f">{letter}")
    return Codec(lambda reader: layout.unpack(reader.take(layout.size))[0], layout.pack)


def text(limit: int) -> Codec:
    def read(reader: Reader) -> str:
        # Java writes half a surrogate pair as "?", and reads what is not UTF-8 in this way.
        value = reader.take(reader.varint()).decode(errors="replace")
        if len(value) > limit:
            raise BreachError(f"A text is longer than its limit of {limit} characters.")
        return value

    return Codec(read, lambda value: BYTES.write(value.encode(errors="replace")))


def counted(count: Codec, item: Codec) -> Codec:
    """A list. Every item takes a byte or more, so a false count soon runs out of packet."""
    return Codec(
        lambda reader: [item.read(reader) for _ in range(count.read(reader))],
        lambda items: count.write(len(items)) + b"".join(map(item.write, items)),
    )


def group(*parts: Codec) -> Codec:
    return Codec(
        lambda reader: tuple(part.read(reader) for part in parts),
        lambda values: b"".join(part.write(value) for part, value in zip(parts, values, strict=True)),
    )


def optional(item: Codec) -> Codec:
    """A flag, and then the item if the flag is set."""
    return Codec(
        lambda reader: item.read(reader) if BOOL.read(reader) else None,
        lambda value: b"\0" if value is None else b"\1" + item.write(value),
    )


def trailing(item: Codec) -> Codec:
    """An item that only some forms of a packet end with."""
    return Codec(
        lambda reader: item.read(reader) if reader.left else None,
        lambda value: b"" if value is None else item.write(value),
    )


BOOL, BYTE, UBYTE, SHORT, USHORT, INT, LONG, FLOAT, DOUBLE = map(number, "?bBhHiqfd")
VARINT = Codec(Reader.varint, varint)
BYTES = Codec(lambda reader: reader.take(reader.varint()), lambda data: varint(len(data)) + data)
REST = Codec(lambda reader: reader.take(reader.left), bytes)
TEXT = text(32767)
ID = Codec(lambda reader: UUID(bytes=reader.take(16)), lambda value: value.bytes)


def _read_cell(reader: Reader) -> Cell:
    word = LONG.read(reader)
    return Cell(word >> 38, signed(word >> 26, 12), signed(word, 26))


def _write_cell(cell: Sequence[int]) -> bytes:
    x, y, z = cell
    return (x % 2**26 << 38 | y % 2**12 << 26 | z % 2**26).to_bytes(8)


class Stack(NamedTuple):
    item: int  # the game's id, or -1 for none
    size: int = 1
    damage: int = 0  # or a block's metadata
    tags: bytes = b"\0"  # NBT


NOTHING = Stack(-1, 0)


def _read_stack(reader: Reader) -> Stack:
    if (item := SHORT.read(reader)) < 0:
        return NOTHING
    size, damage, start = BYTE.read(reader), SHORT.read(reader), reader.at
    _skip_named_tag(reader, 0)
    return Stack(item, size, damage, reader.data[start : reader.at])


def _write_stack(stack: Stack) -> bytes:
    return SHORT.write(-1) if stack.item < 0 else struct.pack(">hbh", *stack[:3]) + stack.tags


def _skip_named_tag(reader: Reader, depth: int) -> bool:
    """Nothing here reads an item's NBT, so it is stepped over, in time that its length bounds. False at an end tag."""
    if kind := UBYTE.read(reader):
        reader.take(USHORT.read(reader))
        _skip_tag(reader, kind, depth + 1)
    return kind != 0


def _skip_tag(reader: Reader, kind: int, depth: int) -> None:
    if depth > NBT_DEPTH or not 1 <= kind <= 11:
        raise BreachError("An item's tags are malformed.")
    if kind <= 6:
        reader.take((1, 2, 4, 8, 4, 8)[kind - 1])
    elif kind == 9:
        inner = UBYTE.read(reader)
        for _ in range(INT.read(reader)):
            _skip_tag(reader, inner, depth + 1)
    elif kind == 10:
        while _skip_named_tag(reader, depth):
            pass
    else:
        reader.take(USHORT.read(reader) if kind == 8 else INT.read(reader) * (4 if kind == 11 else 1))


CELL, STACK = Codec(_read_cell, _write_cell), Codec(_read_stack, _write_stack)
_TRAITS = (BYTE, SHORT, INT, FLOAT, TEXT, STACK, group(INT, INT, INT), group(FLOAT, FLOAT, FLOAT))
_END_OF_TRAITS = 127


def _read_traits(reader: Reader) -> dict[int, Any]:
    traits = {}
    while (key := UBYTE.read(reader)) != _END_OF_TRAITS:
        traits[key] = _TRAITS[key >> 5].read(reader)
    return traits


def _write_traits(traits: dict[int, Any]) -> bytes:
    entries = (UBYTE.write(key) + _TRAITS[key >> 5].write(value) for key, value in traits.items())
    return b"".join(entries) + UBYTE.write(_END_OF_TRAITS)


Bool = Annotated[bool, BOOL]
Byte = Annotated[int, BYTE]
UByte = Annotated[int, UBYTE]
Short = Annotated[int, SHORT]
UShort = Annotated[int, USHORT]
Int = Annotated[int, INT]
Long = Annotated[int, LONG]
Float = Annotated[float, FLOAT]
Double = Annotated[float, DOUBLE]
VarInt = Annotated[int, VARINT]
Text = Annotated[str, TEXT]
Name = Annotated[str, text(16)]
Rest = Annotated[bytes, REST]
Position = Annotated[Cell, CELL]
Item = Annotated[Stack, STACK]
Traits = Annotated[dict[int, Any], Codec(_read_traits, _write_traits)]  # entity metadata; a key is 32 * type + index


class Packet(msgspec.Struct, gc=False):
    """Base of packets. Each field's annotation carries its codec, and `@numbered` gives the class its id."""

    id: ClassVar[int]
    codecs: ClassVar[tuple[Codec, ...]]

    @classmethod
    def read(cls, reader: Reader) -> Self:
        packet = cls(*[codec.read(reader) for codec in cls.codecs])
        if reader.left:
            raise BreachError("A packet has bytes left over.")
        return packet

    def encoded(self) -> bytes:
        fields = zip(self.codecs, msgspec.structs.astuple(self), strict=True)
        return varint(self.id) + b"".join([codec.write(value) for codec, value in fields])


Kind = TypeVar("Kind", bound=type[Packet])


def numbered(identifier: int) -> Callable[[Kind], Kind]:
    def decorate(kind: Kind) -> Kind:
        hints = get_type_hints(kind, include_extras=True)
        kind.id, kind.codecs = identifier, tuple(get_args(hints[name])[1] for name in kind.__struct_fields__)
        return kind

    return decorate
