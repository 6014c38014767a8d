from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tyro.conf import Positional, UseAppendAction

from knockback.cli.display import progress_display, stage_display
from knockback.cli.parsing import parse
from knockback.errors import UserError
from knockback.training.settings import Device

if TYPE_CHECKING:
    from knockback.devices.ranks import Ranks


@dataclass(frozen=True)
class Arguments:
    """Go on with a run from its last checkpoint, until its budget is spent."""

    folder: Positional[Path]
    """The run's folder, or one that `train --seeds` wrote."""
    minutes: float | None = None
    """Extend its budget by this much time."""
    steps: int | None = None
    """Extend its budget by this many steps."""
    device: Device | None = None
    """By default the best one present, unless the run was started with --device cpu."""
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
    from knockback.training.crew import lead

    trusted = [name for name in (arguments.game, arguments.teacher, arguments.network, *arguments.term) if name]
    lead(lambda ranks: _resume(arguments, trusted, ranks), trusted)


def _resume(arguments: Arguments, trusted: list[str], ranks: "Ranks") -> None:
    from knockback.training.folder import MARLO_MANIFEST, runs_in
    from knockback.training.run import resume

    if (arguments.folder / MARLO_MANIFEST).exists():
        if arguments.device == "cuda" or ranks.count > 1:
            raise UserError("A MARLÖ run trains in one process on the CPU. Leave out --device and torchrun.")
        return _resume_marlo(arguments)
    for folder in runs_in(arguments.folder):
        with progress_display(folder) as watcher:
            progress = resume(folder, arguments.minutes, arguments.steps, watcher, trusted, arguments.device, ranks)
        print(f"{folder} is done, at {progress.steps:,} steps. To go further, add --minutes or --steps.")


def _resume_marlo(arguments: Arguments) -> None:
    from knockback.marlo.run import resume

    folder = arguments.folder
    with stage_display(folder) as watcher:
        resume(folder, watcher, arguments.steps, arguments.minutes)
    print(f"{folder} is done. Score it with: knockback marlo eval {folder}")
