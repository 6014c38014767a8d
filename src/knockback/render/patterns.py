"""Painting functions for 16 x 16 tiles. Each seeds its noise with its colour, so no tile depends on another."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

Tile = NDArray[np.floating]  # [row, column, RGBA], from 0 to 255
Field = NDArray[np.floating]  # [row, column]

SIZE = 16
ROW, COLUMN = np.indices((SIZE, SIZE))
INSET = np.minimum(np.minimum(ROW, COLUMN), SIZE - 1 - np.maximum(ROW, COLUMN))  # texels from the nearest edge
CLEAR: Tile = np.zeros((SIZE, SIZE, 4))


def noise(seed: int, height: int = 1, width: int = 1) -> Field:
    """Values from -1 to 1 in patches of the given size. Each band of patches is offset, to hide the grid."""
    rng = np.random.default_rng([seed, height, width])
    values, offsets = rng.uniform(-1, 1, (SIZE, SIZE)), rng.integers(SIZE, size=SIZE)
    return values[ROW // height, (COLUMN + offsets[ROW // height]) % SIZE // width]


def shade(tile: Tile, light: ArrayLike) -> Tile:
    shaded = tile.copy()
    shaded[..., :3] *= np.asarray(light)[..., None]
    return shaded


def over(below: Tile, above: Tile, where: NDArray[np.bool_] | None = None) -> Tile:
    """Lays one tile on another: where asked, or else wherever it is opaque."""
    return np.where((above[..., 3] > 0 if where is None else where)[..., None], above, below)


def turned(tile: Tile) -> Tile:
    return tile.transpose(1, 0, 2)


def rough(colour: int, contrast: float = 0.08, height: int = 1, width: int = 1) -> Tile:
    """One colour, given as 0xRRGGBB, in a few steps of brightness."""
    flat = np.full((SIZE, SIZE, 4), [*colour.to_bytes(3, "big"), 255], dtype=float)
    steps = np.round(1.6 * noise(colour, height, width) + 0.9 * noise(colour + 1)) / 2
    return shade(flat, 1 + contrast * steps)


def sprite(art: NDArray[np.str_], palette: Mapping[str, int]) -> Tile:
    """Colours text art. Letters that the palette lacks stay clear."""
    tile = CLEAR
    for letter, colour in palette.items():
        tile = over(tile, rough(colour), art == letter)
    return tile


def flecked(tile: Tile, colour: int, share: float = 0.06, width: int = 1) -> Tile:
    return over(tile, rough(colour), noise(colour, 1, width) > 1 - 2 * share)


def fringed(tile: Tile, top: Tile) -> Tile:
    """The side of a block whose top hangs over the edge, as grass does."""
    fringe = np.round(3.2 + 1.4 * noise(3)[0]) > ROW
    return over(shade(tile, 1 - 0.3 * np.roll(fringe, 1, axis=0)), top, fringe)


def framed(tile: Tile, colour: int, width: int = 1) -> Tile:
    return over(tile, rough(colour), width > INSET)


def banded(tile: Tile, colour: int, *rows: int) -> Tile:
    return over(tile, rough(colour), np.isin(ROW, rows))


def bevelled(colour: int, relief: float = 0.18, height: int = SIZE) -> Tile:
    """Smooth plates with a raised edge."""
    row = ROW % height
    raised, sunken = (row == 0) | (COLUMN == 0), (row == height - 1) | (COLUMN == SIZE - 1)
    return shade(rough(colour, 0.03, 1, 4), np.where(sunken, 1 - relief, 1 + relief / 3 * raised))


def carved(colour: int, depth: float = 0.25) -> Tile:
    return shade(rough(colour, 0.04), 1 - depth * (INSET % 3 == 0))


def ribbed(colour: int, depth: float = 0.2, pitch: int = 4) -> Tile:
    return shade(turned(rough(colour, 0.06, 1, 4)), 1 - depth * (COLUMN % pitch == 0))


def bars(colour: int, pitch: int, rungs: int) -> Tile:
    """Upright bars `pitch` apart, joined every `rungs` rows."""
    return over(CLEAR, ribbed(colour, 0.3, 2), ((COLUMN + 3) % pitch < 2) | (ROW % rungs == rungs // 2))


def bricks(colour: int, mortar: int, height: int = 4, width: int = 8, contrast: float = 0.08) -> Tile:
    course, row = np.divmod(ROW, height)
    brick, column = np.divmod((COLUMN + course % 2 * width // 2) % SIZE, width)
    light = 1 + contrast * noise(colour)[course, brick] + 0.14 * ((row == 0) | (column == 0))
    face = shade(rough(colour, contrast, 1, 3), light)
    return over(face, rough(mortar), (row == height - 1) | (column == width - 1))


def planks(colour: int) -> Tile:
    seam, joint = ROW % 4 == 3, np.array([11, 3, 14, 6])[ROW // 4] == COLUMN
    return shade(rough(colour, 0.07, 1, 5), np.select([seam, joint], [0.66, 0.78], 1.03))


def bark(colour: int) -> Tile:
    return turned(shade(rough(colour, 0.12, 1, 4), 1 - 0.28 * (noise(colour, 1, 6) > 0.4)))


def rings(colour: int, rind: int) -> Tile:
    return framed(shade(rough(colour, 0.04), 1 - 0.17 * (INSET % 2)), rind)


def foliage(colour: int) -> Tile:
    gaps = noise(colour + 2) > 0.55
    return shade(rough(colour, 0.2, 2, 2), np.where(gaps, 0.5, 1 + 0.2 * np.roll(gaps, -1, axis=0)))


def cobbles(colour: int, mortar: int, across: int = 4) -> Tile:
    """Rounded stones: the cells of a Voronoi diagram that wraps at the edges."""
    rng = np.random.default_rng(colour)
    rows, columns = np.indices((across, across)).reshape(2, -1)
    centres = (np.array([rows, columns + rows % 2 / 2]) + rng.uniform(-0.3, 0.3, (2, across**2))) * SIZE / across
    offsets = (np.array([ROW, COLUMN])[..., None] - centres[:, None, None] + SIZE / 2) % SIZE - SIZE / 2
    stone = np.hypot(*offsets).argmin(axis=-1)
    joint = (stone != np.roll(stone, -1, axis=0)) | (stone != np.roll(stone, -1, axis=1))
    light = rng.uniform(0.88, 1.1, across**2)[stone] + 0.14 * np.roll(joint, 1, axis=0)
    return over(shade(rough(colour, 0.06), light), rough(mortar, 0.16), joint)


def mossy(tile: Tile) -> Tile:
    return over(tile, shade(rough(0x55783C), tile[..., 1] / 125), noise(5, 3, 4) + noise(6) / 2 > 0.25)


def cloth(colour: int) -> Tile:
    return shade(rough(colour, 0.05, 1, 2), 1 - 0.07 * ((ROW + COLUMN // 2) % 2))


def waves(colour: int, crest: int) -> Tile:
    swell = np.sin((2 * ROW + 2.5 * np.sin(COLUMN * np.pi / 8)) * np.pi / 8) + 0.7 * noise(colour, 1, 3)
    blend = np.round(swell.clip(0, 1.5) * 2)[..., None] / 3
    return rough(colour, 0.05, 1, 4) * (1 - blend) + rough(crest, 0.03) * blend


def glinting(tile: Tile, colour: int) -> Tile:
    """Adds the short diagonal highlights of glass and ice."""
    diagonal = ROW + COLUMN
    streaks = ((diagonal == 7) & (INSET > 1)) | ((diagonal == 10) & (INSET > 3)) | ((diagonal == 24) & (INSET > 1))
    return over(tile, rough(colour, 0.02), streaks)


def glass(colour: int) -> Tile:
    return glinting(framed(CLEAR, colour), colour)
