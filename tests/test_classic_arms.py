"""Health, swords, the bow and the rod, with the kit changed for each case."""

import numpy as np
import pytest
from rig import FLOOR, Rig, facing, flat

from knockback.engine.gear import Status, copy_status
from knockback.engine.missiles import bow_power
from knockback.jit import dtype_of

CLICK, USE = {"click": 1}, {"click": 2}
BOW, ROD = {"slot": 1}, {"slot": 2}
NO_KNOCKBACK = dict.fromkeys(("horizontal", "vertical", "bonus_horizontal", "bonus_vertical"), 0)


def armed(arena=None, knockback=NO_KNOCKBACK, seed=0, **kit):
    return Rig("classic", arena or facing(2), knockback=knockback, seed=seed, kit={"protection": 0, **kit})


def blow(rig, critical=False, second=None):
    if critical:
        rig.step({"jump": 1}, second)
        rig.step({}, second, ticks=9)
    damage = rig.step(CLICK | {"pitch": 15 * critical}, second)["damage_dealt"][0]
    rig.step({"pitch": -15 * critical}, second)
    rig.step({}, second, ticks=2 if critical else 8)
    return damage


@pytest.mark.parametrize(
    ("kit", "critical", "blocked", "damage", "hits"),
    [
        ({"armour": "none"}, False, False, 7, 3),
        ({}, False, False, 2.8, 8),
        ({}, True, False, 4.2, 5),
        ({}, False, True, 1.6, 13),
        ({"armour": "leather", "helmet": False}, False, False, 5.32, 4),
        ({"armour": "diamond", "hotbar": ["diamond_sword"]}, False, False, 1.6, 13),
        ({"armour": "none", "sharpness": 2}, True, False, 13, 2),
    ],
)
def test_sword_damage_and_hits_to_kill(kit, critical, blocked, damage, hits):
    rig, second, dealt = armed(**kit), USE if blocked else None, []
    rig.step({}, second)
    while rig.life(1)["health"] > 0:
        dealt.append(blow(rig, critical, second))
        rig.life(1)["heal_timer"] = 0
    assert dealt[0] == pytest.approx(damage)
    assert len(dealt) == hits
    assert rig.duel["outcome"] == 0


def test_protection_two_takes_off_four_to_eight_25ths():
    dealt = {round(float(blow(armed(protection=2, seed=seed))) / 2.8 * 25) for seed in range(40)}
    assert dealt == {17, 18, 19, 20, 21}


def test_a_stronger_hit_during_immunity_deals_the_difference_and_no_knockback():
    rig = armed(armour="none")
    assert rig.step(CLICK | BOW)["damage_dealt"][0] == 1
    terms = rig.step(CLICK)
    assert (terms["damage_dealt"][0], terms["hit_given"][0], rig.player(1)["news"]["pushed"]) == (6, 0, False)


def test_the_knockback_enchantment_adds_a_bonus_a_level():
    rig = Rig("classic", facing(2), kit={"knockback": 2})
    rig.step(CLICK)
    assert rig.player(1)["push"]["z"] / 8000 == pytest.approx(1.4, abs=2e-4)


def test_blocking_slows_a_walker_and_rules_out_attacks():
    rig = armed(flat())
    path = rig.path(60, USE | {"forward": 1, "sprint": 1})
    assert path[-1, 2] - path[-21, 2] == pytest.approx(0.863, abs=1e-3)
    rig = armed()
    rig.step(USE)
    assert [rig.step(CLICK)["hit_given"][0] for _ in range(2)] == [0, 1]


@pytest.mark.parametrize(("height", "damage"), [(3, 0), (4, 1), (10, 7), (23, 19), (24, 21)])
def test_fall_damage_ignores_armour(height, damage):
    rig = armed(flat(spawns=((0.5, FLOOR + height, 0.5), (0.5, FLOOR, 9.5))))
    rig.life()["health"] = 30
    assert sum(rig.step()["damage_taken"][0] for _ in range(45)) == damage


def test_water_breaks_a_fall():
    rig = armed(flat(((-2, 64, -2), (2, 66, 2), "water"), spawns=((0.5, FLOOR + 20, 0.5), (0.5, FLOOR, 9.5))))
    assert sum(rig.step()["damage_taken"][0] for _ in range(100)) == 0


def test_the_void_hurts_below_minus_64():
    rig = armed(flat(spawns=((0.5, -70, 0.5), (0.5, FLOOR, 9.5))))
    rig.simulation.tables.atlas.sites["void_y"] = -1000
    assert sum(rig.step()["damage_taken"][0] for _ in range(15)) == 8


def test_a_point_heals_every_80_ticks():
    rig = armed()
    rig.life()["health"] = 10
    assert [(rig.step(ticks=ticks), rig.life()["health"])[1] for ticks in (79, 1, 80)] == [10, 11, 12]


@pytest.mark.parametrize("hunger", [False, True])
def test_hunger_ends_sprinting_only_where_it_is_on(hunger):
    rig = armed(flat(), hunger=hunger)
    rig.step({"forward": 1, "sprint": 1, "jump": 1, "yaw": 10}, ticks=1300)
    assert (rig.life()["food"] <= 6, not rig.view()["body"]["sprinting"]) == (hunger, hunger)


def test_a_golden_apple_takes_32_ticks_and_gives_absorption_and_regeneration():
    rig = armed(hotbar=["golden_apple*2"])
    rig.life()["health"], rig.life()["food"] = 5, 10
    assert [rig.step(USE)["apple_eaten"][0] for _ in range(32)] == [0] * 31 + [1]
    rig.step(ticks=101)
    life = rig.life()
    assert (life["health"], life["absorption"], life["food"], life["inventory"]["counts"][0]) == (9, 4, 14, 1)


def test_bow_power():
    assert [bow_power(ticks) for ticks in (3, 10, 20, 40)] == pytest.approx([0.1075, 0.4167, 1, 1], abs=1e-4)


@pytest.mark.parametrize(("ticks", "shots"), [(2, 0), (3, 1)])
def test_a_short_draw_fires_nothing(ticks, shots):
    rig = armed(flat())
    rig.step(USE | BOW, ticks=ticks)
    assert rig.step(BOW)["shot"][0] == shots == 5 - rig.life()["inventory"]["arrows"]


def test_a_level_arrow_flies_23_blocks_in_8_ticks_and_lands_in_the_ninth():
    rig = armed(flat())
    rig.step(USE | BOW, ticks=20)
    rig.step(BOW)
    arrow = rig.life()["missiles"][0]
    arrow["position"], arrow["velocity"] = (0.5, FLOOR + 1.52, 0.5), (0, 0, 3)  # without its spread
    rig.step(BOW, ticks=8)
    assert (arrow["position"]["z"] - 0.5, arrow["position"]["y"] - FLOOR) == pytest.approx((23.18, 0.148), abs=5e-3)
    assert arrow["phase"] == 1
    rig.step(BOW)
    assert arrow["phase"] == 0


def test_a_full_draw_deals_6_to_10_or_just_over_speed_3_up_to_11():
    dealt = {True: set(), False: set()}
    rig = armed(armour="none")
    for _ in range(120):
        rig.life()["inventory"]["arrows"], rig.life(1)["health"] = 1, 20
        rig.step(USE | BOW, ticks=26)
        damage = rig.step(BOW)["damage_dealt"][0]
        velocity = np.add(rig.life()["missiles"][0]["velocity"].tolist(), (0, 0.05, 0)) / 0.99
        dealt[bool(np.linalg.norm(velocity) > 3)].add(round(damage))
    assert dealt == {False: {6, 7, 8, 9, 10}, True: {7, 8, 9, 10, 11}}


def test_an_arrow_bounces_off_an_immune_player():
    rig = armed()
    rig.step(USE | BOW, ticks=20)
    rig.player(1)["immunity"], rig.player(1)["last_damage"] = 20, 50
    assert rig.step(BOW)["damage_dealt"][0] == 0
    assert rig.life()["missiles"][0]["velocity"]["z"] == pytest.approx(-0.3, abs=0.02)


def test_the_rod_knocks_back_without_damage_and_a_sword_then_hurts_in_full():
    rig = Rig("classic", facing(2), kit={"protection": 0}, knockback={"horizontal": 0.1})
    terms = [rig.step(ROD | USE), rig.step(ROD)]
    assert (sum(t["rod_hit"][0] for t in terms), rig.life(1)["health"]) == (1, 20)
    assert rig.player(1)["push"]["z"] == 800
    terms = rig.step(CLICK)
    assert (terms["damage_dealt"][0], terms["hit_given"][0]) == (pytest.approx(2.8), 0)
    assert rig.life()["missiles"][5]["phase"] == 0  # the hook goes with the rod


def test_barriers_hold_a_player_in():
    rig = armed(facing(10))
    rig.simulation.conditions.barriers = 7 / 136
    rig.simulation.restart()
    rig.step({"forward": -1}, ticks=60)
    assert abs(rig.position()[2] - 5.5) == pytest.approx(3.2, abs=1e-5)


def test_copying_a_status_leaves_out_no_field():
    source, copy = np.zeros(2, dtype_of(Status)).view(np.recarray)
    for name in source.dtype.names:
        source[name] = 1
    source.blip_count = len(source.blips)
    copy_status(source, copy)
    assert copy == source
