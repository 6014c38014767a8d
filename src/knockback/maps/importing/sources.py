"""Telling what kind of source a path is, and reading it."""

from pathlib import Path

import numpy as np

from knockback.engine.blocks import BLOCK_NAMES
from knockback.errors import UserError
from knockback.maps.box import Box, Corner
from knockback.maps.importing.extract import Extract
from knockback.maps.importing.schematics import read_schematic
from knockback.maps.importing.worlds import read_world

_ZIP, _GZIP, _NBT = b"PK", b"\x1f\x8b", b"\x0a\x00"  # how each begins
_IS_DOOR = np.repeat([name.endswith("_door") and "trap" not in name for name in BLOCK_NAMES], 16)
_OPEN, _UPPER = 4, 8


def read_source(source: Path, box: Box | None = None, origin: Corner | None = None) -> Extract:
    """Read a world or a schematic, whatever its name ends in. `origin` moves a schematic's lowest corner."""
    if not _is_world(source):
        extract = read_schematic(source, box, origin)
    elif box is None or origin is not None:
        raise UserError(f"{source} is a world. Give the arena's corners as --box=X,Y,Z,X,Y,Z, and no --origin.")
    else:
        extract = read_world(source, box)
    if not extract.blocks.any():
        raise UserError(f"{source} has only air from {extract.box}. Choose a box with the arena in it.")
    _join_doors(extract.blocks)
    return extract


def _is_world(source: Path) -> bool:
    if source.is_dir():
        return True
    if not source.is_file():
        raise UserError(f"There is no file or folder {source}.")
    with source.open("rb") as file:
        start = file.read(2)
    if start not in (_ZIP, _GZIP, _NBT):
        raise UserError(f"{source} is not a schematic or a zip. Give a .schematic, a .schem, or a world's folder.")
    return start == _ZIP


def _join_doors(blocks: np.ndarray) -> None:
    """The game splits a door's state between its halves. The engine wants all of it in each, hinged on the left."""
    x, y, z = np.nonzero(_IS_DOOR[blocks[:, :-1]])
    lower, upper = blocks[x, y, z], blocks[x, y + 1, z]
    whole = (lower & _UPPER == 0) & (upper >> 3 == lower >> 3 | 1)
    lower[(lower & _OPEN != 0) & (upper & 1 != 0)] ^= 2  # open on a right hinge is the opposite door, open on a left
    x, y, z, lower = x[whole], y[whole], z[whole], lower[whole]
    blocks[x, y, z], blocks[x, y + 1, z] = lower, lower | _UPPER
