"""Malmo's discrete movement commands. A command's code is three times its verb's number, plus 1, plus its sign."""

import math

import numpy as np

from knockback.engine.aiming import ATTACK_REACH, BLOCK_REACH, HIT_MARGIN, body_distance, trace_blocks
from knockback.engine.angles import direction_of
from knockback.engine.blocks import STATES, block
from knockback.engine.body import box_of, eyes_of, position_of, set_box, set_velocity
from knockback.engine.collision import slide
from knockback.engine.geometry import Box, Vec, add, floor, grown, length, overlaps, ray_enters, scale, shifted
from knockback.engine.knockback import Knockback, knock_back
from knockback.engine.mobs import is_monster
from knockback.engine.shapes import REPLACEABLE
from knockback.engine.view import HURT_TICKS
from knockback.engine.world import Cell, block_at, cell_of, corner_of, traits_at
from knockback.errors import UserError, require_known
from knockback.jit import compiled, compiled_apart
from knockback.missions.belongings import drop, held_damage, held_item, receive
from knockback.missions.events import touch_blocks
from knockback.missions.mission import VERBS
from knockback.missions.records import Play
from knockback.missions.structure import change_block

MOVE, STRAFE, JUMP_MOVE, JUMP, TURN, LOOK, ATTACK, USE, JUMP_USE = map(
    VERBS.index, ("move", "strafe", "jumpmove", "jump", "turn", "look", "attack", "use", "jumpuse")
)
COMPASS = ((0, 1), (-1, 0), (0, -1), (1, 0))  # x and z, for yaws of 0, 90, 180 and 270
_NAMED_WAYS = (2, 0, 3, 1)  # north, south, east and west
CREATIVE_REACH, LOOK_STEP, OFF_CENTRE = 5.0, 45.0, 0.01
KNOCKBACK = Knockback()
_DROPS = np.arange(STATES, dtype=np.int16)
for _broken, _dropped in {"stone": "cobblestone", "grass": "dirt", "glass": "air", "glowstone": "air"}.items():
    _DROPS[block(_broken)] = block(_dropped)


def code_of(command: str) -> int:
    """From text such as "move 1" or "attack"."""
    verb, _, argument = command.strip().partition(" ") if isinstance(command, str) else (command, "", "")
    require_known("command", verb, VERBS)
    try:
        return 3 * VERBS.index(verb) + 1 + int(np.sign(float(argument or 1)))
    except ValueError:
        raise UserError(f"The command {command!r} needs a number after its verb, as in 'move 1'.") from None


@compiled
def facing(yaw: float) -> int:
    """The nearest of the four ways of the compass."""
    return floor(yaw / 90 + 0.5) & 3


@compiled
def obey(play: Play, seat: int, code: int) -> bool:
    """Carry out a command, and return whether it was accepted."""
    verb, sign, body = code // 3, code % 3 - 1, play.episode.actors[seat].body
    if play.script.parts[seat].verbs >> verb & 1 == 0 or (verb <= STRAFE and sign == 0):
        return False
    if verb < JUMP:
        kind = verb % JUMP_MOVE
        way = facing(body.yaw) + kind & 3 if kind <= STRAFE else _NAMED_WAYS[kind - 2]
        step = sign if kind <= STRAFE else 1
        _step(play, seat, Vec(COMPASS[way][0] * step * 1.0, (verb >= JUMP_MOVE) * 1.0, COMPASS[way][1] * step * 1.0))
    elif verb == JUMP:
        _step(play, seat, Vec(0.0, 1.0, 0.0))
    elif verb == TURN:
        body.yaw = 90 * (facing(body.yaw) + sign & 3)
    elif verb == LOOK:
        body.pitch += LOOK_STEP * sign
    else:
        _click(play, seat, verb)
    return True


@compiled_apart
def _step(play: Play, seat: int, wanted: Vec) -> None:
    """A move that does not end in the middle of a cell is undone, though it touches what it bumped into."""
    actor, script = play.episode.actors[seat], play.script
    start = box_of(actor.body)
    end = slide(play.world, start, wanted, actor.body.on_ground).box
    set_box(actor.body, end)
    feet = position_of(actor.body)
    cell = cell_of(feet)
    inside = script.low.x <= cell.x <= script.high.x and script.low.z <= cell.z <= script.high.z
    if inside and max(abs(feet.x - cell.x - 0.5), abs(feet.z - cell.z - 0.5)) <= OFF_CENTRE:
        actor.travelled += math.hypot(end.low.x - start.low.x, end.low.z - start.low.z)
    else:
        touch_blocks(play, seat, end)
        set_box(actor.body, shifted(start, Vec(0.0, end.low.y - start.low.y, 0.0)))
    if wanted.y > 0.0:
        set_velocity(actor.body, Vec(0.0, 0.0, 0.0))
    actor.body.on_ground, actor.body.near_odd = False, True


@compiled
def mob_in_sights(play: Play, eyes: Vec, direction: Vec) -> tuple[int, float]:
    """The nearest mob on a ray, and how far off it is."""
    found, nearest, margin = -1, math.inf, Vec(HIT_MARGIN, HIT_MARGIN, HIT_MARGIN)
    for index in range(play.script.mob_count):
        mob = play.episode.mobs[index]
        distance = ray_enters(grown(box_of(mob.body), margin), eyes, direction) if mob.health > 0.0 else math.inf
        if distance < nearest:
            found, nearest = index, distance
    return found, nearest


@compiled_apart
def _click(play: Play, seat: int, verb: int) -> None:
    actor, other = play.episode.actors[seat], play.episode.actors[1 - seat]
    reach = CREATIVE_REACH if play.script.parts[seat].creative else BLOCK_REACH
    eyes, ray = eyes_of(actor.body), direction_of(actor.body.yaw, actor.body.pitch)
    if verb == JUMP_USE:
        ray = add(scale(ray, reach), Vec(0.0, 1.0, 0.0))
        ray, reach = scale(ray, 1 / length(ray)), length(ray)
    hit = trace_blocks(play.world, eyes, ray, reach)
    mob, to_mob = mob_in_sights(play, eyes, ray)
    to_other = body_distance(position_of(other.body), eyes, ray) if other.playing else math.inf
    if verb == ATTACK and to_mob <= ATTACK_REACH and to_mob < hit.distance:  # it passes through a friend
        _strike(play, seat, mob)
    elif hit.distance <= min(reach, to_mob, to_other):
        if verb == ATTACK:
            _break(play, seat, hit.cell)
        elif _place(play, seat, hit.beyond, verb == JUMP_USE) and verb == JUMP_USE:
            _step(play, seat, Vec(0.0, 1.0, 0.0))


@compiled
def _strike(play: Play, seat: int, index: int) -> None:
    actor, mob = play.episode.actors[seat], play.episode.mobs[index]
    if is_monster(mob) and mob.hurt == 0:
        damage = min(held_damage(actor), mob.health)
        mob.health, mob.hurt = mob.health - damage, HURT_TICKS
        actor.damage_dealt, actor.kills = actor.damage_dealt + damage, actor.kills + (mob.health <= 0.0)
        play.rewards[seat].damage_dealt += damage
        knock_back(mob.body, position_of(actor.body), KNOCKBACK, play.episode.chance)


@compiled
def _break(play: Play, seat: int, cell: Cell) -> None:
    item = _DROPS[block_at(play.world, cell)] + 0
    if change_block(play, cell, 0) and item != 0 and not receive(play, seat, item):
        drop(play, item, add(corner_of(cell), Vec(0.5, 0.5, 0.5)))


@compiled
def _place(play: Play, seat: int, cell: Cell, beneath_self: bool) -> bool:
    episode, item = play.episode, held_item(play.episode.actors[seat])
    space = Box(corner_of(cell), add(corner_of(cell), Vec(1.0, 1.0, 1.0)))
    free = 0 < item < STATES and traits_at(play.world, cell) & REPLACEABLE != 0
    for other in range(play.script.seats):
        if episode.actors[other].playing and not (beneath_self and other == seat):
            free &= not overlaps(space, box_of(episode.actors[other].body))
    for index in range(play.script.mob_count):
        free &= episode.mobs[index].health <= 0.0 or not overlaps(space, box_of(episode.mobs[index].body))
    placed = free and change_block(play, cell, item)
    episode.actors[seat].slots[0].quantity -= placed and not play.script.parts[seat].creative
    return placed
