import argparse
import dataclasses
from dataclasses import dataclass
from pathlib import Path

from knockback.cli.display import progress_display
from knockback.cli.parsing import GameName, Maps, Ping, named_game, parse
from knockback.games.registry import find_game
from knockback.storage import unused_path
from knockback.training.configure import configure, layered, read_config
from knockback.training.settings import Settings


@dataclass(frozen=True)
class Arguments(Settings):
    """Train an agent by self-play. The defaults are the recipe's; a --config file comes over those, and flags last."""

    game: GameName
    """The game's name."""
    map: Maps = ()
    """A map to train on; may repeat. All of the game's by default."""
    ping: Ping = (50.0,)
    """Round trip in milliseconds: one number, or A,B for the learner and its opponent."""
    out: Path | None = None
    """A new folder for the run; by default runs/GAME, or the next free name."""
    config: Path | None = None
    """A TOML file of settings, named as the flags are."""


def run(words: list[str]) -> None:
    arguments = dataclasses.asdict(parse(Arguments, "train", words, default=_defaults(words)))
    out, _ = arguments.pop("out"), arguments.pop("config")
    settings = configure(arguments["game"], arguments)
    out = out or unused_path(Path("runs") / find_game(settings.game).name)

    from knockback.training.run import train  # PyTorch is slow to import, so mistakes are refused before it

    with progress_display(out) as watcher:
        train(settings, out, watcher)
    print(f"The agent is {out}, and its report is {out / 'report.html'}.")


def _defaults(words: list[str]) -> Arguments:
    """The game, recipe, observation and config file decide the defaults of all other flags, so they are read first."""
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for flag in ("--recipe", "--obs", "--config", "--map"):
        early.add_argument(flag, nargs="?")
    given = vars(early.parse_known_args(words)[0])
    chosen = {name: given[name] for name in ("recipe", "obs") if given[name]} | ({"map": ()} if given["map"] else {})
    settings = layered(
        named_game("train", words), read_config(Path(given["config"])) if given["config"] else {}, chosen
    )[0]
    return Arguments(**vars(settings))
