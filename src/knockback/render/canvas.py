"""What a CPU draws on: patches of 4 x 2 pixels, one to a lane, and the lists that work waits in.

A pixel keeps the nearness, grid and code of the nearest quad so far. Its texel is looked up when the frame is complete.
"""

import os
import threading
from functools import lru_cache
from typing import Annotated, NamedTuple

import numpy as np

from knockback.jit import Array, Record, compiled, dtype_of, f32, i32, u64
from knockback.maps.atlas import with_room
from knockback.render.lanes import LANES, Floats, Words, eight_from, where
from knockback.render.mesh import Point
from knockback.render.raster import Target, locate, texel_at
from knockback.render.scene import Scene

PATCH_ROWS, PATCH_COLUMNS = np.array(np.divmod(np.arange(LANES), 4), np.float32)
SLOTS = 64  # of the queue, and of each list that is worked through in stages
SMALL = 16  # patches; a quad with larger bounds is cut into spans

FloatSlots = Annotated[list[f32], SLOTS]
WordSlots = Annotated[list[i32], SLOTS]


class Patch(Record):
    near: Floats  # 0 for sky
    column: f32  # of its first pixel
    row: f32
    start: i32  # in the picture
    spare: Annotated[list[i32], 5]  # so that a patch is two cache lines, of which the pixel test reads one
    grid: Words
    code: Words


class Errand(Record):
    """A bundle of faces that is still to be set up."""

    bundle: i32
    side: i32
    eye: Point  # from the corner of its section


class VectorSlots(Record):
    x: FloatSlots
    y: FloatSlots
    z: FloatSlots


class Queue(Record):
    """Setups, field by field."""

    near: VectorSlots
    across: VectorSlots
    down: VectorSlots
    texel_area: FloatSlots
    grid: WordSlots
    code: WordSlots
    half_width: FloatSlots
    half_height: FloatSlots
    least_area: FloatSlots
    left: WordSlots
    right: WordSlots
    top: WordSlots
    bottom: WordSlots


class Hit(Record):
    """A sample of a quad in a patch. `near` is 0 where it does not show."""

    near: Floats
    across: Floats
    down: Floats


class Probe(Record):
    """What a patch is to keep, wherever the texel turns out to be opaque."""

    near: Floats
    grid: Words
    code: Words


class Desk(Record):
    queue: Queue
    hits: Annotated[list[Hit], SLOTS]
    probes: Annotated[list[Probe], SLOTS]
    probed: WordSlots  # the patches whose texels are being looked up
    entries: Annotated[list[i32], SLOTS * LANES]  # where those texels lie
    offsets: Annotated[list[i32], SLOTS * LANES]
    texels: Annotated[list[i32], SLOTS * LANES]
    firsts: Words  # the spans of some rows
    ends: Words
    shapes: Annotated[list[i32], SMALL * SMALL]  # for each width, a small quad's jobs if it began in the first patch
    errands: Annotated[list[Errand], SLOTS]
    rights: Annotated[list[Point], 6]  # a texel of each side, in projected space
    downs: Annotated[list[Point], 6]
    errand_count: int
    queued: int
    shown: int  # a bit for each slot that is to be drawn
    holed: int  # and for each that has holes


class Canvas(NamedTuple):
    patches: Array
    desks: Array  # just one
    jobs: Array  # each is a patch's number times SLOTS, plus a slot
    picture: Array  # its rows are a whole number of patches long
    width: int
    height: int


def canvas_for(width: int, height: int) -> Canvas:
    """The calling thread's own canvas of that size."""
    return _canvas(threading.get_ident(), width, height)


@lru_cache(maxsize=2 * (os.cpu_count() or 1))
def _canvas(thread: int, width: int, height: int) -> Canvas:
    rows, columns = np.mgrid[:height:2, :width:4]
    count, stride = rows.size, rows.shape[1]
    patches, desks = _aligned(Patch, count), _aligned(Desk, 1)
    patches["row"], patches["column"], patches["start"] = rows.flat, columns.flat, (4 * stride * rows + columns).flat
    down, across = np.divmod(np.arange(SMALL), np.arange(1, SMALL + 1)[:, None])
    desks["shapes"] = (down * stride + across).ravel() * SLOTS
    return Canvas(patches, desks, _aligned(i32, 2 * (count + SMALL)), _aligned(i32, count * LANES), width, height)


def _aligned(kind: type, count: int) -> Array:
    """Zeros that begin on a page, so that no lanes straddle two cache lines."""
    return with_room(np.zeros(0, dtype_of(kind)), count)


@compiled
def target_on(canvas: Canvas, scene: Scene) -> Target:
    """A canvas is blank at first, and again after each `develop`."""
    return Target(canvas, canvas.width, canvas.height, scene.shop.grids, scene.texels, 0, 1)


@compiled
def pixels_of(patch: Patch) -> tuple[float, float]:
    return PATCH_COLUMNS[eight_from(0)] + patch.column, PATCH_ROWS[eight_from(0)] + patch.row


@compiled
def aim(desk: Desk, index: int, patch: int, wanted: bool, grid: int, code: int) -> None:
    """Ask for the texels of a patch. The lanes that are not `wanted` may hold anything."""
    entries, offsets = locate(grid, code)
    desk.probed[u64(index)], lanes = patch, eight_from(index * LANES)
    desk.entries[lanes], desk.offsets[lanes] = where(wanted, entries, 0), where(wanted, offsets, 0)


@compiled
def look_up(target: Target, count: int) -> None:
    """Fetch the texels of the first patches that were asked for."""
    desk = target.canvas.desks[0]
    for index in range(count * LANES):
        desk.texels[index] = texel_at(target, desk.entries[index], desk.offsets[index])
