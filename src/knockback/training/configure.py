"""From a recipe, a TOML file and overrides to checked settings."""

import dataclasses
import math
import tomllib
from collections.abc import Collection, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import msgspec

from knockback.agents.headers import read_card
from knockback.devices.choice import kind_of
from knockback.engine.knockback import Knockback
from knockback.envs.options import Options
from knockback.errors import UserError, require_known
from knockback.games.game import Game
from knockback.games.mind import Style
from knockback.games.registry import BUILT_IN, find_game
from knockback.importing import is_reference, resolve
from knockback.training.schedule import Schedule, points_of
from knockback.training.settings import Settings

RECIPES = ("fast", "thesis")
LONG_MINUTES, LONG_STEPS = 10, 50_000_000  # a run with such a budget takes the recipe's `long` table
FIRST_MORE_MAP = 100  # the seed of the first of `more_maps`; tests keep 1000 and up for themselves
OWN_SEQUENCE = 8
Table = dict[str, Any]
Kind = TypeVar("Kind")


def read_config(path: Path) -> Table:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None


def layered(game: str, *layers: Mapping[str, Any]) -> tuple[Settings, Table]:
    """The recipe's settings for a game with each layer laid over them in turn, and the recipe's own budget."""
    rules, chosen = find_game(game), merged(*layers)
    if chosen.get("game", game) != game:
        raise UserError(f"The settings are for {chosen['game']}, but the game asked for is {game}.")
    for name in ("ping", "map"):  # one value needs no list
        if not isinstance(chosen.get(name, ()), list | tuple):
            chosen[name] = [chosen[name]]
    require_known("recipe", chosen.get("recipe", "fast"), RECIPES)
    recipe = _recipe(chosen.get("recipe", "fast"))
    if chosen.get("exploit"):
        chosen = merged({"init": chosen["exploit"], "league": {"rivals": [chosen["exploit"]]}}, chosen)
    start = read_card(chosen["init"], rules.name) if isinstance(chosen.get("init"), str) else None
    obs = chosen.get("obs", start.obs if start else recipe["all"].get("obs", "state"))
    require_known("kind of observation", obs, ("state", "pixels"))
    base = {
        "game": game,
        "knockback": Knockback()._asdict(),
        "rewards": dict.fromkeys(rules.term_names, 0.0),
        "kit": dataclasses.asdict(rules.kit) if rules.kit else {},
    }
    table = merged(base, *(recipe.get(part, {}) for part in ("all", rules.name, obs, f"{rules.name}-{obs}")))
    table["rewards"] |= rules.weights
    given = converted(merged({name: value for name, value in table.items() if name != "budget"}, chosen), Settings)
    table = merged(table, _for_device(given, obs, rules))
    minutes = given.minutes or (0 if given.steps else table["budget"].get("minutes", 0))
    cases = {
        "long": minutes >= LONG_MINUTES or (given.steps or 0) >= LONG_STEPS,
        "init": start,
        "distill": given.teacher.agent,
        "clone": given.teacher.recordings,
        "exploit": given.exploit,
    }
    for case in (name for name, holds in cases.items() if holds):
        for part in (recipe.get(case, {}), recipe.get(f"{case}-{obs}", {})):
            table = merged(table, part) | {"budget": part.get("budget", table["budget"])}
    if given.teacher.agent:  # the recipe's scripted teacher makes way
        table.get("teacher", {}).pop("style", None)
    table["rewards"] = dict.fromkeys(given.terms, 0.0) | table["rewards"]
    if given.network:  # it may have a memory
        table = merged(
            table, {"agent": {"last_action": False}}, {"ppo": {"sequence": max(given.ppo.sequence, OWN_SEQUENCE)}}
        )
    if start:
        table |= {"obs": start.obs, "agent": msgspec.to_builtins(start.design)}
    budget = table.pop("budget")
    return converted(merged(table, chosen), Settings), budget


def _recipe(name: str) -> Table:
    return tomllib.loads((files(__package__) / "recipes" / f"{name}.toml").read_text("utf-8"))


def _for_device(given: Settings, obs: str, game: Game) -> Table:
    """What a GPU changes in the recipe. Recordings are too few for its batches."""
    if kind_of(given.device) == "cpu" or given.teacher.recordings:
        return {}
    tables, name = _recipe("cuda"), f"{given.recipe}-{obs}"
    table = merged(tables[name], tables.get(f"{name}-{game.name}", {}))
    return table if (given.steps or math.inf) >= table.pop("least_steps", 0) else {}


def configure(game: str, *layers: Mapping[str, Any]) -> Settings:
    """Settings that are checked and ready to train with."""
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


def merged(*tables: Mapping[str, Any]) -> Table:
    result: Table = {}
    for table in tables:
        for key, value in table.items():
            both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
            result[key] = merged(result[key], value) if both else value
    return result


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


def converted(table: Table, kind: type[Kind]) -> Kind:
    _refuse_unknown(table, kind, "")
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        raise UserError(f"The setting {place.rstrip('`')} is wrong: {problem.replace('`', '')}.") from None


def _refuse_unknown(table: Table, kind: Any, prefix: str) -> None:
    fields = {field.name: field.type for field in dataclasses.fields(kind)}
    for name, value in table.items():
        nested = [
            f"{group}.{name}" for group, inner in fields.items() if name in getattr(inner, "__dataclass_fields__", ())
        ]
        if name not in fields and nested:
            raise UserError(f"Unknown setting {name!r}. Did you mean {' or '.join(map(repr, nested))}?")
        require_known("setting", prefix + name, [prefix + field for field in fields])
        if dataclasses.is_dataclass(fields[name]) and isinstance(value, dict):
            _refuse_unknown(value, fields[name], f"{prefix}{name}.")
        elif get_origin(fields[name]) is dict and dataclasses.is_dataclass(inner := get_args(fields[name])[1]):
            for key, entry in value.items() if isinstance(value, dict) else ():
                _refuse_unknown(entry if isinstance(entry, dict) else {}, inner, f"{prefix}{name}.{key}.")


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
