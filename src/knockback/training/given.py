"""The agents that a run is given: its start, its teacher and its rivals.

They are checked before the run's folder is made and then copied into it, so that it depends on no file outside.
"""

import dataclasses
from collections import deque
from pathlib import Path

from knockback.agents.agent import Agent
from knockback.agents.files import load_network
from knockback.agents.network import Network
from knockback.envs.seating import Policy
from knockback.errors import UserError
from knockback.evaluation.players import find_player
from knockback.games.game import Game
from knockback.games.mind import Style
from knockback.training.replays import tracks_to_learn
from knockback.training.schedule import points_of
from knockback.training.settings import Settings
from knockback.training.trainer import new_network

START, TEACHER = "start.safetensors", "teacher.safetensors"
SHAPE = ("channels", "layers", "memory", "after_memory", "last_action")  # what weights depend on


def rival_file(index: int) -> str:
    return f"rival-{index + 1}.safetensors"


def is_taught(settings: Settings) -> bool:
    return max(points_of(settings.teacher.weight).values) > 0


def must_train_teacher(settings: Settings) -> bool:
    teacher = settings.teacher
    return is_taught(settings) and not (teacher.agent or teacher.style or teacher.recordings)


def given_networks(settings: Settings, game: Game) -> dict[str, Network]:
    """By the names of their files in the run's folder."""
    networks = {START: _start(settings, settings.init, game)} if settings.init else {}
    if settings.teacher.agent and not is_taught(settings):
        raise UserError("teacher.agent is given, but teacher.weight is 0. Give it a weight, such as 1.")
    if settings.teacher.recordings:
        deque(tracks_to_learn(settings, game), 0)  # only to check them
    if isinstance(teacher := named_teacher(settings, game), Agent):
        networks[TEACHER] = teacher.network
    for index, name in enumerate(settings.league.rivals):
        networks[rival_file(index)] = rival = load_network(name, game)[0]
        if rival.card.design.repeat != settings.agent.repeat:
            raise UserError(f"The rival {name} holds each decision for another number of ticks than agent.repeat.")
    return networks


def from_copies(settings: Settings, folder: Path) -> Settings:
    """The same settings, naming the copies in a run's folder in place of the given files."""
    rivals = tuple(str(folder / rival_file(index)) for index in range(len(settings.league.rivals)))
    copied = [str(path) for path in (folder / TEACHER, folder / "teacher") if path.exists()]
    return dataclasses.replace(
        settings,
        init=settings.init and str(folder / START),
        league=dataclasses.replace(settings.league, rivals=rivals),
        teacher=dataclasses.replace(settings.teacher, agent=copied[0] if copied else settings.teacher.agent),
    )


def named_teacher(settings: Settings, game: Game) -> Style | Policy | None:
    """None if the run has no teacher, or must first train one."""
    name, traits = settings.teacher.agent, settings.teacher.style
    if not is_taught(settings) or not (name or traits) or settings.teacher.recordings:
        return None
    if name is None or name in game.styles:
        return game.styles.get(name or "", Style())._replace(**traits)  # type: ignore[arg-type]
    if isinstance(player := find_player(name, game), str):
        raise UserError(f"{name} has nothing to teach. Choose {', '.join(game.styles)} or a trained agent.")
    return player


def _start(settings: Settings, source: str, game: Game) -> Network:
    given, network = load_network(source, game)[0], new_network(settings, game)
    compared = [(f"agent.{name}", getattr(given.card.design, name), getattr(settings.agent, name)) for name in SHAPE]
    for name, theirs, ours in [
        ("obs", given.card.obs, settings.obs),
        ("network", given.card.network, settings.network),
        *compared,
    ]:
        if theirs != ours:
            raise UserError(
                f"{source} has another network than this run: its {name} is {theirs}. Leave that setting out."
            )
    network.load_state_dict(given.state_dict())
    network.card = dataclasses.replace(network.card, steps=given.card.steps)
    return network
