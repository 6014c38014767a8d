"""A whole frame: draw a view onto a canvas, light it, and shrink it to the size asked for."""

from typing import NamedTuple

from knockback.engine.geometry import Vec, add, dot, load, scale, sub
from knockback.engine.view import View
from knockback.engine.world import World
from knockback.jit import Array, compiled, f32, i32, u64
from knockback.render.camera import Camera, single
from knockback.render.equipment import draw_equipment, holds_item, other_holds_item, other_is_using
from knockback.render.model import draw_figure, draw_hand, stance_of
from knockback.render.raster import FULL_LIGHT, Target
from knockback.render.scene import Look, Scene
from knockback.render.scenery import draw_blocks, draw_clouds, draw_emblems

LUMA = Vec(f32(0.299), f32(0.587), f32(0.114))
HURT_TINT = f32(0.45)
CROSSHAIR_FROM = 168  # rows; on a smaller canvas it would hide a distant player


class Backdrop(NamedTuple):
    horizon: Vec
    change: Vec  # from there to the zenith's colour
    height: Vec  # how far up a pixel looks, as a function of (column, row, 1)


@compiled
def draw_view(target: Target, camera: Camera, scene: Scene, look: Look, view: View, world: World) -> None:
    stance = stance_of(camera, view.other, scene.outfits, other_holds_item(view), other_is_using(view))
    if not holds_item(view):
        draw_hand(target, camera, scene.outfits, view)
    draw_equipment(view, target, camera, world, stance)
    draw_figure(target, camera, scene.outfits, view.other.skin, stance)
    draw_blocks(target, camera, scene, world)
    draw_emblems(target, camera, scene, look, view)
    draw_clouds(target, camera, look, world, view)


@compiled
def backdrop_of(camera: Camera, look: Look) -> Backdrop:
    x, y = camera.right.y / camera.focal, camera.down.y / camera.focal
    height = Vec(x, y, camera.ahead.y - x * (camera.width - 1) / 2 - y * (camera.height - 1) / 2)
    horizon = load(look.horizon)
    return Backdrop(single(horizon), single(sub(load(look.zenith), horizon)), single(scale(height, 2.0)))


@compiled
def _skyward(backdrop: Backdrop, column: int, row: int) -> float:
    height = backdrop.height.x * f32(i32(column)) + (backdrop.height.y * f32(row) + backdrop.height.z)
    return min(max(height, f32(0)), f32(1))


@compiled
def _unpacked(word: int) -> tuple[Vec, float, float]:
    """A pixel's texel, the share of it that shows, and the red that a hurt player's has added."""
    light, tint = f32(i32(word >> 24 & FULL_LIGHT)) * f32(1 / FULL_LIGHT), HURT_TINT if i32(word) < 0 else f32(0)
    texel = Vec(f32(i32(word & 255)), f32(i32(word >> 8 & 255)), f32(i32(word >> 16 & 255)))
    return texel, light * (f32(1) - tint), light * tint * f32(255)


@compiled
def colour_of(word: int, backdrop: Backdrop, column: int, row: int) -> Vec:
    """The red, green and blue of a canvas pixel."""
    texel, share, red = _unpacked(word)
    sky = add(backdrop.horizon, scale(backdrop.change, _skyward(backdrop, column, row)))
    return sky if i32(word) == 0 else add(scale(texel, share), Vec(red, f32(0), f32(0)))


@compiled
def grey_at(word: int, backdrop: Backdrop, column: int, row: int) -> int:
    """`grey_of` the pixel's colour, in a third of the arithmetic."""
    texel, share, red = _unpacked(word)
    sky = dot(backdrop.horizon, LUMA) + dot(backdrop.change, LUMA) * _skyward(backdrop, column, row)
    return i32((sky if i32(word) == 0 else dot(texel, LUMA) * share + red * LUMA.x) + f32(0.5))


@compiled
def grey_of(colour: Vec) -> int:
    return i32(dot(colour, LUMA) + f32(0.5))


@compiled
def write_pixel(target: Target, backdrop: Backdrop, frame: Array, column: int, row: int) -> None:
    """Set one pixel of a frame to the mean of the canvas pixels that it covers."""
    samples = target.height // frame.shape[0]
    total = Vec(f32(0), f32(0), f32(0))
    for y in range(row * samples, (row + 1) * samples):
        for x in range(column * samples, (column + 1) * samples):
            total = add(total, colour_of(target.canvas[u64(y * target.width + x)], backdrop, x, y))
    colour = scale(total, f32(1) / f32(samples * samples))
    if frame.shape[2] == 1:
        frame[row, column, 0] = grey_of(colour)
    else:
        frame[row, column, 0], frame[row, column, 1], frame[row, column, 2] = rounded(colour)


@compiled
def rounded(colour: Vec) -> tuple[int, int, int]:
    return i32(colour.x + f32(0.5)), i32(colour.y + f32(0.5)), i32(colour.z + f32(0.5))


@compiled
def draw_crosshair(target: Target) -> None:
    """Mark the centre, light on dark and dark on light. Do this once the scene is complete, from one thread."""
    if target.height >= CROSSHAIR_FROM:
        half = max(target.height // 360, 1)
        for y in range(-7 * half, 7 * half):
            for x in range(-7 * half, 7 * half):
                if -half <= x < half or -half <= y < half:
                    index = (target.height // 2 + y) * target.width + min(
                        max(target.width // 2 + x, 0), target.width - 1
                    )
                    word = target.canvas[index]
                    dark = word != 0 and (word >> 8 & 255) * (word >> 24 & FULL_LIGHT) < 150 * FULL_LIGHT
                    target.canvas[index] = FULL_LIGHT << 24 | (0xF0F0F0 if dark else 0x404040)
