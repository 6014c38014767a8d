"""What the terminal shows: tables, and a run's progress."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.table import Table as RichTable

from knockback.evaluation.report import Table

if TYPE_CHECKING:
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
def progress_display(folder: Path) -> Iterator["Watcher"]:
    """Show speed, time left and strength on standard error, and say how to go on after Ctrl-C."""
    console = Console(stderr=True, markup=False, highlight=False)
    columns = BarColumn(12), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=console, disable=not console.is_terminal, refresh_per_second=2)
    task, strengths, logged = bar.add_task("starting", total=1), dict[str, str](), 0.0

    def watch(settings: "Settings", progress: "RunProgress", row: "Row") -> None:
        nonlocal logged
        rates = [
            f"{name.removeprefix('win_rate/')} {rate:.0%}" for name, rate in row.items() if name.startswith("win_rate/")
        ]
        if rates:
            strengths[settings.obs] = f" | beats {', '.join(rates)}"
        left = [] if settings.minutes is None else [60 * settings.minutes - progress.seconds]
        left += [] if settings.steps is None else [(settings.steps - progress.steps) / row["steps_a_second"]]
        speed = f"{progress.steps / 1e6:.2f}M steps, {row['steps_a_second']:,.0f}/s"
        text = f"{settings.obs}: {speed}, {_clock(min(left))} left"
        bar.update(task, completed=progress.share, description=text + strengths.get(settings.obs, ""))
        if bar.disable and (time.monotonic() - logged > LOG_SECONDS or progress.is_done(settings)):
            logged = time.monotonic()
            console.print(f"{progress.share:4.0%} {bar.tasks[0].description}", soft_wrap=True)

    try:
        with bar:
            yield watch
    except KeyboardInterrupt:
        console.print(f"Stopped. Go on with: knockback resume {folder}", soft_wrap=True)
        raise


def _clock(seconds: float) -> str:
    minutes, seconds = divmod(max(round(seconds), 0), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
