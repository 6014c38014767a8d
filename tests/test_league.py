"""The league, teachers, distilling and cloning."""

import dataclasses
import json

import numpy as np
import pytest
import torch
from test_training import TINY, trainer_for

import knockback
from knockback import UserError
from knockback.agents.files import load_network, save_network
from knockback.agents.network import Network
from knockback.cli.main import main
from knockback.games.registry import find_game
from knockback.selfplay import League, Partners, Pool
from knockback.training.configure import configure
from knockback.training.folder import RunFolder
from knockback.training.muon import orthogonalised
from knockback.training.run import train
from knockback.training.trainer import new_network

SUMO = find_game("sumo")
SMALL = ["--threads", "1", "--trials.games", "4", "--trials.rated-games", "0", "--trials.ticks", "20"]


def test_muon_makes_a_step_nearly_orthogonal():
    matrix = torch.randn(40, 12, generator=torch.Generator().manual_seed(0)) * torch.logspace(0, -2, 12)
    sizes = torch.linalg.svdvals(orthogonalised(matrix))
    assert 0.6 < sizes.min() < sizes.max() < 1.3


def test_guests_never_leave_the_pool_and_get_their_share():
    pool, league = Pool(), League(pool_size=4, guests=0.25)
    guest = pool.invite()
    for iteration in range(100):
        pool.add(iteration, league)
    assert pool.draw(2000, league, np.random.default_rng(0)).count(guest) == pytest.approx(500, abs=60)


def test_partners_are_bred_towards_what_troubles_the_learner_and_are_never_the_rated_bots():
    partners, rng = Partners(), np.random.default_rng(0)
    for _ in range(12):
        partners.renew(SUMO, 32, 0.5, rng)
        assert not set(partners.styles) & set(SUMO.styles.values())
        partners.record(np.array([[1.0, -style.clicks] for style in partners.styles]))
    assert np.mean([style.clicks for style in partners.styles[:8]]) > 11
    assert np.mean([style.clicks for style in partners.styles[16:]]) < 10


def test_only_long_runs_pay_for_seeds_and_exploiters():
    short, long = (configure("sumo", {"minutes": minutes}).league for minutes in (4, 10))
    assert (short.seeds, short.exploit_every) == (1, 0)
    assert long.seeds > 1 and long.exploit_every > 0


def test_a_league_carries_on_its_best_seed_and_takes_in_the_others_and_its_exploiters(tmp_path):
    league = {"seeds": 2, "seed_share": 0.15, "exploit_every": 4, "exploit_steps": 1, "swap_every": 1, "guests": 1.0}
    trials = {"trials": {"every": 3}}
    progress = train(configure("sumo", TINY, trials, {"steps": 3000, "league": league}), tmp_path)
    history = RunFolder(tmp_path).read_history()
    assert [row["iteration"] for row in history] == list(range(1, progress.iteration + 1))
    assert history[0] in [RunFolder(tmp_path / "seeds" / seed).read_history()[0] for seed in "12"]
    assert progress.pool.guests == [-2, -1]
    exploiter = RunFolder(tmp_path / "exploiters" / "4")
    assert exploiter.read_manifest().settings.league.sparring == 0
    assert load_network(exploiter.path / "rival-1.safetensors")[0].card.steps == history[3]["steps"]
    assert "Ratings from the trials" in RunFolder(tmp_path).report.read_text()


def test_an_exploiter_meets_its_target_alone():
    settings = configure("sumo", {"exploit": "champion"})
    assert (settings.init, settings.league.rivals, settings.league.guests) == ("champion", ("champion",), 1)
    assert settings.league.mirror == settings.league.sparring == 0
    assert (settings.ping, settings.ping_spread, settings.curriculum.scatter) == ((50,), 0, 0)
    assert settings.agent == knockback.load_agent("champion", "sumo").card.design


def test_each_game_gets_its_own_knockback():
    duels = trainer_for("sumo", {"knockback_spread": 0.2, "ppo": {"games": 64}}).simulation.tables.duels
    assert -0.2 <= duels["farther"].min() < -0.1 < 0.1 < duels["farther"].max() <= 0.2


def test_a_share_of_the_games_has_the_usual_conditions():
    duels = trainer_for("sumo", {"curriculum": {"usual": 0.5}, "ppo": {"games": 256}}).simulation.tables.duels
    at_50 = (duels["seats"]["client"]["ping"] == 50).all(1)
    assert 0.4 < at_50.mean() < 0.6
    assert (at_50 == (duels["farther"] == 0)).all()
    assert (at_50 == (duels["seats"]["link"]["jitter"] == 0).all(1)).all()


def test_steadiness_counts_changes_of_keys_and_turn():
    network = new_network(configure("sumo"), SUMO)
    hands, held = trainer_for().collector.learner.hands, torch.ones(5)
    still, turning, walking = (torch.zeros(8, 1) for _ in range(3))
    turning[5], walking[0] = 20, 1
    sure = network.head.certain_of(hands.sample_of(still))
    costs = [sure.unsteadiness(hands.sample_of(last), held).item() for last in (still, walking, turning)]
    assert costs == pytest.approx([0, 1, 5.7], abs=0.1)


class Walker:
    obs = "state"

    def __init__(self, game):
        pass

    def act(self, observations, first):
        ones = np.ones(len(first), int)
        return dict.fromkeys(("left", "click", "sprint", "jump", "pitch"), 0 * ones) | {
            "forward": -ones,
            "yaw": 5 * ones,
        }


@pytest.mark.parametrize(("teacher", "forward"), [("expert", 1), ("champion", 1), ("test_league:Walker", -1)])
def test_any_agent_can_teach(tmp_path, teacher, forward):
    words = ["--obs", "state", "--steps", "40000", "--ppo.games", "32", "--ppo.minibatch", "128", *SMALL]
    assert main(["distill", "sumo", "--teacher", teacher, "--out", str(tmp_path), *words]) == 0
    losses = [row["imitation_loss"] for row in RunFolder(tmp_path).read_history()]
    assert losses[-1] < 0.8 * losses[0]
    student = knockback.load_agent(tmp_path / "latest.safetensors")
    student.seed(0)
    actions = student.act(knockback.Batch("sumo", 64, seed=0).reset()[:, 0], np.ones(64, bool))
    assert (actions["forward"] == forward).mean() > 0.6


def test_a_run_folder_never_imports_its_teacher(tmp_path, capsys):
    train(configure("sumo", TINY, {"teacher": {"agent": "test_league:Walker"}}), tmp_path)
    assert main(["resume", str(tmp_path)]) == 2
    assert "--teacher test_league:Walker" in capsys.readouterr().err
    assert main(["resume", str(tmp_path), "--teacher", "test_league:Walker"]) == 0


def test_a_clone_of_recorded_games_plays_like_them_and_is_a_start_for_training(tmp_path, capsys):
    games, clone = str(tmp_path / "games"), str(tmp_path / "clone")
    assert main(["eval", "sumo", "expert", "--vs", "novice", "--games", "24", "--record", games]) == 0
    assert main(["clone", "sumo", games, "--teacher.player", "nobody", "--out", clone]) == 2
    assert "They name: expert, novice" in capsys.readouterr().err
    assert main(["clone", "classic", games, "--out", clone]) == 2
    assert (
        main(["clone", "sumo", games, "--teacher.player", "expert", "--steps", "200000", "--out", clone, *SMALL]) == 0
    )
    capsys.readouterr()
    assert main(["eval", "sumo", clone, "--vs", "idle", "--games", "32", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["win_rate"] > 0.8
    assert main(["train", "sumo", "--init", clone, "--steps", "1", "--out", str(tmp_path / "on"), *SMALL]) == 0
    assert knockback.load_agent(tmp_path / "on").card.steps > 200_000

    words = ["--obs", "pixels", "--steps", "1", "--ppo.games", "4", "--out", str(tmp_path / "pixels"), *SMALL]
    assert main(["clone", "sumo", f"{games}/000001.npz", *words]) == 0
    assert knockback.load_agent(tmp_path / "pixels").obs == "pixels"


def test_an_agent_from_before_a_state_field_was_added_plays_as_it_did(tmp_path):
    card = new_network(configure("sumo"), SUMO).card
    old = Network(dataclasses.replace(card, state_fields=SUMO.state_fields[:3] + SUMO.state_fields[4:]), SUMO)
    save_network(tmp_path / "old", old)
    states, felt, first = torch.randn(5, len(SUMO.state_fields)), torch.randn(5, 9), torch.ones(1, 5, dtype=torch.bool)
    known = torch.cat([states[:, :3], states[:, 4:]], 1)
    assert torch.allclose(
        load_network(tmp_path / "old")[0](states, first, None, felt)[0], old(known, first, None, felt)[0], atol=1e-5
    )
    save_network(tmp_path / "other", Network(dataclasses.replace(card, state_fields=("gone",)), SUMO))
    with pytest.raises(UserError, match="other state fields"):
        load_network(tmp_path / "other")
