"""How far a run has come: all of its state that is not a tensor."""

from dataclasses import dataclass, field

from knockback.training.curricula import Course
from knockback.training.partners import Partners
from knockback.training.pool import Pool
from knockback.training.returns import RewardScale
from knockback.training.schedule import Moment
from knockback.training.settings import Settings


@dataclass
class Progress:
    iteration: int = 0
    steps: int = 0
    seconds: float = 0.0  # of its teacher, other seeds and exploiters too
    share: float = 0.0  # where the schedules stand; it never falls, even when the budget grows
    pool: Pool = field(default_factory=Pool)
    opponents: list[int] = field(default_factory=list)  # its members that are now playing
    partners: Partners = field(default_factory=Partners)
    exploited: int = 0  # the iteration at which the last exploiter was trained
    reward_scale: RewardScale = field(default_factory=RewardScale)
    course: Course = field(default_factory=Course)
    best: int | None = None  # the snapshot that has won the trials so far
    layout: str = ""  # of the engine's records, which the games in progress depend on

    def moment(self, settings: Settings) -> Moment:
        return Moment(self.iteration / settings.schedule_scale, self.share)

    def is_done(self, settings: Settings) -> bool:
        out_of_time = settings.minutes is not None and self.seconds >= 60 * settings.minutes
        return self.iteration > 0 and (out_of_time or (settings.steps is not None and self.steps >= settings.steps))

    def advance(self, steps: int, seconds: float, settings: Settings) -> None:
        """Count an iteration. The schedules cover as much of what is left of them as it used of the budget's rest."""
        used = [0.0]
        if settings.steps is not None:
            used.append(steps / max(settings.steps - self.steps, 1))
        if settings.minutes is not None:
            used.append(seconds / max(60 * settings.minutes - self.seconds, 1e-9))
        self.share += (1 - self.share) * min(max(used), 1.0)
        self.iteration, self.steps, self.seconds = self.iteration + 1, self.steps + steps, self.seconds + seconds
