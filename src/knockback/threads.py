"""Two guards against GNU OpenMP, on which PyTorch's threads run."""

import os
import sys


def spin_briefly() -> None:
    """Call before PyTorch is imported. It otherwise spins so long that one busy core slows training twentyfold."""
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")


def survive_forks() -> None:
    """A forked child would wait for ever on its parent's threads, so it gets one, as PyTorch's own workers do."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: sys.modules["torch"].set_num_threads(1))
