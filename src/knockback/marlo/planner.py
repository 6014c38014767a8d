"""The scripted planner. It knows everything, keeps to the paper's commands, and gives all its best ones, as bits."""

from typing import Annotated

import numpy as np

from knockback.engine.aiming import ATTACK_REACH
from knockback.engine.angles import direction_of
from knockback.engine.body import eyes_of, position_of
from knockback.engine.geometry import load
from knockback.engine.mobs import Mob, can_stand, is_monster
from knockback.engine.world import Cell, block_at, cell_of, is_solid
from knockback.envs.missions.kernels import Tables, play_of
from knockback.envs.missions.simulation import MissionSimulation
from knockback.jit import Array, Record, compiled, compiled_apart, dtype_of, i32, kernel, u8
from knockback.marlo.routes import (
    BACK,
    CELLS,
    CLICK,
    CLOSED,
    DEAD_END,
    FAR,
    FORWARD,
    LEFT,
    MIDDLE,
    OPEN,
    REACH,
    RIGHT,
    STEPS,
    WIDTH,
    Routes,
    better,
    cell_at,
    find_routes,
    route_to,
    route_to_face,
)
from knockback.missions.commands import COMPASS, facing, mob_in_sights
from knockback.missions.records import EXIT, MAX_DROPS, Play

CHASER, COLLECTOR, DEFENDER, BUILDER = range(4)
MOST_JOBS = 4  # treasures or missing blocks that are planned for at once
POSES = 4 * CELLS
WAIT = RIGHT | LEFT  # no action set has a pass
FILLED, FILLED_HIGH, STOOD_IN = 1, 2, 4


class Desk(Record):
    own: Routes
    partner: Routes
    cells: Annotated[list[u8], CELLS]  # FILLED and the like
    jobs: Annotated[list[u8], 2 * CELLS]  # a bit for each job that belongs to a cell, at foot and at head height
    lengths: Annotated[list[u8], POSES << MOST_JOBS]  # by pose and jobs done; 0 until it is reached, and after a search
    firsts: Annotated[list[u8], POSES << MOST_JOBS]
    queue: Annotated[list[i32], POSES << MOST_JOBS]


def plan(simulation: MissionSimulation, rows: Array, kind: int) -> Array:
    """For each row, the commands that are best. There are none where the task can no longer be done."""
    best = np.zeros(len(rows), np.uint8)
    _plan(simulation.tables, np.ascontiguousarray(rows, np.int64), kind, np.zeros(1, dtype_of(Desk)), best)
    return best


@kernel
def _plan(tables: Tables, rows: Array, kind: int, desks: Array, best: Array) -> None:
    for index in range(len(rows)):
        play, seat, desk = play_of(tables, rows[index] >> 1), rows[index] & 1, desks[0]
        _survey(play, seat, desk)
        if kind == CHASER:
            best[index] = _chase(play, seat, desk)
        elif kind == DEFENDER:
            best[index] = _defend(play, seat, desk)
        else:
            jobs = _note_gaps(play, seat, desk) if kind == BUILDER else _note_treasure(play, seat, desk)
            best[index] = _search(desk, jobs, kind == BUILDER)


@compiled_apart
def _local(play: Play, seat: int, cell: Cell) -> int:
    body = play.episode.actors[seat].body
    here, way = cell_of(position_of(body)), facing(body.yaw)
    x, z, right = cell.x - here.x, cell.z - here.z, COMPASS[way + 1 & 3]
    return cell_at(x * COMPASS[way][0] + z * COMPASS[way][1], x * right[0] + z * right[1])


@compiled
def _survey(play: Play, seat: int, desk: Desk) -> None:
    body, world = play.episode.actors[seat].body, play.world
    here, way = cell_of(position_of(body)), facing(body.yaw)
    for index in range(CELLS):
        desk.own.ground[index], desk.cells[index] = CLOSED, FILLED | FILLED_HIGH
        desk.jobs[index] = desk.jobs[CELLS + index] = 0
    for ahead in range(-REACH, REACH + 1):
        for right in range(-REACH, REACH + 1):
            x = here.x + ahead * COMPASS[way][0] + right * COMPASS[way + 1 & 3][0]
            z = here.z + ahead * COMPASS[way][1] + right * COMPASS[way + 1 & 3][1]
            index, low, high = cell_at(ahead, right), Cell(x, here.y, z), Cell(x, here.y + 1, z)
            desk.cells[index] = FILLED * is_solid(world, low) | FILLED_HIGH * is_solid(world, high)
            if can_stand(world, low):
                leaves = play.script.marks[block_at(world, Cell(x, here.y - 1, z))] & EXIT
                desk.own.ground[index] = DEAD_END if leaves else OPEN
    desk.cells[_local(play, seat, cell_of(position_of(play.episode.actors[1 - seat].body)))] |= STOOD_IN


@compiled
def _defend(play: Play, seat: int, desk: Desk) -> int:
    body = play.episode.actors[seat].body
    aimed_at, distance = mob_in_sights(play, eyes_of(body), direction_of(body.yaw, body.pitch))
    if distance <= ATTACK_REACH and is_monster(play.episode.mobs[aimed_at]):
        return CLICK
    find_routes(desk.own, 4 * MIDDLE)
    route = FAR, 0
    for index in range(play.script.mob_count):
        mob = play.episode.mobs[index]
        if mob.health > 0.0 and is_monster(mob):
            route = better(route, route_to_face(desk.own, _local(play, seat, cell_of(position_of(mob.body)))))
    return route[1] or WAIT


@compiled
def _chase(play: Play, seat: int, desk: Desk) -> int:
    """Close the open sides of the place where an animal will rest. Where none will do, each guards an alcove."""
    body, other = play.episode.actors[seat].body, play.episode.actors[1 - seat].body
    for index in range(CELLS):
        desk.partner.ground[index] = desk.own.ground[index]
    find_routes(desk.own, 4 * MIDDLE)
    partner = _local(play, seat, cell_of(position_of(other)))
    partner = MIDDLE if desk.own.ground[partner] == CLOSED else partner
    find_routes(desk.partner, 4 * partner + (facing(other.yaw) - facing(body.yaw) & 3))
    soonest, commands = 2 * FAR, 0
    for index in range(play.script.mob_count):
        if play.episode.mobs[index].health > 0.0:
            time, first = _close_in(desk, _local(play, seat, _resting_place(play.episode.mobs[index])), seat)
            soonest, commands = (time, first) if time < soonest else (soonest, commands)
    return (commands if soonest < 2 * FAR else _guard(desk, seat)) or WAIT


@compiled
def _resting_place(mob: Mob) -> Cell:
    cell = cell_of(position_of(mob.body))
    return Cell(mob.path[0].x + 0, cell.y, mob.path[0].z + 0) if mob.waypoints > 0 else cell


@compiled
def _close_in(desk: Desk, cell: int, seat: int) -> tuple[int, int]:
    """How many turns it takes to shut a cell, and this agent's first commands."""
    count, a, b = 0, 0, 0
    for way in range(4):
        if WIDTH <= cell < CELLS - WIDTH and desk.cells[cell + STEPS[way]] & FILLED == 0:
            count, a, b = count + 1, cell + STEPS[way], a
    b = b or a
    if not 1 <= count <= 2 or desk.own.ground[a] != OPEN or desk.own.ground[b] != OPEN:
        return 2 * FAR, 0
    own_a, own_b = route_to(desk.own, a), route_to(desk.own, b)
    other_a, other_b = 2 * route_to(desk.partner, a)[0] + 1, 2 * route_to(desk.partner, b)[0] + 1
    if count == 1:
        return min(2 * own_a[0], other_a), own_a[1]
    straight, crossed = max(2 * own_a[0], other_b), max(2 * own_b[0], other_a)
    return (straight, own_a[1]) if straight < crossed + seat else (crossed, own_b[1])


@compiled
def _guard(desk: Desk, seat: int) -> int:
    """Share out two alcoves so that both agents reach theirs soonest."""
    least, commands = 4 * FAR, 0
    for mine in range(WIDTH, CELLS - WIDTH):
        for theirs in range(WIDTH, (CELLS - WIDTH) * (desk.own.ground[mine] == DEAD_END)):
            if desk.own.ground[theirs] == DEAD_END and theirs != mine:
                length, first = route_to(desk.own, _mouth(desk, mine))
                total = length + route_to(desk.partner, _mouth(desk, theirs))[0]
                least, commands = (total, first) if total < least + seat else (least, commands)
    return commands


@compiled_apart
def _mouth(desk: Desk, alcove: int) -> int:
    for way in range(4):
        if desk.own.ground[alcove + STEPS[way]] == OPEN:
            return alcove + STEPS[way]
    return 0


@compiled
def _note_treasure(play: Play, seat: int, desk: Desk) -> int:
    count = 0
    for index in range(MAX_DROPS):
        if play.episode.drops[index].item != 0 and count < MOST_JOBS:
            cell = cell_of(load(play.episode.drops[index].position))
            for x in range(cell.x - 1, cell.x + 2):
                for z in range(cell.z - 1, cell.z + 2):
                    desk.jobs[_local(play, seat, Cell(x, cell.y, z))] |= 1 << count
            count += 1
    return count


@compiled
def _note_gaps(play: Play, seat: int, desk: Desk) -> int:
    """Looking down at 45 degrees, a builder on the floor can fill the two lowest layers only."""
    plan, count, feet = play.script.plan, 0, cell_of(position_of(play.episode.actors[seat].body)).y
    for level in range(2):
        for index in range(plan.size.x * plan.size.y * plan.size.z):
            x, y, z = index // (plan.size.y * plan.size.z), index // plan.size.z % plan.size.y, index % plan.size.z
            missing = play.episode.built[index] == 0 and plan.blocks[index] != 0
            if missing and plan.copy.y + y == feet + level and count < MOST_JOBS:
                desk.jobs[level * CELLS + _local(play, seat, Cell(plan.copy.x + x, feet, plan.copy.z + z))] = 1 << count
                count += 1
    return count


@compiled
def _contents(desk: Desk, cell: int, done: int) -> int:
    return (
        desk.cells[cell] | FILLED * (desk.jobs[cell] & done != 0) | FILLED_HIGH * (desk.jobs[CELLS + cell] & done != 0)
    )


@compiled
def _job_in_sights(desk: Desk, cell: int, way: int, done: int) -> int:
    """The job that placing a block from a pose would do, if any."""
    near = cell + STEPS[way]
    here, first = desk.cells[cell], _contents(desk, near, done)
    if here & STOOD_IN or first & (STOOD_IN | FILLED_HIGH):
        return 0
    if first & FILLED:
        return desk.jobs[CELLS + near] + 0
    second = _contents(desk, near + STEPS[way], done)
    return 0 if second & STOOD_IN else desk.jobs[near if second & FILLED else near + STEPS[way]] + 0


@compiled_apart
def _search(desk: Desk, jobs: int, building: bool) -> int:
    """Breadth first over poses and the jobs done: as many as can be, and then for a collector the exit."""
    ground, start = desk.own.ground, 4 * MIDDLE + (0 if building else POSES * desk.jobs[MIDDLE])
    desk.queue[0], desk.lengths[start], desk.firsts[start] = start, 1, 0
    taken, found, best, route = 0, 1, 0, (FAR, 0)
    while taken < found and not (best == jobs + 1 and desk.lengths[desk.queue[taken]] > route[0]):
        node, taken = desk.queue[taken] + 0, taken + 1
        done, cell, way, length = node // POSES, node % POSES >> 2, node & 3, desk.lengths[node] + 0
        count = (done & 1) + (done >> 1 & 1) + (done >> 2 & 1) + (done >> 3)
        score = (count + 1) * (done != 0 if building else ground[cell] == DEAD_END)
        if score >= max(best, 1):
            best, route = score, better(route if score == best else (FAR, 0), (length, desk.firsts[node] + 0))
        if ground[cell] == DEAD_END or length >= FAR - 1:
            continue
        for bit in range(5 if building else 3):
            after = _after(desk, 1 << bit, done, cell, way, building)
            if desk.lengths[after] == 0:
                desk.lengths[after], desk.firsts[after], desk.queue[found] = length + 1, 0, after
                found += 1
            if desk.lengths[after] == length + 1:
                desk.firsts[after] |= 1 << bit if length == 1 else desk.firsts[node]
    for index in range(found):
        desk.lengths[desk.queue[index]] = 0
    return route[1]


@compiled
def _after(desk: Desk, command: int, done: int, cell: int, way: int, building: bool) -> int:
    if command == CLICK:
        done |= _job_in_sights(desk, cell, way, done)
    elif command in (FORWARD, BACK):
        to = cell + STEPS[way] if command == FORWARD else cell - STEPS[way]
        if desk.own.ground[to] != CLOSED and not (building and _contents(desk, to, done) & (FILLED | FILLED_HIGH)):
            cell, done = to, done if building else done | desk.jobs[to]
    else:
        way = way + (1 if command == RIGHT else 3) & 3
    return done * POSES + 4 * cell + way
