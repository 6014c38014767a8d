"""Where a Sumo map's edge is. A player can see this, so observations and bots may use it."""

from typing import Annotated, Any

import numpy as np

from knockback.engine.geometry import StoredVec, Vec
from knockback.engine.shapes import SOLID, TRAITS
from knockback.engine.world import World
from knockback.jit import Array, Record, compiled, f32, f64, i8, u64
from knockback.maps.arena import Arena

SAMPLES = 96  # along each side of the chart
UNITS = 12
WIDEST = 40  # blocks from the spawn; ground beyond that counts as past the edge
OVERHANG = 3  # blocks that the chart reaches past the platform


class Platform(Record):
    centre: StoredVec  # on the floor
    radius: f64  # to the nearest edge
    density: f64  # samples a block
    clearance: Annotated[list[i8], SAMPLES * SAMPLES]  # to the edge, in 1 / UNITS blocks; negative beyond it


def survey_platform(arena: Arena, chart: Any) -> None:
    """Chart the floor that can be walked to from the first spawn."""
    spawn = np.array(arena.spawns[0][0])
    x, y, z = np.floor(spawn - arena.origin).astype(int)
    lowest, near = max(int(np.ceil(arena.void_y)) - arena.origin[1], 0), np.arange(-WIDEST, WIDEST + 1)
    ground = np.pad((TRAITS[arena.blocks[:, lowest : max(y + 1, 0)]] & SOLID).any(axis=1), 1)
    floor = np.pad(ground.take(x + 1 + near, 0, mode="clip").take(z + 1 + near, 1, mode="clip"), 1)
    platform = np.zeros_like(floor)
    platform[WIDEST + 1, WIDEST + 1] = True
    while not np.array_equal(wider := _widened(platform) & floor | platform, platform):
        platform = wider

    corner = np.floor(spawn[::2]) - WIDEST - 1
    cells = np.argwhere(platform) + corner + 0.5
    centre = (cells.min(axis=0) + cells.max(axis=0)) / 2
    density = SAMPLES / (np.ptp(cells, axis=0).max() + 1 + 2 * OVERHANG)
    xs, zs = centre[:, None] + (np.arange(SAMPLES) + 0.5 - SAMPLES / 2) / density

    def distance_to(mask: Array) -> Array:
        middles = np.argwhere(mask) + corner + 0.5
        across, along = (
            np.maximum(abs(s[:, None] - m) - 0.5, 0) ** 2 for s, m in zip((xs, zs), middles.T, strict=True)
        )
        return np.sqrt((across[:, None].astype(f32) + along.astype(f32)).min(axis=2))

    inside = platform[
        np.ix_(*(np.clip(s - c, 0, n - 1).astype(int) for s, c, n in zip((xs, zs), corner, floor.shape, strict=True)))
    ]
    clearance = np.where(
        inside, distance_to(_widened(platform) & ~platform), -distance_to(platform & _widened(~platform))
    )
    chart["centre"], chart["radius"], chart["density"] = (centre[0], spawn[1], centre[1]), clearance.max(), density
    chart["clearance"] = np.rint(clearance.ravel() * UNITS).clip(-127, 127)


def _widened(mask: Array) -> Array:
    return mask | np.roll(mask, 1, 0) | np.roll(mask, -1, 0) | np.roll(mask, 1, 1) | np.roll(mask, -1, 1)


@compiled
def clearance_at(world: World, point: Vec) -> float:
    platform = world.site.chart
    x = min(max(int((point.x - platform.centre.x) * platform.density + SAMPLES / 2), 0), SAMPLES - 1)
    z = min(max(int((point.z - platform.centre.z) * platform.density + SAMPLES / 2), 0), SAMPLES - 1)
    return platform.clearance[u64(x * SAMPLES + z)] * (1 / UNITS)
