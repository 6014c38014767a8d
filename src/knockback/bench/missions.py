"""The speed of missions through the public interfaces, under random commands, which dig and build too."""

import numpy as np

from knockback.bench.timing import rate
from knockback.envs.missions.batch import MissionBatch
from knockback.envs.missions.parallel import MissionEnv

SEED, STEPS = 0, 100


def batch_speed(mission: str, obs: str, games: int, seconds: float) -> float:
    """Observations a second, resets included."""
    batch = MissionBatch(mission, games, seed=SEED, obs=obs, scenes="endless")
    actions = np.random.default_rng(SEED).integers(len(batch.commands), size=(STEPS, games, batch.seats))
    batch.reset()
    return rate(lambda: sum(batch.step(action).rewards.size for action in actions), seconds)


def single_speed(mission: str, obs: str, seconds: float) -> float:
    """Steps a second of one PettingZoo environment."""
    env, rng = MissionEnv(MissionBatch(mission, seed=SEED, autoreset=False, obs=obs)), np.random.default_rng(SEED)

    def play() -> int:
        for draw in rng.random(STEPS):
            if not env.agents:
                env.reset()
            env.step({agent: int(draw * len(env.commands[agent])) for agent in env.agents})
        return STEPS

    return rate(play, seconds)
