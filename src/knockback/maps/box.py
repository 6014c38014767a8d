"""A box of blocks in world coordinates, and how large a map's may be."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from knockback.errors import UserError

Corner = tuple[int, int, int]

MAX_SIDE = 1024
MAX_VOLUME = 256**3
WORLD_EDGE = 30_000_000


class Box(NamedTuple):
    low: Corner
    size: Corner

    @classmethod
    def between(cls, one: Sequence[int], other: Sequence[int]) -> "Box":
        """The box that includes two opposite corners."""
        return cls(corner(map(min, one, other)), corner(abs(a - b) + 1 for a, b in zip(one, other, strict=True)))

    @property
    def high(self) -> Corner:
        """The last block inside."""
        return corner(low + side - 1 for low, side in zip(self.low, self.size, strict=True))

    def __str__(self) -> str:
        return f"{written(self.low)} to {written(self.high)}"

    def holds(self, point: Sequence[float]) -> bool:
        return all(low <= value < low + side for value, low, side in zip(point, *self, strict=True))

    def overlap(self, other: "Box") -> "Box | None":
        low, high = corner(map(max, self.low, other.low)), corner(map(min, self.high, other.high))
        return Box.between(low, high) if self.holds(low) and other.holds(low) else None

    def within(self, outer: "Box") -> tuple[slice, ...]:
        """Where this box lies in an [x, y, z] array of the outer one."""
        return tuple(slice(low - at, low - at + side) for low, side, at in zip(*self, outer.low, strict=True))

    def require_fit(self, name: object) -> None:
        """Refuse a box that no map can have."""
        if min(self.size) < 1 or max(self.size) > MAX_SIDE or math.prod(self.size) > MAX_VOLUME:
            raise UserError(
                f"{name}: the box is {' x '.join(map(str, self.size))}, "
                f"and the limit is 1 to {MAX_SIDE:,} blocks a side and {MAX_VOLUME:,} in all."
            )
        if max(map(abs, self.low + self.high)) > WORLD_EDGE:
            raise UserError(f"{name}: the box {self} passes the edge of the world, {WORLD_EDGE:,} blocks out.")


def corner(values: Iterable[int]) -> Corner:
    x, y, z = map(int, values)
    return x, y, z


def written(point: Iterable[float]) -> str:
    """A point as the command line takes it."""
    return ",".join(f"{value:.12g}" for value in point)
