"""Treasure Hunt: a closed room. The collector fetches the treasure and leaves, and the defender guards it."""

from random import Random

from knockback.engine.loot import PIECES
from knockback.missions.mission import Creature, Cuboid, Drop, Mission, Repeat, Role, Rule, Stack, Trigger
from knockback.missions.records import SLOTS
from knockback.missions.scenes.palette import EXITS, YAWS, Palette, all_but, step_rules, take

TREASURES = ("diamond", "emerald", "golden_apple", "iron_ingot", "gold_ingot", "quartz")
GAPS, ARMOURS = ("water", "lava", "air"), ("leather", "golden", "diamond")
SWORDS = ("wooden", "stone", "iron", "golden", "diamond")
FEET, HEIGHT = 2, 4


def build(name: str, random: Random, palette: Palette) -> Mission:
    width, depth = random.randint(7, 9), random.randint(7, 9)
    cells = [(x, z) for x in range(1, width + 1) for z in range(1, depth + 1)]
    gap = []
    if random.random() < 0.5:  # a line across the room, with one bridge
        axis = random.randrange(2)
        line = random.randint(3, (width, depth)[axis] - 2)
        gap = [cell for cell in cells if cell[axis] == line]
        cells = [cell for cell in cells if cell[axis] != line]
        take(random, gap)
    door = random.choice([(x, z) for x, z in cells if x in (1, width) or z in (1, depth)])
    cells.remove(door)
    stones = [take(random, cells) for _ in range(random.randint(0, 2))]

    way_out, treasure = random.choice((*EXITS, "dirt", "sand", "clay")), random.choice(TREASURES)
    layers = [(random.choice(GAPS), FEET - 1, gap), (way_out, FEET - 1, [door]), ("stone", FEET, stones)]
    drawing: list[Cuboid | Creature | Drop] = [
        Cuboid("glowstone", (0, 0, 0), (width + 1, FEET + HEIGHT, depth + 1)),
        Cuboid("air", (1, FEET, 1), (width, FEET + HEIGHT - 1, depth)),
        *(Cuboid(block, (x, y, z), (x, y, z)) for block, y, places in layers for x, z in places),
    ]
    places = [take(random, cells) for _ in range(5)]
    collector, defender, monster = ((x + 0.5, FEET, z + 0.5) for x, z in places[:3])
    drawing += [Drop(treasure, (x, FEET, z)) for x, z in places[3 : 3 + random.randint(1, 2)]]
    drawing += [Creature(random.choice(palette.monsters), monster)] * random.randint(0, 1)

    roles = (
        Role("Agent1", collector, random.choice(YAWS), 30.0, verbs=all_but("attack"), position=0),
        Role("Agent2", defender, random.choice(YAWS), 30.0, False, _arms(random), all_but("use", "jumpuse"), 1),
    )
    rules = (
        *step_rules(quota_seats=[0], death=-1.0),
        Rule(Trigger.COLLECT, 0, (treasure,), (0.25, 0.25)),
        Rule(Trigger.TOUCH, 0, (way_out,), (0.5, 0.5), repeat=Repeat.ONCE),
        Rule(Trigger.TOUCH, 0, (way_out,), quits=True),
    )
    return Mission(name, roles, rules, tuple(drawing), layers=(), margin=0, time=0)


def _arms(random: Random) -> tuple[Stack, ...]:
    """A sword, some armour, and no room for treasure."""
    kind = random.choice(ARMOURS)
    worn = [Stack(39 - index, f"{kind}_{piece}") for index, piece in enumerate(PIECES) if random.random() < 0.5]
    return Stack(0, f"{random.choice(SWORDS)}_sword"), *(Stack(slot, "stone") for slot in range(1, SLOTS)), *worn
