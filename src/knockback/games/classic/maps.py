"""Classic Duels maps: a family of layouts, a theme and a seed make one. Half a turn leaves each unchanged."""

from collections.abc import Callable

import numpy as np

from knockback.engine.blocks import block
from knockback.games.classic import layouts
from knockback.games.classic.terrain import (
    GROUND,
    HALF,
    POND,
    PROP_TOP,
    Finish,
    Mask,
    Terrain,
    box,
    leap_heights,
    window,
)
from knockback.maps import scenery
from knockback.maps.arena import Arena, EmblemSpot
from knockback.maps.canvas import Canvas
from knockback.maps.materials import THEMES, Material, Theme, Wood, states_of

Layout = Callable[[Terrain], None]

DESIGNS: tuple[tuple[Layout, str], ...] = (
    (layouts.downs, "meadow"),
    (layouts.castle, "highland"),
    (layouts.village, "autumn"),
    (layouts.canyon, "mesa"),
    (layouts.garden, "blossom"),
    (layouts.temple, "desert"),
    (layouts.colosseum, "marble"),
    (layouts.marsh, "fungal"),
    (layouts.ridges, "tundra"),
    (layouts.ruins, "jungle"),
)
NAMES: tuple[str, ...] = tuple(layout.__name__ for layout, _ in DESIGNS)

BOTTOM, TOP, VOID_Y = 61, 100, 40.0
RIM, RIM_SPAN = 4, 8  # its thickness, and the length of each stretch of one height
PLAZA = 6  # half the width of the open square in the centre
SPAWN_X = 35
SPAWNS = (((0.5 - SPAWN_X, float(GROUND), -0.5), (SPAWN_X - 0.5, float(GROUND), 0.5)),)
EMBLEM_SPOTS = (
    *(EmblemSpot((x, 94, z), "x") for x, z in ((60, 20), (-61, -21), (60, -30), (-61, 29))),
    *(EmblemSpot((x, 94, z), "z") for x, z in ((10, 60), (-11, -61))),
)


def build_map(seed: int) -> Arena:
    """Seeds below len(NAMES) give the named maps. Further seeds take the layouts in turn, in any theme."""
    rng = np.random.default_rng(seed)
    (layout, theme_name), name = DESIGNS[seed % len(DESIGNS)], f"seed-{seed}"
    if seed < len(NAMES):
        name = NAMES[seed]
    else:
        theme_name = rng.choice(list(THEMES))
    theme = THEMES[theme_name]

    land, walkable = _shape(layout, rng)
    canvas = Canvas.spanning((-HALF - RIM, BOTTOM, -HALF - RIM), (HALF + RIM - 1, TOP, HALF + RIM - 1))
    _lay_ground(canvas, land, theme)
    _build_props(canvas, land, walkable, theme)
    _enclose(canvas, land, theme)
    # Only the half of positive x has been built.
    canvas.blocks[: HALF + RIM] = np.flip(canvas.blocks[HALF + RIM :], axis=(0, 2))
    return canvas.arena(name, spawns=SPAWNS, void_y=VOID_Y, emblem_spots=EMBLEM_SPOTS, sky=theme.sky)


def _shape(layout: Layout, rng: np.random.Generator) -> tuple[Terrain, Mask]:
    """Draws terrains until one has a way between the spawns, as the first nearly always does."""
    pads = box(SPAWN_X, 0, 3, 3)
    while True:
        land = Terrain(rng)
        layout(land)
        land.level(box(0, 0, PLAZA, PLAZA) | pads, 0, Finish.TRIM)
        land.paint(box(0, 0, PLAZA - 1, PLAZA - 1) | box(SPAWN_X, 0, 2, 2), Finish.WALL)
        land.paint(box(0, 0, 1, 1), Finish.LIGHT)
        walkable = land.settle()
        if walkable[pads].all() and not land.height[pads].any():
            return land, walkable


def _lay_ground(canvas: Canvas, land: Terrain, theme: Theme) -> None:
    finishes: dict[Finish, tuple[Material, Material]] = {  # the top block of a column, and those below
        Finish.TURF: (theme.turf, theme.rock),
        Finish.PATH: (theme.path, theme.rock),
        Finish.WALL: (theme.wall, theme.wall),
        Finish.TILE: (theme.roof, theme.roof),
        Finish.TRIM: (theme.trim, theme.trim),
        Finish.LIGHT: (theme.light, theme.wall),
        Finish.ROCK: (theme.rock, theme.rock),
        Finish.HEDGE: (Wood.OAK.leaves, Wood.OAK.leaves),
        Finish.TIMBER: (Wood.OAK.planks, Wood.OAK.log),
        Finish.HAY: (block("hay_block"), block("hay_block")),
    }
    tops, finish = GROUND - 1 + land.height[HALF:], land.finish[HALF:]
    east = canvas.blocks[HALF + RIM : -RIM, :, RIM:-RIM]
    east[:, GROUND + POND - BOTTOM] = block("water")
    for kind, (cap, body) in finishes.items():
        x, z = np.nonzero(finish == kind)
        column, layer = np.nonzero(np.arange(BOTTOM, tops.max()) < tops[x, z, None])
        for material, cells in (body, (x[column], BOTTOM + layer, z[column])), (cap, (x, tops[x, z], z)):
            east[cells[0], cells[1] - BOTTOM, cells[2]] = states_of(material, *cells)


def _build_props(canvas: Canvas, land: Terrain, walkable: Mask, theme: Theme) -> None:
    """Builds each prop that has level turf to walk round on, and no ground nearby from which to leap on top."""
    free = walkable & (land.finish == Finish.TURF) & (land.height > POND)
    leaps = leap_heights(land.height, walkable)
    for prop, x, z, quarters in land.sites:
        if x <= prop.spread or not PLAZA + prop.spread <= max(x, abs(z)) < HALF - prop.spread:
            continue
        plot, floor = window(x, z, prop.foot + 1), int(land.height[x + HALF, z + HALF])
        level = free[plot].all() and (land.height[plot] == floor).all()
        if level and leaps[window(x, z, prop.spread)].max() < floor + PROP_TOP:
            prop.build(canvas.about((x, GROUND + floor, z)).turned(quarters), theme)
            free[window(x, z, prop.spread + 3)] = False


def _enclose(canvas: Canvas, land: Terrain, theme: Theme) -> None:
    """A cliff that stands clear of the land beside it, under barrier blocks."""
    edge = HALF + RIM
    ring = [(x, z) for x in range(0, edge, RIM_SPAN) for z in (-edge, HALF)]
    stretches = [((x, z), (x + RIM_SPAN - 1, z + RIM - 1)) for x, z in ring]
    stretches += [((HALF, z), (edge - 1, z + RIM_SPAN - 1)) for z in range(-edge, edge, RIM_SPAN)]
    canvas.box((0, BOTTOM, -HALF - 1), (HALF, TOP, -HALF - 1), block("barrier"))
    canvas.box((0, BOTTOM, HALF), (HALF, TOP, HALF), block("barrier"))
    canvas.box((HALF, BOTTOM, -HALF), (HALF, TOP, HALF), block("barrier"))
    for (x, z), (far_x, far_z) in stretches:
        top = GROUND + int(land.height[window(x, z, RIM_SPAN + 2)].max()) + land.roll(3, 7)
        scenery.plateau(canvas, (x, BOTTOM, z), (far_x, top, far_z), theme.rock, theme.turf)
