"""The CPU driver for the frames of missions."""

import numpy as np

from knockback.engine.chance import mix
from knockback.envs.cpu import in_parallel
from knockback.envs.cpu_frames import _develop
from knockback.envs.missions.kernels import Tables, play_of, world_of
from knockback.jit import Array, kernel
from knockback.missions.picture import camera_of, draw_scene, is_outdoors
from knockback.render.frame import backdrop_of
from knockback.render.mesh import Workshop, mesh_world
from knockback.render.raster import Target
from knockback.render.scene import Scene, Stage
from knockback.render.weather import paint_sky, weather_frame


def render(tables: Tables, stage: Stage, rows: Array, frames: Array, supersampling: int, threads: int) -> None:
    stage.refresh(lambda shop: _mesh_edits(tables, rows, shop))
    scene = stage.scene

    def render_part(first: int, end: int) -> None:
        canvas = np.zeros((frames.shape[1] * supersampling, frames.shape[2] * supersampling), np.int64)
        _render(
            tables, scene, rows[first:end], frames[first:end], scene.looks[:1].copy(), canvas.ravel(), *canvas.shape
        )

    in_parallel(render_part, (), len(rows), min(threads, len(rows)))


def _render_loop(
    tables: Tables, scene: Scene, rows: Array, frames: Array, skies: Array, canvas: Array, height: int, width: int
) -> None:
    target = Target(canvas, width, height, scene.shop.grids, scene.texels, 0, 1, 0, 1)
    for index in range(len(rows)):
        play, seat = play_of(tables, rows[index] >> 1), rows[index] & 1
        camera, time = (
            camera_of(play, seat, width, height),
            play.script.time + play.episode.tick * play.script.time_passes,
        )
        for pixel in range(len(canvas)):
            canvas[pixel] = 0
        draw_scene(target, camera, scene, play, seat)
        paint_sky(skies[0], time, play.script.weather)
        _develop(target, backdrop_of(camera, skies[0]), frames[index])
        if is_outdoors(play, seat):
            weather_frame(
                frames[index], time, play.script.weather, mix(play.episode.chance.counter, 2 * play.episode.tick + seat)
            )


@kernel
def _mesh_edits(tables: Tables, rows: Array, shop: Workshop) -> bool:
    for row in rows:
        world = world_of(tables, row >> 1)
        if world.edits.copied > 0 and not mesh_world(world, world.edits.own_sections + 0, shop):
            return False
    return True


_render = kernel(_render_loop, fast_math=True)
