"""Two ways for a bot to get past an opponent on the bridge, each by building a tower and leaping from it.

A vault keeps to one spot that the bot remembers. A hurdle goes by what the bot sees and holds in each tick alone, so a
student with no memory can learn it.
"""

from knockback.engine.action import NO_CLICK, USE, Action
from knockback.engine.aiming import BLOCK_REACH
from knockback.engine.angles import heading
from knockback.engine.body import position_of
from knockback.engine.building import centre_of, load_cell, may_build, store_cell
from knockback.engine.geometry import Vec, add, dot, flat_length, floor, load, scale, sub
from knockback.engine.hand import held_kind
from knockback.engine.items import BLOCKS
from knockback.engine.view import View
from knockback.engine.world import Cell, World, is_solid, solid_above
from knockback.games.mind import Mind, Sighting, Style, guessed_position
from knockback.games.terrain import DROP, feet_cell, level_at
from knockback.games.travel import block_in_sight, build_floor, slot_with, walk_to
from knockback.jit import compiled

VAULT_TICKS = 120
COMING = 0.04  # blocks a tick
WINDOW = 8.0  # blocks; a tower is begun while the opponent is within this much beyond `vault_from`
RUNNING, TOWERING, POISED, LEAPING = range(4)  # the stages of a hurdle


@compiled
def keeps_vaulting(view: View, world: World, mind: Mind, seen: Sighting, worthwhile: bool) -> bool:
    """Begin a tower if an opponent is coming along a way too narrow to pass on, and give it up if things go wrong."""
    style, body, feet = mind.style, view.body, position_of(view.body)
    if mind.vault_ticks > 0:
        away = sub(feet, centre_of(load_cell(mind.tower)))
        over = flat_length(away) > 9.0 or away.y < -1.0 or (body.on_ground and flat_length(away) > 1.6)
        mind.vault_ticks = 0 if over or mind.vault_ticks > VAULT_TICKS else mind.vault_ticks + 1
    elif style.vault > 0 and body.on_ground and worthwhile and view.gear.use_ticks == 0:
        way, ahead = sub(load(seen.position), feet), heading(body.yaw)
        coming = (
            dot(load(seen.motion), way) < -0.1 * flat_length(way) and 0.0 < flat_length(way) - style.vault_from < WINDOW
        )
        side, base = Vec(1.2 * ahead.z, 0.0, -1.2 * ahead.x), feet_cell(add(feet, scale(ahead, 0.6)))
        narrow = level_at(world, add(feet, side)) == DROP and level_at(world, sub(feet, side)) == DROP
        footed = is_solid(world, Cell(base.x, base.y - 1, base.z)) and solid_above(world, base) == 0
        if coming and narrow and footed and may_build(world, base) and slot_with(view, world, BLOCKS) >= 0:
            mind.vault_ticks = 1
            store_cell(mind.tower, base)
    return mind.vault_ticks > 0


@compiled
def vault(view: View, world: World, mind: Mind, other: Vec, goal: Vec) -> Action:
    (x, y, z), feet, blocks = load_cell(mind.tower), position_of(view.body), slot_with(view, world, BLOCKS)
    top, mind.gear.length = y, 0
    while is_solid(world, Cell(x, top, z)):
        top += 1
    if top - y < mind.style.vault and blocks >= 0 and flat_length(sub(other, feet)) > mind.style.vault_at:
        return build_floor(view, world, mind, Cell(x, top, z), Cell(x, top + 1, z), blocks)
    way = sub(goal, centre_of(Cell(x, y, z)))
    landing = add(Vec(x + 0.5, y * 1.0, z + 0.5), scale(Vec(way.x, 0.0, way.z), 9.0 / flat_length(way)))
    action, perched = walk_to(view, world, mind, landing, 0), flat_length(sub(feet, centre_of(Cell(x, y, z)))) < 0.8
    if perched and (
        flat_length(sub(other, feet)) > mind.style.vault_at if view.body.on_ground else not view.body.sprinting
    ):
        return Action(0, 0, NO_CLICK, 0, 0, action.yaw, action.pitch, 0)
    return Action(action.forward, action.left, NO_CLICK, 1, int(perched), action.yaw, action.pitch, 0)


@compiled
def hurdle_stage(view: View, world: World, style: Style, seen: Sighting, along: Vec, worthwhile: bool) -> int:
    """`along` is the way to the goal. Blocks in hand say that a tower has been begun."""
    feet, side = position_of(view.body), Vec(1.2 * along.z, 0.0, -1.2 * along.x)
    other, coming = guessed_position(seen, style), dot(load(seen.motion), along) < -COMING
    ahead, above = dot(sub(other, feet), along), feet.y - other.y
    if style.hurdle == 0 or not -1.0 < ahead < style.vault_from + WINDOW:
        return RUNNING
    if level_at(world, add(feet, side)) > DROP or level_at(world, sub(feet, side)) > DROP:
        return RUNNING  # there is room to go round
    if ahead <= style.vault_at:
        return LEAPING if above > 2.0 else RUNNING
    below, drop = level_at(world, feet), level_at(world, add(feet, scale(along, 1.6)))
    begun = held_kind(view) == BLOCKS
    if above > 1.5 and drop <= -2 and (not begun or (drop <= -style.hurdle and below == 0)):
        return POISED if coming else RUNNING
    wanted = begun or (worthwhile and coming and ahead > style.vault_from and view.gear.use_ticks == 0)
    footed = below >= -2 and (drop > DROP or above > 2.0) and may_build(world, feet_cell(feet))
    return TOWERING if wanted and footed and slot_with(view, world, BLOCKS) >= 0 else RUNNING


@compiled
def hurdle(view: View, world: World, mind: Mind, along: Vec, stage: int) -> Action:
    body, feet = view.body, position_of(view.body)
    mind.gear.length = 0
    if stage == TOWERING:
        pitch = min(90.0 - body.pitch, mind.style.turn)
        hit = block_in_sight(view, world, pitch)
        ready = hit.distance <= BLOCK_REACH and hit.beyond.y == floor(feet.y) - 1 and view.gear.last_click != USE
        click = USE if ready else NO_CLICK
        return Action(0, 0, click, 0, int(body.pitch > 40.0), 0.0, pitch, slot_with(view, world, BLOCKS))
    landing = add(Vec(floor(feet.x) + 0.5, feet.y - 1.0, floor(feet.z) + 0.5), scale(along, 9.0))
    action, goes = walk_to(view, world, mind, landing, 0), int(stage == LEAPING)
    return Action(goes, 0, NO_CLICK, goes, goes, action.yaw, action.pitch, 0)
