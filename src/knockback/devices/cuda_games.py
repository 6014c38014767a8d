"""A simulation's games on a GPU. Nothing here waits for the GPU, or has a shape that depends on what happens."""

import gc
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from knockback.devices.cuda_frames import CudaStage
from knockback.devices.games import Games, Ticked
from knockback.devices.launching import Kernel, array_of
from knockback.devices.mirror import Mirror
from knockback.devices.trees import leaves, mapped
from knockback.engine.duel import Outcome
from knockback.envs.cuda import game_kernels
from knockback.envs.simulation import Simulation, Tick, hide_unseen
from knockback.envs.snapshots import edited_sections
from knockback.envs.stepping import Results, stepping
from knockback.importing import Blame
from knockback.jit import Array, dtype_of

THREADS = 64  # of a block; so few spread even a small batch over the GPU's processors


class CudaGames(Games):
    """They go on from wherever the simulation's own stand. From then on, the simulation holds only their settings."""

    on_gpu = True

    def __init__(self, simulation: Simulation, device: torch.device) -> None:
        gc.collect()  # earlier games may still hold much of the GPU's memory
        game, atlas = simulation.game, simulation.tables.atlas
        self.device, self.capturable, self.mirror = device, not simulation.options.terms, Mirror(device)
        used = {id(atlas.sections): int(atlas.edits["own_sections"][0]), id(atlas.scratch): 0}
        for array in leaves(simulation.tables):
            self.mirror.add(array, used.get(id(array)))
        self._send(*(atlas.sections[number : number + 1] for number in edited_sections(simulation)))
        super().__init__(simulation)
        count, seats, fields = simulation.states.shape
        self.states = torch.zeros(count, max(seats, 1), fields, device=device)  # a kernel takes no empty array
        self.states[:, :seats] = self.tensor(simulation.states)
        self._tables, self._unseen = mapped(self.mirror.argument, simulation.tables), self.tensor(simulation.unseen)
        self._state, self._terms, self._blame = dtype_of(game.state), dtype_of(game.terms), Blame(game.sources)
        self._restart, self._tick = (Kernel(each, game.sources, game.name) for each in game_kernels(stepping(game)))

    def _shared(self, part: Array) -> Tensor:
        return self.mirror.tensor(part)

    def _send(self, *parts: Array) -> None:
        for part in parts:
            self.mirror.send(part)

    def restart(self, chosen: Tensor | None = None) -> None:
        if chosen is None:
            chosen = torch.ones(len(self.states), dtype=torch.bool, device=self.device)
        self._launch(self._restart, len(chosen), array_of(chosen.contiguous()))

    def compile(self) -> None:
        self._own_tick(0)

    def tick(self) -> Ticked:
        """The caller sees to it that the actions are valid."""
        return self._own_tick(len(self.states)) if self.capturable else self._tick_with_users_terms()

    def _own_tick(self, threads: int) -> Ticked:
        count = len(self.states)
        terms, rewards = (
            self.states.new_zeros(count, 2, len(self.simulation.game.term_names)),
            self.states.new_zeros(count, 2),
        )
        outcomes = self.states.new_empty(count, dtype=torch.int8)
        results = Results(array_of(terms, self._terms), *map(array_of, (terms, rewards, outcomes)))
        self._launch(self._tick, threads, results)
        return Ticked(rewards.flatten(), terms.flatten(0, 1), outcomes)

    def _tick_with_users_terms(self) -> Ticked:
        """Those are NumPy's functions, so what they read is copied to the CPU."""
        simulation = self.simulation
        self.mirror.fetch(outcomes := simulation.tables.duels["outcome"])
        playing = outcomes == Outcome.PLAYING.value
        rewards, terms, outcomes = (tensor.cpu().numpy() for tensor in self._own_tick(len(playing)))
        self.mirror.fetch(simulation.actions)
        simulation.states = self.states.cpu().numpy()
        tick = Tick(rewards.reshape(-1, 2), np.ndarray((len(playing), 2), self._terms, terms), outcomes)
        return self._ticked(simulation.with_own_terms(tick, playing))

    def _launch(self, kernel: Kernel, threads: int, argument: Any) -> None:
        blocks = -(-threads // THREADS)
        with self._blame:
            kernel.launch(blocks, THREADS, self._tables, array_of(self.states, self._state), argument)
        if self.simulation.options.hide_unseen:
            hide_unseen(self.states, self._unseen)

    def observe(self, kind: str, rows: Tensor, picture: Mapping[str, Any]) -> Tensor:
        if kind == "pixels":
            return self._stage.frames(rows, *self.simulation.picture(**picture))
        return self.states.flatten(0, 1).index_select(0, rows)

    def only_where(self, mask: Tensor, values_at: Callable[[Tensor | slice], Tensor]) -> Tensor:
        return torch.where(mask, values_at(slice(None)), 0.0)

    def check(self) -> None:
        if "_stage" in vars(self):
            self._stage.check()

    @cached_property
    def _stage(self) -> CudaStage:
        return CudaStage(self.simulation, self.mirror)
