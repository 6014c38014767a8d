from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from knockback.live.levels import ADAPTIVE
from knockback.live.protocol.login import DEFAULT_PORT
from knockback.live.settings import LiveSettings


@dataclass(frozen=True, kw_only=True)
class ServeSettings(LiveSettings):
    agent: str = ADAPTIVE
    """Who newcomers play: a level, a run folder, an agent file, or module:attribute."""
    ping: tuple[float, ...] = (50.0,)
    """The agent's round trip in milliseconds."""
    other_games: bool = True
    """Whether players may change to the other built-in games."""
    countdown: Annotated[int, Meta(ge=0, le=60)] = 3
    """Seconds before each game."""
    host: str = "127.0.0.1"
    """The address to listen on. Any but a loopback one needs --proxy or --trust-names."""
    port: Annotated[int, Meta(ge=0, le=65535)] = DEFAULT_PORT
    """0 takes any free one."""
    max_players: Annotated[int, Meta(ge=1, le=2000)] = 100
    """Further players are turned away."""
    allow_list: Path | None = None
    """Admit only these players: a file with a name on each line, or a server's whitelist.json."""
    proxy: tuple[str, ...] = ()
    """The IP address of a BungeeCord or Velocity proxy with legacy forwarding; may repeat. No other may connect."""
    trust_names: bool = False
    """Listen beyond loopback without a proxy, though anyone can then join under any name."""
