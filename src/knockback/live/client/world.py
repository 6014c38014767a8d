"""The blocks that the server has sent, in its own coordinates."""

from itertools import product

import numpy as np

from knockback.engine.blocks import AIR
from knockback.engine.world import Cell
from knockback.jit import Array
from knockback.live.protocol import to_client
from knockback.live.protocol.chunks import HEIGHT, KNOWN_STATES, column_size, sections_in
from knockback.maps.box import Box

Place = tuple[int, int]


class Chunks:
    def __init__(self) -> None:
        self.columns: dict[Place, dict[int, Array]] = {}  # their sections by level
        self.arrived: set[Place] = set()  # since the engine's world was last brought up to date

    def take_column(self, packet: to_client.Column) -> None:
        if packet.whole and not packet.mask:
            self.columns.pop((packet.x, packet.z), None)
        else:
            kept = {} if packet.whole else self.columns.get((packet.x, packet.z), {})
            self._store(packet.x, packet.z, kept | sections_in(packet.data, packet.mask))

    def take_columns(self, packet: to_client.Columns) -> None:
        start = 0
        for x, z, mask in packet.places:
            end = start + column_size(mask, packet.sky_light)
            self._store(x, z, sections_in(packet.data[start:end], mask))
            start = end

    def change(self, cell: Cell, state: int) -> int | None:
        """Returns the state as it is kept, or None for a cell that is not loaded."""
        if (column := self.columns.get((cell.x >> 4, cell.z >> 4))) is None or not 0 <= cell.y < HEIGHT:
            return None
        section = column.get(cell.y >> 4)
        if section is None or not section.flags.writeable:  # it is shared with other bots
            section = column[cell.y >> 4] = np.zeros((16, 16, 16), np.uint16) if section is None else section.copy()
        section[cell.x & 15, cell.y & 15, cell.z & 15] = state = state if 0 <= state < KNOWN_STATES else AIR
        return state

    def blocks_in(self, box: Box) -> Array:
        """Indexed [x, y, z], with air where nothing is loaded."""
        blocks = np.zeros(box.size, np.uint16)
        across, up, along = (_spans(low, side) for low, side in zip(*box, strict=True))
        for (x, to_x, from_x), (z, to_z, from_z) in product(across, along):
            column = self.columns.get((x, z), {})
            for level, to_y, from_y in up:
                if level in column:
                    blocks[to_x, to_y, to_z] = column[level][from_x, from_y, from_z]
        return blocks

    def _store(self, x: int, z: int, sections: dict[int, Array]) -> None:
        self.columns[x, z] = sections
        self.arrived.add((x, z))


def _spans(low: int, side: int) -> list[tuple[int, slice, slice]]:
    """Along one axis: each section that a box meets, and their overlap as the box and as the section count it."""
    ends = ((n, max(16 * n, low), min(16 * n + 16, low + side)) for n in range(low >> 4, (low + side + 15) >> 4))
    return [(n, slice(start - low, end - low), slice(start - 16 * n, end - 16 * n)) for n, start, end in ends]
