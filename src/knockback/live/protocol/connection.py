"""One TCP connection: framing, compression, and handing each packet to whoever listens for its kind."""

import asyncio
import logging
import zlib
from collections.abc import Callable, Mapping
from typing import Any, cast

from knockback.live.protocol import to_server
from knockback.live.protocol.fields import BreachError, Packet, Reader, varint

Handlers = Mapping[type[Packet], Callable[[Any], None]]
packet_log = logging.getLogger("knockback.packets")  # at the level DEBUG
LOGGED_CHARACTERS = 300
READ_SIZE = 16384


def framed(packet: Packet, threshold: int) -> bytes:
    """A packet as it goes on the wire. A negative threshold is for a connection without compression."""
    body = packet.encoded()
    if threshold >= 0:
        body = b"\0" + body if len(body) < threshold else varint(len(body)) + zlib.compress(body)
    return varint(len(body)) + body


class Connection(asyncio.BufferedProtocol):
    """Packets are sent together, by `flush`. Subclasses say what happens on a breach and at the end."""

    def __init__(self, largest: int, lag: float = 0.0) -> None:
        """`largest` is the most bytes of one packet, and `lag` holds everything back, in seconds each way."""
        self.largest, self.lag = largest, lag
        self.threshold, self.label, self.closed = -1, "", False
        self._space, self._unread, self._unsent = memoryview(bytearray(READ_SIZE)), bytearray(), list[bytes]()
        self.listen({})

    def listen(self, handlers: Handlers, last_id: int = -1) -> None:
        """Other packets are skipped unread if their id is at most `last_id`, and are otherwise a breach."""
        self._handlers = {kind.id: (kind, handle) for kind, handle in handlers.items()}
        self._last_id = last_id

    def send(self, *packets: Packet) -> None:
        for packet in packets:
            self.send_framed(framed(packet, self.threshold), packet)

    def send_framed(self, data: bytes, logged_as: object) -> None:
        self._unsent.append(data)
        self._log("sent", logged_as)

    def flush(self) -> None:
        if self._unsent:
            self._after_lag(self._write, b"".join(self._unsent))
            self._unsent.clear()

    def close(self) -> None:
        if not self.closed:
            self.flush()
            self._after_lag(self.hang_up)
            self._end()

    def hang_up(self) -> None:
        """What the socket has not taken is dropped, so that a peer who does not read can hold nothing."""
        self.transport.abort()

    def on_packet(self, size: int) -> None:
        """Called before each packet is looked at."""

    def on_breach(self, reason: str) -> None:
        self.close()

    def on_end(self) -> None:
        """Called once, whichever end hangs up."""

    def redacted(self, line: str) -> str:
        return line

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)  # asyncio has set TCP_NODELAY

    def connection_lost(self, error: Exception | None) -> None:
        self._after_lag(self._end)

    def get_buffer(self, size_hint: int) -> memoryview:
        return self._space

    def buffer_updated(self, count: int) -> None:
        self._after_lag(self.receive, bytes(self._space[:count]))

    def receive(self, data: bytes) -> None:
        self._unread += data
        try:
            while not self.closed and (frame := self._next_frame()) is not None:
                self._dispatch(self._unpacked(frame))
        except BreachError as breach:
            self.on_breach(str(breach))

    def _next_frame(self) -> bytes | None:
        unread, length = self._unread, 0
        for index, byte in enumerate(unread[:3]):
            length |= (byte & 127) << 7 * index
            if length > self.largest or (index == 2 and byte > 127):
                raise BreachError(f"A packet is larger than the limit of {self.largest:,} bytes.")
            if byte < 128:
                end = index + 1 + length
                if len(unread) < end:
                    break
                frame = bytes(unread[index + 1 : end])
                del unread[:end]
                return frame
        return None

    def _unpacked(self, frame: bytes) -> Reader:
        reader = Reader(frame)
        if self.threshold < 0 or not (size := reader.varint()):
            return reader
        if not 0 < size <= self.largest:
            raise BreachError(f"A packet unpacks to more than the limit of {self.largest:,} bytes.")
        stream = zlib.decompressobj()
        try:
            body = stream.decompress(reader.take(reader.left), size + 1)
        except zlib.error:
            raise BreachError("A packet's compressed data is corrupt.") from None
        if len(body) != size:
            raise BreachError("A packet unpacks to another size than it says.")
        return Reader(body)

    def _dispatch(self, reader: Reader) -> None:
        self.on_packet(len(reader.data))
        identifier = reader.varint()
        if listener := self._handlers.get(identifier):
            packet = listener[0].read(reader)
            self._log("got", packet)
            listener[1](packet)
        elif 0 <= identifier <= self._last_id:
            self._log("skipped", f"{identifier:#04x}, of {reader.left} bytes")
        else:
            raise BreachError(f"Packet {identifier:#04x} does not belong here.")

    def _log(self, verb: str, packet: object) -> None:
        if packet_log.isEnabledFor(logging.DEBUG):
            # What a client types is left out at both ends, since people and bots send passwords that way.
            line = "Chat(...)" if isinstance(packet, to_server.Chat) else self.redacted(str(packet))
            packet_log.debug("%s %s %s", self.label, verb, line[:LOGGED_CHARACTERS])

    def _after_lag(self, call: Callable[..., None], *arguments: Any) -> None:
        if self.lag:
            asyncio.get_running_loop().call_later(self.lag, call, *arguments)
        else:
            call(*arguments)

    def _write(self, data: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(data)

    def _end(self) -> None:
        if not self.closed:
            self.closed = True
            self.listen({})  # the handlers refer back to their owner, which is now freed at once
            self.on_end()
