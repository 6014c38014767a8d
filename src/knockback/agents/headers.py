"""Finding an agent's file, and reading what a file of tensors says of itself. This needs no PyTorch."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import safetensors

from knockback.agents.design import Card
from knockback.errors import UserError

VERSIONS = {"agent": 1, "checkpoint": 1, "MARLO agent": 1, "MARLO stage": 1}
BEST_AGENT = "best.safetensors"  # in a run folder
SHIPPED = Path(__file__).parents[1] / "shipped"
CHAMPIONS = ("champion", "champion-pixels")
Description = TypeVar("Description")


def champions_of(game: str) -> list[str]:
    return [name for name in CHAMPIONS if (SHIPPED / f"{game}-{name}.safetensors").is_file()]


def agent_path(source: str | PathLike[str], game: str | None) -> Path:
    """The file of a champion, of a run folder's best agent, or the one that is named."""
    if source in CHAMPIONS:
        if game is None:
            raise UserError(f"Each game has its own {source}. Name one, as in load_agent({source!r}, 'sumo').")
        if source not in champions_of(game):
            raise UserError(f"No {source} is shipped for {game}. For a folder of that name, write ./{source}.")
        return SHIPPED / f"{game}-{source}.safetensors"
    return Path(source) / BEST_AGENT if Path(source).is_dir() else Path(source)


def header_for(kind: str, description: object) -> dict[str, str]:
    return {
        "format": f"knockback {kind}",
        "version": str(VERSIONS[kind]),
        "json": msgspec.json.encode(description).decode(),
    }


@contextmanager
def opened(path: Path, kind: str, described_by: type[Description], framework: str) -> Iterator[tuple[Description, Any]]:
    if not path.is_file():
        raise UserError(f"There is no {kind} file {path}.")
    try:
        with safetensors.safe_open(path, framework) as file:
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
            yield msgspec.json.decode(header.get("json", ""), type=described_by), file
    except (safetensors.SafetensorError, msgspec.DecodeError) as error:
        raise UserError(f"{path} is damaged, or is not a Knockback {kind} file: {error}.") from None


def read_card(source: str | PathLike[str], game: str) -> Card:
    with opened(agent_path(source, game), "agent", Card, "np") as (card, _):
        return card
