"""The CPU driver: compiled loops over ranges of games, run side by side on plain threads.

Numba's own thread pools are not used: GNU OpenMP does not survive a fork, and the others are not always there.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from knockback.envs.foresight import fetch_ground, fetch_packets, fetch_seat
from knockback.envs.stepping import Results, Tables, stepping
from knockback.games.game import Game
from knockback.jit import Array, kernel, settled, u64

# Each part of a tick runs over this many games before the next: its code then stays in the processor's caches.
# Meanwhile the games of the next block are fetched from memory.
BLOCK = 16


class Kernels(NamedTuple):
    restart: Callable[[Tables, Array, Array], None]
    tick: Callable[[Tables, Array, Results, int, int], None]


def kernels(game: Game) -> Kernels:
    """For one simulation."""
    restart, tick = _kernels(game)
    return Kernels(settled(restart), settled(tick))


@cache
def _kernels(game: Game) -> Kernels:
    start, look, move, serve, observe = stepping(game)

    def restart(tables: Tables, states: Array, games: Array) -> None:
        for position in range(len(games)):
            start(tables, u64(games[position]))
            for seat in range(u64(states.shape[1])):
                observe(tables, states, u64(games[position]), seat)

    def tick(tables: Tables, states: Array, results: Results, first: int, end: int) -> None:
        step, last = u64(BLOCK), u64(end - 1)
        for block in range(first, end, BLOCK):
            low, high = u64(block), u64(min(block + BLOCK, end))
            for row in range(u64(2) * low, u64(2) * high):
                look(tables, row >> u64(1), row & u64(1))
            for row in range(u64(2) * low, u64(2) * high):
                fetch_seat(tables, min((row >> u64(1)) + step, last), row & u64(1))
                move(tables, row >> u64(1), row & u64(1))
            for index in range(low, high):
                fetch_packets(tables, min(index + step, last))
                serve(tables, results, index)
            for index in range(high, min(high + step, u64(end))):
                fetch_ground(tables, index)
            for seat in range(u64(states.shape[1])):
                for index in range(low, high):
                    observe(tables, states, index, seat)

    return Kernels(kernel(restart, game.sources, game.name), kernel(tick, game.sources, game.name))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(loop: Callable[..., None], arguments: tuple[Any, ...], count: int, threads: int) -> None:
    """Call `loop(*arguments, first, end)` over `range(count)`, split evenly between this thread and helpers."""
    if threads <= 1:
        return loop(*arguments, 0, count)
    *shared, last = pairwise(count * part // threads for part in range(threads + 1))
    helpers = [_pool(os.getpid()).submit(loop, *arguments, *span) for span in shared]
    try:
        loop(*arguments, *last)
    finally:
        for helper in helpers:
            helper.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(os.cpu_count(), "knockback")
