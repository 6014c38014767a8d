"""Teachers, who watch the learner's own games and say what they would have done. Any agent can be one."""

import copy
from typing import Protocol

import torch
from torch import Tensor

from knockback.agents.agent import Agent
from knockback.agents.distribution import Distribution
from knockback.envs.seating import Policy, Seating
from knockback.games.mind import ADVISED, SCRIPTED, Style
from knockback.training.actors import Actor


class Teacher(Protocol):
    capturable: bool  # whether a CUDA graph can hold its work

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

    capturable = True

    def __init__(self, learner: Actor, agent: Agent) -> None:
        self._learner = learner
        self._actor = Actor(copy.deepcopy(agent.network), learner.games, learner.rows, learner.autocast)

    def guide(self, intended: Tensor, first: Tensor, guided: Tensor, generator: torch.Generator) -> Tensor:
        actor, hands = self._actor, self._learner.hands
        actor.hands.last, actor.hands.credit = hands.last, hands.credit
        distribution = actor.think(actor.observe(), actor.hands.felt(first), first)[0]
        self._lesson = distribution.sharpened(actor.network.card.design.sharpness)
        return torch.where(guided, hands.intend(self._lesson.sample(generator)), intended)

    def lesson(self) -> Distribution:
        return self._lesson

    def tensors(self) -> dict[str, Tensor]:
        return {"memory": self._actor.memory}


class _PolicyTeacher:
    """A user's own policy, which takes NumPy's arrays. What it remembers is its own affair, and in no checkpoint."""

    capturable = False

    def __init__(self, learner: Actor, policy: Policy) -> None:
        self._learner, self._seating = learner, Seating(learner.games.simulation, learner.rows.cpu().numpy(), policy)

    def guide(self, intended: Tensor, first: Tensor, guided: Tensor, generator: torch.Generator) -> Tensor:
        learner, seating, games = self._learner, self._seating, self._learner.games
        seating.first = first.cpu().numpy()
        actions = seating.choose(games.observe(seating.policy.obs, learner.rows, seating.picture).cpu().numpy())
        games.simulation.controls.check(actions)
        self._sample = learner.hands.sample_of(games.tensor(actions))
        return torch.where(guided, learner.hands.intend(self._sample), intended)

    def lesson(self) -> Distribution:
        return self._learner.network.head.certain_of(self._sample)

    def tensors(self) -> dict[str, Tensor]:
        return {}


class _BotTeacher:
    """A bot decides inside the tick, so the simulation itself lets it take the guided rows."""

    capturable = True

    def __init__(self, learner: Actor, style: Style) -> None:
        self._learner = learner
        learner.games.seat(learner.rows.cpu().numpy(), [style])

    def guide(self, intended: Tensor, first: Tensor, guided: Tensor, generator: torch.Generator) -> Tensor:
        self._guided, drivers = guided, self._learner.games.drivers
        drivers.index_copy_(0, self._learner.rows, (ADVISED + guided * (SCRIPTED - ADVISED)).to(drivers.dtype))
        return intended

    def lesson(self) -> Distribution:
        learner, games = self._learner, self._learner.games
        played = learner.hands.last.copy_(games.actions[:, learner.rows])
        advice = torch.where(self._guided, played, games.advice[:, learner.rows])
        return learner.network.head.certain_of(learner.hands.sample_of(advice))

    def tensors(self) -> dict[str, Tensor]:
        return {}
