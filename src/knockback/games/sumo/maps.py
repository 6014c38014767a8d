"""The Sumo maps. The five named ones share one platform, and differ in its floor, the scenery and the sky."""

import dataclasses
from collections.abc import Callable

import numpy as np

from knockback.engine.blocks import AIR, Dye, block
from knockback.maps import materials, scenery
from knockback.maps.arena import Arena, EmblemSpot, Sky
from knockback.maps.canvas import Canvas
from knockback.maps.materials import Material, Wood, clay, mix, strata, topped, wool

PLATFORM_RADIUS = 6.5
PLATFORM_Y = 63
VOID_Y = 60.001  # a long throw can reach scenery exactly 4 blocks down, and whoever lands there has fallen too
SPAWNS = (((-5.5, 64.0, 0.5), (6.5, 64.0, 0.5)), ((0.5, 64.0, -5.5), (0.5, 64.0, 6.5)))
EMBLEM_SPOTS = (
    EmblemSpot((21, 78, 0), "x"),
    EmblemSpot((-21, 78, 0), "x"),
    EmblemSpot((0, 78, 21), "z"),
    EmblemSpot((0, 78, -21), "z"),
)
REACH, BOTTOM, TOP = 39, 42, 86
SEA_Y = 52
RADII, AXES = (5.5, 8.0), ((1, 0), (0, 1))  # of the further maps' platforms, and of their pairs of spawns
FLOORS = ("stone", "planks", "snow", "sandstone", "brick_block", "quartz_block", "obsidian", "grass", "prismarine")

# A quarter of each floor, with the centre at the top left. The digits index a map's floor blocks, and 0 is the rim.
PATHS = "3332220 3321110 3211110 211110. 211100. 21100.. 000...."
DIAMOND = "3212110 2121110 1211110 211130. 111300. 11100.. 000...."
SNOWFLAKE = "3222210 2112110 2131110 221210. 211100. 11100.. 000...."
CHEQUER = "3121210 1212120 2121210 121210. 212100. 12100.. 000...."
MATS = "3321120 3321120 2222220 112120. 112200. 22200.. 000...."


def _sea(material: Material) -> Canvas:
    canvas = Canvas.spanning((-REACH, BOTTOM, -REACH), (REACH, TOP, REACH))
    canvas.pillar((0, BOTTOM, 0), REACH, SEA_Y - BOTTOM + 1, material)
    return canvas


def _finish(name: str, canvas: Canvas, plan: str, floor: tuple[int, ...], support: Material, sky: Sky) -> Arena:
    """Adds the platform, which is the same shape on every map."""
    quarter = np.array([[AIR if digit == "." else floor[int(digit)] for digit in row] for row in plan.split()])
    canvas.disc((0, PLATFORM_Y, 0), PLATFORM_RADIUS, 1, lambda x, y, z: quarter[abs(x), abs(z)])
    canvas.disc((0, PLATFORM_Y - 1, 0), 4.5, 1, support)
    for radius, depth in (2, 3), (1, PLATFORM_Y - SEA_Y):
        canvas.pillar((0, PLATFORM_Y - depth, 0), radius, depth, support)
    return canvas.arena(name, spawns=SPAWNS, void_y=VOID_Y, emblem_spots=EMBLEM_SPOTS, sky=sky)


def meadow() -> Arena:
    """A lake among green hills, with a cottage, a windmill, a keep and a waterfall."""
    canvas, rng = _sea(block("water")), np.random.default_rng(1)
    grass, dirt, water = block("grass"), block("dirt"), block("water")
    rock = mix({block("stone"): 5, materials.ANDESITE: 2, block("mossy_cobblestone"): 1}, patch=2)
    masonry = mix({block("stonebrick"): 4, materials.MOSSY_BRICK: 1, materials.CRACKED_BRICK: 1})
    forest = topped(rock, Wood.OAK.leaves, 64)
    scenery.hills(canvas, rng, count=14, distance=23, tops=(54, 57), rock=dirt, cap=grass)
    scenery.hills(canvas, rng, count=18, distance=31, tops=(60, 63), rock=dirt, cap=grass)
    scenery.hills(canvas, rng, count=20, distance=40, tops=(65, 70), rock=forest, cap=forest)
    for side, wood, height in zip(canvas.sides(), (Wood.OAK, Wood.BIRCH) * 2, (5, 4, 6, 5), strict=True):
        scenery.plateau(side, (16, SEA_Y, 16), (25, 63, 24), topped(rock, dirt, 61), grass)
        scenery.tree(side, (20, 64, 19), height, wood)
        scenery.tree(side, (27, 60, -16), 3 + height)
        for x, z, flower in (16, 17, "red_flower"), (18, 16, "yellow_flower"), (16, 21, "red_flower"):
            side.put((x, 64, z), block(flower))

    east, north, west, south = canvas.sides()
    for side in east, north, south:
        scenery.plateau(side, (22, SEA_Y, -9), (33, 62, 9), topped(rock, dirt, 60), grass)
    scenery.house(east, (27, 63, 1), Wood.BIRCH.planks, Wood.OAK.log, block("brick_block"))
    scenery.island(east, (27, 81, 22), 4, rock, grass)
    scenery.tree(east, (27, 82, 22), 1)
    scenery.windmill(north, (28, 63, 0), 12)
    scenery.plateau(west, (25, SEA_Y, -7), (39, 72, 6), rock, grass)
    west.box((25, SEA_Y, -2), (39, 72, 1), water)
    west.box((14, SEA_Y + 1, -3), (24, 64, 2), AIR)
    west.box((14, SEA_Y, -3), (24, SEA_Y, 2), water)
    scenery.tree(west, (30, 73, 4), 3)
    south.box((26, 63, -6), (28, 68, 6), masonry)
    south.box((26, 63, -1), (26, 66, 1), Wood.DARK_OAK.planks)
    for z, height in (-6, 9), (6, 14):
        scenery.tower(south, (27, 63, z), 2, height, masonry, block("coal_block"))

    floor = block("quartz_block"), grass, block("cobblestone"), Wood.OAK.planks
    return _finish("meadow", canvas, PATHS, floor, rock, Sky())


def temple() -> Arena:
    """Pyramids, colonnades and palms round an oasis, under banded cliffs."""
    canvas, rng = _sea(block("sand")), np.random.default_rng(2)
    sand, sandstone, smooth = block("sand"), block("sandstone"), materials.SMOOTH_SANDSTONE
    orange, blue, gold = clay(Dye.ORANGE), block("lapis_block"), block("gold_block")
    cliff = strata(*[block("hardened_clay")] * 2, orange, orange, clay(Dye.WHITE), clay(Dye.RED), clay(Dye.YELLOW))
    painted = strata(smooth, smooth, smooth, orange, materials.CHISELLED_SANDSTONE, orange)
    canvas.disc((0, SEA_Y, 0), 16, 1, block("grass"))
    canvas.disc((0, SEA_Y, 0), 14, 1, block("water"))
    scenery.hills(canvas, rng, count=14, distance=25, tops=(55, 58), rock=sandstone, cap=sand)
    scenery.hills(canvas, rng, count=18, distance=39, tops=(62, 69), rock=cliff, cap=materials.RED_SAND)
    for side in canvas.sides():
        side.pillar((17, SEA_Y, 17), 2, 11, sandstone)
        side.pillar((17, 63, 17), 1, 12, painted)
        side.pillar((17, 75, 17), 1, 1, gold)
        side.pillar((17, 76, 17), 0, 2, gold)
        scenery.plateau(side, (22, SEA_Y, -22), (30, 61, -15), sandstone, sand)
        scenery.palm(side, (25, 62, -18), 9)
        side.pillar((23, 62, -21), 0, 3, block("cactus"))
    for side in canvas.sides()[::2]:
        side.pillar((32, SEA_Y, 0), 12, 9, sandstone)
        for step in range(6):
            side.pillar((32, 61 + 3 * step, 0), 11 - 2 * step, 3, strata(orange, smooth, smooth) if step < 5 else gold)
        side.box((20, 61, -2), (25, 67, 2), painted)
        side.box((20, 61, -1), (20, 65, 1), clay(Dye.BLACK))
    for side in canvas.sides()[1::2]:
        side.box((22, SEA_Y, -11), (31, 62, 11), painted)
        side.box((29, 63, -10), (30, 70, 10), strata(orange, orange, orange, blue))
        for z in range(-10, 11, 4):
            side.pillar((23, 63, z), 0, 7, smooth)
        for step, material in enumerate((smooth, orange, smooth, smooth)):
            side.box((22, 70 + step, -11 + 3 * step), (31, 70 + step, 11 - 3 * step), material)

    floor = clay(Dye.BROWN), smooth, orange, blue
    return _finish("temple", canvas, DIAMOND, floor, painted, Sky((86, 156, 236), (250, 230, 190)))


def glacier() -> Arena:
    """Ice spikes and snowy peaks round a cold sea."""
    canvas, rng = _sea(block("water")), np.random.default_rng(3)
    snow, ice = block("snow"), mix({block("packed_ice"): 3, block("ice"): 1}, patch=2)
    rock = mix({block("stone"): 3, materials.ANDESITE: 1}, patch=2)
    scenery.hills(canvas, rng, count=14, distance=24, tops=(54, 58), rock=ice, cap=snow)
    scenery.hills(canvas, rng, count=18, distance=37, tops=(61, 67), rock=ice, cap=snow, depth=2)
    for side, (summit, spike) in zip(canvas.sides(), ((86, 5), (79, 6), (83, 4), (77, 7)), strict=True):
        peak = topped(rock, snow, summit - 11)
        for step, radius in enumerate((1, 2, 4, 5, 7, 9)):
            x, z = 30 + step % 2, 18 - step % 3 // 2
            side.pillar((x, SEA_Y, z), radius, summit - SEA_Y - 3 * step, peak)
        scenery.spire(side, (19, 54, -14), 3, spike, ice)
        scenery.spire(side, (25, 58, -8), 2, 11 - spike, ice)
        scenery.plateau(side, (22, SEA_Y, -4), (33, 62, 7), ice, snow, 2)
        side.pillar((9, SEA_Y, spike - 3), 1, 2, snow)
        scenery.conifer(side, (18, 58, 12), 3)
        side.pillar((18, SEA_Y, 12), 3, 6, snow)
    east, north, west, south = canvas.sides()
    scenery.house(east, (28, 63, 1), Wood.SPRUCE.planks, Wood.SPRUCE.log, snow)
    for side in north, south:
        scenery.conifer(side, (26, 63, 2), 3)
    scenery.snowman(west, (26, 63, 1))

    floor = Wood.SPRUCE.planks, snow, wool(Dye.LIGHT_BLUE), block("sea_lantern")
    return _finish("glacier", canvas, SNOWFLAKE, floor, block("quartz_block"), Sky((96, 140, 200), (208, 226, 244)))


def nether() -> Arena:
    """A dark fortress over a lake of lava."""
    canvas, rng = _sea(block("lava")), np.random.default_rng(4)
    brick, glowstone, lava = block("nether_brick"), block("glowstone"), block("lava")
    rack = mix({block("netherrack"): 24, block("quartz_ore"): 1})
    scenery.hills(canvas, rng, count=12, distance=29, tops=(53, 58), rock=rack, cap=block("soul_sand"))
    scenery.hills(canvas, rng, count=22, distance=39, tops=(61, 71), rock=rack, cap=rack)
    for side, height in zip(canvas.sides(), (24, 20, 27, 21), strict=True):
        scenery.tower(side, (20, SEA_Y, 20), 2, height, brick, glowstone)
        side.put((20, SEA_Y + height + 2, 20), block("fire"))
        side.box((31, SEA_Y, 7), (39, 82, 15), rack)
        side.box((31, SEA_Y, 10), (31, 80, 11), lava)
        side.box((25, 83, 6), (39, 85, 16), rack)
        side.pillar((27, 81, 14), 1, 2, glowstone)
        side.pillar((27, 79, 14), 0, 2, glowstone)
        scenery.spire(side, (14, SEA_Y, -10), 2, 2, rack)
    for side in canvas.sides()[1::2]:
        side.box((19, 63, -17), (21, 65, 17), brick)
        for z in -12, -4, 4, 12:
            side.box((19, 61, z - 2), (21, 62, z + 2), brick)
            side.box((19, SEA_Y, z - 1), (21, 60, z + 1), brick)
            side.put((19, 66, z), brick)
            side.put((19, 67, z), glowstone)
    east, _, west, _ = canvas.sides()
    for side in east, west:
        side.box((22, SEA_Y, -6), (30, 62, 6), brick)
        for z in -5, 5:
            side.put((23, 63, z), block("fire"))
    east.box((26, 63, -4), (26, 73, 4), block("obsidian"))
    east.box((26, 64, -3), (26, 72, 3), block("portal"))
    scenery.skull(west, (28, 63, 0))

    floor = glowstone, brick, block("netherrack"), block("redstone_block")
    return _finish("nether", canvas, CHEQUER, floor, brick, Sky((44, 8, 12), (176, 60, 24)))


def dojo() -> Arena:
    """Pagodas, gates and cherry trees round a pond at dusk."""
    canvas, rng = _sea(block("water")), np.random.default_rng(5)
    grass, red, roof = block("grass"), wool(Dye.RED), materials.DARK_PRISMARINE
    rock = mix({block("stone"): 1, materials.ANDESITE: 1, block("mossy_cobblestone"): 1}, patch=2)
    blossom = mix({wool(Dye.PINK): 7, wool(Dye.WHITE): 1})
    scenery.hills(canvas, rng, count=14, distance=27, tops=(55, 59), rock=rock, cap=grass)
    scenery.hills(canvas, rng, count=16, distance=39, tops=(61, 66), rock=rock, cap=grass)
    for side in canvas.sides():
        scenery.plateau(side, (16, SEA_Y, 14), (24, 61, 22), rock, grass)
        scenery.tree(side, (20, 62, 18), 6, Wood.DARK_OAK, blossom)
        for z in -9, 9:
            side.pillar((17, SEA_Y, z), 0, 12, block("stonebrick"))
            side.put((17, 64, z), block("glowstone"))
            side.pillar((17, 65, z), 1, 1, roof)
    for side, storeys in zip(canvas.sides()[::2], (4, 3), strict=True):
        side.pillar((29, SEA_Y, 0), 7, 11, block("stonebrick"))
        scenery.pagoda(side, (29, 63, 0), storeys, wool(Dye.WHITE), red, roof)
    for side in canvas.sides()[1::2]:
        side.box((20, SEA_Y, -6), (33, 61, 6), block("stonebrick"))
        for x in 23, 30:
            scenery.gate(side, (x, 62, 0), 4, 9, red, red)
            side.box((x, 68, -5), (x, 68, 5), red)
            side.box((x, 72, -7), (x, 72, 7), block("coal_block"))
        for x, z, height in (27, -12, 14), (24, -15, 11), (29, -16, 16), (26, -19, 13):
            side.pillar((x, 55, z), 0, height + 4, strata(clay(Dye.GREEN), *[clay(Dye.LIME)] * 3))

    floor = wool(Dye.WHITE), Wood.OAK.planks, Wood.DARK_OAK.planks, red
    return _finish("dojo", canvas, MATS, floor, Wood.DARK_OAK.log, Sky((52, 44, 112), (250, 150, 96)))


MAPS: dict[str, Callable[[], Arena]] = {build.__name__: build for build in (meadow, temple, glacier, nether, dojo)}


def build_map(seed: int) -> Arena:
    """Seeds below len(MAPS) give the named maps. Further seeds put another platform into one of their sceneries."""
    named, rng = list(MAPS.values())[seed % len(MAPS)](), np.random.default_rng(seed)
    if seed < len(MAPS):
        return named
    radius, squareness, rim = rng.uniform(*RADII), rng.uniform(1.6, 5.0), rng.integers(3)
    x, z = (abs(np.arange(-REACH, REACH + 1))[axis] for axis in (np.s_[:, None], np.s_[None, :]))
    out = (x**squareness + z**squareness) ** (1 / squareness)
    floors = rng.permutation([block(name) for name in FLOORS])[:3]
    pattern = floors[(x // rng.integers(1, 4) + z // rng.integers(1, 4)) % 2]
    blocks, level, reach = named.blocks.copy(), PLATFORM_Y - BOTTOM, int(radius)
    blocks[:, level][np.hypot(x, z) <= PLATFORM_RADIUS] = AIR
    blocks[:, level][out <= radius] = np.where(out > radius - rim, floors[2], pattern)[out <= radius]
    spawns = tuple(tuple((0.5 + a * reach * way, 64.0, 0.5 + b * reach * way) for way in (-1, 1)) for a, b in AXES)
    return dataclasses.replace(named, name=f"seed-{seed}", blocks=blocks, spawns=spawns)  # type: ignore[arg-type]
