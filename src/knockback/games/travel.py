"""How bots get somewhere: following a route, and digging or building where it says so."""

import math

from knockback.engine.action import ATTACK, NO_CLICK, USE, Action
from knockback.engine.aiming import BLOCK_REACH, BlockHit, aimed_at
from knockback.engine.angles import direction_of, from_frame, heading, in_frame, wrapped, yaw_towards
from knockback.engine.body import EYE_HEIGHT, eyes_of, position_of, velocity_of
from knockback.engine.building import centre_of, load_cell
from knockback.engine.gear import kind_in
from knockback.engine.geometry import Vec, add, dot, flat_length, load, scale, sub
from knockback.engine.items import BLOCKS
from knockback.engine.view import View
from knockback.engine.world import Cell, World, is_solid
from knockback.games.mind import CAREFULLY, Mind, aim_at, keys_towards, may_click
from knockback.games.search import DEPTH, Means, find_route
from knockback.games.terrain import DROP, feet_cell, level_at
from knockback.jit import compiled, compiled_apart

REPLAN_TICKS, LOOK_AHEAD = 25, 7.0
SLIDE = 2.2  # a walker who lets go of the keys slides this many times its velocity
SAFE_DROP = 3


@compiled
def slot_with(view: View, world: World, kind: int) -> int:
    """The first slot that holds an item of some kind, or -1."""
    for slot in range(world.site.gear.slots):
        if kind_in(view.gear.status.inventory, slot) == kind:
            return slot
    return -1


@compiled_apart
def can_walk(world: World, start: Vec, end: Vec) -> bool:
    """Whether the straight way is free of walls and drops, with no step of more than a block."""
    way = sub(end, start)
    steps = int(flat_length(way) / 0.6) + 1
    side = scale(Vec(way.z, 0.0, -way.x), 0.3 / max(flat_length(way), 1e-6))
    point, stride = start, Vec(way.x / steps, 0.0, way.z / steps)
    for _ in range(steps):
        point = add(point, stride)
        level = level_at(world, point)
        if not -1 <= level <= 1 or max(level_at(world, add(point, side)), level_at(world, sub(point, side))) > max(
            level, 0
        ):
            return False
        point = Vec(point.x, point.y + level, point.z)
    return abs(point.y - end.y) < 0.99


@compiled
def _standing_at(cell: Cell) -> Vec:
    return Vec(cell.x + 0.5, cell.y * 1.0, cell.z + 0.5)


@compiled_apart
def travel_to(view: View, world: World, mind: Mind, goal: Vec, slot: int) -> Action:
    """One tick of the way to a goal. `slot` is what the bot holds when it needs no tool."""
    body, route, feet = view.body, mind.gear, position_of(view.body)
    here, footed = feet_cell(feet), body.on_ground or body.floating
    blocks, tool = slot_with(view, world, BLOCKS), slot_with(view, world, world.site.gear.tool + 0)
    route.age = min(route.age + 1, REPLAN_TICKS)
    while route.next < route.length and _has_reached(world, feet, load_cell(route.cells[route.next]), footed):
        route.next += 1
    strayed = route.next >= route.length or _is_lost(feet, _standing_at(load_cell(route.cells[route.next])))
    if footed and (route.age >= REPLAN_TICKS or (strayed and route.age > 2)):
        means = Means(SAFE_DROP if world.site.gear.fall_damage else DEPTH, tool >= 0, blocks >= 0)
        find_route(world, _foothold(world, feet), feet.y, feet_cell(goal), means, route)
        strayed = False
    if strayed or route.next >= route.length:
        return walk_to(view, world, mind, goal, slot)

    for _ in range(3):  # cut corners wherever the straight way is plain walking
        further = _standing_at(load_cell(route.cells[min(route.next + 1, route.length - 1)]))
        if not footed or route.next + 1 >= route.length or flat_length(sub(further, feet)) > LOOK_AHEAD:
            break
        if not can_walk(world, Vec(feet.x, here.y * 1.0, feet.z), further):
            break
        route.next += 1
    cell, before = load_cell(route.cells[route.next]), load_cell(route.cells[max(route.next - 1, 0)])
    level = max(cell.y, before.y)
    for height in (level + 1, level):
        if tool >= 0 and is_solid(world, Cell(cell.x, height, cell.z)):
            return _dig(view, world, mind, Cell(cell.x, height, cell.z), tool)
    if blocks >= 0 and not is_solid(world, Cell(cell.x, cell.y - 1, cell.z)):
        return build_floor(view, world, mind, before, cell, blocks)
    return walk_to(view, world, mind, _standing_at(cell), slot)


@compiled
def _has_reached(world: World, feet: Vec, cell: Cell, footed: bool) -> bool:
    offset = sub(_standing_at(cell), feet)
    level = -0.6 < offset.y < 0.99 or (not footed and -1.5 < offset.y <= 0.0)
    return flat_length(offset) < 0.6 and level and is_solid(world, Cell(cell.x, cell.y - 1, cell.z))


@compiled
def _is_lost(feet: Vec, waypoint: Vec) -> bool:
    return flat_length(sub(waypoint, feet)) > LOOK_AHEAD + 2.0 or waypoint.y > feet.y + 2.5


@compiled
def _foothold(world: World, feet: Vec) -> Cell:
    """The cell that a player stands in or, if it hangs over an edge, the one that holds it up."""
    for x, z in ((0.0, 0.0), (-0.3, -0.3), (-0.3, 0.3), (0.3, -0.3), (0.3, 0.3)):
        if level_at(world, add(feet, Vec(x, 0.0, z))) == 0:
            return feet_cell(add(feet, Vec(x, 0.0, z)))
    return feet_cell(feet)


@compiled_apart
def walk_to(view: View, world: World, mind: Mind, waypoint: Vec, slot: int) -> Action:
    body, feet = view.body, position_of(view.body)
    way = sub(waypoint, feet)
    distance = flat_length(way)
    yaw, pitch = aim_at(view, mind, Vec(waypoint.x, feet.y + EYE_HEIGHT - 0.1 * distance, waypoint.z), CAREFULLY)
    if distance < 1.0:  # too near to turn for, so the keys alone steer
        yaw, pitch = 0.0, 0.0
    forward, left = safe_keys(
        view, world, body.yaw + yaw, sub(way, scale(velocity_of(body), SLIDE * (way.y < -1.5))), way.y < -0.6
    )
    step_ahead = level_at(world, add(feet, scale(way, min(1.1, distance) / max(distance, 1e-6)))) == 1
    aligned = (
        abs(wrapped(yaw_towards(way) - body.yaw - yaw)) < 3.0
        and abs(in_frame(velocity_of(body), heading(body.yaw)).x) < 0.02
    )
    bounds = mind.style.bounds and body.sprinting and aligned and distance > 5.0
    jump = bounds or body.floating or (forward != 0 and (step_ahead or body.hit_wall))
    return Action(forward, left, NO_CLICK, int(mind.style.sprint and distance > 1.5), int(jump), yaw, pitch, slot)


@compiled_apart
def safe_keys(view: View, world: World, yaw: float, way: Vec, may_fall: bool) -> tuple[int, int]:
    """The keys that go most nearly a given way without leading over a drop."""
    ahead, body = heading(yaw), view.body
    wanted = in_frame(way, ahead)
    forward, left = keys_towards(wanted)
    coast = add(position_of(body), scale(Vec(body.velocity.x, 0.0, body.velocity.z), SLIDE if body.on_ground else 5.0))
    if may_fall or level_at(world, _pushed(coast, ahead, forward, left)) > DROP:
        return forward, left
    best = -math.inf
    for option in range(9):
        f, s = option // 3 - 1, option % 3 - 1
        worth = (f * wanted.z + s * wanted.x) / max(math.sqrt(f * f + s * s) * flat_length(wanted), 1e-6)
        worth += 10.0 * (level_at(world, _pushed(coast, ahead, f, s)) > DROP)
        worth += 5.0 * (level_at(world, _pushed(coast, scale(ahead, 2.5), f, s)) > DROP)
        worth -= dot(_pushed(Vec(0.0, 0.0, 0.0), ahead, f, s), velocity_of(body)) * 20.0 * (worth < 2.0)  # else brake
        if worth > best:
            best, forward, left = worth, f, s
    return forward, left


@compiled
def _pushed(point: Vec, ahead: Vec, forward: int, left: int) -> Vec:
    return add(point, scale(from_frame(forward, left, ahead), 0.3))


@compiled_apart
def block_in_sight(view: View, world: World, pitch_change: float) -> BlockHit:
    """The block that a click would meet now. The game outlines it for the player."""
    direction = direction_of(view.body.yaw, min(view.body.pitch + pitch_change, 90.0))
    return aimed_at(world, eyes_of(view.body), direction, load(view.other.position)).block


@compiled
def _dig(view: View, world: World, mind: Mind, cell: Cell, tool: int) -> Action:
    yaw, pitch = aim_at(view, mind, centre_of(cell), CAREFULLY)
    way, hit = sub(centre_of(cell), position_of(view.body)), block_in_sight(view, world, pitch)
    forward, left = safe_keys(view, world, view.body.yaw + yaw, scale(way, 1.0 * (flat_length(way) > 1.2)), False)
    on_it = hit.distance <= BLOCK_REACH and hit.cell == cell and view.miss_cooldown == 0
    digs = on_it and (view.gear.last_click == ATTACK or may_click(mind, True))
    return Action(forward, left, ATTACK if digs else NO_CLICK, 0, 0, yaw, pitch, tool)


@compiled
def build_floor(view: View, world: World, mind: Mind, here: Cell, there: Cell, blocks: int) -> Action:
    """Put a floor under the next cell: by jumping and building beneath, or by leaning backwards over the edge."""
    body, feet, floor = view.body, position_of(view.body), Cell(there.x, there.y - 1, there.z)
    out = Vec(1.0 * (there.x - here.x), 0.0, 1.0 * (there.z - here.z))
    stance = add(_standing_at(here), scale(out, 0.67))
    way = sub(stance, add(feet, scale(velocity_of(body), SLIDE)))
    lean = max(dot(sub(feet, _standing_at(here)), out) - 0.5, 0.05)
    sight = (
        Vec(-out.x * lean, -0.5 - EYE_HEIGHT, -out.z * lean)
        if there.y == here.y
        else add(scale(heading(body.yaw), 0.02), Vec(0.0, -1.0, 0.0))
    )
    eyes = add(eyes_of(body), Vec(body.velocity.x, 0.0, body.velocity.z))
    yaw, pitch = aim_at(view, mind, add(eyes, sight), CAREFULLY / 2)
    forward, left = (
        keys_towards(in_frame(way, heading(body.yaw + yaw))) if flat_length(way) > 0.115 and abs(yaw) < 8.0 else (0, 0)
    )
    hit = block_in_sight(view, world, pitch)
    ready = hit.distance <= BLOCK_REACH and hit.beyond == floor and feet.y >= there.y and view.gear.last_click != USE
    jump = there.y > here.y and flat_length(way) < 0.25 and body.pitch > 70.0
    return Action(forward, left, USE if may_click(mind, ready) else NO_CLICK, 0, int(jump), yaw, pitch, blocks)
