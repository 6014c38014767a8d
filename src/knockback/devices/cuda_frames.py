"""Frames on a GPU. The CPU meshes the maps once, and the GPU then meshes what each game changes."""

import numpy as np
import torch
from torch import Tensor

from knockback.devices.launching import Kernel, array_of
from knockback.devices.mirror import Mirror
from knockback.devices.trees import leaves, mapped
from knockback.envs import cuda as drivers
from knockback.envs.simulation import Simulation
from knockback.errors import UserError
from knockback.jit import dtype_of
from knockback.maps.atlas import with_room
from knockback.render.lanes import LANES
from knockback.render.mesh import Bench

THREADS = 128  # that draw one frame
MOST_BLOCKS, MOST_PIXELS = 1024, 2**24  # that are drawn on at once
ROOM = 2**15, 2**16  # faces and tiles, for the edited sections of each game


class CudaStage:
    def __init__(self, simulation: Simulation, mirror: Mirror) -> None:
        """`mirror` holds the simulation's tables."""
        scene, (sections, faces, tiles) = simulation.stage.scene, simulation.stage.shared
        self._editing = simulation.num_games if simulation.tables.atlas.edits["allowed"][0] else 0
        rooms = np.array([faces, tiles], np.int64) + np.outer(np.arange(self._editing + 1), ROOM)
        if rooms.max() >= 2**31:
            raise UserError(f"A GPU draws at most {(2**31 - tiles) // max(ROOM):,} games whose blocks change.")
        benches = with_room(np.zeros(0, dtype_of(Bench)), max(self._editing, 1))
        shop = scene.shop._replace(
            bundles=with_room(scene.shop.bundles[: faces // LANES], self._editing * ROOM[0] // LANES),
            grids=with_room(scene.shop.grids[:tiles], self._editing * ROOM[1]),
            bench=benches,  # type: ignore[arg-type]
        )
        scene = scene._replace(shop=shop)
        used = {id(shop.meshes): sections, id(shop.bundles): faces // LANES, id(shop.grids): tiles, id(benches): 0}
        for array in (*leaves(scene), rooms):
            mirror.add(array, used.get(id(array)))
        for name, starts in zip(("faces", "grids"), mirror.tensor(rooms)[: len(benches)].T, strict=True):
            mirror.tensor(benches[name]).copy_(starts)
        self._sights, self._scene, self._rooms = mapped(mirror.argument, (simulation.sights, scene, rooms))
        self._crowded = torch.zeros(1, dtype=torch.bool, device=mirror.device)
        self._remesh, self._render = Kernel(drivers.remesh), Kernel(drivers.render, fast_math=True)

    def frames(self, rows: Tensor, shape: tuple[int, int, int], supersampling: int) -> Tensor:
        frames = rows.new_empty((len(rows), *shape), dtype=torch.uint8)
        if not len(rows):
            return frames
        if self._editing:  # a block for each game, so that no game's meshing waits on another's in the same warp
            shop = self._scene.shop
            self._remesh.launch(self._editing, 1, self._sights, shop, self._rooms, array_of(self._crowded))
        height, width = shape[0] * supersampling, shape[1] * supersampling
        blocks = min(len(rows), MOST_BLOCKS, max(MOST_PIXELS // (height * width), 1))
        arrays = map(array_of, (rows.contiguous(), frames, rows.new_empty((blocks, height * width))))
        self._render.launch(blocks, THREADS, self._sights, self._scene, *arrays, height, width)
        return frames

    def check(self) -> None:
        if self._editing and self._crowded.item():
            raise UserError(
                f"The sections that one game has changed hold over {ROOM[0]:,} faces or {ROOM[1]:,} block sides, "
                "which is more than a GPU has room to draw. Use the CPU, or observe the state."
            )
