"""Changing a block, and what Build Battle makes of that: the score, the paint and the protected goal."""

from knockback.engine.world import Cell, set_block
from knockback.jit import compiled, compiled_apart
from knockback.missions.events import ANYONE, BUILD, COMPLETE, announce, settle
from knockback.missions.records import Plan, Play


@compiled
def index_in(plan: Plan, corner: Cell, cell: Cell) -> int:
    """Which cell of one of the two boxes this is, or -1."""
    x, y, z, size = cell.x - corner.x, cell.y - corner.y, cell.z - corner.z, plan.size
    return (x * size.y + y) * size.z + z if 0 <= x < size.x and 0 <= y < size.y and 0 <= z < size.z else -1


@compiled
def _points(state: int, wanted: int) -> int:
    return 0 if state == 0 else 1 if state == wanted else -1


@compiled_apart
def change_block(play: Play, cell: Cell, state: int) -> bool:
    """Returns False where that is not allowed."""
    plan, episode = play.script.plan, play.episode
    if index_in(plan, plan.goal, cell) >= 0:
        return False
    index = index_in(plan, plan.copy, cell)
    if index < 0:
        return set_block(play.world, cell, state)
    before, wanted = episode.built[index] + 0, plan.blocks[index] + 0
    episode.built[index] = state
    episode.mismatches += int(state != wanted) - int(before != wanted)

    paint = -1 if state == 0 else plan.right_paint if state == wanted else plan.wrong_paint
    set_block(play.world, cell, paint if paint >= 0 else state)
    x, y, z = cell.x - plan.copy.x, cell.y - plan.copy.y, cell.z - plan.copy.z
    partner = Cell(plan.goal.x + x, plan.goal.y + y, plan.goal.z + z)
    set_block(play.world, partner, paint if paint >= 0 and state == wanted else wanted)

    everyone = ANYONE
    announce(play, BUILD, everyone, everyone, _points(state, wanted) - _points(before, wanted))
    if episode.mismatches == 0 and not episode.completed:
        episode.completed = True
        announce(play, COMPLETE, everyone, everyone, 1)
    settle(play, BUILD)
    return True
