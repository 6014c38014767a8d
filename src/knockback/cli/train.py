import argparse
import dataclasses
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from knockback.cli.display import progress_display
from knockback.cli.parsing import GameName, Maps, Ping, Seeds, named_game, parse
from knockback.errors import UserError, require_whole
from knockback.games.registry import find_game
from knockback.storage import unused_path
from knockback.tables import Table, read_table
from knockback.training.configure import configure, named_code
from knockback.training.folder import RunFolder
from knockback.training.layering import layered
from knockback.training.settings import Settings

if TYPE_CHECKING:
    from knockback.devices.ranks import Ranks

MOST_SEEDS = 1000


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
    seeds: Seeds = ()
    """Make several runs, one after another, in folders inside --out: a count, or a list such as 0,1,2."""
    config: Path | None = None
    """A TOML file of settings, named as the flags are."""


def run(words: list[str]) -> None:
    start(Arguments, "train", words)


def start(kind: type[Arguments], command: str, words: list[str], *layers: Table) -> None:
    """Train with the flags of a command, whose defaults `layers` change."""
    defaults = kind(**vars(_defaults(command, words, layers)))
    arguments = dataclasses.asdict(parse(kind, command, words, default=defaults))
    out, seeds, _ = (arguments.pop(name) for name in ("out", "seeds", "config"))
    settings = configure(arguments["game"], arguments)
    out = out or unused_path(Path("runs") / find_game(settings.game).name)

    runs = {out: settings}
    if seeds:
        runs = {
            out / f"seed-{seed}": configure(settings.game, arguments, {"seed": seed})
            for seed in _listed(seeds, settings.seed)
        }

    from knockback.training.crew import lead  # PyTorch is slow to import, so mistakes are refused before it

    lead(lambda ranks: _train(runs, out, ranks), named_code(settings))


def _train(runs: dict[Path, Settings], out: Path, ranks: "Ranks") -> None:
    from knockback.training.run import create, go_on

    if out not in runs:
        RunFolder(out).require_empty()
    for folder, each in runs.items():  # all at once, so that `resume` knows of those that have not begun
        create(each, folder)
    for folder, each in runs.items():
        with progress_display(out) as watcher:
            go_on(each, folder, watcher, ranks)
        print(f"The agent is {folder}, and its report is {folder / 'report.html'}.")


def _listed(seeds: tuple[int, ...], first: int) -> Sequence[int]:
    if len(seeds) == 1:
        return range(first, first + require_whole("A count of --seeds", seeds[0], 1, MOST_SEEDS))
    if len(set(seeds)) < len(seeds):
        raise UserError("--seeds names a seed twice.")
    return seeds


def _defaults(command: str, words: list[str], layers: tuple[Table, ...]) -> Settings:
    """The game and a few flags decide the defaults of all other flags, so they are read first."""
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    named = "recipe", "obs", "init", "exploit", "network", "device"
    for flag in (*named, "config", "map", "minutes", "steps", "teacher.agent"):
        early.add_argument(f"--{flag}", nargs="?")
    given = vars(early.parse_known_args(words)[0])
    chosen = {name: given[name] for name in named if given[name]}
    chosen |= {"map": ()} if given["map"] else {}
    chosen |= {"teacher": {"agent": given["teacher.agent"]}} if given["teacher.agent"] else {}
    for name, number in (("minutes", float), ("steps", int)):
        with suppress(TypeError, ValueError):  # the real parser has the better message
            chosen[name] = number(given[name])
    config = read_table(Path(given["config"])) if given["config"] else {}
    return layered(named_game(command, words), *layers, config, chosen)[0]
