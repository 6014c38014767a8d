"""Damage and what lessens it, hunger, and healing."""

import math

from knockback.engine.chance import Stream, below
from knockback.engine.gear import GONE, MAX_FOOD, MAX_HEALTH, MISSILES, armed, item_in, kind_in
from knockback.engine.items import BOW, HOTBAR, ITEM_DAMAGE, SWORD
from knockback.engine.player import Player
from knockback.engine.world import World
from knockback.jit import compiled, f32

BLOW, FALL, VOID = range(3)  # armour lessens a blow; protection a blow or a fall
CRITICAL, SHARPNESS = 1.5, 1.25
HEAL_TICKS, HEAL_FROM, HEAL_EXHAUSTION = 80, 18, 3.0  # natural regeneration, from this much food
HIT_EXHAUSTION, EXHAUSTION_A_POINT = 0.3, 4.0
APPLE_FOOD, APPLE_SATURATION, APPLE_ABSORPTION = 4, 9.6, 4.0
APPLE_ABSORPTION_TICKS, APPLE_REGENERATION_TICKS, APPLE_HEAL_TICKS = 2400, 100, 25


@armed()
def withhold(player: Player, slots: int) -> None:
    player.gear.withheld = slots


@armed()
def equip(player: Player, world: World) -> None:
    """Full health and a fresh kit."""
    life = player.gear
    life.inventory = world.site.gear.inventory
    for slot in range(HOTBAR):
        if life.withheld >> slot & 1:
            life.inventory.arrows *= kind_in(life.inventory, slot) != BOW
            life.inventory.counts[slot] = 0
    life.health, life.food, life.saturation = MAX_HEALTH, MAX_FOOD, 5.0
    life.absorption = life.exhaustion = life.fall_distance = 0.0
    life.use_ticks = life.heal_timer = life.regeneration_ticks = life.absorption_ticks = life.arrow_timer = 0
    for index in range(MISSILES):
        life.missiles[index].phase = GONE


@armed(False)
def is_critical(attacker: Player) -> bool:
    return attacker.gear.fall_distance > 0.0 and not attacker.body.on_ground and not attacker.body.floating


@armed(0.0)
def melee_damage(attacker: Player, world: World) -> float:
    life, kit = attacker.gear, world.site.gear
    damage = ITEM_DAMAGE[item_in(life.inventory, life.slot)] * (CRITICAL if is_critical(attacker) else 1.0)
    damage += SHARPNESS * kit.sharpness if kind_in(life.inventory, life.slot) == SWORD else 0.0
    return damage if kit.damage else 0.0


@armed(0)
def knockback_level(attacker: Player, world: World) -> int:
    return world.site.gear.knockback + 0 if kind_in(attacker.gear.inventory, attacker.gear.slot) == SWORD else 0


@armed(0.0)
def wound(victim: Player, world: World, damage: float, cause: int, chance: Stream) -> float:
    """Lessen some damage by blocking, armour and protection, take the rest, and return that."""
    life, kit, left = victim.gear, world.site.gear, f32(damage)
    if cause == BLOW and left > 0.0:
        if life.use_ticks > 0 and kind_in(life.inventory, life.slot) == SWORD:
            left = (left + f32(1)) * f32(0.5)
        left = left * f32(25 - kit.armour_points) / f32(25)
        life.exhaustion += HIT_EXHAUSTION
    if cause != VOID and kit.protection_points > 0:
        points = (kit.protection_points + 1) // 2 + below(chance, kit.protection_points // 2 + 1)
        left = left * f32(25 - min(points, 20)) / f32(25)
    left = min(left, life.health + life.absorption)
    life.health = (
        max(life.health - max(left - life.absorption, f32(0)), f32(0))
        if left < life.health + life.absorption
        else f32(0)
    )
    life.absorption = max(life.absorption - left, f32(0))
    life.deeds.damage_taken += left
    return left * 1.0


@armed()
def credit_melee(attacker: Player, dealt: float) -> None:
    attacker.gear.deeds.damage_dealt += dealt
    attacker.gear.deeds.criticals += is_critical(attacker)
    attacker.gear.exhaustion += HIT_EXHAUSTION


@compiled
def fall_damage(distance: float) -> float:
    return max(math.ceil(distance - 3.0) * 1.0, 0.0)


@compiled
def heal(player: Player, points: float) -> None:
    if player.gear.health > 0.0:
        player.gear.health = min(player.gear.health + points, MAX_HEALTH)


@compiled
def eat_apple(player: Player, world: World) -> None:
    life = player.gear
    life.inventory.counts[life.slot] -= 1
    life.food = min(life.food + APPLE_FOOD, MAX_FOOD)
    life.saturation = min(life.saturation + APPLE_SATURATION, life.food)
    life.absorption, life.absorption_ticks = APPLE_ABSORPTION, APPLE_ABSORPTION_TICKS
    life.regeneration_ticks = APPLE_REGENERATION_TICKS
    life.deeds.eaten += 1
    if world.site.gear.apples_heal_fully:
        heal(player, MAX_HEALTH)


@compiled
def metabolise(player: Player, world: World) -> None:
    """One tick of effects, hunger and natural regeneration."""
    life = player.gear
    if life.regeneration_ticks > 0:
        heal(player, 1.0 if life.regeneration_ticks % APPLE_HEAL_TICKS == 0 else 0.0)
        life.regeneration_ticks -= 1
    if life.absorption_ticks > 0:
        life.absorption_ticks -= 1
        life.absorption = life.absorption if life.absorption_ticks > 0 else 0.0
    if life.exhaustion > EXHAUSTION_A_POINT:
        life.exhaustion -= EXHAUSTION_A_POINT
        if life.saturation > 0.0:
            life.saturation = max(life.saturation - 1.0, 0.0)
        elif world.site.gear.hunger:
            life.food = max(life.food - 1, 0)
    life.heal_timer = life.heal_timer + 1 if life.food >= HEAL_FROM and life.health < MAX_HEALTH else 0
    if life.heal_timer >= HEAL_TICKS:
        heal(player, 1.0)
        life.exhaustion += HEAL_EXHAUSTION
        life.heal_timer = 0
