"""Paying rewards and ending an agent's mission, by the mission's own rules."""

from knockback.engine.body import position_of
from knockback.engine.chance import mix
from knockback.engine.geometry import Box, Vec, grown
from knockback.engine.mobs import Mob
from knockback.engine.world import Cell, block_at, cells_of
from knockback.jit import compiled, compiled_apart, f32, u64
from knockback.missions.mission import Repeat, Trigger
from knockback.missions.records import MAX_PAID_BLOCKS, NEVER, SEATS, Clause, Play

ANYONE, ANYTHING = -1, -1
TOUCH_MARGIN = 0.001
COMMAND, TOUCH, COLLECT, CATCH, BUILD, COMPLETE, DEATH, QUOTA, TIME = map(int, Trigger)
ALWAYS, ONCE, ONCE_A_BLOCK, AFTER_A_WAIT = map(int, Repeat)


@compiled_apart
def announce(play: Play, trigger: int, seat: int, subject: int, amount: int) -> None:
    """Something has befallen an agent. What that earns is due until `settle`."""
    for index in range(play.script.clause_count):
        clause = play.script.clauses[index]
        if _concerns(play, clause, trigger, seat, subject) and amount >= clause.limit:
            _apply(play, clause, amount if trigger in (COLLECT, BUILD) else 1)


@compiled_apart
def settle(play: Play, trigger: int) -> None:
    """Pay what is due as one event."""
    for seat in range(SEATS):
        due, rewards = play.episode.due[seat], play.rewards[seat]
        shaped = f32(int(due > 1e-9) - int(due < -1e-9))
        rewards.native += due
        rewards.command += due if trigger == COMMAND else 0.0
        rewards.touch += shaped * (trigger == TOUCH)
        rewards.collect += shaped * (trigger == COLLECT)
        rewards.catch += shaped * (trigger == CATCH)
        rewards.build += shaped * (trigger == BUILD)
        rewards.end += shaped * (trigger > BUILD)
        play.episode.due[seat] = 0.0


@compiled
def happen(play: Play, trigger: int, seat: int, subject: int, amount: int) -> None:
    announce(play, trigger + 0, seat + 0, subject + 0, amount + 0)
    settle(play, trigger + 0)


@compiled
def _concerns(play: Play, clause: Clause, trigger: int, seat: int, subject: int) -> bool:
    if clause.trigger != trigger or not play.episode.actors[clause.owner].playing:
        return False
    return (seat == ANYONE or seat == clause.owner) and (clause.subject == ANYTHING or clause.subject == subject)


@compiled_apart
def _apply(play: Play, clause: Clause, amount: int) -> None:
    episode = play.episode
    if (clause.repeat == ONCE or clause.quits) and episode.fired[clause.latch] != NEVER:
        return
    episode.fired[clause.latch] = episode.tick
    for seat in range(SEATS):
        if clause.held or clause.quits:
            episode.held[seat] += clause.pays[seat] * amount
        else:
            episode.due[seat] += clause.pays[seat] * amount
    if clause.quits:
        episode.endings |= 1 << clause.trigger


@compiled
def has_quit(play: Play, seat: int) -> bool:
    for index in range(play.script.clause_count):
        clause = play.script.clauses[index]
        if clause.quits and clause.owner == seat and play.episode.fired[clause.latch] != NEVER:
            return True
    return False


@compiled_apart
def touch_blocks(play: Play, seat: int, box: Box) -> None:
    first, last = cells_of(grown(box, Vec(TOUCH_MARGIN, TOUCH_MARGIN, TOUCH_MARGIN)))
    for x in range(first.x, last.x + 1):
        for z in range(first.z, last.z + 1):
            for y in range(first.y, last.y + 1):
                state = block_at(play.world, Cell(x, y, z))
                for index in range(play.script.clause_count):
                    clause = play.script.clauses[index]
                    if _concerns(play, clause, TOUCH, seat, state) and _is_fresh(play, clause, Cell(x, y, z)):
                        _apply(play, clause, 1)
                        settle(play, clause.trigger + 0)


@compiled
def _is_fresh(play: Play, clause: Clause, cell: Cell) -> bool:
    episode, paid = play.episode, play.world.scratch.paid
    if clause.repeat == AFTER_A_WAIT:
        return episode.tick - episode.fired[clause.latch] >= max(clause.limit, 1)
    if clause.repeat == ONCE_A_BLOCK:
        key = mix(mix(mix(u64(clause.latch), cell.x), cell.y), cell.z)
        for index in range(episode.paid_blocks):
            if paid[index] == key:
                return False
        paid[min(episode.paid_blocks, MAX_PAID_BLOCKS - 1)] = key
        episode.paid_blocks = min(episode.paid_blocks + 1, MAX_PAID_BLOCKS)
    return True


@compiled
def truncated_cell(point: Vec) -> Cell:
    """Malmo's catch test cuts coordinates towards zero, where the game floors them."""
    return Cell(int(point.x), int(point.y), int(point.z))


@compiled_apart
def judge_catch(play: Play, mob: Mob) -> None:
    """A mob is caught when each of its four sides holds a block or an agent."""
    cell = truncated_cell(position_of(mob.body))
    for x, z in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        side = Cell(cell.x + x, cell.y, cell.z + z)
        closed = block_at(play.world, side) != 0
        for seat in range(play.script.seats):
            actor = play.episode.actors[seat]
            closed |= actor.playing and truncated_cell(position_of(actor.body)) == side
        if not closed:
            return
    for index in range(play.script.clause_count):
        clause = play.script.clauses[index]
        if _concerns(play, clause, CATCH, ANYONE, mob.species):
            owner = truncated_cell(position_of(play.episode.actors[clause.owner].body))
            if owner.y == cell.y and (clause.anywhere or abs(owner.x - cell.x) + abs(owner.z - cell.z) <= 1):
                _apply(play, clause, 1)
                settle(play, clause.trigger + 0)
