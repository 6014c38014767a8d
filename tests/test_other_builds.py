"""The same source, compiled for CUDA and with bounds checks. Each build needs a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from knockback.games.registry import BUILT_IN

TESTS = Path(__file__).parent


def output_of(script, *arguments, **variables):
    result = subprocess.run(
        [sys.executable, TESTS / script, *arguments],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr[-3000:]
    return result.stdout


@pytest.mark.xdist_group("ptx")
def test_every_kernel_compiles_to_ptx():
    kernels = [f"{game} {kernel}" for game in BUILT_IN for kernel in ("restart", "tick", "render")]
    assert sorted(output_of("ptx_check.py").splitlines()) == sorted([*kernels, "bridge remesh"])


@pytest.mark.xdist_group("bounds")
def test_wild_play_under_bounds_checks(tmp_path):
    output_of("bounds_check.py", NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(tmp_path))
