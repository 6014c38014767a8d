"""Small surprises that keep an agent from learning one set course of a fight."""

from knockback.engine.angles import heading
from knockback.engine.body import box_at, position_of
from knockback.engine.chance import below, happens, uniform
from knockback.engine.collision import collides
from knockback.engine.duel import Conditions, Duel
from knockback.engine.geometry import Vec, add, length, scale, shifted, sub
from knockback.engine.player import teleport
from knockback.engine.world import World
from knockback.jit import compiled, compiled_apart

SHOVE_RANGE, SHOVE_DISTANCE, SHOVE_TURN = 4.0, 1.5, 90.0  # blocks, blocks and degrees


@compiled
def maybe_shove(duel: Duel, world: World, conditions: Conditions) -> None:
    """Now and then displace and turn a player who is near the other, though never into a wall or over a drop."""
    if conditions.shoves > 0.0 and happens(duel.chance, conditions.shoves):
        _shove(duel, world)


@compiled_apart
def _shove(duel: Duel, world: World) -> None:
    index = below(duel.chance, 2)
    player, other = duel.seats[index].player, duel.seats[1 - index].player
    feet = position_of(player.body)
    goal = add(feet, scale(heading(uniform(duel.chance, 0.0, 360.0)), uniform(duel.chance, 0.0, SHOVE_DISTANCE)))
    safe = not collides(world, box_at(goal)) and collides(world, shifted(box_at(goal), Vec(0.0, -0.5, 0.0)))
    if safe and length(sub(feet, position_of(other.body))) < SHOVE_RANGE:
        teleport(player, goal, player.body.yaw + uniform(duel.chance, -SHOVE_TURN, SHOVE_TURN), player.body.pitch)
