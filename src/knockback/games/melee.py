"""How bots fight at arm's length, in any game."""

from typing import NamedTuple

import numpy as np

from knockback.engine.angles import heading
from knockback.engine.body import EYE_HEIGHT, HEIGHT, position_of
from knockback.engine.chance import below, happens, uniform
from knockback.engine.geometry import Vec, clamp, dot, flat_length, sub
from knockback.engine.view import View
from knockback.games.mind import FASTEST_REACTION, MOST_CLICKS, SLOWEST_REACTION, Mind, Sighting, Style
from knockback.jit import compiled

FIGHT_RANGE = 5.0


class Footwork(NamedTuple):
    forward: int
    left: int
    jump: bool


@compiled
def nearest_spot(view: View, feet: Vec) -> Vec:
    """The point on the opponent that is quickest to reach: level with one's own eyes where it can be."""
    return Vec(feet.x, clamp(view.body.low.y + EYE_HEIGHT, feet.y + 0.3, feet.y + HEIGHT - 0.3), feet.z)


@compiled
def footwork(view: View, mind: Mind, seen: Sighting, feet: Vec, safer_side: int) -> Footwork:
    """Close in on the opponent at `feet`, renewing the sprint, keeping distance and strafing as the style says."""
    style, distance = mind.style, flat_length(sub(feet, position_of(view.body)))
    mind.reset = max(mind.reset - 1, -SLOWEST_REACTION - 1)
    if seen.sprint_spent and style.reset_ticks > 0 and mind.reset < -style.reaction:
        mind.reset = style.reset_ticks
    forward = 0 if mind.reset > 0 else 1
    if distance < 2.5 and dot(sub(feet, position_of(view.body)), heading(view.body.yaw)) < 0.8 * distance:
        forward = 0  # it would only run rings round the opponent
    steady = seen.own_hurt <= 1  # not reeling from a hit
    if steady and seen.hurt - style.reaction > style.step_in:
        forward = -1 if distance < style.retreat else 0 if distance < style.spacing else forward

    mind.side_ticks -= 1
    if mind.side_ticks <= 0:
        mind.side_ticks = int(style.strafe_ticks * uniform(mind.chance, 0.5, 1.5))
        mind.side = safer_side if happens(mind.chance, style.centring) else 2 * below(mind.chance, 2) - 1
    left = mind.side if steady and style.strafe_from < distance < style.strafe_to else 0
    hop = style.jumps > 0.0 and distance < FIGHT_RANGE and happens(mind.chance, style.jumps)
    jump = hop or style.leap_from < distance < style.leap_to
    if style.poised:  # whoever is in the air when the next blows fall has the shorter reach
        left, jump = left if seen.hurt > 0 else 0, jump and seen.own_hurt == 0
    return Footwork(forward, left, jump)


def random_melee_style(rng: np.random.Generator) -> Style:
    """A style drawn from wide ranges, from clumsy to sharp, each tactic being left out about half the time."""

    def sometimes(low: float, high: float) -> float:
        return rng.uniform(low, high) if rng.random() < 0.5 else 0.0

    spacing = sometimes(2.0, 4.0)
    return Style(
        reaction=int(rng.integers(FASTEST_REACTION, SLOWEST_REACTION + 1)),
        aim_error=rng.uniform(0.5, 7.0),
        turn=rng.uniform(15.0, 45.0),
        clicks=rng.uniform(5.0, MOST_CLICKS),
        tracking=rng.uniform(0.5, 1.0),
        lead=rng.uniform(0.0, 1.0),
        click_range=rng.uniform(3.4, 6.0),
        sprint=rng.random() < 0.9,
        reset_ticks=int(rng.choice([0, 1, 1, 2, 3])),
        spacing=spacing,
        retreat=sometimes(0.0, spacing),
        strafe_from=sometimes(0.0, 3.5),
        strafe_to=sometimes(3.0, 8.0),
        strafe_ticks=rng.uniform(4.0, 30.0),
        leap_from=rng.uniform(3.0, 8.0),
        leap_to=sometimes(5.0, 12.0),
        jumps=sometimes(0.0, 0.5) ** 2,
        edge_margin=rng.uniform(0.0, 2.0),
        centring=rng.uniform(0.0, 1.0),
        step_in=int(rng.integers(2, 9)),
        poised=rng.random() < 0.5,
        lurks=rng.choice([0.01, rng.uniform(3.0, 8.0), rng.uniform(3.0, 20.0)]) * (rng.random() < 0.12),
    )
