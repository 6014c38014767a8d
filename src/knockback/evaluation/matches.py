"""Playing a set number of games between two players, and summing them up."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from knockback.engine.duel import Outcome
from knockback.engine.link import TICKS_PER_SECOND
from knockback.envs.options import Options
from knockback.envs.seating import Player, Seating, seat_player
from knockback.envs.simulation import Simulation, Tick, finished
from knockback.errors import require_whole
from knockback.evaluation.manner import Manner
from knockback.games.game import Game
from knockback.jit import Array

MAX_GAMES = 10_000_000
GAMES_A_TABLE = 4  # so that few tables stand idle while the longest games end
LEAST_TABLES, MOST_TABLES = 32, 1024
LEAST_BUSY = 0.85  # the share of a policy's rows in play, below which it drops the others


@dataclass(frozen=True)
class Score:
    """From the first player's side. A game that was cut off counts as a draw."""

    wins: int
    draws: int
    losses: int
    stats: dict[str, float | None]

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def win_rate(self) -> float:
        return self.wins / self.games

    @property
    def points(self) -> float:
        """The share of points won, a draw counting half."""
        return (self.wins + self.draws / 2) / self.games

    @property
    def win_rate_95(self) -> tuple[float, float]:
        """Wilson's interval."""
        z2, n = 1.959964**2, self.games
        middle, half = self.wins + z2 / 2, math.sqrt(z2 * (self.wins * (n - self.wins) / n + z2 / 4))
        return max((middle - half) / (n + z2), 0.0), min((middle + half) / (n + z2), 1.0)

    def as_dict(self) -> dict[str, Any]:
        return {
            key: getattr(self, key) for key in ("games", "wins", "draws", "losses", "win_rate", "win_rate_95", "stats")
        }


def tables_for(games: int) -> int:
    return min(games, max(LEAST_TABLES, min(games // GAMES_A_TABLE // 2 * 2, MOST_TABLES)))


class Match:
    """Two players at many tables. Each table plays a fixed number of games, so short games are not favoured.

    The first player has seat 0 at even tables and seat 1 at odd ones, and each player's ping goes with the player.
    """

    def __init__(
        self,
        game: Game,
        players: tuple[Player, Player],
        games: int,
        options: Options,
        seed: int,
        tables: int | None = None,
    ) -> None:
        require_whole("The number of games", games, 1, MAX_GAMES)
        tables = tables or tables_for(games)
        self.simulation = simulation = Simulation(game, tables, options)
        simulation.conditions.alternate = True
        self.left = (games - np.arange(tables) + tables - 1) // tables  # games still to end at each table
        self.sides = np.arange(tables) % 2  # the first player's
        self.rows = 2 * np.arange(tables) + self.sides
        seatings = (seat_player(simulation, self.rows ^ side, player) for side, player in enumerate(players))
        self._seatings = [seating for seating in seatings if seating]
        simulation.reseed(seed)
        simulation.restart()
        for index, seating in enumerate(self._seatings):
            seating.reset(seed, index)

    def ticks(self) -> Iterator[tuple[Tick, Array]]:
        """Play on, giving each tick and the tables whose games it ended, before new games start there."""
        while self.left.any():
            for seating in self._seatings:
                seating.act(self._playing(seating) if seating.policy.obs == "pixels" else slice(None))
            tick = self.simulation.tick()
            ended = finished(tick.outcomes)
            ended = ended[self.left[ended] > 0]
            yield tick, ended
            self.left[ended] -= 1
            if len(ended):
                self._restart(ended[self.left[ended] > 0])

    def _playing(self, seating: Seating) -> Array:
        return self.left[seating.rows // 2] > 0

    def _restart(self, tables: Array) -> None:
        self.simulation.restart(tables)
        for seating in self._seatings:
            seating.first |= np.isin(seating.rows // 2, tables)
            if 0 < (playing := self._playing(seating)).mean() < LEAST_BUSY:
                seating.keep(playing)


def play_match(game: Game, first: Player, second: Player, games: int, options: Options, seed: int) -> Score:
    return score_of(Match(game, (first, second), games, options, seed))


def score_of(match: Match, closely: bool = False) -> Score:
    """Play a match out. Watching `closely` adds the first player's manner to the statistics, and takes longer."""
    manner = Manner(match.simulation, match.sides) if closely else None
    names, games = match.simulation.term_names, int(match.left.sum())
    totals, ticks, wins, losses = np.zeros(len(names)), 0, 0, 0
    for tick, ended in match.ticks():
        totals += tick.term_rows[match.rows].sum(0)
        if manner:
            manner.note(tick, match.left > 0, ended)
        if len(ended):
            outcomes = tick.outcomes[ended]
            ticks += int(match.simulation.tables.duels["tick"][ended].sum())
            wins += int((outcomes == match.sides[ended]).sum())
            losses += int(((outcomes != match.sides[ended]) & (outcomes < Outcome.DRAW.value)).sum())
    terms, seconds = dict(zip(names, totals.tolist(), strict=True)), ticks / TICKS_PER_SECOND
    stats: dict[str, float | None] = {
        "seconds_a_game": seconds / games,
        "clicks_a_second": terms["attack"] / seconds,
        **(manner.stats() if manner else {}),
        **{
            f"{name}_a_game": total / games
            for name, total in terms.items()
            if name not in ("win", "loss", "draw", "attack", "tick")
        },
    }
    return Score(wins, games - wins - losses, losses, stats)
