"""Showing a recorded game again. Its views and blocks are put in place tick by tick; nothing is simulated."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from knockback.engine.duel import Outcome
from knockback.engine.world import Cell, restore_blocks, set_block
from knockback.envs.options import Options
from knockback.envs.simulation import Simulation
from knockback.envs.stepping import Tables, world_of
from knockback.evaluation.recordings.files import Recording
from knockback.evaluation.recordings.sightings import views_of
from knockback.evaluation.video import captioned, write_video
from knockback.games.game import Game
from knockback.jit import Array, kernel


def replay(recording: Recording, game: Game) -> Iterator[Simulation]:
    """For each recorded state, a simulation of one table whose `frames` are what the recorded seats saw."""
    description, edits = recording.description, recording.edits
    kit = {name: value for name, value in description.kit.items() if game.kit and name in asdict(game.kit)}
    simulation = Simulation(replace(game, edits_blocks=True), 1, Options(maps=recording.arena, kit=kit))
    tables, clients = simulation.tables, simulation.tables.duels["seats"]["client"][0]
    views = {
        seat: views_of(track.sightings, description.item_names, clients.dtype)
        for seat, track in recording.tracks.items()
    }
    tables.duels["edits"] = tables.atlas.edits
    for tick in range(description.ticks + 1):
        _set_blocks(tables, np.ascontiguousarray(edits[edits[:, 0] == tick, 1:]), tick == 0)
        for seat, seen in views.items():
            clients[seat] = seen[tick]
        yield simulation


def film_recording(recording: Recording, game: Game, out: Path, size: tuple[int, int]) -> None:
    """The views of the recorded seats, side by side."""
    description, seats = recording.description, sorted(recording.tracks)
    last = Outcome.DRAW if description.winner is None else Outcome(description.winner)
    pictures = (
        picture
        for tick, simulation in enumerate(replay(recording, game))
        for picture in captioned(
            simulation, seats, description.names, size, last if tick == description.ticks else Outcome.PLAYING
        )
    )
    write_video(out, pictures)


@kernel
def _set_blocks(tables: Tables, edits: Array, afresh: bool) -> None:
    world = world_of(tables, 0)
    if afresh:
        restore_blocks(world)
    for row in range(len(edits)):
        set_block(world, Cell(edits[row, 0] + 0, edits[row, 1] + 0, edits[row, 2] + 0), edits[row, 3] + 0)
