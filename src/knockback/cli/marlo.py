import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import tyro
from tyro.conf import Positional, UseAppendAction

from knockback.cli.display import print_table, stage_display
from knockback.cli.parsing import require_free, run_action
from knockback.errors import require_whole
from knockback.missions.loader import load_mission
from knockback.missions.scenes.catalogue import SceneSet, scenes_of
from knockback.storage import unused_path
from knockback.tables import read_table

Missions = UseAppendAction[tuple[Path, ...]]
Agent = Annotated[Positional[Path | None], tyro.conf.arg(metavar="DIR")]
SETS = {
    "unseen": "scenes that training never draws",
    "test": "the two test scenes of each",
    "train": "the five training scenes of each",
    "endless": "scenes of the kind that the fast recipe trains on",
}


@dataclass(frozen=True)
class Train:
    """Train the hierarchical agent. `knockback resume DIR` goes on with a run that was stopped."""

    recipe: Literal["fast", "paper"] | None = None
    """Our best, which is the default, or the paper's own."""
    mission: Missions = ()
    """A Malmo mission file to train on, in place of our scenes; may repeat."""
    out: Path | None = None
    """A new folder for the run; by default runs/marlo, or the next free name."""
    minutes: float | None = None
    """Share this much time out among the stages."""
    steps: int | None = None
    """Share this many steps out among them. With neither, the recipe's own hold."""
    seed: int | None = None
    """Of the weights, the scenes and every draw; 0 by default."""
    init: str | None = None
    """Start from the networks of a run folder or agent file, or of the word "shipped"."""
    config: Path | None = None
    """A TOML file that is laid over the recipe."""
    threads: int | None = None
    """All usable cores by default."""


@dataclass(frozen=True)
class Eval:
    """Score an agent, its baselines and the planner, and write a report."""

    agent: Agent = None
    """A run folder or agent file; by default the shipped agent."""
    mission: Missions = ()
    """A Malmo mission file to play, in place of our scenes; may repeat."""
    scenes: SceneSet = "unseen"
    """Which of our scenes."""
    episodes: int = 300
    """For each task. Its scenes take turns."""
    seed: int = 0
    """The same seed gives the same episodes."""
    out: Path | None = None
    """The report; by default marlo.html, or the next free name."""
    overwrite: bool = False
    """Replace the report if it exists."""
    json: bool = False
    """Print one JSON object."""


@dataclass(frozen=True)
class Watch:
    """Film episodes through both agents' eyes."""

    agent: Agent = None
    """A run folder or agent file; by default the shipped agent."""
    mission: Missions = ()
    """A Malmo mission file to film, in place of one unseen scene of each task; may repeat."""
    method: Literal["hierarchical", "right", "random", "distilled", "planner"] = "hierarchical"
    """The agent itself, or one of its baselines."""
    seed: int = 0
    """Picks the scenes, and what happens in them."""
    size: tuple[int, int] = (640, 480)
    """The width and height of each agent's half."""
    out: Path | None = None
    """An .mp4 or .gif file; by default marlo.mp4, or the next free name."""
    overwrite: bool = False
    """Replace the file if it exists."""


def run(words: list[str]) -> None:
    run_action("marlo", {"train": (Train, _train), "eval": (Eval, _eval), "watch": (Watch, _watch)}, words)


def _train(arguments: Train) -> None:
    from knockback.marlo.agent import load_hierarchy
    from knockback.marlo.run import train
    from knockback.marlo.settings import configure

    flags = {name: getattr(arguments, name) for name in ("recipe", "minutes", "steps", "seed", "threads")}
    given = {name: value for name, value in flags.items() if value is not None}
    settings = configure(read_table(arguments.config) if arguments.config else {}, given)
    init = load_hierarchy(None if arguments.init == "shipped" else arguments.init) if arguments.init else None
    out = arguments.out or unused_path(Path("runs/marlo"))
    with stage_display(out) as watcher:
        train(settings, out, arguments.mission, init, watcher)
    print(f"The agent is {out}. Score it with: knockback marlo eval {out}")


def _eval(arguments: Eval) -> None:
    missions, out = [*map(load_mission, arguments.mission)], arguments.out or unused_path(Path("marlo.html"))
    require_whole("seed", arguments.seed, 0, 2**62)
    require_free(out, arguments.overwrite)
    from knockback.marlo import report
    from knockback.marlo.agent import load_hierarchy

    agent = load_hierarchy(arguments.agent)
    if missions:
        trials, scenes = report.trials_on_missions(agent, missions), ", ".join(mission.name for mission in missions)
    else:
        trials, scenes = report.trials_on_scenes(agent, arguments.scenes, arguments.episodes), SETS[arguments.scenes]
    results = report.evaluate(agent, trials, arguments.episodes, arguments.seed)
    report.write_marlo_report(out, agent, results, scenes)
    if arguments.json:
        print(json.dumps(results))
    else:
        for table in report.tables_of(results):
            print_table(table)
    print(f"The report is {out}. The paper's figures come from real Minecraft and other scenes.", file=sys.stderr)


def _watch(arguments: Watch) -> None:
    missions, out = [*map(load_mission, arguments.mission)], arguments.out or unused_path(Path("marlo.mp4"))
    require_whole("seed", arguments.seed, 0, 2**62)
    require_free(out, arguments.overwrite)
    from knockback.marlo.agent import load_hierarchy
    from knockback.marlo.film import film
    from knockback.marlo.report import trials_on_missions

    agent = load_hierarchy(arguments.agent)
    missions = missions or [scenes_of(task, "unseen", 1, arguments.seed)[0] for task in agent.tasks]
    trials_on_missions(agent, missions)  # refuses what the agent cannot play
    results = film(agent, arguments.method, missions, out, arguments.seed, arguments.size)
    print(f"Wrote {out}: {'; '.join(results)}.")
