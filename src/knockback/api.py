"""The public Python names. Each takes the options of `knockback.envs.options.Options` as keywords."""

from os import PathLike
from typing import TYPE_CHECKING, Any

from gymnasium.vector import AutoresetMode

from knockback.envs.batch import Batch
from knockback.envs.gym import BatchedEnv, SingleEnv
from knockback.envs.seating import Policy
from knockback.evaluation.players import find_player
from knockback.games.game import Game
from knockback.games.registry import find_game

if TYPE_CHECKING:
    from knockback.envs.parallel import DuelEnv

__all__ = ["Batch", "load_agent", "make_single", "make_vec", "parallel_env", "state_fields"]

Opponent = str | PathLike[str] | Policy


def parallel_env(game: str | Game, *, render_mode: str | None = None, **options: Any) -> "DuelEnv":
    """A PettingZoo parallel environment with the agents `player_0` and `player_1`."""
    from knockback.envs.parallel import DuelEnv

    return DuelEnv(Batch(game, 1, autoreset=False, opponent=None, **options), render_mode)


def make_single(
    game: str | Game, *, opponent: Opponent = "novice", render_mode: str | None = None, **options: Any
) -> SingleEnv:
    """What `gymnasium.make("knockback/Sumo-v0")` builds."""
    return SingleEnv(
        Batch(game, 1, autoreset=False, opponent=find_player(opponent, find_game(game)), **options), render_mode
    )


def make_vec(
    game: str | Game,
    num_envs: int = 1,
    *,
    opponent: Opponent = "novice",
    render_mode: str | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
    **options: Any,
) -> BatchedEnv:
    """A Gymnasium vector environment in which the caller plays one seat of each game."""
    batch = Batch(game, num_envs, opponent=find_player(opponent, find_game(game)), **options)
    return BatchedEnv(batch, render_mode, autoreset_mode)


def load_agent(source: str | PathLike[str], game: str | Game | None = None) -> Policy:
    """Open an agent file, or the best agent of a run folder. A game that is not built in must be named."""
    from knockback.agents.files import load_agent

    return load_agent(source, None if game is None else find_game(game))


def state_fields(game: str | Game) -> tuple[str, ...]:
    """The names of the state vector's values, in order."""
    return find_game(game).state_fields
