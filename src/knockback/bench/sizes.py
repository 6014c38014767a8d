"""How speed holds up from one game to very many, and from small frames to large, under random actions."""

import subprocess
import sys
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from gymnasium.vector.utils import batch_space

from knockback.bench.timing import rate
from knockback.envs.batch import Batch
from knockback.games.game import Game

STEPS = 20  # in one timed call
LAUNCH_SECONDS = 2.0  # for which new processes are timed


def steps_a_second(env: Any, space: Any, seconds: float) -> float:
    space.seed(0)
    actions = cycle([space.sample() for _ in range(7)])
    env.reset(seed=0)

    def play() -> int:
        for _ in range(STEPS):
            env.step(next(actions))
        return STEPS

    return rate(play, seconds)


def batch_speed(game: Game, games: int, maps: Sequence[str], seconds: float, **options: Any) -> float:
    """Agent-steps or frames a second."""
    batch = Batch(game, games, maps=maps, **options)
    return 2 * games * steps_a_second(batch, batch_space(batch_space(batch.action_space, 2), games), seconds)


def seconds_to_first_step(game: str, obs: str) -> float:
    """In a new process, on a warm cache."""
    program = (
        "import sys, knockback; env = knockback.make_vec(sys.argv[1], obs=sys.argv[2]);"
        "env.reset(); env.step(env.action_space.sample())"
    )
    return _seconds_of("-c", program, game, obs)


def seconds_to_help() -> float:
    return _seconds_of("-m", "knockback", "--help")


def _seconds_of(*words: str) -> float:
    def launch() -> int:
        subprocess.run([sys.executable, *words], check=True, stdout=subprocess.DEVNULL)
        return 1

    return 1 / rate(launch, LAUNCH_SECONDS)
