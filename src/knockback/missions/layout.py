"""From a mission to what compiled code plays: an arena of blocks, and a script."""

import math
from typing import Any, get_args

import numpy as np

from knockback.engine.items import ARMOUR_POINTS
from knockback.engine.loot import ARMOURS, PIECES, armour_points
from knockback.engine.mobs import MOB_HEIGHT, MOB_WIDTH, SPECIES
from knockback.errors import UserError, require_known
from knockback.jit import Array, dtype_of
from knockback.maps.arena import Arena
from knockback.missions.events import ANYTHING
from knockback.missions.mission import VERBS, Creature, Cuboid, Drop, Mission, Repeat, Role, Trigger, Weather
from knockback.missions.names import block_number, item_number
from knockback.missions.records import (
    EXIT,
    MATCHED,
    MAX_DROPS,
    MAX_HEALTH,
    MAX_MOBS,
    MAX_PAID_BLOCKS,
    MAX_RULES,
    MAX_STRUCTURE,
    NEVER,
    SLOTS,
    UNMATCHED,
    Script,
)

SCRIPT = dtype_of(Script)
MAX_SIDE, WORLD_HEIGHT = 256, 256  # of all that a mission draws or places, apart from air
MAX_DRAWN = 2**26  # cells, over all cuboids
HEADROOM = 8  # blocks that can be built above the highest one drawn
BLOCKS_A_COMMAND = 4  # at most so many are touched anew


def lay_out(mission: Mission, script: Any) -> Arena:
    """Fill in a blank script, and return the blocks."""
    low, high = _bounds(mission)
    blocks = np.zeros(high - low + 1, np.uint16)
    blocks[:, : len(mission.layers)] = np.array([block_number(name) for name in mission.layers], np.uint16)[:, None]
    things = _draw(mission, blocks, low)
    _place_things(things, script)
    for seat, role in enumerate(mission.roles):
        _cast(role, script["parts"][seat], script["start"]["actors"][seat])
    _write_rules(mission, blocks, script)
    if mission.structure:
        _plan(mission, blocks, low, script)
    positions = [math.inf if role.position is None else role.position for role in mission.roles]
    script["start"]["turn"], script["start"]["fired"] = np.argmin(positions), NEVER
    script["seats"], script["ends_together"] = len(mission.roles), mission.ends_together
    script["time"], script["time_passes"] = mission.time, mission.time_passes
    script["weather"], script["low"], script["high"] = get_args(Weather).index(mission.weather), (*low,), (*high,)
    script["ground"], script["ground_y"] = block_number(("air", *mission.layers)[-1]), len(mission.layers)
    feet = mission.roles[0].feet
    return Arena(mission.name, blocks, (int(low[0]), 0, int(low[2])), ((feet, feet),), -math.inf)


def _bounds(mission: Mission) -> tuple[Array, Array]:
    corners: list[Any] = [role.feet for role in mission.roles]
    for thing in mission.drawing:
        if not isinstance(thing, Cuboid):
            corners.append(thing[1])
        elif thing.block != "air" or thing.low[1] < len(mission.layers):
            corners += [thing.low, thing.high]
    if plan := mission.structure:
        corners += [plan.goal, plan.copy, np.add(plan.goal, plan.size), np.add(plan.copy, plan.size)]
    cells = np.floor(corners).astype(np.int64)
    low, high = cells.min(0), cells.max(0)
    if (sides := high - low + 1)[[0, 2]].max() > MAX_SIDE:
        raise UserError(f"it spans {sides[0]:,} x {sides[2]:,} blocks, and the limit is {MAX_SIDE} x {MAX_SIDE}.")
    low, high = low - mission.margin, high + mission.margin
    low[1], high[1] = 0, min(max(cells[:, 1].max(), len(mission.layers)) + HEADROOM, WORLD_HEIGHT - 1)
    return low, high


def _draw(mission: Mission, blocks: Array, origin: Array) -> list[Creature | Drop]:
    """Returns the mobs and items that no later cuboid deleted."""
    things: list[Creature | Drop] = []
    drawn, (x, _, z) = 0, origin.tolist()
    for thing in mission.drawing:
        if not isinstance(thing, Cuboid):
            things.append(thing)
            if len(things) > 4 * (MAX_MOBS + MAX_DROPS):
                break
            continue
        spans = zip(thing.low, thing.high, (x, 0, z), strict=True)
        cells = blocks[tuple(slice(max(low - first, 0), max(high - first + 1, 0)) for low, high, first in spans)]
        if (drawn := drawn + cells.size) > MAX_DRAWN:
            raise UserError(f"its cuboids cover more than {MAX_DRAWN:,} cells in all, which is the limit.")
        cells[...] = block_number(thing.block)
        things = [kept for kept in things if not _overlaps(kept, thing)]
    return things


def _overlaps(thing: Creature | Drop, cuboid: Cuboid) -> bool:
    if isinstance(thing, Drop):
        return all(low <= at <= high for low, at, high in zip(cuboid.low, thing.cell, cuboid.high, strict=True))
    species, (x, y, z) = _species(thing.species), thing.feet
    half = MOB_WIDTH[species] / 2
    spans = (x - half, x + half), (y, y + MOB_HEIGHT[species]), (z - half, z + half)
    return all(a < high + 1 and b > low for (a, b), low, high in zip(spans, cuboid.low, cuboid.high, strict=True))


def _species(name: str) -> int:
    require_known("entity type", name[:80], SPECIES)
    return SPECIES.index(name)


def _require_few(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise UserError(f"it has more than {limit:,} {what}, which is the limit.")


def _place_things(things: list[Creature | Drop], script: Any) -> None:
    mobs, drops = ([thing for thing in things if isinstance(thing, kind)] for kind in (Creature, Drop))
    _require_few("mobs", len(mobs), MAX_MOBS)
    _require_few("items on the ground", len(drops), MAX_DROPS)
    script["mob_count"] = len(mobs)
    for record, mob in zip(script["start"]["mobs"], mobs, strict=False):
        assert isinstance(mob, Creature)
        record["species"], record["body"]["low"], record["body"]["yaw"] = _species(mob.species), mob.feet, mob.yaw
    for index, (item, cell) in enumerate(drop for drop in drops if isinstance(drop, Drop)):
        script["start"]["drops"][index] = tuple(at + 0.5 for at in cell), item_number(item)


def _cast(role: Role, part: Any, actor: Any) -> None:
    body = actor["body"]
    body["low"], body["yaw"], body["pitch"] = role.feet, role.yaw, role.pitch
    actor["health"], actor["playing"] = MAX_HEALTH, True
    part["verbs"] = sum(1 << VERBS.index(verb) for verb in set(role.verbs))
    part["creative"], part["takes_turns"] = role.creative, role.position is not None
    part["aspect"] = role.video[0] / role.video[1]
    for slot, item, quantity in {stack.slot: stack for stack in role.inventory}.values():
        number = item_number(item)
        if slot < SLOTS:
            actor["slots"][slot] = number, quantity * (number != 0)
        elif item in ARMOURS:
            kind, piece = ARMOURS[item]
            part["worn"][PIECES.index(piece)] = list(ARMOUR_POINTS).index(kind)
            part["armour_points"] += armour_points(item)


def _write_rules(mission: Mission, blocks: Array, script: Any) -> None:
    numbering = {Trigger.TOUCH: block_number, Trigger.COLLECT: item_number, Trigger.CATCH: _species}
    _require_few("rewards and quit rules", sum(len(rule.subjects) or 1 for rule in mission.rules), MAX_RULES)
    count = once_a_block = 0
    latches = [rule.latch or index for index, rule in enumerate(mission.rules)]
    for latch, rule in zip(map(latches.index, latches), mission.rules, strict=True):
        subjects = [numbering[rule.trigger](name) for name in rule.subjects]
        limit = NEVER if rule.trigger == Trigger.BUILD else rule.limit
        for subject in subjects or [ANYTHING]:
            numbers = rule.trigger, rule.owner, rule.repeat, latch, subject, limit
            script["clauses"][count] = rule.pays, *numbers, rule.quits, rule.anywhere, rule.held
            count += 1
        if rule.trigger == Trigger.TOUCH and rule.quits:
            script["marks"][subjects] |= EXIT
        if rule.repeat == Repeat.ONCE_A_BLOCK:
            quotas = [r.limit for r in mission.rules if r.trigger == Trigger.QUOTA and r.owner == rule.owner]
            once_a_block += min([int(np.isin(blocks, subjects).sum()), *(BLOCKS_A_COMMAND * (q + 1) for q in quotas)])
    _require_few("blocks within reach that pay oncePerBlock", once_a_block, MAX_PAID_BLOCKS)
    script["clause_count"] = count


def _plan(mission: Mission, blocks: Array, origin: Array, script: Any) -> None:
    """Remember both boxes as they were drawn, and then paint them."""
    assert mission.structure
    goal_corner, copy_corner, size, *paints = mission.structure
    _require_few("cells in its structure", math.prod(size), MAX_STRUCTURE)
    goal, copy = (
        blocks[tuple(slice(low, low + side) for low, side in zip(np.subtract(corner, origin), size, strict=True))]
        for corner in (goal_corner, copy_corner)
    )
    if goal.shape != size or copy.shape != size or np.shares_memory(goal, copy):
        raise UserError(f"the two structure boxes must lie apart, between y = 0 and y = {WORLD_HEIGHT - 1}.")
    right, wrong = (block_number(paint) if paint else -1 for paint in paints)
    plan, start = script["plan"], script["start"]
    plan["goal"], plan["copy"], plan["size"] = goal_corner, copy_corner, size
    plan["right_paint"], plan["wrong_paint"] = right, wrong
    plan["blocks"][: goal.size], start["built"][: goal.size] = goal.ravel(), copy.ravel()
    start["mismatches"] = np.sum(goal != copy)
    script["marks"][goal[goal > 0]] |= UNMATCHED
    matching, mistaken = (copy == goal) & (copy > 0), (copy != goal) & (copy > 0)
    if right >= 0:
        goal[matching] = copy[matching] = right
        script["marks"][right] |= MATCHED
    if wrong >= 0:
        copy[mistaken] = wrong
