from dataclasses import dataclass, replace
from pathlib import Path

from knockback.cli.parsing import AgentName, MatchArguments, parse_match, require_free
from knockback.engine.link import TICKS_PER_SECOND
from knockback.envs.options import require_number
from knockback.evaluation.players import find_player
from knockback.evaluation.video import film
from knockback.storage import unused_path


@dataclass(frozen=True, kw_only=True)
class Arguments(MatchArguments):
    """Film games through both players' eyes."""

    agent: AgentName
    """A bot (idle, random, novice, skilled, expert), a champion, a run folder, an agent file, or module:attribute."""
    vs: str = "expert"
    """Its opponent, named in the same way."""
    out: Path | None = None
    """An .mp4 or .gif file; by default GAME.mp4, or the next free name."""
    games: int = 1
    """How many to film."""
    seconds: float = 60.0
    """A game that lasts longer is cut off."""
    size: tuple[int, int] = (640, 480)
    """The width and height of each player's half."""
    overwrite: bool = False
    """Replace the file if it exists."""


def run(words: list[str]) -> None:
    arguments, game = parse_match(Arguments, "watch", words)
    names, out = (arguments.agent, arguments.vs), arguments.out or unused_path(Path(f"{game.name}.mp4"))
    players = find_player(names[0], game), find_player(names[1], game)
    require_free(out, arguments.overwrite)
    ticks = round(require_number("seconds", arguments.seconds, 0.05, 1e6) * TICKS_PER_SECOND)
    options = replace(arguments.options(), max_ticks=ticks)
    results = film(game, players, names, out, arguments.games, options, arguments.seed, arguments.size)
    print(f"Wrote {out}: {'; '.join(results)}.")
