"""A round robin, and ratings fitted to it."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from knockback.envs.options import Options
from knockback.errors import UserError
from knockback.evaluation.matches import Score, play_match
from knockback.evaluation.players import find_player
from knockback.evaluation.report import Table
from knockback.games.game import Game

MEAN_RATING, ELO_SCALE = 1000, 400 / np.log(10)


class Ranking(NamedTuple):
    ratings: dict[str, float]  # the best first
    scores: dict[tuple[str, str], Score]

    def tables(self) -> list[Table]:
        rates = {pair: f"{score.win_rate:.0%}" for pair, score in self.scores.items()}
        rates |= {(b, a): f"{score.losses / score.games:.0%}" for (a, b), score in self.scores.items()}
        places = [(place, name, round(rating)) for place, (name, rating) in enumerate(self.ratings.items(), 1)]
        grid = [(a, *(rates.get((a, b), "") for b in self.ratings)) for a in self.ratings]
        return [
            Table("Ratings", ("Place", "Agent", "Rating"), places),
            Table("Win rates", ("Row against column", *self.ratings), grid),
        ]


def round_robin(game: Game, names: Sequence[str], games: int, options: Options, seed: int) -> Ranking:
    if len(set(names)) != len(names) or len(names) < 2:
        raise UserError("A ranking needs two or more agents, each named once.")
    players = {name: find_player(name, game) for name in names}
    scores = {(a, b): play_match(game, players[a], players[b], games, options, seed) for a, b in combinations(names, 2)}
    points = {pair: (score.wins + score.draws / 2, score.losses + score.draws / 2) for pair, score in scores.items()}
    return Ranking(fit_ratings(points), scores)


def fit_ratings(won: Mapping[tuple[str, str], tuple[float, float]]) -> dict[str, float]:
    """The Bradley-Terry model of the points that each of a pair won, by Newton's method. The best comes first.

    One imagined draw for each pair keeps a perfect score finite.
    """
    names = list(dict.fromkeys(name for pair in won for name in pair))
    points = np.zeros((len(names), len(names)))
    for (a, b), (first, second) in won.items():
        points[names.index(a), names.index(b)], points[names.index(b), names.index(a)] = first + 0.5, second + 0.5
    games, strengths = points + points.T, np.zeros(len(names))
    for _ in range(50):
        expected = 1 / (1 + np.exp(strengths - strengths[:, None]))
        curvature = games * expected * (1 - expected)
        strengths += np.linalg.lstsq(np.diag(curvature.sum(1)) - curvature, (points - games * expected).sum(1))[0]
    ratings = MEAN_RATING + ELO_SCALE * (strengths - strengths.mean())
    return {names[index]: float(ratings[index]) for index in np.argsort(-ratings)}
