"""The server's side of items and health, report by report."""

from knockback.engine.blocks import AIR
from knockback.engine.body import box_of, position_of
from knockback.engine.building import centre_of, load_cell, may_break, may_place
from knockback.engine.chance import Stream
from knockback.engine.combat import push_now, shrugs_off, strike
from knockback.engine.gear import BREAK, GONE, HOOK, MISSILES, PLACE, Status, armed, item_in, kind_in
from knockback.engine.geometry import Vec, flat_length, floor, grown, length, sub
from knockback.engine.hand import EAT_TICKS
from knockback.engine.health import BLOW, FALL, VOID, eat_apple, fall_damage, metabolise
from knockback.engine.items import APPLE, BLOCKS, BOW, ROD
from knockback.engine.missiles import cast_or_reel, shoot
from knockback.engine.packets import POSITION_UNITS, Report, Update, packed_speed
from knockback.engine.player import Player
from knockback.engine.shapes import LAVA
from knockback.engine.surroundings import touches
from knockback.engine.world import World, set_block
from knockback.jit import compiled, compiled_apart

EDIT_REACH = 8.0  # from the feet to the block's centre
VOID_Y, VOID_DAMAGE, LAVA_DAMAGE = -64.0, 4.0, 4.0
WALK_EXHAUSTION, SPRINT_EXHAUSTION = 0.01, 0.1  # a block
JUMP_EXHAUSTION, SPRINT_JUMP_EXHAUSTION = 0.2, 0.8


@armed()
def clear_deeds(player: Player) -> None:
    deeds = player.gear.deeds
    deeds.damage_dealt = deeds.damage_taken = 0.0
    deeds.criticals = deeds.shots = deeds.arrow_hits = deeds.rod_hits = deeds.placed = deeds.broken = deeds.eaten = 0


@armed()
def select_slot(player: Player, report: Report) -> None:
    if report.gear.slot != player.gear.slot:
        player.gear.slot, player.gear.use_ticks = report.gear.slot, 0


@armed()
def handle_items(player: Player, other: Player, world: World, report: Report, chance: Stream) -> None:
    life, done = player.gear, report.gear
    if done.released or done.cast or done.edit:
        _act(player, other, world, report, chance)
    life.use_ticks = life.use_ticks + 1 if done.using else 0
    if life.use_ticks >= EAT_TICKS and kind_in(life.inventory, life.slot) == APPLE:
        eat_apple(player, world)
        life.use_ticks = 0
    kit = world.site.gear
    if kit.arrow_return > 0 and life.inventory.arrows < kit.inventory.arrows:
        life.arrow_timer += 1
        if life.arrow_timer > kit.arrow_return:
            life.inventory.arrows += 1
            life.arrow_timer = 0
    metabolise(player, world)


@compiled_apart
def _act(player: Player, other: Player, world: World, report: Report, chance: Stream) -> None:
    life, done = player.gear, report.gear
    kind, cell = kind_in(life.inventory, life.slot), load_cell(done.cell)
    if done.released and kind == BOW:
        shoot(player, world, chance)
    if done.cast and kind == ROD:
        cast_or_reel(player, other, chance)
    if done.edit and length(sub(centre_of(cell), position_of(player.body))) < EDIT_REACH:
        player.news.swung = True
        if done.edit == BREAK and may_break(world, cell):
            set_block(world, cell, AIR)
            life.deeds.broken += 1
        elif done.edit == PLACE and kind == BLOCKS and may_place(world, cell, box_of(player.body), box_of(other.body)):
            set_block(world, cell, world.site.gear.placed[player.side] + 0)
            life.inventory.counts[life.slot] -= 1
            life.deeds.placed += 1


@armed()
def bear_move(player: Player, world: World, move: Vec, jumped: bool, chance: Stream) -> None:
    """The cost of a move that has been adopted: exhaustion, falls, lava and the void."""
    life, body, kit = player.gear, player.body, world.site.gear
    if kit.hunger:
        life.exhaustion += (SPRINT_JUMP_EXHAUSTION if body.sprinting else JUMP_EXHAUSTION) if jumped else 0.0
        life.exhaustion += (
            flat_length(move) * (SPRINT_EXHAUSTION if body.sprinting else WALK_EXHAUSTION) * body.on_ground
        )
    if body.floating:
        life.fall_distance = 0.0
    if body.on_ground and life.fall_distance > 3.0 and kit.fall_damage:
        _suffer(player, world, fall_damage(life.fall_distance * 1.0), FALL, chance)
    life.fall_distance = 0.0 if body.on_ground else life.fall_distance - min(move.y, 0.0)
    if body.low.y < VOID_Y:
        _suffer(player, world, VOID_DAMAGE, VOID, chance)
    elif body.near_odd and touches(world, grown(box_of(body), Vec(-0.1, -0.4, -0.1)), LAVA):
        _suffer(player, world, LAVA_DAMAGE, BLOW, chance)


@compiled_apart
def _suffer(player: Player, world: World, damage: float, cause: int, chance: Stream) -> None:
    if world.site.gear.damage and not shrugs_off(player, damage) and strike(player, world, damage, cause, chance)[0]:
        push_now(player)


@armed()
def write_status(player: Player, other: Player, reports_read: int, update: Update) -> None:
    describe(player, other, update.gear)
    update.gear.reports_read = reports_read


@compiled
def describe(player: Player, other: Player, status: Status) -> None:
    life, rival = player.gear, other.gear
    status.health, status.absorption, status.food, status.inventory = (
        life.health,
        life.absorption,
        life.food,
        life.inventory,
    )
    status.other_health, status.other_use_ticks = rival.health + rival.absorption, rival.use_ticks
    status.other_item, status.score, status.other_score = item_in(rival.inventory, rival.slot), life.score, rival.score
    status.hook_out, status.blip_count = False, 0
    if life.missiles_out + rival.missiles_out > 0:
        status.hook_out = life.missiles[HOOK].phase != GONE
        _add_blips(player, True, status)
        _add_blips(other, False, status)


@compiled_apart
def _add_blips(owner: Player, own: bool, status: Status) -> None:
    for index in range(MISSILES):
        missile = owner.gear.missiles[index]
        if missile.phase != GONE:
            blip, at, speed = status.blips[status.blip_count], missile.position, missile.velocity
            blip.x, blip.y, blip.z = (
                floor(at.x * POSITION_UNITS),
                floor(at.y * POSITION_UNITS),
                floor(at.z * POSITION_UNITS),
            )
            blip.speed_x, blip.speed_y, blip.speed_z = (
                packed_speed(speed.x),
                packed_speed(speed.y),
                packed_speed(speed.z),
            )
            blip.hook, blip.own = index == HOOK, own
            status.blip_count += 1
