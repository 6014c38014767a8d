import json
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from tyro.conf import Positional

from knockback.cli.display import print_table
from knockback.cli.parsing import MatchArguments, parse_match, require_free
from knockback.evaluation.ratings import round_robin
from knockback.evaluation.report import write_report
from knockback.storage import unused_path


@dataclass(frozen=True, kw_only=True)
class Arguments(MatchArguments):
    """Have every agent play every other, and rate them on the Elo scale."""

    agents: Positional[tuple[str, ...]]
    """Two or more bots, run folders, agent files or module:attribute names."""
    games: int = 200
    """For each pair."""
    out: Path | None = None
    """The HTML report; by default runs/GAME-ranking.html, or the next free name."""
    overwrite: bool = False
    """Replace the report if it exists."""
    json: bool = False
    """Print one JSON object."""


def run(words: list[str]) -> None:
    arguments, game = parse_match(Arguments, "rank", words)
    out = arguments.out or unused_path(Path("runs") / f"{game.name}-ranking.html")
    require_free(out, arguments.overwrite)
    with redirect_stdout(sys.stderr):  # a user's policy may print
        ranking = round_robin(game, arguments.agents, arguments.games, arguments.options(), arguments.seed)
    summary = (
        f"{arguments.games:,} games a pair of {game.name} version {game.version}, bots version {game.bots_version}. "
        "Ratings are on the Elo scale, around a mean of 1000; a draw counts half."
    )
    write_report(out, f"{game.name} ranking", summary, ranking.tables())
    if arguments.json:
        matches = [{"agent": a, "vs": b, **score.as_dict()} for (a, b), score in ranking.scores.items()]
        print(json.dumps({"ratings": ranking.ratings, "matches": matches, "report": str(out)} | game.versions))
    else:
        print_table(ranking.tables()[0])
        print(f"The report is {out}.")
