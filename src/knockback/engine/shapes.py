"""The shape and traits of every block state, as tables for compiled code.

Stairs, fences, walls and panes have a run of 16 shapes each, and their neighbours pick one (see `joins`).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knockback.engine.blocks import BLOCK_IDS, BLOCK_NAMES, STATES
from knockback.jit import Array

Cuboid = tuple[float, float, float, float, float, float]  # low corner, then high corner, in sixteenths of a block

# Traits, as bits.
SOLID = 1  # has a collision box
OPAQUE = 2  # a full cube that hides what is behind it
ODD = 4  # moving near it takes more than colliding with a full cube
STAIRS, FENCE, WALL, PANE, GATE = 8, 16, 32, 64, 128
JOINS = STAIRS | FENCE | WALL | PANE
WATER, LAVA, CLIMBABLE, GLASS = 256, 512, 1024, 2048
REPLACEABLE = 4096  # a placed block takes its cell

# The sides of a cell, in the order of a joined shape's bits and of a stair's metadata.
SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))
EAST, WEST, SOUTH, NORTH = 1, 2, 4, 8

_CUBE: Cuboid = (0, 0, 0, 16, 16, 16)
_CROSS: list[Cuboid] = [(8, 0, 0, 8, 16, 16), (0, 0, 8, 16, 16, 8)]
_PLANTS = """sapling web tallgrass deadbush yellow_flower red_flower brown_mushroom red_mushroom fire wheat reeds
pumpkin_stem melon_stem nether_wart carrots potatoes double_plant cocoa"""
_SEE_THROUGH = "glass stained_glass barrier mob_spawner beacon"
_UNDRAWN = "air barrier piston_extension tripwire tripwire_hook lever stone_button wooden_button portal end_portal"
_REPLACEABLE = "air tallgrass deadbush fire vine water flowing_water lava flowing_lava"
_HEIGHTS = {
    "carpet": 1, "bed": 9, "enchanting_table": 12, "end_portal_frame": 13, "daylight_detector": 6,
    "daylight_detector_inverted": 6, "unpowered_repeater": 2, "powered_repeater": 2, "unpowered_comparator": 2,
    "powered_comparator": 2, "waterlily": 0.25, "brewing_stand": 2,
}  # fmt: skip
_INSET = {  # margin on each side, and height
    "chest": (1, 14), "trapped_chest": (1, 14), "ender_chest": (1, 14), "cactus": (1, 15), "cake": (1, 8),
    "flower_pot": (5, 6), "skull": (4, 8), "dragon_egg": (1, 16),
}  # fmt: skip


class Shape(NamedTuple):
    solid: Sequence[Cuboid]
    drawn: Sequence[Cuboid]


def _plain(*cuboids: Cuboid) -> Shape:
    return Shape(cuboids, cuboids)


def _against(side: int, thickness: float, bottom: float = 0, top: float = 16) -> Cuboid:
    """A sheet that lines one side of the cell."""
    return (
        16 - thickness if side == EAST else 0,
        bottom,
        16 - thickness if side == SOUTH else 0,
        thickness if side == WEST else 16,
        top,
        thickness if side == NORTH else 16,
    )


def _reaching(sides: int, near: float, half_width: float, bottom: float, top: float) -> list[Cuboid]:
    """A bar along each axis that has a joined side, reaching from `near` past the centre to the cell's edge."""
    low, high = 8 - half_width, 8 + half_width
    along_x = (0 if sides & WEST else 8 - near, bottom, low, 16 if sides & EAST else 8 + near, top, high)
    along_z = (low, bottom, 0 if sides & NORTH else 8 - near, high, top, 16 if sides & SOUTH else 8 + near)
    return [bar for bar, axis in ((along_x, EAST | WEST), (along_z, SOUTH | NORTH)) if sides & axis]


def _fence(sides: int) -> Shape:
    rails = _reaching(sides, 0, 1, 6, 9) + _reaching(sides, 0, 1, 12, 15)
    return Shape(_reaching(sides, 2, 2, 0, 24) or [(6, 0, 6, 10, 24, 10)], [(6, 0, 6, 10, 16, 10), *rails])


def _wall(sides: int) -> Shape:
    arms = _reaching(sides, 0, 3, 0, 13)
    if sides in (EAST | WEST, SOUTH | NORTH):
        return Shape(_reaching(sides, 0, 3, 0, 24), arms)
    west, north, east, south = (4 * (not sides & side) for side in (WEST, NORTH, EAST, SOUTH))
    return Shape([(west, 0, north, 16 - east, 24, 16 - south)], [(4, 0, 4, 12, 16, 12), *arms])


def _pane(sides: int) -> Shape:
    return _plain(*_reaching(sides or 15, 0, 1, 0, 16))


def _stairs(quarters: int, upside_down: bool) -> Shape:
    """Bit `2 * z + x` of `quarters` fills the quarter on the high side of those axes."""
    slab, step = (8, 0) if upside_down else (0, 8)
    steps: list[Cuboid] = []
    for z, row in ((0, quarters & 3), (8, quarters >> 2)):
        if row:
            steps.append((0 if row & 1 else 8, step, z, 16 if row & 2 else 8, step + 8, z + 8))
    if quarters & 3 == quarters >> 2 and steps:
        steps = [(*steps[0][:5], 16)]
    return _plain((0, slab, 0, 16, slab + 8, 16), *steps)


def _single_shape(name: str, meta: int) -> Shape:
    facing = {2: SOUTH, 3: NORTH, 4: EAST}.get(meta, WEST)  # the side that a ladder, sign or banner hangs on
    if name in _UNDRAWN.split():
        return Shape([_CUBE] if name == "barrier" else [], [])
    if name in _PLANTS.split():
        return Shape([], _CROSS)
    if name in _HEIGHTS:
        return _plain((0, 0, 0, 16, _HEIGHTS[name], 16))
    if name in _INSET:
        margin, height = _INSET[name]
        return _plain((margin, 0, margin, 16 - margin, height, 16 - margin))
    if "slab" in name and not name.startswith("double"):
        return _plain((0, meta & 8, 0, 16, (meta & 8) + 8, 16))
    if name == "snow_layer":
        return Shape([(0, 0, 0, 16, 2 * (meta & 7), 16)], [(0, 0, 0, 16, 2 * (meta & 7) + 2, 16)])
    if name == "soul_sand":
        return Shape([(0, 0, 0, 16, 14, 16)], [_CUBE])
    if name.endswith(("water", "lava")):
        return Shape([], [_CUBE])
    if name == "ladder":
        return Shape([_against(facing, 2)], [_against(facing, 1)])
    if name == "vine":
        return Shape([], [_against(side, 1) for bit, side in enumerate((SOUTH, WEST, NORTH, EAST)) if meta >> bit & 1])
    if name.startswith("wall_"):
        return Shape([], [_against(facing, 2, 4, 12)])
    if name.startswith("standing_"):
        return Shape([], [(7, 0, 7, 9, 16, 9)])
    if name.endswith("torch"):
        return Shape([], [(7, 0, 7, 9, 10, 9)])
    if name.endswith(("rail", "pressure_plate", "wire")):
        return Shape([], [(0, 0, 0, 16, 1, 16)])
    if name.endswith("gate"):
        sides = SOUTH | NORTH if meta & 1 else EAST | WEST
        return Shape([], []) if meta & 4 else Shape(_reaching(sides, 0, 2, 0, 24), _reaching(sides, 0, 1, 6, 15))
    if name.endswith("trapdoor"):
        flat: Cuboid = (0, 13, 0, 16, 16, 16) if meta & 8 else (0, 0, 0, 16, 3, 16)
        return _plain(_against((SOUTH, NORTH, EAST, WEST)[meta & 3], 3) if meta & 4 else flat)
    if name.endswith("door"):  # both halves take the lower one's metadata; hinges are on the left
        return _plain(_against((WEST, NORTH, EAST, SOUTH)[(meta + (meta >> 2 & 1)) & 3], 3))
    if name == "anvil":
        return _plain(*_reaching(EAST | WEST if meta & 1 else SOUTH | NORTH, 0, 6, 0, 16))
    return _plain(_CUBE)


def _shapes_and_traits(name: str, meta: int) -> tuple[list[Shape], int]:
    if name.endswith("stairs"):
        return _STAIR_SHAPES[meta >> 2 & 1], STAIRS | SOLID | ODD
    for ending, (shapes, trait) in _JOINED_SHAPES.items():
        if name.endswith(ending):
            return shapes, trait | SOLID | ODD
    shape = _single_shape(name, meta)
    full = list(shape.solid) == [_CUBE]
    traits = {
        SOLID: bool(shape.solid),
        OPAQUE: full and name not in _SEE_THROUGH.split(),
        GATE: name.endswith("gate"),
        WATER: name.endswith("water"),
        LAVA: name.endswith("lava"),
        CLIMBABLE: name in ("ladder", "vine"),
        GLASS: name.endswith("glass"),
        REPLACEABLE: name in _REPLACEABLE.split(),
    }
    traits[ODD] = (traits[SOLID] and not full) or traits[WATER] or traits[LAVA] or name in (*SLIPPERY, "vine")
    return [shape], sum(bit for bit, present in traits.items() if present)


def _cuboid_table(shapes: Sequence[Sequence[Cuboid]]) -> tuple[Array, Array]:
    """All cuboids in one list, in blocks, and where each shape's begin."""
    cuboids = np.array([cuboid for shape in shapes for cuboid in shape], np.float32) / 16
    return cuboids, np.cumsum([0, *map(len, shapes)]).astype(np.uint16)


def _tables() -> tuple[list[Shape], Array, Array]:
    shapes: list[Shape] = []
    first_of: dict[str, int] = {}
    shape_of, traits = np.zeros(STATES, np.uint8), np.zeros(STATES, np.uint16)
    for block_id, name in enumerate(BLOCK_NAMES):
        varies = _shapes_and_traits(name, 0) != _shapes_and_traits(name, 13)
        for meta in range(16 if varies else 1):
            run, bits = _shapes_and_traits(name, meta)
            key = str(id(run)) if bits & JOINS else repr(run)
            if key not in first_of:
                first_of[key] = len(shapes)
                shapes += run
            states = slice(block_id * 16 + meta, block_id * 16 + 16)
            shape_of[states], traits[states] = first_of[key], bits
    return shapes, shape_of, traits


SLIPPERY = {"ice": 0.98, "packed_ice": 0.98, "slime": 0.8}
_STAIR_SHAPES = [[_stairs(quarters, upside_down) for quarters in range(16)] for upside_down in (False, True)]
_JOINED_SHAPES = {
    ("fence",): ([_fence(sides) for sides in range(16)], FENCE),
    ("_wall",): ([_wall(sides) for sides in range(16)], WALL),
    ("pane", "bars"): ([_pane(sides) for sides in range(16)], PANE),
}
_SHAPES, SHAPE_OF, TRAITS = _tables()
SOLID_CUBOIDS, SOLID_STARTS = _cuboid_table([shape.solid for shape in _SHAPES])
DRAWN_CUBOIDS, DRAWN_STARTS = _cuboid_table([shape.drawn for shape in _SHAPES])
SLIPPERINESS = np.array([SLIPPERY.get(name, 0.6) for name in BLOCK_NAMES], np.float32)
SOUL_SAND, NETHER_FENCE = BLOCK_IDS["soul_sand"], BLOCK_IDS["nether_brick_fence"]
