"""Run as a program: compile a game's CUDA kernels to PTX, with no GPU, and print what came out as JSON."""

import json
import sys
from types import SimpleNamespace

import numba
import numba.cuda.dispatcher
import numpy as np
from numba import cuda

from knockback.envs import cuda as drivers
from knockback.envs.options import Options
from knockback.envs.simulation import Simulation
from knockback.envs.stepping import stepping
from knockback.games.registry import find_game

CAPABILITY = (9, 0)
numba.cuda.dispatcher.get_current_device = lambda: SimpleNamespace(compute_capability=CAPABILITY)

game = find_game(sys.argv[1])
simulation = Simulation(game, 2, Options())
restart, tick = drivers.game_kernels(stepping(game))
tables, states = simulation.tables, simulation.state_records
launches = {"restart": (restart, tables, states), "tick": (tick, tables, states, simulation.blank_results(2))}
if "render" in sys.argv:
    frames, canvases = np.zeros((1, 8, 8, 1), np.uint8), np.zeros((1, 64), np.int64)
    launches["render"] = drivers.render, tables, simulation.stage.scene, np.arange(1), frames, canvases, 8, 8
    launches["remesh"] = drivers.remesh, tables, np.arange(1), simulation.stage.scene.shop, np.zeros(1, bool)
programs = {
    name: cuda.compile_ptx(kernel, tuple(map(numba.typeof, arguments)), cc=CAPABILITY)[0]
    for name, (kernel, *arguments) in launches.items()
}
print(
    json.dumps(
        {
            name: {"entry": ".entry" in ptx, "atomic": "atom." in ptx or "red." in ptx, "lines": ptx.count("\n")}
            for name, ptx in programs.items()
        }
    )
)
