"""What each block shape shows from each side, as tables for meshing. Lengths are in texels.

A cell's side has four quarters, numbered 2 * row + column. Faces made of whole quarters can be merged with their
neighbours' and hidden by them, which takes in cubes, slabs and stairs. Any other face is a trim, and stays as it is.
"""

from itertools import pairwise

import numpy as np

from knockback.engine.shapes import DRAWN_CUBOIDS, DRAWN_STARTS
from knockback.jit import Array
from knockback.render.sides import DOWN, NORMAL, RIGHT, SIDE_VECTORS

ALL_QUARTERS = 0b1111


def _outline(extents: list[list[int]]) -> tuple[list[int], int, list[list[int]]]:
    """Each cuboid's extent is its left, right, top, bottom, back and front."""
    fronts, covers, trims = [0] * 4, 0, []
    blocky = all(_is_thick(extent) and not any(end % 8 for end in extent) for extent in extents)
    for left, right, top, bottom, back, front in sorted(extents, key=lambda extent: -extent[-1]):
        quarters = [2 * row + column for row in range(top // 8, bottom // 8) for column in range(left // 8, right // 8)]
        aligned = not (left % 8 or right % 8 or top % 8 or bottom % 8)
        if blocky or (aligned and not any(fronts[quarter] for quarter in quarters)):
            for quarter in quarters:
                fronts[quarter] = fronts[quarter] or front
                covers |= (blocky and back == 0) << quarter
        elif left < right and top < bottom:
            trims.append([left, right, top, bottom, front])
    return fronts, covers, trims


def _is_thick(extent: list[int]) -> bool:
    return all(low < high for low, high in zip(extent[::2], extent[1::2], strict=True))


def _tables() -> tuple[Array, Array, Array, Array]:
    ends = (DRAWN_CUBOIDS.reshape(-1, 2, 3) * 16 - 8) @ SIDE_VECTORS[:, None, [RIGHT, DOWN, NORMAL]].swapaxes(2, 3) + 8
    extents = np.stack([np.floor(ends.min(2)), np.ceil(ends.max(2))], -1).astype(int).reshape(6, -1, 6).tolist()
    outlines = [_outline(side[first:end]) for first, end in pairwise(DRAWN_STARTS) for side in extents]
    fronts, covers, trims = zip(*outlines, strict=True)
    return (
        np.array(fronts, np.uint8),
        np.array(covers, np.uint8),
        np.array([trim for some in trims for trim in some], np.uint8),
        np.cumsum([0, *map(len, trims)]).astype(np.uint16),
    )


# All but TRIMS are indexed by 6 * shape + side.
# FRONTS: how far out each quarter lies in its cell, or 0 if it is empty.
# COVERS: a bit for each quarter at which the shape hides the cell behind it, if it cannot be seen through.
# TRIMS: left, right, top, bottom and front, from TRIM_STARTS on.
FRONTS, COVERS, TRIMS, TRIM_STARTS = _tables()
