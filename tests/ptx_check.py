"""Run as a program: launch every CUDA kernel through numba-cuda itself, with only the driver left out.

Each is compiled to PTX, and must be handed as many arguments as that declares. Their names are printed.
"""

import re
import sys
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import MagicMock

import torch
from numba.cuda import codegen, dispatcher
from numba.cuda.cudadrv import devices

from knockback.devices.cuda_games import CudaGames
from knockback.envs.options import Options
from knockback.envs.simulation import Simulation
from knockback.games.registry import BUILT_IN, find_game

context = MagicMock()
context.device.compute_capability = (9, 0)
devices._runtime = SimpleNamespace(get_or_create_context=lambda _: context, ensure_context=nullcontext)
codegen.CUDACodeLibrary.get_cufunc = lambda library: MagicMock(kernel=library)
torch.cuda.current_stream = lambda: SimpleNamespace(cuda_stream=0)


def launch(stream, config, library, *arguments):
    ptx = library.get_asm_str()
    name, declared = re.search(r"\.entry \w+?(restart|tick|remesh|render)_\w+\((.*?)\)", ptx, re.DOTALL).groups()
    assert declared.count(".param") == len(arguments) and None not in arguments
    assert 8 * len(arguments) <= 4096, "the most that every GPU takes"
    assert sum(map(int, re.findall(r"^\.const .*?\[(\d+)\]", ptx, re.MULTILINE))) <= 2**16, "a GPU's constant memory"
    assert not library._linking_files, "or it could not be cached"
    assert name != "render" or re.search(r"(atom|red)\.\S*max", ptx), "the depth test must be atomic"
    print(game.name, name)


dispatcher.launch = launch
for game in map(find_game, sys.argv[1:] or BUILT_IN):
    games = CudaGames(Simulation(game, 2, Options(maps=[next(iter(game.maps))])), torch.device("cpu"))
    games.restart()
    games.tick()
    games.observe("pixels", torch.arange(4), {})
