"""The client half: it moves its own player, aims, and reports to the server."""

from knockback.engine.action import ATTACK, MAX_TURN, NO_CLICK, Action
from knockback.engine.aiming import BLOCK_REACH, Crosshair, aimed_at, nothing_aimed_at
from knockback.engine.angles import direction_of
from knockback.engine.body import eyes_of, place, position_of, set_velocity
from knockback.engine.geometry import clamp, dot, load, store, sub
from knockback.engine.hand import (
    apply_status,
    bow_zoom,
    has_knockback,
    holds_on_block,
    is_busy,
    is_hungry,
    is_using,
    stop_at_border,
    use_items,
)
from knockback.engine.knockback import stop_sprint
from knockback.engine.movement import Keys, walk
from knockback.engine.packets import Report, Update, velocity_in
from knockback.engine.view import GLIDE_TICKS, HURT_TICKS, View, ease, restarted_swing, show_at
from knockback.engine.world import World
from knockback.jit import compiled, f32

MISS_COOLDOWN = 10
SPRINT_ZOOM = 1.15
LEAST_REPORTED_MOVE = 0.03  # blocks; a smaller one waits, though at most REPORT_EVERY ticks
REPORT_EVERY = 20


@compiled
def apply_update(view: View, update: Update) -> None:
    own, other = update.own, update.other
    if own.pushed:
        set_velocity(view.body, velocity_in(update.push))
    view.hurt = HURT_TICKS if own.hurt else view.hurt
    view.body.sprinting &= not own.sprint_ended
    view.sprint_fresh &= not own.sprint_ended
    if own.teleported:
        place(view.body, load(update.position), update.yaw, update.pitch)
        store(view.sent_position, load(update.position))
        view.teleports = (view.teleports + 1) & 255
    if other.teleported:
        show_at(view.other, update.other_pose)
    view.other.goal, view.other.glide = update.other_pose, GLIDE_TICKS if other.moved else view.other.glide
    view.other.swing = restarted_swing(view.other.swing) if other.swung else view.other.swing
    view.other.hurt = HURT_TICKS if other.hurt else view.other.hurt
    view.other.sprinting = update.other_sprinting
    apply_status(view, update)


@compiled
def handle_mouse(view: View, world: World, action: Action, report: Report) -> None:
    """The first half of a tick, once the updates that have arrived are applied."""
    body = view.body
    aimed_yaw = body.yaw  # an unmodified client aims with the last tick's yaw but this tick's pitch
    body.yaw += f32(clamp(action.yaw, -MAX_TURN, MAX_TURN))
    body.pitch = clamp(body.pitch + action.pitch, -90.0, 90.0)

    view.miss_cooldown = max(view.miss_cooldown - 1, 0) if action.click == ATTACK else 0
    report.swung = report.attacked = False
    busy, crosshair = is_busy(view, action, report), nothing_aimed_at()
    if action.click != NO_CLICK and view.miss_cooldown == 0 and not busy:
        crosshair = aimed_at(world, eyes_of(body), direction_of(aimed_yaw, body.pitch), load(view.other.position))
        if action.click == ATTACK and not holds_on_block(view, crosshair):
            _attack(view, world, crosshair, report)
    report.clicked = (action.click == ATTACK) & (not holds_on_block(view, crosshair))
    use_items(view, world, action.click, crosshair, busy, report)


@compiled
def handle_keys(view: View, world: World, action: Action, report: Report) -> None:
    """The second half of a tick, which leaves the report ready to send."""
    body = view.body
    ease(view.other)
    walk(
        body,
        world,
        Keys(action.forward, action.left, action.jump != 0, action.sprint != 0, view.sneaking),
        is_using(view),
        is_hungry(view),
    )
    stop_at_border(view, world)
    view.zoom += ((SPRINT_ZOOM if body.sprinting else 1.0) * bow_zoom(view) - view.zoom) / 2
    view.hurt, view.swing = max(view.hurt - 1, 0), max(view.swing - 1, 0)
    view.tick += 1
    _report_movement(view, report)


@compiled
def _attack(view: View, world: World, crosshair: Crosshair, report: Report) -> None:
    report.swung, report.attacked, view.swing = True, crosshair.on_body, restarted_swing(view.swing)
    if crosshair.on_body:
        if view.body.sprinting or has_knockback(view, world):  # even against an immune target
            stop_sprint(view.body)
    elif crosshair.block.distance > BLOCK_REACH:
        view.miss_cooldown = MISS_COOLDOWN


@compiled
def _report_movement(view: View, report: Report) -> None:
    body = view.body
    report.sprint_change = int(body.sprinting) - int(view.sent_sprinting)
    view.sprint_fresh = body.sprinting & (view.sprint_fresh | (not view.sent_sprinting))
    view.sent_sprinting = body.sprinting
    unsent = sub(position_of(body), load(view.sent_position))
    view.unsent_ticks += 1
    if dot(unsent, unsent) > LEAST_REPORTED_MOVE * LEAST_REPORTED_MOVE or view.unsent_ticks > REPORT_EVERY:
        store(view.sent_position, position_of(body))
        view.unsent_ticks = 0
    store(report.position, load(view.sent_position))
    report.yaw, report.pitch, report.on_ground, report.teleports = body.yaw, body.pitch, body.on_ground, view.teleports
