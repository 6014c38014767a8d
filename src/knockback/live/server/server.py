"""The server: its connections, its halls, and the tick that drives them."""

import asyncio
import errno
import logging
import time
from collections.abc import Callable
from uuid import UUID

from knockback.envs.options import Options
from knockback.envs.simulation import BOTS
from knockback.errors import UserError
from knockback.games.game import Game
from knockback.games.registry import BUILT_IN, find_game
from knockback.live.clock import TICK_SECONDS, Clock
from knockback.live.levels import ADAPTIVE, RUNGS, Ladder
from knockback.live.protocol.fields import BreachError
from knockback.live.records.archive import Archive
from knockback.live.server.admission import Admission
from knockback.live.server.door import Door
from knockback.live.server.guest import Guest
from knockback.live.server.hall import Hall
from knockback.live.server.settings import ServeSettings

log = logging.getLogger(__name__)
SPARE_DOORS = 256  # connections that are open but not logged in, beyond the player cap
SEATED_A_TICK = 4  # so that a crowd that comes at once holds up no game
MOST_UNSENT = 2**20  # bytes that may wait for a client, besides two maps


class Server:
    """Call `open`, and then either `run`, or `tick` at a pace of your own and `close`."""

    def __init__(self, settings: ServeSettings, archive: Archive, tick_seconds: float = TICK_SECONDS) -> None:
        self.settings, self.archive, self.clock = settings, archive, Clock(tick_seconds)
        self.admission = Admission(settings)
        self.halls: dict[str, Hall] = {}  # newcomers play the first
        self.guests: dict[str, Guest] = {}  # by name, in lower case
        self._doors: dict[Door, None] = {}  # oldest first
        self._last_tick = time.monotonic()

    async def open(self) -> None:
        """Take the port, get the games ready, and only then let anyone connect."""
        host, port = self.settings.host, self.settings.port
        loop, backlog = asyncio.get_running_loop(), self.settings.max_players + SPARE_DOORS
        try:
            self._listener = await loop.create_server(
                lambda: Door(self), host, port, backlog=backlog, start_serving=False
            )
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise UserError(f"Port {port} is in use. Stop what listens there, or choose another --port.") from None
            raise UserError(f"Cannot listen on {host}:{port}. Check --host and --port ({error}).") from None
        self.port = self._listener.sockets[0].getsockname()[1]
        try:
            self._build_halls()
        except BaseException:
            self._listener.close()
            raise
        largest = max(sum(map(len, columns.values())) for hall in self.halls.values() for columns in hall.columns)
        self.most_unsent = MOST_UNSENT + 2 * largest
        await self._listener.start_serving()

    async def run(self) -> None:
        """Until cancelled."""
        try:
            await self.clock.run(self.tick)
        finally:
            self.close()

    def close(self) -> None:
        """Games that are cut off in this way have no result."""
        self._listener.close()
        for guest in self.guests.values():
            if guest.bout:
                guest.bout.stop()
        for door in list(self._doors):
            door.send_off("The server is stopping.")
            door.transport.abort()

    def tick(self) -> None:
        since, self._last_tick = self._last_tick, time.monotonic()
        passed = max((self._last_tick - since) / self.clock.tick_seconds, 1.0)  # clients kept time while we were late
        for door in list(self._doors):
            door.tick(passed)
        for guest in [guest for guest in self.guests.values() if guest.awaits_seat][:SEATED_A_TICK]:
            guest.take_seat()
        self._for_guests(lambda guest: guest.before_tick(passed, since))
        for hall in self.halls.values():
            hall.tick()
        self._for_guests(_finish_tick)
        for hall in self.halls.values():  # last, so that no packet waits for a network
            hall.think()

    def milliseconds_since(self, moment: float) -> float:
        """In the game's time, which a slowed clock stretches."""
        return (time.monotonic() - moment) * 1000 * TICK_SECONDS / self.clock.tick_seconds

    def open_door(self, door: Door) -> None:
        self._doors[door] = None
        if len(self._doors) > self.settings.max_players + SPARE_DOORS:  # so idle ones can keep nobody out
            oldest = next(old for old in self._doors if old.closed or not old.name)
            oldest.transport.abort()
            self.close_door(oldest)

    def close_door(self, door: Door) -> None:
        self._doors.pop(door, None)

    def see_off(self, name: str) -> None:
        if guest := self.guests.pop(name.lower(), None):
            guest.leave()
            log.info("%s left.", guest.name)

    def require_room(self, name: str) -> None:
        if name.lower() in self.guests:
            raise BreachError("Someone of that name is playing already.")
        if len(self.guests) >= self.settings.max_players:
            raise BreachError("The server is full.")

    def welcome(self, door: Door, identity: UUID) -> None:
        self.guests[door.name.lower()] = Guest(self, door, identity)
        log.info("%s joined.", door.name)

    def _build_halls(self) -> None:
        settings, game = self.settings, find_game(self.settings.game)
        options = settings.options(ping=settings.options(ping=settings.ping).pings[0])
        self._add_hall(game, options, Ladder(game, settings.agent))
        for other in map(find_game, BUILT_IN if settings.other_games else ()):
            if other.name not in self.halls:
                level = settings.agent if settings.agent in (*RUNGS, *BOTS) else ADAPTIVE  # the others know one game
                self._add_hall(other, settings.options((), ping=options.ping, kit={}), Ladder(other, level))

    def _add_hall(self, game: Game, options: Options, ladder: Ladder) -> None:
        log.info("Getting %s ready.", game.name)
        self.halls[game.name] = Hall(game, options, ladder, self.settings.max_players)

    def _for_guests(self, work: Callable[[Guest], None]) -> None:
        for guest in list(self.guests.values()):
            try:
                work(guest)
            except BreachError as breach:
                guest.door.on_breach(str(breach))


def _finish_tick(guest: Guest) -> None:
    guest.after_tick()
    guest.door.flush()
