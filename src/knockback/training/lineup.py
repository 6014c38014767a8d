"""Which policy plays which seat in training. The learner has seat 0 of every game."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from knockback.jit import Array
from knockback.training.settings import League


class Lineup(NamedTuple):
    """Each is a list of rows: twice the game, plus the seat."""

    learner: Array
    sparring: Array
    pasts: list[Array]  # one run of games for each member of the pool that plays


def line_up(games: int, league: League) -> Lineup:
    opposite = 2 * np.arange(games) + 1
    mirrors, others = round(games * league.mirror), round(games * (league.mirror + league.sparring))
    bounds = np.linspace(others, games, league.groups + 1).astype(int)
    pasts = [opposite[first:end] for first, end in pairwise(bounds) if end > first]
    return Lineup(np.sort(np.concatenate([opposite - 1, opposite[:mirrors]])), opposite[mirrors:others], pasts)
