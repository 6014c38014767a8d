"""Worlds in the Anvil format: finding the region files, and reading the chunks that a box touches."""

import itertools
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from knockback.errors import UserError
from knockback.maps.box import Box
from knockback.maps.importing.chunks import paste_chunk
from knockback.maps.importing.extract import Extract
from knockback.maps.importing.nbt import MEGABYTE, read_nbt, reading

Place = Path | zipfile.Path
Chunk = tuple[int, int]  # its x and z

MAX_CHUNK_BYTES = 16 * MEGABYTE  # unpacked
MAX_DEPTH = 2  # of folders around the world's
REGION_SIDE = 32  # chunks
SECTOR = 4096  # bytes
HEADER_SECTORS, MAX_SECTORS = 2, 256 * REGION_SIDE**2
GZIP, ZLIB, PLAIN, LZ4, EXTERNAL = 1, 2, 3, 4, 128  # how a chunk is stored


def read_world(source: Path, box: Box) -> Extract:
    """Read from a world's folder, its region folder, a folder around it, or a zip of any of these."""
    box.require_fit(source)
    with reading(source):
        if source.is_dir():
            return _read_regions(_region_folder(source, source), box, source)
        try:
            with zipfile.ZipFile(source) as archive:
                return _read_regions(_region_folder(zipfile.Path(archive), source), box, source)
        except zipfile.BadZipFile:
            raise ValueError("the zip is cut short or corrupt") from None
        except RuntimeError as error:  # a password, or a rare kind of compression
            raise ValueError(f"{error}. Unpack it, and give the world's folder") from None


def _region_folder(root: Place, source: Path) -> Place:
    if any(entry.name.endswith(".mca") for entry in root.iterdir()):
        return root
    level = [root]
    for _ in range(MAX_DEPTH + 1):
        worlds = [folder for folder in level if (folder / "region/").exists()]
        if len(worlds) > 1:
            names = ", ".join(sorted(world.name for world in worlds))
            raise UserError(f"{source} holds several worlds ({names}). Give the folder of one.")
        if worlds:
            return worlds[0] / "region/"
        level = [entry for folder in level for entry in folder.iterdir() if entry.is_dir()]
    raise UserError(f"{source} has no region folder. Give a Java Edition world: the folder with level.dat in it.")


def _read_regions(folder: Place, box: Box, source: Path) -> Extract:
    extract, finished = Extract(source, box), []
    xs, _, zs = (range(low // 16, high // 16 + 1) for low, high in zip(box.low, box.high, strict=True))
    for region, chunks in itertools.groupby(sorted(itertools.product(xs, zs), key=_region_of), _region_of):
        path = folder / "r.{}.{}.mca".format(*region)
        for x, z, root in _saved_chunks(path, folder, list(chunks)) if path.exists() else ():
            with reading(_chunk_name(path, x, z)):
                finished.append(paste_chunk(root, x, z, extract))
    if not finished:
        raise UserError(f"{source} has no saved chunks in the box {box}. Use the coordinates that F3 shows.")
    touched = len(xs) * len(zs)
    if missing := touched - len(finished):
        extract.warnings.append(f"{missing} of the box's {touched} chunks are not saved, and are left as air.")
    if unfinished := finished.count(False):
        extract.warnings.append(f"{unfinished} of the box's {touched} chunks are only partly generated.")
    return extract


def _saved_chunks(path: Place, folder: Place, wanted: list[Chunk]) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """In the order in which they are stored, since a file in a zip can only be read forwards."""
    with reading(path), path.open("rb") as file:
        header = file.read(SECTOR) or bytes(SECTOR)  # the game leaves empty region files
        if len(header) < SECTOR:
            raise EOFError
        locations = struct.unpack(f">{REGION_SIDE**2}I", header)
        stored = sorted((locations[x % REGION_SIDE + z % REGION_SIDE * REGION_SIDE], x, z) for x, z in wanted)
        for location, x, z in stored:
            if location:
                with reading(_chunk_name(path, x, z)):
                    first, sectors = divmod(location, 256)
                    if not (sectors and HEADER_SECTORS <= first < MAX_SECTORS):
                        raise ValueError("the file's header is corrupt")
                    file.seek(first * SECTOR)
                    root = read_nbt(_payload(file.read(sectors * SECTOR), folder, x, z), MAX_CHUNK_BYTES)
                yield x, z, root


def _payload(record: bytes, folder: Place, x: int, z: int) -> bytes:
    """A record is a length, then a byte for the compression, then the data, unless that has a file of its own."""
    end = 4 + int.from_bytes(record[:4])
    if not 5 <= end <= len(record):
        raise ValueError("it is cut short or corrupt")
    compression = record[4] & ~EXTERNAL
    if compression == LZ4:
        raise ValueError("it is compressed with LZ4. Save the arena as a schematic, and import that")
    if compression not in (GZIP, ZLIB, PLAIN):
        raise ValueError(f"it is corrupt, or its compression (number {compression}) is unknown")
    if record[4] & EXTERNAL:
        with (folder / f"c.{x}.{z}.mcc").open("rb") as file:
            return file.read(MAX_CHUNK_BYTES + 1)
    return record[5:end]


def _region_of(chunk: Chunk) -> tuple[int, int]:
    return chunk[0] // REGION_SIDE, chunk[1] // REGION_SIDE


def _chunk_name(path: Place, x: int, z: int) -> str:
    return f"chunk {x},{z} of {path}"
