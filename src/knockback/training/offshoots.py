"""The settings of the runs that a run starts inside its own folder: its teacher, its seeds and its exploiters."""

import dataclasses
from pathlib import Path
from typing import Any

import numpy as np

from knockback.training.configure import configure
from knockback.training.progress import Progress
from knockback.training.schedule import value_at
from knockback.training.settings import Settings

WORLD = (
    *("map", "more_maps", "ping", "ping_spread", "jitter", "max_ticks", "device", "graphs", "threads"),
    *("knockback", "knockback_spread", "kit", "hide_unseen", "skins", "emblems", "terms"),
)


def _world(settings: Settings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in WORLD}


def _seed(settings: Settings, *branch: int) -> int:
    return int(np.random.SeedSequence([settings.seed, *branch]).generate_state(1)[0])


def teacher_settings(settings: Settings) -> Settings:
    shared = _world(settings) | {
        "seed": settings.seed,
        "minutes": settings.minutes and settings.minutes * settings.teacher.share,
        "steps": min(settings.teacher.steps, 10 * (settings.steps or settings.teacher.steps)),
    }
    if not settings.league.sparring:  # self-play alone holds for the teacher too
        shared["league"] = {"sparring": 0.0}
    if settings.recipe == "fast":
        shared["rewards"] = settings.rewards
    return configure(settings.game, shared)


def seed_settings(settings: Settings, index: int) -> Settings:
    """The same run from another seed. It is stopped early, so its schedules are the run's own."""
    return dataclasses.replace(
        settings, seed=_seed(settings, index), league=dataclasses.replace(settings.league, seeds=1)
    )


def exploiter_settings(settings: Settings, progress: Progress, target: Path) -> Settings:
    moment = progress.moment(settings)
    ppo = {name: getattr(settings.ppo, name) for name in ("games", "horizon", "sequence", "minibatch", "discount")}
    own = {
        "exploit": str(target),
        "network": settings.network,
        "steps": settings.league.exploit_steps,
        "seed": _seed(settings, progress.iteration, 1),
        "rewards": {name: value_at(weight, moment) for name, weight in settings.rewards.items()},
        "curriculum": {name: value_at(getattr(settings.curriculum, name), moment) for name in ("usual", "scatter")},
        "ppo": ppo,
        "trials": dataclasses.asdict(settings.trials) | {"every": 2**24, "rated_games": 0},
    }
    return configure(settings.game, _world(settings), own)
