"""From the engine's reports to packets, in the real client's order. `server/steps.py` is the mirror image."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from knockback.engine.angles import direction_of
from knockback.engine.body import eyes_above
from knockback.engine.gear import BREAK, PLACE
from knockback.engine.geometry import Vec, clamp, dot, sub
from knockback.engine.shapes import SOLID, TRAITS
from knockback.engine.world import Cell
from knockback.jit import f32
from knockback.live.client.hotbar import Hotbar
from knockback.live.client.seat import Seat
from knockback.live.protocol import to_server
from knockback.live.protocol.to_server import FACES

NOWHERE = Cell(-1, -1, -1)


class Reporter:
    def __init__(self, send: Callable[..., None], seat: Seat, entity: int, hotbar: Hotbar | None) -> None:
        self._send, self._seat, self._entity, self._hotbar = send, seat, entity, hotbar
        self._look, self._feet = (0.0, 0.0), Vec(0.0, 0.0, 0.0)  # as of the last tick
        self._digging: Cell | None = None

    def answer_teleport(self, feet: Vec, yaw: float, pitch: float) -> None:
        self._look, self._feet = (yaw, pitch), feet
        self._send(to_server.MoveLook(*feet, yaw, pitch, False))

    def report(self, opponent: int | None, fighting: bool) -> None:
        """`opponent` is an entity, if it is in sight. Nobody else is ever attacked."""
        report, view = self._seat.report, self._seat.view
        if self._hotbar:
            self._report_hand(self._hotbar, report["gear"], fighting)
        if report["swung"]:
            self._send(to_server.Swing())
        if report["attacked"] and opponent is not None:
            self._send(to_server.UseEntity(opponent, to_server.ATTACK))
        if self._hotbar:
            self._report_use(self._hotbar, report["gear"], view["gear"])
            self._report_digging(report, view["gear"])
        if change := report["sprint_change"]:
            self._send(to_server.Stance(self._entity, to_server.START_SPRINT if change > 0 else to_server.STOP_SPRINT))
        self._report_movement(report, moved=view["unsent_ticks"] == 0)

    def _report_hand(self, hotbar: Hotbar, done: Any, fighting: bool) -> None:
        if fighting and (slot := hotbar.slots[done["slot"]]) != hotbar.held:
            hotbar.held = slot
            self._send(to_server.Hold(slot))
        if done["released"]:
            self._send(to_server.Dig(to_server.RELEASE, Cell(0, 0, 0), 0))

    def _report_use(self, hotbar: Hotbar, done: Any, hand: Any) -> None:
        if hand["use_ticks"] == 1 or done["cast"]:
            self._send(to_server.Use(NOWHERE, to_server.NO_FACE, hotbar.in_hand))
        elif done["edit"] == PLACE:
            cell = self._seat.cell_to_server(done["cell"].item())
            against = [Cell(*map(int, np.subtract(cell, normal))) for normal in FACES]
            pending = {self._seat.cell_to_server(edit) for edit in hand["edits"]["cell"][: hand["edit_count"]].tolist()}
            solid = [block in pending or bool(TRAITS[self._seat.block(block)] & SOLID) for block in against]
            face = min(range(len(FACES)), key=lambda face: (not solid[face], self._meet(against[face], face)[0]))
            self._send(to_server.Use(against[face], face, hotbar.in_hand, self._meet(against[face], face)[1]))
        if done["cast"] or done["edit"] == PLACE:
            self._send(to_server.Swing())

    def _report_digging(self, report: Any, hand: Any) -> None:
        broke = report["gear"]["edit"] == BREAK
        cell = self._seat.cell_to_server(hand["dig_cell"].item()) if hand["digging"] or broke else None
        if self._digging and self._digging != cell:
            self._send(to_server.Dig(to_server.STOP_DIGGING, self._digging, 0))
        if cell:
            if broke or self._digging != cell:  # a block that breaks at once is only begun
                status = to_server.FINISH_DIGGING if self._digging == cell else to_server.START_DIGGING
                face = min(range(len(FACES)), key=lambda face: self._meet(cell, face)[0])
                self._send(to_server.Dig(status, cell, face))
            self._send(to_server.Swing())
        self._digging = None if broke else cell

    def _meet(self, block: Cell, face: int) -> tuple[float, tuple[int, ...]]:
        """By how much this tick's crosshair misses a face of a block's cube, and the spot that it is nearest to.

        A report says only which cell was edited, and the packets also say from which side.
        """
        sight = Vec(*map(float, direction_of(f32(self._look[0]), self._seat.report["pitch"])))
        eyes, normal = sub(eyes_above(self._feet), Vec(*block)), Vec(*FACES[face])
        if (approach := dot(sight, normal)) >= 0.0:
            return math.inf, (8, 8, 8)
        distance = (max(sum(normal), 0) - dot(eyes, normal)) / approach
        point = [start + way * distance for start, way in zip(eyes, sight, strict=True)]
        nearest = [clamp(value, 0.0, 1.0) for value in point]
        return math.dist(point, nearest), tuple(int(value * 16) for value in nearest)

    def _report_movement(self, report: Any, moved: bool) -> None:
        look, on_ground = (float(report["yaw"]), float(report["pitch"])), bool(report["on_ground"])
        turned, self._look, self._feet = look != self._look, look, self._seat.to_server(report["position"].item())
        if moved:
            self._send(
                to_server.MoveLook(*self._feet, *look, on_ground) if turned else to_server.Move(*self._feet, on_ground)
            )
        else:
            self._send(to_server.Look(*look, on_ground) if turned else to_server.Stay(on_ground))
