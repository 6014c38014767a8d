"""The six-part player model and the first-person hand. Lengths are in texels; x is the player's left and z ahead."""

import math
from typing import NamedTuple

import numpy as np

from knockback.engine.angles import RADIANS_PER_DEGREE, heading, in_frame, sin_cos
from knockback.engine.geometry import Vec, add, clamp, cross, dot, length, load, scale, sub
from knockback.engine.view import SWING_TICKS, Figure, View
from knockback.jit import Array, compiled, compiled_apart, f32
from knockback.render.art import SKIN_TILES, SLIM
from knockback.render.camera import Axes, Camera, focal_length, project, through, turned
from knockback.render.raster import TILE, Paint, Quad, Target, light_of
from knockback.render.scenery import draw_quad
from knockback.render.sides import DOWN, NORMAL, RIGHT, brightness, side_vector

TEXEL = 0.9375 / 16  # blocks
HEAD, BODY, RIGHT_ARM, LEFT_ARM, RIGHT_LEG, LEFT_LEG = range(6)
HAND_SCALE = 0.04  # the hand is drawn tiny and close, so that nothing comes between it and the eye
OVERLAY_FROM = 0.5  # pixels a texel; a smaller head is drawn without its outer layer, and the rest sooner

_VECTOR = [(axis, "f8") for axis in "xyz"]
_PARTS = np.array(
    [
        ((0, 24, 0), (0, 4, 0), (8, 8, 8), (0, 0), (32, 0), 0.5, 0),
        ((0, 24, 0), (0, -6, 0), (8, 12, 4), (16, 16), (16, 32), 0.25, 1),
        ((-5, 22, 0), (-1, -4, 0), (4, 12, 4), (40, 16), (40, 32), 0.25, 1),
        ((5, 22, 0), (1, -4, 0), (4, 12, 4), (32, 48), (48, 48), 0.25, 1),
        ((-1.9, 12, 0), (0, -6, 0), (4, 12, 4), (0, 16), (0, 32), 0.25, 2),
        ((1.9, 12, 0), (0, -6, 0), (4, 12, 4), (16, 48), (0, 48), 0.25, 2),
    ],
    np.dtype(
        [
            ("pivot", _VECTOR),
            ("centre", _VECTOR),  # from the pivot
            ("size", _VECTOR),
            ("base", "i8", 2),  # where each layer lies in a skin
            ("overlay", "i8", 2),
            ("stand_out", "f8"),
            ("sheet", "i8"),  # which of an outfit's sheets it wears
        ],
        align=True,
    ),
)


class Solid(NamedTuple):
    """A box as placed in the world."""

    centre: Vec  # from the eye
    axes: Axes  # one texel each
    size: Vec


class Wrap(NamedTuple):
    """Where a box's six sides lie unfolded in a skin. With a negative `u`, each side is a tile of its own."""

    grid: int
    u: int
    v: int
    hurt: bool


class Stance(NamedTuple):
    feet: Vec  # from the eye
    head_yaw: float
    body_yaw: float
    tilts: tuple[float, ...]  # of each part, in radians
    slim: bool
    hurt: bool


@compiled_apart
def draw_solid(target: Target, camera: Camera, solid: Solid, margin: float, wrap: Wrap) -> None:
    """Draw a box, grown by `margin` texels. No side shrinks below a pixel, so that a distant player always shows."""
    size, (x, y, z) = solid.size, solid.axes
    least = 1.1 * dot(solid.centre, camera.ahead) / (camera.focal * length(x))
    axes = Axes(
        _stretch(x, size.x, margin, least), _stretch(y, size.y, margin, least), _stretch(z, size.z, margin, least)
    )
    width, depth, holes = int(size.x), int(size.z), wrap.u < 0 or margin > 0  # a skin's inner layer has none
    starts = (0, depth + width, depth + width, depth, 2 * depth + width, depth)
    for side in range(target.first_quad, 6, target.quad_step):
        normal = through(axes, side_vector(side, NORMAL))
        centre = add(solid.centre, scale(normal, abs(dot(size, side_vector(side, NORMAL))) / 2))
        if dot(centre, normal) < 0.0:
            right, down = side_vector(side, RIGHT), side_vector(side, DOWN)
            u, v = wrap.u + starts[side], wrap.v + (0 if side >> 1 == 1 else depth)
            texels = u, u + int(abs(dot(size, right))), v, v + int(abs(dot(size, down)))
            # Beyond mip level 2, one side's texels would blend with the next one's.
            paint = Paint(wrap.grid, SKIN_TILES, *texels, light_of(brightness(normal), wrap.hurt), 2)
            if wrap.u < 0:
                paint = Paint(wrap.grid + side, 1, 0, TILE, 0, TILE, paint.light, 4)
            across, along = project(camera, through(axes, right)), project(camera, through(axes, down))
            draw_quad(target, Quad(project(camera, centre), across, along, paint), holes)


@compiled
def _stretch(axis: Vec, size: float, margin: float, least: float) -> Vec:
    return scale(axis, max(size + 2 * margin, least) / size)


@compiled_apart
def pitched(axes: Axes, radians: float) -> Axes:
    """Tipped forwards about their x."""
    y, z = turned(axes.y, axes.z, radians)
    return Axes(axes.x, y, z)


@compiled_apart
def upright(yaw: float, size: float) -> Axes:
    ahead = scale(heading(yaw), size)
    return Axes(Vec(ahead.z, 0.0, -ahead.x), Vec(0.0, size, 0.0), ahead)


@compiled_apart
def sine(radians: float) -> float:
    return sin_cos(f32(radians))[0] * 1.0


@compiled
def swing_progress(ticks_left: int) -> float:
    return 1.0 - (ticks_left + 0.5) / (SWING_TICKS + 0.5) if ticks_left > 0 else 0.0


@compiled
def skin_grid(outfits: Array, skin: int, sheet: int) -> int:
    return outfits[skin % len(outfits), sheet] + 0


@compiled
def stance_of(camera: Camera, figure: Figure, outfits: Array, holds: bool, using: bool) -> Stance:
    # The body turns towards where the player is stepping, and the head stays on its aim.
    sidestep = in_frame(load(figure.motion), heading(figure.yaw)).x
    step, swing = sine(figure.paces * 0.6662 + math.pi / 2) * figure.stride, swing_progress(figure.swing)
    punch = 1.4 * sine((1.0 - (1.0 - swing) ** 4) * math.pi) + 0.5 * sine(swing * math.pi)
    nod = figure.pitch * RADIANS_PER_DEGREE * 1.0
    arm = nod - 1.3 if using else -step / 2 - 0.3 - punch if holds else -step - punch
    tilts = (nod, 0.0, arm, nod - 1.1 if using else step, 1.4 * step, -1.4 * step)
    feet, slim = sub(load(figure.position), camera.eye), skin_grid(outfits, figure.skin, SLIM) != 0
    return Stance(
        feet, figure.yaw * 1.0, figure.yaw - clamp(150.0 * sidestep, -30.0, 30.0), tilts, slim, figure.hurt > 0
    )


@compiled_apart
def limb(stance: Stance, index: int) -> Solid:
    part, torso = _PARTS[index], upright(stance.body_yaw, TEXEL)
    axes = pitched(upright(stance.head_yaw, TEXEL) if index == HEAD else torso, stance.tilts[index])
    centre = add(add(stance.feet, through(torso, load(part.pivot))), through(axes, load(part.centre)))
    return Solid(centre, axes, load(part.size))


@compiled
def _slimmed(arm: Solid, inwards: float) -> Solid:
    return Solid(
        add(arm.centre, scale(arm.axes.x, inwards / 2)), arm.axes, Vec(arm.size.x - 1.0, arm.size.y, arm.size.z)
    )


@compiled_apart
def draw_part(
    target: Target, camera: Camera, stance: Stance, index: int, grid: int, is_skin: bool, margin: float
) -> None:
    """Draw one part from a sheet in the layout of a skin. A skin has an outer layer too."""
    part, solid = _PARTS[index], limb(stance, index)
    if is_skin and stance.slim and index in (RIGHT_ARM, LEFT_ARM):
        solid = _slimmed(solid, -part.centre.x)
    draw_solid(target, camera, solid, margin, Wrap(grid, part.base[0], part.base[1], stance.hurt))
    if is_skin and camera.focal * TEXEL > OVERLAY_FROM * (1 if index == HEAD else 3) * length(solid.centre):
        draw_solid(target, camera, solid, part.stand_out, Wrap(grid, part.overlay[0], part.overlay[1], stance.hurt))


@compiled
def draw_figure(target: Target, camera: Camera, outfits: Array, skin: int, stance: Stance) -> None:
    for index in range(6):
        draw_part(target, camera, stance, index, skin_grid(outfits, skin, _PARTS[index].sheet), True, 0.0)


@compiled
def before_eyes(camera: Camera) -> Axes:
    """The space that the hand is posed in: right, down and ahead, unmoved by the field of view."""
    widening = focal_length(camera.height, 1.0) / camera.focal * HAND_SCALE
    return Axes(scale(camera.right, widening), scale(camera.down, widening), scale(camera.ahead, HAND_SCALE))


@compiled
def draw_hand(target: Target, camera: Camera, outfits: Array, view: View) -> None:
    swing, space, arm = swing_progress(view.swing), before_eyes(camera), _PARTS[RIGHT_ARM]
    thrust, lift = sine(math.sqrt(swing) * math.pi), sine(math.sqrt(swing) * math.tau)
    fist = Vec(0.50 - 0.36 * thrust, 0.36 - 0.14 * lift, 0.98 + 0.2 * thrust)
    to_shoulder = sub(Vec(0.80 - 0.1 * thrust, 0.88, 0.56), fist)
    y = scale(to_shoulder, 1 / 16 / length(to_shoulder))
    x = cross(y, Vec(-0.5, 0.0, -1.0))
    x = scale(x, 1 / 16 / length(x))
    axes = Axes(through(space, x), through(space, y), through(space, scale(cross(x, y), 16.0)))
    solid = Solid(through(space, add(fist, scale(y, 6.0))), axes, load(arm.size))
    solid = _slimmed(solid, 0.0) if skin_grid(outfits, view.skin, SLIM) else solid
    grid = skin_grid(outfits, view.skin, arm.sheet)
    draw_solid(target, camera, solid, 0.0, Wrap(grid, arm.base[0], arm.base[1], False))
