"""The one way in which we and our peers are timed."""

import time
from collections.abc import Callable


def rate(work: Callable[[], float], seconds: float) -> float:
    """Units a second, over whole calls of `work`, which returns how many it did. A first call warms up, untimed."""
    work()
    done, began = 0.0, time.perf_counter()
    while not done or time.perf_counter() - began < seconds:
        done += work()
    return done / (time.perf_counter() - began)
