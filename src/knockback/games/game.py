"""What a game must supply. The engine, renderer, environments and trainer need nothing else."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from knockback.engine.action import Action
from knockback.engine.duel import Conditions, Duel, Outcome
from knockback.engine.view import View
from knockback.engine.world import World
from knockback.games.mind import Mind, Style
from knockback.jit import Record, compiled, dtype_of, f32
from knockback.maps.arena import Arena


class Terms(Record):
    """The reward terms of one seat in one tick. The reward is their weighted sum. A game may subclass this."""

    win: f32
    loss: f32
    draw: f32
    hit_given: f32
    hit_taken: f32
    attack: f32  # clicks of the attack button that reached the server, on target or not


DEFAULT_WEIGHTS = {"win": 1.0, "loss": -1.0}


@compiled
def score_duel(duel: Duel, world: World, seat: int, terms: Terms) -> None:
    """Fill in the terms that every game has."""
    terms.win, terms.loss, terms.draw = duel.outcome == seat, duel.outcome == 1 - seat, duel.outcome == Outcome.DRAW
    news = duel.seats[seat].player.news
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


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    """A game's rules. Functions that take a duel or a view must be `@compiled`."""

    name: str
    version: int  # raised whenever results stop being comparable
    ticks: int  # a game that lasts this long is a draw
    maps: Mapping[str, Callable[[], Arena]]

    judge: Callable[[Duel, World, Conditions], None]  # each server tick, once the reports are handled
    start: Callable[[Duel, World, Conditions], None] = usual_start  # may move the players before the first tick
    board: type[Record] | None = None  # the type of `duel.board`
    chart: type[Record] | None = None  # the type of `world.site.chart`
    survey: Callable[[Arena, Any], None] | None = None  # fills in a map's chart, in plain Python
    editable: bool = False  # whether blocks ever change

    terms: type[Terms] = Terms
    score: Callable[[Duel, World, int, Any], None] = score_duel
    state: type[Record]  # the state observation; every field is an f32
    observe: Callable[[View, World, Any], None]

    bot: Callable[[View, World, Mind], Action]
    bots_version: int
    styles: Mapping[str, Style]  # novice, skilled and expert
    sparring_style: Callable[[np.random.Generator], Style]

    @property
    def state_fields(self) -> tuple[str, ...]:
        return dtype_of(self.state).names or ()

    @property
    def term_names(self) -> tuple[str, ...]:
        return dtype_of(self.terms).names or ()

    @property
    def sources(self) -> list[Path]:
        """The files that define its functions and records."""
        parts = (getattr(self, field.name) for field in fields(self))
        return sorted({Path(inspect.getfile(p)) for p in parts if inspect.isfunction(p) or inspect.isclass(p)})
