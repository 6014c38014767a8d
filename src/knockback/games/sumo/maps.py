"""The five Sumo maps. They share one platform, and differ in its floor, the scenery and the sky."""

from collections.abc import Callable

import numpy as np

from knockback.engine.blocks import AIR, Dye, block
from knockback.maps import scenery
from knockback.maps.arena import Arena, EmblemSpot, Sky
from knockback.maps.canvas import Canvas, Material, mix, strata

PLATFORM_RADIUS = 6.5
PLATFORM_Y = 63
VOID_Y = 60.0
SPAWNS = (((-5.5, 64.0, 0.5), (6.5, 64.0, 0.5)), ((0.5, 64.0, -5.5), (0.5, 64.0, 6.5)))
EMBLEM_SPOTS = (
    EmblemSpot((21, 78, 0), "x"),
    EmblemSpot((-21, 78, 0), "x"),
    EmblemSpot((0, 78, 21), "z"),
    EmblemSpot((0, 78, -21), "z"),
)
REACH, BOTTOM, TOP = 39, 42, 86
SEA_Y = 52

# A quarter of each floor, with the centre at the top left. The digits index a map's floor blocks, and 0 is the rim.
RINGS = "3321110 3221110 2211110 111110. 111100. 11100.. 000...."
DIAMOND = "3212110 2121110 1211110 211130. 111300. 11100.. 000...."
SNOWFLAKE = "3222210 2112110 2131110 221210. 211100. 11100.. 000...."
CHEQUER = "3121210 1212120 2121210 121210. 212100. 12100.. 000...."
MATS = "1131220 1121220 1121220 222220. 111200. 11100.. 000...."


def _clay(dye: Dye) -> int:
    return block("stained_hardened_clay", dye)


def _sea(material: Material) -> Canvas:
    canvas = Canvas.spanning((-REACH, BOTTOM, -REACH), (REACH, TOP, REACH))
    canvas.pillar((0, BOTTOM, 0), REACH, SEA_Y - BOTTOM + 1, material)
    return canvas


def _finish(name: str, canvas: Canvas, plan: str, floor: tuple[int, ...], support: Material, sky: Sky) -> Arena:
    """Adds the platform, which is the same shape on every map."""
    quarter = np.array([[AIR if digit == "." else floor[int(digit)] for digit in row] for row in plan.split()])
    canvas.disc((0, PLATFORM_Y, 0), PLATFORM_RADIUS, 1, lambda x, y, z: quarter[abs(x), abs(z)])
    for radius, base, height in (3, PLATFORM_Y - 2, 2), (2, PLATFORM_Y - 4, 2), (1, SEA_Y, PLATFORM_Y - 4 - SEA_Y):
        canvas.pillar((0, base, 0), radius, height, support)
    return canvas.arena(name, spawns=SPAWNS, void_y=VOID_Y, emblem_spots=EMBLEM_SPOTS, sky=sky)


def meadow() -> Arena:
    """A lake among green hills, with a cottage, a windmill, a keep and a waterfall."""
    canvas, rng = _sea(block("water")), np.random.default_rng(1)
    grass, dirt, water = block("grass"), block("dirt"), block("water")
    rock = mix(*[block("stone")] * 4, block("stone", 5), block("cobblestone"), patch=2)
    masonry = mix(*[block("stonebrick")] * 4, block("stonebrick", 1), block("stonebrick", 2))
    scenery.hills(canvas, rng, count=16, distance=22, tops=(54, 57), rock=dirt, cap=grass)
    scenery.hills(canvas, rng, count=18, distance=30, tops=(59, 62), rock=dirt, cap=grass)
    scenery.hills(canvas, rng, count=20, distance=39, tops=(64, 71), rock=rock, cap=grass)
    east, north, west, south = canvas.sides()
    for side, (height, species) in zip(canvas.sides(), ((5, 0), (4, 2), (6, 0), (5, 2)), strict=True):
        scenery.plateau(side, (15, SEA_Y, 13), (25, 62, 23), dirt, grass)
        scenery.tree(side, (19, 63, 17), height, block("log", species), block("leaves", species))
        scenery.tree(side, (27, 60, -14), 7)
        side.put((16, 63, 14), block("red_flower"))

    scenery.plateau(east, (21, SEA_Y, -6), (32, 63, 7), dirt, grass)
    scenery.house(east, (27, 64, 1), block("planks"), block("log"), block("brick_block"))

    scenery.plateau(north, (22, SEA_Y, -5), (33, 62, 6), dirt, grass)
    north.pillar((28, 63, 0), 2, 12, strata(block("log", 12), *[_clay(Dye.WHITE)] * 3))
    scenery.spire(north, (28, 75, 0), 3, 1, block("planks", 1))
    for dy, dz in (1, 0), (0, 1), (-1, 0), (0, -1):
        for offset, start, material in (0, 0, block("planks", 1)), (1, 2, block("wool")), (2, 2, block("wool")):
            ends = [(24, 72 + dy * along + dz * offset, dz * along - dy * offset) for along in (start, 7)]
            north.box(min(ends), max(ends), material)
    north.put((25, 72, 0), block("log", 12))

    scenery.plateau(west, (25, SEA_Y, -7), (39, 72, 6), rock, grass)
    west.box((25, SEA_Y, -2), (39, 72, 1), water)
    west.box((14, SEA_Y + 1, -3), (24, 64, 2), AIR)
    scenery.tree(west, (30, 73, 4), 3)

    scenery.plateau(south, (22, SEA_Y, -9), (33, 61, 9), rock, grass)
    south.box((26, 62, -6), (28, 68, 6), masonry)
    south.box((26, 62, -1), (26, 65, 1), block("planks", 5))
    for z, height in (-6, 10), (6, 15):
        scenery.tower(south, (27, 62, z), 2, height, masonry, block("coal_block"))

    floor = block("double_stone_slab", 8), grass, block("cobblestone"), block("planks")
    return _finish("meadow", canvas, RINGS, floor, rock, Sky())


def temple() -> Arena:
    """Pyramids, colonnades and palms round an oasis, under banded cliffs."""
    canvas, rng = _sea(block("sand")), np.random.default_rng(2)
    sand, sandstone, smooth = block("sand"), block("sandstone"), block("sandstone", 2)
    orange, blue, gold = _clay(Dye.ORANGE), block("lapis_block"), block("gold_block")
    cliff = strata(*[block("hardened_clay")] * 2, orange, orange, _clay(Dye.WHITE), _clay(Dye.RED), _clay(Dye.YELLOW))
    painted = strata(smooth, smooth, smooth, orange, block("sandstone", 1), orange)
    canvas.disc((0, SEA_Y, 0), 16, 1, block("grass"))
    canvas.disc((0, SEA_Y, 0), 14, 1, block("water"))
    scenery.hills(canvas, rng, count=14, distance=25, tops=(55, 58), rock=sandstone, cap=sand)
    scenery.hills(canvas, rng, count=18, distance=39, tops=(62, 69), rock=cliff, cap=block("sand", 1))
    for side in canvas.sides():
        side.pillar((17, SEA_Y, 17), 2, 11, sandstone)
        side.pillar((17, 63, 17), 1, 13, painted)
        side.pillar((17, 76, 17), 0, 2, gold)
        scenery.plateau(side, (22, SEA_Y, -22), (30, 61, -15), sandstone, sand)
        scenery.palm(side, (25, 62, -18), 9)
        side.pillar((23, 62, -21), 0, 3, block("cactus"))
    for side in canvas.sides()[::2]:
        side.pillar((32, SEA_Y, 0), 12, 9, sandstone)
        for step in range(6):
            side.pillar((32, 61 + 3 * step, 0), 11 - 2 * step, 3, strata(orange, smooth, smooth) if step < 5 else gold)
        side.box((20, 61, -2), (25, 67, 2), painted)
        side.box((20, 61, -1), (20, 65, 1), _clay(Dye.BLACK))
    for side in canvas.sides()[1::2]:
        side.box((22, SEA_Y, -11), (31, 62, 11), painted)
        side.box((29, 63, -10), (30, 70, 10), strata(orange, orange, orange, blue))
        for z in range(-10, 11, 4):
            side.pillar((23, 63, z), 0, 7, smooth)
        for step, material in enumerate((smooth, orange, smooth, smooth)):
            side.box((22, 70 + step, -11 + 3 * step), (31, 70 + step, 11 - 3 * step), material)

    floor = block("red_sandstone", 2), smooth, orange, blue
    return _finish("temple", canvas, DIAMOND, floor, painted, Sky((86, 156, 236), (250, 230, 190)))


def glacier() -> Arena:
    """Ice spikes and snowy peaks round a cold sea."""
    canvas, rng = _sea(block("water")), np.random.default_rng(3)
    snow, ice = block("snow"), mix(*[block("packed_ice")] * 3, block("ice"), patch=2)
    rock = mix(*[block("stone")] * 3, block("stone", 5), patch=2)
    scenery.hills(canvas, rng, count=14, distance=24, tops=(54, 58), rock=ice, cap=snow)
    scenery.hills(canvas, rng, count=18, distance=37, tops=(61, 67), rock=ice, cap=snow, depth=2)
    for side, (summit, spike) in zip(canvas.sides(), ((86, 5), (79, 6), (83, 4), (77, 7)), strict=True):
        for step, radius in enumerate((1, 3, 5, 7, 9)):
            x, z, top = 30 + step % 2, 17 - step % 3, summit - 4 * step
            low = (x - radius, top - 3 if step < 4 else SEA_Y, z - radius)
            scenery.plateau(side, low, (x + radius, top, z + radius), rock, snow, max(1, 4 - step))
        scenery.spire(side, (19, 54, -14), 3, spike, ice)
        scenery.spire(side, (25, 58, -8), 2, 11 - spike, ice)
        scenery.plateau(side, (22, SEA_Y, -4), (33, 62, 7), ice, snow, 2)
        side.pillar((9, SEA_Y, spike - 3), 1, 2, snow)
        scenery.conifer(side, (18, 58, 12), 3)
        side.pillar((18, SEA_Y, 12), 3, 6, snow)
    east, north, west, south = canvas.sides()
    scenery.house(east, (28, 63, 1), block("planks", 1), block("log", 1), snow)
    for side in north, south:
        scenery.conifer(side, (26, 63, 2), 3)
    west.pillar((26, 63, 1), 2, 4, snow)
    west.pillar((26, 67, 1), 1, 4, snow)
    west.put((24, 68, 1), block("wool", Dye.ORANGE))
    for cell in (25, 69, 0), (25, 69, 2), (24, 65, 1), (24, 63, 1):
        west.put(cell, block("coal_block"))
    west.pillar((26, 71, 1), 2, 1, block("coal_block"))
    west.pillar((26, 72, 1), 1, 2, block("coal_block"))

    floor = block("lapis_block"), snow, block("wool", Dye.LIGHT_BLUE), block("sea_lantern")
    return _finish("glacier", canvas, SNOWFLAKE, floor, block("quartz_block"), Sky((140, 168, 204), (222, 232, 242)))


def nether() -> Arena:
    """A dark fortress over a lake of lava."""
    canvas, rng = _sea(block("lava")), np.random.default_rng(4)
    brick, glowstone, lava = block("nether_brick"), block("glowstone"), block("lava")
    rack = mix(*[block("netherrack")] * 14, block("quartz_ore"))
    scenery.hills(canvas, rng, count=12, distance=29, tops=(53, 58), rock=rack, cap=block("soul_sand"))
    scenery.hills(canvas, rng, count=22, distance=39, tops=(66, 80), rock=rack, cap=rack)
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
        side.box((19, 63, -17), (21, 65, 17), strata(brick, brick, brick))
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
    west.pillar((28, 66, 0), 4, 7, block("quartz_block"))
    west.pillar((27, 63, 0), 3, 3, block("quartz_block", 2))
    for z in -3, 2:
        west.box((24, 68, z), (24, 69, z + 1), lava)
    for cell in (24, 66, 0), (24, 64, -2), (24, 64, 0), (24, 64, 2):
        west.put(cell, block("coal_block"))

    floor = glowstone, brick, block("netherrack"), block("redstone_block")
    return _finish("nether", canvas, CHEQUER, floor, brick, Sky((30, 6, 10), (112, 32, 18)))


def dojo() -> Arena:
    """Pagodas, gates and cherry trees round a pond at dusk."""
    canvas, rng = _sea(block("water")), np.random.default_rng(5)
    grass, red, roof = block("grass"), block("wool", Dye.RED), block("prismarine", 2)
    rock = mix(block("stone", 5), block("stone"), block("mossy_cobblestone"), patch=2)
    blossom = mix(*[block("wool", Dye.PINK)] * 5, block("wool", Dye.WHITE))
    scenery.hills(canvas, rng, count=14, distance=27, tops=(55, 59), rock=rock, cap=grass)
    scenery.hills(canvas, rng, count=16, distance=39, tops=(61, 66), rock=rock, cap=grass)
    for side in canvas.sides():
        scenery.plateau(side, (16, SEA_Y, 14), (24, 61, 22), rock, grass)
        scenery.tree(side, (20, 62, 18), 6, block("log2", 1), blossom)
        for z in -9, 9:
            side.pillar((17, SEA_Y, z), 0, 12, block("stonebrick"))
            side.put((17, 64, z), block("glowstone"))
            side.pillar((17, 65, z), 1, 1, roof)
    for side, storeys in zip(canvas.sides()[::2], (4, 3), strict=True):
        side.pillar((29, SEA_Y, 0), 7, 11, block("stonebrick"))
        scenery.pagoda(side, (29, 63, 0), storeys, block("wool"), red, roof)
    for side in canvas.sides()[1::2]:
        side.box((20, SEA_Y, -6), (33, 61, 6), block("stonebrick"))
        for x in 23, 30:
            scenery.gate(side, (x, 62, 0), 4, 9, red, red)
            side.box((x, 68, -5), (x, 68, 5), red)
            side.box((x, 72, -7), (x, 72, 7), block("coal_block"))
        for x, z, height in (27, -12, 14), (24, -15, 11), (29, -16, 16), (26, -19, 13):
            side.pillar((x, 55, z), 0, height + 4, strata(_clay(Dye.GREEN), *[_clay(Dye.LIME)] * 3))

    floor = red, block("planks", 2), block("planks", 5), block("wool")
    return _finish("dojo", canvas, MATS, floor, block("log2", 1), Sky((52, 44, 112), (250, 150, 96)))


MAPS: dict[str, Callable[[], Arena]] = {build.__name__: build for build in (meadow, temple, glacier, nether, dojo)}
