"""Playing a set number of episodes, one to a game so that short ones are not favoured, and summing them up."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from knockback.envs.missions.simulation import MissionSimulation, shaped
from knockback.errors import require_whole
from knockback.jit import Array
from knockback.marlo.agent import Hierarchy
from knockback.marlo.controller import players_by, recognise, verdict
from knockback.marlo.players import Player, play_round
from knockback.marlo.tasks import TASKS, succeeded
from knockback.missions.mission import Mission

MAX_EPISODES, AT_ONCE = 1_000_000, 512
Seating = Callable[[int, int], Sequence[Player]]  # from a number of games and a seed
Watcher = Callable[
    [MissionSimulation, Array, bool], None
]  # told of the games in play before each round, and if the first


@dataclass(frozen=True)
class Outcomes:
    """A value for each episode."""

    returns: Array  # shaped as in the paper, without the side reward
    native_returns: Array
    successes: Array

    def summary(self) -> dict[str, float]:
        return {
            "episodes": len(self.returns),
            "return": float(self.returns.mean()),
            "return_deviation": float(self.returns.std()),
            "native_return": float(self.native_returns.mean()),
            "success_rate": float(self.successes.mean()),
        }


def play_episodes(
    task: str, missions: Sequence[Mission], seating: Seating, episodes: int, seed: int, watcher: Watcher | None = None
) -> Outcomes:
    """The missions take turns."""
    parts = list(_batches(task, missions, seating, require_whole("episodes", episodes, 1, MAX_EPISODES), seed, watcher))
    return Outcomes(*map(np.concatenate, zip(*parts, strict=True)))


def _batches(
    task: str, missions: Sequence[Mission], seating: Seating, episodes: int, seed: int, watcher: Watcher | None
) -> Iterator[tuple[Array, Array, Array]]:
    for start in range(0, episodes, AT_ONCE):
        count, own_seed = min(episodes - start, AT_ONCE), int(np.random.default_rng([seed, start]).integers(2**62))
        pool = [missions[(start + game) % len(missions)] for game in range(min(count, len(missions)))]
        simulation, players = MissionSimulation(pool, count, own_seed), seating(count, own_seed)
        simulation.restart(scenes=np.arange(count))
        returns, native, first = np.zeros((count, 2)), np.zeros((count, 2)), True
        while len(games := np.flatnonzero(~simulation.episodes["over"])):
            if watcher:
                watcher(simulation, games, first)
            rewards = play_round(simulation, players, games, np.full(len(games), first))
            returns, native, first = returns + shaped(rewards), native + rewards["native"], False
        scored = TASKS[task].scored
        yield returns[:, scored].mean(1), native[:, scored].mean(1), succeeded(task, simulation)


def score(
    method: str, agent: Hierarchy, task: str, missions: Sequence[Mission], episodes: int, seed: int
) -> dict[str, float]:
    """The hierarchical agent's selector is scored too: on each episode's start, and on every single frame."""
    starts, frames = list[Array](), list[Array]()

    def watch(simulation: MissionSimulation, games: Array, first: bool) -> None:
        beliefs = recognise(agent, simulation, games)
        frames.append(beliefs.argmax(2).ravel() == agent.tasks.index(task))
        if first:
            starts.append(verdict(beliefs) == agent.tasks.index(task))

    def seating(games: int, own_seed: int) -> list[Player]:
        return players_by(method, agent, task, games, own_seed)

    summary = play_episodes(
        task, missions, seating, episodes, seed, watch if method == "hierarchical" else None
    ).summary()
    if starts:
        summary["selector_accuracy"] = float(np.concatenate(starts).mean())
        summary["selector_frame_accuracy"] = float(np.concatenate(frames).mean())
    return summary
