"""Routes through the blocks as they are now: weighted A* over walking, jumping, dropping, digging and building."""

import math
from typing import Annotated, NamedTuple

from knockback.engine.building import load_cell, may_break, may_build, store_cell
from knockback.engine.gear import StoredCell
from knockback.engine.joins import solid_shape
from knockback.engine.shapes import LAVA, SIDES, SOLID_CUBOIDS, SOLID_STARTS
from knockback.engine.world import Cell, World, is_odd, is_solid, solid_above, traits_at
from knockback.jit import Record, compiled, compiled_apart, f32, i8, i16, i32

NODES, SLOTS = 2048, 4096  # the most that a search looks at, and the size of their hash table
ROUTE = 24  # cells that are kept of its result
DEPTH = 13  # how far below the feet a column is read
JUMP_HEIGHT = 1.2
GREED = 1.5  # the weight of the straight distance that is left
JUMP_COST, DROP_COST, DIG_COST, BUILD_COST = 0.5, 0.3, 2.5, 6.0  # in blocks walked


class Node(Record):
    cell: StoredCell  # of the feet
    cost: f32
    floor: f32  # the height that one stands at there
    parent: i16


class Search(Record):
    nodes: Annotated[list[Node], NODES]
    slots: Annotated[list[i16], SLOTS]
    heap: Annotated[list[i32], NODES]  # priority times NODES, plus the node
    count: i32
    waiting: i32


class Route(Record):
    cells: Annotated[list[StoredCell], ROUTE]  # the first is where the bot stood
    length: i8
    next: i8
    age: i16  # ticks since it was found


class Means(NamedTuple):
    """What a traveller can do besides walking and jumping."""

    drop: int  # blocks
    digs: bool
    builds: bool


@compiled_apart
def find_route(world: World, start: Cell, floor: float, goal: Cell, means: Means, route: Route) -> None:
    """Fill in the route to the goal or, if the search runs out, to the place nearest to it."""
    search = world.scratch
    for slot in range(SLOTS):
        search.slots[slot] = -1
    search.count = search.waiting = 0
    _offer(search, goal, start, floor, 0.0, -1)
    best, nearest = 0, math.inf
    while search.waiting > 0 and nearest > 0.5:
        index = _take(search)
        left = _distance(load_cell(search.nodes[index].cell), goal)
        if left < nearest:
            best, nearest = index, left
        _expand(world, index, goal, means)
    steps, index = 0, best
    while index > 0:
        steps, index = steps + 1, int(search.nodes[index].parent) + 0
    route.length, route.next, route.age = min(steps + 1, ROUTE), min(steps, 1), 0
    for step in range(steps, -1, -1):
        if step < ROUTE:
            route.cells[step] = search.nodes[best].cell
        best = int(search.nodes[best].parent) + 0


@compiled
def _distance(a: Cell, b: Cell) -> float:
    return math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 / 4 + (a.z - b.z) ** 2)


@compiled
def _expand(world: World, index: int, goal: Cell, means: Means) -> None:
    search = world.scratch
    node = search.nodes[index]
    x, y, z = load_cell(node.cell)
    headroom, cost = solid_above(world, Cell(x, y + 2, z)) & 1 == 0, node.cost + 1.0
    for side_x, side_z in SIDES:
        to_x, to_z = x + side_x, z + side_z
        column = solid_above(world, Cell(to_x, y - DEPTH, to_z))
        body, floored = column >> DEPTH & 3, column >> DEPTH - 1 & 1 == 1
        level, price = y, math.inf
        if body == 0:
            drop = 0
            while drop < DEPTH and column >> DEPTH - 1 - drop & 1 == 0:
                drop += 1
            if drop <= min(means.drop, DEPTH - 1):
                level, price = y - drop, cost + DROP_COST * drop
            if not floored and means.builds and may_build(world, Cell(to_x, y - 1, to_z)):
                _offer(search, goal, Cell(to_x, y, to_z), y * 1.0, cost + BUILD_COST, index)
        elif column >> DEPTH == 1 and headroom:
            level, price = y + 1, cost + JUMP_COST
        elif means.digs and floored and _yields(world, Cell(to_x, y, to_z)) and _yields(world, Cell(to_x, y + 1, to_z)):
            price = cost + DIG_COST * ((body & 1) + (body >> 1))
        if price < math.inf:
            floor = _floor_height(world, Cell(to_x, level - 1, to_z))
            if floor - node.floor <= JUMP_HEIGHT and not _burns(world, Cell(to_x, level, to_z)):
                _offer(search, goal, Cell(to_x, level, to_z), floor, price, index)
    if means.builds and headroom and may_build(world, Cell(x, y, z)):
        _offer(search, goal, Cell(x, y + 1, z), y + 1.0, cost + BUILD_COST, index)


@compiled_apart
def _yields(world: World, cell: Cell) -> bool:
    return not is_solid(world, cell) or may_break(world, cell)


@compiled
def _burns(world: World, cell: Cell) -> bool:
    return is_odd(world, cell) and traits_at(world, cell) & LAVA != 0


@compiled
def _floor_height(world: World, cell: Cell) -> float:
    top = 1.0
    if is_odd(world, cell):
        shape, top = solid_shape(world, cell), 0.0
        for index in range(SOLID_STARTS[shape], SOLID_STARTS[shape + 1]):
            top = max(top, SOLID_CUBOIDS[index, 4])
    return cell.y + top


@compiled_apart
def _offer(search: Search, goal: Cell, cell: Cell, floor: float, cost: float, parent: int) -> None:
    """Queue a cell, unless it has been reached before."""
    slot = (cell.x * 73 + cell.z * 1187 + cell.y * 2477) & SLOTS - 1
    while search.slots[slot] >= 0:
        if load_cell(search.nodes[search.slots[slot]].cell) == cell:
            return
        slot = (slot + 1) & SLOTS - 1
    if search.count == NODES:
        return
    node = search.nodes[search.count]
    store_cell(node.cell, cell)
    node.cost, node.floor, node.parent, search.slots[slot] = cost, floor, parent, search.count
    key = int(min(cost + GREED * _distance(cell, goal), 30_000.0) * 16) * NODES + search.count
    place = search.waiting + 0
    while place > 0 and search.heap[(place - 1) >> 1] > key:
        search.heap[place] = search.heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    search.heap[place] = key
    search.count += 1
    search.waiting += 1


@compiled
def _take(search: Search) -> int:
    heap, first = search.heap, search.heap[0] & NODES - 1
    search.waiting -= 1
    key, place = heap[search.waiting], 0
    while 2 * place + 1 < search.waiting:
        child = 2 * place + 1
        child += child + 1 < search.waiting and heap[child + 1] < heap[child]
        if heap[child] >= key:
            break
        heap[place], place = heap[child], child
    heap[place] = key
    return first
