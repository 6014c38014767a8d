"""The three tasks as the paper plays them: who does what, with which commands, and what counts as success."""

from typing import NamedTuple

import numpy as np

from knockback.envs.missions.simulation import MissionSimulation
from knockback.errors import UserError
from knockback.jit import Array
from knockback.marlo.planner import BUILDER, CHASER, COLLECTOR, DEFENDER
from knockback.missions.mission import Mission, Trigger
from knockback.missions.records import SEATS

PASS = "turn 0"
WALKING = ("move 1", "turn 1", "turn -1")  # every job's commands are in the order of the planner's bits


class Job(NamedTuple):
    commands: tuple[str, ...]
    planner: int
    opening: str | None = None  # its first command


JOBS = {
    "chaser": Job(WALKING, CHASER),
    "collector": Job(WALKING, COLLECTOR),
    "defender": Job((*WALKING, "attack"), DEFENDER),
    "builder": Job((*WALKING, "use", "move -1"), BUILDER, opening="look 1"),
}


class Task(NamedTuple):
    title: str
    jobs: tuple[str, str | None]  # of each seat; one without a job passes
    scored: tuple[int, ...]  # the seats whose mean return is reported
    mark: Trigger  # by which a mission is known to be of this task


TASKS = {
    "build_battle": Task("Build Battle", ("builder", None), (0,), Trigger.BUILD),
    "treasure_hunt": Task("Treasure Hunt", ("collector", "defender"), (0,), Trigger.COLLECT),
    "mob_chase": Task("Mob Chase", ("chaser", "chaser"), (0, 1), Trigger.CATCH),
}


def task_of(mission: Mission) -> str:
    """Only training and scoring ask this. The agent is never told."""
    tasks = [name for name, task in TASKS.items() if mission.has(task.mark)]
    positions = [role.position for role in mission.roles if role.position is not None]
    needs = {
        "just one of RewardForStructureCopying, RewardForCollectingItem and RewardForCatchingMob": len(tasks) == 1,
        "two agents with TurnBasedCommands, the first in the file moving first": len(positions) == SEATS
        and positions == sorted(positions),
        "the first agent to be the one that is paid for collecting": not mission.has(Trigger.COLLECT)
        or any(rule.trigger == Trigger.COLLECT and rule.owner == 0 for rule in mission.rules),
        "ServerQuitWhenAnyAgentFinishes, and a command quota": mission.ends_together and mission.has(Trigger.QUOTA),
        "both agents to be allowed to turn": all("turn" in role.verbs for role in mission.roles),
    }
    for need, met in needs.items():
        if not met:
            raise UserError(f"The mission {mission.name} is not one of the three MARLÖ tasks, which need {need}.")
    return tasks[0]


def succeeded(task: str, simulation: MissionSimulation) -> Array:
    """For each game that is over: a finished structure, all treasure and then an exit that pays, or a catch."""
    episodes, scripts = simulation.episodes, simulation.tables.scripts

    def ended_by(trigger: Trigger) -> Array:
        return episodes["endings"] >> trigger & 1 > 0

    if task != "treasure_hunt":
        return ended_by(Trigger.CATCH) if task == "mob_chase" else episodes["completed"].copy()
    clauses = scripts["clauses"][episodes["scene"]]
    just_fired = np.take_along_axis(episodes["fired"], clauses["latch"], 1) == episodes["tick"][:, None]
    paid = just_fired & (clauses["trigger"] == Trigger.TOUCH) & (clauses["owner"] == 0) & (clauses["pays"][..., 0] > 0)
    treasure = np.count_nonzero(scripts["start"]["drops"]["item"], axis=1)[episodes["scene"]]
    return ended_by(Trigger.TOUCH) & paid.any(1) & (episodes["actors"]["collected"][:, 0] >= treasure)
