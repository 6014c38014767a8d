"""The six-part player model and the first-person hand. Lengths are in texels; x is the player's left and z ahead."""

import math
from typing import NamedTuple

import numpy as np

from knockback.engine.angles import RADIANS_PER_DEGREE, heading, in_frame, sin_cos
from knockback.engine.geometry import Vec, add, clamp, cross, dot, length, load, scale, sub
from knockback.engine.view import SWING_TICKS, Figure, View
from knockback.jit import Array, compiled, compiled_apart, f32
from knockback.render.camera import Axes, Camera, focal_length, project, through, turned
from knockback.render.raster import Paint, Quad, Target, light_of
from knockback.render.scene import SKIN_TILES
from knockback.render.scenery import draw_loose_quad
from knockback.render.sides import DOWN, NORMAL, RIGHT, brightness, side_vector

TEXEL = 0.9375 / 16  # blocks
HEAD, BODY, RIGHT_ARM, LEFT_ARM, RIGHT_LEG, LEFT_LEG = range(6)
HAND_SCALE = 0.04  # the hand is drawn tiny and close, so that nothing comes between it and the eye
OVERLAY_FROM = 0.5  # pixels a texel; a smaller figure is drawn without its outer layer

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
    """Where a box's six sides lie unfolded in a skin."""

    grid: int
    u: int
    v: int
    hurt: bool


@compiled_apart
def draw_solid(target: Target, camera: Camera, solid: Solid, margin: float, wrap: Wrap) -> None:
    """Draw a box, grown by `margin` texels. No side shrinks below a pixel, so that a distant player always shows."""
    size, (x, y, z) = solid.size, solid.axes
    least = 1.1 * dot(solid.centre, camera.ahead) / (camera.focal * length(x))
    axes = Axes(
        _stretch(x, size.x, margin, least), _stretch(y, size.y, margin, least), _stretch(z, size.z, margin, least)
    )
    width, depth = int(size.x), int(size.z)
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
            across, along = project(camera, through(axes, right)), project(camera, through(axes, down))
            draw_loose_quad(target, Quad(project(camera, centre), across, along, paint))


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
    return int(outfits[skin % len(outfits), sheet])


@compiled
def draw_figure(target: Target, camera: Camera, outfits: Array, figure: Figure) -> None:
    feet = sub(load(figure.position), camera.eye)
    pixels_a_texel = camera.focal * TEXEL / max(length(feet), 0.1)
    # The body turns towards where the player is stepping, and the head stays on its aim.
    sidestep = in_frame(load(figure.motion), heading(figure.yaw)).x
    torso = upright(figure.yaw - clamp(150.0 * sidestep, -30.0, 30.0), TEXEL)
    step, swing = sine(figure.paces * 0.6662 + math.pi / 2) * figure.stride, swing_progress(figure.swing)
    punch = 1.4 * sine((1.0 - (1.0 - swing) ** 4) * math.pi) + 0.5 * sine(swing * math.pi)
    tilts = (figure.pitch * RADIANS_PER_DEGREE * 1.0, 0.0, -step - punch, step, 1.4 * step, -1.4 * step)
    for index in range(6):
        part = _PARTS[index]
        axes = pitched(upright(figure.yaw * 1.0, TEXEL) if index == HEAD else torso, tilts[index])
        centre = add(add(feet, through(torso, load(part.pivot))), through(axes, load(part.centre)))
        solid, grid = Solid(centre, axes, load(part.size)), skin_grid(outfits, figure.skin, part.sheet)
        draw_solid(target, camera, solid, 0.0, Wrap(grid, part.base[0], part.base[1], figure.hurt > 0))
        if index == HEAD and pixels_a_texel > OVERLAY_FROM:
            overlay = Wrap(grid, part.overlay[0], part.overlay[1], figure.hurt > 0)
            draw_solid(target, camera, solid, part.stand_out, overlay)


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
    grid = skin_grid(outfits, view.skin, arm.sheet)
    draw_solid(target, camera, solid, 0.0, Wrap(grid, arm.base[0], arm.base[1], False))
