"""Episodes as video: both agents' views side by side, a picture a turn."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from knockback.engine.link import TICKS_PER_SECOND
from knockback.envs.missions.simulation import TICKS_A_TURN, MissionSimulation
from knockback.envs.options import frame_shape
from knockback.evaluation.video import side_by_side, write_video
from knockback.marlo.agent import Hierarchy
from knockback.marlo.controller import players_by
from knockback.marlo.players import turns_of_round
from knockback.marlo.tasks import TASKS, succeeded, task_of
from knockback.missions.mission import Mission

RESULT_TURNS = TICKS_PER_SECOND // TICKS_A_TURN  # for which the last picture is held


def film(
    agent: Hierarchy, method: str, missions: Sequence[Mission], out: Path, seed: int, size: tuple[int, int]
) -> list[str]:
    """Film one episode of each mission, and return their results in words."""
    shape, results = frame_shape(size, True, 1), list[str]()

    def pictures() -> Iterator[Image.Image]:
        for index, mission in enumerate(missions):
            task, simulation = task_of(mission), MissionSimulation([mission], 1, seed + index)
            names = [
                f"{role.name}, {job or 'passing'}" for role, job in zip(mission.roles, TASKS[task].jobs, strict=True)
            ]
            players, first = players_by(method, agent, task, 1, seed + index), True
            simulation.restart()
            yield side_by_side(simulation.frames(np.arange(2), shape), names)
            while not simulation.episodes["over"][0]:
                for _ in turns_of_round(simulation, players, np.arange(1), np.array([first])):
                    yield side_by_side(simulation.frames(np.arange(2), shape), names)
                first = False
            banner = ("SUCCESS", "#55ff55") if succeeded(task, simulation)[0] else ("FAILURE", "#ff6655")
            results.append(f"{mission.name}: {banner[0].lower()}")
            yield from [side_by_side(simulation.frames(np.arange(2), shape), names, [banner] * 2)] * RESULT_TURNS

    write_video(out, (picture for picture in pictures() for _ in range(TICKS_A_TURN)))
    return results
