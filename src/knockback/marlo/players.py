"""Whatever can play a seat, and the round in which each seat has its turn."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
import torch

from knockback.envs.missions.simulation import REWARDS, MissionSimulation
from knockback.jit import Array
from knockback.marlo.planner import plan
from knockback.marlo.policy import Performer
from knockback.marlo.tasks import JOBS, PASS, TASKS
from knockback.missions.commands import code_of


class Player(Protocol):
    def __call__(self, simulation: MissionSimulation, games: Array, first: Array) -> Array:
        """A command's code for each of some games. `first` is true where one has just begun."""


def passing(simulation: MissionSimulation, games: Array, first: Array) -> Array:
    return np.full(len(games), code_of(PASS))


def best_commands(simulation: MissionSimulation, games: Array, seat: int, job: str) -> Array:
    """[game, command]: whether the planner holds it to be among the best."""
    bits = plan(simulation, 2 * games + seat, JOBS[job].planner)
    return bits[:, None] >> np.arange(len(JOBS[job].commands)) & 1 > 0


def planning(job: str | None, seat: int, rng: np.random.Generator, blunders: float = 0.0) -> Player:
    """The planner. A share of its commands may be drawn at random instead."""
    if job is None:
        return passing
    codes, opening = np.array([code_of(command) for command in JOBS[job].commands]), JOBS[job].opening

    def play(simulation: MissionSimulation, games: Array, first: Array) -> Array:
        best = best_commands(simulation, games, seat, job)
        best[~best.any(1), 1] = True  # with nothing left to do, it turns on the spot
        best[rng.random(len(games)) < blunders] = True
        chosen = codes[(best + rng.random(best.shape)).argmax(1)]
        return np.where(first, code_of(opening), chosen) if opening else chosen

    return play


def planners(task: str, rng: np.random.Generator, blunders: float = 0.0) -> list[Player]:
    return [planning(job, seat, rng, blunders) for seat, job in enumerate(TASKS[task].jobs)]


def performing(performer: Performer, generator: torch.Generator) -> Player:
    @torch.no_grad()
    def play(simulation: MissionSimulation, games: Array, first: Array) -> Array:
        distribution = performer.think(performer.observe(simulation, games, first))[0]
        sample = distribution.sharpened(performer.policy.build.sharpness).sample(generator)
        return performer.commit(games, sample.choices[0].numpy(), first)

    return play


def turns_of_round(
    simulation: MissionSimulation, players: Sequence[Player], games: Array, first: Array
) -> Iterator[Array]:
    """Each seat sees the other's move before it makes its own. Yields each turn's rewards.

    A command that the mission would drop becomes a pass, so that the games keep in step.
    """
    for seat, player in enumerate(players):
        commands = np.full((simulation.num_games, len(players)), code_of(PASS))
        codes = player(simulation, games, first)
        allowed = simulation.tables.scripts["parts"]["verbs"][simulation.episodes["scene"][games], seat]
        commands[games, seat] = np.where(allowed >> codes // 3 & 1, codes, code_of(PASS))
        yield simulation.step(commands)


def play_round(simulation: MissionSimulation, players: Sequence[Player], games: Array, first: Array) -> Array:
    """The rewards of both turns together, as [game, seat] records."""
    turns = [rewards.view(np.float32) for rewards in turns_of_round(simulation, players, games, first)]
    return np.sum(turns, axis=0).view(REWARDS)
