"""Run as a program: compile the CUDA kernels to PTX, with no GPU, and print their names."""

import re
from types import SimpleNamespace

import numba
import numba.cuda.dispatcher
import numpy as np
from numba import cuda

from knockback.envs import cuda as drivers
from knockback.envs.cuda_linking import compiling
from knockback.envs.options import Options
from knockback.envs.simulation import Simulation
from knockback.envs.stepping import stepping
from knockback.games.registry import BUILT_IN, find_game

CAPABILITY = (9, 0)
numba.cuda.dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=CAPABILITY)

launches = {}
for name in BUILT_IN:
    simulation = Simulation(find_game(name), 2, Options(maps=[next(iter(find_game(name).maps))]))
    restart, tick = drivers.game_kernels(stepping(simulation.game))
    launches[f"{name} restart"] = restart, simulation.tables, simulation.state_records
    launches[f"{name} tick"] = tick, simulation.tables, simulation.state_records, simulation.blank_results(2)

# The last game has a kit, so its frames run all the code that the others' do.
sights, scene, seats = simulation.sights, simulation.stage.scene, np.arange(1)
frames, canvases = np.zeros((1, 8, 8, 1), np.uint8), np.zeros((1, 64), np.int64)
launches["render"] = drivers.render, sights, scene, seats, frames, canvases, 8, 8
launches["remesh"] = drivers.remesh, sights, seats, scene.shop, np.zeros(1, bool)

for name, (kernel, *arguments) in launches.items():
    with compiling():
        ptx, _ = cuda.compile_ptx(kernel, tuple(map(numba.typeof, arguments)), cc=CAPABILITY)
    assert ".entry" in ptx
    assert name != "render" or re.search(r"(atom|red)\.\S*max", ptx), "the depth test must be atomic"
    print(name)
