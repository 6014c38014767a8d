"""Teachers, who watch the learner's own games and say what they would have done. Any agent can be one."""

from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from knockback.agents.agent import Agent
from knockback.agents.distribution import Distribution
from knockback.envs.seating import Policy, Seating
from knockback.games.mind import Style
from knockback.training.actors import Actor


class Teacher(Protocol):
    def guide(self, intended: Tensor, first: Tensor, guided: Tensor, generator: torch.Generator) -> Tensor:
        """Before a decision's first tick: the learner's intended action, with the teacher's in the guided rows."""

    def lesson(self) -> Distribution:
        """After that tick: what the teacher would have done in it."""

    def tensors(self) -> dict[str, Tensor]: ...


def teacher_for(learner: Actor, player: Style | Policy) -> Teacher:
    if isinstance(player, Style):
        return _BotTeacher(learner, player)
    return _NetworkTeacher(learner, player) if isinstance(player, Agent) else _PolicyTeacher(learner, player)


class _NetworkTeacher:
    """Its whole distribution is the lesson. The last action that it feels is the learner's."""

    def __init__(self, learner: Actor, agent: Agent) -> None:
        self._learner, self._actor = learner, Actor(agent.network, learner.simulation, learner.rows, learner.autocast)

    def guide(self, intended: Tensor, first: Tensor, guided: Tensor, generator: torch.Generator) -> Tensor:
        actor, hands = self._actor, self._learner.hands
        actor.hands.last, actor.hands.credit = hands.last, hands.credit
        self._lesson = actor.think(actor.observe(), actor.hands.felt(first), first)[0]
        return torch.where(guided, hands.intend(self._lesson.sample(generator)), intended)

    def lesson(self) -> Distribution:
        return self._lesson

    def tensors(self) -> dict[str, Tensor]:
        return {"memory": self._actor.memory}


class _PolicyTeacher:
    """A user's own policy. What it remembers is its own affair, and is in no checkpoint."""

    def __init__(self, learner: Actor, policy: Policy) -> None:
        self._learner, self._seating = learner, Seating(learner.simulation, learner.rows, policy)

    def guide(self, intended: Tensor, first: Tensor, guided: Tensor, generator: torch.Generator) -> Tensor:
        learner, self._seating.first = self._learner, first.numpy()
        self._seating.act()
        learner.simulation.controls.check(learner.simulation.actions)
        self._sample = learner.hands.sample_of(torch.from_numpy(learner.simulation.actions[:, learner.rows]))
        return torch.where(guided, learner.hands.intend(self._sample), intended)

    def lesson(self) -> Distribution:
        return self._learner.network.head.certain_of(self._sample)

    def tensors(self) -> dict[str, Tensor]:
        return {}


class _BotTeacher:
    """A bot decides inside the tick, so the simulation itself lets it take the guided rows."""

    def __init__(self, learner: Actor, style: Style) -> None:
        self._learner = learner
        learner.simulation.seat_bot(learner.rows, style)

    def guide(self, intended: Tensor, first: Tensor, guided: Tensor, generator: torch.Generator) -> Tensor:
        self._guided = guided.numpy()
        self._learner.simulation.advise(self._learner.rows, self._guided)
        return intended

    def lesson(self) -> Distribution:
        learner, simulation = self._learner, self._learner.simulation
        played = simulation.actions[:, learner.rows]
        learner.hands.last = torch.from_numpy(played)
        advice = torch.from_numpy(np.where(self._guided, played, simulation.advice[:, learner.rows]))
        return learner.network.head.certain_of(learner.hands.sample_of(advice))

    def tensors(self) -> dict[str, Tensor]:
        return {}
