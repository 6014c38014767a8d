"""From a drawn action to the keys and mouse, within an agent's limits. Training and play both go through here."""

import torch
from torch import Tensor

from knockback.agents.design import Design
from knockback.agents.distribution import Sample
from knockback.engine.action import ATTACK, USE, Action
from knockback.engine.link import TICKS_PER_SECOND
from knockback.envs.actions import choices_of
from knockback.games.game import Game

_CLICK, _YAW, _PITCH, _SLOT = (Action._fields.index(name) for name in ("click", "yaw", "pitch", "slot"))
TURN_FELT = 10.0  # degrees that read as 1


def feeling_width(game: Game, design: Design) -> int:
    """How many values `Hands.felt` gives."""
    return (_SLOT + 2 + (len(game.kit.hotbar) if game.kit else 0)) * design.last_action


class Hands:
    """Its tensors change only in place."""

    def __init__(self, game: Game, design: Design, rows: int, device: torch.device | None = None) -> None:
        choices = choices_of(game)
        self.design = design
        self._planes = torch.tensor([Action._fields.index(name) for name in choices], device=device)
        self._firsts = torch.tensor([[choice.first] for choice in choices.values()], device=device)
        self.credit = torch.zeros(rows, device=device)  # a click costs TICKS_PER_SECOND; a tick earns `most_clicks`
        self.last = torch.zeros(len(Action._fields), rows, device=device)  # the action of the last tick
        self._slots = torch.arange(len(game.kit.hotbar) if game.kit else 0, device=device)[:, None]

    def felt(self, first: Tensor) -> Tensor:
        """The last action and the clicks in hand as [row, value], for a design that takes them. A new game has none."""
        last = self.last
        if not self.design.last_action:
            return last.new_empty(len(first), 0)
        buttons = last[_CLICK, None] == ATTACK, last[_CLICK, None] == USE, self.credit[None] / TICKS_PER_SECOND
        parts = (
            last[:_CLICK],
            *buttons,
            last[_CLICK + 1 : _YAW],
            last[_YAW:_SLOT] / TURN_FELT,
            last[_SLOT] == self._slots,
        )
        return (torch.cat(parts) * ~first).T

    def intend(self, sample: Sample) -> Tensor:
        """The action as [component, row], in the order of `Action`."""
        action = sample.turns.new_zeros(len(Action._fields), sample.turns.shape[1])
        action[self._planes] = (sample.choices + self._firsts).float()
        excess = sample.turns[0].hypot(sample.turns[1]) / (self.design.most_turn * (1 - 1e-6))
        action[_YAW : _PITCH + 1] = sample.turns / excess.clamp(min=1)
        return action

    def sample_of(self, action: Tensor) -> Sample:
        """The inverse of `intend`."""
        return Sample(action[self._planes].long() - self._firsts, action[_YAW : _PITCH + 1])

    def perform(self, intended: Tensor, first: Tensor) -> Tensor:
        """One tick of an intended action. A click that would pass the limit is left out."""
        earned = self.design.most_clicks
        if earned == TICKS_PER_SECOND:
            self.last.copy_(intended)
            return intended
        self.credit.add_(earned + first * TICKS_PER_SECOND).clamp_(max=TICKS_PER_SECOND - 1 + earned)
        wanted, action = intended[_CLICK] == ATTACK, intended.clone()
        allowed = self.credit >= TICKS_PER_SECOND
        action[_CLICK] *= allowed | ~wanted
        self.credit -= (wanted & allowed) * TICKS_PER_SECOND
        self.last.copy_(action)
        return action
