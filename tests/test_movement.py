import math
from pathlib import Path

import numba
import numpy as np
import pytest
from rig import FLOOR, Rig, flat

from knockback.engine.angles import arctangent, table_entry
from knockback.engine.body import Body, place, position_of
from knockback.engine.geometry import Vec
from knockback.engine.movement import Keys, walk
from knockback.engine.shapes import CLIMBABLE, JOINS, LAVA, ODD, SHAPE_OF, SOLID, SOLID_CUBOIDS, SOLID_STARTS, TRAITS
from knockback.evaluation.traces import read_traces, verify
from knockback.jit import dtype_of
from knockback.maps.atlas import lone_world

WALK, SPRINT = {"forward": 1}, {"forward": 1, "sprint": 1}


def speed(keys, ticks=120):
    path = Rig(arena=flat(spawns=((-11.5, FLOOR, 0.5), (-11.5, FLOOR, 80.5)))).path(ticks, keys)
    return np.hypot(*(path[-1] - path[-25])[::2]) / 24 * 20


@pytest.mark.parametrize(
    ("keys", "expected"),
    [(WALK, 4.31718), (SPRINT, 5.61233), (SPRINT | {"left": 1}, 5.72687), (SPRINT | {"jump": 1}, 7.12677)],
)
def test_speeds(keys, expected):
    assert speed(keys, 96) == pytest.approx(expected, abs=2e-3 if "jump" in keys else 1e-5)


def test_a_jump_peaks_on_ticks_five_and_six_and_lands_on_twelve():
    heights = Rig().path(12, {"jump": 1})[:, 1]
    assert heights[:6] == pytest.approx([0.42, 0.7532, 1.001336, 1.166109, 1.249187, 1.249187], abs=1e-6)
    assert heights[10] > 0 == heights[11]


def test_terminal_fall_speed():
    rig = Rig(arena=flat(spawns=((0.5, 5000, 0.5), (0.5, FLOOR, 9.5))))
    rig.step(ticks=600)
    assert rig.velocity()[1] == pytest.approx(-3.92, abs=1e-4)


def test_recorded_traces_pass():
    worst = verify(read_traces(Path(__file__).parent / "data/movement.jsonl"))
    assert len(worst) == 6
    assert all(error.passes for error in worst.values()), worst


def test_the_two_short_tables_give_the_whole_sine_table_to_the_bit():
    expected = np.array([math.sin(i * math.tau / 65536) for i in range(65536)], np.float32)
    assert np.array_equal([table_entry(i) for i in range(65536)], expected)


def test_the_arctangent_is_within_a_thousandth_of_a_degree():
    for angle in np.linspace(-179.9, 179.9, 999):
        assert arctangent(math.sin(math.radians(angle)), math.cos(math.radians(angle))) == pytest.approx(
            angle, abs=1e-3
        )


class TestSprinting:
    def sprinting_after(self, *stretches, arena=None):
        rig = Rig(arena=arena)
        for keys, ticks in stretches:
            rig.step(keys, ticks=ticks)
        return bool(rig.view()["body"]["sprinting"])

    def test_outlasts_its_key_but_not_the_forward_key(self):
        assert self.sprinting_after((SPRINT, 2), (WALK, 5))
        assert not self.sprinting_after((SPRINT, 2), ({"sprint": 1}, 1))

    def test_starts_on_a_double_tap_within_seven_ticks(self):
        assert self.sprinting_after((WALK, 2), ({}, 2), (WALK, 1))
        assert not self.sprinting_after((WALK, 2), ({}, 7), (WALK, 1))

    def test_ends_at_a_wall(self):
        assert not self.sprinting_after((SPRINT, 20), arena=flat(((-2, 64, 3), (2, 66, 3), "stone")))

    def test_takes_a_tick_to_tell_in_the_air(self):
        rig = Rig()
        rig.step({"jump": 1})
        first, second = np.diff(rig.path(2, SPRINT)[:, 2], prepend=0)
        assert first == pytest.approx(0.02 * 0.98)
        assert second - first * 0.91 == pytest.approx(0.026 * 0.98, rel=1e-5)


def stop_of(*cuboids, x=0.5, ticks=40):
    """Where one who walks along +z ends: its height, and the front of its box."""
    rig = Rig(arena=flat(*cuboids, spawns=((x, FLOOR, 0.5), (x, FLOOR, 80.5))))
    path = rig.path(ticks, WALK)
    return path[:, 1].max(), rig.position()[2] + 0.3


def row(kind, *meta, z=3, y=64):
    return (-2, y, z), (2, y, z), kind, *meta


def one(x, z, kind, *meta):
    return (x, 64, z), (x, 64, z), kind, *meta


@pytest.mark.parametrize(
    ("cuboids", "x", "front"),
    [
        ([row("fence")], 0.0, 3.375),  # the arms join the posts
        ([one(0, 3, "fence")], 0.5, 3.375),
        ([row("cobblestone_wall")], 0.5, 3.3125),  # a straight run is narrower
        ([one(0, 3, "cobblestone_wall")], 0.5, 3.25),
        ([row("glass_pane")], 0.5, 3.4375),
        ([one(0, 3, "iron_bars")], 0.5, 3.0),  # alone, it is a full cross
        ([row("stone_slab", 8)], 0.5, 3.0),
        ([row("oak_stairs", 3)], 0.5, 3.0),  # its tall side faces the walker
        ([row("oak_stairs", 6)], 0.5, 3.0),  # upside down
        ([row("barrier")], 0.5, 3.0),
    ],
)
def test_blocks_stop_a_walker_at_their_real_shape(cuboids, x, front):
    assert stop_of(*cuboids, x=x) == pytest.approx((0, front), abs=1e-6)


@pytest.mark.parametrize(
    ("cuboid", "height"),
    [(row("stone_slab"), 0.5), (row("oak_stairs", 2), 1), (row("carpet"), 0.0625), (row("snow_layer", 3), 0.375)],
)
def test_low_blocks_are_stepped_onto(cuboid, height):
    top, front = stop_of(cuboid)
    assert top == pytest.approx(height)
    assert front > 6


def test_a_walker_passes_between_lone_fence_posts_and_steps_under_no_low_ceiling():
    assert stop_of(one(0, 3, "fence"), x=0.0)[1] > 6
    assert stop_of(row("stone_slab"), row("stone", y=66)) == pytest.approx((0, 3))


def test_stair_corners_follow_their_neighbours():
    def height_at(x, z, *cuboids):
        rig = Rig(arena=flat(*cuboids, spawns=((x, 66, z), (0.5, FLOOR, 80.5))))
        rig.step(ticks=12)
        return rig.position()[1] - FLOOR

    east = one(0, 3, "oak_stairs", 0)
    assert height_at(0.65, 3.15, east) == 1
    assert height_at(0.65, 3.15, east, one(1, 3, "oak_stairs", 2)) == 0.5  # an outer corner keeps one quarter
    assert (
        height_at(0.65, 3.15, east, one(1, 3, "oak_stairs", 2), one(0, 2, "oak_stairs", 0)) == 1
    )  # unless the row goes on


def test_soul_sand_slows_and_ice_slides():
    def run(floor):
        rig = Rig(arena=flat(floor=floor))
        return rig.path(40, WALK)[-1, 2], rig.path(60)[-1, 2]

    assert run("soul_sand")[0] < 0.65 * run("stone")[0]
    assert run("ice")[1] > 5 * run("stone")[1]


def test_a_ladder_is_climbed_and_slid_down():
    rig = Rig(arena=flat(((0, 64, 3), (0, 80, 3), "stone"), ((0, 64, 2), (0, 80, 2), "ladder", 2)))
    assert np.diff(rig.path(50, WALK)[-2:, 1]) == pytest.approx((0.2 - 0.08) * 0.98, abs=1e-6)
    assert np.diff(rig.path(12)[-2:, 1]) == pytest.approx(-0.15)


@pytest.mark.parametrize(("liquid", "drag"), [("water", 0.8), ("lava", 0.5)])
def test_liquids_slow_a_swimmer_and_let_it_rise(liquid, drag):
    rig = Rig(arena=flat(((-5, 64, -5), (5, 75, 30), liquid)))
    assert np.diff(rig.path(60, WALK)[-2:, 2]) == pytest.approx(0.02 * 0.98 / (1 - drag), rel=1e-4)
    assert rig.path(30, {"jump": 1})[-1, 1] > 1


@numba.njit
def _sneak_ahead(bodies, world, ticks):
    place(bodies[0], Vec(0.5, 64.0, 0.5), 0.0, 0.0)
    for _ in range(ticks):
        walk(bodies[0], world, Keys(1, 0, False, True, True), False, False)
    return position_of(bodies[0])


def test_sneaking_is_slow_and_stops_at_a_ledge():
    def sneak(arena, ticks):
        return _sneak_ahead(np.zeros(1, dtype_of(Body)), lone_world(arena), ticks)

    assert sneak(flat(), 60).z - sneak(flat(), 40).z == pytest.approx(1.29515, abs=1e-5)
    end = sneak(flat(((-5, 63, 2), (5, 63, 9), "air")), 100)
    assert end.y == 64
    assert 2.2 < end.z < 2.3


def test_the_marks_of_a_column_tell_all_that_collisions_need_of_plain_blocks():
    for state in np.flatnonzero(TRAITS & ODD == 0):
        cuboids = SOLID_CUBOIDS[SOLID_STARTS[SHAPE_OF[state]] : SOLID_STARTS[SHAPE_OF[state] + 1]]
        assert cuboids.tolist() == [[0, 0, 0, 1, 1, 1]] * bool(TRAITS[state] & SOLID)
        assert not TRAITS[state] & (CLIMBABLE | JOINS | LAVA)
