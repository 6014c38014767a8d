import dataclasses
import json
import random
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import safetensors.torch
import torch

import knockback
from knockback import UserError
from knockback.agents.design import Card
from knockback.agents.distribution import Distribution, Sample
from knockback.agents.network import Convolutions
from knockback.envs.options import Options
from knockback.evaluation.matches import play_match
from knockback.games.registry import find_game
from knockback.training.configure import configure
from knockback.training.folder import RunFolder
from knockback.training.pool import Pool
from knockback.training.progress import Progress
from knockback.training.returns import RewardScale, advantages, short_returns
from knockback.training.run import resume, train
from knockback.training.schedule import Moment, value_at
from knockback.training.settings import League
from knockback.training.trainer import Trainer, new_network

TINY = {
    "threads": 1,
    "steps": 1024,
    "ppo": {"games": 8, "horizon": 40, "sequence": 20, "minibatch": 160, "epochs": 1, "precision": "float32"},
    "agent": {"channels": [4, 4, 4], "layers": [16], "memory": 8},
    "trials": {"games": 4, "rated_games": 2, "ticks": 20},
}


def trainer_for(game="sumo", *layers):
    settings, rules, pool = configure(game, TINY, *layers), find_game(game), {}
    network = new_network(settings, rules)
    return Trainer(
        settings, rules, network, lambda past, _: pool.update({past: new_network(settings, rules)}), pool.get
    )


def column(*values):
    return torch.tensor(values)[:, None]


def test_advantages_and_returns_match_numbers_worked_by_hand():
    rewards, values, ended = (
        column(1.0, 2.0, 3.0, 4.0),
        column(10.0, 20.0, 30.0, 40.0),
        column(False, True, False, False),
    )
    following = column(20.0, 8.0, 40.0, 50.0)  # the game was cut off, in a state worth 8
    assert advantages(rewards, values, following, ended, 0.5, 0.5).flatten().tolist() == [-2.5, -14, -9.75, -11]
    assert short_returns(rewards, following, ended, 0.5, 1).flatten().tolist() == [11, 6, 23, 29]
    assert short_returns(rewards, following, ended, 0.5, 5).flatten().tolist() == [4, 6, 17.5, 29]


def test_rewards_are_divided_by_the_deviation_of_all_so_far_and_keep_their_mean():
    scale = RewardScale()
    scale.scaled(torch.tensor([0.0, 4.0]))
    assert scale.scaled(torch.tensor([4.0, 0.0])).tolist() == [2, 0]


def test_a_cut_off_bootstraps_and_a_true_end_does_not():
    trainer = trainer_for(
        "sumo",
        {
            "max_ticks": 25,
            "curriculum": {"scatter": 0},
            "rewards": {"hit_given": 0, "hit_taken": 0},
            "ppo": {"games": 64},
        },
    )
    rollout = trainer.collector.collect(trainer.settings.ppo, 0.0, torch.Generator().manual_seed(0))[0]
    decided, cut = rollout.ended & (rollout.rewards != 0), rollout.ended & (rollout.rewards == 0)
    assert decided.any() and cut.any()
    assert (rollout.following[decided] == 0).all()
    assert (rollout.following[cut] != 0).all()
    assert torch.equal(rollout.first[1:], rollout.ended[:-1])  # and no filler step lies between two games


@pytest.mark.parametrize("layer", [{}, {"obs": "pixels", "teacher": {"weight": 0}}, {"agent": {"repeat": 3}}])
def test_the_first_minibatch_sees_the_games_exactly_as_they_were_played(layer):
    trainer = trainer_for(
        "sumo",
        {"max_ticks": 27, "agent": {"most_turn": 1.0}, "ppo": {"learning_rate": 0.01, "policy_weight": 1}},
        layer,
    )
    for _ in range(3):
        log = trainer.iterate()[1]
        trainer.progress.advance(1, 0, trainer.settings)
        assert log["first_kl"] < 1e-7 < log["kl"]


def test_the_distribution_agrees_with_pytorchs_own():
    network = new_network(configure("classic"), find_game("classic"))
    distribution = network.head(torch.randn(2000, 128, generator=torch.Generator().manual_seed(0)) * 100)[0]
    sample = distribution.sample(torch.Generator().manual_seed(0))
    choices = torch.distributions.Categorical(logits=distribution.log_chances.transpose(1, 2))
    turns = torch.distributions.Normal(distribution.means, distribution.deviations)
    expected = choices.log_prob(sample.choices).sum(0) + turns.log_prob(sample.turns).sum(0)
    assert torch.allclose(distribution.log_likelihood(Sample(*sample)), expected, atol=1e-4)
    assert distribution.mean_entropy().item() == pytest.approx(
        torch.cat([choices.entropy(), turns.entropy()]).mean().item(), 1e-5
    )
    assert expected.mean().item() == pytest.approx(-8 * distribution.mean_entropy().item(), 0.02)
    assert sample.choices.amax(1).tolist() == [2, 2, 2, 1, 1, 2]
    assert distribution.divergence_from(distribution).mean().item() == pytest.approx(0, abs=1e-6)


def test_the_first_layer_is_an_8_by_8_convolution_with_stride_4():
    stack, frames = Convolutions((4, 4, 4)), torch.randint(256, (2, 84, 84, 1), dtype=torch.uint8)
    first = stack.layers[0]
    weight = first.weight.view(4, 4, 4, 2, 2).permute(0, 3, 1, 4, 2).reshape(4, 1, 8, 8)
    plain = torch.nn.functional.conv2d((frames.permute(0, 3, 1, 2).float() - 128) / 128, weight, first.bias, 4)
    assert torch.allclose(stack(frames), stack.layers[1:](plain).permute(0, 2, 3, 1).flatten(1), atol=1e-5)


class TestThesisRecipe:
    def test_has_the_thesis_settings(self):
        settings = configure("sumo", {"recipe": "thesis"})
        ppo, league = settings.ppo, settings.league
        assert (settings.obs, settings.agent.channels, settings.agent.layers, settings.agent.memory) == (
            "pixels",
            (32, 64, 64),
            (512,),
            256,
        )
        assert (ppo.minibatch, ppo.sequence, ppo.epochs, ppo.clip, ppo.learning_rate, ppo.value_steps) == (
            1280,
            20,
            4,
            0.1,
            5e-4,
            5,
        )
        assert (league.window, league.sparring, league.mirror, settings.steps) == (0.5, 0, 0, 6800 * 65_280)
        assert [value_at(settings.rewards["attack"], Moment(i, 0)) for i in (1000, 1500, 2000, 3000)] == [
            0,
            -0.25,
            -0.5,
            0,
        ]
        assert [value_at(settings.rewards["hit_given"], Moment(i, 0)) for i in (0, 1500, 4000)] == [10, 5, 0]

    def conditions_at(self, trainer, iteration):
        trainer.progress.iteration = iteration
        trainer.iterate()
        return trainer.simulation.conditions

    @pytest.mark.parametrize("scale", [1, 0.1])
    def test_opens_sumo_maps_one_by_one(self, scale):
        trainer = trainer_for("sumo", {"recipe": "thesis", "obs": "state", "schedule_scale": scale})
        assert [self.conditions_at(trainer, int(i * scale)).maps_open for i in (0, 190, 200, 290, 300, 500, 900)] == [
            1,
            1,
            2,
            2,
            3,
            5,
            5,
        ]

    def test_spreads_bridge_spawns_until_iteration_2000(self):
        trainer = trainer_for("bridge", {"recipe": "thesis", "obs": "state"})
        assert abs(trainer.simulation.tables.duels["seats"]["player"]["body"]["low"]["x"]).max() < 1
        assert [self.conditions_at(trainer, i).spread for i in (0, 1000, 2000, 3500)] == [0, 0.5, 1, 1]
        weights = dict(zip(trainer.game.term_names, trainer.simulation.tables.weights, strict=True))
        assert (weights["goal"], weights["fall"]) == pytest.approx((200, -13))

    def test_opens_classic_barriers_when_under_two_percent_of_ten_iterations_were_draws(self):
        trainer = trainer_for("classic", {"recipe": "thesis", "obs": "state"})
        progress, curriculum = trainer.progress, trainer.settings.curriculum
        assert trainer.simulation.conditions.barriers * 136 == pytest.approx(7)
        for drawn, opened in [(2, 0)] * 10 + [(1, 0.02), (3, 0.02), (0, 0.04)]:
            progress.course.record(drawn, 100, curriculum)
            assert progress.course.opened == pytest.approx(opened)
        assert self.conditions_at(trainer, 0).barriers * 136 == pytest.approx(7 + 0.04 * 136)

    @pytest.mark.parametrize("game", ["sumo", "classic", "bridge"])
    def test_trains_on_pixels(self, game):
        trainer = trainer_for(game, {"recipe": "thesis"})
        before = trainer.network.head.linear.weight.clone()
        assert trainer.iterate()[0] == 320
        assert not torch.equal(before, trainer.network.head.linear.weight)


def test_the_pool_holds_an_even_spread_of_the_newest_share():
    pool, league = Pool(), League(window=0.5, pool_size=10)
    for iteration in range(1001):
        pool.add(iteration, league)
    kept = sorted(pool.scores)
    assert (len(kept), kept[0] >= 500, kept[-1]) == (10, True, 1000)
    assert np.diff(kept).max() < 130


def test_hard_opponents_are_drawn_more_often():
    pool = Pool({1: 0.5, 2: 0.5})
    pool.record(1, 0, 1000)
    assert pool.draw(200, League(hardness=2), np.random.default_rng(0)).count(2) > 190


def test_schedules_never_run_backwards_when_a_run_is_extended():
    progress, settings = Progress(), configure("sumo", {"steps": 100})
    progress.advance(50, 0, settings)
    progress.advance(50, 0, dataclasses.replace(settings, steps=250))
    assert progress.share == pytest.approx(0.625)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("é run") / "first"
    train(
        configure("sumo", {"steps": 2_600_000, "threads": 1, "trials": {"games": 32, "rated_games": 32, "every": 30}}),
        folder,
    )
    return folder


def test_a_short_run_beats_novice_and_leaves_all_its_files(run):
    assert play_match(find_game("sumo"), knockback.load_agent(run), "novice", 200, Options(), 0).win_rate > 0.6
    folder = RunFolder(run)
    assert folder.read_manifest().versions["game"] == "1"
    assert "win_rate/expert" in folder.read_history()[-1]
    assert folder.report.read_text().count("<img") >= 8
    assert any(folder.tensorboard.iterdir())


def test_fast_agents_keep_to_15_clicks_a_second_and_30_degrees_a_tick(run):
    agent = knockback.load_agent(run)
    agent.network.head.linear.bias.data[[7, 15, 16]] = 50  # always click, and turn as far as possible
    actions = [agent.act(np.zeros((4, len(knockback.state_fields("sumo")))), np.zeros(4, bool)) for _ in range(100)]
    clicks = np.array([action["click"] for action in actions])
    assert np.lib.stride_tricks.sliding_window_view(clicks, 20, axis=0).sum(-1).max() == 15
    assert 29 < max(np.hypot(action["yaw"], action["pitch"]).max() for action in actions) <= 30


def test_a_run_is_never_overwritten_or_shared(run):
    with pytest.raises(UserError, match="already holds a run"):
        train(configure("sumo", TINY), run)
    with RunFolder(run).claimed(), pytest.raises(UserError, match="Another process"):
        resume(run)


def test_init_starts_from_an_agent_and_names_a_mismatch(run, tmp_path):
    with pytest.raises(UserError, match=r"agent\.layers is \(128, 128\)"):
        train(configure("sumo", {"init": str(run), "agent": {"layers": [8]}}), tmp_path / "a")
    train(
        configure(
            "sumo", TINY, {"init": str(run), "agent": {"channels": [32, 64, 64], "layers": [128, 128], "memory": 0}}
        ),
        tmp_path / "a",
    )
    assert knockback.load_agent(tmp_path / "a").card.steps > 1_000_000


def test_a_pixel_run_trains_its_teacher_first_and_resumes_further(tmp_path):
    small = {"obs": "pixels", "teacher": {"steps": 1}}
    steps = train(configure("sumo", TINY, small), tmp_path).steps
    assert knockback.load_agent(tmp_path / "teacher").obs == "state"
    assert resume(tmp_path, steps=1).steps > steps
    assert "imitation_loss" in RunFolder(tmp_path).read_history()[-1]
    assert (
        play_match(
            find_game("sumo"),
            knockback.load_agent(tmp_path),
            knockback.load_agent(tmp_path / "teacher"),
            2,
            Options(max_ticks=20),
            0,
        ).games
        == 2
    )


def test_nan_stops_a_run_with_its_last_good_checkpoint_intact(tmp_path):
    settings = configure("sumo", TINY, {"steps": 10_000, "checkpoint_seconds": 0, "rewards": {"attack": "0@2, 3e38@3"}})
    with pytest.raises(FloatingPointError, match="checkpoint is intact"), np.errstate(all="ignore"):
        train(settings, tmp_path)
    assert all(
        tensor.isfinite().all() for tensor in safetensors.torch.load_file(tmp_path / "checkpoint.safetensors").values()
    )
    assert knockback.load_agent(tmp_path).card.steps == 3 * 440


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-50], "damaged"),
        (lambda data: data.replace(b'"version":"1"', b'"version":"9"'), "Upgrade"),
        (lambda _: b"hello", "damaged"),
    ],
)
def test_a_bad_agent_file_is_refused(run, tmp_path, damage, message):
    (tmp_path / "agent").write_bytes(damage((run / "best.safetensors").read_bytes()))
    with pytest.raises(UserError, match=message):
        knockback.load_agent(tmp_path / "agent")


def test_a_stored_file_never_causes_an_import(run, tmp_path):
    from knockback.agents.files import write_tensors

    write_tensors(tmp_path / "agent", "agent", Card("this:s", 1, "state", (), configure("sumo").agent), {})
    manifest = json.loads((run / "run.json").read_text())
    manifest["settings"]["game"] = "this:s"
    (tmp_path / "run.json").write_text(json.dumps(manifest))
    for opener in (lambda: knockback.load_agent(tmp_path / "agent"), lambda: resume(tmp_path)):
        with pytest.raises(UserError, match="never causes an import"):
            opener()
    assert "this" not in sys.modules


def test_a_run_that_is_killed_and_interrupted_ends_as_one_left_alone(tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text(
        "steps = 40_000\nthreads = 1\ncheckpoint_seconds = 0.1\nagent.memory = 8\nagent.layers = [16]\n"
        "ppo = { games = 16, horizon = 32, sequence = 8, minibatch = 256, scale_rewards = true }\n"
        "league = { swap_every = 3, snapshot_every = 2, pool_size = 3 }\n"
        "trials = { every = 10, games = 4, rated_games = 0, ticks = 30 }\n"
    )
    command, rng = [sys.executable, "-m", "knockback"], random.Random(0)
    subprocess.run([*command, "train", "sumo", "--config", config, "--out", tmp_path / "alone"], check=True)
    folder, words = RunFolder(tmp_path / "killed"), ["train", "sumo", "--config", config, "--out", tmp_path / "killed"]
    for stop, iterations in ((signal.SIGKILL, 8), (signal.SIGINT, 20), (signal.SIGKILL, 35)):
        process = subprocess.Popen(
            [*command, *words], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler)
        )
        while len(folder.read_history()) < iterations and process.poll() is None:
            time.sleep(0.01)
        time.sleep(rng.uniform(0, 0.1))
        process.send_signal(stop)
        assert process.wait() == (130 if stop == signal.SIGINT else -stop)
        words = ["resume", folder.path]
    subprocess.run([*command, *words], check=True)
    for name in ("latest.safetensors", "best.safetensors"):
        alone, killed = (safetensors.torch.load_file(tmp_path / run / name) for run in ("alone", "killed"))
        assert all(torch.equal(alone[key], killed[key]) for key in alone)
    rows = [
        [(row["iteration"], row["value_loss"]) for row in RunFolder(tmp_path / run).read_history()]
        for run in ("alone", "killed")
    ]
    assert rows[0] == rows[1]


def test_sharpening_raises_each_likelihood_to_a_power():
    usual = Distribution(torch.tensor([[[0.75], [0.25]]]).log(), torch.ones(2, 1), torch.full((2, 1), 6.0))
    sharp = usual.sharpened(4)
    assert sharp.log_chances.exp().flatten().tolist() == pytest.approx([81 / 82, 1 / 82])
    assert (sharp.means.tolist(), sharp.deviations.tolist()) == ([[1], [1]], [[3], [3]])
