"""Minecraft 1.8.9 minigames for reinforcement learning, and agents that play them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium

from knockback.errors import UserError

if TYPE_CHECKING:
    from knockback.api import Batch, load_agent, make_vec, mission_env, parallel_env, state_fields, train

__all__ = ["Batch", "UserError", "load_agent", "make_vec", "mission_env", "parallel_env", "state_fields", "train"]

for _game in ("sumo", "classic", "bridge"):
    gymnasium.register(
        f"knockback/{_game.title()}-v0",
        entry_point="knockback.api:make_single",
        vector_entry_point="knockback.api:make_vec",
        kwargs={"game": _game},
    )


def __getattr__(name: str) -> Any:
    """Numba is imported only once one of the public names is used."""
    if name not in __all__:
        raise AttributeError(f"module 'knockback' has no attribute {name!r}")
    return getattr(import_module("knockback.api"), name)


def __dir__() -> list[str]:
    return __all__
