import json
import os
import random
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from live_rig import Peer, in_rig, settle
from rig import FLOOR, facing, flat

from knockback.cli.main import main
from knockback.engine.blocks import block
from knockback.engine.world import Cell
from knockback.errors import UserError
from knockback.live.protocol import entities, login, to_client, to_server
from knockback.live.protocol.fields import NOTHING, varint
from knockback.live.server.admission import Admission
from knockback.live.server.grounds import fitted
from knockback.live.server.settings import ServeSettings

FORWARDED = "localhost\x00203.0.113.7\x00" + "ab" * 16 + "\x00[]"


def ledge(gap=2.5):
    """A floor from which a drop of two blocks loses."""
    return replace(facing(gap), void_y=FLOOR - 2.0)


def server_feet(rig, table=0):
    body = next(iter(rig.server.halls.values())).simulation.tables.duels[table]["seats"][0]["player"]["body"]
    return body["low"]["x"] + 0.3, body["low"]["y"], body["low"]["z"] + 0.3


def agent(client):
    return client.all(entities.SpawnPlayer)[-1].entity


def attack(client):
    return to_server.UseEntity(agent(client), to_server.ATTACK)


def hurts(client):
    return sum(event.entity == agent(client) for event in client.all(entities.Event))


async def lose(rig, client):
    before = len(client.chat)
    client.move(y=-3.0, on_ground=False)
    await rig.until(lambda: any(line.startswith("You lost") for line in client.chat[before:]))


@in_rig
async def test_a_visit_has_a_countdown_a_result_a_record_and_a_rematch(rig):
    await rig.serve(map=(ledge(),), countdown=1)
    client = await rig.client()
    kinds = [type(packet) for packet in client.got]
    order = to_client.JoinGame, to_client.PlayerList, to_client.Column, to_client.Teleport, entities.SpawnPlayer
    assert [kinds.index(kind) for kind in order] == sorted(kinds.index(kind) for kind in order)
    assert "BOT" in client.all(to_client.PlayerList)[0].change[1][1][1]
    spawn = client.feet
    client.move(x=1.0)
    await rig.tick(2)
    assert client.feet == spawn and not any(line.startswith("Fight") for line in client.chat)
    await rig.until(lambda: client.chat[-1] == "Fight Knockback_BOT!")
    await lose(rig, client)
    assert client.feet == spawn and client.all(to_client.Score)[-1] == to_client.Score("Knockback_BOT", 0, "score", 1)
    client.tell(to_server.Chat("/record"), to_server.Chat("/rematch"))
    await rig.until(lambda: client.chat[-1].startswith("Fight"))
    assert "Sumo at idle: 0 won, 1 lost, 0 drawn." in client.chat
    client.close()
    await rig.tick()
    assert [(r.player, r.winner, r.forfeit) for r in rig.results("serve")] == [("Alex", "agent", b) for b in (0, 1)]


@in_rig
async def test_commands_change_the_game_map_and_level_between_sumo_classic_and_bridge(rig):
    await rig.serve(agent="novice", other_games=True, countdown=60)
    client = await rig.client()
    for line in ("/game Bridge", "/map fjord", "/level expert", "/game classic", "/level §k\"'; DROP", "/gaem", "/map"):
        client.tell(to_server.Chat(line))
        await rig.tick()
    _, first, bridge, fjord, expert, classic, level, command, maps = client.chat
    assert first.startswith("Sumo on") and bridge.startswith("Bridge on") and classic.startswith("Classic on")
    assert (fjord, expert) == tuple(f"Bridge on fjord, at the level {name}." for name in ("novice", "expert"))
    assert "rookie, novice, skilled, expert" in level and "§" not in client.all(to_client.Chat)[-3].json
    assert "Did you mean '/game'?" in command and "downs castle" in maps
    assert client.all(to_client.Window)[-1].items[36].item == 267 and not rig.results("serve")


@in_rig
async def test_no_entity_of_classic_duels_gets_the_id_of_an_earlier_one(rig):
    await rig.serve("classic", map=(facing(2.5),), kit={"hotbar": ("fishing_rod",)})
    client = await rig.client()
    for _ in range(2):
        for _ in range(3):  # out, in and out
            client.tell(to_server.Use(Cell(-1, -1, -1), 255, NOTHING), to_server.Stay(True))
            await rig.tick()
        client.tell(to_server.Chat("/level idle"))
        await rig.tick(3)
    spawned = [packet.entity for packet in client.all(entities.SpawnPlayer | entities.SpawnObject)]
    destroyed = [entity for packet in client.all(entities.Destroy) for entity in packet.entities]
    assert len(set(spawned)) == len(spawned) == 7 and sorted(destroyed) == spawned[:-1]
    client.tell(attack(client), to_server.Stay(True))
    await rig.tick(2)
    assert hurts(client) == 1


@in_rig
async def test_a_player_is_told_of_a_result_that_was_not_saved(rig):
    await rig.serve(map=(ledge(),))
    client = await rig.client()
    rig.archive._clerk.submit(rig.archive._connection.execute, "PRAGMA query_only = ON").result()
    await lose(rig, client)
    assert "could not be saved" in client.chat[-1] and not rig.results("serve")


@in_rig
async def test_knockback_is_the_owners(rig):
    await rig.serve(map=(ledge(),), agent="expert", knockback={"horizontal": 0.25, "bonus_horizontal": 0.0})
    client = await rig.client()
    await rig.until(lambda: client.all(entities.Velocity))
    x, _, z = client.all(entities.Velocity)[0].speed
    assert np.hypot(x, z) / 8000 == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize(("gap", "lands"), [(3.3, True), (4.5, False), (20, False)])
@in_rig
async def test_a_hit_counts_only_within_reach(rig, gap, lands):
    await rig.serve(map=(ledge(gap),))
    client = await rig.client()
    client.tell(to_server.Swing(), attack(client), to_server.Stay(True))
    await rig.tick(2)
    assert hurts(client) == lands


@in_rig
async def test_a_teleport_is_refused_and_ordinary_movement_is_not(rig):
    await rig.serve(map=(ledge(),))
    client = await rig.client()
    spawn = client.feet
    client.move(x=8.0)
    await rig.tick(2)
    assert client.feet == spawn and server_feet(rig) == pytest.approx(spawn)
    for rise in (0.42, 0.3332, 0.2481, 0.1648, 0.0831, 0.003, -0.0755, -0.152, -0.228, -0.3, -0.376, -0.1207):
        client.move(x=0.6, y=rise, on_ground=False)  # all in one tick, as after a stall
    await rig.tick(3)
    assert server_feet(rig) == pytest.approx((spawn[0] + 7.2, FLOOR, spawn[2]), abs=0.01)


@pytest.mark.parametrize("way", ["up", "level", "silent"])
@in_rig
async def test_flying_is_refused(rig, way):
    await rig.serve(map=(ledge(),))
    client, highest = await rig.client(), 0.0
    client.move(y=1.0)
    client.move(y=1.0)
    for _ in range(110):
        if way != "silent" and not client.closed:
            client.move(y=0.4 if way == "up" else 0.0)
        await rig.tick()
        highest = max(highest, server_feet(rig)[1])
    assert highest < FLOOR + 3.1 and ("air" if way == "silent" else "Flying") in client.parting


@in_rig
async def test_a_fast_clock_gains_a_client_nothing(rig):
    await rig.serve(map=(ledge(),))
    rig.server.clock.tick_seconds = 1e9  # so that a slow machine does not pass for time gone by
    client, reached = await rig.client(), []
    for _ in range(20):
        for _ in range(5):
            client.move(x=0.1)
        await rig.tick()
        reached.append(server_feet(rig)[0])
    assert reached[-1] - reached[-11] == pytest.approx(10 * 0.1, abs=0.15)


@pytest.mark.parametrize(("pause", "sent", "reached"), [(0, 40, (40, 40)), (0, 100, (40, 55)), (30, 40, (0, 20))])
@in_rig
async def test_a_stall_is_made_up_for_at_once_but_gains_a_client_nothing(rig, pause, sent, reached):
    await rig.serve(map=(ledge(),))
    rig.server.clock.tick_seconds = 1e9
    client = await rig.client()
    start = client.feet[0]
    await rig.tick(40)
    for _ in range(pause):  # so the silence was no stall
        client.move()
        await rig.tick()
    client.tell(attack(client))
    for _ in range(sent):
        client.tell(to_server.Swing())
        client.move(x=0.1)
    await rig.tick(2)
    assert reached[0] <= round((server_feet(rig)[0] - start) / 0.1) <= reached[1] and hurts(client) == 1


@in_rig
async def test_bridge_edits_that_the_rules_refuse_are_put_right(rig):
    await rig.serve("bridge", map=(flat(),), kit={"goal_guard": 0})
    client = await rig.client()
    x, y, z = (int(value // 1) for value in client.feet)
    spot, clay = Cell(x + 2, y, z), block("stained_hardened_clay") >> 4

    async def answer(*packets):
        client.tell(*packets, to_server.Stay(True))
        await rig.tick(2)
        return client.all(to_client.BlockChange)[-1].state >> 4

    assert await answer(to_server.Hold(3), to_server.Use(Cell(x + 11, y - 1, z), 1, NOTHING)) == 0
    assert client.all(to_client.Window)[-1].items[39].size == 64
    assert await answer(to_server.Use(Cell(x + 2, y - 1, z), 1, NOTHING)) == clay
    begin, finish = (to_server.Dig(status, spot, 1) for status in (to_server.START_DIGGING, to_server.FINISH_DIGGING))
    assert await answer(begin, finish) == clay  # too quick for a hand
    assert await answer(to_server.Hold(2), begin, to_server.Stay(True), to_server.Stay(True), finish) == 0
    columns = len(client.all(to_client.Column))
    client.tell(to_server.Chat("/level novice"))
    await rig.tick(2)
    assert 1 <= len(client.all(to_client.Column)) - columns <= 2  # a new game sends again only what was edited


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (varint(2**20), "larger than"),
        (b"\x03\x00\x04\x01", "cut short"),
        (b"\x02\x00\x0a" * 5000, "too many packets"),
        (b"\x04\x00\x01\x01/" * 20, "too many messages"),
        (b"\x04\x00\x09\x00\x09", "no such slot"),
        (b"\x1b\x00" + to_server.Move(float("nan"), 0, 0, True).encoded(), "out of range"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@in_rig
async def test_a_hostile_client_is_dropped_and_its_neighbour_plays_on(rig, data, reason):
    await rig.serve(map=(ledge(),))
    honest, hostile = await rig.client(), await rig.client("Mallory")
    hostile.transport.write(data)
    await rig.until(lambda: hostile.closed)
    honest.tell(attack(honest), to_server.Stay(True))
    await rig.tick(2)
    assert reason in hostile.parting and hurts(honest) == 1 and list(rig.server.guests) == ["alex"]


@in_rig
async def test_slow_clients_are_dropped(rig):
    await rig.serve(map=(ledge(),))
    honest, deaf, dawdler = await rig.client(), await rig.client("Deaf"), await rig.connect()
    deaf.transport.pause_reading()
    dawdler.transport.write(b"\x10\x00")
    await rig.tick(660)
    assert list(rig.server.guests) == ["alex"] and not honest.closed and "too long" in dawdler.parting


@in_rig
async def test_idle_connections_keep_no_player_out(rig, monkeypatch):
    monkeypatch.setattr("knockback.live.server.server.SPARE_DOORS", 3)
    await rig.serve(map=(ledge(),), max_players=2)
    first, idle = await rig.client(), [await rig.connect() for _ in range(10)]
    second = await rig.client("Sam")
    assert not first.closed and not second.closed and sum(not peer.closed for peer in idle) == 3


@in_rig
async def test_fuzzing_a_bridge_game_gives_only_clean_disconnects(rig):
    """Whole packets with random fields reach the rules, and random damage to them reaches the decoder."""
    await rig.serve("bridge", map=(facing(2.5),), agent="expert", kit={"goal_guard": 0})
    chance, reasons = random.Random(0), set()
    sizes = {1: 0, 2: 2, 3: 1, 4: 25, 5: 9, 6: 33, 7: 10, 8: 14, 9: 2, 10: 0, 11: 3, 14: 9}

    def body():
        kind = chance.choice(list(sizes))
        fields = bytes(chance.choice((0, 0, 0, 1, 2, 5, 64, 127, 255)) for _ in range(sizes[kind]))
        if kind == 8:
            fields = fields[:9] + b"\xff\xff" + fields[11:]
        return b"\0" + bytes([kind]) + fields if chance.random() < 0.95 else chance.randbytes(chance.randrange(40))

    for number in range(150):
        client = await rig.client(f"Fuzz{number}") if number % 5 else await rig.connect()
        for _ in range(12):
            if not client.closed:
                client.transport.write(b"".join(varint(len(data)) + data for data in (body(), body())))
                await rig.tick()
        reasons.add(client.parting)
        client.close()
        await settle()
    await rig.tick(25)
    assert len(reasons) > 5 and not rig.server.guests and not rig.server._doors
    assert (await rig.client()).chat[-1].startswith("Fight")


@in_rig
async def test_the_server_list_is_answered(rig):
    await rig.serve(map=(ledge(),))
    asker = await rig.connect(Peer)
    asker.keep([login.StatusResponse, login.Echo])
    asker.tell(login.Handshake(765, "localhost", 0, login.ASK_STATUS), login.StatusRequest(), login.Echo(7))
    await rig.until(lambda: asker.closed)
    assert json.loads(asker.got[0].json)["version"]["protocol"] == 47 and asker.got[1:] == [login.Echo(7)]


@in_rig
async def test_those_who_may_not_join_are_told_why(rig):
    names = rig.path.with_name("names.txt")
    names.write_bytes("\ufeffalex \r\n# friends\r\nSam\r\nKim\r\n".encode())
    await rig.serve(map=(ledge(),), allow_list=names, max_players=2)
    assert not (await rig.client("Alex")).closed
    for reason, client in {
        "ViaProxy": {"name": "Sam", "protocol": 765},
        "allow-list": {"name": "Eve"},
        "already": {"name": "ALEX"},
        "1 to 16": {"name": "../x'; --"},
        "--proxy": {"name": "Sam", "host": FORWARDED},
    }.items():
        assert reason in (await rig.client(**client)).parting
    assert not (await rig.client("Sam", host="localhost\0FML\0")).closed
    assert "full" in (await rig.client("Kim")).parting


@pytest.mark.parametrize(
    ("proxy", "host", "refusal"),
    [("127.0.0.1", FORWARDED, ""), ("127.0.0.1", "localhost", "ip_forward"), ("127.0.0.2", FORWARDED, "its proxy")],
    ids=["forwarded", "not forwarded", "elsewhere"],
)
@in_rig
async def test_forwarding_is_accepted_only_from_the_proxy(rig, proxy, host, refusal):
    await rig.serve(map=(ledge(),), proxy=(proxy,))
    client = await rig.client(host=host)
    assert refusal in client.parting and client.closed == bool(refusal)
    assert [packet.uuid[:8] for packet in client.all(login.LoginSuccess)] == ([] if refusal else ["abababab"])


def test_listening_beyond_loopback_needs_a_proxy_or_a_flag(tmp_path):
    settings = ServeSettings(game="sumo", host="0.0.0.0")
    for host in ("0.0.0.0", "", "::"):
        with pytest.raises(UserError, match="--trust-names"):
            Admission(replace(settings, host=host))
    (whitelist := tmp_path / "whitelist.json").write_text('[{"uuid": "x", "name": "Alex"}]')
    for more in ({"trust_names": True}, {"proxy": ("::1",)}, {"host": "localhost"}):
        Admission(replace(settings, **more))
    assert Admission(ServeSettings(game="sumo", allow_list=whitelist)).identify("alex", "") == login.offline_id("alex")


@pytest.mark.parametrize("lift", [-130, 400])
def test_a_map_outside_the_worlds_height_is_shifted_to_fit(lift):
    arena = flat()
    moved = replace(arena, origin=(-12, 20 + lift, -12), spawns=(((0.5, FLOOR + lift, 0.5),) * 2,), void_y=21.0 + lift)
    fit = fitted(moved)
    feet = fit.spawns[0][0][1]
    assert 0 < feet < 250 and (feet - fit.origin[1], feet - fit.void_y) == (44, 43) and fitted(arena) is arena
    with pytest.raises(UserError, match="300 blocks tall"):
        fitted(replace(arena, blocks=np.ones((1, 300, 1), np.uint16)))


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ([], "Name the game"),
        (["sumo", "--port", "BUSY"], "choose another --port"),
        (["--no-other-games", "sumo", "--max-players", "0"], "max_players is wrong"),
        (["sumo", "--proxy", "bungee"], "IP address"),
        (["sumo", "--agent", "exprt"], "Did you mean 'expert'"),
        (["sumo", "--knockback.horizontal", "9"], "from 0 to 4"),
        (["sumo", "--config", "wrong.toml"], "Did you mean 'port'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_gets_one_line(tmp_path, monkeypatch, capsys, words, advice):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wrong.toml").write_text("prot = 1")
    with socket.create_server(("127.0.0.1", 0)) as busy:
        words = [word.replace("BUSY", str(busy.getsockname()[1])) for word in words]
        assert main(["serve", "--port", "0", *words]) == 2
    assert advice in (error := capsys.readouterr().err) and error.count("\n") == 1


@in_rig
async def test_the_command_takes_trainings_config_and_a_kill_loses_no_announced_result(rig):
    (config := rig.path.with_name("server.toml")).write_text(
        'map = "dojo"\ncountdown = 0\nrecipe = "fast"\n[knockback]\nhorizontal = 2.0\n[agent]\nrepeat = 2\n'
    )
    flags = ["--port", "0", "--no-other-games", "--max-players", "1", "--agent", "idle", "--log-packets", "packets.log"]
    command = [sys.executable, "-m", "knockback", "serve", "sumo", "--config", config, "--results", rig.path, *flags]
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, cwd=config.parent, env=os.environ | {"PYTHONPATH": paths}
    ) as process:
        try:
            rig.port = int(process.stdout.readline().split(b":")[1].split()[0])
            rig.pause = 0.05
            client = await rig.client()
            await rig.until(lambda: client.chat[-1].startswith("Fight"))
            client.tell(to_server.Chat("/login hunter2"))
            client.move(y=-2.0, on_ground=False)
            await lose(rig, client)
        finally:
            process.kill()
    assert [(result.map, result.winner, result.forfeit) for result in rig.results("serve")] == [
        ("dojo", "agent", False)
    ]
    log = config.with_name("packets.log").read_text()
    assert "Alex got Move(" in log and "Alex got Chat(...)" in log and "got Chat(text" not in log
