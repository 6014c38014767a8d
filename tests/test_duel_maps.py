"""The maps of Classic Duels and The Bridge keep the promises that the games and their bots rely on."""

import functools
import math
from collections import defaultdict

import numpy as np
import pytest

from knockback.engine.blocks import BLOCK_IDS, Dye, block
from knockback.engine.shapes import LAVA, SOLID, TRAITS
from knockback.games.bridge import maps as bridge
from knockback.games.classic import maps as classic
from knockback.maps.materials import clay


@pytest.fixture(scope="module", params=[*range(len(classic.NAMES)), 47, 73, 95, 2**40], ids="classic-{}".format)
def field(request):
    return classic.build_map(request.param)


@pytest.fixture(scope="module", params=[*range(len(bridge.NAMES) + 8), 2**40], ids="bridge-{}".format)
def islands(request):
    return bridge.build_map(request.param)


def cell_of(arena, point):
    return tuple(math.floor(value) - start for value, start in zip(point, arena.origin, strict=True))


def solid_in(arena):
    return TRAITS[arena.blocks] & SOLID != 0


def walks_from(arena, point):
    """Every cell that feet can come to from a point, each with the cells that are one step, jump or fall on."""
    solid = np.pad(solid_in(arena), ((0, 1), (0, 3), (0, 1)))  # index -1 is open air too
    heights = np.arange(solid.shape[1])[:, None]
    landing = np.maximum.accumulate(np.where(solid, heights + 1, 0), axis=1).item  # 0 is the void
    blocked = (solid | np.roll(solid, -1, axis=1)).item
    x, y, z = cell_of(arena, point)
    moves, queue = {}, [(x, landing(x, y, z), z)]
    while queue:
        x, y, z = cell = queue.pop()
        if cell not in moves:
            moves[cell] = []
            for to_x, to_z in (x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1):
                to_y = y + blocked(to_x, y, to_z)
                if not blocked(to_x, to_y, to_z) and not blocked(x, to_y, z) and (floor := landing(to_x, to_y, to_z)):
                    moves[cell].append((to_x, floor, to_z))
            queue += moves[cell]
    return moves


def leading_to(target, moves):
    sources = defaultdict(list)
    for cell, onward in moves.items():
        for step in onward:
            sources[step].append(cell)
    found, queue = {target}, [target]
    while queue:
        queue += (new := [cell for cell in sources[queue.pop()] if cell not in found])
        found.update(new)
    return found


@functools.lru_cache(1)
def walks_from_spawn(arena):
    return walks_from(arena, arena.spawns[0][0])


@pytest.mark.parametrize(("maps", "count"), [(classic, 10), (bridge, 17)])
def test_named_maps_differ_in_shape(maps, count):
    arenas = [maps.build_map(seed) for seed in range(count)]
    assert tuple(arena.name for arena in arenas) == maps.NAMES
    assert len({solid_in(arena).tobytes() for arena in arenas}) == count


@pytest.mark.parametrize("maps", [classic, bridge])
def test_a_seed_always_gives_the_same_map(maps):
    assert maps.build_map(77).name == "seed-77"
    assert np.array_equal(maps.build_map(77).blocks, maps.build_map(77).blocks)


def test_classic_maps_are_the_same_from_both_spawns(field):
    ((first, second),) = field.spawns
    assert second == (-first[0], first[1], -first[2])
    assert math.dist(first, second) == pytest.approx(70, abs=2)
    assert np.array_equal(field.blocks, np.flip(field.blocks, axis=(0, 2)))


def test_classic_maps_are_closed_in_and_harmless(field):
    (x, _, z), (far_x, top, far_z) = cell_of(field, (-69, 0, -69)), cell_of(field, (68, 100, 68))
    walled = solid_in(field)[x : far_x + 1, : top + 1, z : far_z + 1]
    assert walled[[0, -1]].all() and walled[:, :, [0, -1]].all() and walled[:, 0].all()
    assert not (field.blocks[x + 1 : far_x, :, z + 1 : far_z] == block("barrier")).any()
    assert not (TRAITS[field.blocks] & LAVA).any()


def test_the_centre_of_a_classic_map_is_flat_and_free(field):
    x, y, z = cell_of(field, (-4, 64, -4))
    centre = solid_in(field)[x : x + 9, :, z : z + 9]
    assert centre[:, y - 1].all() and not centre[:, y:].any()


def test_no_place_on_a_classic_map_is_a_trap(field):
    moves = walks_from_spawn(field)
    first, second = (cell_of(field, spawn) for spawn in field.spawns[0])
    assert second in moves
    assert leading_to(first, moves) == set(moves)
    assert len(moves) > 0.75 * 136**2


def test_no_classic_floor_lies_above_another(field):
    moves = walks_from_spawn(field)
    assert len({(x, z) for x, _, z in moves}) == len(moves)


def test_the_islands_mirror_each_other(islands):
    solid = solid_in(islands)
    assert np.array_equal(solid, solid[::-1]) and np.array_equal(solid, solid[:, :, ::-1])
    assert cell_of(islands, (0, 0, 0))[::2] == (solid.shape[0] // 2, solid.shape[2] // 2)
    for blue, red in islands.spawns[0], islands.goals:
        assert blue == (1 - red[0], red[1], 0.5)
    assert 54 <= math.dist(*islands.goals) <= 80
    assert bridge.FRONT < islands.spawns[0][1][0] < islands.goals[1][0] - 3


def test_only_the_bridge_is_clay(islands):
    is_clay = islands.blocks >> 4 == BLOCK_IDS["stained_hardened_clay"]
    x, y, z = cell_of(islands, (-20, 55, 0))
    colours = [clay(Dye.BLUE)] * 20 + [clay(Dye.WHITE)] + [clay(Dye.RED)] * 20
    assert islands.blocks[x : x + 41, y : y + 9, z].T.tolist() == [colours] * 9
    assert is_clay.sum() == np.count_nonzero(islands.blocks[x : x + 41]) == 41 * 9


def test_goals_are_walled_pits_with_dark_floors(islands):
    x, y, z = cell_of(islands, islands.goals[1])
    assert islands.blocks[x, y - 1, z] == block("coal_block")
    assert islands.goals[1][1] > islands.void_y
    assert 21 <= len(walks_from(islands, islands.goals[1])) <= 45


def test_both_goals_can_be_walked_into_from_a_spawn(islands):
    moves = walks_from_spawn(islands)
    assert all(cell_of(islands, goal) in moves for goal in islands.goals)
