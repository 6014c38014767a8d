"""A simulation's games as tensors. Training is written against this, and `cuda_games.py` does the same on a GPU."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor

from knockback.envs.seating import Player, seat_player
from knockback.envs.simulation import Simulation, Tick
from knockback.jit import Array


class Ticked(NamedTuple):
    rewards: Tensor  # [row]
    terms: Tensor  # [row, term]
    outcomes: Tensor  # [game]


class Games:
    """On the CPU, where the tensors share the simulation's memory. Seat `2 * game + side` is a row."""

    device = torch.device("cpu")
    on_gpu = capturable = False  # the second says whether a CUDA graph can hold its ticks

    def __init__(self, simulation: Simulation) -> None:
        self.simulation, tables = simulation, simulation.tables
        self.actions, self.advice = self._shared(simulation.actions), self._shared(simulation.advice)
        self.drivers = self._shared(tables.drivers.reshape(-1))
        self.ticks = self._shared(tables.duels["tick"])  # that each game has lasted

    def _shared(self, part: Array) -> Tensor:
        return torch.from_numpy(part)

    def _send(self, *parts: Array) -> None:
        """Have the games follow what was written to some parts of the simulation's tables."""

    def tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=self.device)

    def follow_conditions(self) -> None:
        """Call this after changing the simulation's conditions or reward weights."""
        self._send(self.simulation.tables.conditions, self.simulation.tables.weights)

    def seat(self, rows: Array, bots: Player) -> None:
        seat_player(self.simulation, rows, bots)
        self._send(self.simulation.tables.drivers, self.simulation.tables.minds["style"])

    def reseed(self, seed: int | None) -> None:
        self.simulation.reseed(seed)
        self._send(self.simulation.tables.conditions, self.simulation.tables.duels["episode"])

    def restart(self, chosen: Tensor | None = None) -> None:
        """Start new games where a mask is true, or everywhere."""
        self.simulation.restart(None if chosen is None else chosen.numpy().nonzero()[0])

    def compile(self) -> None:
        """Compile now what would otherwise hold up the first tick."""
        self.simulation.compile()

    def tick(self) -> Ticked:
        return self._ticked(self.simulation.tick())

    def _ticked(self, tick: Tick) -> Ticked:
        return Ticked(self.tensor(tick.rewards.ravel()), self.tensor(tick.term_rows), self.tensor(tick.outcomes))

    def observe(self, kind: str, rows: Tensor, picture: Mapping[str, Any]) -> Tensor:
        return torch.from_numpy(self.simulation.observe(kind, rows.numpy(), picture))

    def only_where(self, mask: Tensor, values_at: Callable[[Tensor | slice], Tensor]) -> Tensor:
        """Values where a mask is true, and 0 elsewhere. `values_at` works them out for some indices."""
        values = torch.zeros(len(mask))
        if len(places := mask.nonzero()[:, 0]):
            values[places] = values_at(places)
        return values

    def check(self) -> None:
        """Raise what has gone wrong since the last call, where a kernel could not."""


def games_on(device: torch.device, simulation: Simulation) -> Games:
    if device.type == "cpu":
        return Games(simulation)
    from knockback.devices.cuda_games import CudaGames

    return CudaGames(simulation, device)
