"""Agent files and checkpoints: safetensors, with a format, a version and a JSON description in the header."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TypeVar

import msgspec
import safetensors.torch
import torch
from torch import Tensor

from knockback.agents.agent import Agent
from knockback.agents.design import Card
from knockback.agents.network import Network
from knockback.errors import UserError
from knockback.games.game import Game
from knockback.games.registry import stored_game
from knockback.storage import write_whole

VERSIONS = {"agent": 1, "checkpoint": 1, "MARLO agent": 1, "MARLO stage": 1}
BEST_AGENT = "best.safetensors"  # in a run folder
Description = TypeVar("Description")


def write_tensors(path: Path, kind: str, description: object, tensors: Mapping[str, Tensor]) -> None:
    header = {
        "format": f"knockback {kind}",
        "version": str(VERSIONS[kind]),
        "json": msgspec.json.encode(description).decode(),
    }
    write_whole(path, safetensors.torch.save({name: t.detach().contiguous() for name, t in tensors.items()}, header))


def read_tensors(path: Path, kind: str, described_by: type[Description]) -> tuple[Description, dict[str, Tensor]]:
    if not path.is_file():
        raise UserError(f"There is no {kind} file {path}.")
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = file.metadata() or {}
            if header.get("format") != f"knockback {kind}":
                raise UserError(
                    f"{path} is not a Knockback {kind} file; it says it is {header.get('format', 'nothing')!r}."
                )
            if header.get("version") != str(VERSIONS[kind]):
                raise UserError(
                    f"{path} has {kind} format {header.get('version')}, and this Knockback reads {VERSIONS[kind]}. "
                    "Upgrade Knockback to open it."
                )
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118 (not a dict)
            return msgspec.json.decode(header.get("json", ""), type=described_by), tensors
    except (safetensors.SafetensorError, msgspec.DecodeError) as error:
        raise UserError(f"{path} is damaged, or is not a Knockback {kind} file: {error}.") from None


def save_network(path: Path, network: Network) -> None:
    write_tensors(path, "agent", network.card, network.state_dict())


def load_network(source: str | PathLike[str], game: Game | None = None) -> tuple[Network, Game]:
    """Open an agent file or a run folder's best agent, making sure that it plays `game` if one is given."""
    path = Path(source)
    card, weights = read_tensors(path / BEST_AGENT if path.is_dir() else path, "agent", Card)
    if game is not None and card.game != game.name:
        raise UserError(f"{source} plays {card.game}, not {game.name}.")
    game = game or stored_game(card.game, source, "Name the game yourself: load_agent(path, game='module:attribute').")
    if card.obs == "state" and card.state_fields != game.state_fields:
        raise UserError(f"{source} was trained on other state fields than those of {game.name} version {game.version}.")
    with torch.random.fork_rng(devices=()):
        network = Network(card, game)
    shapes = {name: weight.shape for name, weight in network.state_dict().items()}
    if shapes != {name: weight.shape for name, weight in weights.items()} or not all(
        w.isfinite().all() for w in weights.values()
    ):
        raise UserError(f"{source} is damaged: its weights do not fit the network that it describes.")
    network.load_state_dict(weights)
    return network, game


def load_agent(source: str | PathLike[str], game: Game | None = None) -> Agent:
    return Agent(*load_network(source, game))
