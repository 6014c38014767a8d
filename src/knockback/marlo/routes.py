"""Shortest routes over a square of cells, in commands: a step forwards or a quarter turn.

Cells are numbered by row and column as in the state, so a route starts in the middle, facing up. A pose is four times
its cell plus its way.
"""

from typing import Annotated

from knockback.jit import Record, compiled, compiled_apart, i8, i16, u8

REACH = 10  # cells from the middle
WIDTH = 2 * REACH + 3  # with a closed border
CELLS, MIDDLE = WIDTH * WIDTH, WIDTH * WIDTH // 2
STEPS = (-WIDTH, 1, WIDTH, -1)  # up, right, down and left
OPEN, CLOSED, DEAD_END = range(3)  # the last can be entered but not left
FORWARD, RIGHT, LEFT, CLICK, BACK = (1 << bit for bit in range(5))  # commands, as bits
FAR = 127


class Routes(Record):
    ground: Annotated[list[u8], CELLS]
    lengths: Annotated[list[i8], 4 * CELLS]  # by pose
    firsts: Annotated[list[u8], 4 * CELLS]  # the commands that begin a shortest route to it
    queue: Annotated[list[i16], 4 * CELLS]


@compiled
def cell_at(ahead: int, right: int) -> int:
    """A place beyond the square is moved onto its border."""
    return MIDDLE - min(max(ahead, -REACH - 1), REACH + 1) * WIDTH + min(max(right, -REACH - 1), REACH + 1)


@compiled
def place_of(cell: int) -> tuple[int, int]:
    """How far ahead and to the right a cell is."""
    return REACH + 1 - cell // WIDTH, cell % WIDTH - REACH - 1


@compiled_apart
def find_routes(routes: Routes, start: int) -> None:
    """From one pose to all others, over `routes.ground`."""
    for index in range(WIDTH):
        routes.ground[index] = routes.ground[CELLS - 1 - index] = CLOSED
        routes.ground[index * WIDTH] = routes.ground[index * WIDTH + WIDTH - 1] = CLOSED
    for pose in range(4 * CELLS):
        routes.lengths[pose] = FAR
    routes.queue[0], routes.lengths[start], routes.firsts[start] = start, 0, 0
    done, found = 0, 1
    while done < found:
        pose, done = routes.queue[done], done + 1
        cell, way, length = pose >> 2, pose & 3, routes.lengths[pose] + 1
        if length >= FAR or (routes.ground[cell] == DEAD_END and pose != start):
            continue
        ahead = pose + 4 * STEPS[way] if routes.ground[cell + STEPS[way]] != CLOSED else pose + 0
        for command, after in (FORWARD, ahead), (RIGHT, 4 * cell + (way + 1 & 3)), (LEFT, 4 * cell + (way + 3 & 3)):
            if routes.lengths[after] == FAR:
                routes.lengths[after], routes.firsts[after], routes.queue[found] = length, 0, after
                found += 1
            if routes.lengths[after] == length:
                routes.firsts[after] |= command if length == 1 else routes.firsts[pose]


@compiled
def better(a: tuple[int, int], b: tuple[int, int]) -> tuple[int, int]:
    """Of two routes, each a length and its first commands."""
    return min(a[0], b[0]), a[1] * (a[0] <= b[0]) | b[1] * (b[0] <= a[0])


@compiled
def route_to_pose(routes: Routes, pose: int) -> tuple[int, int]:
    return routes.lengths[pose] + 0, routes.firsts[pose] * (routes.lengths[pose] < FAR) + 0


@compiled_apart
def route_to(routes: Routes, cell: int) -> tuple[int, int]:
    """To a cell, facing any way."""
    route = FAR, 0
    for way in range(4 * (0 <= cell < CELLS)):
        route = better(route, route_to_pose(routes, 4 * cell + way))
    return route


@compiled_apart
def route_to_face(routes: Routes, cell: int) -> tuple[int, int]:
    """To stand beside a cell and look at it."""
    route = FAR, 0
    for way in range(4):
        if 0 <= cell - STEPS[way] < CELLS:
            route = better(route, route_to_pose(routes, 4 * (cell - STEPS[way]) + way))
    return route
