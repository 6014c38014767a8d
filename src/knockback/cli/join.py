from dataclasses import dataclass
from typing import Annotated

import tyro
from tyro.conf import Positional, UseAppendAction

from knockback.cli.minecraft import Files, parse_live, run_live, until_terminated
from knockback.cli.parsing import GameName, Maps
from knockback.live.client.settings import JoinSettings
from knockback.live.client.squad import Squad
from knockback.live.records.archive import Archive

Commands = UseAppendAction[tuple[str, ...]]


@dataclass(frozen=True, kw_only=True)
class _Address:
    """A base only so that the address comes before the game."""

    address: str


@dataclass(frozen=True, kw_only=True)
class Arguments(Files, JoinSettings, _Address):
    """Have an agent join your own Minecraft 1.8 server, which must be in offline mode.

    Patterns are regular expressions that must match from the start of a line. {name} stands for the bot's name.
    """

    address: Annotated[Positional[str], tyro.conf.arg(metavar="HOST:PORT")]
    """The server."""
    game: GameName
    """The game's name."""
    map: Maps = ()
    """The server's arena, for its goals and edges; may repeat. It is found by its blocks, wherever it was pasted."""
    login: Commands = ()
    """A command to send on joining; may repeat. {password} stands for the environment's KNOCKBACK_PASSWORD."""
    queue: Commands = ()
    """A command to send after logging in and after each duel; may repeat."""
    accept: Commands = ()
    """A command that accepts a challenge; may repeat. {opponent} stands for who sent it."""


def run(words: list[str]) -> None:
    arguments = parse_live(Arguments, "join 127.0.0.1:25565 sumo", words, address="127.0.0.1", game="sumo")
    run_live(arguments, lambda: _join(arguments))


async def _join(settings: JoinSettings) -> None:
    with Archive(settings.results, settings.record) as archive:
        squad = Squad(settings, archive)
        try:
            await until_terminated(squad.run())
        finally:
            if tally := squad.tally:
                print(f"{settings.name} won {tally['agent']}, lost {tally['player']} and drew {tally['nobody']}.")
