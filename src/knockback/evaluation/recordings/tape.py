"""Recording one table of a simulation. A tick costs a few copies; all other work waits until the game is over."""

from collections.abc import Sequence
from dataclasses import asdict
from tempfile import SpooledTemporaryFile

import numpy as np

from knockback.engine.action import Action
from knockback.engine.items import ITEM_NAMES
from knockback.envs.simulation import Simulation
from knockback.evaluation.recordings.blocks import BlockWatch
from knockback.evaluation.recordings.files import Description, Recording, Track
from knockback.evaluation.recordings.sightings import sightings_of

IN_MEMORY = 2**20  # bytes; a longer game goes on in a temporary file


class Tape:
    """Make one when a game has started, call `add` after each of its ticks, and `finish` or `close` it at the end."""

    def __init__(
        self, simulation: Simulation, table: int, names: tuple[str, str], seats: Sequence[int] = (0, 1)
    ) -> None:
        """`seats` are those whose views, states and actions the simulation holds."""
        self._simulation, self._table, self._names, self._seats = simulation, table, names, tuple(seats)
        views = simulation.tables.duels["seats"]["client"]
        self._views = views[table].view(f"V{views.itemsize}")  # as plain bytes, which copy far faster than records
        self._row = np.dtype(
            [
                ("view", views.dtype),
                ("state", np.float32, len(simulation.game.state_fields)),
                ("action", np.float32, len(Action._fields)),
            ]
        )
        self._rows = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115 (it lives as long as the tape)
        self._arena = simulation.arenas[simulation.tables.duels["map"][table]]
        self._blocks = BlockWatch(simulation, table)
        self._edits: list[tuple[int, ...]] = []
        self._count = 0
        self.add()

    def add(self) -> None:
        """Keep the actions that were just taken, and what the seats now see."""
        states, actions = self._simulation.states[self._table], self._simulation.tables.actions[:, self._table]
        for seat in self._seats:
            self._rows.write(self._views[seat].tobytes() + states[seat].tobytes() + actions[:, seat].tobytes())
        self._edits += [(self._count, *change) for change in self._blocks.changes()]
        self._count += 1

    def finish(self, winner: int | None) -> Recording:
        """Any thread may call this, while the table goes on to other games."""
        with self._rows:
            self._rows.seek(0)
            rows = np.frombuffer(self._rows.read(), self._row).reshape(self._count, len(self._seats))
        game, options = self._simulation.game, self._simulation.options
        kit = options.kit_for(game)
        description = Description(
            game=game.name,
            game_version=game.version,
            names=self._names,
            winner=None if winner is None else 1 if winner else 0,
            ticks=self._count - 1,
            kit=asdict(kit) if kit else {},
            knockback=options.strengths._asdict(),
            item_names=ITEM_NAMES,
        )
        tracks = {
            seat: Track(
                dict(zip(game.state_fields, rows["state"][:, index].T.copy(), strict=True)),
                dict(zip(Action._fields, rows["action"][1:, index].T.copy(), strict=True)),
                sightings_of(rows["view"][:, index]),
            )
            for index, seat in enumerate(self._seats)
        }
        return Recording(description, self._arena, np.array(self._edits, np.int32).reshape(-1, 5), tracks)

    def close(self) -> None:
        """Throw the game away."""
        self._rows.close()
