"""The settings of a MARLÖ run, from a recipe, a TOML file and flags."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Annotated, Any, Literal

from msgspec import Meta

from knockback.envs.missions.simulation import SHAPED
from knockback.errors import UserError, require_known
from knockback.marlo.agent import Post, Seed
from knockback.marlo.tasks import TASKS
from knockback.tables import converted, merged
from knockback.training.schedule import Schedule, points_of
from knockback.training.settings import PPO, Share

Ends = tuple[Literal["steps", "minutes"], ...]
RECIPES = ("fast", "paper")
TERMS = (*SHAPED, "damage_dealt", "side", "success")


@dataclass(frozen=True)
class Stage:
    kind: Literal["selector", "eyes", "policy", "student"]
    steps: Annotated[int, Meta(ge=1)]  # frames, or decisions
    minutes: Annotated[float, Meta(ge=0)]  # its share of a budget in minutes; with 0, no budget changes the stage
    ends_by: Ends = ("steps",)
    task: str | None = None  # of eyes or policies
    policies: tuple[str, ...] = ()  # that learn
    partner: Literal["trained", "planner", "passes"] = "trained"  # who has the seats that do not
    truth: bool = False  # a map is filled in from the state of the cells in view, not by the eyes
    imitation: Schedule = 0.0  # of the planner
    blunders: Share = 0.3  # the share of random commands in the games that the selector and the eyes learn from
    rewards: dict[str, float] = field(default_factory=dict)
    ppo: PPO = field(default_factory=PPO)  # the other kinds take their batch sizes and learning rate from here too


@dataclass(frozen=True)
class MarloSettings:
    recipe: Literal["fast", "paper"]
    scenes: Literal["train", "endless"]
    policies: dict[str, Post]
    stages: dict[str, Stage]  # in order
    missions: tuple[str, ...] = ()  # files in the run's folder, in place of our scenes
    minutes: Annotated[float, Meta(gt=0, le=1e7)] | None = None  # shared out among the stages
    steps: Annotated[int, Meta(ge=1)] | None = None
    seed: Seed = 0
    threads: Annotated[int, Meta(ge=1, le=1024)] | None = None


def configure(*layers: Mapping[str, Any]) -> MarloSettings:
    chosen = merged(*layers)
    require_known("recipe", name := chosen.get("recipe", "fast"), RECIPES)
    table = merged(tomllib.loads((files(__package__) / "recipes" / f"{name}.toml").read_text("utf-8")), chosen)
    shared = table.pop("every_stage")
    if isinstance(table["stages"], Mapping) and all(
        isinstance(s, Mapping) for s in (shared, *table["stages"].values())
    ):
        table["stages"] = {name: merged(shared, stage) for name, stage in table["stages"].items()}
    settings = converted(table, MarloSettings)
    check(settings)
    return settings


def budgeted(stages: Mapping[str, Stage], steps: int | None, minutes: float | None) -> dict[str, Stage]:
    """Share a budget out among some stages, in proportion to their own steps or minutes."""
    all_steps, all_minutes = (sum(getattr(stage, unit) for stage in stages.values()) for unit in ("steps", "minutes"))

    def share(stage: Stage) -> Stage:
        if steps:
            stage = replace(stage, steps=math.ceil(stage.steps / all_steps * steps), ends_by=("steps",))
        if minutes:
            ends_by: Ends = ("steps", "minutes") if steps else ("minutes",)
            stage = replace(stage, minutes=stage.minutes / all_minutes * minutes, ends_by=ends_by)
        return stage

    return {name: share(stage) if stage.minutes else stage for name, stage in stages.items()}


def check(settings: MarloSettings) -> None:
    for name, stage in settings.stages.items():
        if not name.isidentifier():
            raise UserError(f"The stage {name!r} needs a name of letters, digits and underscores.")
        if not stage.ends_by or ("minutes" in stage.ends_by and not stage.minutes):
            raise UserError(f"The stage {name} needs steps or minutes to end by.")
        if stage.kind in ("eyes", "policy"):
            require_known(f"task in the stage {name}:", stage.task, TASKS)
        own = [policy for policy, post in settings.policies.items() if post.task == stage.task]
        for policy in stage.policies or [""] * (stage.kind == "policy"):
            require_known(f"policy in the stage {name}:", policy, own)
        for term in stage.rewards:
            require_known("reward term", term, TERMS)
        for schedule in stage.imitation, stage.ppo.learning_rate, stage.ppo.entropy_weight, stage.ppo.policy_weight:
            points_of(schedule)
        if stage.ppo.sequence != 1:
            raise UserError(f"ppo.sequence must be 1 in the stage {name}, since its networks have no LSTM.")
