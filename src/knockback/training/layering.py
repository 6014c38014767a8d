"""Laying a recipe's tables, and then the user's, over one another."""

import dataclasses
import math
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

import msgspec

from knockback.agents.headers import read_card
from knockback.devices.choice import kind_of
from knockback.engine.knockback import Knockback
from knockback.errors import UserError, require_known
from knockback.games.game import Game
from knockback.games.registry import find_game
from knockback.tables import Table, converted, merged
from knockback.training.settings import Settings

RECIPES = ("fast", "thesis")
LONG_MINUTES, LONG_STEPS = 10, 50_000_000  # a run with such a budget takes the recipe's `long` table
OWN_SEQUENCE = 8


def layered(game: str, *layers: Mapping[str, Any]) -> tuple[Settings, Table]:
    """The recipe's settings for a game with each layer laid over them in turn, and the recipe's own budget."""
    rules, chosen = find_game(game), _spelled_out(game, merged(*layers))
    recipe = _recipe(chosen.get("recipe", "fast"))
    start = read_card(chosen["init"], rules.name) if isinstance(chosen.get("init"), str) else None
    obs = chosen.get("obs", start.obs if start else recipe["all"].get("obs", "state"))
    require_known("kind of observation", obs, ("state", "pixels"))
    usual = (recipe.get(part, {}) for part in ("all", rules.name, obs, f"{rules.name}-{obs}"))
    table = merged({"game": game}, _of_game(rules), *usual, {"rewards": rules.weights})
    budget = table.pop("budget")

    given = converted(merged(table, chosen), Settings)  # what further tables apply depends on this
    table = merged(table, _for_device(given, obs, rules))
    for case in _cases(given, budget):
        table = merged(table, recipe.get(case, {}), recipe.get(f"{case}-{obs}", {}))
        budget = table.pop("budget", budget)
    table = _making_room(table, given)
    if start:
        table |= {"obs": start.obs, "agent": msgspec.to_builtins(start.design)}
    return converted(merged(table, chosen), Settings), budget


def _spelled_out(game: str, chosen: Table) -> Table:
    """The user's settings, without their shorthands."""
    if chosen.get("game", game) != game:
        raise UserError(f"The settings are for {chosen['game']}, but the game asked for is {game}.")
    require_known("recipe", chosen.get("recipe", "fast"), RECIPES)
    for name in ("ping", "map"):  # one value needs no list
        if not isinstance(chosen.get(name, ()), list | tuple):
            chosen[name] = [chosen[name]]
    victim = chosen.get("exploit")
    return merged({"init": victim, "league": {"rivals": [victim]}}, chosen) if victim else chosen


def _recipe(name: str) -> Table:
    return tomllib.loads((files(__package__) / "recipes" / f"{name}.toml").read_text("utf-8"))


def _of_game(game: Game) -> Table:
    return {
        "knockback": Knockback()._asdict(),
        "rewards": dict.fromkeys(game.term_names, 0.0),
        "kit": dataclasses.asdict(game.kit) if game.kit else {},
    }


def _for_device(given: Settings, obs: str, game: Game) -> Table:
    """What a GPU changes in the recipe. Recordings are too few for its batches."""
    if kind_of(given.device) == "cpu" or given.teacher.recordings:
        return {}
    tables, name = _recipe("cuda"), f"{given.recipe}-{obs}"
    table = merged(tables[name], tables.get(f"{name}-{game.name}", {}))
    return table if (given.steps or math.inf) >= table.pop("least_steps", 0) else {}


def _cases(given: Settings, budget: Table) -> list[str]:
    """The special cases that hold, in the order in which their tables apply."""
    minutes = given.minutes or (0 if given.steps else budget.get("minutes", 0))
    cases = {
        "long": minutes >= LONG_MINUTES or (given.steps or 0) >= LONG_STEPS,
        "init": given.init,
        "distill": given.teacher.agent,
        "clone": given.teacher.recordings,
        "exploit": given.exploit,
    }
    return [name for name, holds in cases.items() if holds]


def _making_room(table: Table, given: Settings) -> Table:
    """For the user's own teacher, reward terms and network."""
    if given.teacher.agent:
        table.get("teacher", {}).pop("style", None)
    table["rewards"] = dict.fromkeys(given.terms, 0.0) | table["rewards"]
    if given.network:  # it may have a memory
        sequence = max(given.ppo.sequence, OWN_SEQUENCE)
        table = merged(table, {"agent": {"last_action": False}, "ppo": {"sequence": sequence}})
    return table
