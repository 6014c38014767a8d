"""The packets before play begins: the handshake, the server list's query, and logging in."""

import hashlib
from uuid import UUID

from knockback.live.protocol.fields import TEXT, Long, Name, Packet, Rest, Text, UShort, VarInt, numbered

PROTOCOL, VERSION, DEFAULT_PORT = 47, "1.8.9", 25565
ASK_STATUS, LOG_IN = 1, 2
BRAND_CHANNEL, BRAND = "MC|Brand", TEXT.write("knockback")  # each end says what it is
NAME_PATTERN = "[A-Za-z0-9_]{1,16}"


def offline_id(name: str) -> UUID:
    """The id that a server in offline mode gives a player."""
    return UUID(bytes=hashlib.md5(f"OfflinePlayer:{name}".encode(), usedforsecurity=False).digest(), version=3)


@numbered(0x00)
class Handshake(Packet):
    protocol: VarInt
    host: Text  # a proxy adds the player's address and id, after zero bytes
    port: UShort
    intent: VarInt


@numbered(0x00)
class StatusRequest(Packet):
    """The server list asks for the description."""


@numbered(0x00)
class StatusResponse(Packet):
    json: Text


@numbered(0x01)
class Echo(Packet):
    """The server list times this, which the server sends back."""

    payload: Long


@numbered(0x00)
class LoginStart(Packet):
    name: Text


@numbered(0x00)
class Refusal(Packet):
    reason: Text


@numbered(0x01)
class EncryptionRequest(Packet):
    """Only a server in online mode sends it."""

    rest: Rest


@numbered(0x02)
class LoginSuccess(Packet):
    uuid: Text
    name: Name


@numbered(0x03)
class Compression(Packet):
    threshold: VarInt
