"""Playing an iteration's games: act, step, record."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from knockback.agents.distribution import Distribution, Sample
from knockback.agents.hands import Hands
from knockback.agents.network import Network
from knockback.engine.duel import Outcome
from knockback.envs.seating import STANDARD_PICTURE
from knockback.envs.simulation import Simulation, finished
from knockback.jit import Array
from knockback.training.settings import PPO
from knockback.training.side_losses import opponent_in_view


class Diverged(FloatingPointError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"Training stopped because {what}. Any earlier checkpoint is intact: go on from it with "
            "`train --init FOLDER` and a lower --ppo.learning-rate or smaller rewards."
        )


class Rollout(NamedTuple):
    """The learner's decisions. The first two axes are [time, row], or the last two in samples and distributions."""

    observations: Tensor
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
    terms: Array  # each reward term, summed over the learner's seats


class Actor:
    """A network, the rows that it plays, and its memory of their games."""

    def __init__(self, network: Network, rows: Array) -> None:
        self.network, self.rows, self.memory = network, rows, network.blank_memory(len(rows))

    def observe(self, simulation: Simulation, which: Array | slice = slice(None)) -> Tensor:
        picture = STANDARD_PICTURE | {"supersampling": self.network.card.design.supersampling}
        return torch.from_numpy(simulation.observe(self.network.card.obs, self.rows[which], picture))

    def think(self, observations: Tensor, first: Tensor, autocast: torch.autocast) -> tuple[Distribution, Tensor]:
        with autocast:
            features, self.memory = self.network(observations, first[None], self.memory)
        return self.network.head(features)

    def value(self, simulation: Simulation, which: Array | slice, first: Tensor, autocast: torch.autocast) -> Tensor:
        """Look at some rows without remembering it."""
        with autocast:
            features, _ = self.network(self.observe(simulation, which), first[None], self.memory[which])
        return self.network.head(features)[1]


class Collector:
    """The learner comes first among the actors. A teacher watches the learner's rows."""

    def __init__(
        self, simulation: Simulation, actors: list[Actor], teacher: Actor | None, autocast: torch.autocast
    ) -> None:
        self.simulation, self.actors, self.teacher, self.autocast = simulation, actors, teacher, autocast
        self.rows = np.concatenate([actor.rows for actor in actors])
        self.hands = Hands(simulation.game, actors[0].network.card.design, len(self.rows))
        self.first = np.ones(simulation.num_games, bool)

    @torch.no_grad()
    def collect(self, ppo: PPO, guidance: float, generator: torch.Generator) -> tuple[Rollout, Tally]:
        """`guidance` is the share of the learner's decisions that the teacher makes for it."""
        simulation, learner = self.simulation, self.actors[0]
        count, games = len(learner.rows), learner.rows // 2
        outcomes, ticks = np.zeros((simulation.num_games, len(Outcome)), np.int64), 0
        terms = np.zeros((2 * simulation.num_games, len(simulation.game.term_names)), np.float32)
        record, cut_values = Recorder(ppo.horizon), torch.zeros(ppo.horizon, count)
        memories = []
        for time in range(ppo.horizon):
            if time % ppo.sequence == 0:
                memories.append(learner.memory)
            first = torch.from_numpy(self.first[self.rows // 2])
            observations = learner.observe(simulation)
            distribution, values = learner.think(observations, first[:count], self.autocast)
            if ppo.state_weight or ppo.spotting_weight or self.teacher:
                record(time, states=(states := torch.from_numpy(simulation.observe("state", learner.rows, {}))))
            acting = distribution
            if self.teacher:
                taught = self.teacher.think(self.teacher.observe(simulation), first[:count], self.autocast)[0]
                record(time, **taught._asdict())
                lost = ~opponent_in_view(states, simulation.game.state_fields)
                guided = torch.rand(count, generator=generator) < guidance * (1 + lost)
                acting = Distribution(*(torch.where(guided, *pair) for pair in zip(taught, distribution, strict=True)))
            sample = self._with_opponents(acting, first).sample(generator)
            if not sample.turns.isfinite().all():
                raise Diverged("the policy's output is not finite")
            own = Sample(sample.choices[:, :count], sample.turns[:, :count])
            record(time, observations=observations, first=first[:count], values=values, **own._asdict())
            record(time, log_likelihoods=distribution.log_likelihood(own))

            rewards, outcome = self._play(self.hands.intend(sample), first, terms)
            self.first = outcome != Outcome.PLAYING.value
            record(time, rewards=torch.from_numpy(rewards[learner.rows]), ended=torch.from_numpy(self.first[games]))
            if len(cut := np.flatnonzero(outcome[games] == Outcome.CUT_OFF.value)):
                cut_values[time, cut] = learner.value(
                    simulation, cut, torch.zeros(len(cut), dtype=torch.bool), self.autocast
                )
            ended = finished(outcome)
            outcomes[ended, outcome[ended]] += 1
            ticks += int(simulation.tables.duels["tick"][ended].sum())
            simulation.restart(ended)

        last = learner.value(simulation, slice(None), torch.from_numpy(self.first[games]), self.autocast)
        return record.rollout(torch.stack(memories), last, cut_values), Tally(
            outcomes, ticks, terms[learner.rows].sum(0)
        )

    def _with_opponents(self, own: Distribution, first: Tensor) -> Distribution:
        """Join every actor's distribution, so that one draw serves them all."""
        parts, firsts = [own], first.split([len(actor.rows) for actor in self.actors])
        for actor, begun in zip(self.actors[1:], firsts[1:], strict=True):
            parts.append(actor.think(actor.observe(self.simulation), begun, self.autocast)[0])
        return Distribution(*(torch.cat(tensors, -1) for tensors in zip(*parts, strict=True)))

    def _play(self, intended: Tensor, first: Tensor, terms: Array) -> tuple[Array, Array]:
        """Hold a decision for its ticks. Returns each row's reward and each game's outcome, and adds to `terms`."""
        rewards = np.zeros(len(terms), np.float32)
        for repeat in range(self.hands.design.repeat):
            self.simulation.actions[:, self.rows] = self.hands.perform(intended, first & (repeat == 0)).numpy()
            tick = self.simulation.tick()
            rewards += tick.rewards.ravel()
            terms += tick.terms.view(np.float32).reshape(terms.shape)
        return rewards, tick.outcomes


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
            states=kept.get("states", torch.zeros(*cut_values.shape, 0)),
            memories=memories,
            sample=Sample(*batch_last(Sample._fields)),
            following=torch.where(kept["ended"], cut_values, torch.cat([kept["values"][1:], last_values[None]])),
            taught=Distribution(*batch_last(Distribution._fields)) if "log_chances" in kept else None,
        )
