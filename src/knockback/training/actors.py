"""A network that plays some rows of the games in training."""

import copy
import dataclasses

import torch
from torch import Tensor

from knockback.agents.distribution import Distribution
from knockback.agents.hands import Hands
from knockback.agents.network import Network
from knockback.devices.games import Games
from knockback.envs.seating import STANDARD_PICTURE
from knockback.jit import Array


class Actor:
    """A network, the rows that it plays, its memory of their games and its hands.

    Its tensors change only in place, so that a CUDA graph finds them again.
    """

    def __init__(self, network: Network, games: Games, rows: Array | Tensor, autocast: torch.autocast) -> None:
        self.games, self.rows, self.autocast = games, games.tensor(rows), autocast
        self.game_indices = self.rows // 2
        self._take(network)

    def _take(self, network: Network) -> None:
        self.network = network.to(self.games.device)
        self.memory = self.network.blank_memory(len(self.rows))
        self.hands = Hands(self.games.simulation.game, network.card.design, len(self.rows), self.games.device)

    def become(self, other: Network) -> bool:
        """Take over the games as they stand, as a copy of a network. False if that needed new tensors."""
        if dataclasses.replace(other.card, steps=self.network.card.steps) != self.network.card:
            self._take(copy.deepcopy(other))
            return False
        self.network.load_state_dict(other.state_dict())
        self.forget()
        return True

    def forget(self) -> None:
        for tensor in self.tensors().values():
            tensor.zero_()

    def observe(self, which: Tensor | slice = slice(None)) -> Tensor:
        picture = STANDARD_PICTURE | {"supersampling": self.network.card.design.supersampling}
        return self.games.observe(self.network.card.obs, self.rows[which], picture)

    def think(self, observations: Tensor, felt: Tensor, first: Tensor) -> tuple[Distribution, Tensor]:
        with self.autocast:
            self.seen = self.network.eyes(observations)
            features, memory = self.network.interpret(self.seen, first[None], self.memory, felt)
        self.memory.copy_(memory)
        return self.network.head(features)

    def decide(self, first: Tensor, generator: torch.Generator) -> Tensor:
        """The action that it intends, as an opponent."""
        distribution = self.think(self.observe(), self.hands.felt(first), first)[0]
        return self.hands.intend(distribution.sharpened(self.network.card.design.sharpness).sample(generator))

    def perform(self, intended: Tensor, first: Tensor) -> None:
        """A turn that is not a number never reaches the games. The update then finds that the network has diverged."""
        self.games.actions.index_copy_(1, self.rows, self.hands.perform(intended, first).nan_to_num())

    def value(self, which: Tensor | slice, first: Tensor) -> Tensor:
        """Look at some rows without remembering it. `first` is of all its rows."""
        felt = self.hands.felt(first)[which]
        with self.autocast:
            features, _ = self.network(self.observe(which), first[None, which], self.memory[which], felt)
        return self.network.head(features)[1]

    def tensors(self) -> dict[str, Tensor]:
        """What it carries from one decision to the next."""
        return {"memory": self.memory, "credit": self.hands.credit, "last": self.hands.last}
