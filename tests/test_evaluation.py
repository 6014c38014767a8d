from pathlib import Path

import numpy as np
import pytest

import knockback
from knockback.envs.options import Options
from knockback.evaluation.matches import Match, Score, play_match
from knockback.evaluation.ratings import fit_ratings
from knockback.evaluation.report import Table, write_report
from knockback.games.registry import find_game

SUMO = find_game("sumo")


class QuitsEveryOtherGame:
    """Steps off at once in half of its games, and stands through the rest."""

    obs, games = "state", 0

    def act(self, observations, first):
        self.games = self.games + first
        still = np.zeros(len(first))
        return dict.fromkeys(("left", "click", "sprint", "jump", "yaw", "pitch"), still) | {
            "forward": -(self.games % 2)
        }


def test_short_games_are_not_favoured():
    score = play_match(SUMO, QuitsEveryOtherGame(), "idle", 256, Options(max_ticks=500), 0)
    assert (score.wins, score.draws, score.losses) == (0, 128, 128)


@pytest.mark.parametrize("games", [1, 7, 33, 1001])
def test_exactly_the_games_asked_for_are_played(games):
    assert play_match(SUMO, "expert", "idle", games, Options(), 0).wins == games


def test_seats_alternate_and_each_ping_stays_with_its_player():
    match = Match(SUMO, ("idle", "idle"), 40, Options(ping=(10, 90)), 0)
    pings = match.simulation.tables.duels["seats"]["client"]["ping"].ravel()
    assert match.sides.mean() == 0.5
    assert (set(pings[match.rows]), set(pings[match.rows ^ 1])) == ({10}, {90})


def test_neither_seat_has_an_edge():
    match = Match(SUMO, ("expert", "expert"), 4000, Options(), 0)
    winners = np.concatenate([tick.outcomes[ended] for tick, ended in match.ticks()])
    assert (winners == 0).mean() == pytest.approx((winners == 1).mean(), abs=0.05)


def test_the_interval_is_wilsons():
    assert Score(81, 82, 100, {}).win_rate_95 == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_ratings_are_on_the_elo_scale_and_stay_finite():
    ratings = fit_ratings({("a", "b"): (75_000, 25_000)})
    assert ratings["a"] - ratings["b"] == pytest.approx(190.8, abs=0.1)
    ratings = fit_ratings(dict.fromkeys((("b", "c"), ("a", "b"), ("a", "c")), (100, 0)))
    assert list(ratings) == ["a", "b", "c"]
    assert ratings["a"] < 3000


def test_names_stay_text_in_a_report(tmp_path):
    write_report(tmp_path / "r.html", "<script>", "<script>", [Table("<script>", ["<script>"], [["<script>"]])])
    assert "<script>" not in (tmp_path / "r.html").read_text()


class Counter:
    """Checks that each row's memory stays with its game: it counts the ticks, and so does the state."""

    obs, sizes = "state", ()

    def act(self, observations, first):
        self.ticks = np.where(first, 0, self.ticks + 1) if self.sizes else np.zeros(len(first))
        self.sizes += (len(first),)
        told = observations[:, SUMO.state_fields.index("time")] * SUMO.ticks
        assert (abs(told - self.ticks) < 0.01).mean() > 0.8  # the rest have ended, and are not yet dropped
        return dict.fromkeys(("forward", "left", "click", "sprint", "jump", "yaw", "pitch"), np.zeros(len(first)))

    def keep(self, mask):
        self.ticks = self.ticks[mask]


def test_a_policy_that_can_drops_the_tables_that_are_done():
    assert play_match(SUMO, counter := Counter(), "novice", 100, Options(), 0).losses == 100
    assert counter.sizes[0] == 32 > 4 > counter.sizes[-1]


def test_an_agent_keeps_the_memory_and_the_hands_of_the_rows_that_go_on():
    whole, part = (knockback.load_agent(Path(__file__).parent / "data/stored/1/pixels.safetensors") for _ in range(2))
    frames, mask = np.random.default_rng(0).integers(0, 256, (3, 84, 84, 1), np.uint8), np.array([True, False, True])
    for agent in (whole, part):
        agent.seed(0)
        agent.act(frames, np.ones(3, bool))
    part.keep(mask)
    assert (part._hands.last == whole._hands.last[:, mask]).all()
    whole.act(frames, np.zeros(3, bool))
    part.act(frames[mask], np.zeros(2, bool))
    assert part._memory.numpy() == pytest.approx(whole._memory.numpy()[mask], abs=1e-6)
