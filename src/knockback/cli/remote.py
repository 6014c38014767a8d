import os
from dataclasses import dataclass

from tyro.conf import Suppress

from knockback.cli.parsing import MatchArguments, parse_match
from knockback.envs.simulation import MAX_GAMES
from knockback.errors import require_whole
from knockback.live.remote.offer import AGENT, Offer


@dataclass(frozen=True, kw_only=True)
class Arguments(MatchArguments):
    """Serve a game's environments over gRPC. Each client gets a batch of its own, with these settings as defaults."""

    vs: str | None = None
    """A run folder, an agent file or module:attribute, which clients can play as the opponent "agent"."""
    host: str = "127.0.0.1"
    """The address to listen on. There is no password and no encryption."""
    port: int = 50051
    """0 takes any free one."""
    max_clients: int = 16
    """The most batches at once."""
    max_games: int = Offer.max_games
    """The most games in a batch."""
    seed: Suppress[int] = 0  # clients give their own


def run(words: list[str]) -> None:
    arguments, game = parse_match(Arguments, "remote", words)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its own log would say again what our messages say
    from knockback.live.remote.server import start_server  # so that --help needs no gRPC
    from knockback.live.remote.wire import PROTO

    port = require_whole("--port", arguments.port, 0, 65535)
    max_clients = require_whole("--max-clients", arguments.max_clients, 1, 1024)
    max_games = require_whole("--max-games", arguments.max_games, 1, MAX_GAMES)
    offer = Offer(game, arguments.options(), arguments.vs, max_games)
    host = f"[{arguments.host}]" if ":" in arguments.host else arguments.host
    server, port = start_server(offer, f"{host}:{port}", max_clients)
    try:
        trial = offer.batch(1, AGENT if arguments.vs else "", "", None)  # finds mistakes, and compiles, at the start
        trial.reset()
        trial.simulation.compile()
        print(f"Serving {game.name} at {host}:{port} (Ctrl-C stops). The service is described in {PROTO}", flush=True)
        server.wait_for_termination()
    finally:
        server.stop(None).wait()
