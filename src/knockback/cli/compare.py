from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional, UseAppendAction

from knockback.cli.display import print_table
from knockback.cli.parsing import parse
from knockback.errors import UserError
from knockback.storage import unused_path
from knockback.training.comparison import compare, read_runs


@dataclass(frozen=True)
class Arguments:
    """Group runs by the settings that differ, and write their curves with intervals, a table and CSV files."""

    runs: Positional[tuple[Path, ...]]
    """Run folders, or folders that `train --seeds` wrote."""
    out: Path | None = None
    """A folder for the results; by default runs/comparison, or the next free name."""
    figure: UseAppendAction[tuple[str, ...]] = ()
    """A figure of the runs' history to show, such as term/goal; may repeat. The win rates and a few more by default."""
    overwrite: bool = False
    """Write into --out even if it holds something."""


def run(words: list[str]) -> None:
    arguments = parse(Arguments, "compare", words)
    if not arguments.runs:
        raise UserError("Name the runs, as in `knockback compare runs/narrow runs/wide`.")
    runs, out = read_runs(arguments.runs), arguments.out or unused_path(Path("runs/comparison"))
    if any(out.resolve() == run.path.resolve() for run in runs):
        raise UserError(f"{out} is one of the runs. Choose another --out.")
    if out.is_file() or (out.is_dir() and any(out.iterdir()) and not arguments.overwrite):
        raise UserError(f"{out} already holds something. Choose another --out, or add --overwrite.")
    print_table(compare(runs, arguments.figure, out))
    print(f"The report is {out / 'report.html'}.")
