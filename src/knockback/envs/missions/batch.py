"""Missions as arrays: the fast path."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any, Literal

import numpy as np
from gymnasium import spaces

from knockback.envs.batch import STATE_LIMIT, Step
from knockback.envs.missions.simulation import MOST_STEPS, TICKS_A_TURN, MissionSimulation, shaped
from knockback.envs.options import ObsKind, frame_shape
from knockback.errors import UserError, require_known, require_whole
from knockback.jit import Array
from knockback.missions.commands import code_of
from knockback.missions.loader import load_mission
from knockback.missions.mission import Mission
from knockback.missions.records import SEATS
from knockback.missions.scenes.catalogue import BUILDERS, SceneSet, scenes_of
from knockback.missions.state import STATE_SIZE

Source = str | PathLike[str] | Mission
MARLO_COMMANDS = ("move 0", "move 1", "move -1", "turn 1", "turn -1", "look 1", "look -1", "attack", "use", "turn 0")
MAX_SCENES = 4096


@dataclass(frozen=True, kw_only=True)
class MissionOptions:
    obs: ObsKind = "pixels"
    rewards: Literal["native", "shaped"] = "native"  # the mission's own, or the paper's 1 and -1
    commands: Sequence[str] = MARLO_COMMANDS  # what each action means
    scenes: SceneSet = "train"  # of a built-in task
    num_scenes: int = 64  # in play at once, where the set has no end
    size: int | Sequence[int] = 84
    colour: bool = True
    supersampling: int = 1
    ticks_a_turn: int = TICKS_A_TURN
    still_mobs: bool = False
    max_steps: int = MOST_STEPS  # an episode is cut off here, as a truncation
    threads: int | None = None


class MissionBatch:
    """Episodes that step together. Arrays are [game, seat, ...], and every one returned is the caller's to keep.

    A step is one turn: only a seat that `on_turn` marks is obeyed. An episode that ends starts again within the step.
    `info` holds `on_turn`, `accepted` and `reward_terms`, and `ended` with the `final_obs` of those games.

    Args:
        game: A task's name, or one or more missions or mission files, from which each episode draws one.
        options: See `MissionOptions`.
    """

    def __init__(
        self,
        game: Source | Sequence[Source],
        num_games: int = 1,
        *,
        seed: int | None = None,
        autoreset: bool = True,
        **options: Any,
    ) -> None:
        for name in options:
            require_known("option", name, [option.name for option in fields(MissionOptions)])
        self.options, self.autoreset, self.num_games = MissionOptions(**options), autoreset, num_games
        require_known("kind of observation", self.options.obs, ("state", "pixels"))
        require_known("kind of rewards", self.options.rewards, ("native", "shaped"))
        require_whole("num_scenes", self.options.num_scenes, 1, MAX_SCENES)
        if isinstance(self.options.commands, str) or not len(self.options.commands):
            raise UserError("commands must be a list of Malmo commands, such as ['move 1', 'turn 1'].")
        self.commands, self._codes = tuple(self.options.commands), np.array([*map(code_of, self.options.commands)])
        self.task = game if isinstance(game, str) and game in BUILDERS else None
        self._given = [] if self.task else _loaded(game)
        self._load(seed)
        self.seats, self._started = len(self.simulation.missions[0].roles), False
        self._rows = np.arange(SEATS * self.num_games).reshape(-1, SEATS)[:, : self.seats]
        rows, columns, channels = frame_shape(self.options.size, self.options.colour, self.options.supersampling)
        self._shape = rows, columns, channels + any(role.depth for role in self.simulation.missions[0].roles)
        self.action_space = spaces.Discrete(len(self.commands))  # of one seat
        self.observation_space: spaces.Space[Any] = spaces.Box(0, 255, self._shape, np.uint8)
        if self.options.obs == "state":
            self.observation_space = spaces.Box(-STATE_LIMIT, STATE_LIMIT, (STATE_SIZE,), np.float32)

    def _load(self, seed: int | None) -> None:
        options = self.options
        self._seed = secrets.randbits(64) if seed is None else require_whole("The seed", seed, 0, 2**64 - 1)
        first, self._resets = self._seed * MAX_SCENES, 0
        missions = scenes_of(self.task, options.scenes, options.num_scenes, first) if self.task else self._given
        settings = options.ticks_a_turn, options.still_mobs, options.max_steps, options.threads
        self.simulation = MissionSimulation(missions, self.num_games, self._seed, *settings)

    @property
    def on_turn(self) -> Array:
        return self.simulation.tables.on_turn[:, : self.seats].copy()

    def reset(self, seed: int | None = None) -> Array:
        """Start new episodes everywhere. An endless set moves on to new scenes once it has had as many episodes."""
        drawn = self.task and self.options.scenes in ("endless", "unseen")
        if drawn and seed is not None:
            self._load(seed)
        elif seed is not None:
            self.simulation.reseed(seed)
        elif drawn and self._resets * self.num_games >= self.options.num_scenes:
            self._load(int(np.random.default_rng(self._seed).integers(2**63)))
        self.simulation.restart()
        self._started, self._resets = True, self._resets + 1
        return self._observe(slice(None))

    def step(self, actions: Array) -> Step:
        """`actions` is [game, seat], each an index into `commands`."""
        actions = np.asarray(actions)
        if actions.shape != self._rows.shape or actions.dtype.kind not in "iu":
            raise UserError(
                f"step() takes whole numbers of shape {self._rows.shape}, not {actions.dtype} of {actions.shape}."
            )
        if actions.min() < 0 or actions.max() >= len(self._codes):
            raise UserError(f"An action must be from 0 to {len(self._codes) - 1}.")
        return self.send(self._codes[actions])

    def send(self, codes: Array) -> Step:
        """`step`, from the commands' codes."""
        self.require_started()
        simulation, episodes = self.simulation, self.simulation.episodes
        terms = simulation.step(np.broadcast_to(codes, (self.num_games, SEATS)))[:, : self.seats]
        ended, cut_off = np.flatnonzero(episodes["over"]), episodes["cut_off"].copy()
        terminated, accepted = episodes["over"] & ~cut_off, simulation.tables.accepted[:, : self.seats].copy()
        info = {"ended": ended, "final_obs": self._observe(ended), "accepted": accepted, "reward_terms": terms}
        if self.autoreset and len(ended):
            simulation.restart(ended)
        rewards = shaped(terms) if self.options.rewards == "shaped" else terms["native"].copy()
        obs = (
            info["final_obs"].copy()
            if len(ended) == self.num_games and not self.autoreset
            else self._observe(slice(None))
        )
        return Step(obs, rewards, terminated, cut_off, info | {"on_turn": self.on_turn})

    def render(self, game: int = 0, seat: int = 0, size: int | tuple[int, int] | None = None) -> Array:
        """A colour picture of what one agent sees, by default in the size of the mission's video."""
        self.require_started()
        row = self._rows[
            require_whole("game", game, 0, self.num_games - 1), require_whole("seat", seat, 0, self.seats - 1)
        ]
        role = self.simulation.missions[self.simulation.episodes["scene"][game]].roles[seat]
        return self.simulation.frames(np.array([row]), frame_shape(size or role.video, True, 1))[0]

    def _observe(self, games: Any) -> Array:
        rows = self._rows[games]
        if self.options.obs == "state":
            return self.simulation.states(rows.ravel()).reshape(*rows.shape, STATE_SIZE)
        return self.simulation.frames(rows.ravel(), self._shape, self.options.supersampling).reshape(
            *rows.shape, *self._shape
        )

    def require_started(self) -> None:
        if not self._started:
            raise UserError("Call reset() before step() or render().")


def _loaded(sources: Source | Sequence[Source]) -> list[Mission]:
    listed = [sources] if isinstance(sources, str | PathLike | Mission) else sources
    missions = [source if isinstance(source, Mission) else load_mission(source) for source in listed]
    if len({(len(m.roles), any(role.depth for role in m.roles)) for m in missions}) != 1:
        raise UserError("Give one or more missions, all with as many agents, and all with or without want_depth.")
    return missions
