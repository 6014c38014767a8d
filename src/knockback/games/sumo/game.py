"""Sumo's rules. Fists knock back but do no damage, and the first to fall loses."""

import math

from knockback.engine.angles import heading, in_frame, yaw_towards
from knockback.engine.body import place, position_of
from knockback.engine.chance import gaussian, happens, uniform
from knockback.engine.duel import Conditions, Duel
from knockback.engine.geometry import Vec, add, flat_length, load, scale, sub
from knockback.engine.link import TICKS_PER_SECOND
from knockback.engine.view import View, offset_to_other
from knockback.engine.world import World
from knockback.games.game import Game, knock_out
from knockback.games.melee import random_melee_style
from knockback.games.state import NEAR, DuelState, observe_duel
from knockback.games.sumo.bots import STYLES, VERSION, play
from knockback.games.sumo.maps import MAPS, build_map
from knockback.games.sumo.platform import Platform, clearance_at, survey_platform
from knockback.games.variety import maybe_shove
from knockback.jit import compiled, f32

TICKS = 2 * 60 * TICKS_PER_SECOND
THROW = 3.0  # blocks; about how far a hit carries a player


@compiled
def judge(duel: Duel, world: World, conditions: Conditions) -> None:
    first, second = duel.seats[0].player.body, duel.seats[1].player.body
    knock_out(duel, first.low.y < world.site.void_y, second.low.y < world.site.void_y)
    maybe_shove(duel, world, conditions)


@compiled
def start(duel: Duel, world: World, conditions: Conditions) -> None:
    """A scattered start puts each player anywhere on the platform, looking roughly at the centre."""
    platform = world.site.chart
    if happens(duel.chance, conditions.scatter):
        for index in range(2):
            out = max(platform.radius - 0.5, 0.0) * conditions.spread * math.sqrt(uniform(duel.chance, 0.0, 1.0))
            offset = scale(heading(uniform(duel.chance, 0.0, 360.0)), out)
            yaw = yaw_towards(offset) + 180.0 + 45.0 * gaussian(duel.chance)
            if clearance_at(world, add(load(platform.centre), offset)) > 0.0:
                place(duel.seats[index].player.body, add(load(platform.centre), offset), yaw, 0.0)


class State(DuelState):
    time: f32
    height: f32
    centre_ahead: f32
    centre_left: f32
    edge: f32
    other_hit_edge: f32
    other_edge: f32
    other_edge_if_hit: f32


@compiled
def observe(view: View, world: World, state: State) -> None:
    feet, other, ahead = position_of(view.body), load(view.other.position), heading(view.body.yaw)
    observe_duel(view, world, ahead, state)
    centre = in_frame(sub(load(world.site.chart.centre), feet), ahead)
    state.time, state.height = view.tick * (1 / TICKS), -centre.y * 0.5
    state.centre_ahead, state.centre_left = centre.z * (1 / NEAR), centre.x * (1 / NEAR)
    state.edge = _edge(world, feet)
    offset = offset_to_other(view)
    throw = scale(offset, THROW / max(flat_length(offset), 1e-6))
    state.other_hit_edge = _edge(world, sub(feet, throw))
    state.other_edge, state.other_edge_if_hit = _edge(world, other), _edge(world, add(other, throw))


@compiled
def _edge(world: World, point: Vec) -> float:
    return clearance_at(world, point) * (1 / THROW)


GAME = Game(
    name="sumo",
    version=1,
    ticks=TICKS,
    maps=MAPS,
    build_map=build_map,
    judge=judge,
    start=start,
    chart=Platform,
    survey=survey_platform,
    state=State,
    observe=observe,
    bot=play,
    bots_version=VERSION,
    styles=STYLES,
    sparring_style=random_melee_style,
)
