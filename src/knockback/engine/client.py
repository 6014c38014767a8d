"""The client half: it moves its own player, aims, and reports to the server."""

from knockback.engine.action import ATTACK, MAX_TURN, Action
from knockback.engine.aiming import ATTACK_REACH, BLOCK_REACH, body_distance, trace_blocks
from knockback.engine.angles import direction_of
from knockback.engine.body import eyes_of, place, position_of, set_velocity
from knockback.engine.geometry import Vec, clamp, dot, load, store, sub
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
    if own.hurt:
        view.hurt = HURT_TICKS
    if own.sprint_ended:
        view.body.sprinting = view.sprint_fresh = False
    if own.teleported:
        place(view.body, load(update.position), update.yaw, update.pitch)
        store(view.sent_position, load(update.position))
        view.teleports = (view.teleports + 1) & 255
    if other.teleported:
        show_at(view.other, update.other_pose)
    elif other.moved:
        view.other.goal, view.other.glide = update.other_pose, GLIDE_TICKS
    view.other.swing = restarted_swing(view.other.swing) if other.swung else view.other.swing
    view.other.hurt = HURT_TICKS if other.hurt else view.other.hurt
    view.other.sprinting = update.other_sprinting


@compiled
def handle_mouse(view: View, world: World, action: Action, report: Report) -> None:
    """The first half of a tick, once the updates that have arrived are applied."""
    body = view.body
    aimed_yaw = body.yaw  # an unmodified client aims with the last tick's yaw but this tick's pitch
    body.yaw += f32(clamp(action.yaw, -MAX_TURN, MAX_TURN))
    body.pitch = clamp(body.pitch + action.pitch, -90.0, 90.0)

    view.miss_cooldown = max(view.miss_cooldown - 1, 0) if action.click == ATTACK else 0
    report.swung = report.attacked = False
    if action.click == ATTACK and view.miss_cooldown == 0:
        _attack(view, world, direction_of(aimed_yaw, body.pitch), report)


@compiled
def handle_keys(view: View, world: World, action: Action, report: Report) -> None:
    """The second half of a tick, which leaves the report ready to send."""
    body = view.body
    ease(view.other)
    walk(body, world, Keys(action.forward, action.left, action.jump != 0, action.sprint != 0, False), False, False)
    view.zoom += ((SPRINT_ZOOM if body.sprinting else 1.0) - view.zoom) / 2
    view.hurt, view.swing = max(view.hurt - 1, 0), max(view.swing - 1, 0)
    view.tick += 1
    _report_movement(view, report)


@compiled
def _attack(view: View, world: World, direction: Vec, report: Report) -> None:
    eyes = eyes_of(view.body)
    to_body = body_distance(load(view.other.position), eyes, direction)
    to_block = trace_blocks(world, eyes, direction, min(to_body, BLOCK_REACH)).distance
    report.swung, view.swing = True, restarted_swing(view.swing)
    if to_body <= ATTACK_REACH and to_body < to_block:
        report.attacked = True
        if view.body.sprinting:  # even against an immune target
            stop_sprint(view.body)
    elif to_block > BLOCK_REACH:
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
