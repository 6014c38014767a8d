"""`knockback map`, the map files that it writes, and emblems."""

import json
from dataclasses import fields, replace

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st
from map_writers import REAL, chunks, random_blocks, schematic, write_schematic, write_world
from PIL import Image

from knockback.cli import map as command
from knockback.engine.blocks import AIR, block
from knockback.errors import UserError
from knockback.evaluation.map_picture import SEAT_COLOURS
from knockback.games.sumo.game import GAME as SUMO
from knockback.maps.arena import Arena, EmblemSpot, Sky
from knockback.maps.box import Box
from knockback.maps.emblem_files import load_emblems
from knockback.maps.files import game_of_map, load_map, save_map
from knockback.maps.importing.sources import read_source

STONE = block("stone")
GAMES = {"sumo": SUMO, "wide": replace(SUMO, spawn_gap=70.0), "goals": replace(SUMO, goals=2)}
ARENA = Arena("a", random_blocks((4, 5, 6)), (-2, 60, 7), (((0.5, 61.0, 8.5), (1.5, 61.0, 12.5)),), 50.0)
real = pytest.mark.skipif(not REAL.is_dir(), reason="the sample worlds are absent")


@pytest.fixture
def run_import(tmp_path, capsys, monkeypatch):
    """Run `map import` on a path or on blocks, and return what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(command, "find_game", GAMES.get)

    def run(source, flags=""):
        if isinstance(source, np.ndarray):
            source = write_schematic(tmp_path / "arena.schematic", schematic("mcedit", source))
        command.run(["import", str(source), "--json", *flags.split()])
        return json.loads(capsys.readouterr().out)

    return run


def yard():
    """A floor with a pillar at x = 2, a hole at x = 4 and a slab at x = 6."""
    blocks = np.zeros((12, 4, 5), np.uint16)
    blocks[:, 0], blocks[2, :, 2], blocks[4, 0, 2], blocks[6, 1, 2] = STONE, STONE, AIR, block("stone_slab")
    return blocks


def test_a_map_keeps_world_coordinates(run_import, tmp_path):
    world = write_world(tmp_path / "world", chunks("1.8", yard(), (-100, 40, 200)))
    places = "--spawn=-98.5,45,200.5 --spawn=-90.5,41,200.5 --goal=-100,40,201 --goal=-89,40,201 --void-y=35"
    report = run_import(world, f"--game goals --box=-89,40,204,-100,43,200 {places}")
    assert (report["size"], report["blocks"], report["substituted"], report["warnings"]) == ([12, 4, 5], 63, {}, [])
    arena = load_map(tmp_path / "world.map")
    assert (arena.origin, arena.void_y, game_of_map(tmp_path / "world.map")) == ((-100, 40, 200), 35, "goals")
    assert arena.spawns == (((-98.5, 45, 200.5), (-90.5, 41, 200.5)),)
    assert arena.goals == ((-99.5, 41, 201.5), (-88.5, 41, 201.5))
    assert np.array_equal(arena.blocks[:, :4], yard())
    assert len(arena.emblem_spots) == 4


@pytest.mark.parametrize(
    ("spawn", "doubt"),
    [
        ("2.5,1,2.5", "inside a wall"),
        ("3.2,1,2.5", "inside a wall"),
        ("6.5,1,2.5", "inside a wall"),
        ("4.5,1,2.5", "over nothing"),
        ("3.3,1,2.5", None),
        ("4.1,1,2.5", None),
        ("6.5,1.5,2.5", None),
        ("8.5,20,2.5", None),
    ],
)
def test_a_doubtful_spawn_is_pointed_out(run_import, spawn, doubt):
    warnings = run_import(yard(), f"--spawn={spawn} --spawn=10.5,1,2.5")["warnings"]
    assert [f"{spawn} is {doubt}" in warning for warning in warnings] == [True] * bool(doubt)


def test_a_goal_that_is_no_floor_is_pointed_out(run_import):
    flags = "--game goals --spawn=1,1,1 --spawn=9,1,1 --goal=4,0,2 --goal=2,0,2 --void-y=-5"
    assert ["not the floor of a pit" in warning for warning in run_import(yard(), flags)["warnings"]] == [True, True]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--spawn=1,1,1", "in pairs"),
        ("--spawn=1,1,1 --spawn=1,1,1", "both spawns"),
        ("--spawn=1,1,1 --spawn=99,1,1", "inside the box, 0,0,0 to 11,3,4"),
        ("--spawn=1,1,1 --spawn=9,1,1 --void-y=3", "in the void"),
        ("--spawn=1,1 --spawn=9,1,1", "3 numbers"),
        ("--spawn=nan,1,1 --spawn=9,1,1", "3 numbers"),
        ("--void-y=nan", "a height"),
        ("--void-y=30", "no floor"),
        ("--box=1,2,3", "6 numbers"),
        ("--box=50,0,0,60,9,9", "spans 0,0,0 to 11,3,4"),
        ("--goal=1,0,1", "no --goal"),
        ("--game goals", "2 --goal"),
        ("--game goals --goal=1,0,1 --goal=9,0,1 --spawn=1,1,1 --spawn=9,1,1", "--void-y"),
        ("--out arena.schematic --overwrite", "only read"),
    ],
)
def test_wrong_flags_are_refused_and_nothing_is_written(run_import, tmp_path, flags, cause):
    with pytest.raises(UserError, match=cause):
        run_import(yard(), flags)
    assert [path.name for path in tmp_path.iterdir()] == ["arena.schematic"]


def test_an_output_is_not_overwritten_unasked(run_import):
    assert [run_import(yard())["out"] for _ in range(2)] == ["arena.map", "arena-2.map"]
    with pytest.raises(UserError, match="exists"):
        run_import(yard(), "--out arena.map")
    run_import(yard(), "--out arena.map --overwrite")


@pytest.mark.parametrize("name", SUMO.maps)
def test_sumo_spawns_are_found_on_the_platform_and_not_in_the_scenery(run_import, name):
    arena = SUMO.maps[name]()
    report = run_import(arena.blocks, "--origin={},{},{}".format(*arena.origin))
    one, other = np.array(report["spawns"][0])
    assert ((one + other) / 2).tolist() == [0.5, 64, 0.5]
    assert 9 <= np.linalg.norm(one - other) <= 12
    assert (report["void_y"], report["warnings"]) == (64 - 4, [])


def test_spawns_are_found_under_a_barrier_roof_and_the_void_under_the_lowest_ground(run_import):
    blocks = np.zeros((90, 20, 90), np.uint16)
    blocks[:, -1] = block("barrier")
    for z in range(90):
        blocks[:, : min(z + 1, 9), z] = STONE
    report = run_import(blocks, "--game wide")
    one, other = np.array(report["spawns"][0])
    assert (one[1], other[1], report["void_y"]) == (9, 9, -3)
    assert np.linalg.norm(one - other) == pytest.approx(70, abs=1)


def test_list_names_the_built_in_maps(capsys):
    command.run(["list", "--json"])
    assert json.loads(capsys.readouterr().out)["sumo"] == list(SUMO.maps)


def test_show_marks_each_spawn_in_the_plan_and_in_the_view_from_the_other(run_import, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "BUILT_IN", ["sumo"])
    run_import(yard(), "--spawn=0.5,1,0.5 --spawn=11.5,1,0.5")
    command.run(["show", "arena.map"])
    pixels = np.array(Image.open(tmp_path / "arena.png"))
    blue, red = ((pixels == colour).all(axis=2) for colour in SEAT_COLOURS)
    assert [mark[:-400, :640].any() for mark in (blue, red)] == [True, False]
    assert [mark[-400:, 310:330].any() for mark in (blue, red)] == [False, True]
    with pytest.raises(UserError, match="Did you mean 'meadow'"):
        command.run(["show", "medow"])


def test_a_map_file_reads_back(tmp_path):
    arena = replace(ARENA, goals=ARENA.spawns[0], emblem_spots=(EmblemSpot((1, 2, 3), "x"),), sky=Sky((1, 2, 3)))
    save_map(tmp_path / "a.map", arena, "bridge")
    loaded = load_map(tmp_path / "a.map")
    assert np.array_equal(loaded.blocks, arena.blocks)
    assert all(getattr(loaded, f.name) == getattr(arena, f.name) for f in fields(Arena) if f.name != "blocks")


@pytest.mark.parametrize(
    "change",
    [
        {"blocks": np.full((4, 5, 6), 198 * 16)},
        {"blocks": np.zeros((4, 5))},
        {"blocks": np.zeros((2000, 5, 6))},
        {"origin": (2**40, 0, 0)},
        {"spawns": ()},
        {"spawns": ARENA.spawns * 9},
        {"spawns": (((np.nan, 61, 8), (1, 61, 8)),)},
        {"spawns": (((9, 61, 8), (1, 61, 8)),)},
        {"goals": ((0, 0, 0),)},
        {"void_y": np.inf},
        {"void_y": 70},
        {"emblem_spots": (EmblemSpot((0, 0, 0), "x"),) * 17},
        {"emblem_spots": (EmblemSpot((0, 0, 0), "y"),)},
        {"sky": Sky((0, 0, 999))},
    ],
)
def test_a_map_that_compiled_code_could_not_trust_is_refused(tmp_path, change):
    save_map(tmp_path / "a.map", replace(ARENA, **change), "sumo")
    with pytest.raises(UserError, match=r"a\.map"):
        load_map(tmp_path / "a.map")


@pytest.mark.parametrize(
    ("header", "cause"),
    [({"format": "knockback map", "version": "2"}, "Upgrade"), ({"format": "knockback agent"}, "not a Knockback map")],
)
def test_a_newer_or_other_file_is_refused(tmp_path, header, cause):
    safetensors.numpy.save_file({"blocks": ARENA.blocks}, tmp_path / "a.map", header)
    with pytest.raises(UserError, match=cause):
        load_map(tmp_path / "a.map")


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(at=st.integers(0, 600), patch=st.binary(max_size=2) | st.text("-0129e[],", min_size=1).map(str.encode))
def test_a_damaged_map_is_read_or_refused(tmp_path_factory, at, patch):
    path = tmp_path_factory.getbasetemp() / "damaged.map"
    save_map(path, ARENA, "sumo")
    data = path.read_bytes()
    path.write_bytes(data[:at] + (patch and patch + data[at + len(patch) :]))  # an empty patch cuts the file
    try:
        assert load_map(path).blocks.max() < 198 * 16
    except UserError as error:
        assert path.name in str(error)


@pytest.mark.parametrize("thin", [0, 1, 2])
def test_an_emblem_is_trimmed_and_turned_thin_along_z(tmp_path, thin):
    picture = random_blocks((3, 14, 1)) | STONE
    lying = {0: picture.transpose(2, 1, 0)[:, :, ::-1], 1: picture.transpose(0, 2, 1)[:, :, ::-1], 2: picture}[thin]
    write_schematic(tmp_path / "a.schematic", schematic("mcedit", np.pad(lying, 3)))
    (tmp_path / "notes.txt").touch()
    (emblem,) = load_emblems(tmp_path)
    assert np.array_equal(emblem, picture)


def test_an_emblem_a_little_too_large_is_shrunk_and_keeps_its_edges(tmp_path):
    picture = random_blocks((16, 15, 1)) | STONE
    write_schematic(tmp_path / "a.schematic", schematic("mcedit", picture))
    (emblem,) = load_emblems(tmp_path)
    assert emblem.shape == (14, 14, 1)
    assert np.array_equal(emblem[::13, ::13], picture[::15, ::14])


def test_wrong_emblems_are_refused(tmp_path):
    with pytest.raises(UserError, match=r"has 0 \.schematic"):
        load_emblems(tmp_path)
    write_schematic(tmp_path / "big.schem", schematic(2, np.full((17, 3, 1), STONE)))
    with pytest.raises(UserError, match=r"big\.schem is 17 x 3 x 1"):
        load_emblems(tmp_path)


@real
def test_the_real_bridge_maps_have_the_listed_blocks_and_raise_no_doubts(run_import):
    rows = [line.split(" | ") for line in (REAL / "README.md").read_text().splitlines() if line.count("|") == 7]
    assert len(rows[2:]) == 4
    for _, box, count, spawns, goals, void_y in rows[2:]:
        places = f"--spawn={spawns.replace('and ', '--spawn=')} --goal={goals.replace('and ', '--goal=')}"
        flags = f"--game goals --box={box.replace(' to ', ',')} {places} --void-y={void_y.strip('| ')}"
        report = run_import(REAL / "bridge-1.8", flags)
        assert (f"{report['blocks']:,}", report["substituted"], report["warnings"]) == (count, {}, [])


@real
@pytest.mark.parametrize(
    ("name", "size"), [("smallhouse1.schem", [21, 28, 20]), ("viking-house1.schematic", [23, 35, 23])]
)
def test_the_real_schematics_get_spawns(run_import, name, size):
    report = run_import(REAL / "schematics" / name)
    assert (report["size"], report["warnings"]) == (size, [])


@real
@pytest.mark.parametrize(("version", "low"), [("1.13.2", (-32, 0, -256)), ("1.21.1", (0, -64, 0))])
def test_real_terrain_stands_on_bedrock_and_is_not_noise(version, low):
    blocks = read_source(REAL / f"terrain-{version}", Box(low, (32, 160, 32))).blocks
    assert (blocks[:, 0] == block("bedrock")).all()
    assert (blocks[1:] == blocks[:-1]).mean() > 0.85


@real
def test_the_real_emblems_fit_in_a_section():
    emblems = load_emblems(REAL / "emblems")
    assert [(max(emblem.shape), emblem.shape[2]) for emblem in emblems] == [(11, 1), (14, 1), (13, 1), (14, 1), (14, 1)]
