"""The rules of The Bridge: the first to jump four times into the other's hole wins."""

from typing import Annotated

from knockback.engine.angles import heading, in_frame, yaw_towards
from knockback.engine.body import box_at, position_of
from knockback.engine.chance import happens, uniform
from knockback.engine.collision import collides
from knockback.engine.duel import Conditions, Duel
from knockback.engine.geometry import Vec, add, clamp, flat_length, load, scale, sub
from knockback.engine.health import equip
from knockback.engine.kit import Kit
from knockback.engine.link import TICKS_PER_SECOND
from knockback.engine.player import Player, teleport
from knockback.engine.view import View
from knockback.engine.world import World
from knockback.games.armed import FAR, ArmedState, ArmedTerms, observe_armed, score_armed
from knockback.games.arms import random_armed_style
from knockback.games.bridge.bots import STYLES, VERSION, play
from knockback.games.bridge.maps import NAMES, build_map
from knockback.games.game import Game, knock_out, seeded_maps
from knockback.games.terrain import ground_under
from knockback.jit import Record, compiled, compiled_apart, f32

TICKS = 15 * 60 * TICKS_PER_SECOND
GOALS_TO_WIN = 4
HOLE_RADIUS, HOLE_HEIGHT = 3.5, 1.5  # feet this near the middle of a hole's floor are in it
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
    scored: bool
    fell: bool  # into the void or its own hole
    died: bool


class Board(Record):
    scattered: bool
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
        run.progress, run.distance = run.distance - distance, distance
        run.scored, run.died = _is_in_hole(player, world, 1 - player.side), player.gear.health <= 0.0
        run.fell = not run.scored and (
            player.body.low.y < world.site.void_y or _is_in_hole(player, world, player.side + 0)
        )
        player.gear.score += run.scored
    for seat in range(2):
        if runs[0].scored or runs[1].scored or runs[seat].fell or runs[seat].died:
            _send_home(duel, world, conditions, seat)
    knock_out(duel, duel.seats[1].player.gear.score >= GOALS_TO_WIN, duel.seats[0].player.gear.score >= GOALS_TO_WIN)


@compiled_apart
def _send_home(duel: Duel, world: World, conditions: Conditions, seat: int) -> None:
    """A scattered spawn lies anywhere on the stretch from the centre towards the usual one."""
    player, centre = duel.seats[seat].player, load(world.site.centre)
    feet = load(world.site.spawns[0].points[player.side])
    yaw = round(yaw_towards(sub(centre, feet))) * 1.0
    if duel.board.scattered:
        feet = ground_under(world, add(centre, scale(sub(feet, centre), uniform(duel.chance, 0.0, conditions.spread))))
    while collides(world, box_at(feet)):  # someone has built there
        feet = add(feet, Vec(0.0, 1.0, 0.0))
    teleport(player, feet, yaw, 0.0)
    equip(player, world)
    duel.board.runs[seat].distance = flat_length(_to_hole(player, world, 1 - player.side))


@compiled
def start(duel: Duel, world: World, conditions: Conditions) -> None:
    duel.board.scattered = happens(duel.chance, conditions.scatter)
    for seat in range(2):
        _send_home(duel, world, conditions, seat)


class BridgeTerms(ArmedTerms):
    goal: f32
    goal_conceded: f32
    fall: f32  # into the void or one's own hole
    death: f32
    progress: f32  # blocks towards the other's hole; being sent home does not count


@compiled
def score(duel: Duel, world: World, seat: int, terms: BridgeTerms) -> None:
    score_armed(duel, world, seat, terms)
    run = duel.board.runs[seat]
    terms.goal, terms.goal_conceded, terms.progress = run.scored, duel.board.runs[1 - seat].scored, run.progress
    terms.fall, terms.death = run.fell, run.died


class State(ArmedState):
    time: f32
    score: f32
    score_against: f32
    goal_ahead: f32
    goal_left: f32
    goal_distance: f32
    goal_near: f32
    goal_up: f32
    course_ahead: f32
    course_left: f32
    off_course: f32
    off_course_near: f32
    drift: f32
    other_goal_distance: f32


@compiled
def observe(view: View, world: World, state: State) -> None:
    """The course is the straight line from one's own hole to the other's, along which the bridge runs."""
    ahead, feet, status = heading(view.body.yaw), position_of(view.body), view.gear.status
    observe_armed(view, world, ahead, state)
    state.time, state.score, state.score_against = (
        view.tick / TICKS,
        status.score / GOALS_TO_WIN,
        status.other_score / GOALS_TO_WIN,
    )
    home, goal = load(world.site.goals[view.side]), load(world.site.goals[1 - view.side])
    way = in_frame(sub(goal, feet), ahead)
    distance = max(flat_length(way), 1e-6)
    state.goal_ahead, state.goal_left, state.goal_up = way.z / distance, way.x / distance, clamp(way.y / 8, -3.0, 3.0)
    state.goal_distance, state.goal_near = distance / FAR, min(distance / 6, 2.0)
    course = scale(sub(goal, home), 1.0 / max(flat_length(sub(goal, home)), 1e-6))
    seen, aside = in_frame(course, ahead), in_frame(sub(feet, home), course).x
    state.course_ahead, state.course_left = seen.z, clamp(4.0 * seen.x, -2.0, 2.0)
    state.off_course, state.off_course_near = clamp(aside / 8, -3.0, 3.0), clamp(2.0 * aside, -2.0, 2.0)
    state.drift = 8.0 * in_frame(load(view.body.velocity), course).x
    state.other_goal_distance = flat_length(sub(home, load(view.other.position))) / FAR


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
