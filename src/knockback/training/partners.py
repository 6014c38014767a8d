"""Scripted sparring partners. Their styles are drawn at random, and those that trouble the learner are bred from."""

from dataclasses import dataclass, field

import numpy as np

from knockback.games.game import Game
from knockback.games.mind import Style
from knockback.jit import Array

COUNT = 64  # at once
MUTATION = 0.15  # the chance that a trait is drawn afresh, and comes from neither parent
FADING = 0.6  # what is left of a partner's record after each renewal


@dataclass
class Partner:
    traits: dict[str, float]  # the fields of its style
    gained: float = 0.0  # the learner's rewards against it
    lost: float = 0.0  # and its penalties

    @property
    def style(self) -> Style:
        return Style(**self.traits)  # type: ignore[arg-type]


@dataclass
class Partners:
    members: list[Partner] = field(default_factory=list)

    @property
    def styles(self) -> list[Style]:
        return [member.style for member in self.members]

    def record(self, rewards: Array) -> None:
        """Note the learner's weighted reward terms as [game, term]. The members play those games in turn."""
        for index, member in enumerate(self.members):
            own = rewards[index :: len(self.members)]
            member.gained += float(own.clip(min=0).sum())
            member.lost -= float(own.clip(max=0).sum())

    def renew(self, game: Game, count: int, bred: float, rng: np.random.Generator) -> None:
        """Of a share `bred` of the places, half stay with the hardest members and half go to their children."""
        kept = [Partner(m.traits, m.gained * FADING, m.lost * FADING) for m in self._ranked()[: int(count * bred / 2)]]
        fresh = [game.sparring_style(rng)._asdict() for _ in range(count - len(kept))]
        for traits in fresh[: len(kept)]:
            parents = [kept[index].traits for index in rng.integers(len(kept), size=2)]
            traits |= {name: parents[rng.integers(2)][name] for name in parents[0] if rng.random() > MUTATION}
        self.members = kept + [Partner({name: float(value) for name, value in traits.items()}) for traits in fresh]

    def _ranked(self) -> list[Partner]:
        """The hardest first. Each record is padded with half an average one, so that luck counts for less."""
        share = 0.5 / max(len(self.members), 1)
        gained, lost = (share * sum(getattr(m, name) for m in self.members) + 1e-9 for name in ("gained", "lost"))
        return sorted(self.members, key=lambda member: (member.gained + gained) / (member.lost + lost))
