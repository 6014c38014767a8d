"""A MARLÖ run: its stages in order, each with a checkpoint of its own."""

import dataclasses
import shutil
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from knockback.agents.files import read_tensors, write_tensors
from knockback.envs.cpu import usable_cores
from knockback.errors import UserError
from knockback.marlo.agent import AGENT_FILE, Card, Hierarchy, Row, load_hierarchy, save_hierarchy
from knockback.marlo.drills import Drill
from knockback.marlo.lessons import Lesson
from knockback.marlo.scenery import Scenery
from knockback.marlo.settings import MarloSettings, Stage, check
from knockback.missions.loader import load_mission
from knockback.training.checkpoint import restore_learner, tensors_of_learner
from knockback.training.folder import Folder, Stamp, package_versions
from knockback.training.schedule import Moment

MANIFEST, START = "marlo.json", "start.safetensors"
SCENE_ITERATIONS = 40  # between pools of scenes
POINTS, TESTS = 50, 10  # on a stage's curves
CHECKPOINT_SECONDS = 20.0


@dataclass(frozen=True)
class Manifest(Stamp):
    versions: dict[str, str]
    settings: MarloSettings


@dataclass
class Progress:
    """Of one stage."""

    iteration: int = 0
    steps: int = 0
    seconds: float = 0.0
    share: float = 0.0
    history: list[Row] = field(default_factory=list)


Watcher = Callable[[str, Progress], None]  # told of each iteration


def train(
    settings: MarloSettings,
    out: Path,
    missions: Sequence[Path] = (),
    init: Hierarchy | None = None,
    watcher: Watcher | None = None,
) -> Hierarchy:
    """Start a run in a new folder. That keeps copies of the missions and of `init`, so it needs nothing outside it."""
    agent = _new_agent(settings, Scenery(settings.scenes, [load_mission(path) for path in missions]))
    if init:
        _adopt(agent, init)
    names = [f"missions/{index}/{path.name}" for index, path in enumerate(missions)]
    folder = Folder(out, MANIFEST)
    with folder.started():
        for name, path in zip(names, missions, strict=True):
            (out / name).parent.mkdir(parents=True)
            shutil.copyfile(path, out / name)
        if init:
            save_hierarchy(out / START, agent)
        settings = dataclasses.replace(settings, missions=tuple(names))
        folder.write_manifest(Manifest(folder.format, package_versions(), settings))
    return resume(out, watcher)


def resume(path: Path, watcher: Watcher | None = None) -> Hierarchy:
    folder = Folder(path, MANIFEST)
    settings = folder.read(Manifest).settings
    check(settings)
    with folder.claimed():
        torch.set_num_threads(settings.threads or usable_cores())
        scenery = Scenery(settings.scenes, [load_mission(path / name) for name in settings.missions])
        agent = _new_agent(settings, scenery)
        if (path / START).exists():
            _adopt(agent, load_hierarchy(path / START))
        (path / "stages").mkdir(exist_ok=True)
        stages = {name: stage for name, stage in settings.stages.items() if _applies(stage, agent)}
        for name, stage in stages.items():
            steps, seconds = _budget(stage, list(stages.values()), settings)
            _StageRun(path, name, stage, agent, settings).finish(scenery, steps, seconds, watcher or (lambda *_: None))
        save_hierarchy(path / AGENT_FILE, agent)
    return agent


def _applies(stage: Stage, agent: Hierarchy) -> bool:
    return stage.task is None or stage.task in (agent.eyes if stage.kind == "eyes" else agent.tasks)


def _new_agent(settings: MarloSettings, scenery: Scenery) -> Hierarchy:
    posts = {name: post for name, post in settings.policies.items() if post.task in scenery.tasks}
    mapped = {post.task for post in posts.values() if post.build.sense == "map"}
    lenses = {task: scenery.lens(task, task in mapped) for task in scenery.tasks}
    return Hierarchy(Card(settings.recipe, lenses, posts, settings.seed, scenery.description))


def _adopt(agent: Hierarchy, start: Hierarchy) -> None:
    """Take over another agent's networks. Its selector fits only the same tasks."""
    own, theirs = agent.state_dict(), start.state_dict()
    names = [name for name in own if agent.tasks == start.tasks or not name.startswith("selector")]
    same = all(start.card.posts.get(name) == post for name, post in agent.card.posts.items())
    if not same or any(start.card.lenses.get(task) != agent.card.lenses[task] for task in agent.eyes):
        raise UserError("The agent of --init has other policies, tasks or pitches than this run. Use its recipe.")
    agent.load_state_dict(own | {name: theirs[name] for name in names})


def _budget(stage: Stage, stages: Sequence[Stage], settings: MarloSettings) -> tuple[float, float]:
    """The stage's share of the run's steps and seconds."""
    if not stage.minutes or (settings.steps is None and settings.minutes is None):
        return stage.steps, np.inf
    steps = stage.steps / sum(other.steps for other in stages) * (settings.steps or np.inf)
    return steps, stage.minutes / sum(other.minutes for other in stages) * 60 * (settings.minutes or np.inf)


class _StageRun:
    """Every draw follows from the seed, the stage's name and the iteration. Episodes in progress are not saved."""

    def __init__(self, path: Path, name: str, stage: Stage, agent: Hierarchy, settings: MarloSettings) -> None:
        self.path, self.name, self.agent, self.settings = path, name, agent, settings
        self.work = Drill(agent, stage) if stage.kind == "policy" else Lesson(agent, stage)
        self.checkpoint, self.progress = path / "stages" / f"{name}.safetensors", Progress()
        if self.checkpoint.exists():
            self.progress, tensors = read_tensors(self.checkpoint, "MARLO stage", Progress)
            try:
                for part, module in self.work.modules.items():
                    restore_learner(module, self.work.optimisers[part], tensors, f"{part}/")
            except RuntimeError:
                raise UserError(f"{self.checkpoint} does not fit {MANIFEST}. Has either been edited?") from None
        agent.card.history[name] = self.progress.history

    def finish(self, scenery: Scenery, most_steps: float, most_seconds: float, watcher: Watcher) -> None:
        progress, saved_at, rows, fresh = self.progress, time.monotonic(), list[Row](), True
        while progress.share < 1:
            began = time.perf_counter()
            rng = np.random.default_rng([self.settings.seed, zlib.crc32(self.name.encode()), progress.iteration])
            if fresh or progress.iteration % SCENE_ITERATIONS == 0:
                self.work.set_scenes(scenery, int(rng.integers(2**40)), rng, torch.get_num_threads())
            generator, before = torch.Generator().manual_seed(int(rng.integers(2**62))), progress.share
            steps, row = self.work.iterate(Moment(progress.iteration, before), rng, generator)
            progress.iteration, progress.steps = progress.iteration + 1, progress.steps + steps
            progress.seconds += time.perf_counter() - began
            progress.share, fresh = min(max(progress.steps / most_steps, progress.seconds / most_seconds), 1.0), False
            rows.append(row)
            if int(progress.share * POINTS) > int(before * POINTS):
                tested = (
                    self.work.test(scenery, progress.iteration)
                    if int(progress.share * TESTS) > int(before * TESTS)
                    else {}
                )
                progress.history.append({"steps": progress.steps, "seconds": progress.seconds} | _means(rows) | tested)
                rows = []
            if progress.share >= 1 or time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                self._save()
                saved_at = time.monotonic()
            watcher(self.name, progress)

    def _save(self) -> None:
        tensors = {}
        for part, module in self.work.modules.items():
            tensors |= tensors_of_learner(module, self.work.optimisers[part], f"{part}/")
        write_tensors(self.checkpoint, "MARLO stage", self.progress, tensors)
        save_hierarchy(self.path / AGENT_FILE, self.agent)


def _means(rows: Sequence[Row]) -> Row:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: float(f"{np.mean([row[name] for row in rows if name in row]):.4g}") for name in names}
