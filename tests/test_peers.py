"""`serve` and `join` against other people's implementations of the protocol. These run in real time."""

import asyncio
import json
import shutil
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from live_rig import Live, in_rig
from rig import FLOOR, facing

from knockback.engine.blocks import block
from knockback.engine.world import Cell

PEERS = Path(__file__).parent / "peers"
PATIENCE = 120  # seconds, for a machine under load
pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (PEERS / "node_modules").exists()), reason="needs Node and `make test`'s npm packages"
)


@asynccontextmanager
async def node(script, *arguments, folder):
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        "node",
        PEERS / script,
        *map(str, arguments),
        stdin=pipe,
        stdout=pipe,
        stderr=asyncio.subprocess.STDOUT,
        cwd=folder,
    )
    try:
        async with asyncio.timeout(PATIENCE):
            yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.communicate()


async def strike_once(server):
    """When the player has typed something."""
    while not (server.guests and server.guests["flayer"]._commands._cost):
        await asyncio.sleep(0.01)
    simulation = server.halls["sumo"].simulation
    simulation.seat_bot(1, None)
    simulation.actions[2, 1], tick = 1, server.clock.ticks
    while server.clock.ticks == tick:
        await asyncio.sleep(0.01)
    simulation.seat_bot(1, "idle")


@in_rig
async def test_mineflayer_completes_sumo_classic_and_bridge_with_no_decoding_warning(rig):
    platform = facing(
        2.5, ((-12, FLOOR - 1, -12), (12, FLOOR - 1, -4), "air"), ((-12, FLOOR - 1, 7), (12, FLOOR - 1, 87), "air")
    )
    pen = facing(2, ((-2, FLOOR, -1), (2, FLOOR + 3, 3), "glass"), ((0, FLOOR, 0), (0, FLOOR + 3, 2), "air"))
    games = {
        "sumo": {"map": (replace(platform, void_y=62.0),)},
        "classic": {"map": (pen,), "kit": {"sharpness": 5, "armour": "leather", "protection": 0}},
        "bridge": {
            "map": (replace(facing(2), goals=((0.5, FLOOR, -3.5), (0.5, FLOOR, 6.5))),),
            "kit": {"goal_guard": 0},
        },
    }

    servers = [await Live(rig.archive, rig.path).serve(game, **more) for game, more in games.items()]
    tasks = [asyncio.create_task(work) for work in (*(server.run() for server in servers), strike_once(servers[0]))]
    async with node("player.js", *(server.port for server in servers), folder=rig.path.parent) as process:
        *complaints, seen = (await process.stdout.read()).decode().splitlines()
    for task in tasks:
        task.cancel()
    assert not complaints
    sumo, classic, bridge = json.loads(seen).values()
    assert sumo["thrown"] == pytest.approx(1.984, abs=0.02) and sumo["verdict"].startswith("You lost")
    assert set(classic["items"]) == {"iron_sword*1", "bow*1", "fishing_rod*1", "arrow*5"}
    assert classic["arrows"] and 10 < classic["afterArrow"] < 20 and classic["armour"] == "leather_chestplate"
    assert (bridge["changes"][0], bridge["changes"][-1]) == (block("stained_hardened_clay") >> 4, 0)
    assert bridge["score"] == {"Flayer": 4, "Knockback_BOT": 0}
    finished = {(result.game, result.winner) for result in rig.results("serve") if not result.forfeit}
    assert finished == {("sumo", "agent"), ("classic", "player"), ("bridge", "player")}


@in_rig
async def test_on_flying_squid_the_bot_reads_the_world_and_reaches_and_hits_only_its_opponent(rig):
    script = {"queue": ("/queue",), "start": r"Duel against (?P<opponent>\w+)", "end": r"Winner: (?P<winner>\w+)"}
    (await Live(rig.archive, rig.path).serve()).close()  # so that compiling is over before the other end keeps time
    async with node("arena.js", folder=rig.path.parent) as process:
        events = (json.loads(line) async for line in process.stdout if line.startswith(b"{"))
        squad = rig.join(port=(await anext(events))["port"], duels=1, **script)
        clock = asyncio.create_task(squad.clock.run(squad.tick))
        queued, hit = await anext(events), await anext(events)
        await rig.staying
        clock.cancel()
    seat, (result,) = squad.bots[0].seat, rig.results("join")
    assert queued == {"queued": "KnockbackBot"}
    assert (hit["hit"], hit["by"]) == ("Victim", "KnockbackBot") and hit["gap"] < 3.9
    assert (seat.block(Cell(1, 5, 12)), seat.block(Cell(1, 4, 12))) == (block("wool", 14), block("grass"))
    assert 5 <= seat.feet.y < 6.3
    assert (result.player, result.winner, result.map) == ("Victim", "agent", "unknown")
