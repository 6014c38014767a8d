"""Measurements of `serve` and `join`, each in its own process and joined over loopback. Each prints a JSON object.

Run `python -m knockback.bench.minecraft --help`.
"""

import asyncio
import json
import mmap
import multiprocessing
import os
import random
import secrets
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import tyro

from knockback.envs.options import Options
from knockback.errors import UserError
from knockback.evaluation.matches import Score, play_match
from knockback.evaluation.players import find_player
from knockback.games.registry import find_game
from knockback.live.client.settings import JoinSettings
from knockback.live.client.squad import Bot, Squad
from knockback.live.clock import TICK_SECONDS
from knockback.live.records.archive import Archive
from knockback.live.server.server import Server
from knockback.live.server.settings import ServeSettings


class Reading(NamedTuple):
    """Of the server's process."""

    ticks: int
    late: int
    fights: int
    cpu_seconds: float
    megabytes: float  # resident


def parity(
    game: str,
    agent: str,
    /,
    vs: str = "expert",
    games: int = 400,
    bots: int = 100,
    ping: float = 50.0,
    slowdown: float = 1.0,
    simulated: int = 2000,
) -> dict[str, Any]:
    """An agent's win rate through `join` against one in `serve`, beside the simulator's at the same ping.

    Args:
        game: The game's name.
        agent: Who joins.
        vs: Who is served.
        games: In all. Each bot plays as many as any other, so short games are not favoured.
        bots: That play side by side.
        ping: Of both, in milliseconds.
        slowdown: Stretches both clocks and the ping, where the machine cannot keep time with so many bots.
        simulated: Games in the simulator.
    """

    async def play() -> tuple[Squad, Reading]:
        served = ServeSettings(game=game, agent=vs, ping=(ping,), max_players=bots)
        joining = JoinSettings(game=game, address="", agent=agent, lag=ping, duels=max(games // bots, 1))
        async with _both_ends(served, joining, bots, slowdown) as (squad, server):
            await squad.run()
            return squad, _read(server)

    (squad, reading), rules = asyncio.run(play()), find_game(game)
    scores = {
        "live": Score(squad.tally["agent"], squad.tally["nobody"], squad.tally["player"], {}),
        "simulator": play_match(
            rules, find_player(agent, rules), find_player(vs, rules), simulated, Options(ping=ping), 0
        ),
    }
    figures = {
        side: {key: getattr(score, key) for key in ("games", "win_rate", "win_rate_95")}
        for side, score in scores.items()
    }
    return figures | {
        "late_in_serve": reading.late / reading.ticks,
        "late_in_join": squad.clock.late / squad.clock.ticks,
    }


def load(game: str, agent: str, /, duels: int = 100, seconds: int = 60) -> dict[str, Any]:
    """How well `serve` keeps time. Its players are `skilled` bots on the same machine, who play without a pause."""

    async def play() -> list[Reading]:
        served = ServeSettings(game=game, agent=agent, max_players=duels, countdown=0)
        async with _both_ends(served, JoinSettings(game=game, address="", agent="skilled"), duels) as (squad, server):
            return await _watch(server, seconds, squad.run())

    first, *_, last = readings = asyncio.run(play())
    ticks = last.ticks - first.ticks
    return {
        "ticks": ticks,
        "on_time": 1 - (last.late - first.late) / ticks,
        "mean_fights": sum(reading.fights for reading in readings[1:]) / seconds,
        "cpu_ms_a_tick": 1000 * (last.cpu_seconds - first.cpu_seconds) / ticks,
    }


def churn(game: str, agent: str, /, players: int = 50, minutes: int = 10) -> dict[str, Any]:
    """The memory of `serve` while players come, stay for up to 20 seconds, and go. Each has a new name."""
    visits = 0

    async def come_and_go(bot: Bot) -> None:
        nonlocal visits
        while True:
            bot.name, visits = secrets.token_hex(8), visits + 1
            with suppress(TimeoutError):
                await asyncio.wait_for(bot.visit(), random.uniform(0.0, 20.0))

    async def play() -> list[Reading]:
        served = ServeSettings(game=game, agent=agent, max_players=2 * players)
        async with _both_ends(served, JoinSettings(game=game, address="", agent="skilled"), players) as (squad, server):
            return await _watch(server, 60 * minutes, squad.clock.run(squad.tick), *map(come_and_go, squad.bots))

    return {"megabytes_by_minute": [round(r.megabytes, 1) for r in asyncio.run(play())[::60]], "visits": visits}


@asynccontextmanager
async def _both_ends(
    served: ServeSettings, joining: JoinSettings, bots: int, slowdown: float = 1.0
) -> AsyncIterator[tuple[Squad, Connection]]:
    find_player(served.agent, find_game(served.game))  # so that a mistake is refused in this process
    context, tick_seconds = multiprocessing.get_context("spawn"), TICK_SECONDS * slowdown
    server, far_end = context.Pipe()
    with TemporaryDirectory() as folder, Archive(Path(folder, "join.sqlite")) as archive:
        served = replace(served, port=0, other_games=False, results=Path(folder, "serve.sqlite"))
        process = context.Process(target=_serve, args=(served, tick_seconds, far_end))
        process.start()
        far_end.close()
        try:
            joining = replace(joining, address=f"127.0.0.1:{server.recv()}")
            yield Squad(joining, archive, [f"Bot{number}" for number in range(bots)], tick_seconds), server
        finally:
            process.kill()
            process.join()


def _serve(settings: ServeSettings, tick_seconds: float, pipe: Connection) -> None:
    def answer(server: Server) -> None:
        pipe.recv()
        fights = sum(guest.bout.fighting for guest in server.guests.values() if guest.bout)
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 2**20
        pipe.send((server.clock.ticks, server.clock.late, fights, time.process_time(), resident))

    async def serve() -> None:
        with Archive(settings.results) as archive:
            server = Server(settings, archive, tick_seconds)
            await server.open()
            asyncio.get_running_loop().add_reader(pipe.fileno(), answer, server)
            pipe.send(server.port)
            await server.run()

    asyncio.run(serve())


def _read(server: Connection) -> Reading:
    server.send(None)
    return Reading(*server.recv())


async def _watch(server: Connection, seconds: int, *work: Any) -> list[Reading]:
    """A reading before the work begins, and one after each second of it."""
    readings, tasks = [_read(server)], [asyncio.create_task(part) for part in work]
    began = time.monotonic()
    for second in range(seconds):
        await asyncio.sleep(began + second + 1 - time.monotonic())
        readings.append(await asyncio.to_thread(_read, server))
    for task in tasks:
        if not task.cancel():
            task.result()
    await asyncio.gather(*tasks, return_exceptions=True)
    return readings


if __name__ == "__main__":
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # a core for each end
    try:
        print(json.dumps(tyro.extras.subcommand_cli_from_dict({"parity": parity, "load": load, "churn": churn})))
    except UserError as error:
        print("knockback:", error, file=sys.stderr)
        sys.exit(2)
