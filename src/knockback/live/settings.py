"""The settings that `serve` and `join` share. Each has a flag, and the same name in a TOML file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from knockback.envs.options import Map, Options
from knockback.live.records.results import DEFAULT_RESULTS

Winner = Literal["agent", "player", "nobody"]


@dataclass(frozen=True, kw_only=True)
class LiveSettings:
    game: str
    """The game's name."""
    map: tuple[str, ...] = ()
    """A map of that game; may repeat. All of its built-in ones by default."""
    knockback: dict[str, float] = field(default_factory=dict)
    """Strengths in blocks a tick."""
    kit: dict[str, Any] = field(default_factory=dict)
    """What players start with, in a game that has a kit."""
    hide_unseen: bool = False
    """The agent's state leaves out an opponent or a missile that is off screen."""
    skins: Path | None = None
    """A folder of skin PNGs for the agent's frames, in place of the generated skins."""
    emblems: Path | None = None
    """A folder of schematics for the agent's frames, in place of the generated emblems."""
    results: Path = DEFAULT_RESULTS
    """The SQLite file that results are added to."""
    record: Path | None = None
    """Keep a recording of each game in this folder."""

    def options(self, maps: Sequence[Map] | None = None, **changes: Any) -> Options:
        names = "knockback", "kit", "hide_unseen", "skins", "emblems"
        chosen = {name: getattr(self, name) for name in names} | changes
        return Options(maps=self.map if maps is None else maps, threads=1, **chosen)
