"""A client's view: all that a player knows. Observations, frames and bots read nothing else but the blocks."""

from knockback.engine.angles import wrapped
from knockback.engine.body import Body, position_of
from knockback.engine.gear import Hand
from knockback.engine.geometry import StoredVec, Vec, add, flat_length, load, scale, store, sub
from knockback.engine.packets import Pose, degrees_in, position_in
from knockback.jit import Record, compiled, f32, i8, i32, u8, u32

HURT_TICKS, SWING_TICKS, GLIDE_TICKS = 10, 6, 3
FIELD_OF_VIEW = 70.0  # degrees, vertical


class Figure(Record):
    """Another player, where the client draws and hit-tests it: on its way to the last place reported."""

    position: StoredVec
    motion: StoredVec  # how far it was seen to move in the last tick
    goal: Pose
    yaw: f32
    pitch: f32
    stride: f32  # how far the limbs swing, from 0 to 1
    paces: f32  # the phase of that swing
    skin: u32
    glide: i8  # ticks left of each
    hurt: i8
    swing: i8
    sprinting: bool


class View(Record):
    body: Body
    other: Figure
    sent_position: StoredVec
    tick: i32
    ping: f32  # round trip, in milliseconds
    zoom: f32  # of the field of view
    skin: u32
    scenery: u32  # names the emblems of this game
    hurt: i8  # ticks left of each
    swing: i8
    miss_cooldown: i8
    unsent_ticks: i8
    teleports: u8
    sent_sprinting: bool
    sprint_fresh: bool  # the server has been told of a sprint, and has not ended it since
    sneaking: bool  # set for a person at the keyboard; agents have no such action
    side: i8  # which of a pair of spawns is its own
    blinkered: bool  # its state leaves out what is off screen
    gear: Hand


@compiled
def show_at(figure: Figure, pose: Pose) -> None:
    """Put a figure somewhere at once."""
    figure.goal, figure.glide = pose, 0
    figure.yaw, figure.pitch = degrees_in(pose.yaw), degrees_in(pose.pitch)
    store(figure.position, position_in(pose))


@compiled
def ease(figure: Figure) -> None:
    """Cover a third, then half, then all of what is left of the way to the reported place."""
    share = 1 / 3 if figure.glide == 3 else 1 / 2 if figure.glide == 2 else 1.0
    motion = scale(sub(position_in(figure.goal), load(figure.position)), share)
    store(figure.position, add(load(figure.position), motion))
    store(figure.motion, motion)
    figure.yaw += wrapped(degrees_in(figure.goal.yaw) - figure.yaw) * share
    figure.pitch += (degrees_in(figure.goal.pitch) - figure.pitch) * share
    figure.stride += (min(4.0 * flat_length(motion), 1.0) - figure.stride) * 0.4
    figure.paces += figure.stride
    figure.glide = max(figure.glide - 1, 0)
    figure.hurt = max(figure.hurt - 1, 0)
    figure.swing = max(figure.swing - 1, 0)


@compiled
def restarted_swing(ticks_left: int) -> int:
    """A click starts a new swing only once the last one is half done."""
    return SWING_TICKS if ticks_left <= SWING_TICKS // 2 else ticks_left


@compiled
def offset_to_other(view: View) -> Vec:
    return sub(load(view.other.position), position_of(view.body))
