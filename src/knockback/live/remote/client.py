"""A batch that runs in `knockback remote`, under the same Gymnasium adapters as a local one."""

import queue
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, Self, cast

import msgspec
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode

from knockback.envs.batch import Batch, Step
from knockback.envs.gym import BatchedEnv, SingleEnv
from knockback.errors import UserError, require_whole
from knockback.jit import Array
from knockback.live.remote.wire import TYPES, grpc, messages, pack, services, unpack

SETTINGS = {"grpc.max_receive_message_length": -1, "grpc.enable_http_proxy": 0}
ADVICE = {
    "UNAVAILABLE": "Is `knockback remote` running there?",
    "RESOURCE_EXHAUSTED": "See the server's --max-clients and --max-games.",
}


class RemoteBatch:
    """Like `Batch`, with the server's HOST:PORT in place of a game. An opponent is a bot's name, or "agent"."""

    def __init__(
        self,
        address: str,
        num_games: int = 1,
        *,
        seed: int | None = None,
        opponent: str | None = None,
        autoreset: bool = True,
        **options: Any,
    ) -> None:
        if not isinstance(opponent, str | None):
            raise UserError("A remote opponent is a bot's name, or 'agent' for the one that the server's --vs names.")
        self.address, self.autoreset, self._both_seats = address, autoreset, not opponent
        self.num_games = require_whole("The number of games", num_games, 1, 2**32 - 1)
        wish = {"num_games": self.num_games, "opponent": opponent, "options": _json(options), "seed": _checked(seed)}
        channel = grpc.insecure_channel(address, list(SETTINGS.items()))
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._replies, self._owed = services.EnvironmentsStub(channel).Play(iter(self._requests.get, None)), 0
        self.close = weakref.finalize(self, _hang_up, self._requests, channel)
        try:
            self.description = described = self._ask(messages.Request(open=wish)).description
        except BaseException:
            self.close()
            raise
        self.action_space, self.observation_space = _action_space(described), _observation_space(described)
        self._terms = np.dtype([(name, np.float32) for name in described.reward_terms])

    def reset(self, seed: int | None = None) -> Array:
        return unpack(self._ask(messages.Request(reset={"seed": _checked(seed)})).observations).copy()

    def restart(self, games: Array) -> Array:
        games, request = np.asarray(games), messages.Request()
        is_mask = games.dtype == bool and games.shape == (self.num_games,)
        if not is_mask and games.dtype.kind not in "iu":
            raise UserError("restart() takes a list of game indices, or a mask with one value for each game.")
        pack(request.reset.games, np.flatnonzero(games) if is_mask else games)
        return unpack(self._ask(request).observations).copy()

    def step(self, actions: Mapping[str, Any] | Array) -> Step:
        request = messages.Request(step={"stay_ended": not self.autoreset})
        if isinstance(actions, Mapping):
            for name, values in actions.items():
                pack(request.step.actions[str(name)], _floats(values))
        else:
            pack(request.step.indices, _floats(actions))
        told = self._ask(request).transition
        info = {
            "ended": unpack(told.ended).astype(np.intp),
            "final_obs": unpack(told.final_observations).copy(),
            "winner": unpack(told.winners).astype(int),
            "reward_terms": unpack(told.reward_terms).copy().view(self._terms)[..., 0],
        }
        terminated, truncated = unpack(told.terminated).astype(bool), unpack(told.truncated).astype(bool)
        return Step(unpack(told.observations).copy(), unpack(told.rewards).copy(), terminated, truncated, info)

    def step_one(self, actions: Sequence[Any]) -> Step:
        def stacked(values: Sequence[Any]) -> Array:
            return _floats([values] if self._both_seats else values)

        if not isinstance(actions[0], Mapping):
            return self.step(stacked(actions))
        return self.step({name: stacked([action[name] for action in actions]) for name in actions[0]})

    def render(self, game: int = 0, seat: int = 0, size: int | tuple[int, int] = (640, 360)) -> Array:
        width, height = (size, size) if isinstance(size, int) else size
        request = messages.Request(render={"game": game, "seat": seat, "width": width, "height": height})
        return unpack(self._ask(request).picture).copy()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, request: Any) -> Any:
        if not self.close.alive:
            raise UserError("This remote environment has been closed.")
        self._requests.put(request)
        self._owed += 1  # after Ctrl-C, the reply to an earlier request is still to come
        try:
            while self._owed:
                reply = next(self._replies)
                self._owed -= 1
        except grpc.RpcError:
            details, advice = self._replies.details(), ADVICE.get(self._replies.code().name, "")
            raise ConnectionError(f"No answer from {self.address} ({details}). {advice}") from None
        if reply.HasField("error"):
            raise UserError(reply.error)
        return reply


class _RemoteEnv(SingleEnv):
    def close(self) -> None:
        cast(RemoteBatch, self.batch).close()


class _RemoteVectorEnv(BatchedEnv):
    def close_extras(self, **_: Any) -> None:
        cast(RemoteBatch, self.batch).close()


def make_single(address: str, *, opponent: str = "novice", render_mode: str | None = None, **options: Any) -> SingleEnv:
    """A Gymnasium environment like `knockback/Sumo-v0`."""
    return _RemoteEnv(cast(Batch, RemoteBatch(address, 1, autoreset=False, opponent=opponent, **options)), render_mode)


def make_vec(
    address: str,
    num_envs: int = 1,
    *,
    opponent: str = "novice",
    render_mode: str | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
    **options: Any,
) -> BatchedEnv:
    """A Gymnasium vector environment like that of `knockback.make_vec`."""
    batch = RemoteBatch(address, num_envs, opponent=opponent, **options)
    return _RemoteVectorEnv(cast(Batch, batch), render_mode, autoreset_mode)


def _hang_up(requests: queue.SimpleQueue[Any], channel: Any) -> None:
    requests.put(None)
    channel.close()


def _checked(seed: int | None) -> int | None:
    return None if seed is None else require_whole("The seed", seed, 0, 2**64 - 1)


def _json(options: Mapping[str, Any]) -> str:
    def plain(value: Any) -> Any:
        if not isinstance(value, np.generic | np.ndarray):
            raise UserError(f"An option cannot be a {type(value).__name__}. Give files and maps to the server.")
        return value.tolist()

    named = {name: value._asdict() if hasattr(value, "_asdict") else value for name, value in options.items()}
    return msgspec.json.encode(named, enc_hook=plain).decode()


def _floats(values: Any) -> Array:
    try:
        return np.asarray(values, np.float32)
    except (TypeError, ValueError):
        raise UserError(f"Actions must be arrays of numbers, not {type(values).__name__}.") from None


def _action_space(description: Any) -> spaces.Space[Any]:
    parts: dict[str, Any] = {
        part.name: spaces.Discrete(int(part.high - part.low) + 1, start=int(part.low))
        if part.whole
        else spaces.Box(part.low, part.high, ())
        for part in description.components
    }
    if description.discrete:
        return spaces.MultiDiscrete([part.n for part in parts.values()])
    return spaces.Dict(list(parts.items()))


def _observation_space(description: Any) -> spaces.Box:
    low, high, shape = description.observation_low, description.observation_high, description.observation_shape
    return spaces.Box(low, high, tuple(shape), TYPES[description.observation_type].type)
