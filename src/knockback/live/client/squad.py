"""Bots on a server. However many there are, one call of the engine moves them all."""

import asyncio
import logging
import random
from collections import Counter
from collections.abc import Coroutine, Sequence
from urllib.parse import urlsplit

import numpy as np

from knockback.engine.link import TICKS_PER_SECOND
from knockback.envs.simulation import Simulation
from knockback.errors import UserError
from knockback.evaluation.players import find_player
from knockback.evaluation.recordings.tape import Tape
from knockback.games.registry import find_game
from knockback.live.client.matching import Matcher
from knockback.live.client.script import Script
from knockback.live.client.seat import Seat, blank_arena
from knockback.live.client.session import Parting, Session
from knockback.live.client.settings import JoinSettings
from knockback.live.clock import TICK_SECONDS, Clock
from knockback.live.crew import Crew
from knockback.live.protocol.login import DEFAULT_PORT
from knockback.live.records.archive import Archive
from knockback.live.records.results import Result
from knockback.live.terrain import Terrain

log = logging.getLogger(__name__)
FIRST_WAIT, LONGEST_WAIT, SETTLED = 2.0, 120.0, 60.0  # seconds; after a visit so long, the wait begins afresh
FIRST_TRIES = 4  # to reach a server that has never answered
CONNECT_SECONDS = 10.0


class Squad:
    """Await `run`. To keep time yourself, await `stay` and meanwhile call `tick`."""

    def __init__(
        self, settings: JoinSettings, archive: Archive, names: Sequence[str] = (), tick_seconds: float = TICK_SECONDS
    ) -> None:
        """A bot for each of `names`, or else one with the settings' name."""
        self.settings, self.archive, self.clock = settings, archive, Clock(tick_seconds)
        self.address, game = _address(settings.address), find_game(settings.game)
        self.slowness = tick_seconds / TICK_SECONDS
        self.lag_seconds = settings.lag / 2000 * self.slowness
        scripts = {name: Script(settings, name) for name in names or [settings.name]}
        arenas, self.kit = settings.options().arenas(game), settings.options().kit_for(game)
        self.matcher, player = Matcher(arenas, given=bool(settings.map)), find_player(settings.agent, game)
        options = settings.options([*arenas, *[blank_arena(game)] * len(scripts)], ping=0.0)
        self.simulation = simulation = Simulation(game, len(scripts), options, editable=True)
        self.kit_items = simulation.tables.atlas.sites[0]["gear"]["inventory"]["items"].tolist() if self.kit else []
        simulation.conditions.client_only = True
        simulation.seat_bot(slice(None), "idle")
        simulation.reseed(None)
        simulation.restart()
        simulation.tick()
        self.terrain = Terrain(simulation)
        self.terrain.warm_up()
        self._bot = player if isinstance(player, str) else None
        self._crew = None if self._bot else Crew(simulation, 2 * np.arange(len(scripts)), settings.agent)
        self._driven = [False] * len(scripts)
        self.tally: Counter[str] = Counter()  # of duels, by winner
        self.bots = [
            Bot(self, name, script, Seat(self, table, len(arenas) + table))
            for table, (name, script) in enumerate(scripts.items())
        ]

    async def run(self) -> None:
        """Until every bot has played its duels, or one is turned away for good."""
        await _together(self.stay(), self.clock.run(self.tick), until=asyncio.FIRST_COMPLETED)

    async def stay(self) -> None:
        await _together(*(bot.stay() for bot in self.bots), until=asyncio.FIRST_EXCEPTION)

    def tick(self) -> None:
        sessions = [bot.session for bot in self.bots if bot.session and not bot.session.closed]
        for session in sessions:
            session.before_tick()
        self.simulation.tick()
        if "time" in self.simulation.game.state_fields:  # a server's duel may outlast any that an agent has seen
            time = self.simulation.state_records["time"]
            np.minimum(time, 1.0, out=time)
        for session in sessions:
            if not session.closed:
                session.after_tick()
        if self._crew:  # last, so that no packet waits for a network
            self._crew.act()

    def drive(self, table: int, driven: bool) -> None:
        """Hand a seat to the agent, or have it stand idle."""
        if driven != self._driven[table]:
            self._driven[table] = driven
            self.simulation.seat_bot(2 * table, self._bot if driven else "idle")
            if self._crew:
                (self._crew.take if driven else self._crew.release)(table)


class Bot:
    def __init__(self, squad: Squad, name: str, script: Script, seat: Seat) -> None:
        self.squad, self.name, self.script, self.seat = squad, name, script, seat
        self.session: Session | None = None
        self.duels = 0
        seat.run(False)

    async def stay(self) -> None:
        """Connect, and come back after each disconnection, a little later each time."""
        wait, failures = FIRST_WAIT, 0
        while True:
            parting, seconds = await self.visit()
            if self.duels == self.squad.settings.duels:
                return
            failures += 1
            if parting.final or (self.session is None and failures == FIRST_TRIES):
                raise UserError(parting.reason)
            wait = FIRST_WAIT if seconds > SETTLED else wait
            log.warning("%s: %s Trying again in %.0f s.", self.name, parting.reason, wait)
            await asyncio.sleep(wait * random.uniform(1.0, 1.25) * self.squad.slowness)  # not all bots at once
            wait = min(2 * wait, LONGEST_WAIT)

    def finish(self, result: Result, tape: Tape | None) -> None:
        self.squad.archive.add(result, tape, agent_seat=0)
        self.squad.tally[result.winner] += 1
        self.duels += 1
        verdict = {"agent": "won against", "player": "lost to", "nobody": "drew with"}[result.winner]
        log.info("%s %s %s.", self.name, verdict, result.player)
        if self.session and self.duels == self.squad.settings.duels:
            self.session.close()

    async def visit(self) -> tuple[Parting, float]:
        """One connection: why it ended, and for how many seconds the bot was in the world."""
        host, port = self.squad.address
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                _, self.session = await asyncio.get_running_loop().create_connection(lambda: Session(self), host, port)
        except OSError:
            return Parting(f"Nothing answers at {host}:{port}. Check the address, and that the server is running."), 0.0
        try:
            return await self.session.parted, self.session.ticks / TICKS_PER_SECOND
        finally:
            self.session.close()


async def _together(*work: Coroutine[None, None, None], until: str) -> None:
    tasks = [asyncio.create_task(part) for part in work]
    try:
        for task in (await asyncio.wait(tasks, return_when=until))[0]:
            task.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _address(text: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{text}")
        if parts.hostname and parts.netloc == text and parts.username is None and parts.hostname.encode("idna"):
            return parts.hostname, DEFAULT_PORT if parts.port is None else parts.port
    except ValueError:
        pass
    raise UserError(f"The server's address must be HOST or HOST:PORT, as in 127.0.0.1:25565, not {text!r}.")
