"""What games with a kit add to the state and the reward terms."""

from knockback.engine.aiming import BLOCK_REACH
from knockback.engine.angles import from_frame, in_frame, pitch_towards, wrapped, yaw_towards
from knockback.engine.body import eyes_of, position_of
from knockback.engine.building import may_break, may_build
from knockback.engine.duel import Duel
from knockback.engine.gear import MAX_HEALTH
from knockback.engine.geometry import Vec, add, clamp, flat_length, floor, length, load, scale, sub
from knockback.engine.hand import FULL_DRAW, held_kind
from knockback.engine.items import APPLE, BLOCKS, BOW, ITEM_KIND, PICKAXE, ROD, SHOVEL, SWORD
from knockback.engine.packets import VELOCITY_UNITS, position_in
from knockback.engine.view import View, offset_to_other
from knockback.engine.world import World
from knockback.games.arms import BOW_RANGE, in_view, mark_for
from knockback.games.game import Terms, score_duel
from knockback.games.state import AIM, DuelState, is_on_screen, observe_duel
from knockback.games.terrain import level_at
from knockback.games.travel import block_in_sight
from knockback.jit import compiled, compiled_apart, f32

FAR = 32.0  # blocks that read as 1
MISSILE_RANGE = 16.0
FINE_AIM = 3.0  # degrees
STEP, STRIDE = 1.0, 2.5  # how far off the ground is felt, in blocks


class ArmedTerms(Terms):
    damage_dealt: f32  # in points of health, absorption included
    damage_taken: f32
    critical: f32
    shot: f32
    arrow_hit: f32
    rod_hit: f32
    block_placed: f32
    block_broken: f32
    apple_eaten: f32


@compiled
def score_armed(duel: Duel, world: World, seat: int, terms: ArmedTerms) -> None:
    score_duel(duel, world, seat, terms)
    deeds = duel.seats[seat].player.gear.deeds
    terms.damage_dealt, terms.damage_taken, terms.critical = deeds.damage_dealt, deeds.damage_taken, deeds.criticals
    terms.shot, terms.arrow_hit, terms.rod_hit = deeds.shots, deeds.arrow_hits, deeds.rod_hits
    terms.block_placed, terms.block_broken, terms.apple_eaten = deeds.placed, deeds.broken, deeds.eaten


class ArmedState(DuelState):
    health: f32
    food: f32
    arrows: f32
    stack: f32
    holds_sword: f32
    holds_tool: f32
    holds_bow: f32
    holds_rod: f32
    holds_apple: f32
    holds_blocks: f32
    using: f32
    use_time: f32
    digging: f32
    hook_out: f32
    against_wall: f32
    floating: f32
    other_far: f32
    other_health: f32
    other_holds_sword: f32
    other_holds_bow: f32
    other_holds_rod: f32
    other_use_time: f32
    aim_shot_clear: f32
    aim_shot_yaw: f32
    aim_shot_pitch: f32
    aim_shot_yaw_near: f32
    aim_shot_pitch_near: f32
    block_aimed: f32
    block_breakable: f32
    block_underfoot: f32
    missile: f32
    missile_ahead: f32
    missile_left: f32
    missile_up: f32
    missile_speed_ahead: f32
    missile_speed_left: f32
    ground: f32
    ground_ahead: f32
    ground_ahead_left: f32
    ground_ahead_right: f32
    ground_left: f32
    ground_right: f32
    ground_behind: f32
    ground_far_ahead: f32
    ground_far_left: f32
    ground_far_right: f32
    ground_far_behind: f32
    ground_farther_ahead: f32


@compiled
def observe_armed(view: View, world: World, ahead: Vec, state: ArmedState) -> None:
    observe_duel(view, world, ahead, state)
    hand, status, kind = view.gear, view.gear.status, held_kind(view)
    state.health, state.food = (status.health + status.absorption) / MAX_HEALTH, status.food / 20
    state.arrows, state.stack = min(status.inventory.arrows / 5, 2.0), min(status.inventory.counts[hand.slot] / 8, 1.0)
    state.holds_sword, state.holds_tool, state.holds_bow = kind == SWORD, kind in (PICKAXE, SHOVEL), kind == BOW
    state.holds_rod, state.holds_apple, state.holds_blocks = kind == ROD, kind == APPLE, kind == BLOCKS
    state.using, state.use_time = hand.use_ticks > 0, min(hand.use_ticks / FULL_DRAW, 1.6)
    state.digging, state.hook_out = hand.dig_progress * hand.digging, status.hook_out
    state.against_wall, state.floating = view.body.hit_wall, view.body.floating

    theirs = ITEM_KIND[status.other_item]
    state.other_far, state.other_health = (
        min(length(offset_to_other(view)) / FAR, 8.0),
        status.other_health / MAX_HEALTH,
    )
    state.other_holds_sword, state.other_holds_bow, state.other_holds_rod = (
        theirs == SWORD,
        theirs == BOW,
        theirs == ROD,
    )
    state.other_use_time = min(status.other_use_ticks / FULL_DRAW, 1.6)
    state.aim_shot_clear = state.aim_shot_yaw = state.aim_shot_pitch = 0.0
    state.aim_shot_yaw_near = state.aim_shot_pitch_near = 0.0
    state.block_aimed = state.block_breakable = state.block_underfoot = 0.0
    if kind == BOW:
        _observe_shot(view, world, state)
    elif kind in (PICKAXE, SHOVEL, BLOCKS):
        _observe_block(view, world, state)
    state.missile = state.missile_ahead = state.missile_left = state.missile_up = 0.0
    state.missile_speed_ahead = state.missile_speed_left = 0.0
    if status.blip_count > 0:
        _observe_missile(view, world, ahead, state)
    _observe_ground(world, position_of(view.body), ahead, state)


@compiled
def _observe_ground(world: World, feet: Vec, ahead: Vec, state: ArmedState) -> None:
    """All are read before any is written, which lets the compiler work out once what the readings share."""

    def at(forward: float, left: float) -> float:
        return level_at(world, add(feet, from_frame(forward, left, ahead))) / 4

    along = at(-STRIDE, 0.0), at(-STEP, 0.0), at(0.0, 0.0), at(STEP, 0.0), at(STRIDE, 0.0), at(2 * STRIDE, 0.0)
    left = at(0.0, STEP), at(STEP, STEP), at(STRIDE, STRIDE)
    right = at(0.0, -STEP), at(STEP, -STEP), at(STRIDE, -STRIDE)
    state.ground_far_behind, state.ground_behind, state.ground = along[:3]
    state.ground_ahead, state.ground_far_ahead, state.ground_farther_ahead = along[3:]
    state.ground_left, state.ground_ahead_left, state.ground_far_left = left
    state.ground_right, state.ground_ahead_right, state.ground_far_right = right


@compiled_apart
def _observe_shot(view: View, world: World, state: ArmedState) -> None:
    """The turn that a full draw needs to hit an opponent who runs straight on."""
    other = load(view.other.position)
    way = sub(mark_for(view, other, load(view.other.motion)), eyes_of(view.body))
    yaw, pitch = wrapped(yaw_towards(way) - view.body.yaw), pitch_towards(way) - view.body.pitch
    state.aim_shot_clear = flat_length(way) < BOW_RANGE and in_view(view, world, other)
    state.aim_shot_yaw, state.aim_shot_pitch = clamp(yaw / AIM, -2.0, 2.0), clamp(pitch / AIM, -2.0, 2.0)
    state.aim_shot_yaw_near = clamp(yaw / FINE_AIM, -1.0, 1.0)
    state.aim_shot_pitch_near = clamp(pitch / FINE_AIM, -1.0, 1.0)


@compiled_apart
def _observe_block(view: View, world: World, state: ArmedState) -> None:
    """The block that the game outlines, and whether one placed against it would lie level with the floor."""
    hit = block_in_sight(view, world, 0.0)
    if hit.distance <= BLOCK_REACH:
        state.block_aimed, state.block_breakable = 1.0, may_break(world, hit.cell)
        state.block_underfoot = hit.beyond.y == floor(view.body.low.y + 0.01) - 1 and may_build(world, hit.beyond)


@compiled_apart
def _observe_missile(view: View, world: World, ahead: Vec, state: ArmedState) -> None:
    """The nearest of the opponent's arrows and hook."""
    nearest = 1e9
    for index in range(view.gear.status.blip_count):
        blip = view.gear.status.blips[index]
        offset = sub(position_in(blip), eyes_of(view.body))
        if (
            not blip.own
            and length(offset) < nearest
            and (not view.blinkered or is_on_screen(view, world, position_in(blip)))
        ):
            nearest, at = length(offset), scale(in_frame(offset, ahead), 1 / MISSILE_RANGE)
            speed = in_frame(Vec(blip.speed_x / VELOCITY_UNITS, 0.0, blip.speed_z / VELOCITY_UNITS), ahead)
            state.missile, state.missile_speed_ahead, state.missile_speed_left = 1.0, speed.z / 3, speed.x / 3
            state.missile_ahead, state.missile_left = clamp(at.z, -4.0, 4.0), clamp(at.x, -4.0, 4.0)
            state.missile_up = clamp(at.y, -4.0, 4.0)
