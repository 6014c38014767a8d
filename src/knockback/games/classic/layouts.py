"""The families of Classic Duels maps. Each shapes a terrain, differently for every seed."""

from itertools import product

import numpy as np

from knockback.engine.blocks import block
from knockback.games.classic.terrain import POND, Finish, Prop, Terrain, X, Z, box, coarse, distance
from knockback.maps import scenery
from knockback.maps.canvas import Canvas
from knockback.maps.materials import Theme

BASE = 0, 0, 0


def _lamp(canvas: Canvas, theme: Theme) -> None:
    canvas.pillar(BASE, 0, 4, theme.trim)
    canvas.put((0, 4, 0), theme.light)


def _tree(height: int) -> Prop:
    return Prop(lambda canvas, theme: scenery.native_tree(canvas, BASE, height, theme), 0, 3)


TREE, TALL_TREE, LAMP = _tree(4), _tree(7), Prop(_lamp, 0, 0)
HOUSE = Prop(lambda canvas, theme: scenery.house(canvas, BASE, theme.wall, theme.trim, theme.roof), 3, 4)
TOWER = Prop(lambda canvas, theme: scenery.tower(canvas, BASE, 3, 13, theme.wall, block("coal_block")), 3, 4)
WINDMILL = Prop(lambda canvas, theme: scenery.windmill(canvas, BASE, 14, theme.roof), 2, 7)
PAGODA = Prop(lambda canvas, theme: scenery.pagoda(canvas, BASE, 3, theme.wall, theme.trim, theme.roof), 3, 5)
OBELISK = Prop(lambda canvas, theme: canvas.put(scenery.spire(canvas, BASE, 1, 6, theme.wall), theme.light), 1, 1)


def _trail(land: Terrain) -> None:
    """A winding path through both spawns and the centre."""
    xs, zs = coarse(2)
    land.paint(abs(zs - land.roll(-7, 7) * np.sin(xs * np.pi / 35)) < 2.5, Finish.PATH)


def downs(land: Terrain) -> None:
    """Round hills with a mill on top, woods and ponds."""
    for x, z in (land.roll(14, 26), land.roll(32, 42)), (land.roll(44, 54), -land.roll(32, 46)):
        top = land.roll(5, 7)
        land.heap(np.minimum(top, top + 2.5 - distance(x, z, stretch=land.rng.uniform(0.9, 1.4)) / 4))
        land.wish(WINDMILL if z > 0 else HOUSE, x, z)
    land.heap(3.5 - distance(land.roll(16, 20), -land.roll(12, 16), grain=2) / 3)
    for x, z in land.spots(4, margin=12):
        land.flood(distance(x, z, grain=2, stretch=1.4) < land.roll(5, 8))
    _trail(land)
    land.strew(30, Finish.ROCK)
    land.scatter(TALL_TREE, 16)
    land.scatter(TREE, 24)


def castle(land: Terrain) -> None:
    """A moated courtyard with four gates, towers, and ramparts to shoot from."""
    wide, deep, top = land.roll(19, 23), land.roll(22, 32), land.roll(4, 5)
    land.flood(box(0, 0, wide + 7, deep + 7) & ~box(0, 0, wide + 3, deep + 3))
    land.level(box(0, 0, wide, deep), top + 1, Finish.WALL)
    land.level(box(0, 0, wide, deep) & ((abs(X) // 2 + abs(Z) // 2) % 2 == 0), top + 2, Finish.WALL)
    land.level(box(0, 0, wide - 1, deep - 1), top, Finish.WALL)
    land.level(box(0, 0, wide - 4, deep - 4), 0)
    for side in -1, 1:
        land.heap(box(wide - 5.5, side * deep / 2, 1.5, deep / 2 - 4) * np.minimum(abs(Z) - 5, top), Finish.WALL)
        land.level(box(wide, side * deep, 5, 5), top + 7, Finish.WALL)
        for tier in range(1, 5):
            land.level(box(wide, side * deep, 5 - tier, 5 - tier), top + 6 + 2 * tier, Finish.TILE)
        land.steps(land.roll(46, 54), side * land.roll(40, 52), 5, 5, land.roll(3, 5), 3, Finish.TURF)
        land.wish(LAMP, 7, side * 7)
    land.level(box(0, 0, 46, 3) | box(0, 0, 3, deep + 14), 0, Finish.PATH)
    land.strew(24, Finish.HAY)
    land.scatter(TOWER, 6)
    land.scatter(HOUSE, 6)
    land.scatter(TREE, 30)


def village(land: Terrain) -> None:
    """Streets of cottages, with fields and greens between them, on a valley floor."""
    pitch = land.roll(20, 24)
    land.heap((abs(Z) - 2) / pitch)
    land.paint((np.minimum((abs(X) + 2) % pitch, (abs(Z) + 2) % pitch) < 4) | box(0, 0, 8, 8), Finish.PATH)
    for column, row in product(range(3), range(-3, 3)):
        x, z = column * pitch + pitch // 2, row * pitch + pitch // 2
        match land.roll(0, 7):
            case 0:
                land.steps(x, z, 2, 2, 5, 1, Finish.HAY)
            case 1:
                land.wish(WINDMILL, x, z, land.roll(0, 3))
            case 2:
                land.wish(TALL_TREE, x, z)
            case _:
                land.wish(HOUSE, x + land.roll(-3, 3), z + land.roll(-3, 3), land.roll(0, 3))
        land.wish(LAMP, column * pitch + 3, row * pitch + 3)
    land.strew(40, Finish.HAY)
    land.scatter(TREE, 30)


def canyon(land: Terrain) -> None:
    """Sheer mesas, each with a stair cut to its top, and stacks of rock between them."""
    for x, z in (16, 24), (20, -44), (50, 42), (52, -22):
        x, z, top, radius = x + land.roll(-4, 4), z + land.roll(-4, 4), land.roll(5, 9), land.roll(11, 15)
        reach = distance(x, z, stretch=land.rng.uniform(0.8, 1.2))
        land.heap(np.where((reach < radius + 3) & (x < X), top / 2, 0))
        land.level(reach < radius, top)
        for step in range(top + 1):
            land.level(box(x - radius - 5 + 2 * step, z, 1, 2), step, Finish.PATH)
    for x, z in land.spots(9):
        land.heap(box(x, z, 2, land.roll(2, 3)) * float(land.roll(8, 14)), Finish.ROCK)
    _trail(land)
    land.strew(30, Finish.ROCK)
    land.scatter(TREE, 24)


def garden(land: Terrain) -> None:
    """A loose maze of hedges, with pools, pavilions and terraces in its rooms."""
    pitch = land.roll(16, 19)
    land.paint(box(0, 0, 60, 2) | box(0, 0, 2, 60), Finish.PATH)
    for column, row in product(range(4), range(-4, 4)):
        x, z = column * pitch + pitch // 2, row * pitch + pitch // 2
        for dx, dz in (1, 0), (0, 1):
            if land.roll(0, 9) < 6:  # each hedge stops short of the next post, so that no room is closed
                half_x, half_z = 1 + dx * (pitch - 6) / 2, 1 + dz * (pitch - 6) / 2
                land.level(box(x + dx * (half_x - 1), z + dz * (half_z - 1), half_x, half_z), 3, Finish.HEDGE)
        land.level(box(x, z, 1, 1), 4, Finish.WALL)
        x, z = x + pitch // 2, z + pitch // 2
        match land.roll(0, 5):
            case _ if (column, row) in ((0, -3), (1, 1)):
                land.wish(PAGODA, x, z)
            case 0:
                land.level(box(x, z, 4, 4), 0, Finish.WALL)
                land.flood(box(x, z, 3, 3))
            case 1:
                land.steps(x, z, 2, 2, 3, 1, Finish.WALL)
            case _:
                land.wish(TREE, x + land.roll(-2, 2), z + land.roll(-2, 2))


def temple(land: Terrain) -> None:
    """Stepped pyramids beside an avenue of columns."""
    x, z, tiers = land.roll(4, 16), land.roll(38, 44), land.roll(4, 5)
    for tier in range(tiers):
        land.level(box(x, z, 4 + 3 * (tiers - tier), 4 + 3 * (tiers - tier)), 3 * (tier + 1), Finish.WALL)
    stair = np.ceil(np.maximum(abs(X - x), abs(Z - z))) - 7
    for step in range(3 * tiers + 1):
        land.level((np.minimum(abs(X - x), abs(Z - z)) < 2) & (stair == step), 3 * tiers - step, Finish.TRIM)
    land.level(box(x, z, 2, 2), 3 * tiers + 1, Finish.LIGHT)
    land.steps(land.roll(46, 52), -land.roll(30, 48), 2, 2, land.roll(5, 7), 2, Finish.WALL)
    land.flood(distance(land.roll(46, 54), land.roll(26, 46), grain=2) < 10)
    land.paint(box(0, 0, 62, 3), Finish.PATH)
    for along, side in product(range(12, 62, land.roll(8, 11)), (-1, 1)):
        land.level(box(along, 9 * side, 1, 1), land.roll(3, 9), Finish.WALL)
    land.strew(30, Finish.WALL)
    land.scatter(OBELISK, 6)
    land.scatter(TALL_TREE, 30)


def colosseum(land: Terrain) -> None:
    """An oval floor with a ring of columns, under banks of seats."""
    radius, stretch = land.roll(34, 39), land.rng.uniform(1.15, 1.3)
    reach = distance(0, 0, stretch=stretch)
    land.paint(reach < radius + 4, Finish.PATH)
    land.heap(np.minimum((reach - radius) / 4 + 1, 6), Finish.WALL)
    land.paint((land.height % 2 == 0) & (land.height > 0), Finish.TILE)
    land.paint(land.height == 6, Finish.TURF)
    columns, ring = land.roll(5, 7), land.roll(17, 22)
    for angle in (np.arange(columns) + 0.5) * np.pi / columns:
        x, z = round(ring * stretch * np.cos(angle)), round(ring * np.sin(angle))
        land.level(box(x, z, 2, 2), 1, Finish.WALL)
        land.level(box(x, z, 1, 1), land.roll(4, 11), Finish.TRIM)
        land.wish(OBELISK, round((radius + 23) * stretch * np.sin(angle)), round((radius + 23) * np.cos(angle)))
    land.level(box(land.roll(10, 13), land.roll(-2, 2), 1, 4), 3, Finish.WALL)
    land.steps(0, land.roll(27, 29), 5, 1, 3, 1, Finish.WALL)
    land.scatter(TREE, 70)


def marsh(land: Terrain) -> None:
    """Low islands in shallow water, joined by boardwalks."""
    land.flood(box(0, 0, 64, 64))
    islands = [[0, 0], [35, 0], *land.spots(12, margin=8)]
    for x, z in islands[2:]:
        land.level(box(x / 2, z, x / 2 + 1, 1) | box(0, z / 2, 1, abs(z) / 2), 0, Finish.TIMBER)
    land.level(box(0, 0, 35, 2), 0, Finish.TIMBER)
    for x, z in islands:
        land.level(distance(x, z) < land.roll(10, 14), 0)
    for x, z in islands[2::2]:
        land.heap(np.minimum(3, 4.5 - distance(x, z) / 4))
    for x, z in islands[3::4]:
        land.wish(HOUSE, x, z, land.roll(0, 3))
    land.strew(24, Finish.ROCK)
    land.scatter(TALL_TREE, 24)
    land.scatter(TREE, 24)


def ridges(land: Terrain) -> None:
    """A wooded pass that winds between two mountains."""
    xs, zs = coarse(4)
    across = abs(zs - land.roll(6, 12) * land.rng.choice((-1, 1)) * np.sin(xs * np.pi / 35))
    land.heap(np.minimum((across - 8) / 4.5, 6 + 3 * np.cos(xs / land.roll(9, 14) + land.roll(0, 5))))
    for x in -44, 0, 44:
        peak = land.roll(16, 20) - distance(x + land.roll(-10, 10), land.roll(50, 60))
        land.heap(peak // 4 * 4)
    _trail(land)
    land.strew(50, Finish.ROCK)
    land.scatter(HOUSE, 10)
    land.scatter(TALL_TREE, 30)
    land.scatter(TREE, 30)


def ruins(land: Terrain) -> None:
    """Roofless halls whose walls have crumbled into steps."""
    for column, row in product(range(2), range(4)):
        x, z = 17 + 33 * column + land.roll(-3, 3), 32 * row - 48 + land.roll(-3, 3)
        half_x, half_z = land.roll(6, 11), land.roll(6, 11)
        if not land.roll(0, 4):
            land.steps(x, z, half_x // 2, half_z // 2, 4, 2, Finish.WALL)
            land.wish(OBELISK, x, z)
            continue
        land.level(box(x, z, half_x, half_z), 0, Finish.PATH)
        if not land.roll(0, 2):
            land.level(box(x, z, 3, 3), POND)
        walls = box(x, z, half_x, half_z) & ~box(x, z, half_x - 2, half_z - 2) & (abs(Z - z) > 2)
        corner_x, corner_z = x + half_x * land.rng.choice((-1, 1)), z + half_z * land.rng.choice((-1, 1))
        fallen = np.maximum(abs(X - corner_x), abs(Z - corner_z)) // 4
        land.heap(walls * (land.roll(8, 10) - 2 * fallen), Finish.WALL)
    _trail(land)
    land.strew(30, Finish.WALL)
    land.scatter(TALL_TREE, 50)
