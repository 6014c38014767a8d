"""All the GPU's checks, within a time limit. Each job has a process of its own, so one failure hides no other."""

import math
import multiprocessing
import queue
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from knockback.bench import gpu_checks as checks
from knockback.bench.gpu_checks import Check
from knockback.envs.cpu import usable_cores
from knockback.games.registry import BUILT_IN

TRAINED = "sumo"  # the game that the targets for training are set in
AROUND_TRAINING = 75.0  # seconds to start a run, and to score it
Job = partial[Iterator[Check]]


def run_checks(parts: Collection[str], out: Path, seconds: float) -> Iterator[Check]:
    """Games compile side by side, speeds are measured one at a time, and the two runs then share what time is left."""
    deadline = time.monotonic() + seconds
    if "agreement" in parts:
        yield from _side_by_side([partial(checks.agreement, game) for game in BUILT_IN], deadline)
    if "speed" in parts:
        for job in (
            *(partial(checks.batch_speeds, game) for game in BUILT_IN),
            partial(checks.training_speeds, TRAINED),
        ):
            yield from _side_by_side([job], deadline)
    runs: dict[str, Callable[..., Iterator[Check]]] = {
        "pixels": checks.pixels_from_nothing,
        "thesis": checks.short_thesis,
    }
    if chosen := [name for name in runs if name in parts]:
        minutes = max(deadline - time.monotonic() - AROUND_TRAINING, 1) / 60
        threads = max(usable_cores() // len(chosen), 1)
        yield from _side_by_side(
            [partial(runs[name], TRAINED, out / name, minutes, threads) for name in chosen], deadline
        )


def _side_by_side(jobs: list[Job], deadline: float) -> Iterator[Check]:
    """A job that fails, or is not done in time, gives a check that has not passed."""
    context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
    results = context.Queue()
    processes = [context.Process(target=_work, args=(job, results)) for job in jobs]
    for process in processes:
        process.start()
    try:
        while time.monotonic() < deadline and (any(each.is_alive() for each in processes) or not results.empty()):
            with suppress(queue.Empty):
                yield results.get(timeout=0.1)
        for job, process in zip(jobs, processes, strict=True):
            if process.exitcode != 0:
                yield _failed(job, "out of time" if process.is_alive() else f"ended with code {process.exitcode}")
    finally:
        for process in processes:
            process.kill()
            process.join()


def _work(job: Job, results: Any) -> None:
    try:
        for check in job():
            results.put(check)
    except Exception as error:
        traceback.print_exc()
        results.put(_failed(job, repr(error)[:200]))


def _failed(job: Job, why: str) -> Check:
    return Check(f"{job.args[0]}: {job.func.__name__.replace('_', ' ')}", math.nan, math.nan, note=why)
