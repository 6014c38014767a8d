"""The one way in which we and our peers are timed."""

import time
from collections.abc import Callable


def rate(work: Callable[[], float], seconds: float, prepare: Callable[[], object] = lambda: None) -> float:
    """Units a second, over whole calls of `work`, which returns how many it did.

    A first call warms up, untimed. `prepare` runs before each call, and is not timed either.
    """
    prepare()
    work()
    done = spent = 0.0
    while not done or spent < seconds:
        prepare()
        began = time.perf_counter()
        done += work()
        spent += time.perf_counter() - began
    return done / spent
