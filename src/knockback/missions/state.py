"""The state observation: the cells around an agent, turned so that it faces up, and then a few numbers."""

from knockback.engine.body import position_of
from knockback.engine.geometry import Vec, floor, load
from knockback.engine.mobs import is_monster
from knockback.engine.shapes import LAVA, OPAQUE, SOLID, TRAITS, WATER
from knockback.engine.world import Cell, block_at, cell_of
from knockback.jit import Array, compiled
from knockback.missions.commands import COMPASS, facing
from knockback.missions.mission import QUOTA
from knockback.missions.records import EXIT, MATCHED, MAX_DROPS, MAX_HEALTH, UNMATCHED, Play
from knockback.missions.turns import is_on_turn

RADIUS = 8
SIDE = 2 * RADIUS + 1
PLANES = (
    "wall", "fence", "pit", "exit", "item", "animal", "monster", "agent", "matched", "unmatched",
    "wall_high", "matched_high", "unmatched_high",
)  # fmt: skip
WALL, FENCE, PIT, WAY_OUT, ITEM, ANIMAL, MONSTER, AGENT, MATCH, UNMATCH, WALL_HIGH, MATCH_HIGH, UNMATCH_HIGH = range(13)
NUMBERS = ("on_turn", "commands", "health", "pitch", "facing_south", "facing_west", "facing_north", "facing_east")
GRID_SIZE = len(PLANES) * SIDE * SIDE
STATE_SIZE = GRID_SIZE + len(NUMBERS)


def state_fields() -> tuple[str, ...]:
    span = range(-RADIUS, RADIUS + 1)
    return (*(f"{plane}_ahead{-row}_right{column}" for plane in PLANES for row in span for column in span), *NUMBERS)


@compiled
def observe(play: Play, seat: int, state: Array) -> None:
    """`state` must be all zeros."""
    episode, actor, marks = play.episode, play.episode.actors[seat], play.script.marks
    here, way = cell_of(position_of(actor.body)), facing(actor.body.yaw)
    (ahead_x, ahead_z), (right_x, right_z) = COMPASS[way], COMPASS[way + 1 & 3]
    for row in range(SIDE):
        for column in range(SIDE):
            x = here.x + ahead_x * (RADIUS - row) + right_x * (column - RADIUS)
            z = here.z + ahead_z * (RADIUS - row) + right_z * (column - RADIUS)
            ground, low = block_at(play.world, Cell(x, here.y - 1, z)), block_at(play.world, Cell(x, here.y, z))
            high, at = block_at(play.world, Cell(x, here.y + 1, z)), state[row * SIDE + column :]
            at[WALL * SIDE**2], at[WALL_HIGH * SIDE**2] = TRAITS[low] & OPAQUE != 0, TRAITS[high] & SOLID != 0
            at[FENCE * SIDE**2] = TRAITS[low] & (SOLID | OPAQUE) == SOLID
            at[PIT * SIDE**2] = TRAITS[low] & (WATER | LAVA) != 0 or (TRAITS[ground] | TRAITS[low]) & SOLID == 0
            at[WAY_OUT * SIDE**2] = (marks[ground] | marks[low]) & EXIT != 0
            at[MATCH * SIDE**2], at[MATCH_HIGH * SIDE**2] = marks[low] & MATCHED != 0, marks[high] & MATCHED != 0
            at[UNMATCH * SIDE**2] = marks[low] & UNMATCHED != 0
            at[UNMATCH_HIGH * SIDE**2] = marks[high] & UNMATCHED != 0
    for index in range(MAX_DROPS):
        if episode.drops[index].item != 0:
            _mark(state, ITEM, here, way, load(episode.drops[index].position))
    for index in range(play.script.mob_count):
        mob = episode.mobs[index]
        if mob.health > 0.0:
            _mark(state, MONSTER if is_monster(mob) else ANIMAL, here, way, position_of(mob.body))
    if episode.actors[1 - seat].playing:
        _mark(state, AGENT, here, way, position_of(episode.actors[1 - seat].body))
    numbers = state[GRID_SIZE:]
    numbers[0], numbers[1] = is_on_turn(play, seat), min(actor.commands / QUOTA, 100.0)
    numbers[2], numbers[3], numbers[4 + way] = actor.health / MAX_HEALTH, (actor.body.pitch + 180) % 360 / 90 - 2, 1.0


@compiled
def _mark(state: Array, plane: int, here: Cell, way: int, point: Vec) -> None:
    x, z = floor(point.x) - here.x, floor(point.z) - here.z
    ahead, right = x * COMPASS[way][0] + z * COMPASS[way][1], x * COMPASS[way + 1 & 3][0] + z * COMPASS[way + 1 & 3][1]
    if max(abs(ahead), abs(right)) <= RADIUS and abs(point.y - here.y) < 2.0:
        state[(plane * SIDE + RADIUS - ahead) * SIDE + RADIUS + right] = 1.0
