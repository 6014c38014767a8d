import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

EXAMPLES = Path(__file__).parents[1] / "examples"
sys.path.insert(0, str(EXAMPLES))
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test processes already fill the cores
os.environ.setdefault("GOMP_SPINCOUNT", "1000")  # as the commands set it, which here would be too late
os.environ["CUDA_VISIBLE_DEVICES"] = ""  # training would take a GPU; `knockback gpu` checks that

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def has_kit(item):
    return any(game in item.nodeid.lower() for game in ("classic", "bridge", "spleef"))


def turn_of(item):
    """The conformance suite fills the cache of kernels: one process for games with a kit, and the other for Sumo.

    The longest tests come next, and those that would compile a kit's kernels a second time come last.
    """
    return {"test_conformance": 0, "test_other_builds": 1}.get(item.path.stem, 2 + has_kit(item))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A process that is free takes the next group, which is a file's tests with a kit, or those without."""
    items.sort(key=turn_of)
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem + "-kit" * has_kit(item)))
