"""A run from start to finish: its teacher, iterations, trials, logs and checkpoints."""

import dataclasses
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter

from knockback.agents.files import load_network, read_tensors, save_network
from knockback.agents.network import Network
from knockback.envs.cpu import usable_cores
from knockback.envs.simulation import Simulation
from knockback.errors import UserError
from knockback.games.game import Game
from knockback.games.registry import find_game, stored_game
from knockback.training.checkpoint import load_checkpoint, save_checkpoint
from knockback.training.configure import check, configure, options_of
from knockback.training.folder import Row, RunFolder
from knockback.training.progress import Progress
from knockback.training.report import write_run_report
from knockback.training.schedule import points_of
from knockback.training.settings import Settings
from knockback.training.trainer import Trainer, new_network
from knockback.training.trials import dethrones, measure

Watcher = Callable[[Settings, Progress, Row], None]  # told of each iteration
SHARED_WITH_TEACHER = (
    "seed",
    "map",
    "ping",
    "ping_spread",
    "jitter",
    "max_ticks",
    "threads",
    "knockback",
    "kit",
    "hide_unseen",
)


def train(settings: Settings, out: Path, watcher: Watcher | None = None) -> Progress:
    """Start a run in a new folder, and train until its budget is spent. Ctrl-C saves, then raises KeyboardInterrupt."""
    game = find_game(settings.game)
    start = _given_start(settings, game)
    teacher = load_network(settings.teacher.agent, game)[0] if settings.teacher.agent else None
    if teacher and not _is_taught(settings):
        raise UserError("teacher.agent is given, but teacher.weight is 0. Give it a weight, such as 1.")
    probe = Simulation(game, 1, options_of(settings))  # a mistake in a kit, a skin or the rules then leaves no folder
    probe.restart()
    probe.compile()
    if settings.skins or settings.emblems:
        probe.frames(np.arange(1))
    folder = RunFolder.create(out, settings)
    for name, network in (("start", start), ("teacher", teacher)):  # the run must not depend on files outside it
        if network:
            save_network(folder.path / f"{name}.safetensors", network)
    return resume(out, watcher=watcher, game=settings.game)


def resume(
    path: Path,
    minutes: float | None = None,
    steps: int | None = None,
    watcher: Watcher | None = None,
    game: str | None = None,
) -> Progress:
    """Go on with a run. `minutes` and `steps` extend its budget.

    A game that is not built in must be named again, since a run folder never causes an import.
    """
    folder = RunFolder(path)
    manifest = folder.read_manifest()
    if game is None:
        stored_game(manifest.settings.game, path, f"If you trust it, add --game {manifest.settings.game}.")
    elif game != manifest.settings.game:
        raise UserError(f"{path} is a run of {manifest.settings.game}, not of {game}.")
    with folder.claimed():
        check(manifest.settings, find_game(manifest.settings.game))
        if minutes is not None or steps is not None:
            manifest = dataclasses.replace(manifest, settings=_extended(folder, manifest.settings, minutes, steps))
            folder.write_manifest(manifest)
        return _Run(folder, manifest.settings, watcher or (lambda *_: None)).finish()


def _extended(folder: RunFolder, settings: Settings, minutes: float | None, steps: int | None) -> Settings:
    """A budget grows by what is given. One of the other kind is dropped, or it would end the run at once."""
    configure(settings.game, {"minutes": minutes, "steps": steps})  # checks them
    so_far = read_tensors(folder.checkpoint, "checkpoint", Progress)[0] if folder.checkpoint.exists() else Progress()
    return dataclasses.replace(
        settings,
        minutes=minutes and minutes + max(settings.minutes or 0, so_far.seconds / 60),
        steps=steps and steps + max(settings.steps or 0, so_far.steps),
    )


def _is_taught(settings: Settings) -> bool:
    return max(points_of(settings.teacher.weight).values) > 0


def _given_start(settings: Settings, game: Game) -> Network | None:
    if settings.init is None:
        return None
    given, network = load_network(settings.init, game)[0], new_network(settings, game)
    for name, theirs, ours in [("obs", given.card.obs, settings.obs)] + [
        (f"agent.{name}", getattr(given.card.design, name), getattr(settings.agent, name))
        for name in ("channels", "layers", "memory")
    ]:
        if theirs != ours:
            value = " ".join(map(str, theirs)) if isinstance(theirs, tuple) else theirs
            raise UserError(f"{settings.init} has another network than this run. To match it, add --{name} {value}.")
    network.load_state_dict(given.state_dict())
    network.card = dataclasses.replace(network.card, steps=given.card.steps)
    return network


class _Run:
    def __init__(self, folder: RunFolder, settings: Settings, watcher: Watcher) -> None:
        self.folder, self.settings, self.watcher, self.game = folder, settings, watcher, find_game(settings.game)
        torch.set_num_threads(settings.threads or usable_cores())
        teacher, teacher_seconds = self._teacher()
        start = folder.path / "start.safetensors"
        network = load_network(start, self.game)[0] if settings.init else new_network(settings, self.game)
        folder.pool.mkdir(exist_ok=True)
        self._recall = lru_cache(2 * settings.league.groups)(
            lambda past: load_network(folder.snapshot(past), self.game)[0]
        )
        self.trainer = Trainer(settings, self.game, network, self._keep, self._recall, teacher)
        self.trainer.progress.seconds = teacher_seconds
        if folder.checkpoint.exists():
            load_checkpoint(folder.checkpoint, self.trainer)
        self.progress = self.trainer.progress
        self._saved_at, self._unsaved, self._interrupted = time.monotonic(), False, False

    def _teacher(self) -> tuple[Network | None, float]:
        settings, place = self.settings, self.folder.path / "teacher"
        if not _is_taught(settings):
            return None, 0.0
        if settings.teacher.agent:
            return load_network(place.with_suffix(".safetensors"), self.game)[0], 0.0
        if RunFolder(place).manifest.exists():
            progress = resume(place, watcher=self.watcher, game=settings.game)
        else:
            budget = {
                "minutes": settings.minutes and settings.minutes * settings.teacher.share,
                "steps": min(settings.teacher.steps, 10 * (settings.steps or settings.teacher.steps)),
            }
            shared = {name: getattr(settings, name) for name in SHARED_WITH_TEACHER}
            if not settings.league.sparring:  # self-play alone holds for the teacher too
                shared["league"] = {"sparring": 0.0}
            if settings.recipe == "fast":
                shared["rewards"] = settings.rewards
            progress = train(configure(settings.game, shared, budget), place, self.watcher)
        return load_network(place, self.game)[0], progress.seconds

    def _keep(self, iteration: int, network: Network) -> None:
        save_network(self.folder.snapshot(iteration), network)

    def finish(self) -> Progress:
        progress, folder = self.progress, self.folder
        if folder.checkpoint.exists():
            self._publish()  # in case the last process died between its checkpoint and this
        if progress.is_done(self.settings) and folder.report.exists():
            return progress
        folder.cut_history(progress.iteration)
        try:
            with (
                closing(SummaryWriter(str(folder.tensorboard), purge_step=progress.steps + 1)) as writer,
                self._gentle_interrupt(),
            ):
                while not progress.is_done(self.settings) and not self._interrupted:
                    self._iterate(writer)
        finally:
            if folder.checkpoint.exists():
                write_run_report(folder)
        if self._interrupted:
            raise KeyboardInterrupt
        return progress

    def _iterate(self, writer: SummaryWriter) -> None:
        settings, progress, began = self.settings, self.progress, time.perf_counter()
        steps, row = self.trainer.iterate()
        row["steps_a_second"] = steps / (time.perf_counter() - began)
        progress.advance(steps, time.perf_counter() - began, settings)
        self._unsaved = True
        if progress.iteration % settings.trials.every == 0 or progress.is_done(settings):
            began = time.perf_counter()
            row |= self._hold_trials()
            progress.seconds += time.perf_counter() - began
        for name, value in row.items():
            writer.add_scalar(name, value, progress.steps)
        row = {"iteration": progress.iteration, "steps": progress.steps, "seconds": progress.seconds, **row}
        self.folder.append_history(row)
        due = progress.iteration == 1 or time.monotonic() - self._saved_at >= settings.checkpoint_seconds
        if due or progress.is_done(settings) or self._interrupted:
            save_checkpoint(self.folder.checkpoint, self.trainer)
            self._publish()
            self._saved_at, self._unsaved = time.monotonic(), False
        self.watcher(settings, progress, row)

    def _hold_trials(self) -> Row:
        progress, network = self.progress, self.trainer.network
        seed = self.settings.seed + (progress.iteration << 32) + (1 << 63)
        if progress.best is None or dethrones(network, self._recall(progress.best), self.settings, self.game, seed):
            self._keep(progress.iteration, network)
            progress.best = progress.iteration
        return {"best_iteration": progress.best, **measure(network, self.settings, self.game, seed)}

    def _publish(self) -> None:
        """Write the agents that go with the checkpoint, and drop the past selves that it no longer needs."""
        progress, folder, network = self.progress, self.folder, self.trainer.network
        save_network(folder.latest, network)
        save_network(folder.best, network if progress.best is None else self._recall(progress.best))
        needed = {folder.snapshot(past) for past in (*progress.pool.scores, *progress.opponents, progress.best or 0)}
        for path in set(folder.pool.glob("*.safetensors")) - needed:
            path.unlink()

    @contextmanager
    def _gentle_interrupt(self) -> Iterator[None]:
        """Ctrl-C lets the iteration end and be saved. With nothing unsaved, or a second time, it stops at once."""

        def interrupt(*_: object) -> None:
            if self._interrupted or not self._unsaved:
                raise KeyboardInterrupt
            self._interrupted = True

        if threading.current_thread() is not threading.main_thread():
            yield
            return
        before = signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)
