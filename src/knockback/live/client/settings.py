from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from knockback.live.settings import LiveSettings

PASSWORD_VARIABLE = "KNOCKBACK_PASSWORD"


@dataclass(frozen=True, kw_only=True)
class JoinSettings(LiveSettings):
    """Patterns are regular expressions that must match from the start of a line. {name} stands for the bot's name."""

    address: str
    """The server, as HOST or HOST:PORT."""
    agent: str = "expert"
    """A bot, a run folder, an agent file, or module:attribute."""
    name: str = "KnockbackBot"
    """The name to log in under."""
    duels: Annotated[int, Meta(ge=1)] | None = None
    """Leave after this many."""
    lag: Annotated[float, Meta(ge=0, le=2000)] = 0.0
    """Milliseconds to add to the round trip, for a bot that runs beside its server."""
    login: tuple[str, ...] = ()
    """A command to send on joining; may repeat. {password} stands for the environment's KNOCKBACK_PASSWORD."""
    queue: tuple[str, ...] = ()
    """A command to send after logging in and after each duel; may repeat."""
    invite: str | None = None
    """The pattern of a challenge. Its group (?P<opponent>\\w+) names who sent it."""
    accept: tuple[str, ...] = ()
    """A command that accepts a challenge; may repeat. {opponent} stands for who sent it."""
    start: str = r"Fight (?P<opponent>\w+)!"
    """The pattern that starts a duel. Without the group, the opponent is the last challenger, or else the nearest."""
    win: str = "You won"
    """The pattern that ends a duel which the bot has won."""
    loss: str = "You lost"
    """The pattern that ends one which it has lost."""
    end: str = "You drew"
    """The pattern that ends any other: a draw, unless its group (?P<winner>\\w+) names one of the two."""
    ban: str = r"(?is).*\b(ban|banned|banned_ip|blacklisted)\b"
    """The pattern of a reason for a kick after which the bot stays away."""
