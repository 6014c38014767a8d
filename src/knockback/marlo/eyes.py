"""From a frame to a percept: what each cell in view holds, and whether it can be seen at all."""

from itertools import product

import numpy as np
import torch
from torch import Tensor, nn

from knockback.agents.network import FRAME_SIDE
from knockback.marlo.sight import SEEN, SEEN_HIGH, Lens, sight_through
from knockback.missions.state import WALL_HIGH

WIDTH, MIXED = 64, 24  # of a cell's features, and of the part that cells share
_ACROSS = (-0.62, -0.37, -0.2, -0.07, 0.07, 0.2, 0.37, 0.62)
SAMPLES = np.array(  # around a cell: its floor, and an upright sheet through its middle
    [(right, 0.0, ahead) for right, ahead in product(_ACROSS, (-0.95, -0.65, -0.35, 0.0, 0.35))]
    + [(right, up, 0.0) for right, up in product(_ACROSS, (0.15, 0.3, 0.45, 0.7, 1.0, 1.35, 1.75))]
)


class Eyes(nn.Module):
    """A convolution over the ground instead of the frame: one small network reads the pixels about each cell.

    A cell then looks much the same near and far. Between its layers the cells tell each other what hides what.
    """

    pixels: Tensor

    def __init__(self, lens: Lens) -> None:
        super().__init__()
        middles = sight_through(lens).middles
        places = (lens.project(middles[:, None] + SAMPLES) + 1) / 2 * FRAME_SIDE
        columns, rows = np.moveaxis(places.clip(0, FRAME_SIDE - 1).astype(np.int64), -1, 0)
        pixels = (rows * FRAME_SIDE + columns)[..., None] * 3 + np.arange(3)
        self.register_buffer("pixels", torch.from_numpy(pixels).flatten(1), persistent=False)
        self.first, self.places = nn.Linear(3 * len(SAMPLES), WIDTH), nn.Parameter(torch.zeros(len(middles), WIDTH))
        self.layers = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(3))
        self.mixers = nn.Parameter(torch.zeros(len(self.layers), len(middles), len(middles)))
        self.last = nn.Linear(WIDTH, SEEN_HIGH + 1)
        nn.init.constant_(self.last.bias[:SEEN], -3.0)

    def forward(self, frames: Tensor) -> Tensor:
        """The logits of a percept."""
        samples = torch.from_numpy(frames.flatten(1).numpy().take(self.pixels.numpy(), 1)).float()
        features = (self.first(samples.sub_(128).mul_(1 / 48)) + self.places).relu_()
        for layer, mixer in zip(self.layers, self.mixers, strict=True):
            own = layer(features)
            features = features + (own + nn.functional.pad(mixer @ own[..., :MIXED], (WIDTH - MIXED, 0))).relu_()
        return self.last(features)

    def loss(self, frames: Tensor, percepts: Tensor) -> tuple[Tensor, Tensor]:
        """The loss, and the wrong marks a frame. What a cell holds counts only where it is seen."""
        low, high = percepts[..., SEEN, None], percepts[..., SEEN_HIGH, None]
        counted = torch.cat([low.expand(-1, -1, WALL_HIGH), high.expand(-1, -1, SEEN - WALL_HIGH)], 2)
        logits = self(frames)
        weights = nn.functional.pad(counted, (0, 2), value=0.3)
        loss = nn.functional.binary_cross_entropy_with_logits(logits, percepts, weights, reduction="sum")
        return loss / len(frames), (((logits > 0) != percepts)[..., :SEEN] * counted).sum() / len(frames)
