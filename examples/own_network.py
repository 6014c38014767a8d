"""Two networks of your own. From this folder:

knockback train sumo --network own_network:Residual --minutes 1 --out runs/residual
knockback eval sumo runs/residual --network own_network:Residual --vs skilled
"""

import math

from torch import nn


class Residual(nn.Module):
    """Without memory: observations in, features out. Knockback adds the heads for actions and value."""

    def __init__(self, shape):
        super().__init__()
        self.entry = nn.Sequential(nn.Flatten(), nn.Linear(math.prod(shape), 96))
        self.block = nn.Sequential(nn.LayerNorm(96), nn.Linear(96, 96), nn.GELU())

    def forward(self, observations):
        features = self.entry(observations)
        return features + self.block(features)


class Recurrent(nn.Module):
    """With memory: one step at a time. Knockback carries the memory, and sets it to zero where a game begins."""

    memory_size = 64

    def __init__(self, shape):
        super().__init__()
        self.encoder = nn.Sequential(nn.Flatten(), nn.Linear(math.prod(shape), 64), nn.ReLU())
        self.cell = nn.GRUCell(64, self.memory_size)

    def forward(self, observations, memory):
        memory = self.cell(self.encoder(observations), memory)
        return memory, memory
