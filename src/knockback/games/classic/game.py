"""The rules of Classic Duels: iron armour, a sword, a bow and a rod, and the first to die loses."""

from knockback.engine.angles import heading, in_frame, yaw_towards
from knockback.engine.body import place, position_of
from knockback.engine.chance import happens, uniform
from knockback.engine.duel import Conditions, Duel
from knockback.engine.geometry import add, flat_length, load, scale, sub
from knockback.engine.kit import Kit
from knockback.engine.link import TICKS_PER_SECOND
from knockback.engine.view import View
from knockback.engine.world import World
from knockback.games.armed import ArmedState, ArmedTerms, observe_armed, score_armed
from knockback.games.arms import random_armed_style
from knockback.games.classic.bots import STYLES, VERSION, play
from knockback.games.classic.maps import NAMES, build_map
from knockback.games.game import Game, knock_out, seeded_maps
from knockback.games.terrain import ground_under
from knockback.games.variety import maybe_shove
from knockback.jit import Record, compiled, f32

TICKS = 8 * 60 * TICKS_PER_SECOND
SIDE = 136  # blocks
KIT = Kit(hotbar=("iron_sword", "bow", "fishing_rod"), arrows=5, armour="iron", protection=2)


class Board(Record):
    distance: f32  # between the players
    closed_in: f32  # by how much that shrank in this tick


@compiled
def _is_out(duel: Duel, world: World, seat: int) -> bool:
    player = duel.seats[seat].player
    return player.gear.health <= 0.0 or player.body.low.y < world.site.void_y


@compiled
def _distance(duel: Duel) -> float:
    return flat_length(sub(position_of(duel.seats[0].player.body), position_of(duel.seats[1].player.body)))


@compiled
def judge(duel: Duel, world: World, conditions: Conditions) -> None:
    knock_out(duel, _is_out(duel, world, 0), _is_out(duel, world, 1))
    maybe_shove(duel, world, conditions)
    duel.board.closed_in, duel.board.distance = duel.board.distance - _distance(duel), _distance(duel)


@compiled
def start(duel: Duel, world: World, conditions: Conditions) -> None:
    """Inside barriers the spawns shrink with them. A scattered spawn lies anywhere between that and the centre."""
    centre, scattered = load(world.site.centre), happens(duel.chance, conditions.scatter)
    for index in range(2):
        body, client = duel.seats[index].player.body, duel.seats[index].client
        client.gear.border = conditions.barriers * SIDE / 2 if conditions.barriers < 1.0 else 0.0
        share = conditions.barriers * (uniform(duel.chance, 0.0, conditions.spread) if scattered else 1.0)
        if share < 1.0:
            out = sub(position_of(body), centre)
            place(body, ground_under(world, add(centre, scale(out, share))), yaw_towards(out) + 180.0, 0.0)
    duel.board.distance = _distance(duel)


class ClassicTerms(ArmedTerms):
    closing_in: f32  # blocks by which the players came nearer to each other


@compiled
def score(duel: Duel, world: World, seat: int, terms: ClassicTerms) -> None:
    score_armed(duel, world, seat, terms)
    terms.closing_in = duel.board.closed_in


class State(ArmedState):
    time: f32
    centre_ahead: f32
    centre_left: f32


@compiled
def observe(view: View, world: World, state: State) -> None:
    ahead = heading(view.body.yaw)
    observe_armed(view, world, ahead, state)
    centre = in_frame(sub(load(world.site.centre), position_of(view.body)), ahead)
    state.time, state.centre_ahead, state.centre_left = view.tick / TICKS, centre.z * (2 / SIDE), centre.x * (2 / SIDE)


GAME = Game(
    name="classic",
    version=1,
    ticks=TICKS,
    maps=seeded_maps(NAMES, build_map),
    build_map=build_map,
    spawn_gap=70.0,
    kit=KIT,
    judge=judge,
    start=start,
    board=Board,
    terms=ClassicTerms,
    score=score,
    state=State,
    observe=observe,
    bot=play,
    bots_version=VERSION,
    styles=STYLES,
    sparring_style=random_armed_style,
)
