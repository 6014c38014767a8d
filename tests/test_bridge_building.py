"""Placing and breaking blocks, and the rules of The Bridge."""

import dataclasses

import numpy as np
import pytest
from rig import FLOOR, Rig, facing, flat

from knockback.engine.blocks import AIR, Dye, block

DIG, PLACE = {"click": 1, "slot": 2}, {"click": 2, "slot": 3}
CLAY, BLUE = block("stained_hardened_clay"), block("stained_hardened_clay", Dye.BLUE)
WALL = ((0, 65, 1), (0, 65, 4), "stained_hardened_clay")


def breaks(rig, keys, ticks):
    return (np.flatnonzero([rig.step(keys)["block_broken"][0] for _ in range(ticks)]) + 1).tolist()


def test_clay_breaks_in_3_ticks_and_then_every_9():
    assert breaks(Rig("bridge", flat(WALL)), DIG, 25) == [3, 12, 21]


def test_digging_takes_15_ticks_in_the_air():
    rig = Rig(
        "bridge", flat(((0, 64, 1), (0, 95, 1), "stained_hardened_clay"), spawns=((0.5, 80, 0.5), (0.5, FLOOR, 80.5)))
    )
    broken = []
    for _ in range(16):
        rig.view()["body"]["velocity"]["y"] = 0  # so that it keeps facing one block
        broken.append(rig.step(DIG)["block_broken"][0])
    assert broken.index(1) + 1 == 15


def test_letting_go_resets_digging_and_other_blocks_never_break():
    rig = Rig("bridge", flat(WALL))
    assert not any(rig.step(DIG if tick % 3 else {"slot": 2})["block_broken"][0] for tick in range(20))
    assert breaks(Rig("bridge", flat(((0, 65, 1), (0, 65, 1), "stone"))), DIG, 60) == []


def test_a_held_button_places_every_four_ticks_in_the_players_colour():
    rig = Rig("bridge", flat(((0, 65, 4), (0, 65, 4), "stone")))
    assert np.flatnonzero([rig.step(PLACE)["block_placed"][0] for _ in range(20)]).tolist() == [0, 4, 8]
    assert [rig.block(0, 65, z) for z in range(4)] == [AIR, BLUE, BLUE, BLUE]  # the last would be inside the player
    assert rig.life()["inventory"]["counts"][3] == 61


def test_nothing_is_placed_near_a_hole():
    arena = dataclasses.replace(flat(((0, 65, 4), (0, 65, 4), "stone")), goals=((8.5, 30, 3.5), (10.5, 30, 85.5)))
    assert not Rig("bridge", arena).step(PLACE)["block_placed"][0]


def test_a_client_stands_on_its_block_before_the_server_has_heard_of_it():
    rig = Rig("bridge", flat(), ping=600)
    rig.step({"pitch": 90, "slot": 3})
    rig.step({"jump": 1, "slot": 3}, ticks=4)
    rig.step(PLACE)
    rig.step(ticks=5)
    assert (rig.position()[1], rig.block(0, 64, 0)) == (65, AIR)
    rig.step(ticks=20)
    assert (rig.position()[1], rig.block(0, 64, 0), rig.view()["gear"]["edit_count"]) == (65, BLUE, 0)


def test_edits_show_in_frames_and_none_survives_a_reset():
    rig = Rig("bridge", flat(WALL), seed=3)
    before = rig.frame()
    assert breaks(rig, DIG, 40) == [3, 12, 21, 30]
    rig.step(ticks=10)
    assert (rig.frame()[30:50, 30:50] != before[30:50, 30:50]).mean() > 0.9
    rig.simulation.reseed(3)
    rig.simulation.restart()
    while rig.player()["side"]:
        rig.simulation.restart()
    assert rig.block(0, 65, 1) == CLAY
    assert np.array_equal(rig.frame(), before)


def with_holes():
    arena = flat(
        ((-1, 63, -6), (1, 63, -4), "air"), ((-1, 63, 5), (1, 63, 7), "air"), ((-1, 58, -9), (1, 58, 12), "barrier")
    )
    return dataclasses.replace(arena, goals=((0.5, 59, -4.5), (0.5, 59, 6.5)))


def until(rig, keys, term):
    return next(terms for terms in (rig.step(keys) for _ in range(200)) if terms[term][0])


def test_four_goals_win_and_each_sends_both_players_home():
    rig = Rig("bridge", with_holes())
    for goal in range(1, 5):
        rig.life(1)["health"] = 3
        terms = until(rig, {"forward": 1}, "goal")
        assert (terms["goal_conceded"][1], terms["win"][0], rig.life()["score"], rig.life(1)["health"]) == (
            1,
            goal == 4,
            goal,
            20,
        )
        rig.step()
        assert goal == 4 or rig.position() == pytest.approx((0.5, FLOOR, 0.5))


def test_ones_own_hole_and_death_only_send_a_player_home():
    rig = Rig("bridge", with_holes())
    terms = until(rig, {"forward": -1}, "fall")
    assert (terms["goal"].sum(), terms["progress"][0] <= 0) == (0, True)
    rig = Rig("bridge", facing(2))
    rig.life(1)["health"], rig.life(1)["inventory"]["counts"][3] = 1, 5
    assert rig.step({"click": 1})["death"][1]
    assert (rig.life(1)["health"], rig.life(1)["inventory"]["counts"][3], rig.duel["outcome"]) == (20, 64, 4)


def test_an_apple_heals_fully_and_makes_a_kill_take_five_hits():
    rig = Rig("bridge", facing(2), knockback={"horizontal": 0, "vertical": 0})
    rig.life(1)["health"] = 2
    rig.step({}, {"click": 2, "slot": 5}, ticks=32)
    rig.life(1)["regeneration_ticks"] = 0
    deaths = [(rig.step({"click": 1})["death"][1], rig.step(ticks=9))[0] for _ in range(5)]
    assert deaths == [0, 0, 0, 0, 1]


def test_the_arrow_returns_after_70_ticks():
    rig = Rig("bridge", flat())
    rig.step({"click": 2, "slot": 1}, ticks=10)
    arrows = [(rig.step({"slot": 1}), rig.life()["inventory"]["arrows"])[1] for _ in range(75)]
    assert arrows.index(1) == 70
