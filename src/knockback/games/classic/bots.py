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
    "skilled": LIMITS["skilled"]._replace(reset_ticks=2, bow_from=20.0, bow_to=35.0),
    "expert": LIMITS["expert"]._replace(
        reset_ticks=1, spacing=3.0, strafe_from=2.8, strafe_to=4.5, leap_from=2.0, leap_to=4.5, bounds=True,
        bow_from=14.0, bow_to=45.0, rod_from=4.0, rod_to=6.5,
    ),
}  # fmt: skip


@compiled
def play(view: View, world: World, mind: Mind) -> Action:
    return hunt(view, world, mind, notice(view, mind))
