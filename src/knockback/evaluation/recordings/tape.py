"""Recording one table of a simulation. A tick costs a few copies; all other work waits until the game is over."""

from collections.abc import Sequence
from dataclasses import asdict
from tempfile import SpooledTemporaryFile

import numpy as np

from knockback.engine.action import Action
from knockback.engine.items import ITEM_NAMES
from knockback.envs.simulation import Simulation
from knockback.evaluation.recordings.files import Description, Recording, Track
from knockback.evaluation.recordings.sightings import sightings_of
from knockback.jit import Array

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
        self._blocks = _BlockWatch(simulation, table)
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


class _BlockWatch:
    """Finds changed blocks by comparing the sections that a game has copied, so it sees what the rules change too."""

    def __init__(self, simulation: Simulation, table: int) -> None:
        self._atlas, duels = simulation.tables.atlas, simulation.tables.duels
        self._edits, self._site = duels["edits"][table], self._atlas.sites[duels["map"][table]]
        self._states = self._atlas.sections["states"]
        self._known = self._states[:0].copy()
        self._slots: Array = np.zeros(0, np.intp)  # of each copy, in the map's list of sections

    def changes(self) -> list[tuple[int, ...]]:
        """x, y, z and the new block, for each change since the last call."""
        if not (copied := int(self._edits["copied"])):
            return []
        if copied > len(self._known):
            self._follow_new_copies(copied)
        now = self._states[self._edits["own_sections"] :][:copied]
        copies, cells = np.divmod(np.flatnonzero(now != self._known), now.shape[1])
        if not len(cells):
            return []
        self._known[copies, cells] = blocks = now[copies, cells]
        (width, height, depth), origin = self._site["size"].tolist(), self._site["origin"].tolist()
        sections = np.unravel_index(self._slots[copies], (width, depth, height))
        x, z, y = 16 * np.array(sections) + np.unravel_index(cells, (16, 16, 16))
        return list(map(tuple, np.column_stack([x + origin[0], y + origin[1], z + origin[2], blocks]).tolist()))

    def _follow_new_copies(self, copied: int) -> None:
        table, count = self._atlas.table, np.prod(self._site["size"].tolist())
        # Copies are numbered in the order of their making, after all shared sections.
        self._slots = table[self._edits["own_table"] :][:count].argsort()[-copied:]
        originals = table[self._site["table"] + self._slots[len(self._known) :]]
        self._known = np.concatenate([self._known, self._states[originals]])
