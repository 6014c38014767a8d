import numpy as np
import pytest
from rig import Rig, facing

CLICK, SPRINT = {"click": 1}, {"forward": 1, "sprint": 1}


def packet(rig, seat=1):
    return np.array(rig.player(seat)["push"].tolist()) / 8000


@pytest.mark.parametrize(
    ("sprint", "sent", "peak", "lands", "distances"),
    [(False, (0.4, 0.36075), 0.965, 10, (1.788, 1.984)), (True, (0.9, 0.46075), 1.485, 13, (4.599, 4.939))],
)
def test_a_hit_on_an_idle_victim(sprint, sent, peak, lands, distances):
    rig = Rig(arena=facing(2.5))
    rig.step(SPRINT if sprint else {}, ticks=2)
    rig.step(CLICK)
    assert packet(rig) == pytest.approx((0, sent[1], sent[0]), abs=1.3e-4)
    path = rig.path(40, seat=1)
    assert path[:, 1].max() == pytest.approx(peak, abs=1e-3)
    assert np.flatnonzero(path[:, 1] == 0)[0] + 1 == lands
    assert (path[lands - 1, 2], path[-1, 2]) == pytest.approx(distances, abs=1e-3)


def test_knockback_strengths_are_settings():
    rig = Rig(arena=facing(2.5), knockback={"horizontal": 0.7, "vertical": 0.2})
    rig.step(CLICK)
    assert packet(rig) == pytest.approx((0, 0.2 - 0.0392, 0.7), abs=2e-4)


@pytest.mark.parametrize(("gap", "lands"), [(3.37, True), (3.45, False)])
def test_reach_is_three_blocks_to_the_grown_box(gap, lands):
    assert Rig(arena=facing(gap)).step(CLICK)["hit_given"][0] == lands


def test_a_block_in_the_way_stops_a_hit():
    assert not Rig(arena=facing(2.5, ((0, 65, 1), (0, 65, 1), "glass"))).step(CLICK)["hit_given"][0]


def test_the_ray_uses_the_yaw_of_the_tick_before():
    assert Rig(arena=facing(2.5)).step(CLICK | {"yaw": 90})["hit_given"][0]


def test_fresh_hits_are_ten_ticks_apart():
    rig = Rig(arena=facing(2), knockback={"horizontal": 0, "vertical": 0})
    assert np.flatnonzero([rig.step(CLICK)["hit_given"][0] for _ in range(25)]).tolist() == [0, 10, 20]


def test_a_miss_blocks_clicks_until_the_button_is_up():
    def lands(*actions):
        rig = Rig(arena=facing(2.5))
        rig.step({"pitch": -80})
        return [rig.step(action)["hit_given"][0] for action in actions][-1]

    assert not lands(CLICK, CLICK | {"pitch": 80})
    assert lands(CLICK, {"pitch": 80}, CLICK)


@pytest.mark.parametrize(("resets", "second"), [(False, 0.0), (True, 0.5)])
def test_only_a_renewed_sprint_gives_the_bonus_again(resets, second):
    rig = Rig(arena=facing(3.3), knockback={"horizontal": 0, "vertical": 0, "bonus_vertical": 0})
    rig.step(SPRINT)
    rig.step(SPRINT | CLICK)
    assert packet(rig)[2] == pytest.approx(0.5)
    rig.step({} if resets else SPRINT)
    rig.step(SPRINT, ticks=9)
    assert rig.step(SPRINT | CLICK)["hit_given"][0]
    assert packet(rig)[2] == pytest.approx(second)


def test_clicking_on_a_player_slows_a_sprinter():
    speeds = []
    for click in (0, 1):
        rig = Rig(arena=facing(3.5))
        rig.step(SPRINT, ticks=3)
        before = rig.velocity()[2]
        speeds.append(rig.path(1, SPRINT | {"click": click})[0, 2])
    assert speeds[0] - speeds[1] == pytest.approx(0.4 * before)


@pytest.mark.parametrize("ping", [0, 100, 300])
def test_a_click_moves_its_victim_one_tick_and_one_ping_later(ping):
    rig = Rig(arena=facing(2.5), ping=ping)
    rig.step(CLICK)
    assert np.flatnonzero(rig.path(20, seat=1)[:, 2])[0] == ping // 50


def test_jitter_delays_packets_but_keeps_their_order():
    delays = set()
    for seed in range(12):
        rig = Rig(arena=facing(2.5), jitter=150, seed=seed)
        rig.step(CLICK)
        path = rig.path(50, seat=1)
        delays.add(np.flatnonzero(path[:, 2])[0])
        assert path[-1, 2] == pytest.approx(1.984, abs=1e-3)
    assert len(delays) > 2


def test_an_opponent_is_seen_late_and_on_a_grid_of_32nds():
    rig = Rig(arena=facing(40))
    rig.step({}, SPRINT, ticks=40)
    assert 2 <= (rig.view()["other"]["position"]["z"] - rig.position(1)[2]) / 0.2806 <= 3.5
    rig.step(ticks=30)
    assert rig.view()["other"]["position"]["z"] * 32 % 1 == 0
