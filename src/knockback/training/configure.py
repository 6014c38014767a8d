"""Settings that are checked and ready to train with, and what follows from them."""

import dataclasses
import math
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from knockback.envs.options import Options
from knockback.errors import UserError, require_known
from knockback.games.game import Game
from knockback.games.mind import Style
from knockback.games.registry import BUILT_IN, find_game
from knockback.importing import is_reference, resolve
from knockback.training.layering import layered
from knockback.training.schedule import Schedule, points_of
from knockback.training.settings import Settings

FIRST_MORE_MAP = 100  # the seed of the first of `more_maps`; tests keep 1000 and up for themselves


def configure(game: str, *layers: Mapping[str, Any]) -> Settings:
    """Each layer comes over the recipe, and over the layers before it."""
    settings, budget = layered(game, *layers)
    if settings.minutes is None and settings.steps is None:
        iterations = math.ceil(budget.get("iterations", 0) * settings.schedule_scale)
        steps = budget.get("steps", iterations * settings.ppo.games * settings.ppo.horizon)
        settings = dataclasses.replace(settings, minutes=budget.get("minutes"), steps=steps or None)
    check(settings, find_game(game))
    # Paths are made absolute, so that the run can be resumed from any folder.
    maps = tuple(name if name in find_game(game).maps else _located(name) for name in settings.map)
    skins, emblems = (name and _located(name) for name in (settings.skins, settings.emblems))
    teacher = dataclasses.replace(settings.teacher, recordings=tuple(map(_located, settings.teacher.recordings)))
    return dataclasses.replace(settings, map=maps, skins=skins, emblems=emblems, teacher=teacher)


def stored_references(settings: Settings) -> list[tuple[str, str]]:
    """What a run would import, each with the flag of `resume` that names it again."""
    named = [("--teacher", settings.teacher.agent), ("--network", settings.network)]
    named += [("--term", term) for term in settings.terms.values()]
    own_game = [] if settings.game in BUILT_IN else [("--game", settings.game)]
    return own_game + [(flag, name) for flag, name in named if name and (is_reference(name) or flag != "--teacher")]


def untrusted_flags(settings: Settings, trusted: Collection[str]) -> str:
    """The flags that would name the rest of what a run imports."""
    return " ".join(f"{flag} {name}" for flag, name in stored_references(settings) if name not in trusted)


def named_code(settings: Settings) -> list[str]:
    """What to trust, where the user has given the settings in this process."""
    return [name for _, name in stored_references(settings)]


def _located(name: str) -> str:
    return str(Path(name).resolve()) if Path(name).exists() else name


def options_of(settings: Settings) -> Options:
    """The environment that a run trains in."""
    game = find_game(settings.game)
    more = [f"seed-{FIRST_MORE_MAP + index}" for index in range(settings.more_maps)] if game.build_map else []
    return Options(
        maps=settings.map or (*game.maps, *more),
        knockback_spread=settings.knockback_spread,
        ping=settings.ping,
        ping_spread=settings.ping_spread,
        jitter=settings.jitter,
        knockback=settings.knockback,
        max_ticks=settings.max_ticks,
        threads=settings.threads,
        kit=settings.kit,
        terms=settings.terms,
        hide_unseen=settings.hide_unseen,
        skins=settings.skins,
        emblems=settings.emblems,
    )


def check(settings: Settings, game: Game) -> None:
    ppo, league = settings.ppo, settings.league
    options_of(settings).arenas(game)
    options_of(settings).kit_for(game)
    options_of(settings).own_terms(game)
    if settings.network:
        resolve(settings.network)
    for name, schedule in settings.rewards.items():
        require_known("reward term", name, (*game.term_names, *settings.terms))
        points_of(schedule)
    for group in ("ppo", "curriculum", "teacher"):
        for field in dataclasses.fields(values := getattr(settings, group)):
            if field.type == Schedule and min(points_of(getattr(values, field.name)).values) < 0:
                raise UserError(f"The setting {group}.{field.name} must not be negative.")
    if ppo.horizon % ppo.sequence or ppo.minibatch % ppo.sequence:
        raise UserError(
            f"ppo.sequence ({ppo.sequence}) must divide both ppo.horizon ({ppo.horizon}) "
            f"and ppo.minibatch ({ppo.minibatch})."
        )
    if settings.agent.memory and ppo.sequence == 1:
        raise UserError("An agent with memory needs ppo.sequence above 1 to learn to use it; try 16.")
    for name in settings.teacher.style:
        require_known("trait of a style", name, Style._fields)
    if league.rivals and league.mirror + league.sparring >= 1:
        raise UserError("league.rivals would never play: league.mirror and league.sparring take all the games.")
    if league.mirror + league.sparring > 1:
        raise UserError("league.mirror and league.sparring are shares of the games, and must add up to 1 or less.")
