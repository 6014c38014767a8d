"""Drawing what games with a kit add: armour, held items, missiles, unconfirmed blocks, hearts and the hotbar."""

import math

from knockback.engine.building import centre_of, load_cell
from knockback.engine.gear import Blip, armed, item_in
from knockback.engine.geometry import Vec, add, cross, dot, length, scale, sub
from knockback.engine.hand import FULL_DRAW
from knockback.engine.items import APPLE, BLOCKS, BOW, ITEM_KIND, ROD, SWORD
from knockback.engine.packets import position_in
from knockback.engine.view import View
from knockback.engine.world import World
from knockback.jit import compiled, compiled_apart, f32
from knockback.render.art import ARMOUR_GRIDS, ICON_GRIDS, SKIN_TILES, icon
from knockback.render.camera import Axes, Camera, project, through, turned
from knockback.render.mesh import BLOCK_GRIDS
from knockback.render.model import (
    HEAD,
    LEFT_LEG,
    RIGHT_ARM,
    Solid,
    Stance,
    Wrap,
    before_eyes,
    draw_part,
    draw_solid,
    limb,
    sine,
    swing_progress,
)
from knockback.render.raster import FULL_LIGHT, TILE, Paint, Quad, Target
from knockback.render.scenery import draw_loose_quad, draw_quad

BOW_1, CAST_ROD, FLYING_ARROW, HOOK, WHITE = (
    icon(n) for n in ("bow_1", "fishing_rod_cast", "flying_arrow", "hook", "white")
)
HEART_EMPTY, HEART_GOLD, SLOT, SLOT_SELECTED = (icon(n) for n in ("heart_empty", "heart_gold", "slot", "slot_selected"))
HUD_ROWS = 200  # the height of a frame on which one texel of the display is one pixel
HUD_DEPTH = 0.008  # blocks from the eye: nearer than the hand


@armed(False)
def other_is_using(view: View) -> bool:
    return view.gear.status.other_use_ticks > 0


@armed(False)
def other_holds_item(view: View) -> bool:
    return view.gear.status.other_item != 0


@armed(False)
def holds_item(view: View) -> bool:
    return item_in(view.gear.status.inventory, view.gear.slot) != 0


@armed()
def draw_equipment(view: View, target: Target, camera: Camera, world: World, stance: Stance) -> None:
    """`stance` is the opponent's."""
    _draw_own_item(view, target, camera, world)
    _draw_hud(view, target, world)
    kit, status = world.site.gear, view.gear.status
    if kit.armour > 0:
        grid = ARMOUR_GRIDS + (2 * kit.armour + 1 - view.side) * SKIN_TILES**2
        for part in range(HEAD + int(not kit.helmet), LEFT_LEG + 1):
            draw_part(target, camera, stance, part, grid, False, 0.55 if part > RIGHT_ARM + 1 else 0.9)
    if status.other_item != 0:
        _draw_other_item(view, target, camera, world, limb(stance, RIGHT_ARM))
    for index in range(status.blip_count):
        _draw_missile(target, camera, status.blips[index])
    for index in range(view.gear.edit_count):
        edit, size = view.gear.edits[index], 1 / TILE
        if edit.state != 0:
            axes = Axes(Vec(size, 0.0, 0.0), Vec(0.0, size, 0.0), Vec(0.0, 0.0, size))
            _draw_block(target, camera, sub(centre_of(load_cell(edit.cell)), camera.eye), axes, edit.state + 0)


@compiled
def _draw_block(target: Target, camera: Camera, centre: Vec, axes: Axes, state: int) -> None:
    draw_solid(
        target, camera, Solid(centre, axes, Vec(16.0, 16.0, 16.0)), 0.0, Wrap(BLOCK_GRIDS + state * 6, -1, 0, False)
    )


@compiled_apart
def _draw_sprite(target: Target, camera: Camera, centre: Vec, right: Vec, down: Vec, grid: int, layers: int) -> None:
    """A flat picture, given a texel's thickness by darker copies behind it."""
    normal = cross(right, down)
    back = scale(normal, math.copysign(1.0 / (length(right) * max(layers - 1, 1)), dot(normal, centre)))
    for layer in range(target.first_quad, layers, target.quad_step):
        paint = Paint(grid, 1, 0, TILE, 0, TILE, FULL_LIGHT - (8 if layer == 0 else 48), 4)
        at = project(camera, add(centre, scale(back, layer * 1.0)))
        draw_loose_quad(target, Quad(at, project(camera, right), project(camera, down), paint))


@compiled
def _icon_of(item: int, use_ticks: int, hook_out: bool) -> int:
    if ITEM_KIND[item] == BOW and use_ticks > 0:
        return BOW_1 + int(use_ticks > 13) + int(use_ticks >= 18)
    return CAST_ROD if ITEM_KIND[item] == ROD and hook_out else ICON_GRIDS + item


@compiled_apart
def _draw_own_item(view: View, target: Target, camera: Camera, world: World) -> None:
    hand, space, swing = view.gear, before_eyes(camera), swing_progress(view.swing)
    item = item_in(hand.status.inventory, hand.slot)
    kind, thrust = ITEM_KIND[item], sine(math.sqrt(swing) * math.pi)
    centre = Vec(0.58 - 0.4 * thrust, 0.36 - 0.1 * sine(math.sqrt(swing) * math.tau), 0.95)
    right, down = turned(Vec(-0.55, 0.0, 0.835), Vec(0.0, 1.0, 0.0), -0.35 + 1.2 * thrust)
    size = 0.04
    if hand.use_ticks > 0 and kind == SWORD:
        centre, (right, down) = Vec(0.3, 0.36, 0.85), turned(Vec(-0.97, 0.0, 0.24), Vec(0.0, 1.0, 0.0), 0.35)
    elif kind == BOW:
        drawn = min(hand.use_ticks / FULL_DRAW, 1.0)
        centre = Vec(0.4, 0.26, 0.85 - 0.08 * drawn) if hand.use_ticks > 0 else centre
        right, down = turned(Vec(0.4, 0.0, -0.917), Vec(0.0, 1.0, 0.0), -0.6)
    elif kind == APPLE:
        bite = 0.03 * sine(hand.use_ticks * math.pi / 2)
        centre, size = Vec(0.08, 0.36 + bite, 0.6) if hand.use_ticks > 0 else Vec(centre.x, centre.y + 0.12, 0.95), 0.03
        right, down = Vec(0.94, 0.0, -0.34), Vec(0.0, 1.0, 0.0)
    if kind == BLOCKS:
        x, z = turned(Vec(-0.024, 0.0, 0.0), Vec(0.0, 0.0, 0.024), 0.75)
        axes = Axes(through(space, x), through(space, Vec(0.0, -0.024, 0.0)), through(space, z))
        _draw_block(
            target,
            camera,
            through(space, add(centre, Vec(0.05, 0.25, 0.0))),
            axes,
            world.site.gear.placed[view.side] + 0,
        )
    elif item != 0:
        grid, layers = _icon_of(item + 0, hand.use_ticks + 0, hand.status.hook_out), 1 + target.height // 120
        across, along = through(space, scale(right, size)), through(space, scale(down, size))
        _draw_sprite(target, camera, through(space, centre), across, along, grid, min(layers, 5))


@compiled_apart
def _draw_other_item(view: View, target: Target, camera: Camera, world: World, arm: Solid) -> None:
    status, (x, y, z) = view.gear.status, arm.axes
    kind, fist = ITEM_KIND[status.other_item], add(arm.centre, scale(y, -5.0))
    if kind == BLOCKS:
        axes = Axes(scale(x, 0.4), scale(y, 0.4), scale(z, 0.4))
        _draw_block(target, camera, add(fist, scale(z, 3.0)), axes, world.site.gear.placed[1 - view.side] + 0)
        return
    # A tool's picture lies on its diagonal. That is turned to point out of the fist, and a bow's along the arm.
    point, size = add(z, scale(x, 0.35)), 0.5 if kind == APPLE else 0.85
    if kind == SWORD and status.other_use_ticks > 0:
        point = add(scale(z, 0.55), scale(x, 0.85))
    right, down = turned(point, scale(y, -1.0), math.pi * (-0.75 if kind == BOW else 0.25))
    right, down = (scale(down, -1.0), scale(right, -1.0)) if kind == BOW else (right, down)
    centre = fist if kind == BOW else add(fist, scale(point, 7.0 * size))
    grid = _icon_of(status.other_item + 0, status.other_use_ticks + 0, False)
    _draw_sprite(target, camera, centre, scale(right, size), scale(down, size), grid, 1 + int(target.height > 200))


@compiled_apart
def _draw_missile(target: Target, camera: Camera, blip: Blip) -> None:
    centre = sub(position_in(blip), camera.eye)
    least = length(centre) / camera.focal  # a pixel
    if blip.hook:
        size = max(0.25, 1.2 * least) / TILE
        _draw_sprite(target, camera, centre, scale(camera.right, size), scale(camera.down, size), HOOK, 1)
        tip = scale(through(before_eyes(camera), Vec(0.35, 0.0, 1.1)), 20.0)
        line = sub(centre, tip)
        width = cross(line, centre)
        if blip.own and length(width) > 1e-6:
            width = scale(width, 0.004 / length(width) * (1.0 + length(centre) / 4))
            at = project(camera, add(tip, scale(line, 0.5)))
            draw_loose_quad(
                target, Quad(at, project(camera, line), project(camera, width), Paint(WHITE, 1, 0, 1, 0, 1, 12, 0))
            )
    else:
        flight = Vec(blip.speed_x + 0.5, blip.speed_y * 1.0, blip.speed_z * 1.0)
        along, across = scale(flight, 0.06 / length(flight)), cross(flight, Vec(0.0, 1.0, 0.01))
        across = scale(across, max(0.05, 0.6 * least) / length(across))
        _draw_sprite(target, camera, centre, along, across, FLYING_ARROW, 1)
        _draw_sprite(target, camera, centre, along, scale(cross(along, across), 1 / 0.06), FLYING_ARROW, 1)


@compiled_apart
def _draw_hud(view: View, target: Target, world: World) -> None:
    status, slots = view.gear.status, world.site.gear.slots
    for slot in range(target.first_quad, slots, target.quad_step):
        item, x = item_in(status.inventory, slot), (slot - slots / 2) * 18.0
        grid = BLOCK_GRIDS + world.site.gear.placed[view.side] * 6 if ITEM_KIND[item] == BLOCKS else ICON_GRIDS + item
        size = 10.0 if ITEM_KIND[item] == BLOCKS else 14.0
        if slot == view.gear.slot:
            _draw_icon(target, SLOT_SELECTED, x - 1, 20.0, 20.0, TILE, 2)
        _draw_icon(target, grid, x + 9 - size / 2, 10 + size / 2, size, TILE, 1)
        _draw_icon(target, SLOT, x, 19.0, 18.0, TILE, 0)
    if world.site.gear.damage:
        for heart in range(target.first_quad, 10 + int(status.absorption / 2 + 0.99), target.quad_step):
            halves = min(max(int(status.health + 0.99) - 2 * heart, 0), 2)
            grid = HEART_EMPTY + halves if heart < 10 else HEART_GOLD
            _draw_icon(target, grid, 8 * (heart % 10) - 40.5, 30.0 + 9 * (heart // 10), 9.0, 9, heart & 1)


@compiled_apart
def _draw_icon(target: Target, grid: int, left: float, top: float, size: float, texels: int, layer: int) -> None:
    """`left` is measured from the middle of the frame and `top` from its bottom, in texels of the display."""
    zoom, depth = min(target.height, target.width * 1.5) / HUD_ROWS, HUD_DEPTH - 0.001 * layer
    x, y = (target.width - 1) / 2 + (left + size / 2) * zoom, target.height - 0.5 - (top - size / 2) * zoom
    step, zero = f32(size * zoom / texels * depth), f32(0)
    centre, paint = Vec(f32(x * depth), f32(y * depth), f32(depth)), Paint(grid, 1, 0, texels, 0, texels, FULL_LIGHT, 1)
    draw_quad(target, Quad(centre, Vec(step, zero, zero), Vec(zero, step, zero), paint), grid != SLOT)
