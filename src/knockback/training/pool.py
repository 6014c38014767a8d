"""The pool of networks that the learner plays against, and how an opponent is drawn from it."""

from dataclasses import dataclass, field

import numpy as np

from knockback.training.settings import League

REMEMBERED_GAMES = 200  # a member's score is about the mean of its last so many
LEAST_SCORE = 0.05  # so that even a member that always loses is met now and then


@dataclass
class Pool:
    """It holds numbers, and the caller keeps the network that goes with each.

    A past self has the number of the iteration that it was saved at. Guests, who come from elsewhere and never
    leave, have negative numbers.
    """

    scores: dict[int, float] = field(default_factory=dict)  # against the learner, from 0 to 1

    def add(self, iteration: int, league: League) -> None:
        """Take in the learner as it is now. Selves that have left the window go, as do the most tightly packed."""
        self.scores[iteration] = 0.5
        kept = [past for past in sorted(self.scores) if past >= iteration * (1 - league.window)]
        while len(kept) > league.pool_size:
            del kept[1 + int(np.argmin(np.subtract(kept[2:], kept[:-2])))]
        self.scores = {member: self.scores[member] for member in (*self.guests, *kept)}

    def invite(self) -> int:
        """Take in a guest, and return its number."""
        self.scores[guest := -1 - len(self.guests)] = 0.5
        return guest

    @property
    def guests(self) -> list[int]:
        return sorted(member for member in self.scores if member < 0)

    def draw(self, count: int, league: League, rng: np.random.Generator) -> list[int]:
        members = np.array(sorted(self.scores))
        weights = np.maximum([self.scores[member] for member in members], LEAST_SCORE) ** league.hardness
        if (guests := members < 0).any() and not guests.all():
            weights[guests] *= league.guests / weights[guests].sum()
            weights[~guests] *= (1 - league.guests) / weights[~guests].sum()
        return [int(member) for member in rng.choice(members, count, p=weights / weights.sum())]

    def record(self, member: int, points: float, games: int) -> None:
        """Note what a member scored against the learner."""
        if games and member in self.scores:
            self.scores[member] += (points / games - self.scores[member]) * min(games / REMEMBERED_GAMES, 1.0)
