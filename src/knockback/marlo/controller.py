"""One controller for both seats: the hierarchical agent, and the baselines that the paper sets beside it."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from knockback.envs.missions.simulation import MissionSimulation
from knockback.jit import Array
from knockback.marlo.agent import STUDENT_COMMANDS, Hierarchy, classify
from knockback.marlo.players import Player, passing, performing, planners
from knockback.marlo.policy import Performer
from knockback.missions.commands import code_of
from knockback.missions.records import SEATS

METHODS = {
    "random": "Random policy",
    "distilled": "Policy distillation",
    "right": "Task-specific policies",
    "hierarchical": "Hierarchical agent",
    "planner": "Planner with full state",
}
STUDENT_CODES = np.array([code_of(command) for command in STUDENT_COMMANDS])


def crew(agent: Hierarchy, task: str, games: int, generator: torch.Generator, truth: bool = False) -> list[Player]:
    """A task's policies in their seats. With `truth`, those that have a map do without their eyes."""
    names, eyes = (agent.policy_at(task, seat) for seat in range(SEATS)), None if truth else agent.eyes.get(task)
    return [
        performing(Performer(agent.policies[name], eyes, seat, games), generator) if name else passing
        for seat, name in enumerate(names)
    ]


@torch.no_grad()
def recognise(agent: Hierarchy, simulation: MissionSimulation, games: Array) -> Array:
    """How likely each task is by each seat's frame, as logarithms in [game, seat, task]."""
    frames = simulation.frames((2 * games[:, None] + np.arange(SEATS)).ravel())
    return classify(agent.selector, torch.from_numpy(frames))[0].T.unflatten(0, (-1, SEATS)).numpy()


class Controller:
    """Picks a task for each episode as it begins, and hands over to that task's policies."""

    def __init__(
        self,
        agent: Hierarchy,
        games: int,
        pick: Callable[[MissionSimulation, Array], Array],
        generator: torch.Generator,
    ) -> None:
        self.picked, self._pick = np.zeros(games, np.int64), pick
        self._crews = [crew(agent, task, games, generator) for task in agent.tasks]
        self.players: list[Player] = [partial(self._play, seat) for seat in range(SEATS)]

    def _play(self, seat: int, simulation: MissionSimulation, games: Array, first: Array) -> Array:
        if seat == 0 and first.any():
            self.picked[games[first]] = self._pick(simulation, games[first])
        codes = np.zeros(len(games), np.int64)
        for task, players in enumerate(self._crews):
            if (mine := self.picked[games] == task).any():
                codes[mine] = players[seat](simulation, games[mine], first[mine])
        return codes


def players_by(method: str, agent: Hierarchy, task: str, games: int, seed: int) -> list[Player]:
    """Only `right` and `planner` make use of the true task."""
    rng, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    if method == "planner":
        return planners(task, rng)
    if method == "right":
        return crew(agent, task, games, generator)
    if method == "distilled":
        return [partial(_student, agent, generator, seat) for seat in range(SEATS)]
    if method == "random":
        return Controller(agent, games, lambda _, new: rng.integers(len(agent.tasks), size=len(new)), generator).players
    return Controller(
        agent, games, lambda simulation, new: verdict(recognise(agent, simulation, new)), generator
    ).players


def verdict(beliefs: Array) -> Array:
    """The task that both seats' frames together point to. The controller asks before any command."""
    return beliefs.sum(1).argmax(1)


@torch.no_grad()
def _student(
    agent: Hierarchy, generator: torch.Generator, seat: int, simulation: MissionSimulation, games: Array, first: Array
) -> Array:
    chances = classify(agent.student, torch.from_numpy(simulation.frames(2 * games + seat)))[seat].T.exp()
    return STUDENT_CODES[torch.multinomial(chances, 1, generator=generator)[:, 0].numpy()]
