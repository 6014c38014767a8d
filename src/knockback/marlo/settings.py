"""The settings of a MARLÖ run, from a recipe, a TOML file and flags."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Annotated, Any, Literal

from msgspec import Meta

from knockback.envs.missions.simulation import SHAPED
from knockback.errors import UserError, require_known
from knockback.marlo.agent import Post
from knockback.marlo.tasks import TASKS
from knockback.training.configure import converted, merged
from knockback.training.schedule import Schedule, points_of
from knockback.training.settings import PPO, Share

RECIPES = ("fast", "paper")
TERMS = (*SHAPED, "damage_dealt", "side")


@dataclass(frozen=True)
class Stage:
    kind: Literal["selector", "eyes", "policy", "student"]
    steps: Annotated[int, Meta(ge=1)]  # frames, or decisions
    minutes: Annotated[
        float, Meta(ge=0)
    ]  # its weight where the budget is in minutes; 0 keeps to `steps` whatever it is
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
    seed: Annotated[int, Meta(ge=0, le=2**31 - 1)] = 0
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


def check(settings: MarloSettings) -> None:
    for name, stage in settings.stages.items():
        if not name.isidentifier():
            raise UserError(f"The stage {name!r} needs a name of letters, digits and underscores.")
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
