"""The block textures, packed into arrays for the renderer."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knockback.engine.blocks import BLOCK_NAMES, STATES, block
from knockback.render.looks import block_looks
from knockback.render.patterns import CLEAR, SIZE, Tile


class BlockTextures(NamedTuple):
    tiles: NDArray[np.uint8]  # [tile, row, column, RGBA]; row 0 is the top, alpha is 0 or 255, tile 0 is clear
    tile_of: NDArray[np.uint16]  # [block state, face]; the faces are -x, +x, -y, +y, -z, +z


@functools.cache
def block_textures() -> BlockTextures:
    numbers: dict[bytes, int] = {}  # keyed by the texels, so that equal tiles are stored once

    def number(tile: Tile) -> int:
        return numbers.setdefault(tile.round().clip(0, 255).astype(np.uint8).tobytes(), len(numbers))

    tile_of = np.full((STATES, 6), number(CLEAR), np.uint16)
    looks = block_looks()
    for name in BLOCK_NAMES:
        faces = [[*map(number, look)] if isinstance(look, tuple) else [number(look)] * 6 for look in looks[name]]
        tile_of[block(name) : block(name) + 16] = np.resize(faces, (16, 6))
    tiles = np.frombuffer(bytearray().join(numbers), np.uint8).reshape(-1, SIZE, SIZE, 4)
    return BlockTextures(tiles, tile_of)
