"""How bots use weapons: the sword, the rod, the bow and golden apples."""

import math

import numpy as np

from knockback.engine.action import ATTACK, NO_CLICK, USE, Action
from knockback.engine.aiming import line_is_clear
from knockback.engine.angles import from_frame, heading
from knockback.engine.body import eyes_of, position_of
from knockback.engine.geometry import Vec, add, flat_length, load, scale, sub
from knockback.engine.hand import FULL_DRAW, held_kind
from knockback.engine.items import APPLE, BOW, ROD, SWORD
from knockback.engine.missiles import ARROW_SPEED
from knockback.engine.view import View
from knockback.engine.world import World
from knockback.games.melee import footwork, nearest_spot, random_melee_style
from knockback.games.mind import CAREFULLY, Mind, Sighting, Style, aim_at, guessed_position, may_click
from knockback.games.terrain import ground_under
from knockback.games.travel import can_walk, safe_keys, slot_with, travel_to
from knockback.jit import compiled, compiled_apart

CLOSE = 7.0  # blocks; from here a bot fights, if the way is open
BOW_RANGE = 55.0
ROD_TICKS, ROD_REST = 5, 12  # it holds the rod so long after a cast, and casts no sooner than this
SAFE_TO_EAT = 14.0  # blocks from the opponent


@compiled_apart
def in_view(view: View, world: World, feet: Vec) -> bool:
    return line_is_clear(world, eyes_of(view.body), add(feet, Vec(0.0, 1.0, 0.0)))


@compiled
def is_at_hand(view: View, world: World, other: Vec, reach: float) -> bool:
    """Whether the opponent is near, with nothing to go round."""
    feet = position_of(view.body)
    way = sub(other, feet)
    if flat_length(way) > reach or abs(way.y) > 3.0:
        return False
    return (
        in_view(view, world, other)
        if flat_length(way) < 3.5
        else can_walk(world, ground_under(world, feet), ground_under(world, other))
    )


@compiled_apart
def fight(view: View, world: World, mind: Mind, seen: Sighting) -> Action:
    style, body, other = mind.style, view.body, guessed_position(seen, mind.style)
    distance, slot = flat_length(sub(other, position_of(body))), max(slot_with(view, world, SWORD), 0)
    mind.gear.length = 0
    mind.rod_ticks = min(mind.rod_ticks + 1, ROD_REST)
    rod = slot_with(view, world, ROD)
    casts = (
        rod >= 0
        and style.rod_from < distance < style.rod_to
        and seen.hurt <= style.reaction + 2
        and mind.rod_ticks == ROD_REST
    )
    facing = heading(body.yaw)
    aside = scale(Vec(facing.z, 0.0, -facing.x), -mind.side * style.glance)
    yaw, pitch = aim_at(view, mind, add(nearest_spot(view, other), aside), 1.0)
    forward, left, jump = footwork(view, mind, seen, other, 1)
    way = from_frame(forward, left, heading(body.yaw + yaw))
    if view.hurt <= seen.own_hurt:  # it cannot steer against a hit that it has not noticed yet
        forward, left = safe_keys(view, world, body.yaw + yaw, way, False)
    click = ATTACK if may_click(mind, distance < style.click_range) else NO_CLICK
    if casts and abs(yaw) < 6.0 and click == ATTACK:
        click, mind.rod_ticks = USE, 0
    if (mind.rod_ticks < ROD_TICKS and rod >= 0 and distance > 3.0) or click == USE:
        click, slot = click if click == USE else NO_CLICK, rod
    return Action(
        forward, left, click, int(style.sprint), int(jump or body.hit_wall or body.floating), yaw, pitch, slot
    )


@compiled
def should_shoot(view: View, world: World, mind: Mind, other: Vec) -> bool:
    distance, drawing = (
        flat_length(sub(other, position_of(view.body))),
        view.gear.use_ticks > 0 and held_kind(view) == BOW,
    )
    if mind.style.bow_from == 0.0 or view.gear.status.inventory.arrows == 0 or slot_with(view, world, BOW) < 0:
        return False
    return drawing or (
        mind.style.bow_from < distance < mind.style.bow_to and view.body.on_ground and in_view(view, world, other)
    )


@compiled
def mark_for(view: View, feet: Vec, drift: Vec) -> Vec:
    """Where to aim a fully drawn bow at a player, allowing for the arrow's fall and the player's running."""
    eyes, target, fall = eyes_of(view.body), feet, 0.0
    late = 2.0 + view.ping / 50  # the opponent is drawn late, and the shot takes time to arrive
    for _ in range(3):
        stretch = flat_length(sub(target, eyes)) / ARROW_SPEED  # the ticks that the flight would take without drag
        dragged = stretch * (stretch - 1.0) / 200 * (1.0 + stretch / 150)
        fall, target = 5.0 * dragged, add(feet, scale(Vec(drift.x, 0.0, drift.z), stretch + dragged + late))
    return add(target, Vec(0.0, 1.1 + fall, 0.0))


@compiled_apart
def shoot_at(view: View, world: World, mind: Mind, seen: Sighting) -> Action:
    """Draw fully, and let go when the aim has settled."""
    eyes, other = eyes_of(view.body), guessed_position(seen, mind.style)
    yaw, pitch = aim_at(view, mind, mark_for(view, other, scale(load(seen.motion), mind.style.lead)), CAREFULLY)
    drawn, pressed = view.gear.use_ticks, flat_length(sub(other, eyes)) < CLOSE
    settled = math.sqrt(yaw * yaw + pitch * pitch) < 1.5 and in_view(view, world, other)
    lets_go = (drawn >= FULL_DRAW and settled) or drawn > 3 * FULL_DRAW or (pressed and drawn > 0)
    mind.gear.length = 0
    forward, left = safe_keys(view, world, view.body.yaw + yaw, Vec(0.0, 0.0, 0.0), False)
    return Action(forward, left, NO_CLICK if lets_go else USE, 0, 0, yaw, pitch, slot_with(view, world, BOW))


@compiled
def should_eat(view: View, world: World, mind: Mind, other: Vec) -> bool:
    distance, eating = (
        flat_length(sub(other, position_of(view.body))),
        view.gear.use_ticks > 0 and held_kind(view) == APPLE,
    )
    hurt = (
        view.gear.status.health + view.gear.status.absorption < mind.style.heal_below
        and view.gear.status.absorption == 0.0
    )
    return (
        slot_with(view, world, APPLE) >= 0
        and distance > (4.0 if eating else SAFE_TO_EAT)
        and hurt
        and view.body.on_ground
    )


@compiled
def eat(view: View, world: World) -> Action:
    forward, left = safe_keys(view, world, view.body.yaw * 1.0, Vec(0.0, 0.0, 0.0), False)
    return Action(forward, left, USE, 0, 0, 0.0, 0.0, slot_with(view, world, APPLE))


@compiled
def hunt(view: View, world: World, mind: Mind, seen: Sighting) -> Action:
    """Fight with whatever suits the distance, and find a way to the opponent when nothing does."""
    other = guessed_position(seen, mind.style)
    if should_eat(view, world, mind, other):
        return eat(view, world)
    if should_shoot(view, world, mind, other):
        return shoot_at(view, world, mind, seen)
    if is_at_hand(view, world, other, CLOSE):
        return fight(view, world, mind, seen)
    return travel_to(view, world, mind, ground_under(world, load(seen.position)), max(slot_with(view, world, SWORD), 0))


def random_armed_style(rng: np.random.Generator) -> Style:
    shoots, rods, heals = rng.random(3) < 0.5
    return random_melee_style(rng)._replace(
        bounds=rng.random() < 0.5,
        bow_from=rng.uniform(6.0, 25.0) * shoots,
        bow_to=rng.uniform(25.0, BOW_RANGE),
        rod_from=rng.uniform(3.0, 5.0),
        rod_to=rng.uniform(5.0, CLOSE) * rods,
        heal_below=rng.uniform(6.0, 16.0) * heals,
        glance=rng.uniform(0.0, 0.3),
        rush=rng.uniform(0.0, 80.0) * (rng.random() < 0.7),
        vault=int(rng.choice([0, 0, 3, 4])),
        vault_from=rng.uniform(10.0, 20.0),
        vault_at=rng.uniform(3.0, 5.0),
        hurdle=4 * (rng.random() < 0.15),
        lurks=rng.choice([0.01, 0.01, rng.uniform(3.0, 20.0)]) * (rng.random() < 0.2),
        defends=rng.random() < 0.3,
    )
