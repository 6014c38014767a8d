"""Playing an iteration's games: act, step, record."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from knockback.agents.distribution import Distribution, Sample
from knockback.agents.network import Network
from knockback.devices.graphs import graphed
from knockback.engine.duel import Outcome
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
    seen: Tensor | None = None  # by the convolutions, if the update is to use that again


class Tally(NamedTuple):
    outcomes: Tensor  # [game, outcome]: how many games ended so
    ticks: Tensor  # that those games lasted
    terms: Tensor  # [row, term], summed over the ticks
    steps: int


class Collector:
    """With `graphs`, a whole rollout is one CUDA graph."""

    def __init__(self, learner: Actor, opponents: list[Actor], teacher: Teacher | None, graphs: bool = False) -> None:
        self.games, self.learner, self.opponents, self.teacher = learner.games, learner, opponents, teacher
        self.first = torch.ones(self.games.simulation.num_games, dtype=torch.bool, device=self.games.device)
        self._graphs = graphs and self.games.capturable and (teacher is None or teacher.capturable)
        self._rollout = graphed(self._play, self._graphs)

    def seat(self, opponents: Sequence[Network]) -> None:
        in_place = [actor.become(network) for actor, network in zip(self.opponents, opponents, strict=True)]
        if not all(in_place):
            self._rollout = graphed(self._play, self._graphs)

    def collect(self, ppo: PPO, guidance: float, generator: torch.Generator) -> tuple[Rollout, Tally]:
        """`guidance` is the share of the learner's decisions that the teacher makes for it."""
        played = self._rollout(ppo, self.games.tensor(guidance), generator)
        self.games.check()
        return played

    @torch.no_grad()
    def _play(self, ppo: PPO, guidance: Tensor, generator: torch.Generator) -> tuple[Rollout, Tally]:
        games, learner, actors = self.games, self.learner, [self.learner, *self.opponents]
        record, ends, memories = Recorder(ppo.horizon), Recorder(ppo.horizon), []
        terms = torch.zeros(2 * len(self.first), len(games.simulation.term_names), device=games.device)
        for time in range(ppo.horizon):
            if time % ppo.sequence == 0:
                memories.append(learner.memory.clone())
            firsts = [self.first.index_select(0, actor.game_indices) for actor in actors]
            intended = [self._decide(ppo, guidance, firsts[0], partial(record, time), generator)]
            intended += [actor.decide(first, generator) for actor, first in zip(actors[1:], firsts[1:], strict=True)]

            rewards = terms.new_zeros(len(terms))
            for repeat in range(learner.hands.design.repeat):
                for actor, action, first in zip(actors, intended, firsts, strict=True):
                    actor.perform(action, torch.zeros_like(first) if repeat else first)
                tick = games.tick()
                rewards += tick.rewards
                terms += tick.terms
                if self.teacher and repeat == 0:
                    record(time, **self.teacher.lesson()._asdict())

            self.first.copy_(tick.outcomes != Outcome.PLAYING.value)
            record(time, rewards=rewards.index_select(0, learner.rows))
            record(time, ended=self.first.index_select(0, learner.game_indices))
            ends(time, outcomes=tick.outcomes, ticks=games.ticks, values=self._values_at_cuts(tick.outcomes))
            games.restart(self.first)

        last = learner.value(slice(None), self.first[learner.game_indices])
        outcomes, ticks, cut_values = ends.tensors.values()
        counts = torch.stack([(outcomes == outcome).sum(0) for outcome in range(Outcome.PLAYING)], 1)
        tally = Tally(counts, (ticks * (outcomes != Outcome.PLAYING.value)).sum(), terms, cut_values.numel())
        return record.rollout(torch.stack(memories), last, cut_values), tally

    def _values_at_cuts(self, outcomes: Tensor) -> Tensor:
        """For the learner's rows: the value of a game that has just been cut off, and otherwise 0."""
        learner, simulation = self.learner, self.games.simulation
        if simulation.conditions.cut_ticks >= simulation.game.ticks:
            return torch.zeros(len(learner.rows), device=outcomes.device)
        cut = outcomes.index_select(0, learner.game_indices) == Outcome.CUT_OFF.value
        return self.games.only_where(cut, partial(learner.value, first=torch.zeros_like(cut)))

    def _decide(
        self, ppo: PPO, guidance: Tensor, first: Tensor, record: Callable[..., None], generator: torch.Generator
    ) -> Tensor:
        """Where the teacher decides, the learner's own draw is still what is recorded. PPO finds nothing in it."""
        learner, pixels = self.learner, self.learner.network.card.obs == "pixels"
        observations, felt = learner.observe(), learner.hands.felt(first)
        distribution, values = learner.think(observations, felt, first)
        sample = distribution.sample(generator)
        record(observations=observations, felt=felt, first=first, values=values, **sample._asdict())
        record(log_likelihoods=distribution.log_likelihood(sample))
        intended = learner.hands.intend(sample)
        if pixels or ppo.state_weight:
            record(states=(states := self.games.observe("state", learner.rows, {})))
        if pixels and ppo.eye_share < 1:
            record(seen=learner.seen)
        if not self.teacher:
            return intended
        if pixels:
            guidance = guidance * (2 - opponent_in_view(states, self.games.simulation.game.state_fields).float())
        guided = torch.rand(len(first), generator=generator, device=first.device) < guidance
        return self.teacher.guide(intended, first, guided, generator)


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
            **{name: kept.get(name, cut_values.new_zeros(*cut_values.shape, 0)) for name in ("felt", "states")},
            memories=memories,
            sample=Sample(*batch_last(Sample._fields)),
            following=torch.where(kept["ended"], cut_values, torch.cat([kept["values"][1:], last_values[None]])),
            taught=Distribution(*batch_last(Distribution._fields)) if "log_chances" in kept else None,
            seen=kept.get("seen"),
        )
