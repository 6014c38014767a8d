import json
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Literal

from knockback.bench.suite import machine, measure, measure_mission
from knockback.cli.display import print_table
from knockback.cli.parsing import Maps, parse
from knockback.envs.options import require_number
from knockback.evaluation.report import Table
from knockback.games.registry import find_game
from knockback.missions.scenes.catalogue import is_mission

Part = Literal["state", "pixels", "training", "thesis", "sizes", "start", "remote"]


@dataclass(frozen=True)
class Arguments:
    """Measure speed on this machine. Peers are timed in the same run if they are installed (the `bench` extra)."""

    game: str = "sumo"
    """The game whose replayed `expert` games are the workload; or a MARLÖ task or mission file, played at random."""
    map: Maps = ()
    """A map for the environments; may repeat. All of the game's by default."""
    only: tuple[Part, ...] = ("state", "pixels", "training", "thesis")
    """The parts to run."""
    seconds: float = 3.0
    """The least time that each figure is measured for."""
    json: bool = False
    """Print one JSON object."""


def run(words: list[str]) -> None:
    arguments = parse(Arguments, "bench", words)
    name, seconds = arguments.game, require_number("seconds", arguments.seconds, 0, 3600)
    with redirect_stdout(sys.stderr):
        if is_mission(name):
            figures = [figure for part in arguments.only for figure in measure_mission(part, name, seconds)]
        else:
            figures = [figure for part in arguments.only for figure in measure(part, name, arguments.map, seconds)]
            name = find_game(name).name
    if arguments.json:
        results = {figure.name: figure._asdict() | {"ratio": figure.ratio} for figure in figures}
        print(json.dumps({"machine": machine(), "game": name, **results}))
        return
    rows = []
    for figure in figures:
        peer = f"{figure.peer_speed:,.0f} ({figure.ratio:.1f}x)" if figure.peer_speed else "not installed"
        value = f"{figure.speed:.2f}" if figure.unit == "s" else f"{figure.speed:,.0f}"
        rows.append((figure.name, value, figure.unit, figure.peer and f"{figure.peer}: {peer}"))
    title = "{game} on {cores} cores of {processor}".format(game=name, **machine())
    print_table(Table(title, ("What", "Result", "Unit", "Peer"), rows))
