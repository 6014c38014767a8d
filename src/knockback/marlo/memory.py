"""An agent's memory: a map of what it has seen, and where on that its own commands have taken it."""

from typing import Annotated

from knockback.jit import Array, Record, compiled, f32, i8, i16, u8, u64
from knockback.marlo.routes import BACK, FORWARD, LEFT, RIGHT
from knockback.marlo.sight import SEEN, SEEN_HIGH
from knockback.missions.commands import COMPASS
from knockback.missions.state import AGENT, ANIMAL, FENCE, ITEM, MONSTER, WALL, WALL_HIGH

SPAN = 32  # cells a side; the map wraps round
RESTING, PLANE_COUNT = SEEN_HIGH + 1, SEEN_HIGH + 2  # a mob that was in the same cell a turn before
SURE, LIKELY = 255, 128
FADE = 0.88  # of what can move, each turn


class Marks(Record):
    """One cell."""

    of: Annotated[list[u8], PLANE_COUNT]  # how sure the agent is of each plane, up to SURE


class Memory(Record):
    """Its axes are those of the agent's first view."""

    marks: Annotated[list[Marks], SPAN * SPAN]
    x: i16
    z: i16
    way: i8
    last: i8  # its last command, as a bit
    turns: i16
    fetched: i8  # items that it has passed close enough to pick up


@compiled
def marks_at(memory: Memory, ahead: int, right: int) -> Marks:
    forwards, sideways = COMPASS[memory.way], COMPASS[memory.way + 1 & 3]
    x, z = memory.x + ahead * forwards[0] + right * sideways[0], memory.z + ahead * forwards[1] + right * sideways[1]
    return memory.marks[u64((x & SPAN - 1) * SPAN + (z & SPAN - 1))]


@compiled
def is_blocked(marks: Marks) -> bool:
    return max(marks.of[WALL], marks.of[FENCE], marks.of[WALL_HIGH]) >= LIKELY


@compiled
def follow(memory: Memory, changed: bool) -> None:
    """A move has failed if the map has a block there, or if the view is just as it was."""
    step = int(memory.last == FORWARD) - int(memory.last == BACK)
    if step != 0 and changed and not (step > 0 and is_blocked(marks_at(memory, step, 0))):
        memory.x += step * COMPASS[memory.way][0]
        memory.z += step * COMPASS[memory.way][1]
    elif step != 0:
        marks = marks_at(memory, step, 0)
        marks.of[WALL], marks.of[SEEN] = SURE * (marks.of[FENCE] < LIKELY), SURE
    memory.way = memory.way + int(memory.last == RIGHT) - int(memory.last == LEFT) & 3
    memory.turns += 1


@compiled
def remember(memory: Memory, percept: Array, cells: Array) -> None:
    """What is in view replaces what was known of it, as far as it is seen."""
    for cell in range(SPAN * SPAN):
        marks = memory.marks[cell]
        if marks.of[ANIMAL] | marks.of[MONSTER] | marks.of[AGENT]:
            for plane in (ANIMAL, MONSTER, AGENT, RESTING):
                marks.of[plane] = int(marks.of[plane] * FADE)
    for index in range(len(cells)):
        marks, seen = marks_at(memory, cells[index, 1], cells[index, 0]), percept[index]
        mob = max(marks.of[ANIMAL], marks.of[MONSTER]) * max(seen[ANIMAL], seen[MONSTER])
        marks.of[RESTING] = int(marks.of[RESTING] + seen[SEEN] * (mob - marks.of[RESTING]))
        for plane in range(SEEN):
            share = seen[SEEN_HIGH if plane >= WALL_HIGH else SEEN]
            marks.of[plane] = int(marks.of[plane] + share * (seen[plane] * f32(SURE) - marks.of[plane]) + f32(0.5))
        for plane in (SEEN, SEEN_HIGH):
            marks.of[plane] = max(marks.of[plane], int(seen[plane] * f32(SURE)))
    for ahead in range(-1, 2):
        for right in range(-1, 2):
            marks = marks_at(memory, ahead, right)
            memory.fetched, marks.of[ITEM] = min(memory.fetched + (marks.of[ITEM] >= LIKELY), 9), 0
    own = marks_at(memory, 0, 0)
    own.of[WALL], own.of[FENCE], own.of[WALL_HIGH], own.of[SEEN] = 0, 0, 0, SURE
