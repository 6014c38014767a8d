"""Finding out which map the bot stands on, and where the server has put it: plugins paste arenas anywhere."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knockback.engine.geometry import Vec
from knockback.jit import Array
from knockback.live.client.world import Chunks
from knockback.maps.arena import Arena
from knockback.maps.box import Box, Corner, corner

SAMPLES, SAMPLE_RADIUS = 256, 12  # blocks of a map's surface round each spawn
NEAR_SPAWN = 12  # on a map that is where it was imported from, the bot may be this far from a spawn
MOST_DROP = 8  # on a pasted copy it must be straight above one, as in a cage, by at most this much
REACH = SAMPLE_RADIUS + NEAR_SPAWN
SIDE = 2 * REACH + 1  # of the cube round the bot that is looked at
_STRIDES, _DROPS = np.array([SIDE * SIDE, SIDE, 1]), np.outer(range(MOST_DROP + 1), (0, 1, 0))
LEAST_LIKENESS, LEAST_GIVEN_LIKENESS = 0.95, 0.6  # for a built-in map, and for one that the owner has named


class Placement(NamedTuple):
    arena: int
    offset: Corner  # from the map's coordinates to the server's
    pair: int = 0
    side: int = 0


class _Landmark(NamedTuple):
    placement: Placement
    spawn: Array  # its cell
    places: Array  # from there, in the flattened cube
    states: Array


class Matcher:
    def __init__(self, arenas: Sequence[Arena], given: bool) -> None:
        self._least = LEAST_GIVEN_LIKENESS if given else LEAST_LIKENESS
        self._landmarks = [
            _landmark(arena, Placement(index, (0, 0, 0), pair, side))
            for index, arena in enumerate(arenas)
            for pair in range(len(arena.spawns))
            for side in range(2)
        ]

    def find(self, chunks: Chunks, feet: Vec) -> tuple[Placement | None, float]:
        """The likeliest placement, if any is likely enough, and the share of its sample that the server has."""
        here = np.floor(feet).astype(int)
        near = chunks.blocks_in(Box(corner(here - REACH), (SIDE, SIDE, SIDE)))
        best, found = 0.0, None
        # Of equals, such as two spawns of a map that has not been moved, the nearest is taken.
        for landmark in sorted(self._landmarks, key=lambda landmark: math.dist(feet, landmark.spawn)):
            offsets = here - landmark.spawn - _DROPS
            if math.dist(here, landmark.spawn) <= NEAR_SPAWN:
                offsets = np.vstack([(0, 0, 0), offsets])
            places = ((offsets + landmark.spawn - here + REACH) @ _STRIDES)[:, None] + landmark.places
            likeness = (near.take(places) == landmark.states).mean(axis=1)
            if likeness.max() > best:
                best = float(likeness.max())
                found = landmark.placement._replace(offset=corner(offsets[likeness.argmax()]))
            if best == 1.0:
                break
        return found if best >= self._least else None, best


def _landmark(arena: Arena, placement: Placement) -> _Landmark:
    spawn = np.floor(arena.spawns[placement.pair][placement.side]).astype(int)
    around = Box(corner(spawn - SAMPLE_RADIUS), (2 * SAMPLE_RADIUS + 1,) * 3)
    whole, blocks = Box(arena.origin, corner(arena.blocks.shape)), np.zeros(around.size, np.uint16)
    if shared := whole.overlap(around):
        blocks[shared.within(around)] = arena.blocks[shared.within(whole)]
    cells = np.argwhere((blocks[:, :-1] != 0) & (blocks[:, 1:] == 0))
    cells = np.random.default_rng(0).permutation(cells)[:SAMPLES] if len(cells) else np.full((1, 3), SAMPLE_RADIUS)
    return _Landmark(placement, spawn, (cells - SAMPLE_RADIUS) @ _STRIDES, blocks[tuple(cells.T)])
