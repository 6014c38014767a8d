"""The options that every environment takes, and their checks."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import lru_cache
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import msgspec

from knockback.engine.kit import Kit, stack_of
from knockback.engine.knockback import Knockback
from knockback.engine.link import USUAL_PING
from knockback.engine.world import MAX_SPAWN_PAIRS
from knockback.envs.actions import ActionKind
from knockback.envs.own_terms import Term
from knockback.errors import UserError, nearest_hint, require_known, require_whole
from knockback.games.game import Game
from knockback.importing import Blame, resolve
from knockback.maps.arena import Arena
from knockback.maps.files import load_map

ObsKind = Literal["state", "pixels"]
Map = str | PathLike[str] | Arena  # a built-in name, seed-N, or a map file
MAX_PING = 2000.0  # milliseconds, and the same for jitter
MAX_CANVAS_SIDE = 8192  # pixels, supersampling included


@dataclass(frozen=True, kw_only=True)
class Options:
    obs: ObsKind = "state"
    actions: ActionKind = "dict"
    maps: Map | Sequence[Map] = ()  # all of the game's own by default
    ping: float | Sequence[float] = USUAL_PING  # round trip in milliseconds: one for both seats, or one each
    ping_spread: float = 0.0  # each game adds up to this much to each seat's ping
    jitter: float = 0.0  # each packet is late by up to this many milliseconds more
    knockback: Knockback | Mapping[str, float] = field(default_factory=Knockback)
    knockback_spread: float = 0.0  # each game scales knockback by up to this share either way
    kit: Mapping[str, Any] = field(default_factory=dict)  # changes to the game's kit
    without: Sequence[str] = ()  # items of the hotbar that the first seat is not given; with a bow go its arrows
    hide_unseen: bool = False  # the state leaves out an opponent or a missile that is off screen
    terms: Mapping[str, Term | str] = field(default_factory=dict)  # further reward terms: functions or module:attribute
    rewards: Mapping[str, float] = field(default_factory=dict)  # weights of reward terms, over the defaults
    max_ticks: int | None = None  # cut a game off here, as a truncation
    size: int | Sequence[int] = 84  # of a frame: its side, or its width and height
    colour: bool = False
    supersampling: int = 1  # draw this many times larger on each axis, then shrink
    skins: str | PathLike[str] | None = None  # a folder of skin PNGs, in place of the generated skins
    emblems: str | PathLike[str] | None = None  # a folder of schematics, in place of the generated emblems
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
        require_number("knockback_spread", self.knockback_spread, 0, 1)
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

    def kit_for(self, game: Game) -> Kit | None:
        if game.kit is None:
            if self.kit:
                raise UserError(f"{game.name} has no kit to change.")
            return None
        for name in self.kit:
            require_known("kit setting", name, asdict(game.kit))
        try:
            return msgspec.convert(asdict(game.kit) | dict(self.kit), Kit)
        except msgspec.ValidationError as error:
            raise UserError(f"The kit is wrong: {str(error).replace('`', '').replace('$.', '')}.") from None

    def own_terms(self, game: Game) -> dict[str, Term]:
        if not isinstance(self.terms, Mapping):
            raise UserError("terms must be a dictionary from each new reward term's name to its function.")
        terms = {name: resolve(term) if isinstance(term, str) else term for name, term in self.terms.items()}
        for name, term in terms.items():
            if name in game.term_names or not (isinstance(name, str) and name.isidentifier()):
                raise UserError(f"A new reward term needs a plain name that {game.name} does not have, not {name!r}.")
            if not callable(term):
                raise UserError(f"The reward term {name} must be a function. Its weight goes in `rewards`.")
        return terms

    def withheld(self, game: Game) -> int:
        """A bit for each slot that `without` empties."""
        kit, names = self.kit_for(game), [self.without] if isinstance(self.without, str) else self.without
        items = [stack_of(entry)[0] for entry in kit.hotbar] if kit else []
        for name in names:
            if name not in items:
                raise UserError(f"There is no {name!r} to do without. The kit has: {', '.join(items) or 'nothing'}.")
        return sum(1 << slot for slot, item in enumerate(items) if item in names)

    def arenas(self, game: Game) -> list[Arena]:
        maps = [self.maps] if isinstance(self.maps, str | PathLike | Arena) else self.maps or list(game.maps)
        return [find_map(game, entry) for entry in maps]


def find_map(game: Game, name: Map) -> Arena:
    if isinstance(name, Arena):
        arena = name
    elif name in game.maps or (game.build_map and re.fullmatch(r"seed-\d{1,18}", str(name), re.ASCII)):
        arena = _built_map(game, str(name))
    elif isinstance(name, str | PathLike) and Path(name).is_file():
        arena = load_map(Path(name))
    else:
        further = ", seed-N" if game.build_map else ""
        raise UserError(
            f"Unknown {game.name} map {str(name)!r}.{nearest_hint(name, game.maps)} "
            f"Choose from: {', '.join(game.maps)}{further}; or give a map file."
        )
    arena.check()
    if not 1 <= len(arena.spawns) <= MAX_SPAWN_PAIRS or len(arena.goals) < game.goals:
        goals = f" and {game.goals} goals" if game.goals else ""
        raise UserError(
            f"The map {arena.name!r} does not suit {game.name}, "
            f"which needs 1 to {MAX_SPAWN_PAIRS} pairs of spawns{goals}."
        )
    return arena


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


@lru_cache(maxsize=64)
def _built_map(game: Game, name: str) -> Arena:
    named = name in game.maps or game.build_map is None
    build: Any = game.maps[name] if named else game.build_map
    with Blame.of(build):
        arena = build() if named else build(int(name.removeprefix("seed-")))
    if not isinstance(arena, Arena):
        raise UserError(f"The builder of the map {name!r} returned a {type(arena).__name__}, but must return an Arena.")
    return arena
