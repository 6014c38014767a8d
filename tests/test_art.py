"""The generated textures, skins, emblems and maps."""

import numpy as np
import pytest

from knockback.engine.blocks import AIR, BLOCK_NAMES, block
from knockback.games.sumo.maps import MAPS
from knockback.maps import scenery
from knockback.maps.canvas import Canvas
from knockback.maps.emblems import generated_emblems
from knockback.render.skins import ARMS, BODY, HEAD, LEGS, SHEETS_PER_KIND, generated_skins
from knockback.render.textures import block_textures

STONE = block("stone")


@pytest.fixture(scope="module", params=MAPS)
def arena(request):
    return MAPS[request.param]()


def cells(blocks, origin):
    """The world x, y and z of every block."""
    return (np.argwhere(blocks) + origin).T


def test_every_block_but_air_and_barrier_is_visible_on_every_face():
    tiles, tile_of = block_textures()
    visible = tiles[..., 3].any(axis=(1, 2))
    hidden = {name for name in BLOCK_NAMES if not visible[tile_of[block(name) : block(name) + 16]].all()}
    assert hidden == {"air", "barrier"}
    assert not tiles[0].any()
    assert set(np.unique(tiles[..., 3])) == {0, 255}


@pytest.mark.parametrize("name", ["wool", "carpet", "stained_hardened_clay", "stained_glass", "stained_glass_pane"])
def test_each_dye_has_its_own_tile(name):
    assert len({block_textures().tile_of[block(name, dye), 0] for dye in range(16)}) == 16


@pytest.mark.parametrize(("meta", "ends"), [(0, [2, 3]), (4, [0, 1]), (8, [4, 5]), (12, [])])
def test_a_log_shows_its_rings_along_its_axis(meta, ends):
    tile_of = block_textures().tile_of
    assert np.flatnonzero(tile_of[block("log", meta)] == tile_of[block("log"), 3]).tolist() == ends


def test_there_are_ten_thousand_different_skins():
    sheets, outfits, _ = generated_skins()
    assert len(np.unique(outfits, axis=0)) == len(outfits) >= 10_000
    for part in sheets[:, :16], sheets[:, 16:32, 16:], sheets[:, 16:32, :16]:
        assert len({texels.tobytes() for texels in part}) == len(sheets)


def test_an_outfit_keeps_to_one_skin_tone():
    assert not np.ptp(generated_skins().outfits // SHEETS_PER_KIND, axis=1).any()


def test_skins_are_opaque_and_only_the_head_has_an_overlay():
    alpha = generated_skins().sheets[..., 3].copy()
    base = np.zeros((64, 64), bool)
    for u, v, width, height, depth in HEAD, BODY, *ARMS, *LEGS:
        base[v : v + depth, u + depth : u + depth + 2 * width] = True
        base[v + depth : v + depth + height, u : u + 2 * (width + depth)] = True
    alpha[:, :16, 32:] = 0
    assert (alpha == 255 * base).all()


def test_emblems_are_different_pictures_of_one_size():
    emblems = np.stack(generated_emblems())
    assert emblems.shape[1:] == (11, 11)
    assert len(np.unique(emblems, axis=0)) == len(emblems) >= 20


def test_art_is_the_same_every_time(arena):
    assert np.array_equal(MAPS[arena.name]().blocks, arena.blocks)
    assert np.array_equal(block_textures.__wrapped__().tiles, block_textures().tiles)
    assert np.array_equal(generated_skins.__wrapped__().sheets, generated_skins().sheets)


def test_a_turned_canvas_draws_on_the_next_side():
    canvas = Canvas.spanning((-4, 0, -6), (5, 0, 3))
    canvas.turned(1).put((3, 0, 1), STONE)
    assert cells(canvas.blocks, canvas.origin).T.tolist() == [[1, 0, -3]]


def test_a_canvas_drops_what_falls_outside():
    canvas = Canvas.spanning((0, 0, 0), (3, 3, 3))
    canvas.put((-2, 0, 0), STONE)
    canvas.blob((0, 0, 0), 1, 1, STONE)
    assert np.count_nonzero(canvas.blocks) == 4


def test_an_island_tapers_downwards():
    canvas = Canvas.spanning((-5, 0, -5), (5, 9, 5))
    scenery.island(canvas, (0, 9, 0), 5, STONE, block("grass"))
    assert np.count_nonzero(canvas.blocks, axis=(0, 2)).tolist() == [0, 0, 0, 1, 1, 25, 25, 81, 81, 121]


def test_the_platform_is_the_only_place_to_land(arena):
    x, y, z = cells(arena.blocks, arena.origin)
    near = (x**2 + z**2 <= 14**2) & (y >= 58)
    disc = {(i, k) for i in range(-6, 7) for k in range(-6, 7) if i**2 + k**2 <= 6.5**2}
    assert y[near].max() == 63
    assert set(zip(x[near], z[near], strict=True)) == disc
    assert np.count_nonzero(near & (y == 63)) == len(disc)


def test_the_platform_has_ordinary_friction(arena):
    x, y, z = np.negative(arena.origin)
    names = {BLOCK_NAMES[state // 16] for state in arena.blocks[x - 6 : x + 7, y + 63, z - 6 : z + 7].flat}
    assert not names & {"ice", "packed_ice", "slime", "soul_sand"}


def test_players_spawn_on_the_platform(arena):
    for x, y, z in np.floor(arena.spawns).astype(int).reshape(-1, 3) - arena.origin:
        assert arena.blocks[x, y - 1, z] != AIR


def test_emblem_spots_are_clear(arena):
    assert 4 <= len(arena.emblem_spots) <= 8
    for centre, facing in arena.emblem_spots:
        (x, y, z), (dx, dz) = np.subtract(centre, arena.origin), (0, 5) if facing == "x" else (5, 0)
        space = arena.blocks[x - dx : x + dx + 1, y - 5 : y + 6, z - dz : z + dz + 1]
        assert space.size == 11 * 11
        assert not space.any()
