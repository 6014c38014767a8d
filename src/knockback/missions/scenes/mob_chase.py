"""Mob Chase: a fenced pen with obstacles, and exits in alcoves. Two agents corner an animal, or one walks out."""

from random import Random

from knockback.missions.mission import Creature, Cuboid, Mission, Repeat, Role, Rule, Stack, Trigger
from knockback.missions.scenes.palette import EXITS, YAWS, Cell, Palette, all_but, step_rules, take

FENCES = ("fence", "spruce_fence", "jungle_fence", "dark_oak_fence", "birch_fence")
FOOTINGS = ("water", "clay", "sand", "stone")
FEET, FIRST, MARGIN = 4, 2, 9  # the height of the ground; the pen's first cell; the meadow around it


def build(name: str, random: Random, palette: Palette) -> Mission:
    last_x, last_z = (FIRST + random.choice((9, 11)) - 4 for _ in range(2))
    inside = [(x, z) for x in range(FIRST, last_x + 1) for z in range(FIRST, last_z + 1)]
    exits = _exits(random, last_x, last_z)
    fences = {(x + a, z + b) for x, z in (*inside, *exits) for a in (-1, 0, 1) for b in (-1, 0, 1)} - {*inside, *exits}
    free = [(x, z) for x, z in inside if all(abs(x - a) + abs(z - b) > 1 for a, b in exits)]
    fences |= {take(random, free) for _ in range(random.choice((2, 4, 6)))}
    free = [cell for cell in inside if cell not in fences]

    fence, footing, way_out = random.choice(FENCES), random.choice(FOOTINGS), random.choice(EXITS)
    layers = [(fence, FEET, fences), (footing, FEET - 1, fences), (way_out, FEET - 1, exits)]
    blocks = [Cuboid(block, (x, y, z), (x, y, z)) for block, y, cells in layers for x, z in sorted(cells)]
    animals = [Creature(random.choice(palette.animals), _feet(take(random, free))) for _ in range(random.randint(1, 2))]
    roles = tuple(
        Role(
            f"Agent{seat}",
            _feet(take(random, free)),
            random.choice(YAWS),
            30.0,
            inventory=(Stack(39, helmet),),
            verbs=all_but("attack"),
            position=seat,
        )
        for seat, helmet in enumerate(("diamond_helmet", "iron_helmet"))
    )
    kinds = tuple(sorted({animal.species for animal in animals}))
    rules = (
        *step_rules(),
        Rule(Trigger.TOUCH, 0, (way_out,), (0.2, 0.0), repeat=Repeat.ONCE),
        Rule(Trigger.TOUCH, 1, (way_out,), (0.0, 0.2), repeat=Repeat.ONCE),
        *(Rule(Trigger.TOUCH, seat, (way_out,), quits=True) for seat in range(2)),
        Rule(Trigger.CATCH, 1, kinds, (1.0, 1.0), repeat=Repeat.ONCE),
        Rule(Trigger.CATCH, 1, kinds, quits=True),
    )
    time, weather = random.choice((0, 3000, 6000)), random.choice(palette.weathers)
    return Mission(name, roles, rules, (*blocks, *animals), margin=MARGIN, time=time, weather=weather)


def _exits(random: Random, last_x: int, last_z: int) -> list[Cell]:
    """Cells of the ring of fences, no two of them touching."""
    ring = [(x, z) for x in (FIRST - 1, last_x + 1) for z in range(FIRST, last_z + 1)]
    ring += [(x, z) for x in range(FIRST, last_x + 1) for z in (FIRST - 1, last_z + 1)]
    exits = []
    for _ in range(random.randint(2, 4)):
        exits.append(take(random, ring))
        ring = [(x, z) for x, z in ring if max(abs(x - exits[-1][0]), abs(z - exits[-1][1])) > 1]
    return exits


def _feet(cell: Cell) -> tuple[float, float, float]:
    return cell[0] + 0.5, FEET, cell[1] + 0.5
