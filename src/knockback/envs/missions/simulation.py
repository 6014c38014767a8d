"""Many episodes of missions as arrays. Seat `2 * game + side` is a row."""

import secrets
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from knockback.envs import cpu
from knockback.envs.missions.kernels import ANY_SCENE, STEPPING, WAITING, Tables, advance, write_states
from knockback.errors import require_whole
from knockback.jit import Array, dtype_of, settled
from knockback.maps.atlas import build_atlas
from knockback.missions.layout import SCRIPT, lay_out
from knockback.missions.mission import Mission
from knockback.missions.records import SEATS, Episode, Rewards, Scratch
from knockback.missions.state import STATE_SIZE

if TYPE_CHECKING:
    from knockback.render.scene import Stage

TICKS_A_TURN, MOST_STEPS = 5, 10_000
MAX_GAMES, GAMES_A_THREAD = 2**16, 32
REWARDS = dtype_of(Rewards)
SHAPED = ("command", "touch", "collect", "catch", "build", "end")  # their sum is the paper's reward


class MissionSimulation:
    """The layer beneath the batch, training and evaluation. Call `restart` before the first step."""

    def __init__(
        self,
        missions: Sequence[Mission],
        num_games: int,
        seed: int | None = None,
        ticks_a_turn: int = TICKS_A_TURN,
        still_mobs: bool = False,
        max_steps: int = MOST_STEPS,
        threads: int | None = None,
    ) -> None:
        self.missions, self.num_games = missions, require_whole("The number of games", num_games, 1, MAX_GAMES)
        self.threads = require_whole("threads", threads or cpu.usable_cores(), 1, 1024)
        scripts, seats = np.zeros(len(missions), SCRIPT), (self.num_games, SEATS)
        self.arenas = [lay_out(mission, script) for mission, script in zip(missions, scripts, strict=True)]
        self.tables = Tables(
            np.zeros(self.num_games, dtype_of(Episode)),
            scripts,
            np.zeros(seats, REWARDS),
            np.zeros(seats, bool),
            np.zeros(seats, bool),
            build_atlas(self.arenas, self.num_games, True, Scratch),
            require_whole("ticks_a_turn", ticks_a_turn, 1, 1200),
            bool(still_mobs),
            require_whole("max_steps", max_steps, 1, 2**20),
        )
        self.episodes = self.tables.episodes
        self._settled_advance, self._write_states = settled(advance), settled(write_states)
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        """Make the episodes that start from now on depend on nothing but the seed, their index and their order."""
        self._seed = np.uint64(secrets.randbits(64) if seed is None else require_whole("The seed", seed, 0, 2**64 - 1))
        self.episodes["number"] = 0

    def restart(self, games: Array | slice = slice(None), scenes: Array | int = ANY_SCENE) -> None:
        orders = np.full(self.num_games, WAITING)
        orders[games] = np.where(np.less(scenes, 0), ANY_SCENE, np.mod(scenes, len(self.missions)))
        self._advance(np.zeros((self.num_games, SEATS), np.int64), orders)

    def step(self, commands: Array) -> Array:
        """Give each game that is not over a command code for each seat. Returns [game, seat] records of rewards."""
        self.tables.rewards.view(np.float32)[:], self.tables.accepted[:] = 0.0, False
        self._advance(np.array(commands, np.int64, order="C"), np.full(self.num_games, STEPPING))
        return self.tables.rewards.view(np.float32).copy().view(REWARDS)

    def _advance(self, commands: Array, orders: Array) -> None:
        threads = min(self.threads, self.num_games // GAMES_A_THREAD)
        cpu.in_parallel(self._settled_advance, (self.tables, commands, orders, self._seed), self.num_games, threads)

    def states(self, rows: Array) -> Array:
        states, threads = np.zeros((len(rows), STATE_SIZE), np.float32), min(self.threads, len(rows) // GAMES_A_THREAD)
        cpu.in_parallel(
            self._write_states, (self.tables, np.ascontiguousarray(rows, np.int64), states), len(rows), threads
        )
        return states

    def frames(self, rows: Array, shape: tuple[int, int, int] = (84, 84, 3), supersampling: int = 1) -> Array:
        """Whatever its size, a frame shows what the mission's own video would, as if that had been resized."""
        from knockback.envs.missions.frames import render  # state users never pay for the renderer

        if not len(rows):
            return np.empty((0, *shape), np.uint8)
        return render(self.tables, self.stage, np.ascontiguousarray(rows, np.int64), shape, supersampling, self.threads)

    @cached_property
    def stage(self) -> "Stage":
        from knockback.render.scene import Stage

        return Stage(self.arenas, self.tables.atlas, None, None)


def shaped(rewards: Array) -> Array:
    return sum((rewards[name] for name in SHAPED[1:]), rewards[SHAPED[0]])
