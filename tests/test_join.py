import asyncio
import json
import logging
import random
import socket
import struct
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from live_rig import Peer, in_rig, packets_in
from rig import FLOOR, Rig, facing, flat

from knockback.cli.main import main
from knockback.engine.action import ATTACK, USE, Action
from knockback.engine.blocks import block
from knockback.engine.world import Cell
from knockback.envs.options import find_map
from knockback.errors import UserError
from knockback.evaluation.recordings.files import load_recording
from knockback.games.registry import find_game
from knockback.live.client import squad as squad_module
from knockback.live.client.script import Cue, Script
from knockback.live.client.settings import JoinSettings
from knockback.live.protocol import entities, login, to_client, to_server
from knockback.live.protocol.chat import message
from knockback.live.protocol.fields import NOTHING, BreachError, Reader, Stack, varint
from knockback.live.server.grounds import encoded_columns

MOVEMENT = to_server.Stay | to_server.Move | to_server.Look | to_server.MoveLook
DANCE = 100  # ticks


class Dancer:
    """A policy that keeps what it sees, and plays the same fixed moves whatever that is."""

    obs, seen, moves = "state", {}, staticmethod(lambda tick: {})

    def __init__(self, game):
        self.names = [name for name in Action._fields if name != "slot" or game != "sumo"]
        self.tick = 0

    def act(self, observations, first):
        self.tick = 0 if first[0] else self.tick + 1
        Dancer.seen[self.tick] = observations[0].copy()
        return {name: np.full(len(first), Dancer.moves(self.tick).get(name, 0)) for name in self.names}


def scuffle(tick):
    return {"forward": int(tick % 25 < 9), "sprint": 1, "click": ATTACK * (tick % 3 == 0), "jump": int(tick == 30)}


def handiwork(tick):
    """Block, place a block and dig it up, shoot, cast, and eat."""
    phases = [(3, 0, USE), (4, 3, 0), (5, 3, USE), (7, 2, 0), (12, 2, ATTACK), (13, 1, 0), (20, 1, USE), (22, 1, 0)]
    phases += [(23, 4, USE), (30, 4, 0), (DANCE, 5, USE)]
    slot, click = next(((slot, click) for end, slot, click in phases if tick < end), (0, 0))
    return {"slot": slot, "click": click, "pitch": {3: 50, 12: -60}.get(tick, 0), "yaw": {3: 70, 12: -70}.get(tick, 0)}


@pytest.mark.parametrize(
    ("game", "obs", "moves"), [("sumo", "state", scuffle), ("sumo", "pixels", scuffle), ("bridge", "state", handiwork)]
)
@in_rig
async def test_through_both_ends_an_agent_sees_what_it_sees_in_the_simulator(rig, monkeypatch, game, obs, moves):
    """Tick for tick, once both games have the same random stream, skins, and order of their two clients."""
    hotbar = ("iron_sword", "bow", "diamond_pickaxe", "blocks*64", "fishing_rod", "golden_apple*8")
    arena, kit = facing(3), {"goal_guard": 0, "hotbar": hotbar} if game == "bridge" else {}
    for name, value in {"obs": obs, "seen": {}, "moves": staticmethod(moves)}.items():
        monkeypatch.setattr(Dancer, name, value)
    server = await rig.serve(game, map=(arena,), ping=(0.0,), kit=kit, countdown=1)
    seat = rig.join(game, map=(arena,), agent="test_join:Dancer", kit=kit).bots[0].seat
    await rig.until(lambda: server.guests and server.guests["knockbackbot"].bout)
    duel = server.halls[game].simulation.tables.duels[0]
    duel["chance"], duel["seats"][1]["link"]["phase"] = 1, 0.0
    await rig.until(lambda: DANCE in Dancer.seen)

    alone = Rig(game, arena, kit=kit)
    while alone.player()["side"] != duel["seats"][0]["player"]["side"]:
        alone.simulation.restart()
    for name in ("skin", "scenery"):
        alone.view()[name] = seat.view[name]
    alone.view()["other"]["skin"] = seat.view["other"]["skin"]
    alone.duel["chance"], alone.duel["seats"][1]["link"]["phase"] = 1, 0.0
    alone.step()
    fields, differences = np.array(alone.simulation.game.state_fields), []
    for tick in range(DANCE):
        if obs == "pixels":
            differences += [(tick, "frame")] * bool(abs(alone.frame() - Dancer.seen[tick]).mean() > 0.5)
        else:
            apart = abs(alone.simulation.states[0, 0] - Dancer.seen[tick]) > 0.02
            differences += [(tick, str(name)) for name in fields[apart] if name != "ping"]
        alone.step(moves(tick))
    assert not differences
    assert duel["seats"][1]["player"]["told"]["z"] == pytest.approx(alone.player(1)["told"]["z"], abs=16)
    if kit:
        assert duel["seats"][0]["player"]["gear"]["inventory"] == alone.life()["inventory"]
        assert alone.life()["inventory"]["counts"][[3, 5]].tolist() == [63, 6]


@pytest.mark.parametrize(("game", "name"), [("sumo", "temple"), ("classic", "village"), ("bridge", "harvest")])
@in_rig
async def test_bots_side_by_side_find_the_map_and_win_on_our_own_server(rig, game, name):
    await rig.serve(game, map=(name,), countdown=1)
    rig.join(game, names=("One", "Two"), duels=2 if game == "sumo" else 1)
    await rig.until(rig.staying.done, 6000, pause=0)
    ours, theirs = rig.results("join"), rig.results("serve")
    assert {(result.map, result.winner, result.player) for result in ours} == {(name, "agent", "Knockback_BOT")}
    assert [result.winner for result in theirs] == ["player"] * len(ours) and len(ours) == 2 * rig.squad.settings.duels


@in_rig
async def test_both_ends_record_a_game_and_the_server_works_out_the_players_keys(rig):
    await rig.serve(map=("dojo",), agent="novice", ping=(0.0,), countdown=1)
    rig.archive.recordings = rig.path.parent
    rig.join(map=("dojo",), duels=1)
    await rig.until(rig.staying.done, 3000, pause=0)
    rig.archive._packer.submit(int).result()
    own, seen = (load_recording(Path(rig.results(via)[0].recording)) for via in ("join", "serve"))
    assert (list(own.tracks), list(seen.tracks)) == ([0], [0, 1]) and seen.description.names[0] == "KnockbackBot"
    ticks = min(own.description.ticks, seen.description.ticks - 1)  # the bot's own begins after an idle tick
    for name in ("forward", "left", "yaw", "pitch"):
        true, guessed = own.tracks[0].actions[name][:ticks], seen.tracks[0].actions[name][1 : ticks + 1]
        assert np.isclose(true, guessed, atol=1e-3).mean() > 0.75, name


class Host(Peer):
    """A server that sends what a test tells it to."""

    def __init__(self, hosts, greeting):
        super().__init__()
        self.greeting = greeting
        hosts.append(self)
        self.keep([login.Handshake], Handshake=lambda _: self.keep([login.LoginStart], LoginStart=self.admit))

    def admit(self, start):
        if self.greeting:
            return self.tell(self.greeting)
        self.send(login.Compression(256))
        self.threshold = 256
        self.tell(login.LoginSuccess("", start.name), to_client.JoinGame(7, 0, 0, 1, 9, "flat", False))
        self.keep(packets_in(to_server))

    def show(self, arena, feet, **players):
        for data in encoded_columns(arena).values():
            self.send_framed(data, "")
        for entity, (name, place) in enumerate(players.items(), 20):
            self.send(to_client.PlayerList((0, [(login.offline_id(name), name, [], 0, 0, None)])))
            self.send(
                entities.SpawnPlayer(entity, login.offline_id(name), *(int(32 * at) for at in place), 0, 0, 0, {})
            )
        self.tell(to_client.Teleport(*feet, 0.0, 0.0))

    def say(self, text):
        self.tell(to_client.Chat(message(text)))

    @property
    def typed(self):
        return [packet.text for packet in self.all(to_server.Chat)]


async def hosted(rig, game="sumo", greetings=(), **settings):
    """The first connection, and the list of all. Each of `greetings` answers one login in place of a welcome."""
    hosts, greetings = [], list(greetings)
    listen = asyncio.get_running_loop().create_server
    rig.listener = await listen(lambda: Host(hosts, greetings.pop(0) if greetings else None), "127.0.0.1", 0)
    rig.join(game, rig.listener.sockets[0].getsockname()[1], **settings)
    await rig.until(lambda: hosts and hosts[0].all(login.LoginStart))
    return hosts[0], hosts


@in_rig
async def test_the_bot_waits_idle_and_then_fights_only_its_opponent_in_the_real_clients_order(rig):
    host, _ = await hosted(rig)
    host.show(flat(), (0.5, FLOOR + 2, 0.5), Near=(0.5, FLOOR, 2.5), Rival=(6.5, FLOOR, 6.5))
    host.say("<Near> Fight Near!")
    host.tell(to_client.Chat(json.dumps({"translate": "chat.type.emote", "with": ["Fight", "Near!"]}), 0))
    await rig.tick(40)
    idle = [packet for packet in host.got[2:] if not isinstance(packet, to_server.Preferences | to_server.Custom)]
    assert idle[0] == to_server.MoveLook(0.5, FLOOR + 2, 0.5, 0.0, 0.0, False)
    assert all(isinstance(packet, to_server.Stay | to_server.Move) for packet in idle[1:])
    assert host.all(to_server.Move)[-1] == to_server.Move(0.5, FLOOR, 0.5, True)

    host.say("Fight Rival!")
    host.got.clear()
    await rig.tick(80)
    assert {packet.entity for packet in host.all(to_server.UseEntity)} == {21}
    assert len(host.all(MOVEMENT)) in (79, 80)
    order, feet = [to_server.Swing, to_server.UseEntity, to_server.Stance], (0.5, 0.5)
    for moving, packets in groupby(host.got, lambda packet: isinstance(packet, MOVEMENT)):
        if moving:
            feet = next(((p.x, p.z) for p in reversed(list(packets)) if hasattr(p, "x")), feet)
            continue
        kinds = [type(packet) for packet in packets]
        assert kinds == [kind for kind in order if kind in kinds]
        gaps = np.maximum(abs(np.subtract(feet, 6.5)) - 0.4, 0)
        assert to_server.UseEntity not in kinds or (kinds[0] is to_server.Swing and np.hypot(*gaps) <= 3.03)

    host.say("You won")
    await rig.tick(20)
    assert isinstance(host.got[-1], to_server.Stay) and [r.player for r in rig.results("join")] == ["Rival"]


@in_rig
async def test_the_bot_follows_relative_teleports_block_changes_knockback_and_pings(rig):
    host, _ = await hosted(rig)
    host.show(flat(), (0.5, FLOOR, 0.5))
    await rig.tick(10)
    # These two are bytes of our own making, so as not to lean on the encoder.
    raw = [b"\x08" + struct.pack(">dddffb", 3.0, 0.0, 20.5, 10.0, 5.0, 0b01011)]
    raw += [b"\x22" + struct.pack(">ii", 0, 1) + b"\x01" + bytes([3 << 4 | 4, FLOOR]) + varint(block("stone_slab"))]
    host.transport.write(b"".join(varint(len(body) + 1) + b"\0" + body for body in raw))
    host.tell(
        to_client.Teleport(0.0, 1.0, 0.0, 0.0, 0.0, 0b11111), to_client.KeepAlive(-5), to_client.Confirm(0, 9, False)
    )
    await rig.tick(15)
    assert host.all(to_server.MoveLook)[-2] == to_server.MoveLook(3.5, FLOOR, 20.5, 10.0, 5.0, False)
    assert rig.squad.bots[0].seat.feet == pytest.approx((3.5, FLOOR + 0.5, 20.5))
    assert host.all(to_server.KeepAlive | to_server.Confirm) == [to_server.KeepAlive(-5), to_server.Confirm(0, 9, True)]
    host.tell(entities.Velocity(7, (0, 0, 4000)), to_client.Explosion((0.0, 0.0, 0.0), 1.0, [], (0.0, 0.0, 0.25)))
    await rig.tick(2)
    assert next(p.z for p in host.all(to_server.Move) if p.z > 20.5) == pytest.approx(21.25)
    host.tell(to_client.Health(0.0, 20, 0.0))
    await rig.tick()
    assert host.all(to_server.Respawn)


@in_rig
async def test_a_pasted_bridge_is_found_and_items_are_found_by_their_type(rig, monkeypatch):
    monkeypatch.setattr(
        Dancer, "moves", staticmethod(lambda tick: {"slot": 3, "pitch": 50 * (tick == 0), "click": USE * (tick == 9)})
    )
    arena, offset = find_map(find_game("bridge"), "fjord"), (1003, -20, -517)
    pasted = replace(arena, origin=tuple(np.add(arena.origin, offset).tolist()))
    host, _ = await hosted(rig, "bridge", map=("orchard", "fjord"), agent="test_join:Dancer", kit={"goal_guard": 0})
    feet = np.add(arena.spawns[0][1], offset)
    host.show(pasted, (feet[0], feet[1] + 4, feet[2]))  # as from a cage
    clay, slots = Stack(159, 10, 14), [NOTHING] * 45
    slots[36], slots[40], slots[43], slots[20] = Stack(345), clay, Stack(276), Stack(262, 3)
    host.tell(to_client.Window(0, slots))
    await rig.tick(20)
    host.say("Fight Rival!")
    await rig.tick(14)
    seat = rig.squad.bots[0].seat
    assert (seat.arena.name, seat.placement.offset, seat.view["side"]) == ("fjord", offset, 1)
    assert seat.to_server(seat.view["other"]["position"].item()) == pytest.approx(np.add(arena.spawns[0][0], offset))
    inventory = seat.view["gear"]["status"]["inventory"]
    assert inventory["counts"].tolist() == [1, 0, 0, 10, 0, 0, 0, 0, 0] and inventory["arrows"] == 3
    assert host.all(to_server.Hold) == [to_server.Hold(7), to_server.Hold(4)]
    (use,) = host.all(to_server.Use)
    assert (use.cell, use.face, use.held) == (Cell(*map(int, np.floor(np.add(feet, (0, -1, 1.36))))), 1, clay)


@in_rig
async def test_the_map_is_matched_only_when_the_columns_round_the_bot_have_come(rig):
    arena = find_map(find_game("sumo"), "temple")
    host, _ = await hosted(rig)
    feet, columns = arena.spawns[0][0], encoded_columns(arena)
    host.send_framed(columns.pop((int(feet[0] // 16), int(feet[2] // 16))), "")
    host.tell(to_client.Teleport(*feet, 0.0, 0.0))
    await rig.tick(5)
    for data in columns.values():
        host.send_framed(data, "")
    host.flush()
    await rig.tick(5)
    assert rig.squad.bots[0].seat.arena.name == "temple"


@in_rig
async def test_a_duel_may_outlast_the_games_time_limit_but_not_its_opponent(rig):
    host, _ = await hosted(rig, agent="idle")
    rig.archive.recordings = rig.path.parent
    host.show(flat(), (0.5, FLOOR, 0.5), Rival=(6.5, FLOOR, 6.5))
    host.say("Fight Rival!")
    await rig.tick(5)
    simulation, bot = rig.squad.simulation, rig.squad.bots[0]
    bot.seat.view["tick"] = simulation.game.ticks
    await rig.tick(250)
    assert simulation.state_records["time"][0, 0] == 1.0
    host.say("You won")
    await rig.tick(2)
    (result,) = rig.results("join")
    rig.archive._packer.submit(int).result()
    assert result.seconds > 130 and load_recording(Path(result.recording)).description.ticks < 5

    host.say("Fight Rival!")
    await rig.tick(2)
    assert bot.session.pilot.opponent
    host.tell(entities.Destroy([20]), to_client.PlayerList((to_client.REMOVE_PLAYER, [(login.offline_id("Rival"),)])))
    await rig.tick(250)
    assert not bot.session.pilot.opponent and not host.closed


@in_rig
async def test_no_packet_of_a_bridge_server_crashes_the_bot(rig):
    """Each is random bytes that happen to decode, mostly about the bot and its opponent."""
    host, _ = await hosted(rig, "bridge", map=(flat(),))
    chance, sent = random.Random(0), set()
    kinds = set(packets_in(to_client, entities)) - {to_client.Kick, to_client.Compression, to_client.JoinGame}
    kinds -= {to_client.Teleport, to_client.Title, to_client.Column, to_client.Columns}  # the bot leaves over these
    for _ in range(8):
        host.show(flat(), (0.5, FLOOR, 0.5), Rival=(0.5, FLOOR, 6.5))
        host.say("Fight Rival!")
        await rig.tick(5)
        for kind in sorted(kinds, key=lambda kind: kind.id) * 12:
            reader = Reader(bytes(chance.choices((0, 0, 0, 1, 2, 7, 20, 60, 102, 127, 255), k=60)))
            with suppress(BreachError):
                packet = kind(*[codec.read(reader) for codec in kind.codecs])
                if hasattr(packet, "entity"):
                    packet.entity = chance.choice((7, 20, 30))
                host.tell(packet)
                sent.add(kind)
                await rig.tick(chance.random() < 0.1)
    assert len(sent) > 25 and not host.closed and rig.squad.bots[0].seat.view["tick"] > 50


@in_rig
async def test_the_bot_logs_in_queues_and_accepts_and_its_password_reaches_no_log(rig, monkeypatch, caplog):
    monkeypatch.setenv("KNOCKBACK_PASSWORD", 's3"cr\\et')
    caplog.set_level(logging.DEBUG, "knockback")
    commands = {
        "login": ("/login {password}", "/pin 80413"),
        "queue": ("/queue sumo",),
        "accept": ("/accept {opponent}",),
    }
    host, _ = await hosted(rig, invite=r"(?P<opponent>\S+) challenges {name}", start="Go!", **commands)
    host.show(flat(), (0.5, FLOOR, 0.5), Near=(0.5, FLOOR, 2.5), Rival=(6.5, FLOOR, 6.5))
    for line in (
        "Rival challenges KnockbackBot",
        "x;/op challenges KnockbackBot",
        "Near: Near challenges KnockbackBot",
    ):
        host.say(line)
    await rig.tick(110)
    host.say("Go!")
    await rig.tick(3)
    host.say("You lost")
    await rig.tick(30)
    assert host.typed == ['/login s3"cr\\et', "/pin 80413", "/queue sumo", "/accept Rival", "/queue sumo"]
    assert [(result.player, result.winner) for result in rig.results("join")] == [("Rival", "player")]
    host.say(f"Unknown command {host.typed[0]}")
    host.tell(to_client.Kick(message(f"Wrong: {host.typed[0]} {host.typed[1]}")))
    await rig.tick(2)
    ours = "\n".join(line for line in caplog.messages if line.startswith("KnockbackBot"))
    assert "Wrong: /login *** /pin ***" in ours and "s3" not in ours and "80413" not in ours


def test_a_password_is_masked_as_gson_spells_it():
    script = Script(JoinSettings(game="sumo", address="localhost", login=("/login a=b&c<é'>",)), "Bot")
    echo = to_client.Chat(r'{"text":"Wrong: a\u003db\u0026c\u003cé\u0027\u003e"}')
    assert '"Wrong: ***"' in script.redacted(str(echo))


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("§aDuel with §cSam §ahas begun", [Cue("start", "Sam")]),
        ("-----\n   Winner: Sam\n-----", [Cue("end", "Sam")]),
        ("[VIP] Eve: Duel with Eve has begun", []),
        ("Eve » Winner: Eve", []),
        ("[Eve -> me] Winner: Eve", []),
        ("<Stranger> Duel with Eve has begun", []),
        ("* Eve Duel with Eve has begun", []),
    ],
)
def test_only_the_servers_own_messages_count(text, cues):
    patterns = {"start": r".*with (?P<opponent>\w+) has begun", "end": r".*Winner: (?P<winner>\w+)"}
    script = Script(JoinSettings(game="sumo", address="localhost", **patterns), "Bot")
    assert script.cues({"text": text}, {"sam", "eve"}) == cues
    assert not script.cues({"text": "Winner: Sam"}, {"winner"})  # a player of that name has said "Sam"


@pytest.mark.parametrize(
    ("last", "advice"),
    [
        (login.Refusal('"You are banned from this server!"'), "will not come back"),
        (login.Refusal('{"translate":"multiplayer.disconnect.banned.reason","with":["Griefing"]}'), "back: Griefing"),
        (login.Refusal('{"translate":"multiplayer.disconnect.banned_ip.reason","with":["Spam"]}'), "back: Spam"),
        (login.Refusal('{"text": "Outdated client! Please use 1.21"}'), "1.8 server"),
        (login.EncryptionRequest(b"key"), "online-mode=false"),
    ],
    ids=["ban", "translated ban", "translated ban of an address", "version", "online mode"],
)
@in_rig
async def test_the_bot_comes_back_ever_later_but_not_when_that_is_of_no_use(rig, caplog, last, advice):
    greetings = [login.Refusal('"Full"'), to_client.Health(1.0, 1, 1.0), login.Refusal('"Restarting"'), last]
    _, hosts = await hosted(rig, greetings=greetings, tick_seconds=1e-4)
    with pytest.raises(UserError, match=advice):
        await asyncio.wait_for(rig.staying, 30)
    assert len(hosts) == 4 and [line.split()[-2] for line in caplog.messages] == ["2", "4", "8"]


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["sumo"], "Name the address and the game"),
        (["localhost:x", "sumo"], "HOST:PORT"),
        (["CLOSED", "sumo"], "Nothing answers"),
        (["CLOSED", "sumo", "--name", "no spaces"], "1 to 16"),
        (["CLOSED", "sumo", "--start", "("], "not a regular expression"),
        (["CLOSED", "sumo", "--login", "/login {password}"], "KNOCKBACK_PASSWORD"),
        (["CLOSED", "sumo", "--queue", "hello"], "begins with /"),
        (["CLOSED", "classic", "--kit.armour", "paper"], "Unknown armour"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_gets_one_line(tmp_path, monkeypatch, capsys, words, advice):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KNOCKBACK_PASSWORD", raising=False)
    monkeypatch.setattr(squad_module, "FIRST_WAIT", 0.0)
    with socket.socket() as closed:  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        assert main(["join", *(word.replace("CLOSED", f"127.0.0.1:{closed.getsockname()[1]}") for word in words)]) == 2
    assert advice in capsys.readouterr().err.splitlines()[-1]
