"""The CUDA drivers: a thread a game for the tick, and a thread block a frame for the renderer.

Only these loops are CUDA's own. The rules, the pixel test and the shading are the CPU's functions.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba import cuda
from numba.cuda.extending import overload

from knockback.engine.geometry import Vec
from knockback.envs.sights import Sights, world_seen
from knockback.envs.stepping import Results, Stepping, Tables
from knockback.jit import Array, f32, u64
from knockback.render import painting
from knockback.render.camera import Axes, camera_of
from knockback.render.frame import draw_view
from knockback.render.lanes import LANES, bits_of
from knockback.render.mesh import Workshop, mesh_edited, set_up_face, texel_of_side
from knockback.render.raster import LIGHT, Setup, Target, code_of, is_opaque, locate, sample, span_of, texel_at
from knockback.render.scene import Scene
from knockback.render.shading import Picture, backdrop_of, draw_crosshair, lit, sky_at, write_pixel

ROW_THREADS = 8  # that share one quad
Loop = Callable[..., None]


@cache
def game_kernels(stepping: Stepping) -> tuple[Callable[..., None], Callable[..., None]]:
    """The kernels that restart the chosen games, and that advance all games."""
    start, look, move, serve, observe = stepping

    def restart(tables: Tables, states: Array, chosen: Array) -> None:
        index = u64(cuda.grid(1))
        if index < len(tables.duels) and chosen[index]:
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


def remesh(sights: Sights, shop: Any, rooms: Array, crowded: Array) -> None:
    """A thread a game, before `render`, in games whose blocks change.

    The workshop has a bench for each game, and a run of faces and of tiles that begin at the game's row of `rooms`.
    When those are used up, all its sections are meshed afresh, which drops the faces that are out of date.
    """
    game = cuda.grid(1)
    world, bench = world_seen(sights, game), shop.bench[game]
    bundles, grids = shop.bundles[: rooms[game + 1, 0] // LANES], shop.grids[: rooms[game + 1, 1]]
    for _ in range(2):
        if mesh_edited(world, Workshop(shop.meshes, bundles, grids, shop.holed, bench)):
            return
        bench.faces, bench.grids = rooms[game, 0], rooms[game, 1]
        for copy in range(world.edits.copied):
            shop.meshes[world.edits.own_sections + copy].made = False
    crowded[0] = True


def render(sights: Sights, scene: Scene, seats: Array, frames: Array, canvases: Array, rows: int, columns: int) -> None:
    """Each block draws frames one after another on its own row of `canvases`. Its size is a multiple of ROW_THREADS.

    A pixel is one 64-bit word, with nearness above light and texel, so that the depth test is an atomic maximum.
    """
    thread, threads, canvas = cuda.threadIdx.x + 0, cuda.blockDim.x + 0, canvases[cuda.blockIdx.x]
    target = Target(
        canvas, columns, rows, scene.shop.grids, scene.texels, thread // ROW_THREADS, threads // ROW_THREADS
    )
    picture = Picture(canvas, columns, columns, rows, frames.shape[3] == 1)
    for index in range(cuda.blockIdx.x, len(seats), cuda.gridDim.x):
        game, frame = seats[index] >> 1, frames[index]
        view, look = sights.views[game, seats[index] & 1], scene.looks[sights.maps[game, 0]]
        camera = camera_of(view, columns, rows)
        for pixel in range(thread, len(canvas), threads):
            canvas[pixel] = 0
        cuda.syncthreads()
        draw_view(target, camera, scene, look, view, world_seen(sights, game))
        cuda.syncthreads()
        backdrop = backdrop_of(camera, look)
        for pixel in range(thread, len(canvas), threads):
            word, sky = canvas[pixel], sky_at(backdrop, f32(pixel % columns), f32(pixel // columns), picture.grey)
            canvas[pixel] = lit(word, word >> 24, picture.grey) if word else sky
        cuda.syncthreads()
        if thread == 0:
            draw_crosshair(picture)
        cuda.syncthreads()
        for pixel in range(thread, frame.shape[0] * frame.shape[1], threads):
            write_pixel(picture, frame, pixel % frame.shape[1], pixel // frame.shape[1])
        cuda.syncthreads()


def _instead_of(function: Loop) -> Callable[[Loop], Loop]:
    """Have a GPU run the decorated loop where a CPU runs `function`."""

    def decorate(loop: Loop) -> Loop:
        overload(function, target="cuda", strict=False)(lambda *arguments: loop)
        return loop

    return decorate


@_instead_of(painting.draw_setup)
def _draw_setup(target: Target, setup: Setup) -> None:
    for row in range(setup.bounds.top + cuda.threadIdx.x % ROW_THREADS, setup.bounds.bottom, ROW_THREADS):
        first, end = span_of(setup, target.width, f32(row), f32(0.5))
        for column in range(first, end):
            covered, at = sample(setup, f32(column), f32(row), f32(0))
            if covered:
                code = code_of(setup, at)
                texel = texel_at(target, *locate(setup.coat.grid, code))
                if is_opaque(texel):
                    word = bits_of(at.near) << 32 | (code >> LIGHT & 255) << 24 | texel & 0xFFFFFF
                    cuda.atomic.max(target.canvas, row * target.width + column, word)


@_instead_of(painting.draw_bundle)
def _draw_bundle(target: Target, axes: Axes, bundles: Array, index: int, side: int, eye: Vec) -> None:
    for lane in range((target.first_quad - index * LANES) % target.quad_step, LANES, target.quad_step):
        setup, shown = set_up_face(target, axes, eye, texel_of_side(axes, side), bundles[index], lane)
        if shown:
            painting.draw_setup(target, setup)


@_instead_of(painting.finish_bundles)
def _finish_bundles(target: Target, axes: Axes, bundles: Array) -> None:
    """Here none waits."""
