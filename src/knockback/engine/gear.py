"""The records that exist only in games with a kit.

Each is held in a field named `gear`. A game without a kit drops those fields, and `@armed` drops the code that reads
them, so it pays nothing for health, items or projectiles.
"""

from collections.abc import Callable
from typing import Annotated, Any

from knockback.engine.geometry import StoredVec
from knockback.engine.items import ITEM_KIND
from knockback.engine.kit import Inventory
from knockback.jit import Function, Record, compiled, compiled_if, f32, i8, i16, i32, u8, u16

MAX_HEALTH, MAX_FOOD = 20.0, 20
ARROWS_IN_FLIGHT = 5  # of one player; a further shot takes the oldest one's place
HOOK = ARROWS_IN_FLIGHT  # its index among a player's missiles
MISSILES = ARROWS_IN_FLIGHT + 1
UNCONFIRMED_EDITS = 8  # a client with this many waits before it makes another
NO_EDIT, PLACE, BREAK = range(3)
GONE, FLYING, ATTACHED = range(3)


def armed(otherwise: Any = None) -> Callable[[Function], Function]:
    """Compile a function that does nothing but return `otherwise` where its first argument has no `gear`."""
    return compiled_if("gear", otherwise)


class StoredCell(Record):
    x: i32
    y: i32
    z: i32


class ItemReport(Record):
    """What a client did with its items in a tick."""

    cell: StoredCell
    edit: i8
    slot: i8
    using: bool  # blocking, drawing or eating
    released: bool
    cast: bool  # or reeled in


class Blip(Record):
    """A missile as clients are told of it, in the packets' units."""

    x: i32
    y: i32
    z: i32
    speed_x: i16
    speed_y: i16
    speed_z: i16
    hook: bool
    own: bool


class Status(Record):
    """What the server tells a client of health, items and missiles."""

    health: f32
    absorption: f32
    other_health: f32
    reports_read: i32
    inventory: Inventory
    food: i8
    other_item: i8
    other_use_ticks: i16
    score: i16
    other_score: i16
    hook_out: bool
    blip_count: i8
    blips: Annotated[list[Blip], 2 * MISSILES]


class Edit(Record):
    cell: StoredCell
    tick: i32
    state: u16
    replaced: u16  # while the edit is laid over the world


class Hand(Record):
    """A client's side of its items."""

    slot: i8
    use_delay: i8
    dig_delay: i8
    last_click: i8
    use_ticks: i16  # 0 when no item is in use
    digging: bool
    dig_progress: f32
    dig_cell: StoredCell
    border: f32  # invisible walls stand this far from the map's centre; 0 for none
    edit_count: i8
    status: Status
    edits: Annotated[list[Edit], UNCONFIRMED_EDITS]


class Missile(Record):
    position: StoredVec
    velocity: StoredVec
    age: i16
    phase: i8
    critical: bool


class Deeds(Record):
    """What a player did and suffered in one server tick."""

    damage_dealt: f32
    damage_taken: f32
    criticals: u8
    shots: u8
    arrow_hits: u8
    rod_hits: u8
    placed: u8
    broken: u8
    eaten: u8


class Life(Record):
    """The server's side of a player's health and items."""

    deeds: Deeds
    health: f32
    absorption: f32
    saturation: f32
    exhaustion: f32
    fall_distance: f32
    food: i8
    slot: i8
    missiles_out: i8  # at least as many as there are
    use_ticks: i16
    heal_timer: i16
    regeneration_ticks: i16
    absorption_ticks: i16
    arrow_timer: i16
    score: i16
    withheld: u16  # a bit for each slot that a fresh kit leaves empty
    inventory: Inventory
    missiles: Annotated[list[Missile], MISSILES]


@compiled
def copy_status(source: Status, status: Status) -> None:
    """Like an assignment, but without the unused blips, which are most of the record."""
    status.health, status.absorption, status.other_health = source.health, source.absorption, source.other_health
    status.reports_read, status.inventory, status.food = source.reports_read, source.inventory, source.food
    status.other_item, status.other_use_ticks = source.other_item, source.other_use_ticks
    status.score, status.other_score = source.score, source.other_score
    status.hook_out, status.blip_count = source.hook_out, source.blip_count
    for index in range(source.blip_count):
        status.blips[index] = source.blips[index]


@compiled
def item_in(inventory: Inventory, slot: int) -> int:
    return inventory.items[slot] if inventory.counts[slot] > 0 else 0


@compiled
def kind_in(inventory: Inventory, slot: int) -> int:
    return ITEM_KIND[item_in(inventory, slot)]
