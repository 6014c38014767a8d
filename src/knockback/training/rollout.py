"""Playing an iteration's games: act, step, record."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from knockback.agents.distribution import Distribution, Sample
from knockback.engine.duel import Outcome
from knockback.envs.simulation import finished
from knockback.jit import Array
from knockback.training.actors import Actor
from knockback.training.settings import PPO
from knockback.training.side_losses import opponent_in_view
from knockback.training.teachers import Teacher


class Diverged(FloatingPointError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"Training stopped because {what}. Any earlier checkpoint is intact: go on from it with "
            "`train --init FOLDER` and a lower --ppo.learning-rate or smaller rewards."
        )


class Rollout(NamedTuple):
    """The learner's decisions. The first two axes are [time, row], or the last two in samples and distributions."""

    observations: Tensor
    felt: Tensor  # its last action, if the network takes that
    states: Tensor
    first: Tensor
    memories: Tensor  # at the start of each sequence
    sample: Sample
    log_likelihoods: Tensor
    values: Tensor
    rewards: Tensor  # summed over the ticks up to the next decision
    following: Tensor  # see `returns`
    ended: Tensor
    taught: Distribution | None  # what the teacher would have done


class Tally(NamedTuple):
    outcomes: Array  # [game, outcome]: how many games ended so
    ticks: int  # that those games lasted
    terms: Array  # [row, term], summed over the ticks


class Collector:
    def __init__(self, learner: Actor, opponents: list[Actor], teacher: Teacher | None) -> None:
        self.simulation, self.learner, self.opponents, self.teacher = learner.simulation, learner, opponents, teacher
        self.first = np.ones(self.simulation.num_games, bool)

    @torch.no_grad()
    def collect(self, ppo: PPO, guidance: float, generator: torch.Generator) -> tuple[Rollout, Tally]:
        """`guidance` is the share of the learner's decisions that the teacher makes for it."""
        simulation, learner, actors = self.simulation, self.learner, [self.learner, *self.opponents]
        count, games = len(learner.rows), learner.rows // 2
        outcomes, ticks = np.zeros((simulation.num_games, len(Outcome)), np.int64), 0
        terms = np.zeros((2 * simulation.num_games, len(simulation.term_names)), np.float32)
        record, cut_values = Recorder(ppo.horizon), torch.zeros(ppo.horizon, count)
        memories = []
        for time in range(ppo.horizon):
            if time % ppo.sequence == 0:
                memories.append(learner.memory)
            firsts = [torch.from_numpy(self.first[actor.rows // 2]) for actor in actors]
            intended = [self._decide(ppo, guidance, firsts[0], partial(record, time), generator)]
            intended += [actor.decide(first, generator) for actor, first in zip(actors[1:], firsts[1:], strict=True)]

            rewards = np.zeros(len(terms), np.float32)
            for repeat in range(learner.hands.design.repeat):
                for actor, action, first in zip(actors, intended, firsts, strict=True):
                    simulation.actions[:, actor.rows] = actor.hands.perform(action, first & (repeat == 0)).numpy()
                tick = simulation.tick()
                rewards += tick.rewards.ravel()
                terms += tick.terms.view(np.float32).reshape(terms.shape)
                if self.teacher and repeat == 0:
                    record(time, **self.teacher.lesson()._asdict())

            self.first = tick.outcomes != Outcome.PLAYING.value
            record(time, rewards=torch.from_numpy(rewards[learner.rows]), ended=torch.from_numpy(self.first[games]))
            if len(cut := np.flatnonzero(tick.outcomes[games] == Outcome.CUT_OFF.value)):
                cut_values[time, cut] = learner.value(cut, torch.zeros(count, dtype=torch.bool))
            ended = finished(tick.outcomes)
            outcomes[ended, tick.outcomes[ended]] += 1
            ticks += int(simulation.tables.duels["tick"][ended].sum())
            simulation.restart(ended)

        last = learner.value(slice(None), torch.from_numpy(self.first[games]))
        return record.rollout(torch.stack(memories), last, cut_values), Tally(outcomes, ticks, terms)

    def _decide(
        self, ppo: PPO, guidance: float, first: Tensor, record: Callable[..., None], generator: torch.Generator
    ) -> Tensor:
        """Where the teacher decides, the learner's own draw is still what is recorded. PPO finds nothing in it."""
        learner = self.learner
        observations, felt = learner.observe(), learner.hands.felt(first)
        distribution, values = learner.think(observations, felt, first)
        sample = distribution.sample(generator)
        if not sample.turns.isfinite().all():
            raise Diverged("the policy's output is not finite")
        record(observations=observations, felt=felt, first=first, values=values, **sample._asdict())
        record(log_likelihoods=distribution.log_likelihood(sample))
        intended, chance = learner.hands.intend(sample), torch.tensor(guidance)
        if learner.network.card.obs == "pixels" or ppo.state_weight:
            record(states=(states := torch.from_numpy(self.simulation.observe("state", learner.rows, {}))))
        if learner.network.card.obs == "pixels":
            chance = guidance * (2 - opponent_in_view(states, self.simulation.game.state_fields).float())
        if not self.teacher:
            return intended
        return self.teacher.guide(intended, first, torch.rand(len(first), generator=generator) < chance, generator)


class Recorder:
    """Named tensors with time as a new first axis."""

    def __init__(self, horizon: int) -> None:
        self.horizon, self.tensors = horizon, dict[str, Tensor]()

    def __call__(self, time: int, **values: Tensor) -> None:
        for name, value in values.items():
            if time == 0:
                self.tensors[name] = value.new_empty(self.horizon, *value.shape)
            self.tensors[name][time] = value

    def rollout(self, memories: Tensor, last_values: Tensor, cut_values: Tensor) -> Rollout:
        """`cut_values` is what follows each decision that ended a game."""
        kept = self.tensors

        def batch_last(names: tuple[str, ...]) -> list[Tensor]:
            return [kept[name].movedim(0, -2).contiguous() for name in names]

        return Rollout(
            **{name: kept[name] for name in ("observations", "first", "log_likelihoods", "values", "rewards", "ended")},
            **{name: kept.get(name, torch.zeros(*cut_values.shape, 0)) for name in ("felt", "states")},
            memories=memories,
            sample=Sample(*batch_last(Sample._fields)),
            following=torch.where(kept["ended"], cut_values, torch.cat([kept["values"][1:], last_values[None]])),
            taught=Distribution(*batch_last(Distribution._fields)) if "log_chances" in kept else None,
        )
