"""Recording the games of a match."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from knockback.engine.duel import Outcome
from knockback.envs.options import Options
from knockback.envs.seating import Player
from knockback.envs.simulation import Tick
from knockback.evaluation.matches import Match, tables_for
from knockback.evaluation.recordings.files import SUFFIX, save_recording
from knockback.evaluation.recordings.tape import Tape
from knockback.games.game import Game
from knockback.jit import Array
from knockback.storage import unused_path

MOST_TAPES = 128  # each may hold a file open


class RecordedMatch(Match):
    """A match that writes each game into a folder as it ends."""

    def __init__(
        self,
        game: Game,
        players: tuple[Player, Player],
        games: int,
        options: Options,
        seed: int,
        names: tuple[str, str],
        folder: Path,
    ) -> None:
        super().__init__(game, players, games, options, seed, min(tables_for(games), MOST_TAPES))
        folder.mkdir(parents=True, exist_ok=True)
        self._names, self._folder, self._written = names, folder, 0
        self._tapes: dict[int, Tape] = {}
        self._load_tapes(np.arange(len(self.left)))

    def ticks(self) -> Iterator[tuple[Tick, Array]]:
        for tick, ended in super().ticks():
            for tape in self._tapes.values():
                tape.add()
            for table in ended.tolist():
                winner = int(tick.outcomes[table]) if tick.outcomes[table] < Outcome.DRAW else None
                self._written += 1
                path = unused_path(self._folder / f"{self._written:06}{SUFFIX}")
                save_recording(path, self._tapes.pop(table).finish(winner))
            yield tick, ended

    def _restart(self, tables: Array) -> None:
        super()._restart(tables)
        self._load_tapes(tables)

    def _load_tapes(self, tables: Array) -> None:
        for table in tables.tolist():
            side = self.sides[table]
            self._tapes[table] = Tape(self.simulation, table, (self._names[side], self._names[1 - side]))
