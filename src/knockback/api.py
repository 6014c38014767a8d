"""The public Python names. Each takes the options of `knockback.envs.options.Options` as keywords."""

from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import msgspec
from gymnasium.vector import AutoresetMode

from knockback.envs import batch
from knockback.envs.gym import BatchedEnv, SingleEnv
from knockback.envs.seating import Policy
from knockback.errors import UserError
from knockback.evaluation.players import find_player
from knockback.games.game import Game
from knockback.games.registry import find_game
from knockback.importing import reference_to, resolve
from knockback.missions.scenes.catalogue import is_mission
from knockback.threads import spin_briefly

if TYPE_CHECKING:
    from knockback.envs.missions.parallel import MissionEnv
    from knockback.envs.parallel import DuelEnv

__all__ = ["Batch", "load_agent", "make_single", "make_vec", "mission_env", "parallel_env", "state_fields", "train"]

Opponent = str | PathLike[str] | Policy


class Batch(batch.Batch):
    """Duels that step together, on the CPU or a GPU; or a `MissionBatch` for a MARLÖ task or for mission files."""

    def __new__(cls, game: Any = None, *arguments: Any, device: Any = "cpu", **options: Any) -> Any:
        if is_mission(game):
            from knockback.envs.missions.batch import MissionBatch

            batch.require_cpu(device)
            return MissionBatch(game, *arguments, **options)
        if str(device) != "cpu":
            from knockback.devices.batch import CudaBatch

            return CudaBatch(game, *arguments, device=device, **options)
        return super().__new__(cls)


def mission_env(mission: Any, *, render_mode: str | None = None, **options: Any) -> "MissionEnv":
    """A Malmo mission file as a PettingZoo parallel environment. Given several, each episode draws one."""
    from knockback.envs.missions.batch import MissionBatch
    from knockback.envs.missions.parallel import MissionEnv

    return MissionEnv(MissionBatch(mission, 1, autoreset=False, **options), render_mode)


def parallel_env(game: str | Game, *, render_mode: str | None = None, **options: Any) -> "DuelEnv | MissionEnv":
    """A PettingZoo parallel environment: a duel between `player_0` and `player_1`, or a MARLÖ task."""
    if is_mission(game):
        return mission_env(game, render_mode=render_mode, **options)
    from knockback.envs.parallel import DuelEnv

    return DuelEnv(batch.Batch(game, 1, autoreset=False, opponent=None, **options), render_mode)


def make_single(
    game: str | Game, *, opponent: Opponent = "novice", render_mode: str | None = None, **options: Any
) -> SingleEnv:
    """What `gymnasium.make("knockback/Sumo-v0")` builds."""
    return SingleEnv(batch.Batch(game, 1, autoreset=False, opponent=_rival(opponent, game), **options), render_mode)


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
    games = batch.Batch(game, num_envs, opponent=_rival(opponent, game), **options)
    return BatchedEnv(games, render_mode, autoreset_mode)


def _rival(opponent: Opponent, game: str | Game) -> Any:
    if is_mission(game):
        raise UserError(f"{game} has two agents that take turns, and no opponent. Use parallel_env or Batch.")
    return find_player(opponent, find_game(game))


def load_agent(source: str | PathLike[str], game: str | Game | None = None, network: Any = None) -> Policy:
    """Open an agent file, the best agent of a run folder, or a game's `champion` or `champion-pixels`.

    A file never causes an import, so a game that is not built in must be named, and so must a user's own network.
    """
    from knockback.agents.files import load_agent

    if network is not None:
        resolve(reference_to(network))
    return load_agent(source, None if game is None else find_game(game))


def train(game: str, out: str | PathLike[str], **settings: Any) -> Path:
    """Train as `knockback train` does, and return the run's folder. A group of settings is a dictionary.

    `network` and each of `terms` may be the class or function itself.
    """
    spin_briefly()
    from knockback.training import run
    from knockback.training.configure import configure, named_code
    from knockback.training.crew import lead

    def plain(value: Any) -> Any:
        return (
            fspath(value) if isinstance(value, PathLike) else reference_to(value) if callable(value) else _refuse(value)
        )

    chosen = configure(game, msgspec.to_builtins(settings, enc_hook=plain))
    lead(lambda ranks: run.train(chosen, Path(out), ranks=ranks), named_code(chosen))
    return Path(out)


def _refuse(value: Any) -> NoReturn:
    raise UserError(f"A setting cannot be a {type(value).__name__}. Give plain numbers, text, lists and dictionaries.")


def state_fields(game: str | Game) -> tuple[str, ...]:
    """The names of the state vector's values, in order."""
    if is_mission(game):
        from knockback.missions import state

        return state.state_fields()
    return find_game(game).state_fields
