"""Starting and advancing one game of a batch. The CPU and CUDA drivers only loop over these."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from knockback.engine.action import Action
from knockback.engine.chance import below, mix
from knockback.engine.duel import Outcome, begin, broadcast, client_looks, client_moves, run_server, take_seats
from knockback.engine.geometry import flat_length
from knockback.engine.hand import lay_edits, lift_edits
from knockback.engine.view import View, offset_to_other
from knockback.engine.world import World, restore_blocks
from knockback.games.game import Game
from knockback.games.mind import ADVISED, IDLE, OUTSIDE, RANDOM, Mind, clear_mind, idle_action, notice, random_action
from knockback.jit import Array, compiled, compiled_apart, compiled_loosely, f32, f64, pasted, u64
from knockback.maps.atlas import Atlas

FORWARD, LEFT, CLICK, SPRINT, JUMP, YAW, PITCH, SLOT = range(len(Action._fields))


class Tables(NamedTuple):
    """The lasting state of a batch."""

    duels: Array
    rings: Array  # [game, seat, slot]
    minds: Array  # [game, seat]
    drivers: Array  # [game, seat]: who plays the seat
    actions: Array  # [component, game, seat]; bots write theirs here too
    advice: Array  # and here, in a seat that they only advise
    conditions: Array  # one record
    weights: Array  # of the reward terms
    blank: Array  # one duel, all zeros
    atlas: Atlas


class Results(NamedTuple):
    """What one tick gives back."""

    terms: Array  # [game, seat], as records
    term_values: Array  # the same memory as [game, seat, term]
    rewards: Array  # [game, seat]
    outcomes: Array


class Stepping(NamedTuple):
    """A tick of one game is `look` and then `move` for each seat, then `serve`, then `observe` for each seat."""

    start: Callable[[Tables, int], None]
    look: Callable[[Tables, int, int], None]
    move: Callable[[Tables, int, int], None]
    serve: Callable[[Tables, Results, int], None]
    observe: Callable[[Tables, Array, int, int], None]


@pasted
def world_of(tables: Tables, index: int) -> World:
    duel, atlas = tables.duels[index], tables.atlas
    return World(atlas.sites[duel.map], duel.edits, atlas.table, atlas.sections, atlas.scratch[index])


@compiled
def _read_action(actions: Array, index: int, seat: int) -> Action:
    a = actions[:, index, seat]
    keys = int(a[FORWARD]), int(a[LEFT]), int(a[CLICK]), int(a[SPRINT]), int(a[JUMP])
    return Action(*keys, f64(a[YAW]), f64(a[PITCH]), int(a[SLOT]))


@compiled
def _write_action(actions: Array, index: int, seat: int, action: Action) -> None:
    a = actions[:, index, seat]
    a[FORWARD], a[LEFT], a[CLICK], a[SPRINT], a[JUMP], a[YAW], a[PITCH], a[SLOT] = action


@cache
def stepping(game: Game) -> Stepping:
    """Bind the engine to a game's rules."""
    game_start, judge, score, game_observe, bot = game.start, game.judge, game.score, game.observe, game.bot
    ticks, term_count = game.ticks, len(game.term_names)

    @compiled
    def start(tables: Tables, index: int) -> None:
        duel, conditions = tables.duels[index], tables.conditions[0]
        episode = duel.episode + 1
        key = mix(mix(conditions.seed, index), episode)
        tables.duels[index] = tables.blank[0]
        duel.episode, duel.edits, duel.chance.counter = episode, tables.atlas.edits[index], key
        duel.map = conditions.first_map + below(duel.chance, conditions.maps_open)
        world = world_of(tables, index)
        restore_blocks(world)
        take_seats(duel, world, conditions, index & u64(1) != 0)
        game_start(duel, world, conditions)
        begin(duel, world)
        for seat in range(2):
            clear_mind(tables.minds[index, seat], mix(key, seat))

    @compiled_apart
    def decide(view: View, world: World, mind: Mind, driver: int) -> Action:
        if driver == IDLE or 0.0 < mind.style.lurks < flat_length(offset_to_other(view)):
            notice(view, mind)
            return idle_action()
        if driver == RANDOM:
            return random_action(view, world, mind)
        lay_edits(view, world)
        action = bot(view, world, mind)
        lift_edits(view, world)
        return action

    @compiled
    def look(tables: Tables, index: int, seat: int) -> None:
        duel, world, driver = tables.duels[index], world_of(tables, index), tables.drivers[index, seat]
        if duel.outcome == Outcome.PLAYING:
            if driver != OUTSIDE:
                action = decide(duel.seats[seat].client, world, tables.minds[index, seat], driver)
                _write_action(tables.advice if driver == ADVISED else tables.actions, index, seat, action)
            client_looks(duel, seat, world, tables.rings[index, seat], _read_action(tables.actions, index, seat))

    @compiled
    def move(tables: Tables, index: int, seat: int) -> None:
        duel, world = tables.duels[index], world_of(tables, index)
        if duel.outcome == Outcome.PLAYING:
            client_moves(duel, seat, world, tables.rings[index, seat], _read_action(tables.actions, index, seat))

    @compiled
    def serve(tables: Tables, results: Results, index: int) -> None:
        duel, conditions, world = tables.duels[index], tables.conditions[0], world_of(tables, index)
        if conditions.client_only:
            duel.tick += duel.outcome == Outcome.PLAYING
        elif duel.outcome == Outcome.PLAYING:
            run_server(duel, world, tables.rings[index], conditions)
            judge(duel, world, conditions)
            broadcast(duel, tables.rings[index])
            if duel.outcome == Outcome.PLAYING and duel.tick >= min(ticks, conditions.cut_ticks):
                duel.outcome = Outcome.DRAW.value if duel.tick >= ticks else Outcome.CUT_OFF.value
            for seat in range(2):
                score(duel, world, seat, results.terms[index, seat])
                reward = f32(0)
                for term in range(term_count):
                    reward += results.term_values[index, seat, term] * tables.weights[term]
                results.rewards[index, seat] = reward
        results.outcomes[index] = duel.outcome

    @compiled_loosely
    def observe(tables: Tables, states: Array, index: int, seat: int) -> None:
        view, world = tables.duels[index].seats[seat].client, world_of(tables, index)
        lay_edits(view, world)
        game_observe(view, world, states[index, seat])
        lift_edits(view, world)

    return Stepping(start, look, move, serve, observe)
