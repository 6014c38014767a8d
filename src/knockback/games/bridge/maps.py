"""Maps of The Bridge: two mirrored islands with a goal pit in each, and a wall of clay between them."""

from typing import NamedTuple

import numpy as np

from knockback.engine.blocks import AIR, Dye, block
from knockback.games.bridge.islands import APPROACHES, FLANKS, LANDMARKS, OUTLINES, TEAM
from knockback.maps import materials, scenery
from knockback.maps.arena import Arena, EmblemSpot, Point
from knockback.maps.canvas import Canvas
from knockback.maps.materials import Grid, Theme, Wood, clay, mix, states_of, strata, wool

DECK = 64  # the height of the feet on the bridge
FRONT = 21  # where the red island begins
BRIDGE_HEIGHT = 9
VOID_Y = DECK - BRIDGE_HEIGHT - 6.0
FARTHEST_GOAL = 40
BACK_YARD = 14  # from the middle of the pit to the back of the island
PIT_RADII = 2.5, 2.9, 3.7  # a rounded 5, a square 5 and a rounded 7
BOTTOM, TOP, SIDE = 48, 95, 23

_TIMBER = strata(Wood.DARK_OAK.planks, Wood.SPRUCE.planks, Wood.SPRUCE.planks)
THEMES = materials.THEMES | {
    "naval": materials.THEMES["reef"]._replace(
        turf=Wood.OAK.planks,
        rock=_TIMBER,
        path=Wood.BIRCH.planks,
        wall=_TIMBER,
        trim=Wood.SPRUCE.log,
        roof=Wood.DARK_OAK.planks,
    ),
    # Red scenery would muddle the teams' colours.
    "fungal": materials.THEMES["fungal"]._replace(foliage=mix({TEAM: 5, wool(Dye.WHITE): 1})),
    "blossom": materials.THEMES["blossom"]._replace(trim=TEAM),
}


class Design(NamedTuple):
    """Any choice of parts makes a playable island."""

    theme: str
    outline: str
    approach: str
    landmark: str
    flanks: str
    goal: int  # the x of the middle of the pit; it moves back if the approach needs more room


DESIGNS = {
    "orchard": Design("meadow", "round", "lawn", "great tree", "trees", 28),
    "citadel": Design("highland", "square", "gatehouse", "keep", "turrets", 34),
    "galleon": Design("naval", "hull", "lawn", "mast", "flags", 33),
    "oasis": Design("desert", "diamond", "arch", "pyramid", "trees", 32),
    "lodge": Design("tundra", "hammer", "drop", "cottage", "trees", 30),
    "shrine": Design("blossom", "cross", "stairs", "pagoda", "trees", 37),
    "beacon": Design("reef", "long", "drop", "lighthouse", "trees", 29),
    "furnace": Design("nether", "anvil", "screen", "portal", "turrets", 36),
    "olympus": Design("marble", "wedge", "stairs", "portico", "obelisks", 38),
    "toadstool": Design("fungal", "hourglass", "hollow", "great tree", "trees", 35),
    "harvest": Design("autumn", "square", "lawn", "windmill", "trees", 27),
    "eclipse": Design("astral", "diamond", "fork", "portal", "obelisks", 38),
    "idol": Design("jungle", "hammer", "screen", "pyramid", "trees", 36),
    "outpost": Design("mesa", "anvil", "gatehouse", "windmill", "flags", 33),
    "atlantis": Design("reef", "round", "hollow", "portico", "obelisks", 33),
    "bastion": Design("nether", "cross", "arch", "keep", "obelisks", 31),
    "fjord": Design("tundra", "hourglass", "fork", "lighthouse", "flags", 40),
}
NAMES: tuple[str, ...] = tuple(DESIGNS)


def build_map(seed: int) -> Arena:
    """Seeds below len(NAMES) give the named maps. Further seeds combine the same parts in new ways."""
    rng = np.random.default_rng(seed)
    name, design = (NAMES[seed], DESIGNS[NAMES[seed]]) if seed < len(NAMES) else (f"seed-{seed}", _draw_design(rng))
    theme, approach = THEMES[design.theme], APPROACHES[design.approach]
    pit_radius, pit_depth = float(rng.choice(PIT_RADII)), int(rng.integers(3, 7))
    goal, rim = max(design.goal, FRONT + approach.length + 3), DECK + approach.rise
    if goal - int(pit_radius) - 1 <= FRONT + approach.length:
        pit_radius = PIT_RADII[0]  # a wider pit would cut into the approach

    end = goal + BACK_YARD + 4
    canvas = Canvas.spanning((-end, BOTTOM, -SIDE), (end, TOP, SIDE))
    _lay_island(canvas, theme, OUTLINES[design.outline], goal, approach.rise)
    spawn_x, spawn_y = FRONT + approach.spawn[0], DECK + approach.spawn[1]
    canvas.pillar((spawn_x - 1, DECK - 1, 0), 1, 1, TEAM)
    approach.build(canvas.about((FRONT, DECK, 0)), theme)
    LANDMARKS[design.landmark](canvas.about((goal + 10, rim, 0)), theme)
    _flank(canvas, design, (goal + 1, rim), rng)

    _dig_pit(canvas.about((goal, rim, 0)), theme, pit_radius, pit_depth)
    canvas.box((1, DECK - BRIDGE_HEIGHT, 0), (FRONT - 1, DECK - 1, 0), clay(Dye.RED))
    canvas.box((0, DECK - BRIDGE_HEIGHT, 0), (0, DECK - 1, 0), clay(Dye.WHITE))
    _mirror(canvas)

    spots = [EmblemSpot((x, DECK + 12, z), "z") for x in (-12, 12) for z in (-SIDE - 4, SIDE + 4)]
    return canvas.arena(
        name,
        spawns=(_both_teams(spawn_x, spawn_y),),
        goals=_both_teams(goal, rim - pit_depth),
        void_y=VOID_Y,
        emblem_spots=tuple(spots),
        sky=theme.sky,
    )


def _draw_design(rng: np.random.Generator) -> Design:
    theme, outline, approach, landmark, flanks = (
        str(rng.choice(list(table))) for table in (THEMES, OUTLINES, APPROACHES, LANDMARKS, FLANKS)
    )
    return Design(theme, outline, approach, landmark, flanks, int(rng.integers(27, FARTHEST_GOAL, endpoint=True)))


def _both_teams(x: int, y: int) -> tuple[Point, Point]:
    return (0.5 - x, float(y), 0.5), (0.5 + x, float(y), 0.5)


def _lay_island(canvas: Canvas, theme: Theme, outline: tuple[int, ...], goal: int, rise: int) -> None:
    """Turf with a path down the middle, on rock that tapers in tiers."""
    xs = np.arange(FRONT, goal + BACK_YARD + 1)
    widths = np.take(outline, np.arange(len(xs)) * len(outline) // len(xs))
    widths = np.maximum(widths, np.where(abs(xs - goal) <= 4, 6, np.where(xs > goal, 4, 2)))
    tops = DECK - 1 + np.sign(rise) * np.clip((xs - FRONT - 2) // 2, 0, abs(rise))
    inland = np.minimum(np.minimum(xs - FRONT + 2, xs[-1] - xs)[:, None], widths[:, None] - np.arange(SIDE + 1))
    bottoms = DECK - 4 + min(rise, 0) - 3 * np.minimum(inland // 2, 3)

    def ground(x: Grid, y: Grid, z: Grid) -> Grid:
        depth, edge = tops[x - FRONT] - y, inland[x - FRONT, z]
        layers = (
            (AIR, (edge < 0) | (depth < 0) | (y < bottoms[x - FRONT, z])),
            (theme.path, (depth == 0) & (z <= 1) & (x < goal + 8)),
            (theme.turf, depth == 0),
            (TEAM, depth == 2),
            (theme.rock, np.True_),
        )
        return np.select([where for _, where in layers], [states_of(material, x, y, z) for material, _ in layers])

    canvas.box((FRONT, BOTTOM, 0), (int(xs[-1]), int(tops.max()), SIDE), ground)


def _flank(canvas: Canvas, design: Design, place: tuple[int, int], rng: np.random.Generator) -> None:
    """An ornament beside the pit, on a ledge in case the island is narrow there, and an islet farther out."""
    (x, y), theme = place, THEMES[design.theme]
    scenery.island(canvas, (x, y - 1, 8), 2, theme.rock, theme.turf)
    FLANKS[design.flanks](canvas.about((x, y, 8)), theme)
    theme = materials.THEMES["reef"] if design.theme == "naval" else theme  # a ship lies off a shore
    x, y = x + int(rng.integers(-4, 9)), y + int(rng.integers(3, 9))
    scenery.island(canvas, (x, y, SIDE - 4), 3, theme.rock, theme.turf)
    scenery.native_tree(canvas, (x, y + 1, SIDE - 4), 3, theme)


def _dig_pit(canvas: Canvas, theme: Theme, radius: float, depth: int) -> None:
    lining = radius + 1.3
    canvas.disc((0, -depth - 2, 0), lining, depth + 1, theme.wall)
    canvas.disc((0, -1, 0), lining, 1, TEAM)
    canvas.disc((0, -depth - 1, 0), radius, 1, block("coal_block"))
    canvas.disc((0, -depth, 0), radius, depth, AIR)


def _mirror(canvas: Canvas) -> None:
    """Copies the quarter of positive x and z to the other three, in the blue team's colours at negative x."""
    blocks, middle = canvas.blocks, -canvas.origin[0]
    blocks[:, :, :SIDE] = blocks[:, :, :SIDE:-1]
    blue = blocks[:middle]
    blue[:] = blocks[:middle:-1]
    for dyed in wool, clay:
        blue[blue == dyed(Dye.RED)] = dyed(Dye.BLUE)
