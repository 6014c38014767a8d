from dataclasses import dataclass
from pathlib import Path

from knockback.cli.display import print_table, progress_display
from knockback.cli.parsing import parse
from knockback.envs.options import Options
from knockback.envs.simulation import BOTS
from knockback.evaluation.matches import play_match
from knockback.evaluation.players import find_player
from knockback.evaluation.report import score_table
from knockback.evaluation.video import film
from knockback.games.registry import find_game
from knockback.storage import unused_path
from knockback.training.configure import configure

GAMES, FILMED, FILMED_TICKS = 500, 4, 600


@dataclass(frozen=True)
class Arguments:
    """Train a Sumo agent from nothing, score it against the bots, and write a video and a report."""

    minutes: float = 3.0
    """Of training."""
    out: Path | None = None
    """A new folder for the run; by default runs/demo, or the next free name."""
    seed: int = 0
    """Of the run."""


def run(words: list[str]) -> None:
    arguments = parse(Arguments, "demo", words)
    settings = configure("sumo", {"minutes": arguments.minutes, "seed": arguments.seed})
    game, out = find_game(settings.game), arguments.out or unused_path(Path("runs/demo"))
    print(f"Training a Sumo agent from nothing for {arguments.minutes:g} minutes, in {out}.", flush=True)
    from knockback.training.folder import RunFolder
    from knockback.training.report import write_run_report
    from knockback.training.run import train

    with progress_display(out) as watcher:
        train(settings, out, watcher)
    agent = find_player(out, game)
    scores = {bot: play_match(game, agent, bot, GAMES, Options(), arguments.seed) for bot in BOTS}
    table = score_table("Against bots that it never trained with", scores)
    print_table(table)
    film(
        game,
        (agent, "expert"),
        ("your agent", "expert"),
        out / "match.mp4",
        FILMED,
        Options(max_ticks=FILMED_TICKS),
        arguments.seed,
    )
    write_run_report(RunFolder(out), [table], "match.mp4")
    print(f"Video:  {out / 'match.mp4'}\nReport: {out / 'report.html'}")
