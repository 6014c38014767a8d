"""Compiled loops over the games of a batch of missions."""

from typing import NamedTuple

from knockback.engine.chance import below, mix
from knockback.engine.world import World, restore_blocks
from knockback.jit import Array, compiled, kernel, pasted, u64
from knockback.maps.atlas import Atlas
from knockback.missions.records import SEATS, Play
from knockback.missions.state import observe
from knockback.missions.turns import begin, is_on_turn, step

ANY_SCENE, STEPPING, WAITING = -1, -2, -3


class Tables(NamedTuple):
    episodes: Array
    scripts: Array  # by scene
    rewards: Array  # [game, seat], of the last step
    accepted: Array  # [game, seat]: whether its command was
    on_turn: Array
    atlas: Atlas
    ticks: int
    still: bool
    most_steps: int


@pasted
def world_of(tables: Tables, game: int) -> World:
    episode, atlas = tables.episodes[game], tables.atlas
    return World(atlas.sites[episode.scene], episode.edits, atlas.table, atlas.sections, atlas.scratch[game])


@pasted
def play_of(tables: Tables, game: int) -> Play:
    current = tables.episodes[game]
    script, world = tables.scripts[current.scene], world_of(tables, game)
    return Play(current, script, world, tables.rewards[game], tables.ticks, tables.still)


@compiled
def _start(tables: Tables, game: int, scene: int, seed: int) -> None:
    episode, number = tables.episodes[game], tables.episodes[game].number + 1
    episode.chance.counter = key = mix(mix(seed, game), number)
    scene = below(episode.chance, len(tables.scripts)) if scene == ANY_SCENE else scene
    tables.episodes[game] = tables.scripts[scene].start
    episode.number, episode.scene, episode.edits = number, scene, tables.atlas.edits[game]
    episode.chance.counter = key + u64(1)
    restore_blocks(world_of(tables, game))
    begin(play_of(tables, game))


@kernel
def advance(tables: Tables, commands: Array, orders: Array, seed: int, first: int, end: int) -> None:
    """A game's order is STEPPING, WAITING, or the scene to start. One kernel does both, as they share much code."""
    for game in range(first, end):
        if orders[game] >= ANY_SCENE:
            _start(tables, game, orders[game], seed)
        episode, play = tables.episodes[game], play_of(tables, game)
        if orders[game] == STEPPING and not episode.over:
            step(play, commands[game], tables.accepted[game])
            episode.cut_off = not episode.over and episode.steps >= tables.most_steps
            episode.over |= episode.cut_off
        for seat in range(SEATS):
            tables.on_turn[game, seat] = is_on_turn(play, seat) and not episode.over


@kernel
def write_states(tables: Tables, rows: Array, states: Array, first: int, end: int) -> None:
    for index in range(first, end):
        observe(play_of(tables, rows[index] >> 1), rows[index] & 1, states[index])
