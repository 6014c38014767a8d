"""Who may come in: the address listened on, the proxy, and the allow-list."""

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from uuid import UUID

import msgspec

from knockback.errors import UserError
from knockback.live.protocol.fields import BreachError
from knockback.live.protocol.login import NAME_PATTERN, offline_id
from knockback.live.server.settings import ServeSettings
from knockback.storage import read_text

BOT_NAME = "Knockback_BOT"


class _Listed(msgspec.Struct):
    name: str


class Admission:
    def __init__(self, settings: ServeSettings) -> None:
        try:
            self._proxies = set(map(_address, settings.proxy))
        except ValueError as error:
            raise UserError(f"--proxy takes the proxy's IP address, but {error}.") from None
        if not (self._proxies or settings.trust_names or _is_loopback(settings.host)):
            raise UserError(
                f"Names are not authenticated, so on {settings.host!r} anyone could join as anyone. "
                "Put the server behind BungeeCord or Velocity and give --proxy ADDRESS, or add --trust-names."
            )
        self._allowed = _read_names(settings.allow_list) if settings.allow_list else None

    def check_peer(self, peer: str) -> None:
        if self._proxies and _address(peer) not in self._proxies:
            raise BreachError("This server can be joined only through its proxy.")

    def identify(self, name: str, host: str) -> UUID:
        """`host` is the handshake's, to which a proxy adds the player's address and id. Forge adds its name there."""
        if not re.fullmatch(NAME_PATTERN, name) or name.lower() == BOT_NAME.lower():
            raise BreachError(f"A name has 1 to 16 letters, digits and underscores, and is not {BOT_NAME}.")
        forwarded = re.match("[^\0]*\0[^\0]+\0([0-9a-fA-F]{32})(\0|$)", host)
        if self._proxies and not forwarded:
            raise BreachError(
                "The proxy did not say who you are. It needs ip_forward: true in BungeeCord, "
                'or player-info-forwarding-mode = "legacy" in Velocity.'
            )
        if forwarded and not self._proxies:
            raise BreachError("This server does not trust that proxy. Start it with --proxy and the proxy's address.")
        if self._allowed is not None and name.lower() not in self._allowed:
            raise BreachError("You are not on this server's allow-list.")
        return UUID(forwarded[1]) if forwarded else offline_id(name)


def _address(text: str) -> IPv4Address | IPv6Address:
    address = ip_address(text)
    return getattr(address, "ipv4_mapped", None) or address


def _is_loopback(host: str) -> bool:
    try:
        found = socket.getaddrinfo(host or None, 0, flags=socket.AI_PASSIVE)
    except (OSError, UnicodeError):
        raise UserError(f"--host must be an address of this machine, such as 127.0.0.1, not {host!r}.") from None
    return all(_address(str(place[0])).is_loopback for *_, place in found)


def _read_names(path: Path) -> set[str]:
    text = read_text(path)
    try:
        if text.lstrip().startswith("["):
            names = [entry.name for entry in msgspec.json.decode(text, type=list[_Listed])]
        else:
            names = [name for line in text.splitlines() if (name := line.partition("#")[0].strip())]
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is not a whitelist.json: {error}.") from None
    for name in names:
        if not re.fullmatch(NAME_PATTERN, name):
            raise UserError(f"{path} lists {name!r}, but a name has 1 to 16 letters, digits and underscores.")
    return {name.lower() for name in names}
