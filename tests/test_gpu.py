"""The GPU path, without a GPU: see pretend_gpu.py. `knockback gpu` checks it on a real one."""

import dataclasses
import math

import numpy as np
import pytest
import safetensors.torch
import torch
from interpreter import interpreted
from pretend_gpu import CPU, Graph, pretend
from test_league import Walker
from test_training import TINY
from torch import nn

import knockback
from knockback import UserError
from knockback.agents.agent import Agent
from knockback.cli.main import main
from knockback.devices import choice, cuda_frames
from knockback.devices.cuda_games import CudaGames
from knockback.engine.blocks import AIR, block
from knockback.engine.world import Cell, set_block
from knockback.envs.options import Options
from knockback.envs.simulation import Simulation, finished
from knockback.envs.stepping import world_of
from knockback.games.registry import BUILT_IN, find_game
from knockback.importing import resolve
from knockback.maps.arena import Arena
from knockback.training import layering
from knockback.training.configure import configure
from knockback.training.folder import RunFolder
from knockback.training.layering import layered
from knockback.training.run import resume, train
from knockback.training.trainer import Trainer, new_network

SUMO = find_game("sumo")
SLAB = Arena("slab", np.full((6, 1, 6), block("stone"), np.uint16), (0, 0, 0), (((1.4, 1, 1.7), (4.5, 1, 4.2)),), -3)
SHORT = {
    "map": [next(iter(SUMO.maps))],
    "max_ticks": 3,
    "ppo": {"games": 4, "horizon": 4, "sequence": 2, "minibatch": 8},
}


@pytest.fixture
def gpu(monkeypatch):
    pretend(monkeypatch)


@pytest.mark.parametrize("name", BUILT_IN)
def test_games_in_progress_go_on_as_on_the_cpu(gpu, name):
    game = find_game(name)
    cpu = Simulation(game, 3, Options(maps=[next(iter(game.maps))], max_ticks=106, jitter=20, hide_unseen=True))
    cpu.seat_bot(slice(None), "expert")
    cpu.reseed(1)
    cpu.restart()
    for _ in range(100):
        cpu.restart(finished(cpu.tick().outcomes))
    if cpu.tables.atlas.edits["allowed"][0]:  # a section that is a game's own must come along
        x, y, z = map(math.floor, cpu.tables.duels["seats"]["player"]["body"]["low"][1, 0].item())
        assert interpreted(set_block)(interpreted(world_of)(interpreted(cpu.tables), 1), Cell(x, y - 1, z), AIR)
    games, ended = CudaGames(cpu, CPU), 0
    for _ in range(8):
        wanted, got = cpu.tick(), games.tick()
        assert np.array_equal(got.outcomes, wanted.outcomes)
        assert np.allclose(got.rewards, wanted.rewards.ravel(), atol=1e-6)
        assert np.allclose(games.states, cpu.states, atol=1e-5)
        cpu.restart(over := finished(wanted.outcomes))
        games.restart(torch.from_numpy(np.isin(np.arange(3), over)))
        ended += len(over)
    assert ended and np.allclose(games.states, cpu.states, atol=1e-5)


def test_frames_agree_with_the_cpus_while_blocks_change_and_the_room_for_faces_runs_out(gpu, monkeypatch):
    monkeypatch.setattr(cuda_frames, "ROOM", (96, 1024))
    cpu = Simulation(SUMO, 2, Options(maps=[SLAB], size=20, colour=True), editable=True)
    cpu.reseed(0)
    cpu.restart()
    games, rows = CudaGames(cpu, CPU), np.array([2])
    before = cpu.frames(rows)
    for height in (1, 2):
        for tables in (interpreted(cpu.tables), games._tables):
            interpreted(set_block)(interpreted(world_of)(tables, 1), Cell(3, height, 2), block("gold_block"))
        wanted, got = cpu.frames(rows), games.observe("pixels", torch.from_numpy(rows), {}).numpy()
        assert (wanted != before).any(3).mean() > 0.02
        assert (np.abs(wanted.astype(int) - got).max(3) <= 1).mean() >= 0.995
        games.check()
        before = wanted
    monkeypatch.setattr(cuda_frames, "ROOM", (8, 1024))
    cpu.tables.atlas.sections["stale"] = True
    games = CudaGames(cpu, CPU)
    games.observe("pixels", torch.tensor([0]), {"size": 2})
    with pytest.raises(UserError, match="more than a GPU has room"):
        games.check()


def apart(situation):
    return situation.state["other_distance"] + situation.action["jump"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"opponent": "skilled", "actions": "discrete"},
        {"opponent": Walker("sumo"), "terms": {"apart": apart}, "rewards": {"apart": 2.0}},
    ],
)
def test_a_batch_gives_as_tensors_what_it_gives_on_the_cpu(gpu, options):
    cpu, cuda = (knockback.Batch("sumo", 3, maps=[SLAB], max_ticks=4, device=d, **options) for d in ("cpu", "cuda"))
    seats, kept = (3,) if "opponent" in options else (3, 2), [(cpu.reset(5), cuda.reset(5))]
    cpu.action_space.seed(0)
    for tick in range(6):
        action = cpu.action_space.sample()
        if isinstance(action, dict):
            action = {name: np.full(seats, value) for name, value in action.items()}
            tensors = {name: torch.from_numpy(values) for name, values in action.items()}
        else:
            tensors = torch.from_numpy(action := np.tile(action, (*seats, 1)))
        (*wanted, wanted_info), (*got, info) = cpu.step(action), cuda.step(tensors)
        kept += [*zip(wanted, got, strict=True), *((wanted_info[k], info[k]) for k in ("ended", "final_obs", "winner"))]
        kept += [(wanted_info["reward_terms"][name], values) for name, values in info["reward_terms"].items()]
        if tick == 1:
            kept.append((cpu.restart([1]), cuda.restart(torch.tensor([1]))))
            for batch in (cpu, cuda):
                batch.set_rewards({"attack": 0.5})
    for wanted, got in kept:  # only now, since every one is the caller's to keep
        assert isinstance(got, torch.Tensor) and got.numpy().dtype == wanted.dtype and got.shape == wanted.shape
        assert np.allclose(got, wanted, atol=1e-5)


def test_a_wrong_action_never_reaches_a_kernel(gpu):
    batch, discrete = (knockback.Batch("sumo", 1, device="cuda", maps=[SLAB], actions=a) for a in ("dict", "discrete"))
    batch.reset(), discrete.reset()
    still = {name: torch.zeros(1, 2) for name in batch.action_space}
    for name, value, message in [("jump", 2, "one of 0, 1"), ("left", 0.5, "is 0.5"), ("yaw", torch.nan, "finite")]:
        with pytest.raises(UserError, match=message):
            batch.step(still | {name: torch.full((1, 2), value)})
    with pytest.raises(UserError, match=r"has shape \(2,\)"):
        batch.step(still | {"jump": torch.zeros(2)})
    with pytest.raises(UserError, match="from 0 to 2"):
        discrete.step(torch.full((1, 2, 7), 3))
    batch.step(still)


def trainer_for(*layers, teacher=None):
    settings, pool = configure("sumo", TINY, SHORT, *layers), {}

    def keep(member, network):
        pool[member] = new_network(dataclasses.replace(settings, seed=member), SUMO)

    return Trainer(settings, SUMO, new_network(settings, SUMO), keep, pool.get, teacher)


def logs_of(trainer, iterations=4):
    logs = []
    for _ in range(iterations):
        steps, log = trainer.iterate()
        trainer.progress.advance(steps, 0, trainer.settings)
        logs.append(log)
    return logs


def plain_frames(sights, scene, seats, frames, canvases, rows, columns):
    """Stands in for the renderer, which is too slow in the simulator for a training run."""
    for index in range(len(seats)):
        frames._data[index] = np.random.default_rng(sights.views[seats[index] >> 1, 0].tick).integers(256, size=84)[
            :, None
        ]


CHANGING = {
    "steps": 100,
    "league": {"mirror": 0.25, "sparring": 0.25, "swap_every": 1, "snapshot_every": 1, "breed_every": 2},
    "ppo": {"scale_rewards": True, "minibatch": 6, "steadiness": "0.1@2, 0@3"},
    "teacher": {"weight": "1@0, 0@9", "guidance": "0.8@0, 0@4", "beyond": "1@0, 3@9"},
    "rewards": {"attack": "0@0, 1@4"},
}


@pytest.mark.parametrize("obs", ["state", "pixels"])
def test_graphs_learn_exactly_what_plain_calls_do(gpu, monkeypatch, obs):
    monkeypatch.setattr(cuda_frames.drivers, "render", plain_frames)
    monkeypatch.setattr(cuda_frames, "THREADS", 1)
    monkeypatch.setattr(cuda_frames, "MOST_BLOCKS", 1)
    layer = {"obs": obs, "ppo": {"optimiser": "adam", "precision": "bfloat16"}} if obs == "pixels" else {}
    teacher = SUMO.styles["expert"] if obs == "state" else Agent(new_network(configure("sumo"), SUMO), SUMO)
    plain, graphs = (trainer_for(CHANGING, layer, {"graphs": wanted}, teacher=teacher) for wanted in (False, True))
    wanted, replays = logs_of(plain), Graph.replays
    assert logs_of(graphs) == wanted
    assert graphs.collector._rollout._graphs and Graph.replays > replays + 20


def test_an_iteration_is_the_cpus(monkeypatch):
    wanted = logs_of(trainer_for(CHANGING, teacher=SUMO.styles["expert"]), 3)
    pretend(monkeypatch)
    for got, log in zip(logs_of(trainer_for(CHANGING, teacher=SUMO.styles["expert"]), 3), wanted, strict=True):
        assert got == pytest.approx(log, rel=1e-2, abs=1e-4)


def test_a_numpy_teacher_works_through_a_copy(gpu):
    assert all(log["imitation_loss"] > 0 for log in logs_of(trainer_for(CHANGING, teacher=Walker("sumo")), 3))


class Waiting(nn.Linear):
    def __init__(self, shape):
        super().__init__(shape[0], 4)

    def forward(self, states):
        return super().forward(states / max(states.max().item(), 1))


def test_a_network_that_waits_for_the_gpu_is_told_to_do_without_graphs(gpu):
    resolve(network := "test_gpu:Waiting")
    with pytest.raises(UserError, match="--no-graphs"):
        logs_of(trainer_for({"network": network}), 2)
    logs_of(trainer_for({"network": network, "graphs": False}), 2)


def test_a_run_goes_from_one_device_to_the_other_and_back(tmp_path, monkeypatch):
    monkeypatch.setattr("knockback.training.run.write_run_report", id)
    steps = train(configure("sumo", TINY, SHORT, {"steps": 1}), tmp_path).steps
    with monkeypatch.context() as patch:
        pretend(patch)
        resume(tmp_path, steps=2 * steps)
    assert not any(name.startswith("games/") for name in safetensors.torch.load_file(RunFolder(tmp_path).checkpoint))
    assert (
        resume(tmp_path, steps=1).steps == knockback.load_agent(tmp_path / "latest.safetensors").card.steps == 4 * steps
    )
    assert [row["iteration"] for row in RunFolder(tmp_path).read_history()] == [1, 2, 3, 4]


def test_a_gpu_gets_batches_to_suit_it_unless_the_run_is_short(monkeypatch):
    monkeypatch.setattr(layering, "kind_of", lambda device: "cpu" if device == "cpu" else "cuda")
    layers = {}, {"device": "cpu"}, {"steps": 10**6}, {"ppo": {"games": 64}}, {"recipe": "thesis"}
    assert [layered("sumo", layer)[0].ppo.games for layer in layers] == [65536, 1024, 1024, 64, 408]
    for game in BUILT_IN:
        assert layered(game, {"obs": "pixels"})[0].ppo.games == 2048 < layered(game)[0].ppo.games


def test_without_a_gpu_one_line_says_what_to_do(tmp_path, capsys):
    for words in (["train", "sumo", "--device", "cuda"], ["gpu"]):
        assert main([*words, "--out", str(tmp_path / "run")]) == 2
        assert "nvidia-smi" in (said := capsys.readouterr().err) and said.count("\n") == 1
    assert not any(tmp_path.iterdir())
    for make, message in [
        (lambda: knockback.Batch("sumo", device="cuda"), "nvidia-smi"),
        (lambda: knockback.Batch("sumo", device="gpu"), "Choose from: cpu, cuda"),
        (lambda: knockback.Batch("mob_chase", device="cuda"), "CPU only"),
        (lambda: knockback.make_vec("sumo", device="cuda"), "CPU only"),
    ]:
        with pytest.raises(UserError, match=message):
            make()


def test_a_missing_extra_and_too_little_memory_say_what_to_do(monkeypatch):
    monkeypatch.setattr(choice, "_has_gpu", lambda: True)
    monkeypatch.setattr(torch.version, "cuda", None)
    assert "built without CUDA" in choice.gpu_problem.__wrapped__()
    monkeypatch.setattr(torch.version, "cuda", "12.8")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(choice, "find_spec", lambda _: None)
    assert "pip install 'knockback[cuda12]'" in choice.gpu_problem.__wrapped__()
    with pytest.raises(MemoryError, match="Lower num_games"), choice.enough_memory("Lower num_games"):
        raise torch.OutOfMemoryError
