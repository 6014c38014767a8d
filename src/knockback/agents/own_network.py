"""A user's own PyTorch module in place of our encoder and memory. docs/research.md states the contract."""

from typing import Any

import torch
from torch import Tensor, nn

from knockback.agents.design import Card
from knockback.agents.distribution import Head
from knockback.agents.network import FRAME_SIDE, Network, seeded
from knockback.envs.actions import choices_of
from knockback.errors import UserError
from knockback.games.game import Game
from knockback.importing import Blame, named_by_user

PROBE = 2  # rows of the blank batch that shows how wide the module's output is


def build_network(card: Card, game: Game, source: object = "This run", seed: int = 0) -> Network:
    """With fresh weights. `source` is what the card came from, for a message."""
    if card.network is None:
        return seeded(seed, Network, card, game)
    if (make := named_by_user(card.network)) is None:
        raise UserError(
            f"{source} uses the network {card.network}, and a stored file never causes an import. If you trust it, "
            f"name it again: --network {card.network}, or network={card.network!r} in Python."
        )
    return seeded(seed, OwnNetwork, card, game, make)


class OwnNetwork(Network):
    """The module always stays in evaluation mode, since PPO needs acting and learning to agree."""

    def __init__(self, card: Card, game: Game, make: Any) -> None:
        nn.Module.__init__(self)
        self.card, self.eyes, self._blame = card, nn.Identity(), Blame.of(make)
        shape = (1, FRAME_SIDE, FRAME_SIDE) if card.obs == "pixels" else (len(card.state_fields),)
        try:
            with self._blame:
                self.body = make(shape)
        except TypeError as error:
            raise UserError(f"{card.network} must take one argument, the shape of an observation: {error}.") from None
        if not isinstance(self.body, nn.Module):
            raise UserError(f"{card.network} must give a torch.nn.Module, not a {type(self.body).__name__}.")
        self.memory_size = int(getattr(self.body.eval(), "memory_size", 0))
        self.features = self._width(torch.zeros(PROBE, *shape), torch.zeros(PROBE, self.memory_size))
        self.head = Head(self.features, [choice.options for choice in choices_of(game).values()], card.design)

    @torch.no_grad()
    def _width(self, observations: Tensor, memory: Tensor) -> int:
        with self._blame:
            given = self.body(observations, memory) if self.memory_size else (self.body(observations), memory)
        tensors = isinstance(given, tuple) and len(given) == 2 and all(isinstance(part, Tensor) for part in given)
        if not tensors or given[0].shape[:-1] != (PROBE,) or given[1].shape != memory.shape:
            more = f", and a memory of shape (batch, {self.memory_size})" if self.memory_size else ""
            raise UserError(f"The forward of {self.card.network} must return features of shape (batch, width){more}.")
        return given[0].shape[1]

    def interpret(self, seen: Tensor, first: Tensor, memory: Tensor, felt: Tensor | None) -> tuple[Tensor, Tensor]:
        inputs = seen.permute(0, 3, 1, 2) / 128 - 1 if self.card.obs == "pixels" else seen
        with self._blame:
            if not self.memory_size:
                return self.body(inputs), memory
            outputs = []
            for now, begun in zip(inputs.unflatten(0, first.shape), first, strict=True):
                features, memory = self.body(now, memory * ~begun[:, None])
                outputs.append(features)
        return torch.cat(outputs), memory.float()
