"""The CUDA drivers: a thread a game for the tick, and a thread block a frame for the renderer.

Only these loops are CUDA's own. The rules, the pixel test and the shading are the CPU's functions.
"""

from collections.abc import Callable

from numba import cuda
from numba.cuda.extending import overload

from knockback.engine.duel import Outcome
from knockback.envs.sights import Sights, mesh_edits, world_seen
from knockback.envs.stepping import Results, Stepping, Tables
from knockback.jit import Array, u64
from knockback.render import raster
from knockback.render.camera import camera_of
from knockback.render.frame import backdrop_of, draw_crosshair, draw_view, write_pixel
from knockback.render.mesh import Workshop
from knockback.render.raster import Target
from knockback.render.scene import Scene

ROW_THREADS = 8  # that share one quad


def game_kernels(stepping: Stepping) -> tuple[Callable[..., None], Callable[..., None]]:
    """The kernels that restart the games that are over, and that advance all games. Pass each to `cuda.jit`."""
    start, look, move, serve, observe = stepping

    def restart(tables: Tables, states: Array) -> None:
        index = u64(cuda.grid(1))
        if index < len(tables.duels) and tables.duels[index].outcome != Outcome.PLAYING:
            start(tables, index)
            for seat in range(u64(states.shape[1])):
                observe(tables, states, index, seat)

    def tick(tables: Tables, states: Array, results: Results) -> None:
        index = u64(cuda.grid(1))
        if index < len(tables.duels):
            for seat in range(u64(2)):
                look(tables, index, seat)
            for seat in range(u64(2)):
                move(tables, index, seat)
            serve(tables, results, index)
            for seat in range(u64(states.shape[1])):
                observe(tables, states, index, seat)

    return restart, tick


def remesh(sights: Sights, seats: Array, shop: Workshop, done: Array) -> None:
    """Launched with one thread, before `render`, in games whose blocks change."""
    done[0] = mesh_edits(sights, seats, shop)


def render(sights: Sights, scene: Scene, seats: Array, frames: Array, canvases: Array, rows: int, columns: int) -> None:
    """Each block draws frames one after another on its own row of `canvases`. Its size is a multiple of ROW_THREADS."""
    thread, threads, canvas = cuda.threadIdx.x + 0, cuda.blockDim.x + 0, canvases[cuda.blockIdx.x]
    share = thread // ROW_THREADS, threads // ROW_THREADS, thread % ROW_THREADS, ROW_THREADS
    target = Target(canvas, columns, rows, scene.shop.grids, scene.texels, *share)
    for index in range(cuda.blockIdx.x, len(seats), cuda.gridDim.x):
        game, frame = seats[index] >> 1, frames[index]
        view, look = sights.views[game, seats[index] & 1], scene.looks[sights.maps[game, 0]]
        camera = camera_of(view, columns, rows)
        for pixel in range(thread, len(canvas), threads):
            canvas[pixel] = 0
        cuda.syncthreads()
        draw_view(target, camera, scene, look, view, world_seen(sights, game))
        cuda.syncthreads()
        if thread == 0:
            draw_crosshair(target)
        cuda.syncthreads()
        backdrop = backdrop_of(camera, look)
        for pixel in range(thread, frame.shape[0] * frame.shape[1], threads):
            write_pixel(target, backdrop, frame, pixel % frame.shape[1], pixel // frame.shape[1])
        cuda.syncthreads()


@overload(raster.keep_nearer, target="cuda", strict=False)
def _keep_nearer(canvas: Array, index: int, word: int) -> Callable[[Array, int, int], None]:
    def atomically(canvas: Array, index: int, word: int) -> None:
        cuda.atomic.max(canvas, index, word)

    return atomically
