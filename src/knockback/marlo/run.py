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
from knockback.marlo.settings import MarloSettings, Stage, budgeted, check, configure
from knockback.missions.loader import load_mission
from knockback.training.checkpoint import restore_learner, tensors_of_learner
from knockback.training.folder import MARLO_MANIFEST, Folder, Stamp, package_versions
from knockback.training.schedule import Moment

START = "start.safetensors"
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
    folder = Folder(out, MARLO_MANIFEST)
    with folder.started():
        for name, path in zip(names, missions, strict=True):
            (out / name).parent.mkdir(parents=True)
            shutil.copyfile(path, out / name)
        if init:
            save_hierarchy(out / START, agent)
        stages = {name: stage for name, stage in settings.stages.items() if _applies(stage, agent)}
        stages = budgeted(stages, settings.steps, settings.minutes)
        settings = dataclasses.replace(settings, missions=tuple(names), stages=stages)
        folder.write_manifest(Manifest(folder.format, package_versions(), settings))
    return resume(out, watcher)


def resume(
    path: Path, watcher: Watcher | None = None, steps: int | None = None, minutes: float | None = None
) -> Hierarchy:
    """Go on with a run. With `steps` or `minutes`, its policies then train for that much longer."""
    folder = Folder(path, MARLO_MANIFEST)
    manifest = folder.read(Manifest)
    check(settings := manifest.settings)
    with folder.claimed():
        if steps is not None or minutes is not None:
            settings = _extended(settings, steps, minutes)
            folder.write_manifest(dataclasses.replace(manifest, settings=settings))
        torch.set_num_threads(settings.threads or usable_cores())
        scenery = Scenery(settings.scenes, [load_mission(path / name) for name in settings.missions])
        agent = _new_agent(settings, scenery)
        if (path / START).exists():
            _adopt(agent, load_hierarchy(path / START))
        (path / "stages").mkdir(exist_ok=True)
        for name, stage in settings.stages.items():
            _StageRun(path, name, stage, agent, settings).finish(scenery, watcher or (lambda *_: None))
        save_hierarchy(path / AGENT_FILE, agent)
    return agent


def _applies(stage: Stage, agent: Hierarchy) -> bool:
    return stage.task is None or stage.task in (agent.eyes if stage.kind == "eyes" else agent.tasks)


def _new_agent(settings: MarloSettings, scenery: Scenery) -> Hierarchy:
    posts = {name: post for name, post in settings.policies.items() if post.task in scenery.tasks}
    mapped = {post.task for post in posts.values() if post.build.sense == "map"}
    lenses = {task: scenery.lens(task, task in mapped) for task in scenery.tasks}
    truthful = tuple(name for name, stage in settings.stages.items() if stage.truth)
    return Hierarchy(Card(settings.recipe, lenses, posts, settings.seed, scenery.description, without_eyes=truthful))


def _adopt(agent: Hierarchy, start: Hierarchy) -> None:
    """Take over another agent's networks. Its selector fits only the same tasks."""
    own, theirs = agent.state_dict(), start.state_dict()
    names = [name for name in own if agent.tasks == start.tasks or not name.startswith("selector")]
    same = all(start.card.posts.get(name) == post for name, post in agent.card.posts.items())
    if not same or any(start.card.lenses.get(task) != agent.card.lenses[task] for task in agent.eyes):
        raise UserError("The agent of --init has other policies, tasks or pitches than this run. Use its recipe.")
    agent.load_state_dict(own | {name: theirs[name] for name in names})


def _extended(settings: MarloSettings, steps: int | None, minutes: float | None) -> MarloSettings:
    """Go through the last stage of each policy once more."""
    configure({"steps": steps, "minutes": minutes})  # checks them
    last = {policy: name for name, stage in settings.stages.items() for policy in stage.policies}
    again = {
        f"{name}_{len(settings.stages)}": stage for name, stage in settings.stages.items() if name in last.values()
    }
    return dataclasses.replace(settings, stages=settings.stages | budgeted(again, steps, minutes))


class _StageRun:
    """Every draw follows from the seed, the stage's name and the iteration. Episodes in progress are not saved."""

    def __init__(self, path: Path, name: str, stage: Stage, agent: Hierarchy, settings: MarloSettings) -> None:
        self.path, self.name, self.stage, self.agent, self.settings = path, name, stage, agent, settings
        self.work = Drill(agent, stage) if stage.kind == "policy" else Lesson(agent, stage)
        self.checkpoint, self.progress = path / "stages" / f"{name}.safetensors", Progress()
        if self.checkpoint.exists():
            self.progress, tensors = read_tensors(self.checkpoint, "MARLO stage", Progress)
            try:
                for part, module in self.work.modules.items():
                    restore_learner(module, self.work.optimisers[part], tensors, f"{part}/")
            except RuntimeError:
                raise UserError(f"{self.checkpoint} does not fit {MARLO_MANIFEST}. Has either been edited?") from None
        agent.card.history[name] = self.progress.history

    def finish(self, scenery: Scenery, watcher: Watcher) -> None:
        most_steps = self.stage.steps if "steps" in self.stage.ends_by else np.inf
        most_seconds = 60 * self.stage.minutes if "minutes" in self.stage.ends_by else np.inf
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
        tensors: dict[str, torch.Tensor] = {}
        for part, module in self.work.modules.items():
            tensors |= tensors_of_learner(module, self.work.optimisers[part], f"{part}/")
        write_tensors(self.checkpoint, "MARLO stage", self.progress, tensors)
        save_hierarchy(self.path / AGENT_FILE, self.agent)


def _means(rows: Sequence[Row]) -> Row:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: float(f"{np.mean([row[name] for row in rows if name in row]):.4g}") for name in names}
