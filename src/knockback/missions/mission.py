"""A mission as plain data. The loader makes one from a file, and the scene generators make them directly."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple

from knockback.maps.arena import Point

Corner = tuple[int, int, int]
Weather = Literal["clear", "rain", "thunder"]
VERBS = (
    "move", "strafe", "movenorth", "movesouth", "moveeast", "movewest",
    "jumpmove", "jumpstrafe", "jumpnorth", "jumpsouth", "jumpeast", "jumpwest",
    "jump", "turn", "look", "attack", "use", "jumpuse",
)  # fmt: skip
FLAT_WORLD = ("bedrock", "dirt", "dirt", "grass")
QUOTA, STEP_REWARD = 50, -0.02  # in every MARLÖ mission


class Trigger(IntEnum):
    COMMAND = 0
    TOUCH = 1
    COLLECT = 2
    CATCH = 3
    BUILD = 4  # for each point that a structure's score changes by
    COMPLETE = 5
    DEATH = 6
    QUOTA = 7
    TIME = 8


class Repeat(IntEnum):
    ALWAYS = 0
    ONCE = 1
    ONCE_A_BLOCK = 2
    AFTER_A_WAIT = 3


class Rule(NamedTuple):
    """A reward or a reason to quit."""

    trigger: Trigger
    owner: int  # the agent that it watches
    subjects: tuple[str, ...] = ()  # the blocks, items or mobs that it is about
    pays: tuple[float, float] = (0.0, 0.0)  # to each agent
    quits: bool = False
    repeat: Repeat = Repeat.ALWAYS
    limit: int = 0  # a quota in commands, or a wait or time limit in ticks
    anywhere: bool = True  # a catch counts however far off the owner is
    held: bool = False  # it pays when the mission ends
    latch: str = ""  # rules that share one count as one for `repeat`


class Cuboid(NamedTuple):
    block: str
    low: Corner
    high: Corner  # included


class Creature(NamedTuple):
    species: str
    feet: Point
    yaw: float = 0.0


class Drop(NamedTuple):
    item: str
    cell: Corner


class Stack(NamedTuple):
    slot: int
    item: str
    quantity: int = 1


class Structure(NamedTuple):
    """Two boxes of one size: the goal, and where it is to be copied."""

    goal: Corner
    copy: Corner
    size: Corner
    right_paint: str | None = None
    wrong_paint: str | None = None


class Grid(NamedTuple):
    name: str
    low: Corner
    high: Corner
    absolute: bool


class Range(NamedTuple):
    name: str
    reach: Point


@dataclass(frozen=True)
class Role:
    name: str
    feet: Point
    yaw: float = 0.0
    pitch: float = 0.0
    creative: bool = False
    inventory: tuple[Stack, ...] = ()
    verbs: tuple[str, ...] = VERBS
    position: int | None = None  # in the order of turns; without one, the agent acts at every step
    video: tuple[int, int] = (640, 480)
    depth: bool = False
    grids: tuple[Grid, ...] = ()
    ranges: tuple[Range, ...] = ()
    stats: bool = False


@dataclass(frozen=True)
class Mission:
    name: str
    roles: tuple[Role, ...]
    rules: tuple[Rule, ...]
    drawing: tuple[Cuboid | Creature | Drop, ...]  # in order: a cuboid deletes what it is drawn over
    layers: tuple[str, ...] = FLAT_WORLD  # from y = 0 up
    margin: int = 64  # the world ends this many blocks beyond what is drawn
    structure: Structure | None = None
    time: int = 6000
    time_passes: bool = False
    weather: Weather = "clear"
    ends_together: bool = True  # when any agent quits

    def has(self, trigger: Trigger) -> bool:
        return any(rule.trigger == trigger for rule in self.rules)
