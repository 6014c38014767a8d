"""Obstacles for training: what players do to a bridge, and the raised spawns of other people's maps."""

from knockback.engine.blocks import AIR, block
from knockback.engine.building import may_break, may_build
from knockback.engine.chance import Stream, below, happens, uniform
from knockback.engine.geometry import Vec, add, flat_length, load, scale, sub
from knockback.engine.world import Cell, World, cell_of, is_solid, set_block
from knockback.games.terrain import ground_under
from knockback.jit import compiled, compiled_apart

STONE = block("stone")
MOST_OBSTACLES, LONGEST_CUT, HIGHEST_WALL, DEEPEST_CUT = 3, 12, 5, 16


@compiled_apart
def clutter_bridge(world: World, chance: Stream) -> None:
    """Cut the bridge, dent it or wall it off, in a few places where players could have."""
    first, second = load(world.site.goals[0]), load(world.site.goals[1])
    length = max(flat_length(sub(second, first)), 1e-6)
    along = scale(Vec(second.x - first.x, 0.0, second.z - first.z), 1.0 / length)
    middle, free = (
        Vec((first.x + second.x) / 2, first.y, (first.z + second.z) / 2),
        length / 2 - world.site.gear.goal_guard,
    )
    deck = ground_under(world, middle)
    for _ in range(1 + below(chance, MOST_OBSTACLES)):
        start, cut = add(deck, scale(along, uniform(chance, -free, free))), happens(chance, 0.5)
        depth = DEEPEST_CUT if happens(chance, 0.7) else 1 + below(chance, 4)
        height, wings = 1 + below(chance, HIGHEST_WALL), below(chance, 2)
        for step in range(1 + below(chance, LONGEST_CUT if cut else 3)):
            foot = add(start, scale(along, step * 1.0))
            if cut:
                _cut(world, cell_of(foot), depth)
            else:
                for side in range(-wings, wings + 1):
                    _wall(world, cell_of(add(foot, Vec(along.z * side, 0.0, -along.x * side))), height)


@compiled
def _cut(world: World, foot: Cell, depth: int) -> None:
    for y in range(foot.y - depth, foot.y + HIGHEST_WALL):
        if may_break(world, Cell(foot.x, y, foot.z)):
            set_block(world, Cell(foot.x, y, foot.z), AIR + 0)


@compiled
def _wall(world: World, foot: Cell, height: int) -> None:
    for y in range(foot.y, foot.y + height):
        if may_build(world, Cell(foot.x, y, foot.z)):
            set_block(world, Cell(foot.x, y, foot.z), world.site.gear.placed[0] + 0)


@compiled_apart
def roof_spawns(world: World, chance: Stream) -> int:
    """Lay a roof over each spawn, to start from. Returns how much higher that is."""
    height, reach = 4 + below(chance, 7), 1 + below(chance, 5)
    for side in range(2):
        x, y, z = cell_of(load(world.site.spawns[0].points[side]))
        for across in range(-reach, reach + 1):
            for along in range(-reach, reach + 1):
                if not is_solid(world, Cell(x + across, y + height - 1, z + along)):
                    set_block(world, Cell(x + across, y + height - 1, z + along), STONE + 0)
    return height
