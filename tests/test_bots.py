import numpy as np
import pytest
from rig import FLOOR, Rig, flat

from knockback.envs.options import Options
from knockback.envs.simulation import Simulation
from knockback.evaluation.matches import play_match
from knockback.games.mind import LIMITS
from knockback.games.registry import BUILT_IN, find_game

KEPT_BACK = [f"seed-{seed}" for seed in range(1000, 1004)]
GAMES = {"sumo": 400, "classic": 160, "bridge": 32}
RUSHER = LIMITS["expert"]._replace(reset_ticks=1, edge_margin=-9.0)


@pytest.mark.parametrize("game", BUILT_IN)
@pytest.mark.parametrize(
    ("better", "worse"),
    [("novice", "idle"), ("novice", "random"), ("skilled", "novice"), ("expert", "skilled"), ("expert", [RUSHER])],
    ids=["idle", "random", "novice", "skilled", "rusher"],
)
def test_each_bot_beats_the_one_below_three_times_in_four(game, better, worse):
    rules = find_game(game)
    options = Options(maps=[*list(rules.maps)[:4], *KEPT_BACK] if rules.build_map else ())
    assert play_match(rules, better, worse, GAMES[game], options, 0).win_rate >= 0.75


def test_the_bridge_expert_scores_on_idle_within_20_seconds_on_every_map():
    game = find_game("bridge")
    simulation = Simulation(game, 200, Options(maps=[*game.maps, *KEPT_BACK]))
    simulation.seat_bot(slice(0, None, 2), "expert")
    simulation.reseed(0)
    simulation.restart()
    scored, maps = sum(simulation.tick().terms["goal"][:, 0] for _ in range(400)) > 0, simulation.tables.duels["map"]
    assert min(scored[maps == index].mean() for index in range(len(simulation.arenas))) >= 0.75
    assert scored.mean() > 0.97


@pytest.mark.parametrize(
    ("obstacle", "deed"),
    [
        (((-12, 63, 20), (12, 63, 25), "air"), "block_placed"),
        (((-12, 64, 20), (12, 99, 21), "stained_hardened_clay"), "block_broken"),
    ],
)
def test_a_bridge_bot_builds_over_a_gap_and_digs_through_a_wall(obstacle, deed):
    rig = Rig("bridge", flat(obstacle, spawns=((0.5, FLOOR, 0.5), (-11.5, FLOOR, 86.5))), ping=50, kit={"arrows": 0})
    rig.simulation.seat_bot(0, "expert")
    deeds = 0
    for _ in range(900):
        deeds += rig.step()[deed][0]
        if rig.position()[2] > 30:
            break
    assert rig.position()[2] > 30
    assert deeds >= 4


def test_a_classic_bot_finds_its_way_out_of_a_dead_end():
    walls = [
        ((-7, 64, 12), (7, 68, 12), "stone"),
        ((-7, 64, -3), (-7, 68, 12), "stone"),
        ((7, 64, -3), (7, 68, 12), "stone"),
    ]
    rig = Rig("classic", flat(*walls, spawns=((0.5, FLOOR, 8.5), (0.5, FLOOR, 20.5))))
    rig.simulation.seat_bot(0, "novice")
    assert sum(rig.step()["hit_given"][0] for _ in range(400)) > 0


def test_the_classic_expert_uses_every_weapon():
    stats = play_match(find_game("classic"), "expert", "skilled", 40, Options(), 0).stats
    assert min(stats[f"{deed}_a_game"] for deed in ("arrow_hit", "rod_hit", "critical")) > 1


def test_a_bot_reacts_no_sooner_than_its_style_says():
    def turns(jumps_aside):
        rig = Rig(arena=flat(spawns=((0.5, FLOOR, 0.5), (0.5, FLOOR, 30.5))))
        rig.simulation.seat_bot(0, "expert")
        rig.step(ticks=5)
        rig.view()["other"]["position"]["x"] += 9 * jumps_aside
        return np.array([(rig.step(), rig.view()["body"]["yaw"])[1] for _ in range(6)])

    assert np.flatnonzero(turns(True) != turns(False))[0] == LIMITS["expert"].reaction


def test_the_sumo_expert_beats_the_rusher_without_ping_too():
    assert play_match(find_game("sumo"), "expert", [RUSHER], 2000, Options(ping=0), 0).win_rate > 0.5
