"""The server half: it owns hits and knockback, trusts reported movement, and tells each client of the other."""

from knockback.engine.body import Body, box_at, box_of, position_of, set_box
from knockback.engine.chance import Stream
from knockback.engine.combat import melee
from knockback.engine.geometry import Vec, load, store, sub
from knockback.engine.knockback import Knockback, push_apart
from knockback.engine.life import bear_move, handle_items, select_slot
from knockback.engine.movement import RESTING_SPEED, jump, move, travel
from knockback.engine.packets import News, Report, Update, rounded_pose, signed_byte
from knockback.engine.player import Player, note_pose
from knockback.engine.world import World
from knockback.jit import compiled, compiled_apart, f32

BROADCAST_EVERY, REFRESH_EVERY = 2, 60  # ticks
LEAST_TOLD_CHANGE = 4  # in the packets' units of position or angle


@compiled
def clear_news(news: News) -> None:
    news.swung = news.hurt = news.pushed = news.sprint_ended = news.teleported = news.moved = False
    news.hits = news.clicks = 0


@compiled
def handle_report(
    player: Player, other: Player, world: World, report: Report, strength: Knockback, chance: Stream
) -> None:
    """An attack comes before the movement that was sent with it, so it is judged by the tick before."""
    player.news.swung |= report.swung
    player.news.clicks += report.clicked
    select_slot(player, report)
    if report.attacked:
        melee(player, other, world, strength, chance)
    player.body.sprinting = report.sprint_change > 0 if report.sprint_change != 0 else player.body.sprinting
    if report.teleports == player.teleports:
        handle_items(player, other, world, report, chance)
        push_apart(player.body, other.body)
        _follow_movement(player, world, report, chance)


@compiled
def _follow_movement(player: Player, world: World, report: Report, chance: Stream) -> None:
    """Carry the shadow velocity through one tick, then adopt the position that the client reports."""
    body = player.body
    start, displacement = box_of(body), sub(load(report.position), position_of(body))
    drifting = (body.velocity.x != 0.0) | (body.velocity.z != 0.0) | (body.velocity.y != RESTING_SPEED)
    jumped = False
    # A resting shadow that is reported on level ground would be left as it was, so its tick is skipped.
    if drifting | body.near_odd | (not report.on_ground) | (displacement.y != 0.0):
        travel(body, world, f32(0), f32(0), False, False)
        jumped = body.on_ground and not report.on_ground and displacement.y > 0.0
        if jumped:
            jump(body)
        if body.near_odd:  # among plain cubes, an honest client's move is never blocked
            set_box(body, start)
            _replay(body, world, displacement)
    set_box(body, box_at(load(report.position)))
    body.yaw, body.pitch, body.on_ground = report.yaw, report.pitch, report.on_ground
    bear_move(player, world, displacement, jumped, chance)


@compiled_apart
def _replay(body: Body, world: World, displacement: Vec) -> None:
    move(body, world, displacement)


@compiled
def finish_tick(player: Player, tick: int) -> None:
    """Count down immunity, and decide whether the other client hears where this player is."""
    player.immunity = max(player.immunity - 1, 0)
    if player.news.teleported:
        player.teleports = (player.teleports + 1) & 255
        note_pose(player)
    # Written without branches: from one game to the next, they would be anyone's guess.
    body, told, due = player.body, player.told, tick % BROADCAST_EVERY == 0
    now = rounded_pose(position_of(body), body.yaw, body.pitch)
    shift = max(abs(now.x - told.x), abs(now.y - told.y), abs(now.z - told.z))
    moved = due & ((shift >= LEAST_TOLD_CHANGE) | (tick % REFRESH_EVERY == 0) | (told.on_ground != body.on_ground))
    turned = due & (max(abs(signed_byte(now.yaw - told.yaw)), abs(now.pitch - told.pitch)) >= LEAST_TOLD_CHANGE)
    told.x += (now.x - told.x) * moved
    told.y += (now.y - told.y) * moved
    told.z += (now.z - told.z) * moved
    told.on_ground ^= moved & (told.on_ground != body.on_ground)
    told.yaw += (now.yaw - told.yaw) * turned
    told.pitch += (now.pitch - told.pitch) * turned
    player.news.moved = moved | turned


@compiled
def write_update(player: Player, other: Player, update: Update) -> None:
    update.own, update.other, update.push = player.news, other.news, player.push
    update.other_pose, update.other_sprinting = other.told, other.body.sprinting
    if player.news.teleported:
        store(update.position, position_of(player.body))
        update.yaw, update.pitch = player.body.yaw, player.body.pitch
