"""What the terminal shows: tables, and a run's progress."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.table import Table as RichTable

from knockback.evaluation.report import Table

if TYPE_CHECKING:
    from knockback.marlo import run as marlo
    from knockback.training.folder import Row
    from knockback.training.progress import Progress as RunProgress
    from knockback.training.run import Watcher
    from knockback.training.settings import Settings

LOG_SECONDS = 15  # between lines, where there is no terminal to redraw


def print_table(table: Table) -> None:
    shown = RichTable(*table.header, title=table.title, title_justify="left", box=box.SIMPLE_HEAD)
    for row in table.rows:
        shown.add_row(*map(str, row))
    for column in shown.columns:
        column.overflow = "fold"
    Console(markup=False, emoji=False, highlight=False).print(shown)


@contextmanager
def _bar(folder: Path) -> Iterator[Callable[[float, str], None]]:
    """Show a share and a line of text on standard error, and say how to go on after Ctrl-C."""
    console = Console(stderr=True, markup=False, highlight=False)
    columns = BarColumn(12), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=console, disable=not console.is_terminal, refresh_per_second=2)
    task, logged = bar.add_task("starting", total=1), 0.0

    def show(share: float, text: str) -> None:
        nonlocal logged
        bar.update(task, completed=share, description=text)
        if bar.disable and (time.monotonic() - logged > LOG_SECONDS or share >= 1):
            logged = time.monotonic()
            console.print(f"{share:4.0%} {text}", soft_wrap=True)

    try:
        with bar:
            yield show
    except KeyboardInterrupt:
        console.print(f"Stopped. Go on with: knockback resume {folder}", soft_wrap=True)
        raise


@contextmanager
def progress_display(folder: Path) -> Iterator["Watcher"]:
    """A duel run's speed, time left and strength."""
    strengths = dict[str, str]()

    def watch(settings: "Settings", progress: "RunProgress", row: "Row") -> None:
        rates = [
            f"{name.removeprefix('win_rate/')} {rate:.0%}" for name, rate in row.items() if name.startswith("win_rate/")
        ]
        if rates:
            strengths[settings.obs] = f" | beats {', '.join(rates)}"
        left = [] if settings.minutes is None else [60 * settings.minutes - progress.seconds]
        left += [] if settings.steps is None else [(settings.steps - progress.steps) / row["steps_a_second"]]
        speed = f"{progress.steps / 1e6:.2f}M steps, {row['steps_a_second']:,.0f}/s"
        text = f"{settings.obs}: {speed}, {_clock(min(left))} left{strengths.get(settings.obs, '')}"
        show(1.0 if progress.is_done(settings) else progress.share, text)

    with _bar(folder) as show:
        yield watch


@contextmanager
def stage_display(folder: Path) -> Iterator["marlo.Watcher"]:
    """A MARLÖ run's stage, speed and latest figures."""

    def watch(stage: str, progress: "marlo.Progress") -> None:
        last = progress.history[-1] if progress.history else {}
        forms = {"return": "return {:.2f}", "success_rate": "success {:.0%}", "errors": "{:.3f} errors a frame"}
        speed = f"{progress.steps / 1e6:.2f}M steps, {progress.steps / progress.seconds:,.0f}/s"
        left = _clock(progress.seconds * (1 / progress.share - 1))
        figures = "".join(f" | {form.format(last[name])}" for name, form in forms.items() if name in last)
        show(progress.share, f"{stage}: {speed}, {left} left{figures}")

    with _bar(folder) as show:
        yield watch


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(max(round(seconds), 0), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
