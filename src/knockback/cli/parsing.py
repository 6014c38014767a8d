"""Typed arguments from the command line, and the flags that several commands share."""

import io
import re
from collections.abc import Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

import tyro
from tyro.conf import Positional, UseAppendAction
from tyro.constructors import PrimitiveConstructorSpec

from knockback.engine.knockback import Knockback
from knockback.envs.options import Options
from knockback.errors import UserError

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
Maps = UseAppendAction[tuple[str, ...]]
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
    seed: int = 0
    """The same seed gives the same games."""

    def options(self) -> Options:
        return Options(maps=self.map, ping=self.ping, jitter=self.jitter, knockback=self.knockback)


def parse(kind: type[Arguments], command: str, words: Sequence[str], **keywords: Any) -> Arguments:
    """Parse with tyro, but put its boxed complaints on one line."""
    try:
        with redirect_stderr(io.StringIO()) as complaint:
            return tyro.cli(kind, prog=f"knockback {command}", args=words, **keywords)
    except SystemExit as stop:
        if not stop.code:
            raise
    lines = re.sub(r"\x1b\[[0-9;]*m", "", complaint.getvalue()).splitlines()
    said = (line.strip("│ ") for line in lines if line.startswith("│"))
    raise UserError(" ".join(line for line in said if line.strip("─")) or " ".join(lines))


def require_free(path: Path, overwrite: bool) -> None:
    """Refuse to write over a file unasked, and make the folder that it goes in."""
    if path.is_dir():
        raise UserError(f"{path} is a folder. Give --out the name of a file.")
    if path.exists() and path.stat().st_size and not overwrite:
        raise UserError(f"{path} exists. Choose another --out, or add --overwrite.")
    path.parent.mkdir(parents=True, exist_ok=True)
