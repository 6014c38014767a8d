import logging
import os
import socket
import threading
import webbrowser
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web

from knockback.cli.parsing import MatchArguments, parse_match
from knockback.errors import UserError, require_whole
from knockback.live.browser.lobby import Lobby
from knockback.live.browser.server import make_app
from knockback.live.levels import ADAPTIVE, Ladder
from knockback.live.records.archive import Archive
from knockback.live.records.results import DEFAULT_RESULTS


@dataclass(frozen=True, kw_only=True)
class Arguments(MatchArguments):
    """Play a duel against an agent in the browser. The page's menu offers the other games, maps and levels."""

    vs: str = ADAPTIVE
    """A level (rookie, novice, skilled, expert, champion, adaptive), another bot or champion, a run folder, an agent
    file, or module:attribute."""
    name: str = "You"
    """Your name in the results."""
    seed: int | None = None  # type: ignore[assignment]
    """The same seed gives the same maps and spawns. A fresh one by default."""
    results: Path = DEFAULT_RESULTS
    """The SQLite file that results are added to."""
    record: Path | None = None
    """A folder in which to keep a recording of each game."""
    host: str = "127.0.0.1"
    """The address to listen on. Whoever can reach it can play."""
    port: int = 8189
    """0 takes any free one."""
    open: bool = True
    """Open the page in the default browser."""


def run(words: list[str]) -> None:
    arguments, game = parse_match(Arguments, "play", words)
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # PyTorch's helper threads would spin between the ticks
    logging.basicConfig(format="knockback: %(message)s")
    options, ladder = arguments.options(), Ladder(game, arguments.vs)
    with _listening(arguments.host, arguments.port) as listener, Archive(arguments.results, arguments.record) as kept:
        lobby = Lobby(ladder, options, arguments.name, kept, arguments.seed)
        lobby.prepare(lobby.choice)  # so that any mistake, and the compiling, come before the page
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(arguments.host, arguments.host)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        print(f"Play at {address} (Ctrl-C stops).", flush=True)
        if arguments.open:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        web.run_app(make_app(lobby, arguments.host), sock=listener, print=None)


def _listening(host: str, port: int) -> socket.socket:
    address = host, require_whole("The port", port, 0, 65535)
    try:
        return socket.create_server(address, family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise UserError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from None
