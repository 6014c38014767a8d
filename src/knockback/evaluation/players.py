"""From the name of an agent to something that can take a seat."""

import inspect
from os import PathLike
from pathlib import Path

from knockback.agents.headers import CHAMPIONS
from knockback.envs.seating import Policy
from knockback.envs.simulation import BOTS
from knockback.errors import UserError, nearest_hint
from knockback.games.game import Game
from knockback.importing import Blame, is_reference, resolve


def find_player(name: str | PathLike[str] | Policy, game: Game) -> str | Policy:
    """A bot stays a name. Any other agent becomes a new policy."""
    if not isinstance(name, str | PathLike) or name in BOTS:
        return name
    if name in CHAMPIONS or Path(name).exists():
        from knockback.agents.files import load_agent  # so that bots need no PyTorch

        return load_agent(name, game)
    if is_reference(str(name)):
        make_policy = resolve(str(name))
        try:
            inspect.signature(make_policy).bind(game.name)
        except TypeError:
            raise UserError(f"{name} must be a callable that takes the game's name and returns a policy.") from None
        with Blame.of(make_policy):
            return make_policy(game.name)
    raise UserError(
        f"Unknown agent {str(name)!r}.{nearest_hint(name, (*BOTS, *CHAMPIONS))} Give a bot ({', '.join(BOTS)}), "
        f"{', '.join(CHAMPIONS)}, a run folder, an agent file, or module:attribute."
    )
