"""Modern blocks as states of 1.8."""

import numpy as np
import pytest
from map_writers import schematic, write_schematic

from knockback.engine.blocks import BLOCK_NAMES, Dye, block
from knockback.engine.shapes import SHAPE_OF, SOLID, TRAITS
from knockback.maps.importing.sources import read_source
from knockback.maps.importing.translation import match_name, match_number


@pytest.fixture
def read(tmp_path):
    """Import a column of named blocks."""

    def column(*names):
        root = schematic(2, np.arange(len(names)).reshape(1, -1, 1), names=names)
        return read_source(write_schematic(tmp_path / "a.schem", root))

    return column


@pytest.mark.parametrize(
    ("name", "old", "meta"),
    [
        ("grass_block[snowy=false]", "grass", 0),
        ("grass", "tallgrass", 1),
        ("snow[layers=3]", "snow_layer", 2),
        ("cobblestone_stairs[facing=north,half=top,shape=inner_left]", "stone_stairs", 7),
        ("birch_slab[type=top]", "wooden_slab", 10),
        ("quartz_slab[type=double]", "double_stone_slab", 7),
        ("red_sandstone_slab[type=double]", "double_stone_slab2", 0),
        ("dark_oak_log[axis=z]", "log2", 9),
        ("quartz_pillar[axis=x]", "quartz_block", 3),
        ("ladder[facing=west]", "ladder", 4),
        ("oak_trapdoor[facing=south,half=top,open=true]", "trapdoor", 13),
        ("spruce_fence_gate[facing=west,open=true]", "spruce_fence_gate", 5),
        ("vine[north=true,east=true,south=false]", "vine", 12),
        ("furnace[facing=south,lit=true]", "lit_furnace", 3),
        ("light_gray_terracotta", "stained_hardened_clay", Dye.SILVER),
        # As the first Sponge schematics have them.
        ("wool[color=silver]", "wool", Dye.SILVER),
        ("planks[variant=spruce]", "planks", 1),
        ("stone_slab[half=top,variant=quartz]", "stone_slab", 15),
        ("grass[snowy=false]", "grass", 0),
    ],
)
def test_an_old_block_keeps_its_state(read, name, old, meta):
    extract = read(name)
    assert extract.blocks.item() == block(old, meta)
    assert not extract.substituted


@pytest.mark.parametrize(
    ("name", "old", "meta"),
    [
        ("light_blue_concrete", "wool", Dye.LIGHT_BLUE),
        ("blackstone_stairs[facing=south,half=top]", "nether_brick_stairs", 6),
        ("smooth_quartz_slab[type=top]", "stone_slab", 15),
        ("andesite_slab[type=double]", "double_stone_slab", 3),
        ("cherry_log[axis=x]", "log2", 5),
        ("bamboo_fence_gate[facing=east]", "birch_fence_gate", 3),
        ("deepslate_tile_wall[up=true]", "cobblestone_wall", 0),
        ("deepslate_gold_ore", "gold_ore", 0),
        ("tube_coral[waterlogged=true]", "water", 0),
        ("a_block_of_the_future", "stone", 0),
    ],
)
def test_a_new_block_keeps_its_shape_and_direction_and_is_listed(read, name, old, meta):
    extract = read(name)
    assert extract.blocks[0, 0, 0] == block(old, meta)
    assert {listed: count for (listed, _), count in extract.substituted.items()} == {name.partition("[")[0]: 1}


@pytest.mark.parametrize("name", ["mod:air", "mod:light", "mod:rose_bush", "mod:marble", "moss_block", "lantern"])
def test_what_may_be_solid_stays_solid(name):
    assert TRAITS[match_name(name).state] & SOLID


def test_every_numbered_block_is_a_state_of_1_8():
    assert max(match_number(number).state for number in range(2**13)) < 16 * len(BLOCK_NAMES)
    assert match_number(251 * 16 + Dye.RED) == (block("wool", Dye.RED), ("red_concrete", "red_wool"))
    assert match_number(203 * 16 + 5).state == block("brick_stairs", 5)


@pytest.mark.parametrize(
    ("is_open", "hinge", "trapdoor"), [("false", "right", 5), ("true", "left", 6), ("true", "right", 7)]
)
def test_both_halves_of_a_door_lie_on_one_side(read, is_open, hinge, trapdoor):
    halves = (f"oak_door[facing=south,half={half},hinge={hinge},open={is_open}]" for half in ("lower", "upper"))
    assert set(SHAPE_OF[read(*halves).blocks].ravel()) == {SHAPE_OF[block("trapdoor", trapdoor)]}  # an open one
