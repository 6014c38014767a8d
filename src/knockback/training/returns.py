"""From rewards to what the networks learn. Tensors are [time, row].

`following` is the value of what comes after each decision: of the next observation, of the last one where a game was
cut off, and 0 where it truly ended. `ended` marks both kinds of end.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from knockback.devices.ranks import ALONE, Ranks


def advantages(
    rewards: Tensor, values: Tensor, following: Tensor, ended: Tensor, discount: float, blend: float
) -> Tensor:
    """Generalised advantage estimates; `blend` is lambda."""
    result, carried = rewards + discount * following - values, discount * blend * ~ended
    for time in reversed(range(len(result) - 1)):
        result[time].addcmul_(carried[time], result[time + 1])
    return result


def short_returns(rewards: Tensor, following: Tensor, ended: Tensor, discount: float, steps: int) -> Tensor:
    """The return over some decisions, or fewer where the game or the rollout ends, and then the value."""
    result = rewards + discount * following
    for _ in range(steps - 1):
        result = rewards + discount * torch.where(ended, following, torch.cat([result[1:], following[-1:]]))
    return result


@dataclass
class RewardScale:
    """The deviation of all rewards seen."""

    count: int = 0
    total: float = 0.0
    squares: float = 0.0

    def scaled(self, rewards: Tensor, ranks: Ranks = ALONE) -> Tensor:
        total, squares = ranks.total(torch.stack([rewards.double().sum(), rewards.double().square().sum()])).tolist()
        self.count += rewards.numel() * ranks.count
        self.total += total
        self.squares += squares
        variance = self.squares / self.count - (self.total / self.count) ** 2
        return rewards / math.sqrt(variance) if variance > 1e-12 else rewards
