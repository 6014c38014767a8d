"""Many games as arrays, and the few things that can be done to them. Seat `2 * game + side` is a row."""

import secrets
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from knockback.engine.action import Action
from knockback.engine.duel import Conditions, Duel, Outcome
from knockback.engine.kit import Loadout, pack_kit
from knockback.engine.link import Slot, ring_length
from knockback.envs import cpu
from knockback.envs.actions import Controls
from knockback.envs.options import Options, frame_shape, require_number
from knockback.envs.own_terms import Situation, term_values
from knockback.envs.stepping import Results, Tables
from knockback.errors import UserError, require_known, require_whole
from knockback.games.game import DEFAULT_WEIGHTS, Game
from knockback.games.mind import IDLE, OUTSIDE, RANDOM, SCRIPTED, Mind, Style
from knockback.games.search import Search
from knockback.importing import Blame
from knockback.jit import Array, dtype_of
from knockback.maps.arena import Arena
from knockback.maps.atlas import build_atlas

if TYPE_CHECKING:
    from knockback.envs.sights import Sights
    from knockback.render.scene import Stage

BOTS = ("idle", "random", "novice", "skilled", "expert")
_PLAYING = np.int8(Outcome.PLAYING)
MAX_GAMES = 2**20
GAMES_A_THREAD = 256  # fewer are not worth waking a thread for


class Tick(NamedTuple):
    rewards: Array  # [game, seat]
    terms: Array  # [game, seat], with a field for each reward term
    outcomes: Array  # of each game

    @property
    def term_rows(self) -> Array:
        """The terms as [row, term]."""
        return self.terms.view(np.float32).reshape(self.rewards.size, -1)


class Simulation:
    """The layer beneath `Batch`, the trainer and evaluation. Call `reseed`, then `restart`, before the first tick."""

    def __init__(
        self,
        game: Game,
        num_games: int,
        options: Options,
        observed_seats: int = 2,
        editable: bool = False,
        least_ring: int = 1,
    ) -> None:
        """`states` is kept up to date for the first `observed_seats` of each game.

        The last two are for live play: room for the caller's own edits, and a power of two of packets in flight.
        """
        self.game, self.options = game, options
        self.num_games = count = require_whole("The number of games", num_games, 1, MAX_GAMES)
        self.arenas = options.arenas(game)
        self.controls = Controls(game, options.actions)
        self._usual_picture = self.picture()
        self._threads = options.threads or cpu.usable_cores()
        self._kernels, self._blame = cpu.kernels(game), Blame(game.sources)
        self._state, self._terms = dtype_of(game.state), dtype_of(game.terms)
        self._own_terms = options.own_terms(game)
        self.term_names = (*game.term_names, *self._own_terms)
        self.weights = np.zeros(len(self.term_names), np.float32)
        self.states = np.zeros((count, 2 if self._own_terms else observed_seats, len(game.state_fields)), np.float32)

        kit = options.kit_for(game)
        gear: dict[str, Any] = {} if kit else {"gear": None}
        editable = editable or game.edits_blocks or (kit is not None and kit.block != "none")
        atlas = build_atlas(self.arenas, count, editable, kit and Search, chart=game.chart, gear=kit and Loadout)
        if game.chart:
            atlas.sites["chart"] = [_chart(game, arena) for arena in self.arenas]
        if kit:
            pack_kit(kit, self.controls.choices["slot"].options, atlas.sites["gear"])
        duel = dtype_of(Duel, board=game.board, **gear)
        ring = max(ring_length(max(options.pings) + options.ping_spread, options.jitter), least_ring)
        self.unseen = [i for i, name in enumerate(game.state_fields) if name.startswith(("other_", "aim_"))]
        self.tables = Tables(
            duels=np.zeros(count, duel),
            rings=np.zeros((count, 2, ring), dtype_of(Slot, **gear)),
            minds=np.zeros((count, 2), dtype_of(Mind, **gear)),
            drivers=np.full((count, 2), OUTSIDE, np.int8),
            actions=np.zeros((len(Action._fields), count, 2), np.float32),
            advice=np.zeros((len(Action._fields), count, 2), np.float32),
            conditions=np.zeros(1, dtype_of(Conditions)),
            weights=self.weights[: len(game.term_names)],
            blank=np.zeros(1, duel),
            atlas=atlas,
        )
        self.actions = self.tables.actions.reshape(-1, 2 * count)  # [component, row]
        self.advice = self.tables.advice.reshape(self.actions.shape)
        self.conditions = conditions = self.tables.conditions.view(np.recarray)[0]
        conditions.knockback, conditions.jitter = options.strengths, options.jitter
        conditions.knockback_spread, conditions.withheld = options.knockback_spread, (options.withheld(game), 0)
        conditions.least_ping, conditions.most_ping = options.pings, np.add(options.pings, options.ping_spread)
        conditions.cut_ticks, conditions.maps_open = options.max_ticks or game.ticks, len(self.arenas)
        conditions.spread = conditions.barriers = 1.0
        conditions.blinkered = options.hide_unseen
        self.set_weights({**DEFAULT_WEIGHTS, **game.weights, **options.rewards})

    def set_weights(self, weights: Mapping[str, float]) -> None:
        names = self.term_names
        for name, weight in weights.items():
            require_known("reward term", name, names)
            self.weights[names.index(name)] = require_number(f"The weight of {name}", weight)

    def seat_bot(self, rows: Any, bot: str | Style | None) -> None:
        """Have a named bot, or one of any style, play some seats. `None` hands them back to the caller."""
        if isinstance(bot, Style):
            driver, style = SCRIPTED, bot
        elif bot is None:
            driver, style = OUTSIDE, Style()
        else:
            require_known("bot", bot, BOTS)
            driver, style = {"idle": IDLE, "random": RANDOM}.get(bot, SCRIPTED), self.game.styles.get(bot, Style())
        self.tables.drivers.reshape(-1)[rows] = driver
        self.tables.minds.reshape(-1)["style"][rows] = style

    def reseed(self, seed: int | None) -> None:
        """Make the games that start from now on depend on nothing but the seed, their index and their order."""
        self.conditions.seed = secrets.randbits(64) if seed is None else require_whole("The seed", seed, 0, 2**64 - 1)
        self.tables.duels["episode"] = 0

    def restart(self, games: Array | None = None) -> None:
        """Start new games in some places, or in all, and write their first observations into `states`."""
        games = np.arange(self.num_games) if games is None else self.checked(games, self.num_games)
        with self._blame:
            self._kernels.restart(self.tables, self.state_records, games)
        self._hide_unseen()

    def restart_on(self, game: int, arena: int) -> None:
        """Start a new game in one place, on one of `arenas`."""
        usual = self.conditions.first_map, self.conditions.maps_open
        self.conditions.first_map, self.conditions.maps_open = self.checked(np.array([arena]), len(self.arenas))[0], 1
        try:
            self.restart(np.array([game]))
        finally:
            self.conditions.first_map, self.conditions.maps_open = usual

    def compile(self) -> None:
        """Compile now what would otherwise hold up the first tick."""
        self._run_tick(0)

    def tick(self) -> Tick:
        """Advance every game that is not over by `actions`. `states` becomes a new array."""
        self.controls.check(self.actions)
        self.states = np.empty_like(self.states)
        if not self._own_terms:
            return self._run_tick(self.num_games)
        playing = self.tables.duels["outcome"] == _PLAYING
        return self.with_own_terms(self._run_tick(self.num_games), playing)

    def with_own_terms(self, tick: Tick, playing: Array) -> Tick:
        """Add the user's terms to a tick, for the games that were `playing` before it."""
        rewards, terms, outcomes = tick
        actions = {name: self.tables.actions[plane].copy() for name, plane in self.controls.planes.items()}
        values = term_values(self._own_terms, Situation(self.state_records, actions, terms)) * playing[:, None, None]
        rewards += values @ self.weights[-len(self._own_terms) :]
        values = np.concatenate([tick.term_rows.reshape(*terms.shape, -1), values], 2)
        return Tick(
            rewards, np.ndarray(terms.shape, [(name, np.float32) for name in self.term_names], values), outcomes
        )

    def _run_tick(self, count: int) -> Tick:
        results, threads = self.blank_results(count), min(self._threads, count // GAMES_A_THREAD)
        with self._blame:
            cpu.in_parallel(self._kernels.tick, (self.tables, self.state_records, results), count, threads)
        self._hide_unseen()
        return Tick(results.rewards, results.terms, results.outcomes)

    def _hide_unseen(self) -> None:
        if self.options.hide_unseen:
            hide_unseen(self.states, self.unseen)

    def blank_results(self, count: int) -> Results:
        values = np.zeros((count, 2, len(self.tables.weights)), np.float32)
        terms = np.ndarray((count, 2), self._terms, values)
        return Results(terms, values, np.zeros((count, 2), np.float32), np.empty(count, np.int8))

    @property
    def state_records(self) -> Array:
        """`states`, with a name for each value."""
        return np.ndarray(self.states.shape[:2], self._state, self.states)

    def observe(self, kind: str, rows: Array, picture: Mapping[str, Any]) -> Array:
        """The state or the frames of some seats."""
        return self.frames(rows, **picture) if kind == "pixels" else self.states.reshape(2 * self.num_games, -1)[rows]

    def frames(self, rows: Array, **picture: Any) -> Array:
        """What some seats see, as [row, height, width, channel]. Keywords stand in for the options of a frame."""
        from knockback.envs.cpu_frames import render  # state users never pay for the renderer

        shape, supersampling = self.picture(**picture) if picture else self._usual_picture
        frames = np.empty((len(rows), *shape), np.uint8)
        if len(rows):
            rows = self.checked(rows, 2 * self.num_games)
            render(self.sights, self.stage, rows, frames, supersampling, self._threads)
        return frames

    def picture(self, **changes: Any) -> tuple[tuple[int, int, int], int]:
        """The shape of a frame, and its supersampling."""
        picture = {name: getattr(self.options, name) for name in ("size", "colour", "supersampling")} | changes
        return frame_shape(**picture), picture["supersampling"]

    @cached_property
    def sights(self) -> "Sights":
        from knockback.envs.sights import sights_of

        return sights_of(self.tables)

    @cached_property
    def stage(self) -> "Stage":
        from knockback.render.scene import Stage

        return Stage(self.arenas, self.tables.atlas, self.options.skins, self.options.emblems)

    @staticmethod
    def checked(indices: Array, count: int) -> Array:
        indices = np.ascontiguousarray(indices, np.int64)
        if len(indices) and indices.view(np.uint64).max() >= count:
            raise UserError(f"Indices must be from 0 to {count - 1}.")
        return indices


def hide_unseen(states: Any, fields: Any) -> None:
    """For arrays and tensors alike. The first of the fields is `other_seen`."""
    states[..., fields] *= states[..., fields[:1]]


def finished(outcomes: Array) -> Array:
    """The indices of the games that are over."""
    return (outcomes != _PLAYING).nonzero()[0]


@lru_cache(maxsize=64)
def _chart(game: Game, arena: Arena) -> Any:
    chart = np.zeros(1, dtype_of(game.chart))[0]
    if game.survey:
        with Blame.of(game.survey):
            game.survey(arena, chart)
    return chart
