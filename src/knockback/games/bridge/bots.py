"""The bots of The Bridge. They are the yardstick: any change must make them stronger, and raise the version."""

import math

from knockback.engine.action import NO_CLICK, Action
from knockback.engine.angles import heading, in_frame
from knockback.engine.body import position_of
from knockback.engine.building import centre_of, load_cell, may_build, store_cell
from knockback.engine.geometry import Vec, add, dot, flat_length, load, scale, sub
from knockback.engine.items import BLOCKS, SWORD
from knockback.engine.view import View
from knockback.engine.world import Cell, World, is_solid, solid_above
from knockback.games.arms import eat, fight, is_at_hand, shoot_at, should_eat, should_shoot
from knockback.games.mind import LIMITS, Mind, Sighting, guessed_position, notice
from knockback.games.terrain import DROP, feet_cell, ground_under, level_at
from knockback.games.travel import build_floor, can_walk, slot_with, travel_to, walk_to
from knockback.jit import compiled

VERSION = 1
HEAD_START = 2.0  # blocks by which a bot must lead the race to leave the opponent behind
BERTH = 4.0  # the room that a rusher gives the opponent
VAULT_TICKS = 120
GUARD = 16.0  # a defender goes for an opponent this near its hole

STYLES = {
    "novice": LIMITS["novice"],
    "skilled": LIMITS["skilled"]._replace(reset_ticks=2, heal_below=9.0, rush=20.0),
    "expert": LIMITS["expert"]._replace(
        reset_ticks=1, spacing=2.6, glance=0.1, bounds=True, bow_from=32.0, bow_to=42.0, heal_below=5.0, rush=28.0,
        vault=4, vault_from=13.0, vault_at=3.4, defends=True,
    ),
}  # fmt: skip


@compiled
def _keeps_vaulting(view: View, world: World, mind: Mind, seen: Sighting, worthwhile: bool) -> bool:
    """Begin a tower if an opponent is coming along a way too narrow to pass on, and give it up if things go wrong."""
    style, body, feet = mind.style, view.body, position_of(view.body)
    if mind.vault_ticks > 0:
        away = sub(feet, centre_of(load_cell(mind.tower)))
        over = flat_length(away) > 9.0 or away.y < -1.0 or (body.on_ground and flat_length(away) > 1.6)
        mind.vault_ticks = 0 if over or mind.vault_ticks > VAULT_TICKS else mind.vault_ticks + 1
    elif style.vault > 0 and body.on_ground and worthwhile and view.gear.use_ticks == 0:
        way, ahead = sub(load(seen.position), feet), heading(body.yaw)
        coming = (
            dot(load(seen.motion), way) < -0.1 * flat_length(way) and 0.0 < flat_length(way) - style.vault_from < 8.0
        )
        side, base = Vec(1.2 * ahead.z, 0.0, -1.2 * ahead.x), feet_cell(add(feet, scale(ahead, 0.6)))
        narrow = level_at(world, add(feet, side)) == DROP and level_at(world, sub(feet, side)) == DROP
        footed = is_solid(world, Cell(base.x, base.y - 1, base.z)) and solid_above(world, base) == 0
        if coming and narrow and footed and may_build(world, base) and slot_with(view, world, BLOCKS) >= 0:
            mind.vault_ticks = 1
            store_cell(mind.tower, base)
    return mind.vault_ticks > 0


@compiled
def _vault(view: View, world: World, mind: Mind, other: Vec, goal: Vec) -> Action:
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
def play(view: View, world: World, mind: Mind) -> Action:
    style, feet, seen = mind.style, position_of(view.body), notice(view, mind)
    home, goal = load(world.site.goals[view.side]), load(world.site.goals[1 - view.side])
    other = guessed_position(seen, style)
    to_go, theirs = flat_length(sub(goal, feet)), flat_length(sub(home, other))
    passed = flat_length(sub(goal, other)) > to_go + 1.0  # the opponent is no longer in the way
    leading = to_go + HEAD_START < theirs
    target = goal
    past_halfway = to_go + HEAD_START < flat_length(sub(home, feet))
    if _keeps_vaulting(view, world, mind, seen, past_halfway and not passed):
        return _vault(view, world, mind, other, goal)
    if to_go < style.rush and leading:
        way = sub(goal, feet)
        offset = in_frame(sub(other, feet), scale(way, 1.0 / max(to_go, 1e-6)))
        aside = scale(Vec(way.z, 0.0, -way.x), -math.copysign(BERTH, offset.x) / max(to_go, 1e-6))
        if (
            0.0 < offset.z < min(to_go - 2.0, 9.0)
            and abs(offset.x) < BERTH
            and can_walk(world, feet, add(Vec(other.x, feet.y, other.z), aside))
        ):
            return walk_to(view, world, mind, add(Vec(other.x, feet.y, other.z), aside), 0)
        if not passed and abs(offset.x) < 1.0 and is_at_hand(view, world, other, style.click_range):
            return fight(view, world, mind, seen)
    elif not (passed and leading):
        if is_at_hand(view, world, other, style.click_range) and (style.defends or not passed):
            return fight(view, world, mind, seen)
        if not passed and should_eat(view, world, mind, other):
            return eat(view, world)
        approaching = flat_length(load(seen.motion)) > 0.1 or view.gear.use_ticks > 0
        if approaching and (not passed or style.defends) and should_shoot(view, world, mind, other):
            return shoot_at(view, world, mind, seen)
        if style.defends and theirs < GUARD and flat_length(sub(home, feet)) < theirs + 4.0 and other.y > home.y + 3.0:
            target = ground_under(world, other)
    return travel_to(view, world, mind, target, max(slot_with(view, world, SWORD), 0))
