"""Calling a function twenty times a second."""

import asyncio
import gc
from collections.abc import Callable

from knockback.engine.link import TICKS_PER_SECOND

TICK_SECONDS = 1 / TICKS_PER_SECOND
CATCH_UP = 10  # ticks; after a longer stall the lost time is let go, as in the game


class Clock:
    def __init__(self, tick_seconds: float = TICK_SECONDS) -> None:
        self.tick_seconds = tick_seconds
        self.ticks = self.late = 0  # a late tick ends after the next one was due

    async def run(self, tick: Callable[[], None]) -> None:
        """Until cancelled."""
        gc.freeze()  # a full collection would otherwise walk all that PyTorch and Numba hold, for several ticks
        now = asyncio.get_running_loop().time
        due = now()
        while True:
            await asyncio.sleep(due - now())
            tick()
            due += self.tick_seconds
            behind = (now() - due) / self.tick_seconds
            lost = int(behind) if behind > CATCH_UP else 0
            due += lost * self.tick_seconds
            self.ticks, self.late = self.ticks + 1 + lost, self.late + (behind > 0) + lost
