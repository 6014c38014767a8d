"""Losses that teach a network to see, from the state that its frames show. Only training uses these layers."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from knockback.agents.network import CELLS, FIRST_CELL, FRAME_SIDE, STRIDE
from knockback.games.state import AIM, NEAR

FOCAL = 55.0  # pixels; between those of a walking and a sprinting player's view
IN_VIEW = 36.0  # degrees from the crosshair
BLUR = 0.5  # cells
CLOSE_ENOUGH = 0.06  # an error in a field of the state


def aim_errors(states: Tensor, fields: Sequence[str]) -> Tensor:
    """How far right of and below the crosshair the opponent is, as [batch, 2] in degrees."""
    return torch.stack([states[:, fields.index(name)] for name in ("aim_yaw", "aim_pitch")], 1) * AIM


def opponent_in_view(states: Tensor, fields: Sequence[str]) -> Tensor:
    return (aim_errors(states, fields).abs() < IN_VIEW).all(1) & (states[:, fields.index("other_seen")] > 0)


def distance_to_opponent(states: Tensor, fields: Sequence[str]) -> Tensor:
    """In blocks, up to about 12."""
    return (states[:, fields.index("other_distance")] * NEAR).hypot(states[:, fields.index("other_up")] * 2)


def state_error(guesses: Tensor, states: Tensor) -> Tensor:
    """Halving any field's error counts the same, so the fields that cannot be seen do not crowd out those that can."""
    return ((guesses - states).square().mean(0) / CLOSE_ENOUGH**2).log1p().mean()


class Spotter(nn.Module):
    """Asks each cell of the last convolution whether the opponent is there, and how far off.

    All cells share these few weights, so this finds a small figure among scenery far sooner than a dense layer does.
    """

    def __init__(self, channels: int, fields: Sequence[str]) -> None:
        super().__init__()
        self.linear, self.fields = nn.Linear(channels, 2), fields

    def forward(self, seen: Tensor, states: Tensor) -> Tensor:
        """The loss, from the convolutions' flat output."""
        pixels = (FRAME_SIDE - 1) / 2 + FOCAL * aim_errors(states, self.fields).deg2rad().tan()
        cells = ((pixels - FIRST_CELL) / STRIDE).clamp(0, CELLS - 1)
        offsets = torch.arange(CELLS, device=cells.device) - cells[..., None]
        columns, rows = (-(offsets / BLUR).square() / 2).softmax(2).unbind(1)
        wanted = (rows[:, :, None] * columns[:, None]).flatten(1) * opponent_in_view(states, self.fields)[:, None]
        logits, reaches = self.linear(seen.float().unflatten(1, (CELLS * CELLS, -1))).unbind(2)
        errors = (reaches - states[:, self.fields.index("other_reach"), None]).square()
        return (wanted * (errors / 2 - logits.log_softmax(1))).sum(1).mean()
