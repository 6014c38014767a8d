"""From a drawn action to the keys and mouse, within an agent's limits. Training and play both go through here."""

import torch
from torch import Tensor

from knockback.agents.design import Design
from knockback.agents.distribution import Sample
from knockback.engine.action import ATTACK, Action
from knockback.engine.link import TICKS_PER_SECOND
from knockback.envs.actions import choices_of
from knockback.games.game import Game

_CLICK, _YAW, _PITCH = (Action._fields.index(name) for name in ("click", "yaw", "pitch"))


class Hands:
    def __init__(self, game: Game, design: Design, rows: int) -> None:
        choices = choices_of(game)
        self.design = design
        self._planes = torch.tensor([Action._fields.index(name) for name in choices])
        self._firsts = torch.tensor([[choice.first] for choice in choices.values()])
        self.credit = torch.zeros(rows)  # a click costs TICKS_PER_SECOND, and each tick earns `most_clicks`

    def intend(self, sample: Sample) -> Tensor:
        """The action as [component, row], in the order of `Action`."""
        action = sample.turns.new_zeros(len(Action._fields), sample.turns.shape[1])
        action[self._planes] = (sample.choices + self._firsts).float()
        excess = sample.turns[0].hypot(sample.turns[1]) / (self.design.most_turn * (1 - 1e-6))
        action[_YAW : _PITCH + 1] = sample.turns / excess.clamp(min=1)
        return action

    def perform(self, intended: Tensor, first: Tensor) -> Tensor:
        """One tick of an intended action. A click that would pass the limit is left out."""
        earned = self.design.most_clicks
        if earned == TICKS_PER_SECOND:
            return intended
        self.credit = (self.credit + earned + first * TICKS_PER_SECOND).clamp(max=TICKS_PER_SECOND - 1 + earned)
        wanted, action = intended[_CLICK] == ATTACK, intended.clone()
        allowed = self.credit >= TICKS_PER_SECOND
        action[_CLICK] *= allowed | ~wanted
        self.credit -= (wanted & allowed) * TICKS_PER_SECOND
        return action
