"""Refusing teleports, flight and hits from out of reach. The limits are loose, so that any ordinary client passes."""

import math
from collections import deque
from itertools import islice

from knockback.engine.aiming import ATTACK_REACH, HIT_MARGIN
from knockback.engine.body import EYE_HEIGHT, HALF_WIDTH, HEIGHT
from knockback.engine.geometry import Vec
from knockback.engine.movement import AIR_FRICTION, GRAVITY, VERTICAL_DRAG
from knockback.live.protocol.fields import BreachError
from knockback.live.terrain import Terrain

LONGEST_STEP, LONGEST_DROP = 1.5, 4.5  # blocks a tick; sprint-jumps on ice reach about 1, and a fall 3.92
LEAP, HANG_TICKS = 1.5, 8  # a jump stays under this height, and has begun to fall after so long
MOST_STRIKES, STRIKES_FORGIVEN = 8.0, 0.02  # refused moves, and how many of them each accepted one makes up for
REACH = ATTACK_REACH + 0.5  # from the eyes to the box
MOST_DELAY, SLACK = 20, 10  # ticks: the longest ping that is allowed for, and what is added for easing and jitter


class Guard:
    def __init__(self, terrain: Terrain, table: int) -> None:
        self._terrain, self._table = terrain, table
        self._ceiling = self._sinking = self._strikes = 0.0
        self._airborne = self._flung_ticks = 0
        self._flung_flat = self._flung_up = 0.0
        self._delay = SLACK
        self._trail: deque[Vec] = deque(maxlen=MOST_DELAY + SLACK)  # where the agent was shown, newest first

    def note_tick(self, agent: Vec, ping_ticks: float) -> None:
        self._trail.appendleft(agent)
        self._delay = min(math.ceil(ping_ticks), MOST_DELAY) + SLACK

    def note_push(self, speed: Vec) -> None:
        """Knockback loosens the limits until the client has got it and has stopped rising."""
        self._flung_flat = max(self._flung_flat, math.hypot(speed.x, speed.z))
        self._flung_up = max(speed.y, 0.0)
        self._flung_ticks = self._delay + math.ceil(self._flung_up / GRAVITY)

    def note_footing(self, feet: Vec) -> None:
        self._ceiling, self._airborne, self._sinking = feet.y + LEAP, 0, 0.0

    def reaches(self, feet: Vec) -> bool:
        """Whether the agent is within reach at any of the places where this client may be showing it."""
        return any(_gap(feet, agent) <= REACH for agent in islice(self._trail, self._delay))

    def allows(self, start: Vec, end: Vec) -> bool:
        """Judge one tick's move. A client that goes on making refused ones is dropped."""
        if (
            math.hypot(end.x - start.x, end.z - start.z) > LONGEST_STEP + self._flung_flat
            or not -LONGEST_DROP <= end.y - start.y <= LONGEST_STEP + self._flung_up
            or end.y > self._ceiling + self._flung_up
        ):
            self._strikes += 1
            if self._strikes > MOST_STRIKES:
                raise BreachError("Flying and teleporting are not allowed.")
            self._ceiling, self._sinking = max(self._ceiling, start.y), 0.0  # it is put back there, at rest
            return False
        self._strikes = max(self._strikes - STRIKES_FORGIVEN, 0.0)
        self._flung_ticks -= 1
        if self._flung_ticks < 0:
            self._flung_flat, self._flung_up = self._flung_flat * float(AIR_FRICTION), 0.0
        if self._flung_ticks >= 0 or self.stands(end):
            self.note_footing(end)
        else:
            self._fall()
        return True

    def stands(self, feet: Vec) -> bool:
        return self._terrain.holds_up(self._table, feet)

    def _fall(self) -> None:
        """The ceiling over a player in the air falls with half the gravity that the player does."""
        self._airborne += 1
        if self._airborne > HANG_TICKS:
            self._sinking = (self._sinking + GRAVITY / 2) * float(VERTICAL_DRAG)
            self._ceiling -= self._sinking


def _gap(feet: Vec, other: Vec) -> float:
    across = (abs(other.x - feet.x) - HALF_WIDTH, abs(other.z - feet.z) - HALF_WIDTH)
    up = abs(other.y + HEIGHT / 2 - feet.y - EYE_HEIGHT) - HEIGHT / 2
    return math.hypot(*(max(gap - HIT_MARGIN, 0.0) for gap in (*across, up)))
