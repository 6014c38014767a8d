import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from knockback.cli.display import print_table
from knockback.cli.parsing import parse
from knockback.devices.choice import gpu_problem
from knockback.envs.options import require_number
from knockback.errors import UserError
from knockback.evaluation.report import Table
from knockback.storage import unused_path, write_whole
from knockback.training.folder import RunFolder


@dataclass(frozen=True)
class Arguments:
    """Check that the GPU agrees with the CPU, measure its speed beside the peers, and train on it.

    The targets for speed and learning are an H100's. The exit code is 1 if any check fails.
    """

    only: tuple[Literal["agreement", "speed", "pixels", "thesis"], ...] = ("agreement", "speed", "pixels", "thesis")
    """The parts to run. The last two are training runs, which share the time that is left."""
    minutes: float = 7.5
    """Whatever is not done by then is stopped."""
    out: Path | None = None
    """A new folder for the runs and checks.json; by default runs/gpu, or the next free name."""
    json: bool = False
    """Print one JSON object."""


def run(words: list[str]) -> int:
    arguments = parse(Arguments, "gpu", words)
    seconds, out = 60 * require_number("minutes", arguments.minutes, 1, 1440), arguments.out
    if problem := gpu_problem():
        raise UserError(problem)
    RunFolder(out := out or unused_path(Path("runs/gpu"))).require_empty()
    out.mkdir(parents=True, exist_ok=True)

    import torch

    from knockback.bench.gpu import run_checks

    device, checks, rows, report = torch.cuda.get_device_name(), [], [], b""
    for check in run_checks(arguments.only, out, seconds):
        checks.append(check._asdict() | {"passed": check.passed})
        write_whole(out / "checks.json", report := msgspec.json.encode({"device": device, "checks": checks}))
        target = f"{'at most' if check.at_most else 'at least'} {_shown(check.target)}"
        rows.append((check.name, _shown(check.value), target, "yes" if check.passed else "NO", check.note))
        print(*rows[-1], sep=" | ", file=sys.stderr)
    if arguments.json:
        print(report.decode())
    else:
        print_table(Table(device, ("Check", "Measured", "Target", "Passed", "Note"), rows))
    return int(not all(check["passed"] for check in checks))


def _shown(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"
