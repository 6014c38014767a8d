"""The lie of the land, as one height for each column. Every stroke is repeated half a turn round the centre."""

from collections.abc import Callable
from enum import IntEnum
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knockback.maps.canvas import Canvas
from knockback.maps.materials import Grid, Theme

Mask = NDArray[np.bool_]
Field = NDArray[np.floating]

HALF = 68  # the playing area runs from -HALF to HALF - 1
GROUND = 64  # the height of the feet on level ground; a terrain's heights count from here
POND = -1
HIGHEST = 16
PROP_TOP = 4  # no prop has a ledge lower than this
LEAP_LOSSES = 0, 0, 0, 0, 0, 2, 2, 2, 3, 3  # the height that each further column costs a sprinting jump, at the least

X, Z = np.meshgrid(*[np.arange(-HALF, HALF) + 0.5] * 2, indexing="ij")  # the middle of each column
CENTRE = np.hypot(X, Z) < 1
_NEIGHBOURS = [*permutations((np.s_[1:, :], np.s_[:-1, :])), *permutations((np.s_[:, 1:], np.s_[:, :-1]))]


class Finish(IntEnum):
    """What a column is made of. The theme chooses the blocks."""

    TURF, PATH, WALL, TILE, TRIM, LIGHT, ROCK, HEDGE, TIMBER, HAY = range(10)


class Prop(NamedTuple):
    """Something that overhangs. It is built only where nobody can get on top of it."""

    build: Callable[[Canvas, Theme], object]  # on a canvas whose cell (0, 0, 0) stands on the ground
    foot: int  # how far from its middle it touches the ground
    spread: int  # and how far it reaches overhead


class Site(NamedTuple):
    prop: Prop
    x: int
    z: int
    quarters: int


def box(x: float, z: float, half_x: float, half_z: float) -> Mask:
    return np.outer(abs(X[:, 0] - x) < half_x, abs(Z[0] - z) < half_z)


def coarse(grain: int) -> tuple[Field, Field]:
    """X and Z in squares `grain` wide. Curves drawn on these have few corners, so they are cheap to render."""
    return (np.floor(X / grain) + 0.5) * grain, (np.floor(Z / grain) + 0.5) * grain


def distance(x: float, z: float, grain: int = 4, stretch: float = 1.0) -> Field:
    """From a point to each column, by a measure whose circles are `stretch` times longer in x."""
    xs, zs = coarse(grain)
    return np.hypot((xs - x) / stretch, zs - z)


def window(x: int, z: int, reach: int) -> tuple[slice, slice]:
    """The columns within `reach` of one."""
    return np.s_[max(x + HALF - reach, 0) : x + HALF + reach + 1, max(z + HALF - reach, 0) : z + HALF + reach + 1]


class Terrain:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.height: Grid = np.zeros(X.shape, np.int64)
        self.finish: Grid = np.full(X.shape, Finish.TURF)
        self.sites: list[Site] = []  # where props are wished for, in order of priority

    def roll(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high, endpoint=True))

    def spots(self, count: int, margin: int = 6) -> list[list[int]]:
        """Random places in the half of positive x."""
        return self.rng.integers((margin, margin - HALF), HALF - margin, (count, 2)).tolist()

    def paint(self, where: Mask, finish: Finish) -> None:
        self.finish[where | np.flip(where)] = finish

    def level(self, where: Mask, height: int, finish: Finish = Finish.TURF) -> None:
        self.height[where | np.flip(where)] = height
        self.paint(where, finish)

    def heap(self, heights: Field, finish: Finish = Finish.TURF) -> None:
        """Raises the land to these heights, where they are above both it and level ground."""
        whole = np.maximum(heights, np.flip(heights)).clip(0, HIGHEST).astype(np.int64)
        higher = whole > self.height.clip(0)
        self.height[higher], self.finish[higher] = whole[higher], finish

    def steps(self, x: int, z: int, half_x: int, half_z: int, top: int, tread: int, finish: Finish) -> None:
        """A platform with steps down on every side."""
        outside = np.maximum(abs(X - x) - half_x, abs(Z - z) - half_z).clip(0)
        self.heap(top - np.ceil(outside / tread), finish)

    def flood(self, where: Mask) -> None:
        self.level(where & (self.height == 0), POND)

    def wish(self, prop: Prop, x: int, z: int, quarters: int = 0) -> None:
        """Asks for a prop at positive x. It is left out if the finished land has no room for it there."""
        self.sites.append(Site(prop, x, z, quarters))

    def scatter(self, prop: Prop, tries: int) -> None:
        for x, z in self.spots(tries, prop.spread + 1):
            self.wish(prop, x, z, self.roll(0, 3))

    def strew(self, tries: int, finish: Finish) -> None:
        """Low cover on open, level turf: piles that can be climbed, and walls that cannot."""
        for x, z in self.spots(tries):
            plot = window(x, z, 4)
            if np.ptp(self.height[plot]) == 0 and (self.finish[plot] == Finish.TURF).all():
                floor, (half_x, half_z) = max(self.height[plot][0, 0], 0), self.rng.permutation([1, self.roll(1, 3)])
                if self.roll(0, 1):
                    self.level(box(x + 1, z + 1, 2, 2), floor + 1, finish)
                self.level(box(x, z, half_x, half_z), floor + 2, finish)

    def settle(self) -> Mask:
        """Makes the land fit to fight on, and returns the columns that can be walked to from the centre.

        Hollows fill until one can climb out. Tops with no way up grow until nobody can leap onto them either.
        """
        self.height = _filled(self.height)
        walkable = _walkable(self.height, CENTRE)
        self.height = np.where(walkable, self.height, np.maximum(self.height, leap_heights(self.height, walkable) + 1))
        return walkable


def leap_heights(height: Grid, walkable: Mask) -> Grid:
    """For each column, the highest top that a player could land on by jumping from walkable ground."""
    reach = np.where(walkable, height + 1, POND)
    for loss in LEAP_LOSSES:
        for here, there in _NEIGHBOURS:
            reach[here] = np.maximum(reach[here], reach[there] - loss)
    return reach


def _filled(height: Grid) -> Grid:
    """Raises the floors of hollows, a layer at a time, until every column has a way to the centre."""
    # The ways to a place are the ways from it on the same land upside down.
    free, level = _walkable(-height, CENTRE), POND
    while not free.all():
        level += 1
        height = np.where(free, height, np.maximum(height, level))
        free = _walkable(-height, free)
    return height


def _walkable(height: Grid, start: Mask) -> Mask:
    moves = [(here, there, height[there] <= height[here] + 1) for here, there in _NEIGHBOURS]
    reached, before = start.copy(), ~start
    while not np.array_equal(reached, before):
        before = reached.copy()
        for here, there, allowed in moves:
            reached[there] |= reached[here] & allowed
    return reached
