"""Things to build on a canvas. They are made of a few large boxes, as the renderer pays for every flat face."""

import math

import numpy as np

from knockback.engine.blocks import AIR, Dye, block
from knockback.maps.canvas import Canvas, Cell
from knockback.maps.materials import Material, Theme, Wood, clay, strata, wool


def plateau(canvas: Canvas, low: Cell, high: Cell, rock: Material, cap: Material, depth: int = 1) -> None:
    """A box of rock whose top `depth` layers are turf, snow or the like."""
    canvas.box(low, high, rock)
    canvas.box((low[0], high[1] - depth + 1, low[2]), high, cap)


def hills(
    canvas: Canvas,
    rng: np.random.Generator,
    *,
    count: int,
    distance: float,
    tops: tuple[int, int],
    rock: Material,
    cap: Material,
    depth: int = 1,
) -> None:
    """A ring of plateaus round x = z = 0, wide enough to overlap, with their tops between the two heights."""
    angles = (np.arange(count) + rng.uniform(-0.2, 0.2, count)) * math.tau / count
    heights = rng.integers(*tops, count, endpoint=True)
    half_width = math.ceil(math.pi * distance / count)
    # The lowest come first, so that no cap is left as a stripe in the side of a taller hill.
    for top, angle in sorted(zip(heights.tolist(), angles.tolist(), strict=True)):
        x, z = round(distance * math.cos(angle)), round(distance * math.sin(angle))
        dx, dz = (half_width + rng.integers(2, size=2)).tolist()
        plateau(canvas, (x - dx, canvas.origin[1], z - dz), (x + dx, top, z + dz), rock, cap, depth)


def spire(canvas: Canvas, base: Cell, radius: int, rise: int, material: Material) -> Cell:
    """A stepped pyramid that narrows by one every `rise` layers. Returns the cell above its tip."""
    x, y, z = base
    for step in range(radius + 1):
        canvas.pillar((x, y + step * rise, z), radius - step, rise, material)
    return x, y + (radius + 1) * rise, z


def island(canvas: Canvas, top: Cell, radius: int, rock: Material, cap: Material) -> None:
    """A floating island that tapers beneath `top`, the middle of its surface."""
    x, y, z = top
    for step, reach in enumerate(range(radius - 1, -1, -2), start=1):
        canvas.pillar((x, y - 2 * step, z), reach, 2, rock)
    canvas.pillar(top, radius, 1, cap)


def tree(canvas: Canvas, base: Cell, height: int, wood: Wood = Wood.OAK, blossom: Material | None = None) -> None:
    """A broad tree with `height` blocks of bare trunk. Taller trees have wider crowns."""
    x, y, z = base
    radius, crown, leaves = 2 + height // 5, y + height, blossom or wood.leaves
    canvas.pillar(base, 0, height, wood.log)
    canvas.pillar((x, crown, z), radius, 2, leaves)
    for dx, dz in (radius - 1, radius - 2), (radius - 2, radius - 1):
        canvas.box((x - dx, crown + 2, z - dz), (x + dx, crown + 1 + radius, z + dz), leaves)


def conifer(canvas: Canvas, base: Cell, radius: int) -> None:
    x, y, z = base
    canvas.pillar(base, 0, 2, Wood.SPRUCE.log)
    canvas.put(spire(canvas, (x, y + 2, z), radius, 2, Wood.SPRUCE.leaves), block("snow"))


def palm(canvas: Canvas, base: Cell, height: int) -> None:
    x, y, z = base
    top, fronds = y + height, Wood.JUNGLE.leaves
    canvas.pillar(base, 0, height, Wood.JUNGLE.log)
    for dx, dz in (1, 0), (0, 1):
        canvas.box((x - 2 * dx, top, z - 2 * dz), (x + 2 * dx, top, z + 2 * dz), fronds)
        for reach in -3, 3:
            canvas.put((x + reach * dx, top - 1, z + reach * dz), fronds)


def mushroom(canvas: Canvas, base: Cell, height: int, cap: Material) -> None:
    x, y, z = base
    canvas.pillar(base, 0, height, block("quartz_block"))
    for dx, dz in (3, 2), (2, 3):
        canvas.box((x - dx, y + height, z - dz), (x + dx, y + height + 1, z + dz), cap)
    canvas.pillar((x, y + height + 2, z), 1, 1, cap)


def native_tree(canvas: Canvas, base: Cell, height: int, theme: Theme) -> None:
    """The theme's own kind of tree, with at least `height` blocks of head room."""
    x, y, z = base
    canvas.pillar(base, 0, height, theme.wood.log)
    match theme.tree:
        case "broad":
            tree(canvas, base, height, theme.wood, theme.foliage)
        case "conifer":
            conifer(canvas, (x, y + height - 2, z), 2 + height % 2)
        case "palm":
            palm(canvas, base, height + 2)
        case "mushroom":
            mushroom(canvas, base, height, theme.foliage)


def tower(canvas: Canvas, base: Cell, radius: int, height: int, wall: Material, window: int) -> None:
    """A square keep with a window in each side and an overhanging, battlemented top."""
    x, y, z = base
    top = y + height
    canvas.pillar(base, radius, height, wall)
    canvas.box((x - radius, top - 4, z), (x + radius, top - 2, z), window)
    canvas.box((x, top - 4, z - radius), (x, top - 2, z + radius), window)
    canvas.pillar((x, top, z), radius + 1, 2, wall)
    for dx in -radius - 1, 0, radius + 1:
        for dz in -radius - 1, 0, radius + 1:
            canvas.put((x + dx, top + 2, z + dz), wall if dx or dz else AIR)


def house(canvas: Canvas, base: Cell, wall: Material, post: int, roof: Material) -> None:
    """A cottage, seven wide, with its door and gable towards -x."""
    x, y, z = base
    canvas.pillar(base, 3, 4, wall)
    for step in range(5):
        canvas.box((x - 4, y + 3 + step, z - 4 + step), (x + 4, y + 3 + step, z + 4 - step), roof)
        canvas.box((x - 4, y + 3 + step, z - 3 + step), (x - 4, y + 3 + step, z + 3 - step), AIR)
        canvas.box((x - 3, y + 3 + step, z - 3 + step), (x + 3, y + 3 + step, z + 3 - step), wall)
    for dx in -3, 3:
        for dz in -3, 3:
            canvas.pillar((x + dx, y, z + dz), 0, 4, post)
    canvas.pillar((x - 3, y, z), 0, 2, Wood.DARK_OAK.planks)
    canvas.put((x - 3, y + 4, z), block("glowstone"))


def windmill(canvas: Canvas, base: Cell, height: int, wall: int | None = None) -> None:
    """A mill with its sails towards -x."""
    x, y, z = base
    hub, timber, cloth = y + height - 2, Wood.SPRUCE.planks, wool(Dye.WHITE)
    canvas.pillar(base, 2, height, strata(timber, *[wall or clay(Dye.RED)] * 3))
    spire(canvas, (x, y + height, z), 3, 1, timber)
    canvas.put((x - 3, hub, z), timber)
    for dy, dz in (1, 0), (0, 1), (-1, 0), (0, -1):
        for across, start, material in (0, 0, timber), (1, 2, cloth), (2, 2, cloth):
            ends = [(x - 4, hub + dy * along + dz * across, z + dz * along - dy * across) for along in (start, 7)]
            canvas.box(min(ends), max(ends), material)


def snowman(canvas: Canvas, base: Cell) -> None:
    """A giant in a top hat, facing -x."""
    x, y, z = base
    snow, coal = block("snow"), block("coal_block")
    for rise, radius, height, material in (0, 2, 4, snow), (4, 1, 4, snow), (8, 2, 1, coal), (9, 1, 2, coal):
        canvas.pillar((x, y + rise, z), radius, height, material)
    for dx, dy, dz in (-1, 6, -1), (-1, 6, 1), (-2, 2, 0), (-2, 0, 0):
        canvas.put((x + dx, y + dy, z + dz), coal)
    canvas.put((x - 2, y + 5, z), wool(Dye.ORANGE))


def skull(canvas: Canvas, base: Cell) -> None:
    """A giant skull with burning eyes, facing -x."""
    x, y, z = base
    canvas.pillar((x - 1, y, z), 3, 3, block("quartz_block"))
    canvas.pillar((x, y + 3, z), 4, 7, block("quartz_block"))
    for dz in -3, 2:
        canvas.box((x - 4, y + 5, z + dz), (x - 4, y + 6, z + dz + 1), block("lava"))
    for dy, dz in (3, 0), (1, -2), (1, 0), (1, 2):
        canvas.put((x - 4, y + dy, z + dz), block("coal_block"))


def pagoda(canvas: Canvas, base: Cell, storeys: int, wall: Material, post: int, roof: Material) -> None:
    x, y, z = base
    for storey in range(storeys):
        radius, floor = storeys - storey, y + 4 * storey
        canvas.pillar((x, floor, z), radius, 3, post)
        for dx, dz in (radius, radius - 1), (radius - 1, radius):
            canvas.box((x - dx, floor, z - dz), (x + dx, floor + 2, z + dz), wall)
        for dx, dz in (radius, 0), (0, radius):
            canvas.box((x - dx, floor + 1, z - dz), (x + dx, floor + 1, z + dz), block("glowstone"))
        canvas.pillar((x, floor + 3, z), radius + 2, 1, roof)
        for dx in -radius - 2, radius + 2:
            for dz in -radius - 2, radius + 2:
                canvas.put((x + dx, floor + 4, z + dz), roof)
    canvas.pillar((x, y + 4 * storeys, z), 1, 1, roof)
    canvas.pillar((x, y + 4 * storeys + 1, z), 0, 3, block("gold_block"))


def gate(canvas: Canvas, base: Cell, half_width: int, height: int, post: Material, lintel: Material) -> None:
    """Two posts and an overhanging lintel, to be walked through along x."""
    x, y, z = base
    for dz in -half_width, half_width:
        canvas.pillar((x, y, z + dz), 0, height, post)
    canvas.box((x, y + height, z - half_width - 2), (x, y + height, z + half_width + 2), lintel)
