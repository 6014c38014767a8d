"""The peer for frames: ViZDoom's `my_way_home` in grey at its smallest size, a process a core, with no frame skip."""

import multiprocessing
import os
import random
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from pathlib import Path

from knockback.bench.timing import rate

TICKS = 2000


def doom_speed(processes: int, seconds: float) -> float:
    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
        return sum(pool.map(_one_process, range(processes), [seconds] * processes))


def _one_process(index: int, seconds: float) -> float:
    import vizdoom

    if hasattr(os, "sched_setaffinity"):  # its engine is a second process, and runs fastest on the same core
        os.sched_setaffinity(0, [sorted(os.sched_getaffinity(0))[index]])
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):  # it leaves files where it runs
        doom = vizdoom.DoomGame()
        doom.load_config(str(Path(vizdoom.scenarios_path) / "my_way_home.cfg"))
        doom.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
        doom.set_screen_format(vizdoom.ScreenFormat.GRAY8)
        doom.set_window_visible(False)
        doom.init()
        buttons, rng = doom.get_available_buttons_size(), random.Random(index)
        actions = [[rng.random() < 0.5 for _ in range(buttons)] for _ in range(TICKS)]

        def play() -> int:
            for action in actions:
                if doom.is_episode_finished():
                    doom.new_episode()
                _ = doom.get_state().screen_buffer
                doom.make_action(action, 1)
            return TICKS

        try:
            return rate(play, seconds)
        finally:
            doom.close()
