import json
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from knockback.cli.display import print_table
from knockback.cli.parsing import AgentName, MatchArguments, parse_match
from knockback.evaluation.matches import Match, score_of
from knockback.evaluation.players import find_player
from knockback.evaluation.recordings.matches import RecordedMatch
from knockback.evaluation.report import Table, score_table


@dataclass(frozen=True, kw_only=True)
class Arguments(MatchArguments):
    """Play many games between two agents. Seats alternate, and a draw is no win."""

    agent: AgentName
    """A bot (idle, random, novice, skilled, expert), a champion, a run folder, an agent file, or module:attribute."""
    vs: str = "expert"
    """Its opponent, named in the same way."""
    games: int = 1000
    """How many to play."""
    record: Path | None = None
    """A folder in which to keep a recording of each game."""
    json: bool = False
    """Print one JSON object."""


def run(words: list[str]) -> None:
    arguments, game = parse_match(Arguments, "eval", words)
    with redirect_stdout(sys.stderr):  # a user's policy may print
        players = find_player(arguments.agent, game), find_player(arguments.vs, game)
        games, options, seed = arguments.games, arguments.options(), arguments.seed
        if arguments.record:
            names = arguments.agent, arguments.vs
            match: Match = RecordedMatch(game, players, games, options, seed, names, arguments.record)
        else:
            match = Match(game, players, games, options, seed)
        score = score_of(match, closely=True)
    if arguments.json:
        print(json.dumps(score.as_dict() | game.versions))
    else:
        print_table(
            score_table(
                f"{arguments.agent} in {game.name} version {game.version}, bots version {game.bots_version}",
                {arguments.vs: score},
            )
        )
        rows = [
            (name.replace("_", " "), "none" if value is None else f"{value:.2f}") for name, value in score.stats.items()
        ]
        print_table(Table("", ("How it played", ""), rows))
