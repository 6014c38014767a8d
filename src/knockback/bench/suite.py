"""The parts of the benchmark."""

import copy
import platform
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any, NamedTuple

from llvmlite.binding import get_host_cpu_name

from knockback.bench.doom import doom_speed
from knockback.bench.environments import batch_speed, record, single_speed, vector_speed
from knockback.bench.timing import rate
from knockback.envs.cpu import usable_cores
from knockback.games.game import Game
from knockback.training.configure import configure
from knockback.training.settings import Settings

# The thesis's iteration takes minutes, so both sides run a shorter one with the same minibatches and epochs.
SHORT_THESIS = {"recipe": "thesis", "ppo": {"games": 128, "horizon": 40}}


class Figure(NamedTuple):
    name: str
    speed: float
    unit: str
    peer: str = ""
    peer_speed: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.speed / self.peer_speed if self.peer_speed else None


def machine() -> dict[str, Any]:
    return {"cores": usable_cores(), "processor": f"{platform.machine()} {get_host_cpu_name()}"}


def measure(part: str, game: Game, seconds: float) -> Iterator[Figure]:
    if part == "state":
        actions = record(game, 4096, 600)
        yield Figure("state_batch", batch_speed(game, part, actions, seconds), "agent-steps/s")
        yield Figure("state_make_vec", vector_speed(game, part, actions, seconds), "agent-steps/s")
        yield Figure("state_single", single_speed(game, part, actions, seconds), "steps/s")
    elif part == "pixels":
        actions, cores = record(game, 64, 600), usable_cores()
        doom = doom_speed(cores, seconds) if find_spec("vizdoom") else None
        yield Figure("pixels_batch", batch_speed(game, part, actions, seconds), "frames/s", "ViZDoom", doom)
        yield Figure("pixels_make_vec", vector_speed(game, part, actions, seconds), "frames/s", "ViZDoom", doom)
        yield Figure(
            "pixels_single",
            single_speed(game, part, actions, seconds),
            "frames/s",
            "one ViZDoom",
            doom and doom / cores,
        )
    else:
        yield from _training(part, game, seconds)


def _training(part: str, game: Game, seconds: float) -> Iterator[Figure]:
    from knockback.training.ppo import has_bfloat16

    recipe, peer, package = (
        (SHORT_THESIS, "RecurrentPPO", "sb3_contrib") if part == "thesis" else ({}, "SB3 PPO", "stable_baselines3")
    )
    peer_speed = None
    if find_spec(package):
        from knockback.bench.baselines import baseline_speed

        peer_speed = baseline_speed(configure(game.name, recipe), game, seconds)
    for precision in ("float32", "bfloat16")[: 1 + has_bfloat16()]:
        settings = configure(game.name, recipe, {"ppo": {"precision": precision}})
        yield Figure(
            f"{part}_{precision}", _training_speed(settings, game, seconds), "training steps/s", peer, peer_speed
        )


def _training_speed(settings: Settings, game: Game, seconds: float) -> float:
    from knockback.training.trainer import Trainer, new_network

    pool: dict[int, Any] = {}
    trainer = Trainer(
        settings,
        game,
        new_network(settings, game),
        lambda i, network: pool.update({i: copy.deepcopy(network)}),
        pool.__getitem__,
    )

    def iterate() -> int:
        steps = trainer.iterate()[0]
        trainer.progress.advance(steps, 0.0, settings)
        return steps

    return rate(iterate, seconds)
