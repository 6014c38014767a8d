"""What our scenes are made of. The test scenes use only what no other scene has."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from knockback.missions.mission import QUOTA, STEP_REWARD, VERBS, Rule, Trigger, Weather

Cell = tuple[int, int]  # x and z
YAWS = (0.0, 90.0, 180.0, 270.0)


class Palette(NamedTuple):
    animals: Sequence[str]
    monsters: Sequence[str]
    weathers: Sequence[Weather]
    building_blocks: Sequence[str]


USUAL = Palette(
    ("Chicken", "Cow", "Pig"),
    ("Skeleton",),
    ("clear", "rain"),
    ("lapis_block", "coal_block", "diamond_block", "emerald_block", "iron_block", "brick_block", "stone", "clay"),
)
FOR_TESTS = Palette(("Sheep", "MushroomCow"), ("Zombie",), ("thunder",), ("obsidian", "prismarine"))
EXITS = ("bone_block", "brick_block", "purpur_block", "diamond_block", "emerald_block", "lapis_block", "coal_block")


def step_rules(quota_seats: Sequence[int] = (0, 1), death: float = 0.0) -> list[Rule]:
    """The cost of a command, the quota, death and a time limit that only idle agents reach."""
    return [
        Rule(Trigger.COMMAND, 0, pays=(STEP_REWARD, 0.0)),
        Rule(Trigger.COMMAND, 1, pays=(0.0, STEP_REWARD)),
        *(Rule(Trigger.QUOTA, seat, quits=True, limit=QUOTA) for seat in quota_seats),
        *(Rule(Trigger.DEATH, seat, pays=(death, death), quits=True) for seat in range(2)),
        Rule(Trigger.TIME, 0, quits=True, limit=20_000),
    ]


def all_but(*denied: str) -> tuple[str, ...]:
    return tuple(verb for verb in VERBS if verb not in denied)


def take(random: Random, cells: list[Cell]) -> Cell:
    return cells.pop(random.randrange(len(cells)))
