"""A chunk's NBT, in each of the layouts from Minecraft 1.8 to 1.21."""

from typing import Any

import numpy as np
from msgspec import Struct, field

from knockback.maps.box import Box
from knockback.maps.importing.extract import Extract, Palette, palette_of
from knockback.maps.importing.nbt import checked, nibbles, unsigned
from knockback.maps.importing.translation import match_name, match_number

CELLS = 16**3
_FINISHED = ("full", "fullchunk", "postprocessed")


class _Entry(Struct, rename="pascal"):
    name: str
    properties: dict[str, str] = {}


class _Packed(Struct):
    palette: list[_Entry]
    data: np.ndarray | None = None


class _Section(Struct, rename="pascal"):
    y: int
    blocks: np.ndarray | None = None  # to 1.12
    data: np.ndarray | None = None
    add: np.ndarray | None = None
    palette: list[_Entry] | None = None  # 1.13 to 1.17
    block_states: np.ndarray | None = None
    packed: _Packed | None = field(default=None, name="block_states")  # from 1.18


class _Chunk(Struct):
    x: int = field(name="xPos")  # unused, but other NBT lacks it
    status: str = field(default="full", name="Status")
    old_sections: list[_Section] = field(default=[], name="Sections")
    sections: list[_Section] = []


def paste_chunk(root: dict[str, Any], x: int, z: int, extract: Extract) -> bool:
    """Add the blocks of the chunk at (x, z). Returns whether the game had finished generating it."""
    chunk = checked(root.get("Level", root), _Chunk)
    for section in chunk.sections or chunk.old_sections:
        place = Box((16 * x, 16 * section.y, 16 * z), (16, 16, 16))
        if place.overlap(extract.box) and (contents := _contents(section)):
            extract.paste(place, *contents)
    return chunk.status.removeprefix("minecraft:") in _FINISHED


def _contents(section: _Section) -> tuple[np.ndarray, Palette] | None:
    """None for a section that holds only light."""
    if section.blocks is not None:
        numbers = unsigned(section.blocks, CELLS, "Blocks").astype(np.uint16) << 4
        for name, halves, shift in ("Data", section.data, 0), ("Add", section.add, 12):
            if halves is not None:
                numbers |= nibbles(halves, CELLS, name).astype(np.uint16) << shift
        return numbers, match_number
    packed = section.packed or (_Packed(section.palette, section.block_states) if section.palette else None)
    if packed is None:
        return None
    matches = (match_name(entry.name, frozenset(entry.properties.items())) for entry in packed.palette)
    return _indices(packed), palette_of(dict(enumerate(matches)))


def _indices(packed: _Packed) -> np.ndarray:
    """Indices fill 64-bit words from the low bit up. Until 1.16 they ran on across words, which took fewer of them."""
    if len(packed.palette) == 1:
        return np.zeros(CELLS, np.uint16)
    width = max(4, (len(packed.palette) - 1).bit_length())
    each = 64 // width
    used_bits = {CELLS * width // 64: 64, -(-CELLS // each): each * width}  # of a word, by the number of words
    if packed.data is None or len(packed.data) not in used_bits:
        raise ValueError(f"it is corrupt: a section's blocks do not fit its palette of {len(packed.palette)}")
    bits = np.unpackbits(packed.data.astype("<i8").view(np.uint8), bitorder="little").reshape(-1, 64)
    return bits[:, : used_bits[len(bits)]].ravel()[: CELLS * width].reshape(CELLS, width) @ (1 << np.arange(width))
