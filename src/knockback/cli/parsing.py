"""Typed arguments from the command line, and the flags that several commands share."""

import io
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import asdict, dataclass, field, make_dataclass
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypeVar

import tyro
from tyro.conf import Positional, Suppress, UseAppendAction
from tyro.constructors import PrimitiveConstructorSpec

from knockback.engine.knockback import Knockback
from knockback.envs.options import Options
from knockback.errors import UserError, require_known
from knockback.games.game import Game
from knockback.games.registry import find_game
from knockback.importing import resolve

SWITCHES = ("--json", "--overwrite", "--hide-unseen", "--graphs")  # flags that take no value
Arguments = TypeVar("Arguments")


def _pings(words: list[str]) -> tuple[float, ...]:
    try:
        return tuple(float(part) for part in words[0].split(","))
    except ValueError:
        raise ValueError(f"give milliseconds, as in 50 or 20,120, not {words[0]!r}") from None


Ping = Annotated[
    tuple[float, ...],
    PrimitiveConstructorSpec(
        1, "MS[,MS]", _pings, lambda value: isinstance(value, tuple), lambda pings: [",".join(f"{p:g}" for p in pings)]
    ),
]
Seeds = Annotated[
    tuple[int, ...],
    PrimitiveConstructorSpec(
        "*",
        "N|S,S,...",
        lambda words: tuple(int(part) for word in words for part in word.split(",") if part),
        lambda value: isinstance(value, tuple),
        lambda seeds: [",".join(map(str, seeds))],
    ),
]
Maps = UseAppendAction[tuple[str, ...]]
Networks = UseAppendAction[tuple[str, ...]]
GameName = Annotated[Positional[str], tyro.conf.arg(metavar="GAME")]
AgentName = Annotated[Positional[str], tyro.conf.arg(metavar="AGENT")]


@dataclass(frozen=True, kw_only=True)
class MatchArguments:
    game: GameName
    """The game's name."""
    map: Maps = ()
    """A map to play on; may repeat. All of the game's by default."""
    ping: Ping = (50.0,)
    """Round trip in milliseconds: one number, or A,B for the first agent and its opponent."""
    jitter: float = 0.0
    """Each packet is late by up to this many milliseconds more."""
    knockback: dict[str, float] = field(default_factory=Knockback()._asdict)
    """Strengths in blocks a tick."""
    kit: Suppress[dict[str, Any]] = field(default_factory=dict)
    without: UseAppendAction[tuple[str, ...]] = ()
    """An item of the hotbar, such as bow, that the first agent is not given; may repeat."""
    hide_unseen: bool = False
    """The state leaves out an opponent or a missile that is off screen."""
    skins: Path | None = None
    """A folder of skin PNGs, in place of the generated skins."""
    emblems: Path | None = None
    """A folder of schematics, in place of the generated emblems."""
    network: Networks = ()
    """The module:attribute of an agent's own network; may repeat. An agent's file never causes an import by itself."""
    seed: int = 0
    """The same seed gives the same games."""

    def options(self) -> Options:
        names = "ping", "jitter", "knockback", "kit", "without", "hide_unseen", "skins", "emblems"
        return Options(maps=self.map, **{name: getattr(self, name) for name in names})


def named_game(command: str, words: Sequence[str]) -> str:
    """The first word that belongs to no flag. The game decides which other flags there are, so it is read first."""
    for before, word in pairwise(["", *words]):
        if word[:1] != "-" and (before[:2] != "--" or "=" in before or before in SWITCHES or before[:5] == "--no-"):
            return word
    if {"-h", "--help"} & set(words):
        return "sumo"
    raise UserError(f"Name the game, as in `knockback {command} sumo ...`.")


def parse_match(kind: type[Arguments], command: str, words: Sequence[str]) -> tuple[Arguments, Game]:
    """Parse some `MatchArguments`, with a flag for each setting of the game's kit."""
    with redirect_stdout(sys.stderr):  # a user's module may print
        game = find_game(named_game(command, words))
    if game.kit:
        kit = "kit", dict[str, Any], field(default_factory=asdict(game.kit).copy)
        kind = make_dataclass(
            kind.__name__, [kit], bases=(kind,), namespace={"__doc__": kind.__doc__}, frozen=True, kw_only=True
        )
    return parse(kind, command, words), game


def parse(kind: type[Arguments], command: str, words: Sequence[str], **keywords: Any) -> Arguments:
    """Parse with tyro, but put its boxed complaints on one line. Any --network is imported, for files to use."""
    try:
        with redirect_stderr(io.StringIO()) as complaint:
            arguments = tyro.cli(kind, prog=f"knockback {command}", args=words, **keywords)
    except SystemExit as stop:
        if not stop.code:
            raise
        lines = re.sub(r"\x1b\[[0-9;]*m", "", complaint.getvalue()).splitlines()
        said = (line.strip("│ ") for line in lines if line.startswith("│"))
        raise UserError(" ".join(line for line in said if line.strip("─")) or " ".join(lines)) from None
    networks = getattr(arguments, "network", None) or ()
    with redirect_stdout(sys.stderr):  # a user's module may print
        for network in [networks] if isinstance(networks, str) else networks:
            resolve(network)
    return arguments


def run_action(command: str, actions: Mapping[str, tuple[type, Callable[[Any], None]]], words: Sequence[str]) -> None:
    """For a command whose first word says what to do. Each action has its arguments' class, and its function."""
    action, *rest = words or ["--help"]
    if action in ("-h", "--help"):
        lines = (f"  {name:8} {str(kind.__doc__).split('.')[0]}" for name, (kind, _) in actions.items())
        print(f"usage: knockback {command} COMMAND [--help] ...\n", *lines, sep="\n")
        return
    require_known(f"{command} command", action, actions)
    kind, act = actions[action]
    act(parse(kind, f"{command} {action}", rest))


def require_free(path: Path, overwrite: bool) -> None:
    """Refuse to write over a file unasked, and make the folder that it goes in."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give --out the name of a file.")
    if path.exists() and path.stat().st_size and not overwrite:
        raise UserError(f"{path} exists. Choose another --out, or add --overwrite.")
    path.parent.mkdir(parents=True, exist_ok=True)
