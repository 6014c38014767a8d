"""One open page: its requests, the clock of its game, and its pictures."""

import asyncio
import io
import logging
import time
from collections import Counter
from contextlib import suppress

import msgspec
from aiohttp import WSCloseCode, WSMsgType, web
from PIL import Image

from knockback.engine.link import TICK_MS
from knockback.errors import UserError
from knockback.jit import Array
from knockback.live.browser.bout import Bout
from knockback.live.browser.lobby import Lobby
from knockback.live.browser.messages import Choice, Draw, Press, Request, Run, Select, Status, Trouble, Turn

TICK = TICK_MS / 1000
MOST_CAUGHT_UP = 3  # ticks; after a longer stall the game slows down rather than leap ahead
MOST_WAITING_PICTURES = 4
JPEG_QUALITY = 88
log = logging.getLogger(__name__)


class Session:
    _bout: Bout

    def __init__(self, socket: web.WebSocketResponse, lobby: Lobby) -> None:
        self._socket, self._lobby = socket, lobby
        self._wanted: asyncio.Queue[Draw] = asyncio.Queue(MOST_WAITING_PICTURES)
        self._winners: Counter[tuple[str, str, str]] = Counter()
        self._running = self._unstored = False
        self._due = time.monotonic()  # when the next tick is

    async def run(self) -> None:
        try:
            await self._choose(self._lobby.choice)
            async with asyncio.TaskGroup() as group:
                helpers = group.create_task(self._keep_time()), group.create_task(self._paint())
                await self._listen()
                for helper in helpers:
                    helper.cancel()
        except* UserError as errors:
            log.error("%s", errors.exceptions[0])
            with suppress(ConnectionError):
                await self._send(Trouble(str(errors.exceptions[0])))
        except* (msgspec.DecodeError, asyncio.QueueFull):
            await self._socket.close(code=WSCloseCode.POLICY_VIOLATION)
        except* ConnectionError:
            pass  # the page was closed
        finally:
            await self._store()

    async def _listen(self) -> None:
        decoder = msgspec.json.Decoder(Request)
        async for message in self._socket:
            match decoder.decode(message.data if message.type == WSMsgType.TEXT else ""):
                case Turn(yaw, pitch):
                    self._bout.turn(yaw, pitch)
                case Press(button, down):
                    self._bout.person.press(button, down)
                case Select(slot, step):
                    self._bout.person.select(slot, step)
                case Run(on):
                    self._running = on
                case Draw() as wanted:
                    self._wanted.put_nowait(wanted)
                case Choice() as choice:
                    await self._choose(choice)

    async def _choose(self, choice: Choice) -> None:
        self._running = False
        await self._store()
        self._bout, menu = await asyncio.to_thread(self._lobby.prepare, choice)
        self._unstored = True
        await self._send(menu)

    async def _keep_time(self) -> None:
        told: Status | None = None
        while True:
            self._catch_up()
            if self._bout.winner:
                await self._store()  # before the person hears of it
            wins = [self._winners[self._bout.game.name, self._bout.level.name, side] for side in ("player", "agent")]
            if (status := self._bout.status(wins)) != told:
                await self._send(told := status)
            await asyncio.sleep(self._due - time.monotonic())

    def _catch_up(self) -> None:
        now = time.monotonic()
        self._due = max(self._due, now - (MOST_CAUGHT_UP - 1) * TICK)
        while self._due <= now:
            self._due += TICK
            if self._running:
                self._bout.tick()

    async def _paint(self) -> None:
        while True:
            wanted = await self._wanted.get()
            self._catch_up()
            share = min(1 - (self._due - time.monotonic()) / TICK, 1.0) if self._running else 1.0
            picture = self._bout.picture((wanted.width, wanted.height), share)
            await self._socket.send_bytes(await asyncio.to_thread(_jpeg, picture))

    async def _store(self) -> None:
        if not self._unstored:
            return
        self._unstored, bout = False, self._bout
        if (result := bout.result()).seconds:
            self._winners[result.game, result.level, result.winner] += 1
            await asyncio.wait([asyncio.wrap_future(self._lobby.archive.add(result, bout.tape))])
        elif bout.tape:
            bout.tape.close()

    async def _send(self, message: msgspec.Struct) -> None:
        await self._socket.send_str(msgspec.json.encode(message).decode())


def _jpeg(picture: Array) -> bytes:
    Image.fromarray(picture).save(packed := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return packed.getvalue()
