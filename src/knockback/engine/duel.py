"""Two clients, the server and the delay lines between them, wired into one game."""

from enum import IntEnum
from typing import Annotated, Any

from knockback.engine.action import Action
from knockback.engine.angles import yaw_towards
from knockback.engine.body import place, position_of, velocity_of
from knockback.engine.chance import Stream, below, happens, next_word, uniform
from knockback.engine.client import apply_update, handle_keys, handle_mouse
from knockback.engine.gear import armed
from knockback.engine.geometry import Vec, load, store, sub
from knockback.engine.hand import lay_edits, lift_edits
from knockback.engine.health import equip, withhold
from knockback.engine.knockback import Knockback, stretched
from knockback.engine.life import clear_deeds, describe, write_status
from knockback.engine.link import TICK_MS, USUAL_PING, Link, delay, next_report_at, slot_of, update_is_due
from knockback.engine.missiles import fly_missiles
from knockback.engine.movement import GRAVITY, VERTICAL_DRAG, move
from knockback.engine.player import Player, note_pose
from knockback.engine.server import clear_news, finish_tick, handle_report, write_update
from knockback.engine.view import View, show_at
from knockback.engine.world import Edits, World
from knockback.jit import Array, Record, compiled, compiled_apart, f32, i8, i32, u16, u32, u64


class Outcome(IntEnum):
    FIRST_WON = 0  # a win is its winner's seat
    SECOND_WON = 1
    DRAW = 2
    CUT_OFF = 3  # stopped by a limit that is no part of the rules
    PLAYING = 4


class Conditions(Record):
    """What all games of a batch are played under. A change to a spawn or ping counts from each game's next start."""

    seed: u64
    knockback: Knockback
    knockback_spread: f32  # each game scales the level strengths, and the upward ones, by up to this share either way
    withheld: Annotated[list[u16], 2]  # a bit for each slot of the hotbar that a seat must do without
    least_ping: Annotated[list[f32], 2]  # a seat's round trip in milliseconds is drawn between these
    most_ping: Annotated[list[f32], 2]
    alternate: bool  # in odd games the seats swap their pings and what is withheld
    blinkered: bool
    client_only: bool  # the server is elsewhere: the caller takes the reports from the rings and puts the updates in
    jitter: f32
    usual: f32  # the share of games at the usual ping, with no jitter and no spread of knockback
    cut_ticks: i32
    first_map: i32
    maps_open: i32  # games start on one of so many maps, counted from `first_map`
    scatter: f32  # the share of games that start from the game's random spawns
    spread: f32  # how far out those may lie, from 0 for the centre to 1 for the usual spawns
    barriers: f32  # how much of the map is open, where a game has barriers
    shoves: f32  # the chance each tick that a player near the other is displaced and turned
    head_starts: f32  # the share of rounds in which one player starts past halfway, in a race
    clutter: f32  # the share of games that start with obstacles, where a game has any


class Seat(Record):
    client: View
    player: Player
    link: Link


class Duel(Record):
    chance: Stream
    tick: i32
    map: i32
    episode: u32
    outcome: i8
    farther: f32  # the share by which this game's knockback is stronger than the conditions', along the ground
    higher: f32
    edits: Edits
    seats: Annotated[list[Seat], 2]
    board: Any  # whatever else the game's rules keep track of


@compiled
def take_seats(duel: Duel, world: World, conditions: Conditions, odd: bool) -> None:
    """Connect both players, and stand them face to face on one of the map's pairs of spawns."""
    pair, side = world.site.spawns[below(duel.chance, world.site.spawn_count)], below(duel.chance, 2)
    varied = not (conditions.usual > 0.0 and happens(duel.chance, conditions.usual))
    if varied and conditions.knockback_spread > 0.0:
        duel.farther = uniform(duel.chance, -1.0, 1.0) * conditions.knockback_spread
        duel.higher = uniform(duel.chance, -1.0, 1.0) * conditions.knockback_spread
    for index in range(2):
        seat = duel.seats[index]
        line = index ^ int(odd and conditions.alternate)
        ping = uniform(duel.chance, conditions.least_ping[line], conditions.most_ping[line])
        seat.client.ping = ping if varied else USUAL_PING
        seat.link.latency, seat.link.jitter = seat.client.ping / 2 / TICK_MS, varied * conditions.jitter / TICK_MS
        seat.link.phase = uniform(duel.chance, 0.01, 0.99)
        feet, opposite = load(pair.points[index ^ side]), load(pair.points[index ^ side ^ 1])
        place(seat.player.body, feet, round(yaw_towards(sub(opposite, feet))), 0.0)
        seat.player.side = seat.client.side = index ^ side
        seat.client.blinkered = conditions.blinkered
        withhold(seat.player, conditions.withheld[line])
        equip(seat.player, world)


@compiled
def begin(duel: Duel, world: World) -> None:
    """Bring both clients up to date with the server, as the countdown before a real duel does."""
    scenery = u32(next_word(duel.chance))
    for index in range(2):
        player, view, opposite = duel.seats[index].player, duel.seats[index].client, duel.seats[1 - index].client
        _settle(player, world)
        note_pose(player)
        view.body = player.body
        store(view.sent_position, position_of(player.body))
        view.zoom, view.scenery = 1.0, scenery
        view.skin = opposite.other.skin = u32(next_word(duel.chance))
        show_at(opposite.other, player.told)
        _brief(view, player, duel.seats[1 - index].player)
    duel.outcome = Outcome.PLAYING.value


@armed()
def _brief(view: View, player: Player, other: Player) -> None:
    describe(player, other, view.gear.status)


@compiled_apart
def _settle(player: Player, world: World) -> None:
    move(player.body, world, Vec(0.0, -GRAVITY, 0.0))
    player.body.velocity.y = (velocity_of(player.body).y - GRAVITY) * VERTICAL_DRAG


@compiled
def client_looks(duel: Duel, index: int, world: World, ring: Array, action: Action) -> None:
    view, link = duel.seats[index].client, duel.seats[index].link
    while update_is_due(link, ring, duel.tick):
        apply_update(view, slot_of(ring, link.updates_read).update)
        link.updates_read += 1
    lay_edits(view, world)
    handle_mouse(view, world, action, slot_of(ring, duel.tick).report)
    lift_edits(view, world)


@compiled
def client_moves(duel: Duel, index: int, world: World, ring: Array, action: Action) -> None:
    view, link, report = duel.seats[index].client, duel.seats[index].link, slot_of(ring, duel.tick).report
    lay_edits(view, world)
    handle_keys(view, world, action, report)
    lift_edits(view, world)
    report.arrival = duel.tick + link.phase + delay(link, duel.chance)


@compiled
def run_server(duel: Duel, world: World, rings: Array, conditions: Conditions) -> None:
    """Handle the reports that have arrived, in the order of their arrival, and then move the missiles."""
    strength = stretched(conditions.knockback, duel.farther, duel.higher)
    for seat in range(2):
        clear_news(duel.seats[seat].player.news)
        clear_deeds(duel.seats[seat].player)
    while True:
        first = next_report_at(duel.seats[0].link, rings[0], duel.tick)
        second = next_report_at(duel.seats[1].link, rings[1], duel.tick)
        if min(first, second) > duel.tick + 1:
            break
        index = u64(second < first)
        sender, other = duel.seats[index], duel.seats[index ^ u64(1)]
        report = slot_of(rings[index], sender.link.reports_read).report
        handle_report(sender.player, other.player, world, report, strength, duel.chance)
        sender.link.reports_read += 1
    for seat in range(2):
        fly_missiles(duel.seats[seat].player, duel.seats[1 - seat].player, world, strength, duel.chance)


@compiled
def broadcast(duel: Duel, rings: Array) -> None:
    """End the server's tick by telling each client what has happened."""
    for index in range(2):
        finish_tick(duel.seats[index].player, duel.tick)
    for index in range(2):
        update = slot_of(rings[index], duel.tick).update
        player, other = duel.seats[index].player, duel.seats[1 - index].player
        write_update(player, other, update)
        write_status(player, other, duel.seats[index].link.reports_read, update)
        update.arrival = duel.tick + 1 + delay(duel.seats[index].link, duel.chance)
    duel.tick += 1
