"""All seats of many games as arrays: the fast path."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from knockback.engine.duel import Outcome
from knockback.envs.options import Options, frame_shape
from knockback.envs.seating import Policy, seat_player
from knockback.envs.simulation import Simulation, finished
from knockback.errors import UserError, require_whole
from knockback.games.game import Game
from knockback.games.registry import find_game
from knockback.jit import Array

_DRAW, _CUT_OFF = np.int8(Outcome.DRAW), np.int8(Outcome.CUT_OFF)
_WINNERS = np.array([0, 1, -1, -1])  # by outcome
STATE_LIMIT = 1000.0  # no state field comes near it


def require_cpu(device: object) -> None:
    if str(device) != "cpu":
        raise UserError(f"This runs on the CPU only, not on {str(device)!r}. A duel's Batch takes device='cuda'.")


class Step(NamedTuple):
    obs: Array
    rewards: Array
    terminated: Array
    truncated: Array
    info: dict[str, Array]


class Batch:
    """Games that step together. Arrays are [game, seat, ...], and every one returned is the caller's to keep.

    A game that ends starts again within the same step, so `obs` is then the new game's first observation.
    `info` holds `ended`, the indices of those games, and for each of them `final_obs` and `winner` (a seat, or -1).
    It also holds `reward_terms`, with a field for each term.

    Args:
        game: A game's name.
        num_games: How many to play at once.
        seed: Game `i` depends only on this and `i`. `None` draws a fresh one.
        opponent: A scripted bot's name, or a policy, to play seat 1. The arrays then have no seat axis.
        autoreset: If false, a game that has ended stays so until `reset`.
        device: With "cuda", the games run on the GPU, and arrays are PyTorch's tensors. See docs/gpu.md.
        options: See `Options`.
    """

    def __init__(
        self,
        game: str | Game,
        num_games: int = 1,
        *,
        seed: int | None = None,
        opponent: str | Policy | None = None,
        autoreset: bool = True,
        device: Any = "cpu",
        **options: Any,
    ) -> None:
        require_cpu(device)
        self.game, self.options, self.autoreset = find_game(game), Options.from_keywords(options), autoreset
        seats = 2 if opponent is None else 1
        self._pixels = self.options.obs == "pixels"
        policy = None if isinstance(opponent, str) else opponent
        observed = 2 if getattr(policy, "obs", None) == "state" else 0 if self._pixels else seats
        self.simulation = Simulation(self.game, num_games, self.options, observed)
        self.num_games = self.simulation.num_games
        self.simulation.reseed(seed)
        self._rival = seat_player(self.simulation, np.arange(1, 2 * self.num_games, 2), opponent) if opponent else None
        if self._rival:
            self._rival.reset(seed)
        self._seats: Any = slice(None) if opponent is None else 0
        self._rows = np.arange(2 * self.num_games).reshape(-1, 2)[:, self._seats].copy()
        self._actions = self.simulation.tables.actions[:, :, self._seats]
        self._started = False
        self.action_space = self.simulation.controls.space()  # of one seat
        self.observation_space = self._observation_space()

    def reset(self, seed: int | None = None) -> Array:
        """Start new games everywhere. With a seed, all that follows is as in a new batch with that seed."""
        if seed is not None:
            self.simulation.reseed(seed)
        self.simulation.states = np.empty_like(self.simulation.states)
        self.simulation.restart()
        self._started = True
        if self._rival:
            self._rival.reset(seed)
        return self._observe(slice(None))

    def step(self, actions: Mapping[str, Any] | Array) -> Step:
        """Advance one tick. `actions` has an array for each component, or is one array if they are discrete."""
        self.simulation.controls.write(actions, self._actions)
        return self._advance()

    def step_one(self, actions: Sequence[Any]) -> Step:
        """`step` for a batch of one game, from one plain action for each seat that the caller plays."""
        for seat, action in enumerate(actions):
            self.simulation.controls.write(action, self.simulation.actions[:, seat])
        return self._advance()

    def restart(self, games: Array) -> Array:
        """Start new games in some places only, and return their observations. `games` is indices or a mask."""
        games = self._chosen(games)
        self.simulation.states = self.simulation.states.copy()
        self.simulation.restart(games)
        self._just_started(games)
        return self._observe(games)

    def _chosen(self, games: Any) -> Array:
        self._require_started()
        games = np.asarray(games)
        if games.dtype == bool and games.shape == (self.num_games,):
            games = np.flatnonzero(games)
        if games.ndim != 1 or games.dtype.kind not in "iu":
            raise UserError("restart() takes a list of game indices, or a mask with one value for each game.")
        return self.simulation.checked(games, self.num_games)

    def _advance(self) -> Step:
        self._require_started()
        if self._rival:
            self._rival.act()
        rewards, terms, outcomes = self.simulation.tick()
        ended = finished(outcomes)
        info = {
            "ended": ended,
            "final_obs": self._observe(ended),
            "winner": _WINNERS.take(outcomes.take(ended)),
            "reward_terms": terms[:, self._seats],
        }
        if self.autoreset and len(ended):
            self.simulation.restart(ended)
            self._just_started(ended)
        terminated, truncated = outcomes <= _DRAW, outcomes == _CUT_OFF
        return Step(self._observe(slice(None)), rewards[:, self._seats], terminated, truncated, info)

    def render(self, game: int = 0, seat: int = 0, size: int | tuple[int, int] = (640, 360)) -> Array:
        """A colour picture of what one player sees, whatever the batch observes."""
        self._require_started()
        row = 2 * require_whole("game", game, 0, self.num_games - 1) + require_whole("seat", seat, 0, 1)
        return self._frames(np.array([row]), size=size, colour=True, supersampling=1)[0]

    def _frames(self, rows: Any, **picture: Any) -> Any:
        return self.simulation.frames(rows, **picture)

    def set_rewards(self, weights: Mapping[str, float]) -> None:
        """Change the weights of some reward terms."""
        self.simulation.set_weights(weights)

    def _just_started(self, games: Array) -> None:
        if self._rival:
            self._rival.first[games] = True

    def _observe(self, games: Any) -> Array:
        if not self._pixels:
            return self.simulation.states[games, self._seats]
        rows = self._rows[games]
        frames = self._frames(rows.ravel())
        return frames.reshape(*rows.shape, *frames.shape[1:])

    def _observation_space(self) -> spaces.Box:
        options = self.options
        if self._pixels:
            return spaces.Box(0, 255, frame_shape(options.size, options.colour, options.supersampling), np.uint8)
        return spaces.Box(-STATE_LIMIT, STATE_LIMIT, (len(self.game.state_fields),), np.float32)

    def _require_started(self) -> None:
        if not self._started:
            raise UserError("Call reset() before step() or render().")
