"""The bots of The Bridge. They are the yardstick: any change must make them stronger, and raise the version."""

import math

from knockback.engine.action import Action
from knockback.engine.angles import in_frame
from knockback.engine.body import position_of
from knockback.engine.geometry import Vec, add, flat_length, load, scale, sub
from knockback.engine.items import SWORD
from knockback.engine.view import View
from knockback.engine.world import World
from knockback.games.arms import eat, fight, is_at_hand, shoot_at, should_eat, should_shoot
from knockback.games.bridge.towers import RUNNING, hurdle, hurdle_stage, keeps_vaulting, vault
from knockback.games.mind import LIMITS, Mind, guessed_position, notice
from knockback.games.terrain import ground_under
from knockback.games.travel import can_walk, slot_with, travel_to, walk_to
from knockback.jit import compiled

VERSION = 1
HEAD_START = 2.0  # blocks by which a bot must lead the race to leave the opponent behind
BERTH = 4.0  # the room that a rusher gives the opponent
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
def play(view: View, world: World, mind: Mind) -> Action:
    style, feet, seen = mind.style, position_of(view.body), notice(view, mind)
    home, goal = load(world.site.goals[view.side]), load(world.site.goals[1 - view.side])
    other = guessed_position(seen, style)
    to_go, theirs = flat_length(sub(goal, feet)), flat_length(sub(home, other))
    passed = flat_length(sub(goal, other)) > to_go + 1.0  # the opponent is no longer in the way
    leading = to_go + HEAD_START < theirs
    target = goal
    past_halfway = to_go + HEAD_START < flat_length(sub(home, feet))
    if keeps_vaulting(view, world, mind, seen, past_halfway and not passed):
        return vault(view, world, mind, other, goal)
    course = sub(goal, home)
    along = scale(Vec(course.x, 0.0, course.z), 1.0 / max(flat_length(course), 1e-6))
    stage = hurdle_stage(view, world, style, seen, along, past_halfway)
    if stage != RUNNING:
        return hurdle(view, world, mind, along, stage)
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
