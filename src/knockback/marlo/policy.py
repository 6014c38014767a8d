"""One job's policy, and that policy at work in some games."""

import zlib
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import torch
from msgspec import Meta
from torch import Tensor, nn

from knockback.agents.distribution import Distribution
from knockback.agents.network import Brain, Convolutions
from knockback.envs.missions.simulation import MissionSimulation
from knockback.errors import require_known
from knockback.jit import Array
from knockback.marlo.eyes import Eyes
from knockback.marlo.recall import PLANE_NAMES, Recollection
from knockback.marlo.sight import Lens, sight_through
from knockback.marlo.tasks import JOBS
from knockback.missions.commands import code_of
from knockback.missions.state import GRID_SIZE

Width = Annotated[int, Meta(ge=1, le=1024)]
Channels = Annotated[int, Meta(ge=1, le=256)]
Names = Annotated[tuple[str, ...], Meta(max_length=16)]
CHUNK = 32  # frames that the eyes take at once, which keeps their work in the cache


@dataclass(frozen=True)
class Build:
    """A policy's network."""

    sense: Literal["frame", "map"] = "frame"
    """Convolutions over the present frame, or eyes that fill in a remembered map."""
    channels: Annotated[tuple[Channels, ...], Meta(min_length=3, max_length=3)] = (16, 32, 32)
    """Of the convolutions."""
    layers: Annotated[tuple[Width, ...], Meta(min_length=1, max_length=4)] = (128,)
    """Widths of the dense layers."""
    radius: Annotated[int, Meta(ge=0, le=10)] = 3
    """Of the square of the map that it reads."""
    planes: Names = ()
    """Those of the map that it reads."""
    things: Names = ()
    """What it is told the remembered routes to."""
    sharpness: Annotated[float, Meta(gt=0, le=100)] = 1.0
    """Outside its own training, the chances of its commands are raised to this power."""


class Policy(nn.Module):
    def __init__(self, job: str, build: Build, lens: Lens) -> None:
        super().__init__()
        for name in (*build.planes, *build.things):
            require_known("plane of the map", name, (*PLANE_NAMES, *["unseen"] * (name not in build.planes)))
        self.job, self.build, self.lens = JOBS[job], build, lens
        takes = self.recollection(0).size if build.sense == "map" else Convolutions(build.channels, colours=3)
        self.brain = Brain(takes, build.layers, 0, [len(self.job.commands)], None)

    def recollection(self, rows: int) -> Recollection:
        return Recollection(rows, self.build.radius, self.build.planes, self.build.things)


class Performer:
    """Plays one seat of some games. With a map but no eyes, it is given the truth about the cells in view."""

    def __init__(self, policy: Policy, eyes: Eyes | None, seat: int, games: int) -> None:
        self.policy, self.eyes, self.seat = policy, eyes, seat
        self._codes = np.array([code_of(command) for command in policy.job.commands])
        if policy.build.sense == "map":
            self._sight, self._recollection = sight_through(policy.lens), policy.recollection(games)
            self._last_view = np.zeros(games, np.int64)

    def observe(self, simulation: MissionSimulation, games: Array, first: Array) -> Tensor:
        """Call this once a turn. `first` is true where an episode has just begun."""
        rows = 2 * games + self.seat
        if self.policy.build.sense == "frame":
            return torch.from_numpy(simulation.frames(rows))
        if self.eyes:
            view = simulation.frames(rows)
            percepts = torch.cat([self.eyes(chunk) for chunk in torch.from_numpy(view).split(CHUNK)]).sigmoid_()
        else:
            states = simulation.states(rows)
            view, percepts = states[:, :GRID_SIZE], self._sight(states)
        self._recollection.forget(games[first])
        if self.policy.job.opening:  # it is not yet looking where its lens expects
            percepts[torch.from_numpy(first)] = 0.0
        digests = np.array([zlib.crc32(one) for one in view])
        changed, self._last_view[games] = digests != self._last_view[games], digests
        return torch.from_numpy(self._recollection.update(games, percepts.numpy(), self._sight.cells, changed))

    def glance(self, simulation: MissionSimulation, games: Array, first: Array) -> Tensor:
        """`observe`, without remembering it."""
        if self.policy.build.sense == "frame":
            return self.observe(simulation, games, first)
        before = self._recollection.memories.copy(), self._last_view.copy()
        observations = self.observe(simulation, games, first)
        self._recollection.memories, self._last_view = before
        return observations

    def think(self, observations: Tensor) -> tuple[Distribution, Tensor]:
        brain = self.policy.brain
        return brain.head(brain.encoder(brain.eyes(observations)))

    def commit(self, games: Array, choices: Array, first: Array) -> Array:
        """Remember what was chosen, and give the commands' codes."""
        opening = first & bool(self.policy.job.opening)
        if self.policy.build.sense == "map":
            self._recollection.memories["last"][games] = np.where(opening, 0, 1 << choices)
        return np.where(opening, code_of(self.policy.job.opening or "jump"), self._codes[choices])
