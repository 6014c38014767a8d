"""MCEdit's .schematic, and versions 1 to 3 of Sponge's .schem."""

import math
import re
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct, field

from knockback.errors import UserError
from knockback.maps.box import Box, Corner, corner
from knockback.maps.importing.extract import Extract, Palette, palette_of
from knockback.maps.importing.nbt import MEGABYTE, checked, nibbles, read_nbt, reading, unsigned
from knockback.maps.importing.translation import Match, match_name, match_number

MAX_SCHEMATIC_BYTES = 128 * MEGABYTE  # unpacked
SPONGE_VERSION = 3
VARINT_BYTES = 3  # enough for two million kinds of block


class _Schematic(Struct, rename="pascal"):
    width: int
    height: int
    length: int

    @property
    def size(self) -> Corner:
        return corner(side & 0xFFFF for side in (self.width, self.height, self.length))


class _McEdit(_Schematic):
    blocks: np.ndarray
    data: np.ndarray
    add_blocks: np.ndarray | None = None
    materials: str = "Alpha"
    x: int = field(default=0, name="WEOriginX")
    y: int = field(default=0, name="WEOriginY")
    z: int = field(default=0, name="WEOriginZ")

    def low(self) -> Corner:
        return self.x, self.y, self.z

    def contents(self, count: int) -> tuple[np.ndarray, Palette]:
        if self.materials != "Alpha":
            raise ValueError(f"its blocks are those of {self.materials!r}, and only Java Edition's ('Alpha') are read")
        numbers = unsigned(self.blocks, count, "Blocks").astype(np.uint16) << 4
        numbers |= unsigned(self.data, count, "Data") & 15
        if self.add_blocks is not None:  # in WorldEdit's order of halves; it writes a byte too many for an even count
            numbers |= nibbles(self.add_blocks[: (count + 1) // 2], count, "AddBlocks").astype(np.uint16) << 12
        return numbers, match_number


class _Blocks(Struct, rename="pascal"):
    data: np.ndarray
    palette: dict[str, int] | None


class _WorldEdit(Struct, rename="pascal"):
    origin: np.ndarray | None = None


class _Metadata(Struct, rename="pascal"):
    world_edit: _WorldEdit = field(default_factory=_WorldEdit)


class _Sponge(_Schematic):
    version: Annotated[int, Meta(ge=1)]
    offset: np.ndarray | None = None
    metadata: _Metadata = field(default_factory=_Metadata)
    block_data: np.ndarray | None = None  # versions 1 and 2
    palette: dict[str, int] | None = None
    blocks: _Blocks | None = None  # version 3

    def low(self) -> Corner:
        """WorldEdit's offset is a place in the world until version 3, and then counts from where the player stood."""
        origin = self.metadata.world_edit.origin if self.version == 3 else None
        parts = [checked(part.tolist(), tuple[int, int, int]) for part in (self.offset, origin) if part is not None]
        return corner(map(sum, zip((0, 0, 0), *parts, strict=True)))

    def contents(self, count: int) -> tuple[np.ndarray, Palette]:
        data, names = (self.blocks.data, self.blocks.palette) if self.blocks else (self.block_data, self.palette)
        if data is None or (names is None and self.version > 1):
            raise ValueError("it has no blocks, or no palette for them")
        palette = match_number if names is None else palette_of({n: _match(text) for text, n in names.items()})
        return _varints(unsigned(data, len(data), "the block data"), count), palette


def read_schematic(path: Path, box: Box | None = None, origin: Corner | None = None) -> Extract:
    """Read all of it, or the part in a box. Its lowest corner is at `origin`, or else where it was copied from."""
    with reading(path), path.open("rb") as file:
        schematic = _recognised(read_nbt(file.read(MAX_SCHEMATIC_BYTES + 1), MAX_SCHEMATIC_BYTES))
        place = Box(origin or schematic.low(), schematic.size)
        place.require_fit(path)
        part = place.overlap(box or place)
        if part is None:
            raise UserError(f"{path} spans {place}, and the box {box} is outside it.")
        extract = Extract(path, part)
        extract.paste(place, *schematic.contents(math.prod(place.size)))
        return extract


def _recognised(root: dict[str, Any]) -> _McEdit | _Sponge:
    fields = checked(root.get("Schematic", root), dict[str, Any])
    if "Width" not in fields:
        raise ValueError("it is NBT, but not a schematic. Give a .schematic, a .schem, or a world's folder")
    if "Version" not in fields:
        return checked(fields, _McEdit)
    if (version := checked(fields["Version"], int)) > SPONGE_VERSION:
        raise ValueError(f"it is a Sponge schematic of version {version}, and 1 to {SPONGE_VERSION} are read")
    return checked(fields, _Sponge)


def _match(text: str) -> Match:
    """Translate a block that is written as `minecraft:oak_stairs[facing=east,half=top]`."""
    name, _, properties = text.partition("[")
    return match_name(name, frozenset(re.findall(r"\b(\w+)=(\w+)", properties)))


def _varints(data: np.ndarray, count: int) -> np.ndarray:
    """Each number is seven bits a byte, the lowest first, with the top bit set on all its bytes but the last."""
    is_last = data < 128
    if np.count_nonzero(is_last) != count or not is_last[-1]:
        raise ValueError(f"it is corrupt: its size asks for {count:,} blocks, and it has {np.count_nonzero(is_last):,}")
    numbers, continues = data[is_last].astype(np.int32), np.ones(count, bool)
    for back in range(1, VARINT_BYTES + 1):
        earlier = np.roll(data, back)[is_last]
        continues &= earlier >= 128
        numbers[continues] = numbers[continues] << 7 | earlier[continues] & 127
    if continues.any():
        raise ValueError("it is corrupt: a block's number is too large")
    return numbers
