"""A run from start to finish: its teacher, iterations, trials, logs and checkpoints."""

import copy
import dataclasses
import math
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

from knockback.agents.files import load_network, read_tensors, save_network
from knockback.agents.network import Network
from knockback.devices.ranks import ALONE, Ranks
from knockback.envs.simulation import Simulation
from knockback.errors import UserError
from knockback.games.registry import find_game
from knockback.training.board import Board
from knockback.training.checkpoint import load_checkpoint, save_checkpoint
from knockback.training.configure import check, configure, named_code, options_of, untrusted_flags
from knockback.training.crew import Iterate, shared
from knockback.training.folder import Row, RunFolder
from knockback.training.given import from_copies, given_networks, must_train_teacher, named_teacher
from knockback.training.interrupts import GentleInterrupt
from knockback.training.members import read_member, remembered
from knockback.training.offshoots import exploiter_settings, seed_settings, teacher_settings
from knockback.training.progress import Progress
from knockback.training.report import write_run_report
from knockback.training.settings import Device, Settings
from knockback.training.trainer import Trainer, new_network
from knockback.training.trials import MOST_GUESTS, challenge, measure

Watcher = Callable[[Settings, Progress, Row], None]  # told of each iteration
LAST_EXPLOITER = 0.9  # of the run; the learner would have no time to learn from a later one


def train(settings: Settings, out: Path, watcher: Watcher | None = None, ranks: Ranks = ALONE) -> Progress:
    """Start a run in a new folder, and train until its budget is spent. Ctrl-C saves, then raises KeyboardInterrupt."""
    create(settings, out)
    return go_on(settings, out, watcher, ranks)


def go_on(settings: Settings, out: Path, watcher: Watcher | None = None, ranks: Ranks = ALONE) -> Progress:
    """Resume a run whose settings the user has given in this process, and so whose imports are the user's own."""
    return resume(out, watcher=watcher, trusted=named_code(settings), device=settings.device, ranks=ranks)


def create(settings: Settings, out: Path) -> None:
    """Make a run's folder, without training."""
    game = find_game(settings.game)
    networks = given_networks(settings, game)
    probe = Simulation(game, 1, options_of(settings))  # a mistake in a kit, a skin or any code then leaves no folder
    probe.restart()
    probe.tick()
    new_network(settings, game)
    if settings.skins or settings.emblems:
        probe.frames(np.arange(1))
    with RunFolder(out).created(settings):
        for name, network in networks.items():
            save_network(out / name, network)


def resume(
    path: Path,
    minutes: float | None = None,
    steps: int | None = None,
    watcher: Watcher | None = None,
    trusted: Collection[str] = (),
    device: Device | None = None,
    ranks: Ranks = ALONE,
) -> Progress:
    """Go on with a run. `minutes` and `steps` extend its budget.

    Without a `device`, it takes the best one present, unless it was started on the CPU by choice.

    A run folder never causes an import, so each `module:attribute` among its settings must be in `trusted`.
    """
    folder = RunFolder(path)
    manifest = folder.read_manifest()
    if flags := untrusted_flags(manifest.settings, trusted):
        raise UserError(f"{path} names code, and a stored file never causes an import. If you trust it, add {flags}.")
    with folder.claimed():
        check(manifest.settings, find_game(manifest.settings.game))
        if minutes is not None or steps is not None:
            manifest = dataclasses.replace(manifest, settings=_extended(folder, manifest.settings, minutes, steps))
            folder.write_manifest(manifest)
        device = device or ("cpu" if manifest.settings.device == "cpu" else "auto")
        settings = dataclasses.replace(manifest.settings, device=device)
        return _Run(folder, settings, watcher or (lambda *_: None), ranks).finish()


def _extended(folder: RunFolder, settings: Settings, minutes: float | None, steps: int | None) -> Settings:
    """A budget grows by what is given. One of the other kind is dropped, or it would end the run at once."""
    configure(settings.game, {"minutes": minutes, "steps": steps})  # checks them
    so_far = read_tensors(folder.checkpoint, "checkpoint", Progress)[0] if folder.checkpoint.exists() else Progress()
    return dataclasses.replace(
        settings,
        minutes=minutes and minutes + max(settings.minutes or 0, so_far.seconds / 60),
        steps=steps and steps + max(settings.steps or 0, so_far.steps),
    )


@contextmanager
def _with_a_way_on(folder: RunFolder, settings: Settings) -> Iterator[None]:
    """A checkpoint that is lost or damaged leaves the agent that was saved with it."""
    try:
        yield
    except UserError as error:
        way = f"To go on from its last agent in a new run: knockback train {settings.game} --init {folder.latest}"
        raise UserError(f"{error} {way}") from None


class _Run:
    def __init__(self, folder: RunFolder, settings: Settings, watcher: Watcher, ranks: Ranks) -> None:
        self.folder, self.watcher, self.ranks, self.game = folder, watcher, ranks, find_game(settings.game)
        torch.set_num_threads(settings.threads or ranks.cores)
        spent = self._offshoot("teacher", teacher_settings(settings)).seconds if must_train_teacher(settings) else 0.0
        self.settings = settings = from_copies(settings, folder.path)
        network = load_network(settings.init, self.game)[0] if settings.init else new_network(settings, self.game)
        folder.pool.mkdir(exist_ok=True)
        self._recall = remembered(lambda past: read_member(folder.snapshot(past), network, self.game), settings.league)
        teacher = named_teacher(settings, self.game)
        self.trainer = Trainer(settings, self.game, network, self._keep, self._recall, teacher, ranks)
        self._saved_at, self._unsaved = time.monotonic(), False
        if folder.checkpoint.exists() or folder.latest.exists():
            with _with_a_way_on(folder, settings):
                load_checkpoint(folder.checkpoint, self.trainer)
        elif settings.league.seeds > 1:
            self._carry_on_best_seed(spent)
        else:
            self.progress.seconds = spent
            for rival in settings.league.rivals:
                self.trainer.invite(load_network(rival, self.game)[0])

    @property
    def progress(self) -> Progress:
        return self.trainer.progress

    def _offshoot(self, name: str, settings: Settings, until: float = math.inf) -> Progress:
        """Train a run inside this one's folder, or go on with it, as far as a share of its budget."""
        folder = RunFolder(self.folder.path / name)
        if not folder.manifest.exists():
            create(settings, folder.path)
        with folder.claimed():
            return _Run(folder, settings, self.watcher, self.ranks).finish(until)

    def _carry_on_best_seed(self, spent: float) -> None:
        settings, league = self.settings, self.settings.league
        names = [f"seeds/{index + 1}" for index in range(league.seeds)]
        seeds = [self._offshoot(n, seed_settings(settings, i), league.seed_share) for i, n in enumerate(names)]
        folders = [RunFolder(self.folder.path / name) for name in names]
        networks, best = [load_network(folder.latest, self.game)[0] for folder in folders], 0
        partners = [style for seed in seeds for style in seed.partners.styles]
        for index in range(1, len(seeds)):
            verdict = challenge(networks[index], networks[best], partners, (), settings, self.game, settings.seed)
            best = index if verdict.dethrones else best
        self.folder.take_over(folders[best])
        load_checkpoint(folders[best].checkpoint, self.trainer)
        self.progress.seconds = spent + sum(seed.seconds for seed in seeds)
        for network in networks[:best] + networks[best + 1 :]:
            self.trainer.invite(network)
        self._save()

    def _train_exploiter(self) -> None:
        """The checkpoint that it starts from stays as it is until the exploiter is done."""
        self._save()
        name, progress = f"exploiters/{self.progress.iteration}", self.progress
        progress.seconds += self._offshoot(
            name, exploiter_settings(self.settings, progress, self.folder.latest)
        ).seconds
        self.trainer.invite(load_network(self.folder.path / name, self.game)[0])
        progress.exploited = progress.iteration
        self._save()

    def _keep(self, iteration: int, network: Network) -> None:
        save_network(self.folder.snapshot(iteration), network)

    def finish(self, until: float = math.inf) -> Progress:
        progress, folder, every = self.progress, self.folder, self.settings.league.exploit_every
        if folder.checkpoint.exists():
            self._publish()  # in case the last process died between its checkpoint and this
        if (progress.is_done(self.settings) or progress.share >= until) and folder.report.exists():
            return progress
        folder.cut_history(progress.iteration)
        board = Board(folder.tensorboard, progress.steps + 1)
        try:
            with shared(self.trainer) as iterate, GentleInterrupt(lambda: self._unsaved) as interrupt:
                while not (progress.is_done(self.settings) or progress.share >= until or interrupt.asked):
                    due = every and progress.iteration >= progress.exploited + every
                    if due and progress.share < LAST_EXPLOITER and self.trainer.lineup.pasts:
                        self._train_exploiter()
                    self._iterate(iterate, board)
                if self._unsaved:
                    self._save()
        finally:
            if folder.checkpoint.exists():
                write_run_report(folder)
        if interrupt.asked:
            raise KeyboardInterrupt
        return progress

    def _iterate(self, iterate: Iterate, board: Board) -> None:
        settings, progress, began = self.settings, self.progress, time.perf_counter()
        steps, row = iterate()
        row["steps_a_second"] = steps / (time.perf_counter() - began)
        progress.advance(steps, time.perf_counter() - began, settings)
        self._unsaved = True
        if progress.iteration % settings.trials.every == 0 or progress.is_done(settings):
            began = time.perf_counter()
            row |= self._hold_trials()
            progress.seconds += time.perf_counter() - began
        board.add(row, progress.steps)
        row = {"iteration": progress.iteration, "steps": progress.steps, "seconds": progress.seconds, **row}
        self.folder.append_history(row)
        if progress.iteration == 1 or time.monotonic() - self._saved_at >= settings.checkpoint_seconds:
            self._save()
        self.watcher(settings, progress, row)

    def _save(self) -> None:
        save_checkpoint(self.folder.checkpoint, self.trainer)
        self._publish()
        self._saved_at, self._unsaved = time.monotonic(), False

    def _hold_trials(self) -> Row:
        """They are played on the CPU."""
        settings, progress, network = self.settings, self.progress, copy.deepcopy(self.trainer.network).cpu()
        seed, row, verdict = settings.seed + (progress.iteration << 32) + (1 << 63), {}, None
        if progress.best is not None:
            guests = [self._recall(guest) for guest in progress.pool.guests[:MOST_GUESTS]]
            holder, partners = self._recall(progress.best), progress.partners.styles
            verdict = challenge(network, holder, partners, guests, settings, self.game, seed)
            row = {"challenged": progress.best, "points/challenged": verdict.points}
        if verdict is None or verdict.dethrones:
            self._keep(progress.iteration, network)
            progress.best = progress.iteration
        for bot, score in measure(network, settings, self.game, seed).items():
            row |= {f"win_rate/{bot}": score.win_rate, f"points/{bot}": score.points}
        return row | {"best_iteration": progress.best or 0}

    def _publish(self) -> None:
        """Write the agents that go with the checkpoint, and drop the past selves that it no longer needs."""
        progress, folder, network = self.progress, self.folder, self.trainer.network
        save_network(folder.latest, network)
        save_network(folder.best, network if progress.best is None else self._recall(progress.best))
        needed = {folder.snapshot(past) for past in (*progress.pool.scores, *progress.opponents, progress.best or 0)}
        for path in set(folder.pool.glob("*.safetensors")) - needed:
            path.unlink()
