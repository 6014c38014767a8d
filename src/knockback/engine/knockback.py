"""Knockback, which the server works out from its own shadow of the victim's velocity."""

import math
from typing import NamedTuple

from knockback.engine.angles import heading
from knockback.engine.body import Body, position_of, scale_flat_velocity, set_velocity, velocity_of
from knockback.engine.chance import Stream, uniform
from knockback.engine.geometry import Vec, add, flat_length, scale, sub
from knockback.jit import compiled, f64

ATTACKER_SLOWDOWN = 0.6  # of the horizontal velocity, on a sprint hit
PUSH_RANGE, PUSH_STRENGTH = 0.8, 0.05  # between the players' centres on each axis; blocks a tick


class Knockback(NamedTuple):
    """Knockback strengths in blocks a tick. The defaults are the unmodified game's; many servers change them."""

    horizontal: f64 = 0.4
    """Away from the attacker, on every fresh hit."""
    vertical: f64 = 0.4
    """Upwards, on every fresh hit."""
    vertical_limit: f64 = 0.4
    """The most upward speed before the bonus."""
    bonus_horizontal: f64 = 0.5
    """Along the attacker's facing, for a sprint hit and for each level of Knockback."""
    bonus_vertical: f64 = 0.1
    """Upwards, for any bonus."""
    kept: f64 = 0.5
    """The share of its velocity that the victim keeps."""


@compiled
def stretched(strength: Knockback, farther: float, higher: float) -> Knockback:
    """Stronger by one share along the ground, and by another upwards."""
    along, up = 1.0 + farther, 1.0 + higher
    return Knockback(
        strength.horizontal * along,
        strength.vertical * up,
        strength.vertical_limit * up,
        strength.bonus_horizontal * along,
        strength.bonus_vertical * up,
        strength.kept,
    )


@compiled
def knock_back(victim: Body, source: Vec, strength: Knockback, chance: Stream) -> None:
    """The base knockback of a fresh hit, away from where the attacker stands."""
    away = sub(position_of(victim), source)
    if flat_length(away) < 0.01:
        away = heading(uniform(chance, 0.0, 360.0))
    away = scale(away, strength.horizontal / flat_length(away))
    kept = scale(velocity_of(victim), strength.kept)
    set_velocity(
        victim, Vec(kept.x + away.x, min(kept.y + strength.vertical, strength.vertical_limit), kept.z + away.z)
    )


@compiled
def add_bonus(victim: Body, attacker: Body, levels: int, strength: Knockback) -> None:
    """The extra knockback of a sprint hit or an enchantment, which costs the attacker its sprint."""
    push = scale(heading(attacker.yaw), strength.bonus_horizontal * levels)
    set_velocity(victim, add(velocity_of(victim), Vec(push.x, strength.bonus_vertical, push.z)))
    stop_sprint(attacker)


@compiled
def stop_sprint(attacker: Body) -> None:
    scale_flat_velocity(attacker, ATTACKER_SLOWDOWN)
    attacker.sprinting = False


@compiled
def push_apart(a: Body, b: Body) -> None:
    """Nudge two shadows apart. Players never feel this, except through their next knockback."""
    gap = sub(position_of(b), position_of(a))
    apart = max(abs(gap.x), abs(gap.z))
    if 0.01 <= apart < PUSH_RANGE and a.low.y < b.high.y and b.low.y < a.high.y:
        push = scale(Vec(gap.x, 0.0, gap.z), PUSH_STRENGTH / math.sqrt(apart))
        set_velocity(a, sub(velocity_of(a), push))
        set_velocity(b, add(velocity_of(b), push))
