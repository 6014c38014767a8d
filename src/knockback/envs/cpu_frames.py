"""The CPU driver for frames: each thread draws whole frames, one after another, on its own canvas."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numba import types
from numba.extending import intrinsic

from knockback.envs.cpu import in_parallel
from knockback.envs.sights import Sights, world_seen
from knockback.jit import Array, kernel, settled
from knockback.render.camera import camera_of
from knockback.render.canvas import Canvas, canvas_for, target_on
from knockback.render.developing import develop
from knockback.render.frame import draw_view
from knockback.render.mesh import Workshop, mesh_edited
from knockback.render.scene import Scene, Stage
from knockback.render.shading import backdrop_of

# Each simulation settles the types of its own calls.
_drivers: WeakKeyDictionary[Stage, tuple[Callable[..., Any], ...]] = WeakKeyDictionary()


def render(sights: Sights, stage: Stage, seats: Array, frames: Array, supersampling: int, threads: int) -> None:
    """Draw the views of some seats, each numbered as twice its game plus 0 or 1, into `frames`."""
    mesh, draw = _drivers.get(stage) or _drivers.setdefault(stage, (settled(_mesh_edits), settled(_render)))
    if sights.atlas.edits["allowed"][0]:
        stage.refresh(lambda shop: mesh(sights, seats, shop))
    # Frames of one map find its faces in the cache.
    order = sights.maps[seats >> 1, 0].argsort() if len(seats) > 1 else np.zeros(1, np.intp)
    scene, taken = stage.scene, np.zeros(min(threads, len(seats)), np.int64)

    def render_share(share: int, _: int) -> None:
        canvas = canvas_for(frames.shape[2] * supersampling, frames.shape[1] * supersampling)
        draw(sights, scene, seats, order, taken, share, frames, canvas)

    in_parallel(render_share, (), len(taken), len(taken))


def _render_loop(
    sights: Sights, scene: Scene, seats: Array, order: Array, taken: Array, own: int, frames: Array, canvas: Canvas
) -> None:
    """Frames differ in cost, so a thread that has drawn its own share of them helps with the others."""
    target, shares = target_on(canvas, scene), len(taken)
    for turn in range(shares):
        share = (own + turn) % shares
        first, end = len(order) * share // shares, len(order) * (share + 1) // shares
        for _ in range(first, end):
            position = first + _take_one(taken, share)
            if position >= end:
                break
            index = order[position]
            game = seats[index] >> 1
            view, look = sights.views[game, seats[index] & 1], scene.looks[sights.maps[game, 0]]
            camera = camera_of(view, canvas.width, canvas.height)
            draw_view(target, camera, scene, look, view, world_seen(sights, game))
            develop(target, backdrop_of(camera, look), frames[index], True)


@intrinsic
def _take_one(typing: Any, counts: Any, index: Any) -> Any:
    """Add 1 to a count that threads share, and return what it was."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count = builder.gep(context.make_array(counts)(context, builder, values[0]).data, [values[1]])
        return builder.atomic_rmw("add", count, context.get_constant(counts.dtype, 1), "monotonic")

    return counts.dtype(counts, types.intp), emit


@kernel
def _mesh_edits(sights: Sights, seats: Array, shop: Workshop) -> bool:
    for seat in seats:  # noqa: SIM110 (Numba has no generators)
        if not mesh_edited(world_seen(sights, seat >> 1), shop):
            return False
    return True


_render = kernel(_render_loop, fast_math=True)
