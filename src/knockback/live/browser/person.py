"""A person's keys and mouse, gathered between ticks and handed over as a policy's actions."""

import math

import numpy as np

from knockback.engine.action import ATTACK, NO_CLICK, USE, Action
from knockback.envs.actions import Controls
from knockback.games.game import Game
from knockback.jit import Array
from knockback.live.browser.messages import Button

MOST_WAITING_CLICKS = 2  # a tick takes one


class Person:
    obs = "state"

    def __init__(self, game: Game) -> None:
        controls = Controls(game)
        self._components, self.slots = list(controls.planes), len(game.kit.hotbar) if game.kit else 0
        self._held: set[Button] = set()
        self._tapped: set[Button] = set()  # since the last tick, so that a tap shorter than a tick still counts
        self._clicks = self.slot = 0
        self.yaw = self.pitch = 0.0  # how far the mouse has turned since the last tick
        self.using = self.on_block = False  # the game sets these before each tick

    def press(self, button: Button, down: bool) -> None:
        if down:
            self._held.add(button)
            self._tapped.add(button)
            self._clicks = min(self._clicks + (button == "attack"), MOST_WAITING_CLICKS)
        else:
            self._held.discard(button)

    def holds(self, button: Button) -> bool:
        return button in self._held or button in self._tapped

    def turn(self, yaw: float, pitch: float, pitch_now: float) -> None:
        """Pushing the mouse on past straight up or down stores nothing that would have to be undone."""
        self.yaw = math.remainder(self.yaw + yaw, 360)
        self.pitch = min(max(self.pitch + pitch, -90 - pitch_now), 90 - pitch_now)

    def select(self, slot: int | None, step: int) -> None:
        if self.slots and (slot or 0) < self.slots:
            self.slot = ((self.slot if slot is None else slot) + step) % self.slots

    def forget_taps(self) -> None:
        self._tapped.clear()
        self._clicks = 0

    def act(self, observations: Array, first: Array) -> dict[str, Array]:
        holds = self.holds
        forward, left = holds("forward") - holds("back"), holds("left") - holds("right")
        action = Action(forward, left, self._click(), holds("sprint"), holds("jump"), self.yaw, self.pitch, self.slot)
        self.yaw = self.pitch = 0.0
        self._tapped.clear()
        return {name: np.array([getattr(action, name)]) for name in self._components}

    def _click(self) -> int:
        """The engine takes one button a tick, and takes each tick of attack for a click. A held one only digs."""
        clicked, self._clicks = self._clicks > 0, max(self._clicks - 1, 0)
        if self.slots and self.holds("use") and (self.using or not clicked):
            return USE
        return ATTACK if clicked or (self.on_block and self.holds("attack")) else NO_CLICK
