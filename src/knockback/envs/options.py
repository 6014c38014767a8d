"""The options that every environment takes, and their checks."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from numbers import Real
from typing import Any, Literal

from knockback.engine.knockback import Knockback
from knockback.envs.actions import ActionKind
from knockback.errors import UserError, require_known, require_whole
from knockback.games.game import Game
from knockback.maps.arena import Arena

ObsKind = Literal["state", "pixels"]
MAX_PING = 2000.0  # milliseconds, and the same for jitter
MAX_CANVAS_SIDE = 8192  # pixels, supersampling included


@dataclass(frozen=True, kw_only=True)
class Options:
    obs: ObsKind = "state"
    actions: ActionKind = "dict"
    maps: str | Arena | Sequence[str | Arena] = ()  # all of the game's own by default
    ping: float | Sequence[float] = 50.0  # round trip in milliseconds: one for both seats, or one each
    ping_spread: float = 0.0  # each game adds up to this much to each seat's ping
    jitter: float = 0.0  # each packet is late by up to this many milliseconds more
    knockback: Knockback | Mapping[str, float] = field(default_factory=Knockback)
    rewards: Mapping[str, float] = field(default_factory=dict)  # weights of reward terms, over the defaults
    max_ticks: int | None = None  # cut a game off here, as a truncation
    size: int | Sequence[int] = 84  # of a frame: its side, or its width and height
    colour: bool = False
    supersampling: int = 1  # draw this many times larger on each axis, then shrink
    threads: int | None = None  # all usable cores by default

    @classmethod
    def from_keywords(cls, keywords: Mapping[str, Any]) -> "Options":
        for name in keywords:
            require_known("option", name, [option.name for option in fields(cls)])
        return cls(**keywords)

    def __post_init__(self) -> None:
        require_known("kind of observation", self.obs, ("state", "pixels"))
        for name, value in [
            *(("ping", p) for p in self.pings),
            ("ping_spread", self.ping_spread),
            ("jitter", self.jitter),
        ]:
            require_number(name, value, 0, MAX_PING)
        for name, value in self.strengths._asdict().items():
            require_number(f"knockback's {name}", value, 0, 1 if name == "kept" else 4)
        if self.max_ticks is not None:
            require_whole("max_ticks", self.max_ticks, 1, 2**31 - 1)
        if self.threads is not None:
            require_whole("threads", self.threads, 1, 1024)
        frame_shape(self.size, self.colour, self.supersampling)

    @property
    def pings(self) -> tuple[float, float]:
        return _pair("ping", self.ping, "one for each seat")

    @property
    def strengths(self) -> Knockback:
        if isinstance(self.knockback, Knockback):
            return self.knockback
        if not isinstance(self.knockback, Mapping):
            raise UserError(f"knockback must be a dictionary with any of the keys {', '.join(Knockback._fields)}.")
        for name in self.knockback:
            require_known("knockback strength", name, Knockback._fields)
        return Knockback(**self.knockback)

    def arenas(self, game: Game) -> list[Arena]:
        maps = [self.maps] if isinstance(self.maps, str | Arena) else self.maps or list(game.maps)
        return [entry if isinstance(entry, Arena) else _built_in_map(game, entry) for entry in maps]


def frame_shape(size: int | Sequence[int], colour: bool, supersampling: int) -> tuple[int, int, int]:
    """Rows, columns and channels."""
    limit = MAX_CANVAS_SIDE // require_whole("supersampling", supersampling, 1, 8)
    width, height = (require_whole("size", side, 2, limit) for side in _pair("size", size, "a width and a height"))
    return height, width, 3 if colour else 1


def require_number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    if not isinstance(value, Real) or not math.isfinite(value) or not low <= float(value) <= high:
        limits = f" from {low:g} to {high:g}" if math.isfinite(high) else ""
        raise UserError(f"{name} must be a finite number{limits}, not {value!r}.")
    return float(value)


def _pair(name: str, value: Any, meaning: str) -> tuple[Any, Any]:
    values = [value] if isinstance(value, str) or not hasattr(value, "__len__") else value
    if len(values) not in (1, 2):
        raise UserError(f"{name} must be one number, or two: {meaning}. It is {value!r}.")
    return values[0], values[-1]


@cache
def _built_in_map(game: Game, name: str) -> Arena:
    require_known(f"{game.name} map", name, game.maps)
    return game.maps[name]()
