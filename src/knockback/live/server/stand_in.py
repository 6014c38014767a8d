"""The engine's client half in the player's own seat.

Its reports never count. It is there for recordings, which hold each seat's view, state and actions: it is made to do
what the player did, and its body is then put where the player's is.
"""

import numpy as np

from knockback.engine.action import ATTACK, NO_CLICK, USE, Action
from knockback.engine.angles import heading, in_frame, wrapped
from knockback.engine.body import position_of
from knockback.engine.gear import PLACE
from knockback.engine.geometry import Vec, add, flat_length, scale, sub
from knockback.engine.movement import SPRINT_JUMP_BOOST
from knockback.envs.simulation import Simulation
from knockback.games.mind import keys_towards
from knockback.jit import f32
from knockback.live.server.hall import PLAYER, RING
from knockback.live.server.steps import Step

# Its report of a tick arrives just after the server has played that tick, and is never looked for again.
PHASE, LEAST_LATENCY = 0.9, 0.2
LEAST_PRESS = 0.003  # blocks a tick; a key adds more than this, even to one who is blocking in the air
LEAST_JUMP = 0.4  # blocks in a jump's first tick


class StandIn:
    def __init__(self, simulation: Simulation, table: int) -> None:
        seat = simulation.tables.duels[table]["seats"][PLAYER]
        self._link, self._view, self._player = seat["link"], seat["client"], seat["player"]
        self._body = simulation.tables.duels.view(np.recarray)[table].seats[PLAYER].client.body
        self._action = simulation.actions[:, 2 * table + PLAYER]
        self._slots = len(simulation.game.kit.hotbar) if simulation.game.kit else 1
        self._link["phase"], self._link["latency"], self._link["jitter"] = PHASE, LEAST_LATENCY, 0.0

    def note_ping(self, milliseconds: float, ticks: float) -> None:
        """An update reaches the stand-in when the player's answer to it reaches the server."""
        self._view["ping"], self._link["latency"] = milliseconds, min(LEAST_LATENCY + round(ticks), RING - 2)

    def imitate(self, steps: list[Step]) -> None:
        """No packet says which keys are down, so they are worked out from the change in speed."""
        if not steps:
            self._action[[Action._fields.index("yaw"), Action._fields.index("pitch")]] = 0.0
            return
        body, last = self._view["body"], steps[-1]
        move = scale(sub(last.feet, position_of(self._body)), 1 / len(steps))
        jump = bool(body["on_ground"]) and not last.on_ground and LEAST_JUMP < move.y < LEAST_JUMP + 0.03
        forward, left = self._keys(last, move, jump)
        used = any(step.using or step.cast or step.edit == PLACE for step in steps)
        self._action[:] = Action(
            forward,
            left,
            USE if used else ATTACK if any(step.swung for step in steps) else NO_CLICK,
            last.sprinting,
            jump,
            wrapped(last.yaw - float(body["yaw"])),
            last.pitch - float(body["pitch"]),
            last.slot if last.slot < self._slots else 0,
        )

    def catch_up(self) -> None:
        body, true = self._view["body"], self._player["body"]
        for name in ("low", "high", "yaw", "pitch", "on_ground"):
            body[name] = true[name]
        body["near_odd"] = True

    def _keys(self, step: Step, move: Vec, jump: bool) -> tuple[int, int]:
        ahead, speed = heading(f32(step.yaw)), Vec(*self._view["body"]["velocity"].item())
        press = sub(move, add(speed, scale(ahead, float(SPRINT_JUMP_BOOST) * (jump and step.sprinting))))
        forward, left = keys_towards(in_frame(press, ahead)) if flat_length(press) > LEAST_PRESS else (0, 0)
        return 1 if step.sprinting else forward, left
