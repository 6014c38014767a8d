"""The bots of Classic Duels. They are the yardstick: any change must make them stronger, and raise the version."""

from knockback.engine.action import Action
from knockback.engine.view import View
from knockback.engine.world import World
from knockback.games.arms import hunt
from knockback.games.mind import LIMITS, Mind, notice
from knockback.jit import compiled

VERSION = 1

STYLES = {
    "novice": LIMITS["novice"],
    "skilled": LIMITS["skilled"]._replace(reset_ticks=2, bow_from=28.0, bow_to=40.0),
    "expert": LIMITS["expert"]._replace(
        reset_ticks=1, spacing=1.3, strafe_from=1.7, strafe_to=5.9, leap_from=4.4, leap_to=6.6, bounds=True,
        bow_from=7.8, bow_to=31.0, rod_from=4.8, rod_to=6.9,
    ),
}  # fmt: skip


@compiled
def play(view: View, world: World, mind: Mind) -> Action:
    return hunt(view, world, mind, notice(view, mind))
