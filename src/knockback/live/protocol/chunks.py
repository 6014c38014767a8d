"""Columns of blocks as packets carry them. A section is 16 blocks each way, indexed [y, z, x] on the wire."""

from functools import lru_cache

import numpy as np

from knockback.engine.blocks import AIR, BLOCK_NAMES
from knockback.jit import Array
from knockback.live.protocol.fields import BreachError
from knockback.live.protocol.to_client import Column

HEIGHT = 256
KNOWN_STATES = 16 * len(BLOCK_NAMES)
BLOCK_BYTES, LIGHT_BYTES, BIOME_BYTES = 8192, 2048, 256
PLAINS = b"\1"


def column_packet(x: int, z: int, blocks: Array) -> Column:
    """`blocks` is [x, y, z] and of the world's full height. It is lit everywhere as by the noon sky."""
    sections = blocks.transpose(1, 2, 0).reshape(16, -1)
    filled = np.count_nonzero(sections, axis=1) > 0
    filled[0] |= not filled.any()  # a column without a section is one to unload, and a player cannot fall through that
    light = LIGHT_BYTES * int(filled.sum())
    data = sections[filled].astype("<u2").tobytes() + bytes(light) + b"\xff" * light + PLAINS * BIOME_BYTES
    return Column(x, z, True, sum(1 << int(level) for level in filled.nonzero()[0]), data)


def unload_packet(x: int, z: int) -> Column:
    return Column(x, z, True, 0, bytes(BIOME_BYTES))


def column_size(mask: int, sky_light: bool) -> int:
    return mask.bit_count() * (BLOCK_BYTES + LIGHT_BYTES * (1 + sky_light)) + BIOME_BYTES


def sections_in(data: bytes, mask: int) -> dict[int, Array]:
    """The sections of a column by level, each read-only and indexed [x, y, z]."""
    levels = [level for level in range(16) if mask >> level & 1]
    if len(data) < len(levels) * BLOCK_BYTES:
        raise BreachError("A chunk is cut short.")
    return {level: _section(data[i * BLOCK_BYTES : (i + 1) * BLOCK_BYTES]) for i, level in enumerate(levels)}


@lru_cache(maxsize=2048)  # so that bots in one process share the sections that they have in common
def _section(data: bytes) -> Array:
    states = np.frombuffer(data, "<u2").reshape(16, 16, 16).transpose(2, 0, 1)
    section = np.ascontiguousarray(np.where(states < KNOWN_STATES, states, AIR), np.uint16)
    section.flags.writeable = False
    return section
