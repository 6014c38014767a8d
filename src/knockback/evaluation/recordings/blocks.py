"""Noticing which blocks of a game have changed."""

import numpy as np

from knockback.envs.simulation import Simulation
from knockback.jit import Array


class BlockWatch:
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
