"""What to build with: patterns of blocks, and names for the blocks that differ only in their metadata."""

from collections.abc import Callable
from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knockback.engine.blocks import Dye, block
from knockback.maps.arena import Sky

Grid = NDArray[np.int64]
Pattern = Callable[[Grid, Grid, Grid], NDArray[np.integer]]  # from x, y and z, which broadcast, to block states
Material = int | Pattern

ANDESITE = block("stone", 5)
MOSSY_BRICK, CRACKED_BRICK = block("stonebrick", 1), block("stonebrick", 2)
CHISELLED_SANDSTONE, SMOOTH_SANDSTONE = block("sandstone", 1), block("sandstone", 2)
RED_SAND = block("sand", 1)
DARK_PRISMARINE = block("prismarine", 2)


class Wood(IntEnum):
    OAK, SPRUCE, BIRCH, JUNGLE, ACACIA, DARK_OAK = range(6)

    @property
    def planks(self) -> int:
        return block("planks", self)

    @property
    def log(self) -> int:
        return block("log" if self < Wood.ACACIA else "log2", self % 4)

    @property
    def leaves(self) -> int:
        return block("leaves" if self < Wood.ACACIA else "leaves2", self % 4)


def states_of(material: Material, x: Grid, y: Grid, z: Grid) -> NDArray[np.integer] | int:
    return material(x, y, z) if callable(material) else material


def wool(dye: Dye) -> int:
    return block("wool", dye)


def clay(dye: Dye) -> int:
    return block("stained_hardened_clay", dye)


def mix(weights: dict[int, int], patch: int = 1) -> Pattern:
    """Scatters blocks, each as often as its weight says, in cubes `patch` wide."""
    states = np.repeat(list(weights), list(weights.values()))
    scatter = np.random.default_rng(states).choice(states, (32, 32, 32))
    return lambda x, y, z: scatter[x // patch % 32, y // patch % 32, z // patch % 32]


def strata(*states: int) -> Pattern:
    """Level layers, one block thick, that repeat upwards."""
    return lambda x, y, z: np.take(states, y, mode="wrap")


def topped(below: Pattern, above: int, line: int) -> Pattern:
    """One block above a ragged line at about the given height, like snow on a mountain."""
    drips = np.random.default_rng(line).integers(-2, 2, (32, 32))
    return lambda x, y, z: np.where(y >= line + drips[x % 32, z % 32], above, below(x, y, z))


class Theme(NamedTuple):
    """The materials of one kind of country. None is slippery, harmful or breakable, so themes change only looks."""

    turf: Material
    rock: Material
    path: Material
    wall: Material
    trim: int
    roof: int
    light: int
    tree: Literal["broad", "conifer", "palm", "mushroom"]
    wood: Wood
    foliage: Material
    sky: Sky


_GRASS, _STONE, _COBBLES, _MOSS = map(block, ("grass", "stone", "cobblestone", "mossy_cobblestone"))
_QUARTZ, _GLOWSTONE, _LANTERN, _GOLD = map(block, ("quartz_block", "glowstone", "sea_lantern", "gold_block"))
_BRICK, _TERRACOTTA, _SANDSTONE = map(block, ("brick_block", "hardened_clay", "sandstone"))
_RED_SANDSTONE, _OBSIDIAN, _PODZOL = block("red_sandstone"), block("obsidian"), block("dirt", 2)
_CRAG = mix({_STONE: 5, ANDESITE: 2, _MOSS: 1}, patch=2)
_MASONRY = mix({block("stonebrick"): 4, MOSSY_BRICK: 1, CRACKED_BRICK: 1})
_GRAVEL = mix({block("gravel"): 3, _COBBLES: 2, ANDESITE: 1})

# Each is the turf, rock, path and wall; the trim, roof and light; then the trees and the sky.
# fmt: off
THEMES = {
    "meadow": Theme(
        _GRASS, _CRAG, _GRAVEL, mix({_COBBLES: 3, _MOSS: 1}),
        Wood.OAK.log, _BRICK, _GLOWSTONE,
        "broad", Wood.OAK, Wood.OAK.leaves, Sky()),
    "highland": Theme(
        _GRASS, _CRAG, _GRAVEL, _MASONRY,
        block("stone", 6), Wood.DARK_OAK.planks, _GLOWSTONE,
        "broad", Wood.BIRCH, Wood.BIRCH.leaves, Sky((104, 140, 204), (212, 220, 232))),
    "autumn": Theme(
        mix({_GRASS: 7, _PODZOL: 1}, patch=2), block("dirt"), _GRAVEL, Wood.BIRCH.planks,
        Wood.SPRUCE.log, _BRICK, _GLOWSTONE,
        "broad", Wood.DARK_OAK, mix({wool(Dye.ORANGE): 4, wool(Dye.YELLOW): 1}), Sky((110, 150, 220), (252, 222, 176))),
    "desert": Theme(
        block("sand"), _SANDSTONE, mix({_RED_SANDSTONE: 1, RED_SAND: 2}),
        strata(SMOOTH_SANDSTONE, SMOOTH_SANDSTONE, _RED_SANDSTONE, CHISELLED_SANDSTONE),
        block("red_sandstone", 2), DARK_PRISMARINE, _GOLD,
        "palm", Wood.JUNGLE, Wood.JUNGLE.leaves, Sky((86, 156, 236), (250, 230, 190))),
    "mesa": Theme(
        mix({RED_SAND: 6, _TERRACOTTA: 1}, patch=3),
        strata(_TERRACOTTA, _TERRACOTTA, _RED_SANDSTONE, _SANDSTONE, _RED_SANDSTONE), block("sand"), Wood.OAK.planks,
        Wood.ACACIA.log, Wood.ACACIA.planks, _GLOWSTONE,
        "broad", Wood.ACACIA, Wood.ACACIA.leaves, Sky((96, 150, 226), (255, 208, 160))),
    "tundra": Theme(
        block("snow"), mix({_STONE: 3, ANDESITE: 1}, patch=2), _GRAVEL, Wood.SPRUCE.planks,
        Wood.SPRUCE.log, block("snow"), _LANTERN,
        "conifer", Wood.SPRUCE, Wood.SPRUCE.leaves, Sky((96, 140, 200), (208, 226, 244))),
    "blossom": Theme(
        _GRASS, _CRAG, mix({block("stone", 3): 2, block("stone", 4): 1}), wool(Dye.WHITE),
        block("redstone_block"), DARK_PRISMARINE, _GLOWSTONE,
        "broad", Wood.DARK_OAK, mix({wool(Dye.PINK): 7, wool(Dye.WHITE): 1}), Sky((72, 72, 150), (250, 170, 130))),
    "marble": Theme(
        _GRASS, mix({block("stone", 3): 3, _STONE: 1}, patch=2), mix({SMOOTH_SANDSTONE: 2, block("sand"): 1}),
        strata(_QUARTZ, _QUARTZ, _QUARTZ, block("quartz_block", 1)),
        block("quartz_block", 2), _TERRACOTTA, _GOLD,
        "broad", Wood.OAK, Wood.BIRCH.leaves, Sky((70, 140, 250), (200, 228, 255))),
    "jungle": Theme(
        mix({_GRASS: 9, _PODZOL: 1}, patch=2), mix({_MOSS: 2, _STONE: 1}), mix({_MOSS: 2, _COBBLES: 1, _GRASS: 1}),
        mix({MOSSY_BRICK: 3, CRACKED_BRICK: 1, _MOSS: 1}),
        block("stonebrick", 3), Wood.JUNGLE.planks, block("emerald_block"),
        "broad", Wood.JUNGLE, Wood.JUNGLE.leaves, Sky((90, 170, 200), (204, 236, 208))),
    "fungal": Theme(
        mix({block("mycelium"): 3, _GRASS: 1}, patch=4), block("dirt"), Wood.SPRUCE.planks, Wood.DARK_OAK.planks,
        Wood.SPRUCE.log, wool(Dye.PURPLE), _GLOWSTONE,
        "mushroom", Wood.BIRCH, block("red_mushroom_block", 14), Sky((74, 84, 140), (196, 190, 214))),
    "nether": Theme(
        mix({block("netherrack"): 24, block("quartz_ore"): 1}), block("netherrack"), _GRAVEL, block("nether_brick"),
        _OBSIDIAN, block("redstone_block"), _GLOWSTONE,
        "mushroom", Wood.DARK_OAK, mix({_GLOWSTONE: 1, wool(Dye.ORANGE): 2}), Sky((44, 8, 12), (176, 60, 24))),
    "reef": Theme(
        block("sand"), mix({block("prismarine"): 3, DARK_PRISMARINE: 1}, patch=2), block("prismarine", 1),
        block("prismarine", 1),
        DARK_PRISMARINE, _QUARTZ, _LANTERN,
        "palm", Wood.JUNGLE, Wood.JUNGLE.leaves, Sky((40, 150, 230), (190, 244, 240))),
    "astral": Theme(
        block("end_stone"), mix({_OBSIDIAN: 5, wool(Dye.PURPLE): 1}), wool(Dye.PURPLE), _QUARTZ,
        _OBSIDIAN, wool(Dye.MAGENTA), _LANTERN,
        "mushroom", Wood.BIRCH, mix({wool(Dye.MAGENTA): 5, _LANTERN: 1}), Sky((20, 12, 52), (116, 76, 160))),
}
# fmt: on
