"""What client and server tell each other in a tick, rounded as the real packets are."""

from typing import NamedTuple

from knockback.engine.gear import Blip, ItemReport, Status
from knockback.engine.geometry import StoredVec, Vec, clamp, floor
from knockback.jit import Record, compiled, f32, i8, i16, i32, u8

POSITION_UNITS = 32  # a block, for other players
VELOCITY_UNITS = 8000  # a block a tick
ANGLE_UNITS = 256  # a turn
FASTEST = 3.9  # blocks a tick


class Report(Record):
    """From a client, every tick."""

    position: StoredVec
    arrival: f32  # in ticks since the game began
    yaw: f32
    pitch: f32
    sprint_change: i8  # 1 for a start and -1 for a stop
    teleports: u8  # how many it has obeyed
    on_ground: bool
    clicked: bool  # no real packet says so; it is kept for reward terms
    swung: bool
    attacked: bool
    gear: ItemReport


class Pose(Record):
    """A player as others are told of it."""

    x: i32
    y: i32
    z: i32
    yaw: i8
    pitch: i8
    on_ground: bool


class Push(Record):
    x: i16
    y: i16
    z: i16


class News(Record):
    """What befell a player in one server tick."""

    swung: bool
    hurt: bool  # by a fresh hit
    pushed: bool  # its velocity is to be replaced
    sprint_ended: bool
    teleported: bool
    moved: bool  # far enough to be worth telling
    hits: u8  # fresh hits that it landed
    clicks: u8


class Update(Record):
    """From the server, every tick."""

    arrival: f32
    own: News
    other: News
    other_pose: Pose
    other_sprinting: bool
    push: Push
    yaw: f32  # these three count only after a teleport
    pitch: f32
    position: StoredVec
    gear: Status


class Rounded(NamedTuple):
    x: int
    y: int
    z: int
    yaw: int
    pitch: int


@compiled
def rounded_pose(position: Vec, yaw: float, pitch: float) -> Rounded:
    x, y, z = position
    return Rounded(
        floor(x * POSITION_UNITS),
        floor(y * POSITION_UNITS),
        floor(z * POSITION_UNITS),
        signed_byte(floor(yaw * (ANGLE_UNITS / 360))),
        floor(pitch * (ANGLE_UNITS / 360)),
    )


@compiled
def signed_byte(value: int) -> int:
    return ((value + 128) & 255) - 128


@compiled
def position_in(pose: Pose | Blip) -> Vec:
    return Vec(pose.x / POSITION_UNITS, pose.y / POSITION_UNITS, pose.z / POSITION_UNITS)


@compiled
def degrees_in(angle: int) -> float:
    return angle * (360 / ANGLE_UNITS)


@compiled
def pack_velocity(push: Push, velocity: Vec) -> None:
    push.x, push.y, push.z = packed_speed(velocity.x), packed_speed(velocity.y), packed_speed(velocity.z)


@compiled
def packed_speed(speed: float) -> int:
    return int(clamp(speed, -FASTEST, FASTEST) * VELOCITY_UNITS)


@compiled
def velocity_in(push: Push) -> Vec:
    return Vec(push.x / VELOCITY_UNITS, push.y / VELOCITY_UNITS, push.z / VELOCITY_UNITS)
