"""A player as the server holds it."""

from knockback.engine.body import Body, place, position_of
from knockback.engine.gear import Life
from knockback.engine.geometry import Vec
from knockback.engine.packets import News, Pose, Push, rounded_pose
from knockback.jit import Record, compiled, f32, i8, u8


class Player(Record):
    body: Body  # where the client last said it was. Clients never report velocity, so this one is only a shadow
    news: News
    told: Pose  # what the other client last heard
    push: Push
    last_damage: f32
    immunity: i8  # counts down from 20 after a fresh hit
    teleports: u8  # reports count only once the client has obeyed as many
    side: i8
    gear: Life


@compiled
def teleport(player: Player, feet: Vec, yaw: float, pitch: float) -> None:
    place(player.body, feet, yaw, pitch)
    player.news.teleported = True


@compiled
def note_pose(player: Player) -> None:
    """Make the player's present pose the one that others are told."""
    body, told = player.body, player.told
    told.x, told.y, told.z, told.yaw, told.pitch = rounded_pose(position_of(body), body.yaw, body.pitch)
    told.on_ground = body.on_ground
