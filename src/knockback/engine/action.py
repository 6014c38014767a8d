"""What a player does in one tick."""

from typing import NamedTuple

NO_CLICK, ATTACK, USE = range(3)
MAX_TURN = 180.0  # degrees a tick


class Action(NamedTuple):
    forward: int  # 1 forward, -1 back
    left: int  # 1 left, -1 right
    click: int  # the button that is down; each tick of ATTACK is also a fresh click
    sprint: int
    jump: int
    yaw: float  # degrees to turn right
    pitch: float  # degrees to look further down
    slot: int
