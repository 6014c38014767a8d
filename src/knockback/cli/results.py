import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from tyro.conf import Positional, arg

from knockback.cli.parsing import parse, require_free
from knockback.errors import UserError, require_known
from knockback.evaluation.recordings.files import SUFFIX, load_recording
from knockback.evaluation.recordings.replay import film_recording
from knockback.games.registry import find_game, stored_game
from knockback.live.records.lifetimes import Lifetimes, read_lifetimes
from knockback.live.records.report import standings_of, write_results_report
from knockback.live.records.results import DEFAULT_RESULTS, read_results
from knockback.storage import unused_path


@dataclass(frozen=True, kw_only=True)
class Report:
    """Report on the games of play, serve and join. `knockback results film RECORDING` films a recorded game."""

    results: Annotated[Positional[Path], arg(metavar="FILE")] = DEFAULT_RESULTS
    """The SQLite file of results."""
    players: Path | None = None
    """A CSV of players' lifetime records against people, for the charts: the columns player, wins and losses."""
    game: str | None = None
    """Count only this game."""
    agent: str | None = None
    """Count only this agent's games."""
    via: Literal["play", "serve", "join"] | None = None
    """Count only the games of this command."""
    out: Path | None = None
    """The HTML report; by default results.html beside the results, or the next free name."""
    overwrite: bool = False
    """Replace the report if it exists."""
    json: bool = False
    """Print one JSON object."""


@dataclass(frozen=True, kw_only=True)
class Film:
    """Film a recorded game through the eyes of each recorded player."""

    recording: Annotated[Positional[Path], arg(metavar="RECORDING")]
    """A file that --record wrote."""
    out: Path | None = None
    """An .mp4 or .gif file; by default the recording's name with .mp4, or the next free name."""
    size: tuple[int, int] = (640, 480)
    """The width and height of each player's view."""
    game: str | None = None
    """The game, if it is not built in."""
    overwrite: bool = False
    """Replace the file if it exists."""


def run(words: list[str]) -> None:
    if words[:1] == ["film"]:
        _film(parse(Film, "results film", words[1:]))
    else:
        _report(parse(Report, "results", words))


def _report(arguments: Report) -> None:
    if arguments.results.suffix == SUFFIX:
        raise UserError(f"To film a recording, run `knockback results film {arguments.results}`.")
    results = read_results(arguments.results)
    if not results:
        raise UserError(f"{arguments.results} holds no games yet.")
    for column in ("via", "game", "agent"):
        if (wanted := getattr(arguments, column)) is not None:
            require_known(f"--{column}", wanted, sorted({getattr(result, column) for result in results}))
            results = [result for result in results if getattr(result, column) == wanted]
    standings = standings_of(results, read_lifetimes(arguments.players) if arguments.players else Lifetimes({}))
    out = arguments.out or unused_path(arguments.results.with_name("results.html"))
    require_free(out, arguments.overwrite)
    write_results_report(out, standings)
    if arguments.json:
        print(json.dumps({"standings": [standing.as_dict() for standing in standings], "report": str(out)}))
        return
    print(*standings, sep="\n")
    if not any(standing.rates for standing in standings):
        lack = f"{arguments.players} lists none of these opponents" if arguments.players else "they need --players"
        print(f"There are no charts: {lack}.")
    print(f"The report is {out}.")


def _film(arguments: Film) -> None:
    recording = load_recording(arguments.recording)
    name = recording.description.game
    game = find_game(arguments.game or stored_game(name, arguments.recording, "Name it with --game module:attribute."))
    if game.name != name:
        raise UserError(f"{arguments.recording} is a game of {name}, not of {game.name}.")
    out = arguments.out or unused_path(arguments.recording.with_suffix(".mp4"))
    require_free(out, arguments.overwrite)
    film_recording(recording, game, out, arguments.size)
    print(f"Wrote {out}.")
