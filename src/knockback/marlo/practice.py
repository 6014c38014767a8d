"""Playing an iteration's rounds for PPO: some seats learn, and the others are played for them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from knockback.envs.missions.simulation import MissionSimulation, shaped
from knockback.jit import Array
from knockback.marlo.players import Player, best_commands, play_round
from knockback.marlo.policy import Performer
from knockback.marlo.tasks import TASKS, succeeded
from knockback.missions.mission import QUOTA, STEP_REWARD
from knockback.training.rollout import Diverged, Recorder, Rollout

SIDE_RANGE = 2.5  # blocks from an animal, within which the side reward is paid
UNCHOSEN = 1e-4  # the teacher's chance of a command that is not among its best


class Tally(NamedTuple):
    returns: list[float]  # of the episodes that ended
    successes: list[bool]


class Pupil:
    """A learning seat. As a player, it records each decision."""

    def __init__(self, performer: Performer, job: str) -> None:
        self.performer, self.job = performer, job
        self.record, self.time, self.generator = Recorder(0), 0, torch.Generator()
        self.taught, self.hopeless = False, np.zeros(0, bool)

    def look_ahead(self, simulation: MissionSimulation, games: Array, first: Array) -> torch.Tensor:
        return self.performer.think(self.performer.glance(simulation, games, first))[1]

    def __call__(self, simulation: MissionSimulation, games: Array, first: Array) -> Array:
        observations = self.performer.observe(simulation, games, first)
        distribution, values = self.performer.think(observations)
        if not values.isfinite().all():
            raise Diverged("the policy's output is not finite")
        sample = distribution.sample(self.generator)
        self.record(self.time, observations=observations, first=torch.from_numpy(first), values=values)
        self.record(self.time, log_likelihoods=distribution.log_likelihood(sample), **sample._asdict())
        self.hopeless = np.zeros(len(games), bool)
        if self.taught:
            best = best_commands(simulation, games, self.performer.seat, self.job)
            self.hopeless = best.sum(1) == 0
            chances = torch.from_numpy(best.T + np.float32(UNCHOSEN))
            advice = (chances / chances.sum(0)).log()[None]
            silent = self.hopeless | (first & bool(self.performer.policy.job.opening))
            advice = torch.where(torch.from_numpy(silent), distribution.log_chances, advice)
            self.record(self.time, **distribution._replace(log_chances=advice)._asdict())
        return self.performer.commit(games, sample.choices[0].numpy(), first)


class Practice:
    def __init__(self, task: str, simulation: MissionSimulation, players: Sequence[Player], gives_up: bool) -> None:
        """With `gives_up`, an episode that the teacher cannot finish is paid to its quota, and stops there."""
        self.task, self.simulation, self.players, self.gives_up = task, simulation, players, gives_up
        self.pupils = [player for player in players if isinstance(player, Pupil)]
        self.games = np.arange(simulation.num_games)
        self.first, self.returns = np.ones(len(self.games), bool), np.zeros(len(self.games))
        simulation.restart()

    @torch.no_grad()
    def collect(
        self, horizon: int, weights: Mapping[str, float], taught: bool, generator: torch.Generator
    ) -> tuple[list[Rollout], Tally]:
        """A rollout for each pupil."""
        simulation, tally = self.simulation, Tally([], [])
        for pupil in self.pupils:
            pupil.record, pupil.generator, pupil.taught = Recorder(horizon), generator, taught
        for time in range(horizon):
            for pupil in self.pupils:
                pupil.time = time
            terms = play_round(simulation, self.players, self.games, self.first)
            over = simulation.episodes["over"]
            hopeless = np.any([pupil.hopeless for pupil in self.pupils], axis=0) & ~over & self.gives_up
            terms["command"][hopeless] += STEP_REWARD * (QUOTA - simulation.episodes["actors"]["commands"][hopeless])
            rewards = sum(weight * self._term(terms, name) for name, weight in weights.items())
            self.first = over | hopeless
            for pupil in self.pupils:
                own = torch.from_numpy(np.asarray(rewards, np.float32)[:, pupil.performer.seat])
                pupil.record(time, rewards=own, ended=torch.from_numpy(self.first))
            self.returns += shaped(terms)[:, TASKS[self.task].scored].mean(1)
            tally.returns.extend(self.returns[self.first])
            tally.successes.extend(succeeded(self.task, simulation)[self.first])
            self.returns[self.first] = 0.0
            simulation.restart(self.first)
        nothing = torch.zeros(horizon, len(self.games))
        lasts = (pupil.look_ahead(simulation, self.games, self.first) for pupil in self.pupils)
        memories = torch.zeros(*nothing.shape, 0)
        return [
            pupil.record.rollout(memories, last, nothing) for pupil, last in zip(self.pupils, lasts, strict=True)
        ], tally

    def _term(self, terms: Array, name: str) -> Array:
        if name == "success":
            return succeeded(self.task, self.simulation)[:, None]
        return side_reward(self.simulation) if name == "side" else terms[name]


def side_reward(simulation: MissionSimulation) -> Array:
    """1 for the first agent close to the west of an animal, and for the second close to its east."""
    mobs, actors = simulation.episodes["mobs"], simulation.episodes["actors"]
    x, z = (_middle(actors, axis)[:, :, None] - _middle(mobs, axis)[:, None] for axis in "xz")
    own_side = x * np.array([-1, 1])[:, None] >= 0.5
    return ((np.hypot(x, z) <= SIDE_RANGE) & own_side & (mobs["health"][:, None] > 0)).any(2)


def _middle(things: Array, axis: str) -> Array:
    return (things["body"]["low"][axis] + things["body"]["high"][axis]) / 2


def joined(rollouts: Sequence[Rollout]) -> Rollout:
    """The rollouts of seats that share a policy, as one."""
    if len(rollouts) == 1:
        return rollouts[0]

    def join(parts: Any) -> Any:
        if isinstance(parts[0], tuple):
            return type(parts[0])(*(torch.cat(tensors, -1) for tensors in zip(*parts, strict=True)))
        return None if parts[0] is None else torch.cat(parts, 1)

    return Rollout(*map(join, zip(*rollouts, strict=True)))
