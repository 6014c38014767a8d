"""The scenes that a run trains on: a user's missions, the five fixed ones of each task, or ever new ones."""

from collections.abc import Sequence

from knockback.errors import UserError
from knockback.marlo.sight import Lens
from knockback.marlo.tasks import JOBS, TASKS, task_of
from knockback.missions.commands import LOOK_STEP
from knockback.missions.mission import Mission
from knockback.missions.scenes.catalogue import scenes_of

ENDLESS_MIXES = {"build_battle": ("build_battle", "build_battle_4", "build_battle_4")}


class Scenery:
    def __init__(self, which: str, missions: Sequence[Mission] = ()) -> None:
        self.which, self._given = which, {task: [m for m in missions if task_of(m) == task] for task in TASKS}
        self.is_ours = not missions
        self.tasks = [task for task in TASKS if self._given[task] or not missions]
        self.description = ", ".join(m.name for m in missions) or {"train": "five scenes a task"}.get(
            which, "endless scenes"
        )

    def draw(self, task: str, count: int, first: int) -> list[Mission]:
        if self._given[task] or self.which != "endless":
            return self._given[task] or scenes_of(task, self.which)
        mix = ENDLESS_MIXES.get(task, (task,))
        share = -(-count // len(mix))
        return [m for part, name in enumerate(mix) for m in scenes_of(name, "endless", share, first + part * share)]

    def lens(self, task: str, strictly: bool) -> Lens:
        """How the task's working seats look at the world. `strictly`, all must look in one way that shows the floor."""
        lenses = {
            Lens(role.pitch + LOOK_STEP * bool(JOBS[job].opening), round(role.video[0] / role.video[1], 4))
            for mission in self.draw(task, 1, 0)
            for role, job in zip(mission.roles, TASKS[task].jobs, strict=True)
            if job
        }
        if strictly and (len(lenses) > 1 or not 0 <= min(lenses).pitch <= 60):
            found = " and ".join(f"pitch {lens.pitch:g} at {lens.aspect:.3g} to 1" for lens in sorted(lenses))
            raise UserError(
                f"An agent with a map needs one pitch, from 0 to 60, and one shape of video in all {task} missions. "
                f"These have {found}. Change them, or use --recipe paper."
            )
        return min(lenses)
