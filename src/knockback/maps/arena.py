"""An arena: blocks, and the places that matter to a game, all in world coordinates."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knockback.engine.blocks import STATES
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
        """Refuse what compiled code, which checks no bounds, could not use."""
        blocks, shape = np.asarray(self.blocks), (len(self.spawns), 2, 3)
        whole = blocks.ndim == 3 and blocks.dtype.kind in "iu" and blocks.size
        origin = _holds(self.origin, (3,)) and np.asarray(self.origin).dtype.kind in "iu"
        needs = {
            "`blocks` must be a 3-D array of block states": whole and 0 <= blocks.min() <= blocks.max() < STATES,
            "`origin` must be three whole numbers": origin,
            "`spawns` must be pairs of points, as in (((0, 64, 0), (9, 64, 0)),)": _holds(self.spawns, shape),
            "`goals` must be two points, or none": not len(self.goals) or _holds(self.goals, (2, 3)),
            "`void_y` must be a number": _holds(self.void_y, ()),
        }
        for need, met in needs.items():
            if not met:
                raise UserError(f"In the map {self.name!r}, {need}.")


def _holds(numbers: object, shape: tuple[int, ...]) -> bool:
    try:
        array = np.asarray(numbers, float)
    except (TypeError, ValueError):
        return False
    return array.shape == shape and bool((abs(array) < 2**25).all())
