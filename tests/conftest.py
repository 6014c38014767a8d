import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

EXAMPLES = Path(__file__).parents[1] / "examples"
sys.path.insert(0, str(EXAMPLES))
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test processes already fill the cores

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Compiling is most of the suite's time, so tests that need the same kernels share a process."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            games = [game for game in ("classic", "bridge", "spleef") if game in item.nodeid.lower()]
            item.add_marker(pytest.mark.xdist_group("kits" if games else "plain"))
