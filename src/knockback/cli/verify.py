import json
from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from knockback.cli.parsing import parse
from knockback.evaluation.traces import read_traces, verify


@dataclass(frozen=True)
class Arguments:
    """Replay recorded movement in the engine. The exit code is 1 if any error passes its tolerance."""

    traces: Positional[Path]
    """A JSON Lines file with one scenario a line."""
    json: bool = False
    """Print one JSON object."""


def run(words: list[str]) -> int:
    arguments = parse(Arguments, "verify", words)
    scenarios = read_traces(arguments.traces)
    worst = verify(scenarios)
    passed, ticks = all(error.passes for error in worst.values()), sum(len(scenario.ticks) for scenario in scenarios)
    if arguments.json:
        errors = {name: error._asdict() for name, error in worst.items()}
        print(json.dumps({"passed": passed, "scenarios": len(scenarios), "ticks": ticks, "worst": errors}))
    else:
        for name, error in worst.items():
            place = f" in {error.scenario!r}, tick {error.tick}" if error.size else ""
            print(f"{name}: worst error {error.size:.2g} (tolerance {error.tolerance:g}){place}")
        print(f"{'Passed' if passed else 'FAILED'}: {len(scenarios)} scenarios, {ticks:,} ticks.")
    return 0 if passed else 1
