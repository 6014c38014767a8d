"""The rules of The Bridge: the first to jump four times into the other's hole wins."""

from typing import Annotated

from knockback.engine.angles import yaw_towards
from knockback.engine.body import box_at, position_of
from knockback.engine.chance import below, happens, uniform
from knockback.engine.collision import collides
from knockback.engine.duel import Conditions, Duel
from knockback.engine.geometry import Vec, add, flat_length, load, scale, sub
from knockback.engine.health import equip
from knockback.engine.kit import Kit
from knockback.engine.player import Player, teleport
from knockback.engine.world import World
from knockback.games.armed import ArmedTerms, score_armed
from knockback.games.arms import random_armed_style
from knockback.games.bridge.bots import STYLES, VERSION, play
from knockback.games.bridge.clutter import clutter_bridge, roof_spawns
from knockback.games.bridge.maps import NAMES, build_map
from knockback.games.bridge.state import GOALS_TO_WIN, TICKS, State, observe
from knockback.games.game import Game, knock_out, seeded_maps
from knockback.games.terrain import DROP, ground_under, level_at
from knockback.jit import Record, compiled, compiled_apart, f32

HOLE_RADIUS, HOLE_HEIGHT = 3.5, 1.5  # feet this near the middle of a hole's floor are in it
HEAD_START = 0.6  # at most, of the way from the centre to the other's spawn
KIT = Kit(
    hotbar=("iron_sword", "bow", "diamond_pickaxe", "blocks*64", "blocks*64", "golden_apple*8"),
    arrows=1,
    arrow_return=70,
    armour="leather",
    helmet=False,
    efficiency=2,
    block="stained_hardened_clay",
    goal_guard=12.0,
    fall_damage=False,
    apples_heal_fully=True,
)


class Run(Record):
    """One player's way to the other's hole, and what became of it in this tick."""

    distance: f32
    progress: f32
    setback: f32  # from being sent home alone
    scored: bool
    fell: bool  # into the void or its own hole
    died: bool


class Board(Record):
    scattered: bool
    lift: f32  # of the usual spawns
    runs: Annotated[list[Run], 2]


@compiled
def _to_hole(player: Player, world: World, side: int) -> Vec:
    return sub(load(world.site.goals[side]), position_of(player.body))


@compiled
def _is_in_hole(player: Player, world: World, side: int) -> bool:
    offset = _to_hole(player, world, side)
    return max(abs(offset.x), abs(offset.z)) < HOLE_RADIUS and -HOLE_HEIGHT < offset.y <= 0.01


@compiled
def judge(duel: Duel, world: World, conditions: Conditions) -> None:
    runs = duel.board.runs
    for seat in range(2):
        player, run = duel.seats[seat].player, runs[seat]
        distance = flat_length(_to_hole(player, world, 1 - player.side))
        run.progress, run.distance, run.setback = run.distance - distance, distance, 0.0
        run.scored, run.died = _is_in_hole(player, world, 1 - player.side), player.gear.health <= 0.0
        run.fell = not run.scored and (
            player.body.low.y < world.site.void_y or _is_in_hole(player, world, player.side + 0)
        )
        player.gear.score += run.scored
    if runs[0].scored or runs[1].scored:
        _start_round(duel, world, conditions)
    else:
        for seat in range(2):
            if runs[seat].fell or runs[seat].died:
                before = runs[seat].distance
                _send_home(duel, world, conditions, seat, False)
                runs[seat].setback = runs[seat].distance - before
    knock_out(duel, duel.seats[1].player.gear.score >= GOALS_TO_WIN, duel.seats[0].player.gear.score >= GOALS_TO_WIN)


@compiled_apart
def _start_round(duel: Duel, world: World, conditions: Conditions) -> None:
    ahead = (
        below(duel.chance, 2) if conditions.head_starts > 0.0 and happens(duel.chance, conditions.head_starts) else -1
    )
    for seat in range(2):
        _send_home(duel, world, conditions, seat, seat == ahead)


@compiled_apart
def _send_home(duel: Duel, world: World, conditions: Conditions, seat: int, head_start: bool) -> None:
    """A scattered spawn lies anywhere on the stretch from the centre towards the usual one."""
    player, centre = duel.seats[seat].player, load(world.site.centre)
    spawn = load(world.site.spawns[0].points[player.side])
    feet, yaw = add(spawn, Vec(0.0, duel.board.lift, 0.0)), round(yaw_towards(sub(centre, spawn))) * 1.0
    if duel.board.scattered or head_start:
        out = uniform(duel.chance, 0.0, -HEAD_START if head_start else conditions.spread)
        spot = ground_under(world, add(centre, scale(sub(spawn, centre), out)))
        feet = spot if level_at(world, spot) != DROP else feet
    while collides(world, box_at(feet)):  # someone has built there
        feet = add(feet, Vec(0.0, 1.0, 0.0))
    teleport(player, feet, yaw, 0.0)
    equip(player, world)
    duel.board.runs[seat].distance = flat_length(_to_hole(player, world, 1 - player.side))


@compiled
def start(duel: Duel, world: World, conditions: Conditions) -> None:
    duel.board.scattered = happens(duel.chance, conditions.scatter)
    if conditions.clutter > 0.0:
        if happens(duel.chance, conditions.clutter):
            clutter_bridge(world, duel.chance)
        if happens(duel.chance, conditions.clutter):
            duel.board.lift = roof_spawns(world, duel.chance)
    _start_round(duel, world, conditions)


class BridgeTerms(ArmedTerms):
    goal: f32
    goal_conceded: f32
    fall: f32  # into the void or one's own hole
    death: f32
    progress: f32  # blocks towards the other's hole; being sent home does not count
    lead: f32  # one's own progress less the other's, where being sent home counts unless it is for a goal


@compiled
def score(duel: Duel, world: World, seat: int, terms: BridgeTerms) -> None:
    score_armed(duel, world, seat, terms)
    run, other = duel.board.runs[seat], duel.board.runs[1 - seat]
    terms.goal, terms.goal_conceded, terms.progress = run.scored, other.scored, run.progress
    terms.lead = run.progress - run.setback - other.progress + other.setback
    terms.fall, terms.death = run.fell, run.died


GAME = Game(
    name="bridge",
    version=1,
    ticks=TICKS,
    maps=seeded_maps(NAMES, build_map),
    build_map=build_map,
    spawn_gap=52.0,
    goals=2,
    kit=KIT,
    judge=judge,
    start=start,
    board=Board,
    terms=BridgeTerms,
    score=score,
    state=State,
    observe=observe,
    bot=play,
    bots_version=VERSION,
    styles=STYLES,
    sparring_style=random_armed_style,
)
