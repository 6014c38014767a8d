"""How a CPU turns its canvas into a frame."""

from knockback.jit import Array, compiled, compiled_apart, f32, u64
from knockback.render.canvas import SLOTS, Patch, aim, look_up, pixels_of
from knockback.render.lanes import LANES, eight_from, lowest_bit, mask_of, store_halves, where
from knockback.render.painting import paint_queued
from knockback.render.raster import LIGHT, Target
from knockback.render.shading import Backdrop, Picture, draw_crosshair, lit, sky_at, write_pixel


@compiled_apart
def develop(target: Target, backdrop: Backdrop, frame: Array, crosshair: bool) -> None:
    """Finish a frame of [row, column, 1 or 3 channels], and blank the canvas, which may be n times as large."""
    rows, columns, channels = frame.shape
    picture = Picture(target.canvas.picture, target.width + 3 & ~3, target.width, target.height, channels == 1)
    paint_queued(target)
    for first in range(0, len(target.canvas.patches), SLOTS):
        _shade(target, backdrop, picture, first, min(first + SLOTS, len(target.canvas.patches)))
    if crosshair:
        draw_crosshair(picture)
    for row in range(rows):
        words, pixels = picture.words[row * picture.stride :], frame[row].flat
        if rows < target.height:
            for column in range(columns):
                write_pixel(picture, frame, column, row)
        elif picture.grey:
            for column in range(columns):
                pixels[column] = words[column]
        else:
            for column in range(columns):
                word = words[column]
                pixels[3 * column], pixels[3 * column + 1], pixels[3 * column + 2] = word, word >> 8, word >> 16


@compiled
def _shade(target: Target, backdrop: Backdrop, picture: Picture, first: int, end: int) -> None:
    """Bring up to SLOTS patches into the picture, and blank them."""
    patches, desk, every, drawn, count = target.canvas.patches, target.canvas.desks[0], eight_from(0), 0, 0
    for index in range(end - first):
        drawn |= (mask_of(patches[u64(first + index)].near[every] > f32(0)) != 0) << index
    empty = ~drawn & (2 << end - first - 1) - 1
    while empty:
        patch, empty = patches[u64(first + lowest_bit(empty))], empty & empty - 1
        _put(picture, patch, sky_at(backdrop, *pixels_of(patch), picture.grey))
    while drawn:
        number, drawn = first + lowest_bit(drawn), drawn & drawn - 1
        patch = patches[u64(number)]
        aim(desk, count, u64(number), patch.near[every] > f32(0), patch.grid[every], patch.code[every])
        count += 1
    look_up(target, count)
    for index in range(count):
        patch = patches[u64(desk.probed[index])]
        words = lit(desk.texels[eight_from(index * LANES)], patch.code[every] >> LIGHT, picture.grey)
        sky = sky_at(backdrop, *pixels_of(patch), picture.grey)
        _put(picture, patch, where(patch.near[every] > f32(0), words, sky))
        patch.near[every] = f32(0)


@compiled
def _put(picture: Picture, patch: Patch, words: int) -> None:
    store_halves(picture.words, patch.start, patch.start + picture.stride, words)
