"""A policy in seats that come and go."""

from typing import cast

import numpy as np

from knockback.envs.seating import Policy, Seating
from knockback.envs.simulation import Simulation
from knockback.evaluation.players import find_player
from knockback.jit import Array

ROWS_A_COPY = 25


class Crew:
    """A policy keeps its memory by row, so its rows must stay the same from call to call.

    Each run of rows therefore has its own copy of the policy, and a run in which nobody plays costs nothing.
    """

    def __init__(self, simulation: Simulation, rows: Array, agent: str) -> None:
        self._playing = np.ones(len(rows), bool)
        self._seatings = [
            Seating(simulation, rows[start : start + ROWS_A_COPY], cast(Policy, find_player(agent, simulation.game)))
            for start in range(0, len(rows), ROWS_A_COPY)
        ]
        self.act()  # which compiles the renderer, and shows up a faulty policy before anyone has joined
        self._playing[:] = False

    def take(self, index: int) -> None:
        """Begin a game in the row at this index."""
        self._playing[index] = self._seatings[index // ROWS_A_COPY].first[index % ROWS_A_COPY] = True

    def release(self, index: int) -> None:
        self._playing[index] = False

    def act(self) -> None:
        for number, seating in enumerate(self._seatings):
            if (playing := self._playing[number * ROWS_A_COPY :][:ROWS_A_COPY]).any():
                seating.act(playing)
