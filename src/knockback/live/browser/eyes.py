"""The person's picture between two ticks.

As in Minecraft, the view turns with the mouse at once, while all that moves glides from the tick before to the last.
"""

import numpy as np

from knockback.engine.packets import POSITION_UNITS, VELOCITY_UNITS
from knockback.envs.simulation import Simulation
from knockback.evaluation.recordings.sightings import windows
from knockback.jit import Array

OWN = [f"box_{corner}_{axis}" for corner in ("low", "high") for axis in "xyz"] + ["zoom"]
OTHER = [f"other_{name}" for name in ("x", "y", "z", "yaw", "pitch", "stride", "paces", "speed_x", "speed_z")]
TELEPORT = 5.0  # blocks in a tick; no one glides so far


class Eyes:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._view = simulation.tables.duels["seats"]["client"][:, 0]
        self.values = windows(self._view)
        self.remember()

    def remember(self) -> None:
        """Call this before each tick."""
        self._before = {name: self.values[name].item() for name in OWN + OTHER}

    def picture(self, size: tuple[int, int], share: float, yaw: float, pitch: float) -> Array:
        """`share` is how much of a tick has passed since the last, and the angles are the mouse's turn in that time."""
        kept = self._view.copy()
        try:
            self._pose(1 - share)
            self.values["yaw"] += yaw
            self.values["pitch"] += pitch
            return self._simulation.frames(np.zeros(1, int), size=size, colour=True, supersampling=1)[0]
        finally:
            self._view[:] = kept

    def _pose(self, back: float) -> None:
        for names in (OWN, OTHER):
            changes = [self.values[name].item() - self._before[name] for name in names]
            if max(map(abs, changes[:3])) < TELEPORT:
                for name, change in zip(names, changes, strict=True):
                    self.values[name] -= back * change
        if "missiles" in self.values:
            for axis in "xyz":
                flown = self.values[f"missile_speed_{axis}"] * (POSITION_UNITS / VELOCITY_UNITS)
                self.values[f"missile_{axis}"] -= np.rint(back * flown).astype(int)
