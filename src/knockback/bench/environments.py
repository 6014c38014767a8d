"""Speed through the public interfaces, on replayed `expert` games: 50 ms ping, all maps, resets included."""

from typing import Any

from knockback.bench.timing import rate
from knockback.envs.batch import Batch
from knockback.envs.gym import BatchedEnv, SingleEnv
from knockback.envs.options import Options
from knockback.envs.simulation import Simulation, finished
from knockback.games.game import Game
from knockback.jit import Array

SEED = 0


def record(game: Game, games: int, ticks: int) -> list[dict[str, Array]]:
    """What two experts do in each tick. The same seed and these actions give the same games again."""
    simulation = Simulation(game, games, Options(), observed_seats=0)
    simulation.seat_bot(slice(None), "expert")
    simulation.reseed(SEED)
    simulation.restart()
    controls, actions = simulation.controls, []
    for _ in range(ticks):
        simulation.restart(finished(simulation.tick().outcomes))
        planes = simulation.tables.actions
        actions.append(
            {name: planes[i].astype("i1" if name in controls.choices else "f4") for name, i in controls.planes.items()}
        )
    return actions


def batch_speed(game: Game, obs: str, actions: list[dict[str, Array]], seconds: float) -> float:
    """Agent-steps or frames a second."""
    batch = Batch(game, len(actions[0]["yaw"]), obs=obs)
    return rate(lambda: _replay(batch, actions) * 2 * batch.num_games, seconds)


def vector_speed(game: Game, obs: str, actions: list[dict[str, Array]], seconds: float) -> float:
    """The opponent is a live `expert`. A step is two agent-steps on state, and one frame on pixels."""
    env = BatchedEnv(Batch(game, len(actions[0]["yaw"]), obs=obs, opponent="expert"))
    own = [{name: values[:, 0].copy() for name, values in action.items()} for action in actions]
    return rate(lambda: _replay(env, own) * env.num_envs * (2 if obs == "state" else 1), seconds)


def single_speed(game: Game, obs: str, actions: list[dict[str, Array]], seconds: float) -> float:
    """Steps a second of one Gymnasium environment."""
    env = SingleEnv(Batch(game, obs=obs, opponent="expert", autoreset=False))
    own = [{name: values[0, 0].item() for name, values in action.items()} for action in actions]

    def replay() -> int:
        env.reset(seed=SEED)
        for action in own:
            if any(env.step(action)[2:4]):
                env.reset()
        return len(own)

    return rate(replay, seconds)


def _replay(env: Any, actions: list[dict[str, Array]]) -> int:
    env.reset(seed=SEED)
    for action in actions:
        env.step(action)
    return len(actions)
