"""The same source, compiled for CUDA and with bounds checks. Each build needs a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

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


@pytest.mark.xdist_group("plain")
@pytest.mark.parametrize("arguments", [["sumo"], ["classic"], ["bridge", "render"]], ids=" ".join)
def test_kernels_compile_to_ptx(arguments):
    programs = json.loads(output_of("ptx_check.py", *arguments))
    assert all(program["entry"] and program["lines"] > 500 for program in programs.values())
    assert "render" not in arguments or programs["render"]["atomic"]


@pytest.mark.xdist_group("kits")
def test_wild_play_under_bounds_checks(tmp_path):
    output_of("bounds_check.py", NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(tmp_path))
