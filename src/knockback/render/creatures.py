"""Drawing mobs, and items on the ground or in a fist. Lengths are in texels; x is a mob's left and z ahead."""

import numpy as np

from knockback.engine.blocks import STATES
from knockback.engine.body import position_of
from knockback.engine.geometry import Vec, add, load, scale, sub
from knockback.engine.loot import LOOT
from knockback.engine.mobs import SPECIES, Mob
from knockback.jit import compiled, compiled_apart
from knockback.render.art import COAT_GRIDS, SKIN_TILES, icon
from knockback.render.camera import Camera, project, through
from knockback.render.coats import CHICKEN_HEAD, COATS, HEAD, HEAD_ROW
from knockback.render.mesh import BLOCK_GRIDS
from knockback.render.model import Solid, Wrap, draw_solid, pitched, sine, upright
from knockback.render.raster import FULL_LIGHT, TILE, Paint, Quad, Target
from knockback.render.scenery import draw_loose_quad

Triple = tuple[float, float, float]
Part = tuple[
    Triple, Triple, Triple, int, int, float
]  # pivot, centre from there, size, grid, row, and how far it swings
LOOT_ICONS = np.array([icon(name) for name in LOOT])


def _box(coat: str, centre: Triple, size: Triple, row: int = 0) -> Part:
    return centre, (0, 0, 0), size, COAT_GRIDS + COATS.index(coat) * SKIN_TILES**2, row, 0.0


def _limbs(coat: str, top: Triple, size: Triple, swing: float) -> list[Part]:
    """A pair that hangs to either side, and swings in turn."""
    (x, y, z), grid = top, _box(coat, top, size)[3]
    return [((side * x, y, z), (0, -size[1] / 2, 0), size, grid, 0, side * swing) for side in (1, -1)]


def _beast(coat: str, skin: str, legs: float, width: float, height: float, length: float) -> list[Part]:
    return [
        _box(coat, (0, legs + height / 2, -1), (width, height, length)),
        _box(skin, (0, legs + height - 2, length / 2 + 1), HEAD, HEAD_ROW),
        *_limbs(skin, (width / 2 - 2, legs, length / 2 - 3), (4, legs, 4), 0.6),
        *_limbs(skin, (width / 2 - 2, legs, 1 - length / 2), (4, legs, 4), -0.6),
    ]


def _upright(skin: str, top: str, legs: str, limb: float) -> list[Part]:
    return [
        _box(skin, (0, 28, 0), HEAD, HEAD_ROW),
        _box(top, (0, 18, 0), (8, 12, 4)),
        *(_box(skin, (side * (4 + limb / 2), 22, 5), (limb, limb, 12)) for side in (1, -1)),
        *_limbs(legs, (2, 12, 0), (limb, 12, limb), 0.6),
    ]


_MODELS = {
    "Chicken": [
        _box("feathers", (0, 8, 0), (8, 6, 8)),
        _box("feathers", (0, 12, 4.5), CHICKEN_HEAD, HEAD_ROW),
        *_limbs("shanks", (1.5, 5, 0), (1, 5, 1), 0.7),
    ],
    "Cow": _beast("cow", "cow", 12, 12, 10, 17),
    "MushroomCow": _beast("mushroom_cow", "mushroom_cow", 12, 12, 10, 17),
    "Pig": _beast("pig", "pig", 6, 10, 8, 15),
    "Sheep": _beast("fleece", "sheep", 11, 11, 10, 17),
    "Skeleton": _upright("bone", "ribs", "bone", 2),
    "Zombie": _upright("rot", "shirt", "trousers", 4),
}
_VECTOR = [(axis, "f8") for axis in "xyz"]
_PARTS = np.array(
    [part for name in SPECIES for part in _MODELS[name]],
    np.dtype(
        [("pivot", _VECTOR), ("centre", _VECTOR), ("size", _VECTOR), ("grid", "i8"), ("row", "i8"), ("swing", "f8")],
        align=True,
    ),
)
_STARTS = np.cumsum([0, *(len(_MODELS[name]) for name in SPECIES)])


@compiled
def draw_mob(target: Target, camera: Camera, mob: Mob) -> None:
    feet, body, stride = (
        sub(position_of(mob.body), camera.eye),
        upright(mob.body.yaw * 1.0, 1 / TILE),
        sine(mob.paces * 1.0),
    )
    for index in range(_STARTS[mob.species], _STARTS[mob.species + 1]):
        part = _PARTS[index]
        axes = pitched(body, part.swing * stride)
        centre = add(add(feet, through(body, load(part.pivot))), through(axes, load(part.centre)))
        draw_solid(
            target, camera, Solid(centre, axes, load(part.size)), 0.0, Wrap(part.grid, 0, part.row, mob.hurt > 0)
        )


@compiled_apart
def draw_item(target: Target, camera: Camera, item: int, centre: Vec, yaw: float, size: float) -> None:
    """A block as a small cube, and anything else as two crossed pictures. `centre` is measured from the eye."""
    axes = upright(yaw, size / TILE)
    if item < STATES:
        cube = Solid(centre, upright(yaw, size / 2 / TILE), Vec(16.0, 16.0, 16.0))
        draw_solid(target, camera, cube, 0.0, Wrap(BLOCK_GRIDS + item * 6, -1, 0, False))
        return
    paint, down = Paint(LOOT_ICONS[item - STATES], 1, 0, TILE, 0, TILE, FULL_LIGHT, 4), scale(axes.y, -1.0)
    for right in (axes.x, axes.z):
        draw_loose_quad(target, Quad(project(camera, centre), project(camera, right), project(camera, down), paint))
