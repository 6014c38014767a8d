"""What the page and the server say to each other, as JSON. A picture is a binary message that holds a JPEG."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Button = Literal["forward", "back", "left", "right", "jump", "sprint", "sneak", "attack", "use"]
Degrees = Annotated[float, Meta(ge=-1e6, le=1e6)]
Phase = Literal["ready", "countdown", "playing", "over"]


class Choice(Struct, tag="choice", frozen=True):
    """From the page, it asks for a new game. Each field is one of the menu's names."""

    game: str
    map: str
    level: str


class Run(Struct, tag="run"):
    """Time passes only while the page holds the pointer."""

    on: bool


class Turn(Struct, tag="turn"):
    yaw: Degrees
    pitch: Degrees


class Press(Struct, tag="press"):
    button: Button
    down: bool


class Select(Struct, tag="select"):
    """A hotbar slot, or a step of the wheel."""

    slot: Annotated[int, Meta(ge=0)] | None = None
    step: Literal[-1, 0, 1] = 0


class Draw(Struct, tag="draw"):
    width: Annotated[int, Meta(ge=640, le=3840)]
    height: Annotated[int, Meta(ge=360, le=2160)]


Request = Choice | Run | Turn | Press | Select | Draw


class Menu(Struct, tag="menu"):
    """Sent when a new game is ready."""

    choice: Choice
    games: list[str]
    maps: list[str]
    levels: list[str]
    map: str  # the one that was drawn
    player: str
    opponent: str


class Status(Struct, tag="status"):
    """Sent whenever it changes. Hits, wins, goals and health are the person's, then the opponent's."""

    phase: Phase
    seconds: int  # left of the countdown or of the game
    hits: list[int]
    wins: list[int]  # against this level in this game, since the page was opened
    goals: list[int] | None
    health: list[int] | None
    counts: list[int]  # by hotbar slot: how many there are of what stacks, and a bow's arrows; -1 for anything else
    winner: Literal["agent", "player", "nobody"] | None


class Trouble(Struct, tag="trouble"):
    text: str
