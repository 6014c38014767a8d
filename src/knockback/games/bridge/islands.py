"""The parts from which an island of The Bridge is put together.

Each is drawn for the red team, at positive x. What lies at z >= 0 is then mirrored to make the rest of the map.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from knockback.engine.blocks import AIR, Dye, block
from knockback.maps import scenery
from knockback.maps.canvas import Canvas, Shape
from knockback.maps.materials import Theme, Wood, strata, wool

Part = Callable[[Canvas, Theme], object]  # builds on a canvas whose cell (0, 0, 0) stands on the ground

TEAM = wool(Dye.RED)  # turns blue on the other island
BASE = 0, 0, 0

# How far the land reaches to each side, from the front of the island to its back.
OUTLINES = {
    "round": (4, 7, 9, 10, 11, 12, 12, 12, 12, 11, 10, 9, 7, 4),
    "long": (3, 5, 6, 6, 6, 6, 6, 6, 5, 4),
    "square": (10,),
    "diamond": (2, 4, 6, 8, 10, 12, 13, 11, 9, 7, 5, 3),
    "cross": (4, 4, 4, 13, 13, 5, 5),
    "hammer": (3, 3, 4, 6, 12, 12, 12, 10),
    "anvil": (12, 12, 9, 6, 6, 6, 6, 5),
    "hourglass": (7, 9, 7, 3, 4, 8, 11, 11, 9, 5),
    "wedge": (2, 4, 6, 8, 10, 12, 13),
    "hull": (2, 3, 4, 5, 6, 7, 7, 7, 7, 7, 7, 7, 6, 6),
}


class Approach(NamedTuple):
    """The way from the front of the island, at x = 0, to the rim of the pit."""

    length: int  # at the least
    rise: int  # of the rim over the bridge
    spawn: tuple[int, int]  # x, and the height over the ground there
    build: Part = lambda canvas, theme: None


def _arch(canvas: Canvas, theme: Theme) -> None:
    canvas.box((0, -3, 0), (2, -1, 5), theme.wall)
    canvas.box((0, 0, 4), (1, 7, 5), theme.wall)
    canvas.box((0, 6, 3), (1, 6, 3), theme.trim)
    canvas.box((0, 7, 0), (1, 7, 6), theme.trim)
    canvas.box((0, 8, 0), (1, 8, 3), TEAM)
    canvas.box((0, 8, 5), (1, 8, 5), theme.light)


def _gatehouse(canvas: Canvas, theme: Theme) -> None:
    canvas.box((2, -4, 0), (6, -2, 6), theme.wall)
    canvas.box((2, -1, 4), (6, 6, 6), theme.wall)
    canvas.box((2, 4, 0), (6, 4, 3), theme.trim)
    canvas.box((3, 4, 0), (5, 4, 1), TEAM)
    canvas.box((2, 1, 5), (2, 5, 5), TEAM)
    canvas.put(scenery.spire(canvas, (4, 7, 5), 2, 1, theme.roof), theme.light)


def _screen(canvas: Canvas, theme: Theme) -> None:
    canvas.box((4, -3, 0), (9, -2, 5), theme.rock)
    canvas.box((4, -1, 0), (9, -1, 5), theme.path)
    canvas.box((6, 0, 0), (7, 3, 2), theme.wall)
    canvas.box((6, 1, 0), (7, 4, 1), TEAM)
    canvas.box((6, 4, 2), (7, 4, 2), theme.light)


def _fork(canvas: Canvas, theme: Theme) -> None:
    canvas.box((3, -3, 0), (11, -2, 5), theme.wall)
    canvas.box((3, -1, 0), (11, -1, 5), theme.path)
    canvas.box((5, -1, 0), (9, -1, 2), theme.trim)
    canvas.box((6, -20, 0), (8, -1, 1), AIR)


APPROACHES = {
    "lawn": Approach(3, 0, (2, 0)),
    "drop": Approach(4, 0, (3, 4)),
    "arch": Approach(6, 0, (4, 0), _arch),
    "gatehouse": Approach(8, 0, (4, 5), _gatehouse),
    "stairs": Approach(11, 4, (2, 0)),
    "hollow": Approach(8, -2, (2, 3), _arch),
    "screen": Approach(10, 0, (2, 0), _screen),
    "fork": Approach(11, 0, (2, 0), _fork),
}


def _flag(canvas: Canvas, theme: Theme, foot: int = 0, height: int = 8) -> None:
    canvas.pillar((0, foot, 0), 0, height, theme.trim)
    canvas.put((0, foot + height, 0), theme.light)
    canvas.box((1, foot + height - 3, 0), (4, foot + height - 1, 0), TEAM)


def _keep(canvas: Canvas, theme: Theme) -> None:
    scenery.tower(canvas, BASE, 3, 12, theme.wall, TEAM)
    _flag(canvas, theme, foot=14, height=6)


def _lighthouse(canvas: Canvas, theme: Theme) -> None:
    canvas.disc(BASE, 2.5, 15, strata(*[TEAM] * 3, *[block("quartz_block")] * 3))
    canvas.disc((0, 15, 0), 3.7, 1, theme.trim)
    canvas.pillar((0, 16, 0), 1, 2, theme.light)
    scenery.spire(canvas, (0, 18, 0), 2, 1, TEAM)


def _great_tree(canvas: Canvas, theme: Theme) -> None:
    canvas.disc(BASE, 2, 2, theme.wood.log)
    canvas.pillar(BASE, 1, 10, theme.wood.log)
    for y, radius, height in (9, 5.5, 1), (10, 7.5, 3), (13, 5.5, 2), (15, 3, 1):
        canvas.disc((0, y, 0), radius, height, theme.foliage)
    canvas.box((-5, 5, 3), (-5, 9, 3), TEAM)


def _mast(canvas: Canvas, theme: Theme) -> None:
    canvas.box((1, 0, 0), (4, 3, 4), theme.wall)
    canvas.box((1, 1, 2), (4, 2, 2), theme.light)
    canvas.box((0, 4, 0), (5, 4, 5), theme.roof)
    mast, stripes = canvas.about((-2, 0, 0)), np.array([TEAM, wool(Dye.WHITE)])
    _flag(mast, theme, height=22)
    for foot, height, reach in (6, 6, 6), (14, 3, 4):
        mast.box((-2, foot, 0), (-2, foot + height - 1, reach), lambda x, y, z: stripes[z // 2 % 2])
        mast.box((-1, foot + height, 0), (-1, foot + height, reach + 1), Wood.SPRUCE.planks)


def _portal(canvas: Canvas, theme: Theme) -> None:
    for radius, material in (7.5, theme.trim), (5.5, theme.light), (4.5, TEAM):
        canvas.box((0, 0, 0), (1, 14, 7), material, _upright_disc(7, radius))


def _upright_disc(middle: int, radius: float) -> Shape:
    return lambda x, y, z: (y - middle) ** 2 + z**2 <= radius**2


def _pyramid(canvas: Canvas, theme: Theme) -> None:
    canvas.put(scenery.spire(canvas, BASE, 4, 3, strata(theme.trim, TEAM, theme.roof)), theme.light)


def _portico(canvas: Canvas, theme: Theme) -> None:
    for x in -3, 3:
        for z in 2, 5:
            canvas.pillar((x, -2, z), 0, 9, theme.trim)
    canvas.box((3, 0, 0), (3, 6, 1), TEAM)
    for step, material in enumerate((theme.wall, TEAM, theme.wall, theme.roof)):
        canvas.box((-4, 7 + step, 0), (4, 7 + step, 6 - 2 * step), material)


# What stands behind the pit. At head height none reaches past x = -4.
LANDMARKS: dict[str, Part] = {
    "keep": _keep,
    "lighthouse": _lighthouse,
    "great tree": _great_tree,
    "mast": _mast,
    "portal": _portal,
    "pyramid": _pyramid,
    "portico": _portico,
    "pagoda": lambda canvas, theme: scenery.pagoda(canvas, BASE, 4, theme.wall, TEAM, theme.roof),
    "cottage": lambda canvas, theme: scenery.house(canvas, BASE, theme.wall, theme.trim, TEAM),
    "windmill": lambda canvas, theme: scenery.windmill(canvas, BASE, 14, TEAM),
}

# What stands on each side of the pit.
FLANKS: dict[str, Part] = {
    "trees": lambda canvas, theme: scenery.native_tree(canvas, BASE, 5, theme),
    "flags": _flag,
    "turrets": lambda canvas, theme: scenery.tower(canvas, BASE, 1, 7, theme.wall, TEAM),
    "obelisks": lambda canvas, theme: canvas.put(scenery.spire(canvas, BASE, 1, 4, theme.trim), theme.light),
}
