from dataclasses import dataclass

from tyro.conf import UseAppendAction

from knockback.cli.minecraft import Files, parse_live, run_live, until_terminated
from knockback.cli.parsing import GameName, Maps, Ping
from knockback.live.protocol.login import VERSION
from knockback.live.records.archive import Archive
from knockback.live.server.server import Server
from knockback.live.server.settings import ServeSettings


@dataclass(frozen=True, kw_only=True)
class Arguments(Files, ServeSettings):
    """Host private duels against an agent for Minecraft 1.8 clients."""

    game: GameName
    """The game that newcomers play. --agent, --map and the kit are for this one."""
    map: Maps = ()
    """A map of that game; may repeat. All of its built-in ones by default."""
    ping: Ping = (50.0,)
    """The agent's round trip in milliseconds."""
    proxy: UseAppendAction[tuple[str, ...]] = ()
    """The IP address of a BungeeCord or Velocity proxy with legacy forwarding; may repeat. No other may connect."""


def run(words: list[str]) -> None:
    arguments = parse_live(Arguments, "serve sumo", words, game="sumo")
    run_live(arguments, lambda: _serve(arguments))


async def _serve(settings: ServeSettings) -> None:
    with Archive(settings.results, settings.record) as archive:
        server = Server(settings, archive)
        await server.open()
        print(f"Listening on {settings.host}:{server.port} for Minecraft {VERSION}. Ctrl-C stops it.", flush=True)
        try:
            await until_terminated(server.run())
        finally:
            print(f"{server.clock.late:,} of {server.clock.ticks:,} ticks were late.")
