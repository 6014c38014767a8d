"""A network at play."""

import numpy as np
import torch
from torch import Tensor

from knockback.agents.hands import Hands
from knockback.agents.network import FRAME_SIDE, Network
from knockback.envs.actions import Controls
from knockback.errors import UserError
from knockback.games.game import Game
from knockback.jit import Array
from knockback.threads import survive_forks

survive_forks()


class Agent:
    """A policy that keeps a memory for each row that it is given. One object plays one set of games at a time."""

    def __init__(self, network: Network, game: Game) -> None:
        self.network, self.game, self.card = network, game, network.card
        self.obs: str = self.card.obs
        self.picture = {"supersampling": self.card.design.supersampling}
        self._controls = Controls(game)
        self._shape = (FRAME_SIDE, FRAME_SIDE, 1) if self.obs == "pixels" else (len(self.card.state_fields),)
        self._generator = torch.Generator()
        self._generator.seed()
        self._forget(0)

    def seed(self, seed: int) -> None:
        """Make the actions that follow repeatable."""
        self._generator.manual_seed(seed)
        self._forget(0)

    def _forget(self, rows: int) -> None:
        self._memory, self._hands = self.network.blank_memory(rows), Hands(self.game, self.card.design, rows)
        self._begun, self._ticks, self._intended = torch.ones(rows, dtype=torch.bool), 0, self._hands.last.clone()

    def keep(self, mask: Array) -> None:
        """Go on with only some of the rows."""
        hands, kept = self._hands, torch.from_numpy(mask)
        self._memory, self._begun, self._intended = self._memory[kept], self._begun[kept], self._intended[:, kept]
        hands.credit, hands.last = hands.credit[kept], hands.last[:, kept]

    @torch.no_grad()
    def act(self, observations: Array, first: Array) -> dict[str, Array]:
        """An action for each row of observations. `first` is true where a game has just begun."""
        inputs, starts = self._checked(observations, first)
        if len(inputs) != len(self._memory):
            self._forget(len(inputs))
        self._begun |= starts
        if self._ticks % self.card.design.repeat == 0:
            felt = self._hands.felt(self._begun)
            features, self._memory = self.network(inputs, self._begun[None], self._memory, felt)
            distribution = self.network.head(features)[0].sharpened(self.card.design.sharpness)
            self._intended = self._hands.intend(distribution.sample(self._generator))
            self._begun = torch.zeros_like(starts)
        self._ticks += 1
        # A game that begins between two decisions waits for the next.
        action = self._hands.perform(self._intended * ~self._begun, starts).numpy()
        choices = self._controls.choices
        return {
            name: action[i].astype(np.int64) if name in choices else action[i]
            for name, i in self._controls.planes.items()
        }

    def _checked(self, observations: Array, first: Array) -> tuple[Tensor, Tensor]:
        observations, first = np.asarray(observations), np.asarray(first, bool)
        if observations.shape[1:] != self._shape or (self.obs == "pixels" and observations.dtype != np.uint8):
            raise UserError(
                f"This agent observes {self.obs}, as {'uint8' if self.obs == 'pixels' else 'floats'} of shape "
                f"(games, {', '.join(map(str, self._shape))}), but was given "
                f"{observations.dtype} of shape {observations.shape}."
            )
        if first.shape != observations.shape[:1]:
            raise UserError(
                f"`first` has shape {first.shape}, but needs one value for each of {len(observations)} games."
            )
        inputs = np.require(observations, np.uint8 if self.obs == "pixels" else np.float32, ("C", "W"))
        return torch.from_numpy(inputs), torch.from_numpy(first.copy())
