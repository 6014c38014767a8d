"""Sumo's scripted bots. They are the yardstick: any change must make them stronger, and raise the version."""

from knockback.engine.action import ATTACK, NO_CLICK, Action
from knockback.engine.angles import heading, in_frame
from knockback.engine.body import position_of, velocity_of
from knockback.engine.geometry import Vec, add, flat_length, load, scale, sub
from knockback.engine.view import View
from knockback.engine.world import World
from knockback.games.melee import footwork, nearest_spot
from knockback.games.mind import LIMITS, Mind, aim_at, guessed_position, keys_towards, may_click, notice
from knockback.games.sumo.platform import clearance_at
from knockback.jit import compiled

VERSION = 2
COAST_TICKS = 5.0  # its velocity times this is about how far a player slides

STYLES = {
    "novice": LIMITS["novice"]._replace(edge_margin=0.5),
    "skilled": LIMITS["skilled"]._replace(reset_ticks=2, edge_margin=1.0),
    "expert": LIMITS["expert"]._replace(
        reset_ticks=1, spacing=3.2, step_in=6, retreat=0.8, strafe_from=2.8, strafe_to=4.5, strafe_ticks=16.0,
        leap_from=6.9, leap_to=9.5, edge_margin=0.8, centring=0.9, poised=True,
    ),
}  # fmt: skip


@compiled
def play(view: View, world: World, mind: Mind) -> Action:
    style, feet = mind.style, position_of(view.body)
    seen = notice(view, mind)
    other = guessed_position(seen, style)
    yaw, pitch = aim_at(view, mind, nearest_spot(view, other))
    centre = in_frame(sub(load(world.site.chart.centre), feet), heading(view.body.yaw + yaw))
    forward, left, jump = footwork(view, mind, seen, other, 1 if centre.x > 0.0 else -1)
    # A bot that has been hit, and does not know it yet, cannot act on the speed that the hit gave it.
    drift = velocity_of(view.body) if view.hurt <= seen.own_hurt else Vec(0.0, 0.0, 0.0)
    if clearance_at(world, add(feet, scale(drift, COAST_TICKS))) < style.edge_margin:
        (forward, left), jump = keys_towards(centre), False
    click = may_click(mind, flat_length(sub(other, feet)) < style.click_range)
    return Action(forward, left, ATTACK if click else NO_CLICK, int(style.sprint), int(jump), yaw, pitch, 0)
