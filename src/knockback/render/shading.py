"""From the texel that a pixel shows to the frame: light, sky, the crosshair and shrinking."""

from typing import NamedTuple

from knockback.engine.geometry import Vec, add, dot, load, scale, sub
from knockback.jit import Array, compiled, f32
from knockback.render.camera import Camera, single
from knockback.render.lanes import real, where, whole
from knockback.render.raster import FULL_LIGHT, HURT_BIT, value_at
from knockback.render.scene import Look

LUMA = Vec(f32(0.299), f32(0.587), f32(0.114))
HURT_TINT = f32(0.45)
CROSSHAIR_FROM = 168  # rows; on a smaller canvas it would hide a distant player


class Backdrop(NamedTuple):
    horizon: Vec
    change: Vec  # from there to the zenith's colour
    height: Vec  # how far up a pixel looks, as a function of (column, row, 1)


class Picture(NamedTuple):
    words: Array  # a pixel each, whose bytes are red, green and blue
    stride: int
    width: int
    height: int
    grey: bool  # if so, only the lowest byte counts


@compiled
def backdrop_of(camera: Camera, look: Look) -> Backdrop:
    x, y = camera.right.y / camera.focal, camera.down.y / camera.focal
    height = Vec(x, y, camera.ahead.y - x * (camera.width - 1) / 2 - y * (camera.height - 1) / 2)
    horizon = load(look.horizon)
    return Backdrop(single(horizon), single(sub(load(look.zenith), horizon)), single(scale(height, 2.0)))


@compiled
def sky_at(backdrop: Backdrop, column: float, row: float, grey: bool) -> int:
    height = min(max(value_at(backdrop.height, column, row), f32(0)), f32(1))
    if grey:
        return _rounded(dot(backdrop.horizon, LUMA) + dot(backdrop.change, LUMA) * height)
    return _packed(add(backdrop.horizon, scale(backdrop.change, height)))


@compiled
def lit(texel: int, light: int, grey: bool) -> int:
    colour = Vec(real(texel & 255), real(texel >> 8 & 255), real(texel >> 16 & 255))
    brightness = real(light & FULL_LIGHT) * f32(1 / FULL_LIGHT)
    tint = where(light & HURT_BIT != 0, brightness * HURT_TINT, f32(0))
    share, red = brightness - tint, tint * f32(255)
    if grey:
        return _rounded(dot(colour, LUMA) * share + red * LUMA.x)
    return _packed(Vec(colour.x * share + red, colour.y * share, colour.z * share))


@compiled
def _rounded(level: float) -> int:
    return whole(level + f32(0.5))


@compiled
def _packed(colour: Vec) -> int:
    return _rounded(colour.x) | _rounded(colour.y) << 8 | _rounded(colour.z) << 16


@compiled
def draw_crosshair(picture: Picture) -> None:
    """Mark the centre, light on dark and dark on light."""
    if picture.height >= CROSSHAIR_FROM:
        half = max(picture.height // 360, 1)
        for y in range(-7 * half, 7 * half):
            for x in range(-7 * half, 7 * half):
                column = picture.width // 2 + x
                if (-half <= x < half or -half <= y < half) and 0 <= column < picture.width:
                    index = (picture.height // 2 + y) * picture.stride + column
                    dark = picture.words[index] >> (0 if picture.grey else 8) & 255 < 150
                    picture.words[index] = 0xF0F0F0 if dark else 0x404040


@compiled
def write_pixel(picture: Picture, frame: Array, column: int, row: int) -> None:
    """Set one pixel of a frame to the mean of the picture's pixels that it covers."""
    samples = picture.height // frame.shape[0]
    for channel in range(frame.shape[2]):
        total = 0
        for y in range(row * samples, (row + 1) * samples):
            for x in range(column * samples, (column + 1) * samples):
                total += picture.words[y * picture.stride + x] >> 8 * channel & 255
        frame[row, column, channel] = _rounded(f32(total) / f32(samples * samples))
