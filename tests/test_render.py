import dataclasses
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from rig import Rig, facing, flat

import knockback
from knockback.engine.blocks import block
from knockback.engine.joins import cuboid_in, shape_at
from knockback.engine.shapes import DRAWN_CUBOIDS, DRAWN_STARTS
from knockback.engine.world import Cell
from knockback.games.registry import find_game
from knockback.maps.arena import EmblemSpot, Sky
from knockback.maps.atlas import lone_world
from knockback.maps.files import save_map


def without_opponent(rig, **picture):
    rig.view()["other"]["position"]["y"] -= 1000
    frame = rig.frame(**picture)
    rig.view()["other"]["position"]["y"] += 1000
    return frame


def test_frames_come_in_any_size_and_grey_is_the_colours_brightness():
    rig = Rig(arena=facing(4))
    grey, colour = rig.frame(size=(120, 50)), rig.frame(size=(120, 50), colour=True)
    assert (grey.shape, colour.shape) == ((50, 120, 1), (50, 120, 3))
    assert abs(colour @ (0.299, 0.587, 0.114) - grey[..., 0]).max() <= 1


def test_supersampling_is_a_larger_frame_shrunk():
    rig = Rig(arena=facing(4))
    large = rig.frame(size=336)[..., 0].reshape(84, 4, 84, 4).mean((1, 3))
    assert abs(rig.frame(supersampling=4)[..., 0] - large).max() <= 1


@pytest.mark.parametrize(
    ("turn", "brightness"), [({}, 0.8), ({"yaw": 90}, 0.6), ({"pitch": 90}, 1.0), ({"pitch": -90}, 0.5)]
)
def test_faces_have_the_games_brightness(turn, brightness):
    rig = Rig(arena=flat(((-3, 62, -3), (3, 69, 3), "snow"), ((-2, 64, -2), (2, 66, 2), "air")))
    rig.step(turn)
    assert rig.frame()[36:48, 36:48].mean() / 245 == pytest.approx(brightness, rel=0.05)


def test_a_wall_is_as_large_as_a_view_of_70_degrees_makes_it_and_sprinting_widens_that():
    arena = dataclasses.replace(flat(((-2, 64, 8), (2, 69, 8), "obsidian")), sky=Sky((255,) * 3, (255,) * 3))
    rig = Rig(arena=arena)
    for zoom in (1, 1.15):
        rig.view()["zoom"] = zoom
        assert (rig.frame(size=160)[70] < 90).sum() == pytest.approx(
            5 / 7.5 * 80 / np.tan(np.radians(35 * zoom)), abs=1.5
        )
    rig.view()["zoom"] = 1
    rig.step({"forward": 1, "sprint": 1}, ticks=15)
    assert rig.view()["zoom"] == pytest.approx(1.15, abs=1e-3)


def cast_rays(arena, eye, size):
    """The brightness of the side that each pixel looks at along +z, or 0 for sky, from every cuboid of every block."""
    world, boxes = lone_world(arena), []
    site = SimpleNamespace(origin=Cell(*world.site["origin"].tolist()), size=Cell(*world.site["size"].tolist()))
    world = world._replace(site=site, sections=world.sections.view(np.recarray))  # so that plain Python can read it
    for place in np.argwhere(arena.blocks):
        cell = Cell(*(place + arena.origin).tolist())
        shape = shape_at(world, cell, int(arena.blocks[tuple(place)]))
        boxes += [cuboid_in(cell, DRAWN_CUBOIDS, index) for index in range(*DRAWN_STARTS[shape : shape + 2])]
    slopes = (size - 1 - 2 * np.arange(size)) / size * np.tan(np.radians(35))
    rays = np.stack(np.broadcast_arrays(slopes, slopes[:, None], 1.0), -1)
    nearest, brightness = np.full((size, size), np.inf), np.zeros((size, size))
    for box in boxes:
        ends = (np.array(box) - eye)[:, None, None] / rays
        enter, axis = ends.min(0).max(-1), ends.min(0).argmax(-1)
        hit = (enter > 0) & (enter < ends.max(0).min(-1)) & (enter < nearest)
        sides = np.choose(axis, [0.6, np.where(rays[..., 1] < 0, 1.0, 0.5), 0.8])
        nearest, brightness = np.where(hit, enter, nearest), np.where(hit, sides, brightness)
    return brightness


@pytest.mark.parametrize("seed", range(3))
def test_merged_cubes_slabs_and_stairs_look_as_their_separate_cuboids_do(seed):
    rng, arena = np.random.default_rng(seed), dataclasses.replace(flat(floor="air"), sky=Sky((0,) * 3, (0,) * 3))
    stairs = [block("quartz_stairs", meta) for meta in range(8)]
    kinds = [block("quartz_block"), block("stone_slab", 7), block("stone_slab", 15), *stairs, *[0] * 11]
    arena.blocks[8:18, 41:49, 18:21] = rng.choice(kinds, (10, 8, 3))  # across a border between sections
    rig = Rig(arena=arena)
    expected, frame = cast_rays(arena, rig.position() + np.array([0, 1.62, 0]), 70), rig.frame(size=70)[..., 0] / 232
    wrong = abs(frame * (frame > 0.2) - expected) > 0.09  # what is darker is a cloud
    wrong[43:, 43:] = False  # the hand
    assert (expected > 0).mean() > 0.5
    assert wrong.mean() < 0.003


def test_glass_shows_what_is_behind_it():
    def middle(*wall):
        return Rig(arena=flat(((-3, 64, 2), (3, 68, 2), "glass"), *wall)).frame(colour=True)[20:50, 20:60]

    assert 0.5 < (middle() != middle(((-5, 64, 3), (5, 69, 3), "obsidian"))).any(-1).mean() < 1


def test_frames_depend_neither_on_the_threads_nor_on_what_was_drawn_before():
    one, three = (knockback.Batch("sumo", 9, seed=0, obs="pixels", size=(37, 21), threads=n) for n in (1, 3))
    frames = one.reset().reshape(18, 21, 37, 1)
    assert np.array_equal(three.reset().reshape(frames.shape), frames)
    assert all(np.array_equal(one.simulation.frames(np.array([row]))[0], frames[row]) for row in range(17, -1, -1))


def test_a_closed_room_shows_no_cracks():
    arena = flat(((-9, 62, -9), (9, 72, 19), "obsidian"), ((-8, 64, -8), (8, 70, 18), "air"))
    rig = Rig(arena=dataclasses.replace(arena, sky=Sky((255, 0, 255), (255, 0, 255))))
    for tick in range(60):
        rig.step({"yaw": 17.3, "pitch": 25 * np.sin(tick), "forward": 1})
        assert not (rig.frame(colour=True) == (255, 0, 255)).all(-1).any()


@pytest.mark.parametrize("game", ["sumo", "classic"])
def test_a_player_60_blocks_away_always_marks_the_frame(game):
    rig = Rig(game, facing(60))
    for _ in range(40):
        rig.step({"yaw": -0.173, "pitch": 0.11})
        assert (rig.frame() != without_opponent(rig)).any()


def test_a_hurt_player_flashes_red_and_limbs_and_hand_move():
    rig = Rig(arena=facing(3))
    still = rig.frame(colour=True)
    body = (still != without_opponent(rig, colour=True)).any(-1)
    rig.view()["other"]["hurt"] = 5
    red, green, _ = (rig.frame(colour=True) - still)[body].mean(0)
    assert red > 0 > green
    for record, field, value in (
        (rig.view()["other"], "stride", 1),
        (rig.view()["other"], "swing", 4),
        (rig.view(), "swing", 4),
    ):
        before, record[field] = rig.frame(), value
        assert (rig.frame() != before).sum() > 10


def test_every_game_has_new_skins():
    batch = knockback.Batch("sumo", 200, seed=0, obs="pixels", maps=[facing(3)], colour=True)
    assert len({frame[38:74, 37:47].tobytes() for frame in batch.reset()[:, 0]}) > 190


def test_emblems_show_with_chance_four_tenths_and_change_every_80_seconds():
    batch = knockback.Batch(
        "sumo",
        300,
        seed=0,
        obs="pixels",
        maps=[dataclasses.replace(facing(30), emblem_spots=(EmblemSpot((0, 70, 15), "z"),))],
    )
    bare = knockback.Batch("sumo", 300, seed=0, obs="pixels", maps=[facing(30)]).reset()
    first, clients = batch.reset(), batch.simulation.tables.duels["seats"]["client"]
    assert (first != bare).any((1, 2, 3, 4)).mean() == pytest.approx(0.4, abs=0.08)
    for tick, changed in ((1599, False), (1600, True)):
        clients["tick"] = tick
        assert (batch.simulation.frames(np.arange(600)) != first.reshape(600, 84, 84, 1)).any() == changed


def test_a_folder_of_skins_dresses_both_players(tmp_path):
    Image.new("RGB", (64, 32), (0, 255, 0)).save(tmp_path / "green.png")
    frame = Rig(arena=facing(2), skins=tmp_path).frame(colour=True)
    for row, column in ((60, 42), (78, 72)):  # the opponent's chest, and one's own hand
        assert frame[row, column, 0] == frame[row, column, 2] == 0 < frame[row, column, 1]


def test_classic_frames_show_health_items_armour_and_arrows():
    rig = Rig("classic", facing(3))

    def changes(first=None, second=None, ticks=3):
        before = rig.frame()
        rig.step(first, second, ticks)
        return (rig.frame() != before).sum()

    assert changes() == 0
    rig.life()["health"] = 7
    assert changes() > 20
    assert changes({"click": 2}) > 100  # blocking
    assert changes({"click": 2}, {"slot": 1}) > 5
    assert changes({"click": 2}, {"slot": 1, "click": 2}) > 5
    assert (Rig("classic", facing(3)).frame() != Rig("classic", facing(3), kit={"armour": "none"}).frame()).sum() > 100
    rig = Rig("classic", facing(40))
    rig.step({"slot": 1, "click": 2}, ticks=5)
    rig.step({"slot": 1}, ticks=3)
    flying = rig.frame(size=160)
    rig.view()["gear"]["status"]["blip_count"] = 0
    assert (rig.frame(size=160) != flying).any()


def test_a_map_file_plays_and_looks_as_the_map_that_was_saved(tmp_path):
    save_map(tmp_path / "copy.map", find_game("sumo").maps["dojo"](), "sumo")
    built, loaded = (
        knockback.Batch("sumo", 2, seed=0, obs="pixels", maps=name).reset() for name in ("dojo", tmp_path / "copy.map")
    )
    assert np.array_equal(built, loaded)
