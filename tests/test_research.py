"""A study without forking the package: the examples, seeds, and comparing runs."""

import csv
import json
import subprocess
import sys

import gymnasium
import numpy as np
import own_loop
import own_network
import own_reward
import pytest
import torch
from conftest import EXAMPLES
from test_training import TINY, trainer_for

import knockback
from knockback import UserError
from knockback.cli.main import main
from knockback.games.registry import find_game
from knockback.live.levels import Ladder
from knockback.training.configure import configure
from knockback.training.folder import RunFolder

SMALL = [
    "--threads",
    "1",
    "--ppo.games",
    "8",
    "--trials.games",
    "2",
    "--trials.rated-games",
    "2",
    "--trials.ticks",
    "9",
]


@pytest.mark.parametrize("network", ["own_network:Residual", "own_network:Recurrent"])
@pytest.mark.parametrize("obs", ["state", "pixels"])
def test_a_users_network_learns_from_the_games_as_they_were_played(network, obs):
    trainer = trainer_for("sumo", {"network": network, "obs": obs, "max_ticks": 27, "teacher": {"weight": 0}})
    for _ in range(2):
        log = trainer.iterate()[1]
        assert log["first_kl"] < 1e-7 < log["kl"]


def test_a_users_network_works_everywhere_once_it_is_named_again(tmp_path):
    name, run = "own_network:Recurrent", str(tmp_path / "run")
    knockback.train("sumo", run, network=own_network.Recurrent, **TINY)
    script = f"""
import sys
from knockback.cli.main import main
refused = [["resume", {run!r}], ["eval", "sumo", {run!r}], ["serve", "sumo", "--agent", {run!r}, "--port", "0"]]
assert [main(words) for words in refused] == [2, 2, 2] and "own_network" not in sys.modules
sys.path.append({str(EXAMPLES)!r})
assert main(["eval", "sumo", {run!r}, "--games", "2", "--network", {name!r}]) == 0
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stderr.count(f"--network {name}")) == (0, 3), done.stderr
    assert main(["resume", run, "--steps", "1", "--network", name]) == 0
    film = ["--seconds", "0.2", "--size", "64", "64", "--out", str(tmp_path / "a.gif")]
    assert main(["watch", "sumo", run, "--network", name, *film]) == 0
    assert Ladder(find_game("sumo"), run).level("agent").player.card.network == name
    assert knockback.load_agent(run, network=name).card.steps > TINY["steps"]


class Flat(torch.nn.Module):
    def __init__(self, shape):
        super().__init__()

    def forward(self, observations):
        return observations.sum(1)


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ("test_research:Flat", r"shape \(batch, width\)"),
        ("builtins:list", "torch.nn.Module"),
        ("nothing", "module:attr"),
    ],
)
def test_a_network_that_breaks_the_contract_is_refused_before_any_folder_is_made(tmp_path, network, message):
    with pytest.raises(UserError, match=message):
        knockback.train("sumo", tmp_path / "run", network=network, **TINY)
    assert not (tmp_path / "run").exists()


def test_a_users_reward_term_is_paid_and_shown_through_every_interface():
    options = {"terms": {"near_edge": "own_reward:near_edge"}, "rewards": {"near_edge": -0.5}}
    still = dict.fromkeys(("forward", "left", "click", "sprint", "jump", "yaw", "pitch"), 0)
    single = gymnasium.make("knockback/Sumo-v0", **options)
    single.reset(seed=0)
    _, reward, _, _, info = single.unwrapped.step(still)
    assert (reward, info["reward_terms"]["near_edge"], info["reward_terms"]["win"]) == (-0.5, 1, 0)
    both = knockback.parallel_env("sumo", **options)
    both.reset(seed=0)
    assert both.step(dict.fromkeys(both.agents, still))[4]["player_1"]["reward_terms"]["near_edge"] == 1
    many = gymnasium.wrappers.vector.DictInfoToList(knockback.make_vec("sumo", 2, **options))
    many.reset(seed=0)
    assert many.step({name: np.zeros(2) for name in still})[4][1]["reward_terms"]["near_edge"] == 1


@pytest.mark.parametrize(
    ("terms", "message"),
    [({"win": own_reward.near_edge}, "plain name"), ({"a": 1.0}, "function"), ({"a": lambda now: 1.0}, "shape")],
)
def test_a_wrong_reward_term_is_refused(terms, message):
    with pytest.raises(UserError, match=message):
        env = knockback.make_vec("sumo", 2, terms=terms)
        env.reset()
        env.step(env.action_space.sample())


def test_a_users_reward_term_is_scheduled_and_logged_from_python_and_toml(tmp_path, capsys):
    history = RunFolder(own_reward.main(tmp_path / "python", **TINY)).read_history()
    assert history[0]["term/near_edge"] > 0
    words = ["train", "sumo", "--config", str(EXAMPLES / "own_reward.toml"), "--steps", "1", *SMALL]
    assert main([*words, "--rewards.near-edge", "-100", "--out", str(tmp_path / "toml")]) == 0
    row = RunFolder(tmp_path / "toml").read_history()[0]
    assert row["reward"] == pytest.approx(-100 * row["term/near_edge"], abs=0.1)
    assert main(["resume", str(tmp_path / "toml")]) == 2
    assert "--term own_reward:near_edge" in capsys.readouterr().err


def test_the_example_policy_beats_novice(capsys):
    assert main(["eval", "sumo", "own_policy:Rusher", "--vs", "novice", "--games", "32", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["win_rate"] > 0.8


def test_a_loop_that_is_not_ours_learns_with_our_pool_and_curriculum():
    hits = own_loop.main(12)
    assert hits[-1] > 1.5 * hits[0]


def test_an_unknown_setting_is_refused_with_the_nearest_name():
    with pytest.raises(UserError, match=r"Did you mean 'league\.window'"):
        configure("sumo", {"league": {"windw": 0.9}})


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for name, seeds, window in (("narrow", "2", "0.5"), ("wide", "4,7", "0.9")):
        words = ["--seeds", seeds, "--league.window", window, "--steps", "700", "--out", str(folder / name)]
        assert main(["train", "sumo", *words, *SMALL]) == 0
    return folder


def test_seeds_make_runs_that_compare_groups_by_their_settings(study, tmp_path):
    assert sorted(run.name for run in study.glob("*/*")) == ["seed-0", "seed-1", "seed-4", "seed-7"]
    assert main(["train", "sumo", "--seeds", "2", "--out", str(study / "wide")]) == 2
    assert main(["resume", str(study / "wide")]) == 0
    words = ["compare", str(study / "narrow"), *map(str, (study / "wide").iterdir()), "--out", str(tmp_path)]
    assert main(words) == 0
    with (tmp_path / "summary.csv").open(newline="") as file:
        rows = {row["group"]: row for row in csv.DictReader(file) if row["figure"] == "entropy"}
    assert list(rows) == ["league.window = 0.5", "league.window = 0.9"]
    a, b = (RunFolder(run).read_history()[-1]["entropy"] for run in (study / "narrow").iterdir())
    narrow = rows["league.window = 0.5"]
    assert float(narrow["mean"]) == pytest.approx((a + b) / 2)
    assert float(narrow["high"]) - float(narrow["mean"]) == pytest.approx(12.706 * abs(a - b) / 2)
    assert (tmp_path / "win_rate-expert.png").exists() and "<img" in (tmp_path / "report.html").read_text()
    assert main(words) == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"game": "sumo"', '"game": "classic"', "different games"),
        ('"game": "1"', '"game": "2"', "different game versions"),
        ("", "", "same settings and seed"),
    ],
)
def test_compare_refuses_what_is_not_comparable_and_says_which(study, tmp_path, capsys, old, new, message):
    run, other = RunFolder(study / "narrow" / "seed-0"), RunFolder(tmp_path)
    other.manifest.write_text(run.manifest.read_text().replace(old, new))
    other.history.write_text(run.history.read_text())
    assert main(["compare", str(run.path), str(other.path), "--out", str(tmp_path / "out")]) == 2
    error = capsys.readouterr().err
    assert message in error and str(other.path) in error
