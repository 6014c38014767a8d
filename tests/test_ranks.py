"""Several ranks over Gloo, on this machine's loopback. Run as a program, this file is one of them."""

import os
import socket
import subprocess
import sys
import time

import pytest
import safetensors.torch
import torch

from knockback.devices.ranks import ALONE, joined
from knockback.games.registry import find_game
from knockback.training.configure import configure
from knockback.training.folder import RunFolder
from knockback.training.ppo import Learner, Weights
from knockback.training.returns import RewardScale
from knockback.training.run import resume
from knockback.training.trainer import Trainer, new_network

GAMES, EPOCHS = 8, 3
SETTINGS = {
    "threads": 1,
    "map": [next(iter(find_game("sumo").maps))],
    "agent": {"layers": [16], "memory": 8},
    "ppo": {"games": GAMES, "horizon": 40, "sequence": 4, "minibatch": 320, "epochs": EPOCHS, "precision": "float32"},
    "league": {"mirror": 0, "sparring": 1},
}


def start_ranks(count, *words, program=(__file__,)):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(probe.getsockname()[1]), "WORLD_SIZE": str(count)}
    meeting["GLOO_SOCKET_IFNAME"] = socket.if_nameindex()[0][1]
    return [
        subprocess.Popen(
            [sys.executable, *program, *map(str, words)],
            env=os.environ | meeting | {"RANK": str(rank)},
            stderr=subprocess.PIPE,
            text=True,
        )
        for rank in range(count)
    ]


def update(ranks):
    """Every rank plays the same games, and learns from its own share of them, in two minibatches an epoch."""
    settings, game = configure("sumo", SETTINGS), find_game("sumo")
    network, generator = new_network(settings, game), torch.Generator().manual_seed(0)
    rollout = Trainer(settings, game, network, None, None).collector.collect(settings.ppo, 0.0, generator)[0]
    rollout = rollout._replace(rewards=rollout.rewards + torch.arange(GAMES))  # so that the ranks' moments differ
    own = slice(ranks.index, None, ranks.count)
    rollout = rollout._replace(
        **{name: part[:, own] for name, part in rollout._asdict().items() if isinstance(part, torch.Tensor)},
        sample=rollout.sample._make(part[..., own] for part in rollout.sample),
    )
    rollout = rollout._replace(rewards=RewardScale().scaled(rollout.rewards, ranks))
    learner = Learner(network, settings.ppo, ranks)
    learner._minibatches = lambda *_: [*torch.arange(rollout.first.numel() // 4).chunk(2)] * EPOCHS
    log = learner.update(rollout, Weights(1e-2, 1.0, 0.01, 0.0, 0.01), generator)
    return network.state_dict() | {name: torch.tensor(log[name]) for name in ("policy_loss", "kl", "gradient_norm")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two ranks make one update, and then train a league until the second is killed."""
    folder = tmp_path_factory.mktemp("ranks")
    (folder / "settings.toml").write_text(
        f"steps = 10_000_000\nthreads = 1\ncheckpoint_seconds = 0\nagent.layers = [16]\nmap = {SETTINGS['map']}\n"
        "ppo = { games = 16, horizon = 32, minibatch = 256, scale_rewards = true }\n"
        "league = { swap_every = 2, snapshot_every = 2, exploit_every = 3, exploit_steps = 1 }\n"
        "trials = { every = 1000, games = 2, rated_games = 0, ticks = 10 }\n"
    )
    first, second = start_ranks(
        2, folder, "train", "sumo", "--config", folder / "settings.toml", "--out", folder / "run"
    )
    try:
        while len(RunFolder(folder / "run").read_history()) < 5 and first.poll() is None and second.poll() is None:
            time.sleep(0.02)
        second.kill()
        said = first.communicate(timeout=300)[1]
    finally:
        for process in (first, second):
            process.kill()
    assert first.returncode == 2 and "Another rank has stopped" in said, said + second.communicate()[1]
    assert "Traceback" not in said
    return folder


def test_two_ranks_make_the_same_update_as_one_process(folder):
    alone, before = update(ALONE), new_network(configure("sumo", SETTINGS), find_game("sumo")).state_dict()
    first, second = (safetensors.torch.load_file(folder / f"update-{rank}") for rank in range(2))
    for name, wanted in alone.items():
        assert torch.equal(first[name], second[name])
        assert torch.allclose(first[name], wanted, atol=2e-5), name
    assert all((alone[name] - weight).abs().max() > 1e-3 for name, weight in before.items())


def test_a_run_goes_on_with_another_number_of_ranks_after_one_is_killed(folder, monkeypatch):
    run = RunFolder(folder / "run")
    before, manifest = run.read_history()[:4], run.manifest.read_text()
    assert before[0]["steps"] == 2 * 11 * 32  # each has 8 games, and both seats in 3 of them
    assert (run.path / "exploiters" / "3" / "best.safetensors").exists()
    last = run.read_history()[-1]
    run.manifest.write_text(manifest.replace("10000000", str(last["steps"] + 1)))
    monkeypatch.setattr("knockback.training.run.write_run_report", id)
    progress = resume(run.path)
    history = run.read_history()
    assert history[:4] == before and progress.iteration > last["iteration"] and -1 in progress.pool.guests
    assert [row["iteration"] for row in history] == list(range(1, progress.iteration + 1))
    assert progress.reward_scale.count == progress.steps


def test_no_thread_of_the_group_is_left_to_abort_the_exit():
    program = """
import glob, sys, torch
from knockback.devices.ranks import joined
with joined():
    torch.optim.Adam([torch.zeros(1)])
sys.exit(any("gloo" in open(name).read() for name in glob.glob("/proc/self/task/*/comm")))
"""
    for process in start_ranks(2, program=("-c", program)):
        said = process.communicate(timeout=100)[1]
        assert process.returncode == 0, said


if __name__ == "__main__":
    from contextlib import nullcontext

    from knockback.cli.main import main
    from knockback.training import crew, run

    with joined() as ranks:
        safetensors.torch.save_file(update(ranks), f"{sys.argv[1]}/update-{ranks.index}")
        crew.joined, run.write_run_report = lambda: nullcontext(ranks), id  # a process meets the others only once
        sys.exit(main(sys.argv[2:]))
