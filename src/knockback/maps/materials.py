"""What to build with: patterns of blocks, and names for the blocks that differ only in their metadata."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from knockback.engine.blocks import Dye, block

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
