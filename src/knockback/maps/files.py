"""Map files: safetensors, with the blocks as one array and all else as JSON in the header."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
import safetensors.numpy
from msgspec import Meta

from knockback.engine.world import MAX_SPAWN_PAIRS
from knockback.errors import UserError
from knockback.maps.arena import Arena, EmblemSpot, Point, Sky
from knockback.maps.box import WORLD_EDGE, Box, Corner, corner, written
from knockback.storage import write_whole

FORMAT, VERSION = "knockback map", 1
MAX_EMBLEM_SPOTS = 16


class _Description(msgspec.Struct):
    """An arena's fields but its blocks, and the game that it was made for."""

    game: str
    name: str
    origin: Corner
    spawns: Annotated[tuple[tuple[Point, Point], ...], Meta(min_length=1, max_length=MAX_SPAWN_PAIRS)]
    void_y: Annotated[float, Meta(ge=-WORLD_EDGE, le=WORLD_EDGE)]
    goals: Annotated[tuple[Point, ...], Meta(max_length=2)]
    emblem_spots: Annotated[tuple[EmblemSpot, ...], Meta(max_length=MAX_EMBLEM_SPOTS)]
    sky: Sky


_ARENA_FIELDS = _Description.__struct_fields__[1:]


def save_map(path: Path, arena: Arena, game: str) -> None:
    """Write an arena that was made for the game of this name."""
    fields = {"game": game} | {name: getattr(arena, name) for name in _ARENA_FIELDS}
    text = msgspec.json.encode(fields, enc_hook=lambda number: number.item()).decode()
    header = {"format": FORMAT, "version": str(VERSION), "json": text}
    write_whole(path, safetensors.numpy.save({"blocks": np.ascontiguousarray(arena.blocks, np.uint16)}, header))


def load_map(path: Path) -> Arena:
    """Read a map, and check all that compiled code will take on trust."""
    with _opened(path) as (file, description):
        stored = file.get_slice("blocks")
        if stored.get_dtype() != "U16" or len(stored.get_shape()) != 3:
            raise UserError(f"{path} is damaged: its blocks are not 16-bit numbers in three dimensions.")
        box = Box(description.origin, corner(stored.get_shape()))
        box.require_fit(path)
        arena = Arena(blocks=file.get_tensor("blocks"), **{name: getattr(description, name) for name in _ARENA_FIELDS})
    if fault := next(chain(_misplaced(arena, box), arena.faults()), None):
        raise UserError(f"{path} is damaged: {fault}. Import the map again.")
    return arena


def game_of_map(path: Path) -> str:
    """The name of the game that a map was made for."""
    with _opened(path) as (_, description):
        return description.game


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, _Description]]:
    if not path.is_file():
        raise UserError(f"There is no map file {path}. Make one with `knockback map import`.")
    try:
        with safetensors.safe_open(path, "np") as file:
            header = file.metadata() or {}
            if header.get("format") != FORMAT:
                raise UserError(f"{path} is not a Knockback map; it says it is {header.get('format', 'nothing')!r}.")
            if header.get("version") != str(VERSION):
                raise UserError(
                    f"{path} has map format {header.get('version')!r}, and this Knockback reads {VERSION}. "
                    "Upgrade Knockback to open it."
                )
            yield file, msgspec.json.decode(header.get("json", ""), type=_Description)
    except (safetensors.SafetensorError, msgspec.DecodeError) as error:
        raise UserError(
            f"{path} is damaged, or is not a Knockback map ({error}). `knockback map import` makes one."
        ) from None


def _misplaced(arena: Arena, box: Box) -> Iterator[str]:
    """The importer never writes these, though a game's own builder may."""
    for point in sum(arena.spawns, arena.goals):
        if not box.holds(point):
            yield f"the spawn or goal {written(point)} is outside its blocks, {box}"
    if any(y < arena.void_y for pair in arena.spawns for _, y, _ in pair):
        yield "a spawn is in the void"
