"""The shipped champions, what `eval` says of a player's manner, and the obstacles that they train with."""

import json
import re

import numpy as np
import pytest

import knockback
from knockback import UserError
from knockback.agents.headers import SHIPPED, champions_of
from knockback.bench.champions import PIXEL_RIVALS, obstructed
from knockback.cli.main import main
from knockback.envs.options import Options, find_map
from knockback.envs.simulation import Simulation
from knockback.evaluation.matches import Match, play_match, score_of
from knockback.games.registry import BUILT_IN, find_game
from knockback.live.levels import Ladder


def closely(game, first, second, games=4, **options):
    return score_of(Match(find_game(game), (first, second), games, Options(**options), 0), closely=True).stats


@pytest.mark.parametrize(("game", "games", "least"), [("sumo", 100, 0.85), ("classic", 32, 0.7), ("bridge", 16, 0.5)])
def test_a_champion_beats_expert_within_its_limits_and_is_the_top_level(game, games, least):
    champion = knockback.load_agent("champion", game)
    score = score_of(Match(find_game(game), (champion, "expert"), games, Options(max_ticks=6000), 0), closely=True)
    assert score.win_rate >= least
    assert (champion.card.design.most_clicks, champion.card.design.most_turn) == (15, 30)
    assert score.stats["turn_a_tick"] < 4 and score.stats["jitter"] < 3
    assert Ladder(find_game(game)).names[-2:] == ("champion", "adaptive")


@pytest.mark.parametrize(("game", "games", "ticks"), [("sumo", 24, 400), ("classic", 8, 500), ("bridge", 4, 1000)])
def test_a_champion_on_pixels_has_the_better_of_its_rival(game, games, ticks):
    champion = knockback.load_agent("champion-pixels", game)
    score = play_match(find_game(game), champion, PIXEL_RIVALS[game], games, Options(max_ticks=ticks), 0)
    assert (champion.obs, champion.card.design.most_clicks, champion.card.design.most_turn) == ("pixels", 15, 30)
    if game == "bridge":  # whole games are long
        assert score.stats["goal_a_game"] > score.stats["goal_conceded_a_game"]
    else:
        assert score.wins > score.losses


def test_the_bridge_champion_gets_past_a_cut_and_a_wall():
    game = find_game("bridge")
    for cut, wall in ((6, 0), (0, 4)):
        options = Options(maps=obstructed(find_map(game, "orchard"), cut, wall), max_ticks=2400)
        assert play_match(game, knockback.load_agent("champion", game), "idle", 8, options, 0).wins >= 6


def test_each_shipped_agent_has_a_card_and_all_stay_under_20_megabytes():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 20e6
    for game in BUILT_IN:
        card = (SHIPPED / f"{game}.md").read_text()
        for name in champions_of(game):
            assert re.search(rf"^## `{name}`$", card, re.MULTILINE)


def test_a_champion_needs_its_game_named():
    with pytest.raises(UserError, match="Each game has its own"):
        knockback.load_agent("champion")


class Flailer:
    obs = "state"

    def __init__(self):
        self.ticks = 0

    def act(self, observations, first):
        self.ticks += 1
        zeros = np.zeros(len(first))
        still = dict.fromkeys(("forward", "left", "sprint", "jump", "pitch"), zeros)
        return still | {"click": zeros + self.ticks % 2, "yaw": zeros + 5 * (-1) ** self.ticks}


def test_the_manner_of_one_who_flails_on_the_spot(capsys):
    stats = closely("sumo", Flailer(), "idle", max_ticks=200)
    assert (stats["accuracy"], stats["longest_combo"], stats["seconds_to_find"]) == (0, 0, None)
    assert (stats["clicks_a_second"], stats["turn_a_tick"], stats["jitter"]) == pytest.approx((10, 5, 10), 0.02)
    assert main(["eval", "sumo", "idle", "--vs", "novice", "--games", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["stats"]["accuracy"] is None


def test_a_combo_is_all_the_hits_on_one_who_never_hits_back():
    stats = closely("sumo", "skilled", "idle")
    assert stats["longest_combo"] == stats["hit_given_a_game"] >= 1
    assert 1.3 < stats["seconds_to_find"] < 1.8  # 8 blocks at a sprint
    assert 0 < stats["accuracy"] < 1


def test_the_time_to_score_in_the_bridge_is_a_quarter_of_an_unopposed_game():
    stats = closely("bridge", "skilled", "idle", maps="orchard")
    assert stats["seconds_to_score"] == pytest.approx(stats["seconds_a_game"] / 4, 0.15)


def test_in_classic_an_item_is_withheld_from_the_first_player_alone():
    armed, bare = (closely("classic", "expert", "expert", without=items) for items in ((), ("bow", "fishing_rod")))
    assert armed["holds_bow"] > 0.1 and armed["shot_a_game"] > 1
    assert (bare["shot_a_game"], bare["rod_hit_a_game"]) == (0, 0)
    assert bare["damage_taken_a_game"] > 2.5 * bare["hit_taken_a_game"] > 0
    with pytest.raises(UserError, match="The kit has: iron_sword, bow"):
        knockback.Batch("classic", without=["boww"])


def test_bridge_clutter_and_head_starts_change_only_the_games_that_draw_them():
    simulation = Simulation(find_game("bridge"), 200, Options(maps="orchard"))
    simulation.conditions.clutter = simulation.conditions.head_starts = 0.3
    simulation.reseed(0)
    simulation.restart()
    duels = simulation.tables.duels
    assert (duels["edits"]["copied"] > 0).mean() == pytest.approx(1 - 0.7**2, abs=0.1)
    assert (duels["board"]["lift"] > 0).mean() == pytest.approx(0.3, abs=0.1)
    assert (simulation.state_records["past_halfway"] > 0).any(1).mean() == pytest.approx(0.3, abs=0.1)


def test_the_lead_in_the_bridge_is_zero_sum_and_undone_by_being_sent_home():
    match = Match(find_game("bridge"), ("novice", "novice"), 1, Options(maps="orchard", max_ticks=600), 0)
    terms = np.array([tick.terms[0] for tick, _ in match.ticks()])
    distances = match.simulation.tables.duels["board"]["runs"]["distance"][0]
    assert terms["death"].any() and not terms["goal"].any()
    assert terms["lead"].sum(0) == pytest.approx(np.diff(distances) * [1, -1], abs=0.01)


def test_further_sumo_maps_have_other_platforms_that_the_bots_can_use():
    game, maps = find_game("sumo"), [f"seed-{seed}" for seed in range(1000, 1004)]
    assert len({float(r) for r in Simulation(game, 1, Options(maps=maps)).tables.atlas.sites["chart"]["radius"]}) > 2
    assert play_match(game, "expert", "idle", 16, Options(maps=maps), 0).wins == 16
    assert play_match(game, "idle", "idle", 16, Options(maps=maps, max_ticks=40), 0).draws == 16
