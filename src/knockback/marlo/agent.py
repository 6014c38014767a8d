"""The hierarchical agent and its file: a selector, each task's policies and eyes, and the distilled baseline."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Annotated

from msgspec import Meta
from torch import Tensor, nn

from knockback.agents.files import read_tensors, write_tensors
from knockback.agents.network import Brain, Convolutions, Module, seeded
from knockback.errors import UserError, require_known
from knockback.marlo.eyes import Eyes
from knockback.marlo.policy import Build, Policy
from knockback.marlo.sight import Lens
from knockback.marlo.tasks import JOBS, PASS, TASKS, WALKING
from knockback.missions.records import SEATS

AGENT_FILE = "agent.safetensors"  # in a run folder
SHIPPED = Path(str(files("knockback") / "shipped" / "marlo.safetensors"))
STUDENT_COMMANDS = (*WALKING, "move -1", "use", "attack", "look 1", PASS)
Seed = Annotated[int, Meta(ge=0, le=2**31 - 1)]
Row = dict[str, float]


@dataclass(frozen=True)
class Post:
    """Where a policy plays."""

    task: str
    seats: Annotated[tuple[Annotated[int, Meta(ge=0, lt=SEATS)], ...], Meta(min_length=1)]
    build: Build = field(default_factory=Build)

    @property
    def job(self) -> str:
        return TASKS[self.task].jobs[self.seats[0]] or "nothing"


@dataclass(frozen=True)
class Card:
    """What an agent file says of itself."""

    recipe: str
    lenses: Annotated[dict[str, Lens], Meta(min_length=1, max_length=len(TASKS))]  # of each task that it knows
    posts: Annotated[dict[str, Post], Meta(max_length=SEATS * len(TASKS))]  # by the policy's name
    seed: Seed = 0
    trained_on: str = ""
    history: dict[str, list[Row]] = field(default_factory=dict)  # by stage
    without_eyes: tuple[str, ...] = ()  # the stages that were given the truth about the cells in view


class Hierarchy(nn.Module):
    def __init__(self, card: Card) -> None:
        super().__init__()
        self.card, self.tasks = card, tuple(card.lenses)
        for task, lens in card.lenses.items():
            require_known("task", task, TASKS)
            if not (abs(lens.pitch) < 1e9 and 0 < lens.aspect < 1e9):
                raise UserError(f"The pitch or the shape of video of {task} is not a usable number.")
        for name, post in card.posts.items():
            require_known("task", post.task, self.tasks)
            plain = name.isidentifier() and not hasattr(nn.ModuleDict(), name)
            if not plain or post.job not in JOBS or {TASKS[post.task].jobs[seat] for seat in post.seats} != {post.job}:
                raise UserError(
                    f"The policy {name!r} needs another plain name, and seats that have one job between them."
                )

        def made(name: str, make: Callable[..., Module], *arguments: object) -> Module:
            return seeded(card.seed << 32 | zlib.crc32(name.encode()), make, *arguments)

        self.selector = made("selector", _classifier, (8, 16, 16), 32, [len(self.tasks)])
        self.student = made("student", _classifier, (16, 32, 32), 128, [len(STUDENT_COMMANDS)] * SEATS)
        self.policies = {n: made(n, Policy, p.job, p.build, card.lenses[p.task]) for n, p in card.posts.items()}
        mapped = {post.task for post in card.posts.values() if post.build.sense == "map"}
        self.eyes = {task: made(task, Eyes, lens) for task, lens in card.lenses.items() if task in mapped}
        self.add_module("policy", nn.ModuleDict(self.policies))
        self.add_module("eyes_of", nn.ModuleDict(self.eyes))

    def policy_at(self, task: str, seat: int) -> str | None:
        return next((name for name, post in self.card.posts.items() if post.task == task and seat in post.seats), None)


def _classifier(channels: tuple[int, ...], width: int, options: list[int]) -> Brain:
    return Brain(Convolutions(channels, colours=3), (width,), 0, options, None)


def classify(brain: Brain, frames: Tensor) -> Tensor:
    """Log-probabilities, as [choice, option, frame]."""
    return brain.head(brain.encoder(brain.eyes(frames)))[0].log_chances


def save_hierarchy(path: Path, agent: Hierarchy) -> None:
    """Half precision plays just as well, and keeps the file small."""
    write_tensors(path, "MARLO agent", agent.card, {name: tensor.half() for name, tensor in agent.state_dict().items()})


def load_hierarchy(source: str | PathLike[str] | None = None) -> Hierarchy:
    """From an agent file or a run folder; by default the shipped agent."""
    path = SHIPPED if source is None else Path(source)
    card, weights = read_tensors(path / AGENT_FILE if path.is_dir() else path, "MARLO agent", Card)
    agent = Hierarchy(card)
    fits = {name: tensor.shape for name, tensor in agent.state_dict().items()} == {
        n: t.shape for n, t in weights.items()
    }
    if not fits or not all(tensor.isfinite().all() for tensor in weights.values()):
        raise UserError(f"{path} is damaged: its weights do not fit the networks that it describes.")
    agent.load_state_dict(weights)
    return agent
