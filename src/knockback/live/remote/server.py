"""The service: each stream drives one `Batch`, on a thread of its own."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from gymnasium import spaces

from knockback.envs.batch import Batch
from knockback.errors import UserError, require_whole
from knockback.live.remote.offer import MAX_SIDE, Offer
from knockback.live.remote.wire import TYPES, grpc, messages, pack, services, unpack

ACTION_BYTES = 2 * 8 * 4  # of one game: its seats, components and floats
SETTINGS = {
    "grpc.so_reuseport": 0,  # or a second server would quietly share a busy port
    "grpc.keepalive_time_ms": 60_000,  # frees the batch of a client whose machine has gone
    "grpc.http2.max_pings_without_data": 0,
}


def start_server(offer: Offer, address: str, max_clients: int) -> tuple[Any, int]:
    """The running server, and its port."""
    settings = SETTINGS | {"grpc.max_receive_message_length": 2**16 + ACTION_BYTES * offer.max_games}
    # A spare thread, so that a stream which is ending never holds up the one that takes its place.
    pool = ThreadPoolExecutor(max_clients + 1, "remote")
    server = grpc.server(pool, options=list(settings.items()), maximum_concurrent_rpcs=max_clients)
    services.add_EnvironmentsServicer_to_server(_Service(offer), server)
    try:
        port = server.add_insecure_port(address)
    except RuntimeError:
        raise UserError(f"Cannot listen on {address}. Choose another --port or --host.") from None
    server.start()
    return server, port


class _Service:
    def __init__(self, offer: Offer) -> None:
        self._offer = offer

    def Play(self, requests: Iterator[Any], context: Any) -> Iterator[Any]:
        batch = None
        for request in requests:
            reply, kind = messages.Reply(), request.WhichOneof("kind")
            try:
                if kind == "open":
                    wish = request.open
                    batch = self._offer.batch(wish.num_games, wish.opponent, wish.options, _seed(wish))
                    _describe(batch, reply.description)
                elif batch is None or kind is None:
                    raise UserError("Send open first, and then reset, step or render.")
                else:
                    {"reset": _reset, "step": _step, "render": _render}[kind](batch, getattr(request, kind), reply)
            except (UserError, MemoryError, OSError) as error:
                reply.error = str(error) or "The server is out of memory."
            yield reply


def _seed(message: Any) -> int | None:
    return message.seed if message.HasField("seed") else None


def _describe(batch: Batch, description: Any) -> None:
    game, seen, controls = batch.game, batch.observation_space, batch.simulation.controls
    description.game, description.game_version = game.name, game.version
    description.observation_type = TYPES.index(np.dtype(seen.dtype))
    description.observation_shape.extend(seen.shape)
    description.observation_low, description.observation_high = float(seen.low.min()), float(seen.high.max())
    description.state_fields.extend(game.state_fields)
    description.reward_terms.extend(game.term_names)
    description.discrete, space = controls.kind == "discrete", batch.action_space
    assert isinstance(space, spaces.Dict | spaces.MultiDiscrete)
    for index, name in enumerate(controls.planes):
        part: Any = space[name] if isinstance(space, spaces.Dict) else space[index,]
        whole = isinstance(part, spaces.Discrete)
        low, high = (part.start, part.start + part.n - 1) if whole else (part.low, part.high)
        description.components.add(name=name, low=float(low), high=float(high), whole=whole)


def _reset(batch: Batch, request: Any, reply: Any) -> None:
    if not request.HasField("games"):
        return pack(reply.observations, batch.reset(_seed(request)))
    games = unpack(request.games)
    if request.HasField("seed") or games.size > batch.num_games:
        raise UserError("A reset of some games takes no seed, and at most as many indices as there are games.")
    pack(reply.observations, batch.restart(games))


def _step(batch: Batch, request: Any, reply: Any) -> None:
    named = {name: unpack(tensor) for name, tensor in request.actions.items()}
    batch.autoreset = not request.stay_ended
    step, out = batch.step(unpack(request.indices) if request.HasField("indices") else named), reply.transition
    pack(out.observations, step.obs)
    pack(out.rewards, step.rewards)
    pack(out.terminated, step.terminated)
    pack(out.truncated, step.truncated)
    pack(out.ended, step.info["ended"])
    pack(out.final_observations, step.info["final_obs"])
    pack(out.winners, step.info["winner"])
    pack(out.reward_terms, step.info["reward_terms"][..., None].view(np.float32))


def _render(batch: Batch, request: Any, reply: Any) -> None:
    width, height = (require_whole("size", side, 2, MAX_SIDE) for side in (request.width, request.height))
    pack(reply.picture, batch.render(request.game, request.seat, (width, height)))
