"""What the page may choose from. It only ever names an entry here, never a file or a module."""

import random
from collections.abc import Sequence
from dataclasses import replace

from knockback.envs.options import Map, Options
from knockback.errors import require_known
from knockback.games.game import Game
from knockback.games.registry import BUILT_IN, find_game
from knockback.live.browser.bout import Bout
from knockback.live.browser.messages import Choice, Menu
from knockback.live.levels import ADAPTIVE, Ladder
from knockback.live.records.archive import Archive
from knockback.live.records.results import Result

ANY_MAP = "random"


class Lobby:
    def __init__(self, ladder: Ladder, options: Options, name: str, archive: Archive, seed: int | None) -> None:
        """The maps and kit in `options` are for the ladder's game. The other games have their own."""
        game = ladder.game
        self.name, self.archive, self._chance = name, archive, random.Random(seed)
        self._games = list(dict.fromkeys([*BUILT_IN, game.name]))
        self._ladders, self._options, self._first = {game.name: ladder}, options, game
        self._given: dict[str, Map] = {}
        for arena in options.arenas(game) if options.maps else ():
            taken = arena.name in (ANY_MAP, *self._given)
            self._given[f"{arena.name}-{len(self._given) + 1}" if taken else arena.name] = arena
        self.choice = Choice(game.name, next(iter(self._given)) if len(self._given) == 1 else ANY_MAP, ladder.default)

    def prepare(self, wish: Choice) -> tuple[Bout, Menu]:
        """This may take a while. A map or level that the game lacks was another game's, and gives way to the usual."""
        require_known("game", wish.game, self._games)
        if wish.game not in self._ladders:
            self._ladders[wish.game] = Ladder(find_game(wish.game))
        ladder = self._ladders[wish.game]
        maps = self._maps(ladder.game)
        self.choice = choice = Choice(
            wish.game,
            wish.map if wish.map in maps else ANY_MAP,
            wish.level if wish.level in ladder.names else ladder.default,
        )
        drawn = self._chance.choice(list(maps)) if choice.map == ANY_MAP else choice.map
        options = replace(self._options, maps=maps[drawn], kit=self._options.kit if ladder.game is self._first else {})
        history: Sequence[Result] = self.archive.history(self.name).result() if choice.level == ADAPTIVE else ()
        level = ladder.level(choice.level, history)
        bout = Bout(ladder.game, options, level, self.name, self._chance.getrandbits(63), bool(self.archive.recordings))
        return bout, Menu(choice, self._games, [ANY_MAP, *maps], list(ladder.names), drawn, self.name, level.name)

    def _maps(self, game: Game) -> dict[str, Map]:
        return self._given if game is self._first and self._given else {name: name for name in game.maps}
