"""An episode's start and its steps. In a step the agent whose turn it is acts, and then some ticks pass."""

import math

from knockback.engine.body import Body, box_of, place, position_of
from knockback.engine.geometry import Vec, grown, length, load, sub
from knockback.engine.health import fall_damage
from knockback.engine.mobs import MOB_DAMAGE, Mob, drift, follow_path, hunt, is_monster, nudge, spawn, wander
from knockback.engine.shapes import LAVA
from knockback.engine.surroundings import touches
from knockback.engine.view import HURT_TICKS
from knockback.engine.world import World
from knockback.jit import Array, compiled, compiled_apart, f32
from knockback.missions.belongings import let_fall, pick_up
from knockback.missions.commands import obey
from knockback.missions.events import (
    ANYONE,
    ANYTHING,
    COMMAND,
    DEATH,
    QUOTA,
    TIME,
    happen,
    has_quit,
    judge_catch,
    settle,
    touch_blocks,
)
from knockback.missions.records import MAX_DROPS, SEATS, Play

SETTLING_TICKS, VOID_Y, SIGHT = 100, -64.0, 16.0


@compiled
def begin(play: Play) -> None:
    """Let everything land. Until now, a body's low corner has held where the mission puts its feet."""
    episode = play.episode
    for seat in range(play.script.seats):
        body = episode.actors[seat].body
        place(body, load(body.low), body.yaw, body.pitch)
        _land(body, play.world)
    for index in range(play.script.mob_count):
        mob = episode.mobs[index]
        spawn(mob, load(mob.body.low), mob.body.yaw)
        _land(mob.body, play.world)
    for index in range(MAX_DROPS):
        if episode.drops[index].item != 0:
            let_fall(episode.drops[index], play.world)


@compiled
def _land(body: Body, world: World) -> None:
    for _ in range(SETTLING_TICKS):
        if not body.on_ground:
            drift(body, world, f32(0))


@compiled
def is_on_turn(play: Play, seat: int) -> bool:
    waits = play.script.parts[seat].takes_turns and play.episode.turn != seat
    return play.episode.actors[seat].playing and not waits


@compiled
def step(play: Play, commands: Array, accepted: Array) -> None:
    """`commands` and `accepted` have a value for each seat."""
    episode, passed = play.episode, False
    for seat in range(play.script.seats):
        if is_on_turn(play, seat) and obey(play, seat + 0, commands[seat] + 0):
            accepted[seat], passed = True, passed or play.script.parts[seat].takes_turns
            episode.actors[seat].commands += 1
            happen(play, COMMAND, seat, ANYTHING, 1)
            happen(play, QUOTA, seat, ANYTHING, episode.actors[seat].commands)
    for _ in range(play.ticks):
        if not episode.over:
            _tick(play)
    other = 1 - episode.turn
    if (passed or not episode.actors[episode.turn].playing) and play.script.parts[other].takes_turns:
        episode.turn = other if episode.actors[other].playing else episode.turn
    episode.steps += 1


@compiled
def _tick(play: Play) -> None:
    episode = play.episode
    episode.tick += 1
    for seat in range(play.script.seats):
        if episode.actors[seat].playing:
            touch_blocks(play, seat + 0, box_of(episode.actors[seat].body))
            pick_up(play, seat)
            _live(play, seat + 0)
    for index in range(play.script.mob_count):
        if episode.mobs[index].health > 0.0:
            judge_catch(play, episode.mobs[index])
            if not play.still:
                _animate(play, episode.mobs[index])
    happen(play, TIME, ANYONE, ANYTHING, episode.tick)
    if episode.endings != 0:
        _let_go(play)


@compiled
def _let_go(play: Play) -> None:
    episode = play.episode
    for seat in range(SEATS):
        episode.actors[seat].playing &= not (play.script.ends_together or has_quit(play, seat))
    episode.over = not (episode.actors[0].playing or episode.actors[1].playing)
    for seat in range(SEATS):
        if not episode.actors[seat].playing:
            episode.due[seat], episode.held[seat] = episode.held[seat], 0.0
    settle(play, TIME)


@compiled
def _is_doomed(body: Body, world: World) -> bool:
    return body.low.y < VOID_Y or (body.near_odd and touches(world, grown(box_of(body), Vec(-0.1, 0.0, -0.1)), LAVA))


@compiled
def _live(play: Play, seat: int) -> None:
    actor = play.episode.actors[seat]
    height, actor.hurt = actor.body.low.y, max(actor.hurt - 1, 0)
    drift(actor.body, play.world, f32(0))
    actor.fallen = 0.0 if actor.body.floating else actor.fallen + max(height - actor.body.low.y, 0.0)
    if actor.body.on_ground:
        _wound(play, seat, fall_damage(actor.fallen - 1e-4))
        actor.fallen = 0.0
    if _is_doomed(actor.body, play.world):
        _wound(play, seat, math.inf)


@compiled_apart
def _wound(play: Play, seat: int, damage: float) -> None:
    actor = play.episode.actors[seat]
    if damage > 0.0 and actor.health > 0.0 and (not play.script.parts[seat].creative or actor.body.low.y < VOID_Y):
        actor.damage_taken += min(damage, actor.health)
        actor.health, actor.hurt = max(actor.health - damage, 0.0), HURT_TICKS
        if actor.health <= 0.0:
            happen(play, DEATH, seat, ANYTHING, 1)


@compiled
def _animate(play: Play, mob: Mob) -> None:
    prey, trails = _nearest_prey(play, mob) if is_monster(mob) else -1, play.world.scratch.trails
    if prey < 0:
        wander(mob, play.world, trails, play.episode.chance)
    elif hunt(mob, play.world, trails, position_of(play.episode.actors[prey].body)):
        _wound(play, prey, MOB_DAMAGE[mob.species] * (25 - play.script.parts[prey].armour_points) / 25)
    for seat in range(play.script.seats * (mob.waypoints == 0)):
        nudge(mob, play.episode.actors[seat].body)
    follow_path(mob, play.world)
    mob.health = 0.0 if _is_doomed(mob.body, play.world) else mob.health


@compiled
def _nearest_prey(play: Play, mob: Mob) -> int:
    prey, nearest = -1, SIGHT
    for seat in range(play.script.seats):
        actor = play.episode.actors[seat]
        distance = length(sub(position_of(actor.body), position_of(mob.body)))
        if actor.playing and not play.script.parts[seat].creative and distance < nearest:
            prey, nearest = seat + 0, distance
    return prey
