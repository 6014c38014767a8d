"""Finding a game by its name: built in, registered by an installed package, or the user's `module:attribute`."""

from importlib import import_module
from importlib.metadata import entry_points

from knockback.errors import UserError, nearest_hint
from knockback.games.game import Game
from knockback.importing import is_reference, resolve

BUILT_IN = ("sumo", "classic", "bridge")
ENTRY_POINTS = "knockback.games"


def find_game(game: str | Game) -> Game:
    """Only a name that the user gave may come here, since it can cause an import. For a file's, see `stored_game`."""
    if isinstance(game, Game):
        return game
    if game in BUILT_IN:
        return import_module(f"knockback.games.{game}.game").GAME
    installed = {entry.name: entry.value for entry in entry_points(group=ENTRY_POINTS)}
    if not isinstance(game, str) or not is_reference(installed.get(game, game)):
        known = (*BUILT_IN, *installed)
        raise UserError(
            f"Unknown game {game!r}.{nearest_hint(game, known)} "
            f"Choose from: {', '.join(known)}; or give module:attribute."
        )
    if not isinstance(found := resolve(installed.get(game, game)), Game):
        raise UserError(f"{game} is a {type(found).__name__}, but must be a knockback.rules.Game.")
    return found


def stored_game(name: str, source: object, advice: str) -> Game:
    """The built-in game that a file names. A file may come from a stranger, so it never causes any other import."""
    if name not in BUILT_IN:
        raise UserError(
            f"{source} is for the game {name!r}, which is not built in, and a file never causes an import. {advice}"
        )
    return find_game(name)
