import asyncio
import io

import numpy as np
import pytest
from aiohttp import WSCloseCode, WSMsgType, WSServerHandshakeError
from aiohttp.test_utils import TestClient, TestServer
from browsing import CHROMIUM, frames_shown, opened, served, wait_for
from PIL import Image

from knockback.engine.blocks import block
from knockback.envs.options import Options
from knockback.envs.snapshots import snapshot_of
from knockback.evaluation.recordings.files import load_recording
from knockback.games.registry import find_game
from knockback.live.browser.bout import Bout
from knockback.live.browser.lobby import Lobby
from knockback.live.browser.server import REPLACED, make_app
from knockback.live.levels import Ladder
from knockback.live.records.archive import Archive
from knockback.live.records.results import read_results
from knockback.maps.arena import Arena
from knockback.maps.files import save_map

SIZE = (160, 90)
FLOOR = {
    "origin": (0, 63, 0),
    "spawns": (((20.5, 64.0, 20.5), (20.5, 64.0, 40.5)),),
    "void_y": 50.0,
    "goals": ((20.5, 64.0, 2.5), (20.5, 64.0, 58.5)),
}


def cells():
    """Two cells with windows face to face and open backs: one hit wins, however late the keys come."""
    blocks = np.zeros((3, 6, 5), np.uint16)
    blocks[:, :, 1:4] = block("stone")
    blocks[1, 1:5, 1] = blocks[1, 1:5, 3] = blocks[1, 2:5, 2] = 0
    blocks[1, 3, 2] = block("stone")
    return Arena("<i>cells</i>", blocks, (0, 63, 0), (((1.5, 64.0, 1.5), (1.5, 64.0, 3.5)),), 60.0)


@pytest.mark.skipif(not CHROMIUM, reason="no Chromium was found on the PATH")
def test_a_duel_is_won_in_chromium_with_real_keys_and_mouse(tmp_path):
    save_map(tmp_path / "cells.map", cells(), "sumo")
    words = ["--map", tmp_path / "cells.map", "--results", tmp_path / "r.sqlite", "--record", tmp_path / "games"]
    with served("sumo", "--vs", "idle", "--name", "<b>Al</b>", *words) as address, opened(address, 640, 360) as page:
        assert page.inner_text("#player") == "<b>Al</b>"
        assert page.inner_text("#place") == "Sumo on <i>cells</i>"
        page.mouse.move(320, 180)
        page.press("#play", "Enter")
        wait_for(page, "playing")
        page.mouse.move(320, 180)
        for key in ("w", "a", "d", "w"):
            page.keyboard.press(key, delay=120)
        page.mouse.move(340, 190, steps=4)
        while page.get_attribute("body", "data-phase") == "playing":
            page.mouse.down()
            page.mouse.up()
            page.wait_for_timeout(150)
        assert (page.inner_text("#headline"), page.inner_text("#score")) == ("Victory!", "1 : 0")
        (result,) = read_results(tmp_path / "r.sqlite")
        assert page.evaluate("[picture.width, picture.height]") == [640, 360]
        assert frames_shown(page) > 5
        assert np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("L"))[200:300].std() > 5

        page.keyboard.press("r")
        wait_for(page, "countdown", "playing")
        assert page.inner_text("#score") == "1 : 0"

    assert (result.via, result.player, result.agent, result.winner) == ("play", "<b>Al</b>", "idle", "player")
    actions = load_recording(tmp_path / result.recording).tracks[0].actions
    assert actions["forward"].max() == actions["click"].max() == actions["sprint"].min() == 1
    assert (actions["yaw"].sum(), actions["pitch"].sum()) == pytest.approx((20 * 0.15, 10 * 0.15), abs=0.01)


def talk(tmp_path, conversation):
    async def run():
        with Archive(tmp_path / "r.sqlite") as archive:
            lobby = Lobby(Ladder(find_game("sumo"), "idle"), Options(threads=1), "Al", archive, 0)
            async with TestClient(TestServer(make_app(lobby, "127.0.0.1"))) as client:
                await conversation(client)

    asyncio.run(run())


async def connect(client):
    socket = await client.ws_connect("/play", origin=str(client.make_url("").origin()))
    return socket, await socket.receive_json()


async def until_closed(socket):
    return [message.data async for message in socket if message.type == WSMsgType.TEXT], socket.close_code


def test_other_sites_pages_cannot_drive_it(tmp_path):
    async def conversation(client):
        rebound = f"evil.example:{client.port}"
        for headers in (
            {},
            {"Origin": "null"},
            {"Origin": "https://evil.example"},
            {"Origin": f"http://127.0.0.1:{client.port + 1}"},
            {"Origin": f"http://{rebound}", "Host": rebound},
            {"Origin": "http://localhost.evil.example", "Host": "localhost.evil.example"},
        ):
            with pytest.raises(WSServerHandshakeError, match="403"):
                await client.ws_connect("/play", headers=headers)
        assert (await client.get("/", headers={"Host": rebound})).status == 403
        page = await client.get("/", headers={"Host": f"localhost:{client.port}"})
        assert page.status == 200
        assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]

    talk(tmp_path, conversation)


def test_a_wrong_message_closes_only_its_page_and_a_newer_page_takes_over(tmp_path):
    async def conversation(client):
        for wrong in ("{", '{"type":"draw","width":99999,"height":360}', '{"type":"turn","yaw":1e999,"pitch":0}'):
            socket, _ = await connect(client)
            await socket.send_str(wrong)
            assert (await until_closed(socket))[1] == WSCloseCode.POLICY_VIOLATION
        socket, _ = await connect(client)
        await socket.send_json({"type": "choice", "game": "os:system", "map": "", "level": ""})
        assert "Unknown game" in (await until_closed(socket))[0][-1]

        older, _ = await connect(client)
        (_, code), (socket, menu) = await asyncio.gather(until_closed(older), connect(client))
        assert code == REPLACED
        await socket.send_json({"type": "choice", "game": "sumo", "map": menu["maps"][2], "level": "os:system"})
        while (answer := await socket.receive_json())["type"] != "menu":
            pass
        assert (answer["map"], answer["opponent"]) == (menu["maps"][2], "idle")

    talk(tmp_path, conversation)
    assert not read_results(tmp_path / "r.sqlite")


def begun(name, **options):
    game = find_game(name)
    level = Ladder(game, "idle").level("idle")
    bout = Bout(game, Options(**{"maps": next(iter(game.maps))} | options), level, "Al", 0, False)
    while bout.phase != "playing":
        bout.tick()
    return bout


def advance(bout, ticks, component="click"):
    """The person's actions in those ticks."""
    plane, actions = bout.simulation.controls.planes[component], []
    for _ in range(ticks):
        bout.tick()
        actions.append(int(bout.simulation.actions[plane, 0]))
    return actions


def test_the_view_turns_at_once_and_glides_between_ticks_without_touching_the_game():
    bout = begun("sumo")
    before = bout.picture(SIZE, 1.0)
    bout.turn(25.0, 500.0)
    bout.turn(0.0, -80.0)
    state = snapshot_of(bout.simulation)["duels"]
    turned = bout.picture(SIZE, 0.3)
    assert (snapshot_of(bout.simulation)["duels"] == state).all()
    bout.tick()
    assert (turned != before).mean() > 0.5
    assert (turned != bout.picture(SIZE, 1.0)).mean() < 0.001
    assert bout.simulation.tables.duels["seats"]["client"]["body"]["pitch"][0, 0] == 10

    bout.person.press("forward", True)
    advance(bout, 5)
    last = bout.picture(SIZE, 1.0)
    bout.tick()
    changes = [np.abs(bout.picture(SIZE, share) - last.astype(int)).mean() for share in (0.0, 0.3, 1.0)]
    assert changes[0] < 0.01 < changes[1] < changes[2]


def test_a_held_button_clicks_once_and_no_quick_click_or_tap_is_lost():
    bout = begun("sumo")
    bout.person.press("attack", True)
    assert advance(bout, 3) == [1, 0, 0]
    for down in (False, True, False, True, False):
        bout.person.press("attack", down)
    assert advance(bout, 3) == [1, 1, 0]
    bout.person.press("jump", True)
    bout.person.press("jump", False)
    assert advance(bout, 2, "jump") == [1, 0]
    assert bout.result().forfeit


def test_sneaking_keeps_the_person_on_the_platform():
    bout = begun("sumo")
    bout.person.press("sneak", True)
    bout.person.press("back", True)
    advance(bout, 100)
    assert bout.winner is None
    bout.person.press("sneak", False)
    advance(bout, 30)
    assert bout.winner == "agent"


def test_in_bridge_the_person_places_a_block_and_digs_it_by_holding():
    bout = begun("bridge", maps=Arena("floor", np.full((40, 1, 60), block("stone"), np.uint16), **FLOOR))
    bout.turn(0.0, 35.0)
    bout.person.select(2, 1)
    bout.tick()
    bout.person.press("use", True)
    bout.person.press("use", False)
    advance(bout, 5)
    assert bout.status([0, 0]).counts == [-1, 1, -1, 63, 64, 8]
    blocks = np.count_nonzero(bout.simulation.tables.atlas.sections["states"])
    bout.person.select(2, 0)
    bout.person.press("attack", True)
    assert advance(bout, 12) == [1] * 12
    assert np.count_nonzero(bout.simulation.tables.atlas.sections["states"]) == blocks - 1
    bout.turn(0.0, -60.0)
    assert advance(bout, 2) == [0, 0]
