"""A client's connection: the way from the handshake to play, and the limits that hold throughout."""

import asyncio
import json
import logging
from contextlib import suppress
from typing import TYPE_CHECKING

from knockback.engine.link import TICKS_PER_SECOND
from knockback.live.protocol import login, to_client
from knockback.live.protocol.chat import component, message
from knockback.live.protocol.connection import Connection
from knockback.live.protocol.fields import BreachError

if TYPE_CHECKING:
    from knockback.live.server.server import Server

log = logging.getLogger(__name__)
THRESHOLD = 256  # bytes; longer packets are compressed
LARGEST_PACKET = 33_000  # bytes; a plugin message may have 32,767
LOGIN_TICKS, LINGER_TICKS = 10 * TICKS_PER_SECOND, TICKS_PER_SECOND
# A packet costs 1, and 1 more for so many bytes. The allowance covers what piles up while a line stalls for 15 s.
BYTES_A_UNIT, MOST_ALLOWANCE, ALLOWANCE_A_TICK = 128, 1000.0, 15.0


class Door(Connection):
    def __init__(self, server: "Server") -> None:
        super().__init__(LARGEST_PACKET)
        self.server, self.name = server, ""
        self._age, self._allowance = 0, MOST_ALLOWANCE
        self._host: str | None = None  # as the handshake of a login has it
        self.listen({login.Handshake: self._greet})

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._peer = self.label = (transport.get_extra_info("peername") or ["0.0.0.0"])[0]
        self.server.open_door(self)

    def tick(self, passed: float) -> None:
        self._age += 1
        self._allowance = min(self._allowance + passed * ALLOWANCE_A_TICK, MOST_ALLOWANCE)
        if self.closed:
            if self._age > LINGER_TICKS:
                self.transport.abort()
        elif not self.name and self._age > LOGIN_TICKS:
            self.on_breach("Logging in took too long.")
        elif self.transport.get_write_buffer_size() > self.server.most_unsent:
            self.on_breach("Your connection is too slow.")

    def on_packet(self, size: int) -> None:
        self._allowance -= 1 + size / BYTES_A_UNIT
        if self._allowance < 0:
            raise BreachError("You sent too many packets.")

    def on_breach(self, reason: str) -> None:
        # Scanners knock all day, so those who have not even tried to log in stay out of the log.
        log.log(logging.DEBUG if self._host is None else logging.INFO, "Dropped %s: %s", self.label, reason)
        self.send_off(reason)

    def send_off(self, reason: str) -> None:
        if not self.closed:
            self.send((to_client.Kick if self.name else login.Refusal)(message(reason)))
            self.close()

    def hang_up(self) -> None:
        """Closing a socket with bytes unread resets it, and the client may lose the reason. So it stays a moment."""
        self._age = 0
        self.transport.pause_reading()
        with suppress(OSError):
            self.transport.write_eof()

    def on_end(self) -> None:
        self.server.see_off(self.name)

    def connection_lost(self, error: Exception | None) -> None:
        super().connection_lost(error)
        self.server.close_door(self)

    def _greet(self, handshake: login.Handshake) -> None:
        self._host = handshake.host if handshake.intent == login.LOG_IN else None
        self.server.admission.check_peer(self._peer)
        if handshake.intent == login.ASK_STATUS:
            return self.listen({login.StatusRequest: self._describe, login.Echo: self._echo})
        if handshake.intent != login.LOG_IN:
            raise BreachError("The handshake asks for nothing that this server does.")
        if handshake.protocol != login.PROTOCOL:
            raise BreachError(f"This server needs Minecraft {login.VERSION}. Join with that, or through ViaProxy.")
        self.listen({login.LoginStart: self._log_in})

    def _describe(self, _: login.StatusRequest) -> None:
        server = self.server
        status = {
            "version": {"name": f"Knockback {login.VERSION}", "protocol": login.PROTOCOL},
            "players": {"max": server.settings.max_players, "online": len(server.guests)},
            "description": component(f"Duel a bot: {', '.join(server.halls)}"),
        }
        self.send(login.StatusResponse(json.dumps(status)))
        self.flush()
        self.listen({login.Echo: self._echo})

    def _echo(self, echo: login.Echo) -> None:
        self.send(echo)
        self.close()

    def _log_in(self, start: login.LoginStart) -> None:
        identity = self.server.admission.identify(start.name, self._host or "")
        self.server.require_room(start.name)
        self.send(login.Compression(THRESHOLD))
        self.threshold, self.name, self.label = THRESHOLD, start.name, start.name
        self.send(login.LoginSuccess(str(identity), start.name))
        self.server.welcome(self, identity)
        self.flush()
