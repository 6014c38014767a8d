from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional, UseAppendAction

from knockback.cli.display import progress_display, stage_display
from knockback.cli.parsing import parse


@dataclass(frozen=True)
class Arguments:
    """Go on with a run from its last checkpoint, until its budget is spent."""

    folder: Positional[Path]
    """The run's folder, or one that `train --seeds` wrote."""
    minutes: float | None = None
    """Extend its budget by this much time."""
    steps: int | None = None
    """Extend its budget by this many steps."""
    game: str | None = None
    """The run's game, if it is not built in: a run folder never causes an import by itself."""
    teacher: str | None = None
    """Its teacher, if that is a module:attribute."""
    network: str | None = None
    """Its network, if that is your own."""
    term: UseAppendAction[tuple[str, ...]] = ()
    """The module:attribute of one of its own reward terms; may repeat."""


def run(words: list[str]) -> None:
    arguments = parse(Arguments, "resume", words)
    from knockback.training.folder import MARLO_MANIFEST, runs_in
    from knockback.training.run import resume

    if (arguments.folder / MARLO_MANIFEST).exists():
        return _resume_marlo(arguments)
    trusted = [name for name in (arguments.game, arguments.teacher, arguments.network, *arguments.term) if name]
    for folder in runs_in(arguments.folder):
        with progress_display(folder) as watcher:
            progress = resume(folder, arguments.minutes, arguments.steps, watcher, trusted)
        print(f"{folder} is done, at {progress.steps:,} steps. To go further, add --minutes or --steps.")


def _resume_marlo(arguments: Arguments) -> None:
    from knockback.marlo.run import resume

    folder = arguments.folder
    with stage_display(folder) as watcher:
        resume(folder, watcher, arguments.steps, arguments.minutes)
    print(f"{folder} is done. Score it with: knockback marlo eval {folder}")
