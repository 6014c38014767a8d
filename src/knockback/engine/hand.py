"""The client's side of items: the hotbar, using, placing and digging."""

from knockback.engine.action import ATTACK, USE, Action
from knockback.engine.aiming import BLOCK_REACH, Crosshair
from knockback.engine.blocks import AIR
from knockback.engine.body import HALF_WIDTH, box_at, box_of, set_box
from knockback.engine.building import dig_rate, load_cell, may_break, may_place, store_cell
from knockback.engine.gear import BREAK, NO_EDIT, PLACE, UNCONFIRMED_EDITS, armed, copy_status, item_in, kind_in
from knockback.engine.geometry import Vec, clamp, load, shifted, sub
from knockback.engine.items import APPLE, BLOCKS, BOW, ROD, SWORD
from knockback.engine.packets import Report, Update
from knockback.engine.view import View, restarted_swing
from knockback.engine.world import Cell, World, swap_block
from knockback.jit import compiled, compiled_apart

USE_DELAY, DIG_DELAY, EAT_TICKS, FULL_DRAW = 4, 5, 32, 20  # ticks
HUNGRY = 6  # food; no sprinting at or below
DRAW_ZOOM = 0.15


@armed()
def apply_status(view: View, update: Update) -> None:
    """Take in health and items, and forget the edits that the server has now made or refused."""
    hand = view.gear
    copy_status(update.gear, hand.status)
    if update.own.teleported:
        hand.use_ticks = 0
    while hand.edit_count > 0 and hand.edits[0].tick < hand.status.reports_read:
        hand.edit_count -= 1
        for index in range(hand.edit_count):
            hand.edits[index] = hand.edits[index + 1]


@armed()
def lay_edits(view: View, world: World) -> None:
    """Make the shared world this client's, by laying its unconfirmed edits over it. `lift_edits` must follow."""
    for index in range(view.gear.edit_count):
        edit = view.gear.edits[index]
        edit.replaced = swap_block(world, load_cell(edit.cell), edit.state + 0)


@armed()
def lift_edits(view: View, world: World) -> None:
    for index in range(view.gear.edit_count - 1, -1, -1):
        edit = view.gear.edits[index]
        swap_block(world, load_cell(edit.cell), edit.replaced + 0)


@armed(False)
def is_busy(view: View, action: Action, report: Report) -> bool:
    """Change slot, and end the use of an item whose button is up. If one was in use, this tick's clicks are lost."""
    hand = view.gear
    hand.use_delay = max(hand.use_delay - 1, 0)
    if action.slot != hand.slot or (hand.use_ticks >= EAT_TICKS and held_kind(view) == APPLE):
        hand.slot, hand.use_ticks, hand.digging = action.slot, 0, False
    busy = hand.use_ticks > 0
    report.gear.slot, report.gear.edit, report.gear.cast = hand.slot, NO_EDIT, False
    report.gear.released = busy and action.click != USE
    hand.use_ticks = hand.use_ticks + 1 if busy and action.click == USE else 0
    return busy


@armed(False)
def holds_on_block(view: View, crosshair: Crosshair) -> bool:
    """Whether the attack button is being held on a block, which digs and is no new click."""
    return view.gear.last_click == ATTACK and crosshair.block.distance <= BLOCK_REACH


@armed()
def use_items(view: View, world: World, click: int, crosshair: Crosshair, busy: bool, report: Report) -> None:
    hand = view.gear
    if click == USE and not busy and (hand.last_click != USE or hand.use_delay == 0):
        _use(view, world, crosshair, report)
    if click == ATTACK and not busy and view.miss_cooldown == 0 and crosshair.block.distance <= BLOCK_REACH:
        _dig(view, world, crosshair.block.cell, report)
    else:
        hand.digging = False
    hand.last_click, report.gear.using = click, hand.use_ticks > 0


@compiled_apart
def _use(view: View, world: World, crosshair: Crosshair, report: Report) -> None:
    hand, kind, cell = view.gear, held_kind(view), crosshair.block.beyond
    hand.use_delay = USE_DELAY
    if kind in (SWORD, APPLE) or (kind == BOW and hand.status.inventory.arrows > 0):
        hand.use_ticks = 1
    elif kind == ROD:
        report.gear.cast, view.swing = True, restarted_swing(view.swing)
    elif kind == BLOCKS and crosshair.block.distance <= BLOCK_REACH and hand.edit_count < UNCONFIRMED_EDITS:
        in_stock = hand.status.inventory.counts[hand.slot] > hand.edit_count
        if in_stock and may_place(world, cell, box_of(view.body), box_at(load(view.other.position))):
            _edit(view, world, cell, world.site.gear.placed[view.side] + 0, report)
            view.swing = restarted_swing(view.swing)


@compiled_apart
def _dig(view: View, world: World, cell: Cell, report: Report) -> None:
    hand = view.gear
    view.swing = restarted_swing(view.swing)
    clicked, same = hand.last_click != ATTACK, hand.digging and load_cell(hand.dig_cell) == cell
    if clicked or (hand.dig_delay == 0 and not same):  # a held button takes a tick to pick up the next block
        hand.digging, hand.dig_progress = may_break(world, cell), 0.0
        store_cell(hand.dig_cell, cell)
    if hand.dig_delay > 0:
        hand.dig_delay -= 1
    elif hand.digging and (clicked or same):
        hand.dig_progress += dig_rate(world, view.body, item_in(hand.status.inventory, hand.slot))
        if hand.dig_progress >= 1.0 and hand.edit_count < UNCONFIRMED_EDITS:
            _edit(view, world, cell, AIR, report)
            hand.digging, hand.dig_delay = False, DIG_DELAY


@compiled
def _edit(view: View, world: World, cell: Cell, state: int, report: Report) -> None:
    edit = view.gear.edits[view.gear.edit_count]
    view.gear.edit_count += 1
    edit.tick, edit.state, edit.replaced = view.tick, state, swap_block(world, cell, state)
    report.gear.edit = BREAK if state == AIR else PLACE
    store_cell(edit.cell, cell)
    store_cell(report.gear.cell, cell)


@compiled
def held_kind(view: View) -> int:
    return kind_in(view.gear.status.inventory, view.gear.slot)


@armed(False)
def is_using(view: View) -> bool:
    return view.gear.use_ticks > 0


@armed(False)
def is_hungry(view: View) -> bool:
    return view.gear.status.food <= HUNGRY


@armed(False)
def has_knockback(view: View, world: World) -> bool:
    return world.site.gear.knockback > 0 and held_kind(view) == SWORD


@armed(1.0)
def bow_zoom(view: View) -> float:
    drawn = min(view.gear.use_ticks / FULL_DRAW, 1.0) if view.gear.use_ticks > 0 and held_kind(view) == BOW else 0.0
    return 1.0 - DRAW_ZOOM * drawn * drawn


@armed()
def stop_at_border(view: View, world: World) -> None:
    body, reach = view.body, view.gear.border - HALF_WIDTH
    if reach > 0.0:
        offset = sub(Vec(body.low.x + HALF_WIDTH, 0.0, body.low.z + HALF_WIDTH), load(world.site.centre))
        back = Vec(clamp(offset.x, -reach, reach) - offset.x, 0.0, clamp(offset.z, -reach, reach) - offset.z)
        if abs(back.x) + abs(back.z) > 1e-9:
            set_box(body, shifted(box_of(body), back))
            body.velocity.x = 0.0 if back.x != 0.0 else body.velocity.x
            body.velocity.z = 0.0 if back.z != 0.0 else body.velocity.z
            body.hit_wall = True
