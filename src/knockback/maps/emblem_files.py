"""A user's own emblems, from a folder of schematics."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from knockback.errors import UserError
from knockback.maps.importing.sources import read_source

MAX_SIDE = 16  # in a file
MAX_HUNG_SIDE = 14  # an emblem must fit inside one section with air around it, so a larger one loses a row or two
MAX_EMBLEMS = 1024
SUFFIXES = (".schematic", ".schem")


def load_emblems(folder: Path) -> tuple[NDArray[np.uint16], ...]:
    """Block states indexed [x, y, z], in the order of the files' names. Each is at most 14 a side, and thin in z."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}. Give a folder of schematics.")
    paths = sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in SUFFIXES)
    if not 1 <= len(paths) <= MAX_EMBLEMS:
        raise UserError(f"{folder} has {len(paths):,} .schematic or .schem files, and needs 1 to {MAX_EMBLEMS:,}.")
    return tuple(map(_emblem, paths))


def _emblem(path: Path) -> NDArray[np.uint16]:
    blocks = read_source(path).blocks
    blocks = blocks[tuple(slice(axis.min(), axis.max() + 1) for axis in blocks.nonzero())]
    if max(blocks.shape) > MAX_SIDE:
        size = " x ".join(map(str, blocks.shape))
        raise UserError(f"{path} is {size} without its air, and an emblem may be at most {MAX_SIDE} blocks a side.")
    kept = (np.linspace(0, side - 1, min(side, MAX_HUNG_SIDE)).round().astype(int) for side in blocks.shape)
    blocks = blocks[np.ix_(*kept)]
    thinnest = min((2, 0, 1), key=blocks.shape.__getitem__)
    # One that lies on the ground is stood up with its north at the top.
    return (blocks if thinnest == 2 else np.rot90(blocks, axes=(thinnest, 2))).copy()
