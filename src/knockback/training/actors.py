"""A network that plays some rows of a simulation in training."""

import torch
from torch import Tensor

from knockback.agents.distribution import Distribution
from knockback.agents.hands import Hands
from knockback.agents.network import Network
from knockback.envs.seating import STANDARD_PICTURE
from knockback.envs.simulation import Simulation
from knockback.jit import Array


class Actor:
    """A network, the rows that it plays, its memory of their games and its hands."""

    def __init__(self, network: Network, simulation: Simulation, rows: Array, autocast: torch.autocast) -> None:
        self.simulation, self.rows, self.autocast = simulation, rows, autocast
        self.seat(network)

    def seat(self, network: Network) -> None:
        """Take over the games as they stand, with no memory of them."""
        self.network, self.memory = network, network.blank_memory(len(self.rows))
        self.hands = Hands(self.simulation.game, network.card.design, len(self.rows))

    def observe(self, which: Array | slice = slice(None)) -> Tensor:
        picture = STANDARD_PICTURE | {"supersampling": self.network.card.design.supersampling}
        return torch.from_numpy(self.simulation.observe(self.network.card.obs, self.rows[which], picture))

    def think(self, observations: Tensor, felt: Tensor, first: Tensor) -> tuple[Distribution, Tensor]:
        with self.autocast:
            features, self.memory = self.network(observations, first[None], self.memory, felt)
        return self.network.head(features)

    def decide(self, first: Tensor, generator: torch.Generator) -> Tensor:
        """The action that it intends."""
        return self.hands.intend(self.think(self.observe(), self.hands.felt(first), first)[0].sample(generator))

    def value(self, which: Array | slice, first: Tensor) -> Tensor:
        """Look at some rows without remembering it. `first` is of all its rows."""
        felt = self.hands.felt(first)[which]
        with self.autocast:
            features, _ = self.network(self.observe(which), first[None, which], self.memory[which], felt)
        return self.network.head(features)[1]

    def tensors(self) -> dict[str, Tensor]:
        """What it carries from one decision to the next."""
        return {"memory": self.memory, "credit": self.hands.credit, "last": self.hands.last}
