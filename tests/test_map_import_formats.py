"""Each format is written and read back, and then damaged."""

import contextlib
import gzip
import resource
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from map_writers import (
    COMPRESSORS,
    NAMES,
    SCHEMATICS,
    VERSIONS,
    chunks,
    nbt_bytes,
    random_blocks,
    schematic,
    write_schematic,
    write_world,
)
from nbtlib import Byte, ByteArray, Compound, Int, IntArray, List, LongArray, Short, String

from knockback.engine.blocks import BLOCK_NAMES, block
from knockback.errors import UserError
from knockback.maps.box import Box
from knockback.maps.importing import nbt, schematics, worlds
from knockback.maps.importing.sources import read_source

STONE = block("stone")
SMALL = Box((-3, 60, 2), (5, 4, 3))
sizes = st.tuples(*[st.integers(1, 18)] * 3)
corners = st.tuples(st.integers(-530, -500), st.integers(-64, 200), st.integers(-20, 5))  # about the regions' edges
kinds = st.sampled_from([2, 16, 17, 33, 70, len(NAMES)])


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


@contextlib.contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def small_world(folder, version="1.18", compression=2):
    return write_world(folder, chunks(version, random_blocks(SMALL.size), SMALL.low), compression)


def zipped(folder):
    return Path(shutil.make_archive(folder, "zip", folder))


@pytest.mark.parametrize("kind", SCHEMATICS)
@examples(20)
@given(size=sizes, low=corners, kinds=kinds)
def test_a_schematic_reads_back(kind, size, low, kinds):
    blocks = random_blocks(size, kinds)
    with scratch() as folder:
        extract = read_source(write_schematic(folder / "a.schem", schematic(kind, blocks, low)))
    assert extract.box == Box(low, size)
    assert np.array_equal(extract.blocks, blocks)
    assert not extract.substituted


@pytest.mark.parametrize("version", VERSIONS)
@examples(20)
@given(size=sizes, low=corners, kinds=kinds, compression=st.sampled_from([1, 2, 3, 130]), in_zip=st.booleans())
def test_a_world_reads_back(version, size, low, kinds, compression, in_zip):
    blocks, box = random_blocks(size, kinds), Box(low, size)
    with scratch() as folder:
        world = write_world(folder / "world", chunks(version, blocks, low), compression)
        extract = read_source(zipped(world) if in_zip else world, Box.between(box.high, box.low))
    assert np.array_equal(extract.blocks, blocks)
    assert not extract.warnings


@pytest.mark.parametrize("version", VERSIONS)
def test_a_section_of_one_block_reads_back(tmp_path, version):
    write_world(tmp_path, chunks(version, np.full((16, 16, 16), STONE), (0, 0, 0)))
    assert (read_source(tmp_path, Box((0, 0, 0), (16, 16, 16))).blocks == STONE).all()


def test_ids_past_255_become_stone(tmp_path):
    blocks = np.array([[[STONE, 300 * 16, block("wool", 3)]]], np.uint16)
    world = write_world(tmp_path, chunks("1.8", blocks, (0, 0, 0)))
    for source in world, write_schematic(tmp_path / "a", schematic("mcedit", blocks)):
        extract = read_source(source, Box((0, 0, 0), (1, 1, 3)))
        assert extract.blocks.ravel().tolist() == [STONE, STONE, block("wool", 3)]
        assert extract.substituted == {("id 300", "stone"): 1}


def test_a_schematic_can_be_moved_and_cropped(tmp_path):
    blocks = random_blocks((6, 5, 4))
    path = write_schematic(tmp_path / "a.schem", schematic(2, blocks, (100, 100, 100)))
    extract = read_source(path, Box.between((12, 0, 11), (50, 21, 12)), origin=(10, 20, 10))
    assert extract.box == Box((12, 20, 11), (4, 2, 2))
    assert np.array_equal(extract.blocks, blocks[2:, :2, 1:3])


@pytest.mark.parametrize("pack", [Path, zipped])
@pytest.mark.parametrize("given_folder", ["", "server", "server/world", "server/world/region"])
def test_a_world_is_found_from_a_folder_around_it_or_in_it(tmp_path, given_folder, pack):
    small_world(tmp_path / "all/server/world")
    write_world(tmp_path / "all/server/world/DIM-1", chunks("1.8", random_blocks(SMALL.size, seed=1), SMALL.low))
    folder = tmp_path / "all" / given_folder
    assert np.array_equal(read_source(pack(folder), SMALL).blocks, random_blocks(SMALL.size))


def test_only_the_chunks_in_the_box_are_read(tmp_path, monkeypatch):
    rubbish = {(x, z): b"not NBT" for x in range(-40, 40, 3) for z in range(-40, 40, 3)}
    write_world(tmp_path, rubbish | chunks("1.18", random_blocks(SMALL.size), SMALL.low))
    parsed = []
    monkeypatch.setattr(worlds, "read_nbt", lambda *arguments: parsed.append(1) or nbt.read_nbt(*arguments))
    read_source(tmp_path, SMALL)
    assert len(parsed) == 2


def test_missing_and_unfinished_chunks_are_reported(tmp_path):
    roots = chunks("1.18", random_blocks(SMALL.size), SMALL.low)
    roots[0, 0]["Status"] = String("minecraft:carvers")
    (write_world(tmp_path, roots) / "region/r.-1.-1.mca").touch()
    missing, unfinished = read_source(tmp_path, Box.between((-3, 60, -1), (1, 63, 4))).warnings
    assert missing.startswith("2 of the box's 4 chunks are not saved")
    assert unfinished.startswith("1 of the box's 4 chunks are only partly generated")


def refusal(source, box=None):
    with pytest.raises(UserError) as caught:
        read_source(source, box)
    assert source.name in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        (None, "--box"),
        (Box((900, 60, 0), (5, 5, 5)), "no saved chunks"),
        (Box((0, 200, 0), (5, 5, 5)), "only air"),
        (Box((0, 0, 0), (1025, 1, 1)), "limit"),
        (Box((0, 0, 0), (257, 256, 256)), "limit"),
        (Box((10**30, 0, 0), (1, 1, 1)), "edge of the world"),
    ],
)
def test_a_wrong_box_is_refused(tmp_path, box, cause):
    assert cause in refusal(small_world(tmp_path), box)


def test_a_wrong_kind_of_world_is_refused(tmp_path):
    assert "no region folder" in refusal(tmp_path, SMALL)
    assert "no file or folder" in refusal(tmp_path / "absent", SMALL)
    assert "LZ4" in refusal(small_world(tmp_path / "a", compression=4), SMALL)
    small_world(tmp_path / "b")
    assert "several worlds (a, b)" in refusal(tmp_path, SMALL)


def sponge(**fields):
    return nbt_bytes(schematic(2, random_blocks((2, 2, 2))) | fields)


@pytest.mark.parametrize(
    ("cause", "data"),
    [
        ("not a schematic or a zip", b""),
        ("not a schematic or a zip", b"\x89PNG"),
        ("cut short", gzip.compress(sponge())[:-20]),
        ("cut short", sponge()[:-20]),
        ("not NBT", gzip.compress(b"words")),
        ("not a schematic", nbt_bytes({"Data": Compound()})),
        ("version 4", sponge(Version=Int(4))),
        ("limit", sponge(Width=Short(-1))),
        ("limit", sponge(Width=Short(0))),
        ("asks for 12 blocks", sponge(Width=Short(3))),
        ("not in its palette", sponge(Palette=Compound())),
        ("too large", sponge(BlockData=ByteArray([-1] * 5 + [1] * 8))),
        ("Pocket", nbt_bytes(schematic("mcedit", random_blocks((2, 2, 2))) | {"Materials": String("Pocket")})),
        ("NBT values", b"\x0a\0\0\x09\0\0\0\x7f\xff\xff\xff\0"),  # a list of two billion End tags
        ("not NBT", b"\x0a\0\0" * 5000),  # nested too deep
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_schematic_is_refused(tmp_path, cause, data):
    (tmp_path / "a.schem").write_bytes(data)
    assert cause in refusal(tmp_path / "a.schem")


def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(schematics, "MAX_SCHEMATIC_BYTES", 2**20)
    (tmp_path / "a.schem").write_bytes(gzip.compress(bytes(2**21)))
    assert "limit of 1 MB" in refusal(tmp_path / "a.schem")
    assert "limit of 16 MB" in refusal(write_world(tmp_path, {(0, 0): bytes(17 * 2**20)}), SMALL)


def damaged(draw, data):
    """Cut, or with some stretches replaced. Runs of zeros are air or darkness, and are left alone."""
    spots = [at for at in range(len(data)) if any(data[at : at + 4])]
    places = st.integers(0, len(spots) - 1).map(spots.__getitem__)
    if draw(st.integers(0, 4)) == 4:
        return data[: draw(places)]
    data = bytearray(data)
    patches = st.binary(min_size=1, max_size=4) | st.sampled_from([b"\0", b"\xff" * 4, b"\x7f\xff\xff\xff"])
    for at, patch in draw(st.lists(st.tuples(places, patches), min_size=1, max_size=3)):
        data[at : at + len(patch)] = patch
    return bytes(data)


def mistyped(draw, root):
    """Sound NBT, with one value gone or replaced by another."""

    def slots(tag):
        for key, value in tag.items():
            yield tag, key
            for inner in value if isinstance(value, list) else [value]:
                yield from slots(inner) if isinstance(inner, dict) else ()

    tag, key = draw(st.sampled_from(list(slots(root))))
    arrays = ByteArray([]), ByteArray([-1] * 60), IntArray([2**31 - 1] * 3), LongArray([-1] * 256)
    others = Byte(-1), Int(2**31 - 1), String("x"), Compound(), List[Int]([1]), List[Compound]([]), None
    if (value := draw(st.sampled_from(arrays + others))) is None:
        del tag[key]
    else:
        tag[key] = value
    return nbt_bytes(root)


def harmed(draw, root, pack=bytes):
    return damaged(draw, pack(nbt_bytes(root))) if draw(st.booleans()) else pack(mistyped(draw, root))


def assert_read_or_refused(source):
    """Within two seconds of processor time and 300 MB more memory."""
    peak, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    try:
        assert read_source(source, SMALL).blocks.max() < 16 * len(BLOCK_NAMES)
    except UserError as error:
        assert source.name in str(error)
    assert time.process_time() - start < 2
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak < 300_000


@pytest.mark.parametrize("kind", SCHEMATICS)
@examples(100)
@given(data=st.data())
def test_a_damaged_schematic_is_read_or_refused(kind, data):
    root = schematic(kind, random_blocks(SMALL.size, 5), SMALL.low)
    with scratch() as folder:
        (folder / "a.schem").write_bytes(harmed(data.draw, root, data.draw(st.sampled_from([bytes, COMPRESSORS[1]]))))
        assert_read_or_refused(folder / "a.schem")


@pytest.mark.parametrize("version", VERSIONS)
@examples(60)
@given(data=st.data())
def test_a_damaged_chunk_is_read_or_refused(version, data):
    root = chunks(version, random_blocks(SMALL.size, 5), SMALL.low)[0, 0]
    with scratch() as folder:
        assert_read_or_refused(write_world(folder, {(0, 0): harmed(data.draw, root)}))


@pytest.mark.parametrize("in_zip", [False, True])
@examples(60)
@given(data=st.data())
def test_a_damaged_region_or_zip_is_read_or_refused(in_zip, data):
    with scratch() as folder:
        world = small_world(folder / "world", "1.8")
        path = zipped(world) if in_zip else world / "region/r.0.0.mca"
        places = st.integers(0, 700) if in_zip else st.integers(0, 4) | st.integers(8192, 8300)
        content = bytearray(path.read_bytes())
        at, patch = data.draw(places), data.draw(st.binary(max_size=4))
        content[at : at + len(patch) if patch else None] = patch  # an empty patch cuts the file
        path.write_bytes(content)
        assert_read_or_refused(path if in_zip else world)
