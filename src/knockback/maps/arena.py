"""An arena: blocks, and the places that matter to a game, all in world coordinates."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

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
