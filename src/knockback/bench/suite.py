"""The parts of the benchmark."""

import copy
import platform
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

from llvmlite.binding import get_host_cpu_name

from knockback.bench import missions, sizes
from knockback.bench.doom import doom_speed
from knockback.bench.environments import Workload
from knockback.bench.timing import rate
from knockback.envs.cpu import usable_cores
from knockback.games.game import Game
from knockback.games.registry import find_game
from knockback.training.configure import configure
from knockback.training.settings import Settings

GAMES = {"state": 4096, "pixels": 64}  # at once
MISSION_GAMES, EDITS = 128, 300
# The thesis's iteration takes minutes, so both sides run a shorter one with the same minibatches and epochs.
SHORT_THESIS = {"recipe": "thesis", "ppo": {"games": 384, "horizon": 20}}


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


def measure(part: str, name: str, maps: Sequence[str], seconds: float) -> Iterator[Figure]:
    game = find_game(name)
    if part in GAMES:
        yield from _environments(part, game, maps, seconds)
    elif part == "sizes":
        yield from _sizes(game, maps, seconds)
    elif part == "start":
        yield Figure("help", sizes.seconds_to_help(), "s")
        yield from (Figure(f"{obs}_first_step", sizes.seconds_to_first_step(name, obs), "s") for obs in GAMES)
    elif part == "remote":
        from knockback.bench.remote import speeds

        yield from (Figure(f"remote_{batch}", speed, "steps/s") for batch, speed in speeds(name, seconds))
    else:
        yield from _training(part, game, seconds)


def _sizes(game: Game, maps: Sequence[str], seconds: float) -> Iterator[Figure]:
    for games in (1, 16, 256, 4096, 65536):
        yield Figure(f"state_{games}", sizes.batch_speed(game, games, maps, seconds), "agent-steps/s")
    for games in (1, 16, 256, 4096):
        yield Figure(f"pixels_{games}", sizes.batch_speed(game, games, maps, seconds, obs="pixels"), "frames/s")
    for width, height in ((640, 360), (1920, 1080)):
        speed = sizes.batch_speed(game, 2, maps, seconds, obs="pixels", size=(width, height), colour=True)
        yield Figure(f"colour_{width}x{height}", speed, "frames/s")


def _environments(part: str, game: Game, maps: Sequence[str], seconds: float) -> Iterator[Figure]:
    cores, workload = usable_cores(), Workload(game, GAMES[part], maps)
    unit, peer = ("frames/s", "ViZDoom") if part == "pixels" else ("agent-steps/s", "")
    doom = doom_speed(cores, seconds) if peer and find_spec("vizdoom") else None
    yield Figure(f"{part}_batch", workload.batch_speed(part, seconds), unit, peer, doom)
    yield Figure(f"{part}_make_vec", workload.vector_speed(part, seconds), unit, peer, doom)
    one_doom = doom_speed(1, seconds) if doom else None
    yield Figure(f"{part}_single", workload.single_speed(part, seconds), "steps/s", peer and "one ViZDoom", one_doom)
    if game.kit and game.kit.block != "none":
        worn = Workload(game, GAMES[part], maps, EDITS)
        yield Figure(f"{part}_batch_{EDITS}_edits", worn.batch_speed(part, seconds), unit, peer, doom)


def measure_mission(part: str, mission: str, seconds: float) -> Iterator[Figure]:
    if part in GAMES:
        unit = "colour frames/s" if part == "pixels" else "agent-steps/s"
        yield Figure(f"{part}_batch", missions.batch_speed(mission, part, MISSION_GAMES, seconds), unit)
        yield Figure(f"{part}_single", missions.single_speed(mission, part, seconds), "steps/s")


def _training(part: str, game: Game, seconds: float) -> Iterator[Figure]:
    from knockback.training.ppo import has_bfloat16

    recipe, peer, package = (
        (SHORT_THESIS, "RecurrentPPO", "sb3_contrib") if part == "thesis" else ({}, "SB3 PPO", "stable_baselines3")
    )
    recipe = recipe | {"device": "cpu"}
    settings, discrete, continuous = configure(game.name, recipe), None, None
    if find_spec(package):
        from knockback.bench.baselines import baseline_speed

        discrete = baseline_speed(settings, game, True, seconds)
        continuous = baseline_speed(settings, game, False, seconds) if part == "training" else None
    for precision in ("float32", "bfloat16")[: 1 + has_bfloat16()]:
        speed = training_speed(configure(game.name, recipe, {"ppo": {"precision": precision}}), game, seconds)
        yield Figure(f"{part}_{precision}", speed, "training steps/s", peer, discrete)
        if continuous:
            yield Figure(
                f"{part}_{precision}_vs_box", speed, "training steps/s", f"{peer} with Box actions", continuous
            )


def training_speed(settings: Settings, game: Game, seconds: float) -> float:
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

    if trainer.games.on_gpu:
        iterate()  # its graphs are captured in the second
    return rate(iterate, seconds)
