"""What a game must supply. The engine, renderer, environments and trainer need nothing else."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from knockback.engine.action import Action
from knockback.engine.duel import Conditions, Duel, Outcome
from knockback.engine.kit import Kit
from knockback.engine.view import View
from knockback.engine.world import World
from knockback.errors import UserError
from knockback.games.melee import random_melee_style
from knockback.games.mind import LIMITS, Mind, Style
from knockback.games.state import DuelState
from knockback.jit import Record, compiled, dtype_of, f32, is_compiled
from knockback.maps.arena import Arena


class Terms(Record):
    """The reward terms of one seat in one tick. The reward is their weighted sum. A game may subclass this."""

    win: f32
    loss: f32
    draw: f32
    hit_given: f32
    hit_taken: f32
    attack: f32  # clicks of the attack button that reached the server, on target or not
    tick: f32  # always 1


DEFAULT_WEIGHTS = {"win": 1.0, "loss": -1.0}


@compiled
def score_duel(duel: Duel, world: World, seat: int, terms: Terms) -> None:
    """Fill in the terms that every game has."""
    terms.win, terms.loss, terms.draw = duel.outcome == seat, duel.outcome == 1 - seat, duel.outcome == Outcome.DRAW
    news, terms.tick = duel.seats[seat].player.news, 1.0
    terms.hit_given, terms.attack, terms.hit_taken = news.hits, news.clicks, duel.seats[1 - seat].player.news.hits


@compiled
def knock_out(duel: Duel, first_is_out: bool, second_is_out: bool) -> None:
    """End the game if either player is out. If both are, it is a draw."""
    if first_is_out and second_is_out:
        duel.outcome = Outcome.DRAW.value
    elif first_is_out or second_is_out:
        duel.outcome = Outcome.SECOND_WON.value if first_is_out else Outcome.FIRST_WON.value


@compiled
def usual_start(duel: Duel, world: World, conditions: Conditions) -> None:
    """Leave the players on the map's spawns."""


def seeded_maps(names: Sequence[str], build: Callable[[int], Arena]) -> dict[str, Callable[[], Arena]]:
    """Names for the maps of the first seeds."""
    return {name: partial(build, seed) for seed, name in enumerate(names)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    """A game's rules. Functions that take a duel or a view must be `@compiled`."""

    name: str
    version: int = 1  # raised whenever results stop being comparable
    ticks: int  # a game that lasts this long is a draw
    maps: Mapping[str, Callable[[], Arena]]
    build_map: Callable[[int], Arena] | None = None  # gives further maps, named seed-N
    spawn_gap: float = 12.0  # blocks between the usual spawns
    goals: int = 0  # that a map needs

    kit: Kit | None = None  # without one there are no items and no health, and the game runs faster

    judge: Callable[[Duel, World, Conditions], None]  # each server tick, once the reports are handled
    start: Callable[[Duel, World, Conditions], None] = usual_start  # may move the players before the first tick
    board: type[Record] | None = None  # the type of `duel.board`
    chart: type[Record] | None = None  # the type of `world.site.chart`
    survey: Callable[[Arena, Any], None] | None = None  # fills in a map's chart, in plain Python
    edits_blocks: bool = False  # whether the rules themselves call `set_block`

    terms: type[Terms] = Terms
    score: Callable[[Duel, World, int, Any], None] = score_duel
    weights: Mapping[str, float] = field(default_factory=dict)  # of reward terms, over DEFAULT_WEIGHTS
    state: type[DuelState]  # the state observation
    observe: Callable[[View, World, Any], None]

    bot: Callable[[View, World, Mind], Action]
    bots_version: int = 1
    styles: Mapping[str, Style] = field(default_factory=LIMITS.copy)  # of novice, skilled and expert
    sparring_style: Callable[[np.random.Generator], Style] = random_melee_style

    def __post_init__(self) -> None:
        for role in ("judge", "start", "score", "observe", "bot"):
            function = getattr(self, role)
            if not is_compiled(function):
                code = getattr(function, "__code__", None)
                place = f"{code.co_filename}, line {code.co_firstlineno}: " if code else ""
                raise UserError(f"{place}the game's {role} must be a function with @compiled above it.")
        for role, base in (("state", DuelState), ("terms", Terms)):
            kind = getattr(self, role)
            if not (inspect.isclass(kind) and issubclass(kind, base)) or {f[1] for f in dtype_of(kind).descr} != {
                "<f4"
            }:
                raise UserError(f"The game's {role} must be a subclass of {base.__name__} whose fields are all f32.")
        if not self.maps or self.styles.keys() != LIMITS.keys():
            raise UserError(f"A game needs at least one map, and a style for each of {', '.join(LIMITS)}.")

    @cached_property
    def state_fields(self) -> tuple[str, ...]:
        return dtype_of(self.state).names or ()

    @cached_property
    def term_names(self) -> tuple[str, ...]:
        return dtype_of(self.terms).names or ()

    @property
    def versions(self) -> dict[str, Any]:
        """What a result must name to be comparable."""
        return {"game": self.name, "game_version": self.version, "bots_version": self.bots_version}

    @property
    def sources(self) -> list[Path]:
        """The files that define its functions and records."""
        parts = (getattr(self, part.name) for part in fields(self))
        return sorted({Path(inspect.getfile(p)) for p in parts if inspect.isfunction(p) or inspect.isclass(p)})
