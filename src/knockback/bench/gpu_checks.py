"""What a GPU must show: that it agrees with the CPU, that it is fast, and that agents learn on it."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.lib.recfunctions import structured_to_unstructured

from knockback.agents.files import load_agent
from knockback.bench.suite import SHORT_THESIS, training_speed
from knockback.bench.timing import rate
from knockback.devices.batch import CudaBatch
from knockback.devices.choice import open_device
from knockback.devices.cuda_games import CudaGames
from knockback.devices.games import Games
from knockback.engine.duel import Outcome
from knockback.envs.options import Options
from knockback.envs.simulation import Simulation, finished
from knockback.evaluation.matches import Score, play_match
from knockback.games.game import Game
from knockback.games.registry import find_game
from knockback.jit import Array
from knockback.training.configure import configure
from knockback.training.folder import RunFolder
from knockback.training.run import train

COMPARED, PLAYED_FIRST = 256, 400  # games, and ticks before they are compared
MATCH, MATCH_TICKS = 1024, 4000
REPLAYED, SECONDS = 200, 2.0
LIGHT, ARMED, BUILDING, DRAWN = 262144, 65536, 16384, 4096  # games at once; the second and third take more memory
THESIS_SPEED = 150_000
SELF_TAUGHT = {"teacher": {"weight": 0, "guidance": 0}, "ppo": {"policy_weight": 1, "entropy_weight": 0.005}}


class Check(NamedTuple):
    name: str
    value: float
    target: float
    at_most: bool = False
    note: str = ""

    @property
    def passed(self) -> bool:
        return self.value <= self.target if self.at_most else self.value >= self.target


def agreement(name: str) -> Iterator[Check]:
    """From the middle of games between experts."""
    game, device = find_game(name), open_device("cuda")
    cpu = _between("expert", game, COMPARED, Options(jitter=20))
    for _ in range(PLAYED_FIRST):
        cpu.restart(finished(cpu.tick().outcomes))
    gpu, rows = CudaGames(cpu, device), np.arange(2 * COMPARED)
    frames = gpu.observe("pixels", gpu.tensor(rows), {}).cpu().numpy()
    gpu.check()
    alike = np.abs(frames.astype(int) - cpu.frames(rows)) <= 1
    yield Check(f"{name}: share of pixels within 1 level", float(alike.mean()), 0.995)

    rewards = gpu.tick().rewards.cpu().numpy() - cpu.tick().rewards.ravel()
    wanted, states = _bodies(cpu), np.abs(gpu.states.cpu().numpy() - cpu.states)
    gpu.mirror.fetch(cpu.tables.duels)
    error = max(np.abs(_bodies(cpu) - wanted).max(), np.abs(rewards).max())
    yield Check(f"{name}: worst error of bodies and rewards in a tick", float(error), 1e-6, at_most=True)
    yield Check(f"{name}: share of state values within 1e-5", float((states <= 1e-5).mean()), 0.995)

    options = Options(ping=(20, 120), max_ticks=MATCH_TICKS)
    ours = _score(CudaGames(_between("skilled", game, MATCH, options), device))
    theirs = _score(Games(_between("skilled", game, MATCH, options)))
    overlap = min(ours.win_rate_95[1], theirs.win_rate_95[1]) - max(ours.win_rate_95[0], theirs.win_rate_95[0])
    note = f"GPU {ours.win_rate:.1%}, CPU {theirs.win_rate:.1%}"
    yield Check(f"{name}: overlap of the win rates' intervals", overlap, 0.0, note=note)


def _between(bot: str, game: Game, games: int, options: Options) -> Simulation:
    simulation = Simulation(game, games, options)
    simulation.seat_bot(slice(None), bot)
    simulation.reseed(0)
    simulation.restart()
    return simulation


def _bodies(simulation: Simulation) -> Array:
    seats = simulation.tables.duels["seats"]
    return np.stack([structured_to_unstructured(seats[side]["body"], float) for side in ("player", "client")])


def _score(games: Games) -> Score:
    while ((outcomes := games.tick().outcomes) == Outcome.PLAYING.value).any():
        pass
    wins, losses = (int((outcomes == seat).sum()) for seat in range(2))
    return Score(wins, len(outcomes) - wins - losses, losses, {})


def batch_speeds(name: str) -> Iterator[Check]:
    """Through `Batch`, on replayed `expert` games, resets included."""
    game = find_game(name)
    games = LIGHT if not game.kit else ARMED if game.kit.block == "none" else BUILDING
    yield Check(f"{name}: agent-steps/s on state", _batch_speed(game, games, "state"), 1e8 if game.kit else 3e8)
    yield Check(f"{name}: frames/s", _batch_speed(game, DRAWN, "pixels"), 3e6)


def _batch_speed(game: Game, games: int, obs: str) -> float:
    actions = _expert_actions(game, games)
    batch = CudaBatch(game, games, device="cuda", obs=obs)

    def replay() -> int:
        batch.reset(0)
        for action in actions:
            batch.step(action)
        torch.cuda.synchronize()
        return len(actions) * 2 * games

    return rate(replay, SECONDS)


def _expert_actions(game: Game, count: int) -> list[dict[str, Any]]:
    games, actions = CudaGames(Simulation(game, count, Options()), open_device("cuda")), []
    games.seat(np.arange(2 * count), "expert")
    games.reseed(0)
    games.restart()
    for _ in range(REPLAYED):
        games.restart(games.tick().outcomes != Outcome.PLAYING.value)
        planes = games.actions.clone().unflatten(1, (count, 2))
        actions.append({name: planes[plane] for name, plane in games.simulation.controls.planes.items()})
    return actions


def training_speeds(name: str) -> Iterator[Check]:
    for title, ours, theirs, peer, package, target in [
        ("on state", {}, {}, "Stable-Baselines3", "stable_baselines3", 2e7),
        ("by the thesis's recipe", {"recipe": "thesis"}, SHORT_THESIS, "RecurrentPPO", "sb3_contrib", THESIS_SPEED),
    ]:
        game, note = find_game(name), f"{peer} is not installed"
        speed = training_speed(configure(name, ours, {"device": "cuda"}), game, 2 * SECONDS)
        if find_spec(package):
            from knockback.bench.baselines import baseline_speed

            note = f"{peer}: {baseline_speed(configure(name, theirs, {'device': 'cuda'}), game, True, SECONDS):,.0f}"
        yield Check(f"{name}: training steps/s {title}", speed, target, note=note)


def pixels_from_nothing(name: str, folder: Path, minutes: float, threads: int) -> Iterator[Check]:
    budget = {"obs": "pixels", "device": "cuda", "minutes": min(minutes, 5), "threads": threads}
    progress, game = train(configure(name, SELF_TAUGHT, budget), folder), find_game(name)
    score = play_match(game, load_agent(folder, game), "skilled", 128, Options(), 0)
    note = f"{progress.steps:,} steps in {progress.seconds:.0f} s"
    yield Check(f"{name}: win rate against skilled, on pixels with no teacher", score.win_rate, 0.8, note=note)


def short_thesis(name: str, folder: Path, minutes: float, threads: int) -> Iterator[Check]:
    """Its schedules are shortened to what the time allows at the speed that is aimed for."""
    recipe = {"recipe": "thesis", "device": "cuda", "threads": threads}
    whole = configure(name, recipe)
    steps = 60 * minutes * THESIS_SPEED
    trials = {"every": max(round(steps / (whole.ppo.games * whole.ppo.horizon) / 12), 1), "games": 8, "ticks": 300}
    shortened = {"minutes": minutes, "schedule_scale": steps / (whole.steps or steps), "trials": trials}
    train(configure(name, recipe, shortened), folder)
    curve = [
        np.mean([value for key, value in row.items() if key.startswith("win_rate/")])
        for row in RunFolder(folder).read_history()
        if "win_rate/novice" in row
    ]
    rise, note = float(curve[-1] - curve[0]), ", ".join(f"{point:.0%}" for point in curve)
    yield Check(f"{name}: rise of the mean win rate against the bots, thesis's recipe", rise, 0.05, note=note)
