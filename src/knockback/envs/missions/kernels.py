"""Compiled loops over the games of a batch of missions."""

from typing import NamedTuple

from knockback.engine.chance import below, mix
from knockback.engine.world import World, restore_blocks
from knockback.jit import Array, kernel, pasted, u64
from knockback.maps.atlas import Atlas
from knockback.missions.records import SEATS, Play
from knockback.missions.state import observe
from knockback.missions.turns import begin, is_on_turn, step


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


@kernel
def advance(tables: Tables, commands: Array, starting: Array, seed: int, first: int, end: int) -> None:
    """Start the games for which `starting` gives a scene, or -1 for a random one; step those with -2; leave the rest."""
    for game in range(first, end):
        episode = tables.episodes[game]
        if starting[game] >= -1:
            number = episode.number + 1
            episode.chance.counter = key = mix(mix(seed, game), number)
            scene = below(episode.chance, len(tables.scripts)) if starting[game] < 0 else starting[game]
            tables.episodes[game] = tables.scripts[scene].start
            episode.number, episode.scene, episode.edits = number, scene, tables.atlas.edits[game]
            episode.chance.counter = key + u64(1)
        play = play_of(tables, game)
        if starting[game] >= -1:
            restore_blocks(play.world)
            begin(play)
        elif starting[game] == -2 and not episode.over:
            step(play, commands[game], tables.accepted[game])
            episode.cut_off = not episode.over and episode.steps >= tables.most_steps
            episode.over |= episode.cut_off
        for seat in range(SEATS):
            tables.on_turn[game, seat] = is_on_turn(play, seat) and not episode.over


@kernel
def write_states(tables: Tables, rows: Array, states: Array, first: int, end: int) -> None:
    for index in range(first, end):
        observe(play_of(tables, rows[index] >> 1), rows[index] & 1, states[index])
