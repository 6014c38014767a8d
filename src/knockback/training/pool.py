"""The pool of past selves, and how an opponent is drawn from it."""

from dataclasses import dataclass, field

import numpy as np

from knockback.training.settings import League

REMEMBERED_GAMES = 200  # a past self's score is about the mean of its last so many


@dataclass
class Pool:
    """Each past self is named by the iteration that it was saved at."""

    scores: dict[int, float] = field(default_factory=dict)  # against the learner, from 0 to 1

    def add(self, iteration: int, league: League) -> None:
        """Take in the learner as it is now. Selves that have left the window go, as do the most tightly packed."""
        self.scores[iteration] = 0.5
        kept = [past for past in sorted(self.scores) if past >= iteration * (1 - league.window)]
        while len(kept) > league.pool_size:
            del kept[1 + int(np.argmin(np.subtract(kept[2:], kept[:-2])))]
        self.scores = {past: self.scores[past] for past in kept}

    def draw(self, count: int, league: League, rng: np.random.Generator) -> list[int]:
        pasts = sorted(self.scores)
        weights = np.array([max(self.scores[past], 0.05) for past in pasts]) ** league.hardness
        return [int(past) for past in rng.choice(pasts, count, p=weights / weights.sum())]

    def record(self, past: int, points: float, games: int) -> None:
        """Note what a past self scored against the learner."""
        if games and past in self.scores:
            self.scores[past] += (points / games - self.scores[past]) * min(games / REMEMBERED_GAMES, 1.0)
