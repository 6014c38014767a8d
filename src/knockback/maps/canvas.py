"""A canvas of blocks in world coordinates."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knockback.maps.arena import Arena, EmblemSpot, Point, Sky
from knockback.maps.materials import Grid, Material, states_of

Cell = tuple[int, int, int]
Shape = Callable[[Grid, Grid, Grid], NDArray[np.bool_]]


@dataclass(frozen=True)
class Canvas:
    """Later strokes cover earlier ones, air carves, and whatever falls outside is dropped."""

    blocks: NDArray[np.uint16]  # block states, indexed [x, y, z]
    origin: Cell

    @classmethod
    def spanning(cls, low: Cell, high: Cell) -> "Canvas":
        """An empty canvas that includes both corners."""
        return cls(np.zeros(np.subtract(high, low) + 1, np.uint16), low)

    def turned(self, quarters: int) -> "Canvas":
        """A view of the same blocks, turned about the cell x = z = 0, so that one plan can be built on any side.

        What is drawn towards +x lands towards -z after one quarter. The metadata of stairs and logs does not turn.
        """
        if quarters % 4 == 0:
            return self
        x, y, z = self.origin
        far_z = z + self.blocks.shape[2] - 1
        return Canvas(np.rot90(self.blocks, axes=(0, 2)), (-far_z, y, x)).turned(quarters - 1)

    def about(self, cell: Cell) -> "Canvas":
        """A view of the same blocks in which `cell` is (0, 0, 0)."""
        x, y, z = np.subtract(self.origin, cell).tolist()
        return Canvas(self.blocks, (x, y, z))

    def sides(self) -> list["Canvas"]:
        return [self.turned(quarters) for quarters in range(4)]

    def put(self, cell: Cell, material: Material) -> None:
        self.box(cell, cell, material)

    def box(self, low: Cell, high: Cell, material: Material, shape: Shape | None = None) -> None:
        """Fills from one corner to the other, both included, or only the cells there that lie in `shape`."""
        spans = [
            np.arange(max(first, start), min(last + 1, start + size))
            for first, last, start, size in zip(low, high, self.origin, self.blocks.shape, strict=True)
        ]
        if not all(map(len, spans)):
            return
        window = tuple(slice(span[0] - at, span[-1] - at + 1) for span, at in zip(spans, self.origin, strict=True))
        x, y, z = np.ix_(*spans)
        states = states_of(material, x, y, z)
        np.copyto(self.blocks[window], states, casting="unsafe", where=shape(x, y, z) if shape else True)

    def pillar(self, base: Cell, radius: int, height: int, material: Material) -> None:
        """A square column, 2 * radius + 1 wide, whose lowest layer is centred on `base`."""
        x, y, z = base
        self.box((x - radius, y, z - radius), (x + radius, y + height - 1, z + radius), material)

    def disc(self, base: Cell, radius: float, height: int, material: Material) -> None:
        """A round column whose lowest layer is centred on `base`."""
        (cx, cy, cz), reach = base, int(radius)
        low, high = (cx - reach, cy, cz - reach), (cx + reach, cy + height - 1, cz + reach)
        self.box(low, high, material, lambda x, y, z: (x - cx) ** 2 + (z - cz) ** 2 <= radius**2)

    def blob(self, centre: Cell, radius: float, half_height: float, material: Material) -> None:
        """A ball, squashed or stretched upright."""
        (cx, cy, cz), reach, rise = centre, int(radius), int(half_height)

        def inside(x: Grid, y: Grid, z: Grid) -> NDArray[np.bool_]:
            return ((x - cx) ** 2 + (z - cz) ** 2) / radius**2 + ((y - cy) / half_height) ** 2 <= 1

        self.box((cx - reach, cy - rise, cz - reach), (cx + reach, cy + rise, cz + reach), material, inside)

    def arena(
        self,
        name: str,
        *,
        spawns: tuple[tuple[Point, Point], ...],
        void_y: float,
        emblem_spots: tuple[EmblemSpot, ...],
        sky: Sky,
        goals: tuple[Point, ...] = (),
    ) -> Arena:
        return Arena(
            name, self.blocks.copy(), self.origin, spawns, void_y, emblem_spots=emblem_spots, sky=sky, goals=goals
        )
