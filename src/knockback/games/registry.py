"""Finding a game by its name."""

from importlib import import_module

from knockback.errors import require_known
from knockback.games.game import Game

BUILT_IN = ("sumo",)


def find_game(game: str | Game) -> Game:
    if isinstance(game, Game):
        return game
    require_known("game", game, BUILT_IN)
    return import_module(f"knockback.games.{game}.game").GAME
