"""Hits, as the server judges them."""

from knockback.engine.aiming import line_is_clear
from knockback.engine.body import eyes_of, position_of, set_velocity, velocity_of
from knockback.engine.chance import Stream
from knockback.engine.geometry import length, sub
from knockback.engine.health import BLOW, credit_melee, knockback_level, melee_damage, wound
from knockback.engine.knockback import Knockback, add_bonus, knock_back
from knockback.engine.packets import pack_velocity
from knockback.engine.player import Player
from knockback.engine.world import World
from knockback.jit import compiled, compiled_apart

IMMUNITY_TICKS = 20  # though only its upper half protects
REACH, BLIND_REACH = 6.0, 3.0  # between the players' feet, with and without a line of sight


@compiled
def is_immune(victim: Player) -> bool:
    return victim.immunity > IMMUNITY_TICKS // 2


@compiled
def shrugs_off(victim: Player, damage: float) -> bool:
    """Whether a hit fails entirely: it comes during immunity, and is no stronger than the one before."""
    return is_immune(victim) and damage <= victim.last_damage


@compiled
def strike(victim: Player, world: World, damage: float, cause: int, chance: Stream) -> tuple[bool, float]:
    """Land a hit that is not shrugged off. Returns whether it was fresh, and the health that it took."""
    fresh = not is_immune(victim)
    lost = wound(victim, world, damage if fresh else damage - victim.last_damage, cause, chance)
    if fresh:
        victim.immunity, victim.news.hurt = IMMUNITY_TICKS, True
    victim.last_damage = damage
    return fresh, lost


@compiled
def push_now(victim: Player) -> None:
    """Send the shadow velocity to the victim's client, where it replaces the real one."""
    victim.news.pushed = True
    pack_velocity(victim.push, velocity_of(victim.body))


@compiled
def melee(attacker: Player, victim: Player, world: World, strength: Knockback, chance: Stream) -> None:
    damage = melee_damage(attacker, world)
    if not shrugs_off(victim, damage):
        _land_melee(attacker, victim, world, damage, strength, chance)


@compiled_apart
def _land_melee(
    attacker: Player, victim: Player, world: World, damage: float, strength: Knockback, chance: Stream
) -> None:
    distance = length(sub(position_of(victim.body), position_of(attacker.body)))
    if distance >= REACH:
        return
    if distance >= BLIND_REACH and not line_is_clear(world, eyes_of(attacker.body), eyes_of(victim.body)):
        return
    shadow = velocity_of(victim.body)
    fresh, dealt = strike(victim, world, damage, BLOW, chance)
    credit_melee(attacker, dealt)
    if fresh:
        knock_back(victim.body, position_of(attacker.body), strength, chance)
    levels = knockback_level(attacker, world) + int(attacker.body.sprinting)
    if levels > 0:
        attacker.news.sprint_ended |= attacker.body.sprinting
        add_bonus(victim.body, attacker.body, levels, strength)
    if fresh:
        attacker.news.hits += 1
        push_now(victim)
        set_velocity(victim.body, shadow)
