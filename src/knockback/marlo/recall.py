"""What a policy reads from its memory: the cells around it, and the remembered routes to things of note."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from knockback.jit import Array, Record, compiled, compiled_apart, dtype_of, f32, i16, kernel, u8
from knockback.marlo.memory import LIKELY, RESTING, SURE, Memory, follow, is_blocked, marks_at, remember
from knockback.marlo.routes import (
    CELLS,
    CLOSED,
    DEAD_END,
    FAR,
    MIDDLE,
    OPEN,
    REACH,
    STEPS,
    WIDTH,
    Routes,
    better,
    cell_at,
    find_routes,
    place_of,
    route_to,
    route_to_face,
)
from knockback.marlo.sight import SEEN
from knockback.missions.commands import COMPASS
from knockback.missions.mission import QUOTA
from knockback.missions.state import AGENT, ANIMAL, ITEM, MONSTER, PIT, PLANES, WAY_OUT

PLANE_NAMES = (*PLANES, "seen", "seen_high", "resting")
FAINT = 40  # a mark below this is of no note
UNSEEN = -1  # in place of a plane
NONE = 2**40


class Way(Record):
    """A route."""

    length: f32
    near: f32
    arrived: f32
    firsts: Annotated[list[f32], 3]


class Side(Record):
    open: f32
    exit: f32
    agent: f32
    way: Way


class Thing(Record):
    sureness: f32
    resting: f32
    ahead: f32
    right: f32
    open_sides: Annotated[list[f32], 3]  # one, two, or more
    way: Way  # to pick it up, to stand on it or to face it
    sides: Annotated[list[Side], 4]


class Summary(Record):
    way: Annotated[list[f32], 4]
    last: Annotated[list[f32], 5]
    turns: f32
    just_begun: f32
    fetched: Annotated[list[f32], 3]
    start_ahead: f32
    start_right: f32
    unseen: Annotated[list[f32], 4]  # how much of what it could walk to, in each quarter of the compass


class Desk(Record):
    routes: Routes
    known: Annotated[list[u8], CELLS]
    marked: Annotated[list[i16], CELLS]  # the cells with anything of note
    count: i16


THING, SUMMARY = dtype_of(Thing), dtype_of(Summary)


class Recollection:
    """The memories of some rows. `things` names a plane for each thing of note; a repeat is the next nearest."""

    def __init__(self, rows: int, radius: int, planes: Sequence[str], things: Sequence[str]) -> None:
        self.memories, self._desks = np.zeros(rows, dtype_of(Memory)), np.zeros(1, dtype_of(Desk))
        self._planes = np.array([PLANE_NAMES.index(name) for name in planes], np.int64)
        self._kinds = np.array([UNSEEN if name == "unseen" else PLANE_NAMES.index(name) for name in things], np.int64)
        cells = (np.float32, (2 * radius + 1, 2 * radius + 1, len(planes)))
        self._layout = np.dtype([("summary", SUMMARY), ("things", THING, (len(things),)), ("cells", *cells)])
        self.size = self._layout.itemsize // 4

    def forget(self, rows: Array) -> None:
        self.memories[rows] = np.zeros(1, self.memories.dtype)

    def update(self, rows: Array, percepts: Array, cells: Array, changed: Array) -> Array:
        """Take in a turn's percepts, and give what is now known as [row, feature]."""
        features = np.zeros((len(rows) + 1, self.size), np.float32)  # one spare, so that no field is ever contiguous
        parts = (features.view(self._layout)[:, 0][name] for name in ("summary", "things", "cells"))
        _update(self.memories, rows, percepts, cells, changed, self._planes, self._kinds, self._desks, *parts)
        return features[:-1]


@kernel
def _update(
    memories: Array,
    rows: Array,
    percepts: Array,
    cells: Array,
    changed: Array,
    planes: Array,
    kinds: Array,
    desks: Array,
    summaries: Array,
    things: Array,
    windows: Array,
) -> None:
    radius = windows.shape[1] // 2
    for index in range(len(rows)):
        memory = memories[rows[index]]
        follow(memory, changed[index])
        remember(memory, percepts[index], cells)
        for row in range(2 * radius + 1):
            for column in range(2 * radius + 1):
                marks = marks_at(memory, radius - row, column - radius)
                for plane in range(len(planes)):
                    windows[index, row, column, plane] = marks.of[planes[plane]] * f32(1 / SURE)
        _summarise(memory, summaries[index])
        if len(kinds) > 0:
            _find_routes(memory, desks[0])
            _note_things(memory, desks[0], kinds, things[index], summaries[index])


@compiled
def _summarise(memory: Memory, summary: Summary) -> None:
    summary.way[memory.way] = summary.fetched[min(memory.fetched, 2)] = 1.0
    for bit in range(5):
        summary.last[bit] = memory.last >> bit & 1
    summary.turns, summary.just_begun = min(memory.turns / QUOTA, 1.0), max(1.25 - memory.turns / 4, 0.0)
    forwards, sideways = COMPASS[memory.way], COMPASS[memory.way + 1 & 3]
    summary.start_ahead = -(memory.x * forwards[0] + memory.z * forwards[1]) / 4
    summary.start_right = -(memory.x * sideways[0] + memory.z * sideways[1]) / 4


@compiled
def _find_routes(memory: Memory, desk: Desk) -> None:
    """What has not been seen is taken to be open."""
    desk.count = 0
    for ahead in range(-REACH, REACH + 1):
        for right in range(-REACH, REACH + 1):
            marks, cell = marks_at(memory, ahead, right), cell_at(ahead, right)
            closed, leaves = is_blocked(marks) | (marks.of[PIT] >= LIKELY), marks.of[WAY_OUT] >= LIKELY
            desk.routes.ground[cell] = CLOSED if closed else DEAD_END if leaves else OPEN
            desk.known[cell], desk.marked[desk.count] = marks.of[SEEN] >= LIKELY, cell
            desk.count += (
                max(marks.of[ITEM], marks.of[WAY_OUT], marks.of[ANIMAL], marks.of[MONSTER], marks.of[AGENT]) >= FAINT
            )
    find_routes(desk.routes, 4 * MIDDLE)


@compiled
def _note_things(memory: Memory, desk: Desk, kinds: Array, things: Array, summary: Summary) -> None:
    """The nearest come first, though a faded mark counts as further off."""
    rank = NONE
    for index in range(len(kinds)):
        kind, after, rank = kinds[index], rank if index > 0 and kinds[index] == kinds[index - 1] else -1, NONE
        if kind == UNSEEN:
            rank = _nearest_unseen(desk, summary)
        for position in range(desk.count * (kind != UNSEEN)):
            cell = desk.marked[position] + 0
            mark = marks_at(memory, *place_of(cell)).of[kind]
            if mark >= (FAINT if kind in (ANIMAL, MONSTER, AGENT) else LIKELY):
                order = (_route(desk.routes, kind, cell)[0] + (SURE - mark) // 16) * CELLS + cell
                rank = order if after < order < rank else rank
        if rank != NONE:
            _describe(memory, desk.routes, kind, rank % CELLS, things[index])


@compiled
def _nearest_unseen(desk: Desk, summary: Summary) -> int:
    """Of the cells that border on known ones which can be reached."""
    rank, routes = NONE, desk.routes
    for cell in range(CELLS):
        if desk.known[cell] and routes.ground[cell] == OPEN and routes.lengths[4 * cell] < FAR:
            for way in range(4):
                beyond = cell + STEPS[way]
                if routes.ground[beyond] == OPEN and not desk.known[beyond]:
                    rank = min(rank, routes.lengths[4 * cell + way] * CELLS + beyond)
                    summary.unseen[_quarter(*place_of(beyond))] += 0.1
    return rank


@compiled
def _quarter(ahead: int, right: int) -> int:
    return (0 if ahead > 0 else 2) if abs(ahead) >= abs(right) else (1 if right > 0 else 3)


@compiled_apart
def _route(routes: Routes, kind: int, cell: int) -> tuple[int, int]:
    if kind == ITEM:
        route = FAR, 0
        for row in range(-WIDTH, WIDTH + 1, WIDTH):
            for column in range(-1, 2):
                if routes.ground[cell + row + column] == OPEN:
                    route = better(route, route_to(routes, cell + row + column))
        return route
    if kind == WAY_OUT:
        return route_to(routes, cell)
    return route_to_face(routes, cell)


@compiled
def _describe(memory: Memory, routes: Routes, kind: int, cell: int, thing: Thing) -> None:
    (ahead, right), count = place_of(cell), 0
    marks = marks_at(memory, ahead, right)
    thing.sureness, thing.resting = 1.0 if kind == UNSEEN else marks.of[kind] / SURE, marks.of[RESTING] / SURE
    thing.ahead, thing.right = ahead / 4, right / 4
    _write_way(thing.way, _route(routes, kind, cell))
    for way in range(4):
        side, beside = thing.sides[way], marks_at(memory, ahead + COMPASS[way][1], right - COMPASS[way][0])
        side.open, side.exit, side.agent = not is_blocked(beside), beside.of[WAY_OUT] / SURE, beside.of[AGENT] / SURE
        _write_way(side.way, route_to(routes, cell + STEPS[way]))
        count += not is_blocked(beside)
    thing.open_sides[min(max(count - 1, 0), 2)] = 1.0


@compiled_apart
def _write_way(way: Way, route: tuple[int, int]) -> None:
    length, firsts = route
    if length < FAR:
        way.length, way.near, way.arrived = length / 10, 2 / (2 + length), length == 0
        for bit in range(3):
            way.firsts[bit] = firsts >> bit & 1
