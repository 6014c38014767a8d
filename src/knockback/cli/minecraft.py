"""What `serve` and `join` share: settings from a TOML file and flags, logging, and running until stopped."""

import argparse
import asyncio
import dataclasses
import logging
import os
import signal
import sys
from collections.abc import Callable, Coroutine, Sequence
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any, TypeVar

from knockback.cli.parsing import Networks, parse
from knockback.engine.knockback import Knockback
from knockback.errors import UserError, require_known
from knockback.games.registry import find_game
from knockback.live.protocol.connection import packet_log
from knockback.live.settings import LiveSettings
from knockback.tables import converted, merged, read_table
from knockback.training.settings import Settings as TrainingSettings

Arguments = TypeVar("Arguments", bound=LiveSettings)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Files:
    config: Path | None = None
    """A TOML file of settings, named as the flags are. Flags come over it. The file that `train` took will do."""
    network: Networks = ()
    """The module:attribute of an agent's own network; may repeat. An agent's file never causes an import by itself."""
    log_packets: Path | None = None
    """Add a line to this file for each packet sent or received. What a client types is left out."""


def parse_live(kind: type[Arguments], usage: str, words: Sequence[str], **positions: str) -> Arguments:
    """The game and the config file decide the defaults of the flags, so they are read first.

    `positions` are the arguments without a flag, in order, each with a value to show help for.
    """
    fields = {field.name: field for field in dataclasses.fields(kind)}
    switches = [name.replace("_", "-") for name, field in fields.items() if field.type is bool]
    rest = [word for word in words if word.removeprefix("--").removeprefix("no-") not in switches]
    loose = [b for a, b in zip(["", *rest], rest, strict=False) if b[:1] != "-" and (a[:2] != "--" or "=" in a)]
    if len(loose) < len(positions) and not {"-h", "--help"} & set(words):
        raise UserError(f"Name the {' and the '.join(positions)}, as in `knockback {usage}`.")
    given = positions | dict(zip(reversed(positions), reversed(loose[: len(positions)]), strict=False))
    early = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    early.add_argument("--config", nargs="?")
    config = early.parse_known_args(words)[0].config
    stored = _for_live_play(read_table(Path(config)), fields) if config else {}
    if stored.get("game", given["game"]) != given["game"]:
        raise UserError(f"The settings are for {stored['game']}, but the game asked for is {given['game']}.")
    with redirect_stdout(sys.stderr):  # a user's module may print
        game = find_game(given["game"])
    base = {"knockback": Knockback()._asdict(), "kit": dataclasses.asdict(game.kit) if game.kit else {}}
    # A flag that may repeat would add to the file's list, where it should replace it.
    flagged = {word.partition("=")[0].removeprefix("--") for word in words}
    kept = {name: value for name, value in stored.items() if name not in flagged}
    defaults = converted(merged(base, kept, given), kind)
    kit = defaults.options().kit_for(game)
    defaults = dataclasses.replace(defaults, kit=dataclasses.asdict(kit) if kit else {})
    return converted(vars(parse(kind, usage.split()[0], words, default=defaults)), kind)


def _for_live_play(table: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
    """Leave out what only training uses. There `agent` is a table that describes the network."""
    training = {field.name for field in dataclasses.fields(TrainingSettings)}
    for name in table.keys() - training:
        require_known("setting", name, fields)
    kept = {name: value for name, value in table.items() if name in fields}
    if isinstance(kept.get("agent"), dict):
        del kept["agent"]
    for name, value in kept.items():
        if isinstance(fields[name].default, tuple) and not isinstance(value, list):  # one value needs no list
            kept[name] = [value]
    return kept


def run_live(files: Files, main: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Set up the logs, and run to the end."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # PyTorch's helper threads would spin between the ticks
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("knockback.live").setLevel(logging.INFO)
    if files.log_packets:
        handler = logging.FileHandler(files.log_packets, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        packet_log.addHandler(handler)
        packet_log.setLevel(logging.DEBUG)
        packet_log.propagate = False

    with suppress(asyncio.CancelledError):
        asyncio.run(main())


async def until_terminated(work: Coroutine[Any, Any, None]) -> None:
    """SIGTERM cancels the work, which can then tidy up. Before this it ends the process at once, even in a compile."""
    task = asyncio.create_task(work)
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
    await task
