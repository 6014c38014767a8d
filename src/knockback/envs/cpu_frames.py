"""The CPU driver for frames: each thread draws whole frames, one after another, on its own canvas."""

import numpy as np

from knockback.envs.cpu import in_parallel
from knockback.envs.sights import Sights, mesh_edits, world_seen
from knockback.jit import Array, compiled, kernel, u64
from knockback.render.camera import camera_of
from knockback.render.frame import (
    Backdrop,
    backdrop_of,
    colour_of,
    draw_crosshair,
    draw_view,
    grey_at,
    rounded,
    write_pixel,
)
from knockback.render.mesh import Workshop
from knockback.render.raster import Target
from knockback.render.scene import Scene, Stage


def render(sights: Sights, stage: Stage, seats: Array, frames: Array, supersampling: int, threads: int) -> None:
    """Draw the views of some seats, each numbered as twice its game plus 0 or 1, into `frames`."""

    if sights.atlas.edits["allowed"][0]:
        stage.refresh(lambda shop: _mesh_edits(sights, seats, shop))
    scene, order = stage.scene, sights.maps[seats >> 1, 0].argsort()  # frames of one map find its faces in the cache

    def render_part(first: int, end: int) -> None:
        canvas = np.zeros((frames.shape[1] * supersampling, frames.shape[2] * supersampling), np.int64)
        _render(sights, scene, seats, order[first:end], frames, canvas.ravel(), *canvas.shape)

    in_parallel(render_part, (), len(seats), min(threads, len(seats)))


def _render_loop(
    sights: Sights, scene: Scene, seats: Array, order: Array, frames: Array, canvas: Array, rows: int, columns: int
) -> None:
    target = Target(canvas, columns, rows, scene.shop.grids, scene.texels, 0, 1, 0, 1)
    for position in range(len(order)):
        index = order[position]
        game = seats[index] >> 1
        view, look = sights.views[game, seats[index] & 1], scene.looks[sights.maps[game, 0]]
        camera = camera_of(view, columns, rows)
        for pixel in range(len(canvas)):
            canvas[pixel] = 0
        draw_view(target, camera, scene, look, view, world_seen(sights, game))
        draw_crosshair(target)
        _develop(target, backdrop_of(camera, look), frames[index])


@compiled
def _develop(target: Target, backdrop: Backdrop, frame: Array) -> None:
    """Without supersampling a row is one plain loop, which the compiler turns into vector code."""
    rows, columns, channels = frame.shape
    halves = target.canvas.view(np.uint32)  # only the low half of a word is needed, and eight of those fill a vector
    for row in range(rows):
        words, pixels = halves[2 * row * columns :], frame[row].flat
        if rows < target.height:
            for column in range(columns):
                write_pixel(target, backdrop, frame, column, row)
        elif channels == 1:
            for column in range(columns):
                pixels[column] = grey_at(words[u64(2 * column)], backdrop, column, row)
        else:
            for column in range(columns):
                red, green, blue = rounded(colour_of(words[u64(2 * column)], backdrop, column, row))
                pixels[3 * column], pixels[3 * column + 1], pixels[3 * column + 2] = red, green, blue


@kernel
def _mesh_edits(sights: Sights, seats: Array, shop: Workshop) -> bool:
    return mesh_edits(sights, seats, shop)


_render = kernel(_render_loop, fast_math=True)
