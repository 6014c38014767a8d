"""Putting a curriculum into force in a simulation."""

from dataclasses import dataclass, field

import numpy as np

from knockback.envs.simulation import Simulation
from knockback.training.schedule import Moment, value_at
from knockback.training.settings import Curriculum


@dataclass
class Course:
    """How far a curriculum has come, apart from what its schedules say."""

    opened: float = 0.0  # how much further the barriers stand
    recent: list[tuple[int, int]] = field(default_factory=list)  # games drawn and ended, in the last iterations

    def apply(self, curriculum: Curriculum, moment: Moment, simulation: Simulation) -> None:
        """This counts for the games that start from now on."""
        conditions = simulation.conditions
        conditions.maps_open = np.clip(int(value_at(curriculum.maps, moment) + 1e-9), 1, len(simulation.arenas))
        for name in ("usual", "scatter", "head_starts", "clutter"):
            conditions[name] = value_at(getattr(curriculum, name), moment)
        conditions.spread = min(value_at(curriculum.spread, moment), 1)
        conditions.shoves, conditions.barriers = curriculum.shoves, curriculum.barriers + self.opened

    def record(self, drawn: int, ended: int, curriculum: Curriculum) -> None:
        """Note an iteration's games, and open the barriers a step if few of the recent ones were draws."""
        self.recent = [*self.recent, (drawn, ended)][-curriculum.barrier_window :]
        drawn, ended = map(sum, zip(*self.recent, strict=True))
        if len(self.recent) == curriculum.barrier_window and drawn < curriculum.barrier_draws * ended:
            self.opened = min(self.opened + curriculum.barrier_step, 1 - curriculum.barriers)
