"""Matches during a run. The rated bots only measure: they never help to pick the best agent."""

import dataclasses

import numpy as np

from knockback.agents.agent import Agent
from knockback.agents.network import Network
from knockback.envs.options import Options
from knockback.evaluation.matches import play_match
from knockback.games.game import Game
from knockback.training.configure import options_of
from knockback.training.settings import Settings

RATED_BOTS = ("novice", "skilled", "expert")
PANEL = 32  # sparring styles


def dethrones(challenger: Network, holder: Network, settings: Settings, game: Game, seed: int) -> bool:
    """Whether the challenger does better, head to head and, if the run spars, against one panel of random styles."""
    games, options = settings.trials.games, _options(settings)
    lead = play_match(game, Agent(challenger, game), Agent(holder, game), games, options, seed).points - 0.5
    if settings.league.sparring:
        rng = np.random.default_rng(seed)
        panel = [game.sparring_style(rng) for _ in range(PANEL)]
        new, old = (
            play_match(game, Agent(network, game), panel, games, options, seed).points
            for network in (challenger, holder)
        )
        lead += 2 * (new - old)
    return lead >= 0


def measure(network: Network, settings: Settings, game: Game, seed: int) -> dict[str, float]:
    """Win rates against the rated bots, at the usual ping."""
    options = dataclasses.replace(_options(settings), ping=Options.ping, ping_spread=0.0, jitter=0.0)
    games = settings.trials.rated_games
    return {
        f"win_rate/{bot}": play_match(game, Agent(network, game), bot, games, options, seed).win_rate
        for bot in RATED_BOTS
        if games
    }


def _options(settings: Settings) -> Options:
    return dataclasses.replace(options_of(settings), max_ticks=settings.trials.ticks)
