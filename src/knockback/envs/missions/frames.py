"""The CPU driver for the frames of missions."""

import numpy as np

from knockback.engine.chance import mix
from knockback.envs.cpu import in_parallel
from knockback.envs.missions.kernels import Tables, play_of, world_of
from knockback.jit import Array, compiled, kernel, settled
from knockback.missions.picture import camera_of, draw_scene, is_outdoors
from knockback.render.canvas import Canvas, canvas_for, target_on
from knockback.render.developing import develop
from knockback.render.mesh import Workshop, mesh_edited
from knockback.render.painting import paint_queued
from knockback.render.raster import Target
from knockback.render.scene import Scene, Stage
from knockback.render.shading import backdrop_of
from knockback.render.weather import paint_sky, weather_frame

DEPTH_UNITS = 16  # a block


def render(
    tables: Tables, stage: Stage, rows: Array, shape: tuple[int, ...], supersampling: int, threads: int
) -> Array:
    """`shape` is rows, columns and channels: grey or colour, and perhaps one more for depth."""
    stage.refresh(lambda shop: _mesh_edits(tables, rows, shop))
    scene, (height, width, channels), deep = stage.scene, shape, shape[2] % 2 == 0
    frames = np.empty((len(rows), height, width, channels - deep), np.uint8)
    depths = np.empty((len(rows), height * deep, width, 1), np.uint8)

    def render_part(first: int, end: int) -> None:
        canvas, skies = canvas_for(width * supersampling, height * supersampling), scene.looks[:1].copy()
        _render(tables, scene, rows[first:end], frames[first:end], depths[first:end], skies, canvas)

    in_parallel(render_part, (), len(rows), min(threads, len(rows) // 4))
    return np.concatenate([frames, depths], 3) if deep else frames


def _render_loop(
    tables: Tables, scene: Scene, rows: Array, frames: Array, depths: Array, skies: Array, canvas: Canvas
) -> None:
    for index in range(len(rows)):
        play, seat = play_of(tables, rows[index] >> 1), rows[index] & 1
        target, camera = target_on(canvas, scene), camera_of(play, seat, canvas.width, canvas.height)
        time, weather = play.script.time + play.episode.tick * play.script.time_passes, play.script.weather
        draw_scene(target, camera, scene, play, seat)
        if depths.shape[1] > 0:
            _read_depths(target, depths[index])
        paint_sky(skies[0], time, weather)
        develop(target, backdrop_of(camera, skies[0]), frames[index], False)
        if is_outdoors(play, seat):
            weather_frame(frames[index], time, weather, mix(play.episode.chance.counter, 2 * play.episode.tick + seat))


@compiled
def _read_depths(target: Target, depths: Array) -> None:
    paint_queued(target)
    samples = target.height // len(depths)
    for row in range(depths.shape[0]):
        for column in range(depths.shape[1]):
            y, x = row * samples, column * samples
            near = target.canvas.patches[(y >> 1) * (target.width + 3 >> 2) + (x >> 2)].near[(y & 1) * 4 + (x & 3)]
            depths[row, column, 0] = int(DEPTH_UNITS / max(near, DEPTH_UNITS / 255) + 0.5)


def _mesh_loop(tables: Tables, rows: Array, shop: Workshop) -> bool:
    for row in rows:  # noqa: SIM110 (Numba has no generators)
        if not mesh_edited(world_of(tables, row >> 1), shop):
            return False
    return True


_render, _mesh_edits = settled(kernel(_render_loop, fast_math=True)), settled(kernel(_mesh_loop))
