"""An arena: blocks, and the places that matter to a game, all in world coordinates."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knockback.engine.blocks import BLOCK_NAMES
from knockback.errors import UserError

Colour = tuple[int, int, int]
Point = tuple[float, float, float]


class Sky(NamedTuple):
    zenith: Colour = (120, 167, 255)
    horizon: Colour = (192, 216, 255)


class EmblemSpot(NamedTuple):
    """Where a flat block picture may hang."""

    centre: tuple[int, int, int]
    facing: Literal["x", "z"]  # the axis along which the picture is one block thick


@dataclass(frozen=True, eq=False)
class Arena:
    name: str
    blocks: NDArray[np.uint16]  # block states, indexed [x, y, z]
    origin: tuple[int, int, int]  # the world position of blocks[0, 0, 0]
    spawns: tuple[tuple[Point, Point], ...]  # pairs of feet positions; a game draws one pair, and they face each other
    void_y: float  # a player whose feet are below this has fallen
    emblem_spots: tuple[EmblemSpot, ...] = ()
    sky: Sky = Sky()  # noqa: RUF009 (immutable)
    goals: tuple[Point, ...] = ()  # the middle of the floor of each hole, in the order of the spawns that defend them

    def check(self) -> None:
        if fault := next(self.faults(), None):
            raise UserError(f"In the map {self.name!r}, {fault}.")

    def faults(self) -> Iterator[str]:
        """What compiled code, which checks no bounds, could not use. Stop at the first: the rest rely on it."""
        blocks = np.asarray(self.blocks)
        if not (blocks.ndim == 3 and blocks.dtype.kind in "iu" and blocks.size and blocks.min() >= 0):
            yield "`blocks` must be a 3-D array of block states"
        if (highest := blocks.max() >> 4) >= len(BLOCK_NAMES):
            yield f"the block states have id {highest}, and Minecraft 1.8 ends at {len(BLOCK_NAMES) - 1}"
        if not (_holds(self.origin, (3,)) and np.asarray(self.origin).dtype.kind in "iu"):
            yield "`origin` must be three whole numbers"
        if not _holds(self.spawns, (len(self.spawns), 2, 3)):
            yield "`spawns` must be pairs of points, as in (((0, 64, 0), (9, 64, 0)),)"
        if len(self.goals) and not _holds(self.goals, (2, 3)):
            yield "`goals` must be two points, or none"
        if not _holds(self.void_y, ()):
            yield "`void_y` must be a number"
        if not all(_holds(spot.centre, (3,)) for spot in self.emblem_spots):
            yield "an emblem hangs outside the world"
        if not all(0 <= level <= 255 for colour in self.sky for level in colour):
            yield "the sky has a colour outside 0 to 255"


def _holds(numbers: object, shape: tuple[int, ...]) -> bool:
    try:
        array = np.asarray(numbers, float)
    except (TypeError, ValueError):
        return False
    return array.shape == shape and bool((abs(array) < 2**25).all())
