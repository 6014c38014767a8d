"""Matches during a run. The rated bots only measure: they never help to pick the best agent."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from knockback.agents.agent import Agent
from knockback.agents.network import Network
from knockback.envs.options import Options
from knockback.envs.seating import Player
from knockback.evaluation.matches import Score, play_match
from knockback.games.game import Game
from knockback.games.mind import Style
from knockback.training.configure import options_of
from knockback.training.settings import Settings

RATED_BOTS = ("novice", "skilled", "expert")
MOST_GUESTS = 3  # the newest so many are on the panel


class Verdict(NamedTuple):
    dethrones: bool
    points: float  # the challenger's share, head to head


def challenge(
    challenger: Network,
    holder: Network,
    partners: list[Style],
    guests: Sequence[Network],
    settings: Settings,
    game: Game,
    seed: int,
) -> Verdict:
    """Whether the challenger does better: head to head, and against the run's partners and guests."""

    def points(network: Network, opponent: Player) -> float:
        return play_match(game, Agent(network, game), opponent, settings.trials.games, _options(settings), seed).points

    def gain(opponent: Player) -> float:
        return points(challenger, opponent) - points(holder, opponent)

    direct = points(challenger, Agent(holder, game))
    lead = 0.0 if settings.exploit else direct - 0.5
    lead += 2 * gain(partners) if partners else 0.0
    lead += sum(gain(Agent(guest, game)) / len(guests) for guest in guests)
    return Verdict(lead >= 0, direct)


def measure(network: Network, settings: Settings, game: Game, seed: int) -> dict[str, Score]:
    """Matches against the rated bots, under the usual conditions."""
    usual = {name: getattr(Options, name) for name in ("ping", "ping_spread", "jitter", "knockback_spread")}
    options, games = dataclasses.replace(_options(settings), **usual), settings.trials.rated_games
    return {bot: play_match(game, Agent(network, game), bot, games, options, seed) for bot in RATED_BOTS if games}


def _options(settings: Settings) -> Options:
    return dataclasses.replace(options_of(dataclasses.replace(settings, more_maps=0)), max_ticks=settings.trials.ticks)
