"""Build Battle: a closed room with a cuboid, and a copy of it that lacks some blocks."""

from itertools import product
from math import prod
from random import Random

from knockback.missions.mission import Corner, Cuboid, Mission, Role, Rule, Stack, Structure, Trigger
from knockback.missions.scenes.palette import Palette, step_rules

FEET, AISLE = 1, 2  # free cells around and above the structures
LEAST_BUILT, MOST_BUILT = 0.2, 0.8


def build(name: str, random: Random, palette: Palette, most_missing: int = 27) -> Mission:
    size, missing = _cuboid(random, most_missing)
    goal, copy = (0, FEET, 0), (size[0] - 1 + random.randint(3, 4), FEET, random.randint(0, 2))
    xs, ys, zs = (range(low, low + side) for low, side in zip(copy, size, strict=True))
    cells = list(product(xs, ys, zs))
    far = copy[0] + size[0] - 1 + AISLE, FEET + size[1] - 1 + AISLE, copy[2] + size[2] - 1 + AISLE
    block = random.choice(palette.building_blocks)
    drawing = (
        Cuboid("glowstone", (-AISLE - 1, 0, -AISLE - 1), (far[0] + 1, far[1] + 1, far[2] + 1)),
        Cuboid("air", (-AISLE, FEET, -AISLE), far),
        Cuboid(block, goal, (size[0] - 1, FEET + size[1] - 1, size[2] - 1)),
        *(Cuboid(block, cell, cell) for cell in sorted(random.sample(cells, len(cells) - missing))),
    )
    x, z = random.randint(size[0] + 1, copy[0] - 1), random.randint(-AISLE, far[2])  # side by side, between the two
    roles = tuple(
        Role(
            f"Agent{seat}", (x - seat + 0.5, FEET, z + 0.5), creative=True, inventory=(Stack(0, block),), position=seat
        )
        for seat in range(2)
    )
    rules = (
        *step_rules(),
        Rule(Trigger.BUILD, 0, pays=(0.02, 0.02)),
        Rule(Trigger.COMPLETE, 0, pays=(0.1, 0.1)),
        Rule(Trigger.COMPLETE, 0, quits=True),
    )
    structure = Structure(goal, copy, size, "gold_block", "redstone_block")
    return Mission(name, roles, rules, drawing, layers=(), margin=0, structure=structure, time=1000)


def _cuboid(random: Random, most_missing: int) -> tuple[Corner, int]:
    """Its sides, and how many blocks the copy lacks."""
    while True:
        size = random.randint(1, 3), random.randint(1, 3), random.randint(1, 3)
        built = round(prod(size) * random.uniform(LEAST_BUILT, MOST_BUILT))
        if LEAST_BUILT <= built / prod(size) <= MOST_BUILT and prod(size) - built <= most_missing:
            return size, prod(size) - built
