"""Agent files and checkpoints: safetensors, with a format, a version and a JSON description in the header."""

import dataclasses
import zlib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from knockback.agents.agent import Agent
from knockback.agents.design import Card
from knockback.agents.headers import Description, agent_path, header_for, opened
from knockback.agents.network import Network
from knockback.agents.own_network import build_network
from knockback.errors import UserError
from knockback.games.game import Game
from knockback.games.registry import stored_game
from knockback.storage import write_whole


def write_tensors(path: Path, kind: str, description: object, tensors: Mapping[str, Tensor]) -> None:
    plain = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    write_whole(path, safetensors.torch.save(plain, header_for(kind, description) | {"crc32": _checksum(plain)}))


def read_tensors(path: Path, kind: str, described_by: type[Description]) -> tuple[Description, dict[str, Tensor]]:
    with opened(path, kind, described_by, "pt") as (description, file):
        tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118 (not a dict)
        if file.metadata().get("crc32") not in (None, _checksum(tensors)):
            raise UserError(f"{path} is damaged: its contents do not match its checksum.")
        return description, tensors


def _checksum(tensors: Mapping[str, Tensor]) -> str:
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].flatten().view(torch.uint8).numpy().data, total)
    return f"{total:08x}"


def save_network(path: Path, network: Network) -> None:
    write_tensors(path, "agent", network.card, network.state_dict())


def load_network(source: str | PathLike[str], game: Game | None = None) -> tuple[Network, Game]:
    """Open a champion, an agent file or a run folder's best agent. It must play `game`, if one is given."""
    card, weights = read_tensors(agent_path(source, game.name if game else None), "agent", Card)
    if game is not None and card.game != game.name:
        raise UserError(f"{source} plays {card.game}, not {game.name}.")
    game = game or stored_game(card.game, source, "Name the game yourself: load_agent(path, game='module:attribute').")
    fits = card.state_fields == game.state_fields or (not card.network and {*card.state_fields} <= {*game.state_fields})
    if card.obs == "state" and not fits:
        raise UserError(f"{source} was trained on other state fields than those of {game.name} version {game.version}.")
    network = build_network(card, game, source)
    shapes = {name: weight.shape for name, weight in network.state_dict().items()}
    if shapes != {name: weight.shape for name, weight in weights.items()} or not all(
        w.isfinite().all() for w in weights.values()
    ):
        cause = f"{card.network} has changed since, or it is damaged" if card.network else "it is damaged"
        raise UserError(f"The weights in {source} do not fit its network: {cause}.")
    network.load_state_dict(weights)
    return network if card.state_fields == game.state_fields else _for_present_fields(network, game), game


def _for_present_fields(old: Network, game: Game) -> Network:
    """The same player, for a game whose state has gained fields since. It ignores those."""
    network = build_network(dataclasses.replace(old.card, state_fields=game.state_fields), game)
    weights, known = old.state_dict(), len(old.card.state_fields)
    if old.card.obs == "state":
        first = weights["encoder.0.weight"]
        spread = first.new_zeros(len(first), len(game.state_fields))
        spread[:, [game.state_fields.index(name) for name in old.card.state_fields]] = first[:, :known]
        weights["encoder.0.weight"] = torch.cat([spread, first[:, known:]], 1)
    network.load_state_dict(weights)
    return network


def load_agent(source: str | PathLike[str], game: Game | None = None) -> Agent:
    return Agent(*load_network(source, game))
