"""Writers for the formats that the importer reads. They share no code with it, and pack in plain Python."""

import gzip
import io
import itertools
import zlib
from pathlib import Path

import numpy as np
from nbtlib import Byte, ByteArray, Compound, File, Int, IntArray, List, LongArray, Short, String

from knockback.engine.blocks import block

REAL = Path(__file__).parents[2] / "shared" / "worlds"
DYES = "white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue brown green red black"
WOODS = "oak spruce birch jungle acacia dark_oak"

# Enough states that a palette of them needs eight bits, and a varint two bytes.
NAMES = {
    0: "air",
    block("stone"): "stone",
    **{
        block(old, meta): f"{dye}_{new}"
        for old, new in zip(
            ("wool", "carpet", "stained_glass", "stained_glass_pane", "stained_hardened_clay"),
            ("wool", "carpet", "stained_glass", "stained_glass_pane", "terracotta"),
            strict=True,
        )
        for meta, dye in enumerate(DYES.split())
    },
    **{
        block(f"{material}_stairs", meta): f"{material}_stairs[facing={facing},half={half}]"
        for material in [*WOODS.split(), "brick", "quartz"]
        for meta, (half, facing) in enumerate(itertools.product(("bottom", "top"), ("east", "west", "south", "north")))
    },
}
VERSIONS = ("1.8", "1.13", "1.16", "1.18")  # the first of each chunk layout
SCHEMATICS = ("mcedit", 1, 2, 3)
COMPRESSORS = {1: lambda data: gzip.compress(data, 1, mtime=0), 2: zlib.compress, 3: bytes}


def random_blocks(size, kinds=20, seed=0):
    blocks = np.random.default_rng(seed).choice(list(NAMES)[:kinds], size).astype(np.uint16)
    blocks[0, 0, 0] = block("stone")
    return blocks


def nbt_bytes(root, name=""):
    File(root, root_name=name).write(file := io.BytesIO())
    return file.getvalue()


def _in_order(blocks):
    return blocks.transpose(1, 2, 0).ravel()


def _bytes(values):
    return ByteArray(np.array(values, np.uint8).view(np.int8))


def _halves(values):
    values = np.append(values, [0] * (len(values) % 2)).astype(int)
    return _bytes(values[::2] | values[1::2] << 4)


def schematic(kind, blocks, low=(0, 0, 0), names=NAMES):
    """The root compound of an MCEdit schematic, or of a Sponge one of some version."""
    states = _in_order(blocks)
    root = dict(zip(("Width", "Height", "Length"), map(Short, blocks.shape), strict=True))
    if kind == "mcedit":
        root |= {"Materials": String("Alpha"), "Blocks": _bytes(states >> 4 & 255), "Data": _bytes(states & 15)}
        root |= {"AddBlocks": _halves(states >> 12)} if states.max() >> 12 else {}
        return root | {f"WEOrigin{axis}": Int(value) for axis, value in zip("XYZ", low, strict=True)}
    used, indices = np.unique(states, return_inverse=True)
    palette = Compound({f"minecraft:{names[state]}": Int(index) for index, state in enumerate(used)})
    data = _bytes([byte for n in indices.tolist() for byte in ([n] if n < 128 else [n & 127 | 128, n >> 7])])
    root["Version"] = Int(kind)
    if kind < 3:
        return root | {"Palette": palette, "BlockData": data, "Offset": IntArray(low)}
    player = np.add(low, (3, -2, 5))
    root |= {"Blocks": Compound({"Palette": palette, "Data": data}), "Offset": IntArray(low - player)}
    return {"Schematic": Compound(root, Metadata=Compound(WorldEdit=Compound(Origin=IntArray(player))))}


def write_schematic(path, root):
    path.write_bytes(COMPRESSORS[1](nbt_bytes(root, "" if "Schematic" in root else "Schematic")))
    return path


def _entry(text):
    name, _, properties = text.rstrip("]").partition("[")
    pairs = (pair.split("=") for pair in properties.split(",") if pair)
    return Compound(Name=String(f"minecraft:{name}"), Properties=Compound({key: String(v) for key, v in pairs}))


def _words(indices, width, straddling):
    each = 64 if straddling else 64 // width  # 64 indices fill a whole number of words
    groups = (indices[start : start + each] for start in range(0, len(indices), each))
    packed = (sum(index << width * place for place, index in enumerate(group)) for group in groups)
    data = b"".join(number.to_bytes(8 * width if straddling else 8, "little") for number in packed)
    return LongArray(np.frombuffer(data, "<i8"))


def _section(version, y, blocks):
    states = _in_order(blocks)
    if version == "1.8":
        add = {"Add": _halves(states >> 12)} if states.max() >> 12 else {}
        return Compound(Y=Byte(y), Blocks=_bytes(states >> 4 & 255), Data=_halves(states & 15), **add)
    used, indices = np.unique(states, return_inverse=True)
    palette = List[Compound](_entry(NAMES[state]) for state in used)
    words = _words(indices.tolist(), max(4, (len(used) - 1).bit_length()), version == "1.13")
    if version != "1.18":
        return Compound(Y=Byte(y), Palette=palette, BlockStates=words)
    return Compound(Y=Byte(y), block_states=Compound(palette=palette, **({"data": words} if len(used) > 1 else {})))


def chunks(version, blocks, low):
    """The root compound of each chunk, by its x and z."""
    before = np.mod(low, 16)
    blocks = np.pad(blocks, list(zip(before, -(before + blocks.shape) % 16, strict=True)))
    cubes = blocks.reshape(blocks.shape[0] // 16, 16, blocks.shape[1] // 16, 16, -1, 16).transpose(0, 4, 2, 1, 3, 5)
    roots = {}
    for i, k in np.ndindex(cubes.shape[:2]):
        x, z = low[0] // 16 + i, low[2] // 16 + k
        sections = [_section(version, y, cube) for y, cube in enumerate(cubes[i, k], low[1] // 16)]
        sections.insert(0, Compound(Y=Byte(low[1] // 16 - 1), SkyLight=_bytes([0] * 2048)))
        level = Compound(xPos=Int(x), zPos=Int(z))
        level["sections" if version == "1.18" else "Sections"] = List[Compound](sections)
        roots[x, z] = level if version == "1.18" else {"Level": level}
    return roots


def write_world(folder, roots, compression=2):
    """A root may be given as bytes. Add 128 to the compression for chunks in files of their own."""
    (folder / "region").mkdir(parents=True, exist_ok=True)
    regions = {}
    for (x, z), root in roots.items():
        region = regions.setdefault(f"r.{x >> 5}.{z >> 5}.mca", bytearray(8192))
        data = COMPRESSORS.get(compression & 127, bytes)(root if isinstance(root, bytes) else nbt_bytes(root))
        if compression & 128:
            (folder / "region" / f"c.{x}.{z}.mcc").write_bytes(data)
            data = b""
        record = (len(data) + 1).to_bytes(4) + bytes([compression]) + data
        record += bytes(-len(record) % 4096)
        slot = 4 * ((x & 31) + 32 * (z & 31))
        region[slot : slot + 4] = (len(region) // 4096).to_bytes(3) + bytes([len(record) // 4096])
        region += record
    for name, region in regions.items():
        (folder / "region" / name).write_bytes(region)
    return folder
