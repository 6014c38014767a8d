"""Checking the engine's movement against recorded traces. docs/engine.md describes their format."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta, Struct

from knockback.engine.blocks import BLOCK_NAMES
from knockback.engine.body import Body, box_at, place, position_of, set_box, set_velocity
from knockback.engine.geometry import StoredVec, load, store
from knockback.engine.movement import travel
from knockback.engine.world import World
from knockback.errors import UserError
from knockback.jit import Array, Record, dtype_of, f32, f64, i8, kernel
from knockback.maps.arena import Arena
from knockback.maps.atlas import lone_world
from knockback.storage import read_text

MOST_CELLS = 2**24  # in the box round a scenario's blocks
TOLERANCES = {"single tick": (2e-6, 2e-6), "free running": (2e-4, 5e-6)}  # of position and velocity

Coordinate = Annotated[float, Meta(ge=-3e7, le=3e7)]
Whole = Annotated[int, Meta(ge=-30_000_000, le=30_000_000)]
Speed = Annotated[float, Meta(ge=-10, le=10)]
Position = tuple[Coordinate, Coordinate, Coordinate]
Velocity = tuple[Speed, Speed, Speed]


class Cuboid(Struct, rename={"corner": "from"}):
    corner: tuple[Whole, Whole, Whole]
    to: tuple[Whole, Whole, Whole]
    id: Annotated[int, Meta(ge=0, lt=len(BLOCK_NAMES))]
    meta: Annotated[int, Meta(ge=0, le=15)] = 0


class Moment(Struct):
    pos: Position
    vel: Velocity
    on_ground: bool


class Tick(Moment):
    forward: Literal[-1, 0, 1]
    left: Literal[-1, 0, 1]
    jump: bool
    sprint: bool
    yaw: Annotated[float, Meta(ge=-1e7, le=1e7)]
    set_velocity: Velocity | None = None


class Scenario(Struct):
    name: str
    blocks: list[Cuboid]
    start: Moment
    ticks: Annotated[list[Tick], Meta(min_length=1)]


class Error(NamedTuple):
    size: float
    tolerance: float
    scenario: str
    tick: int  # from 1

    @property
    def passes(self) -> bool:
        return self.size <= self.tolerance


class State(Record):
    position: StoredVec
    velocity: StoredVec
    on_ground: bool


class Input(Record):
    forward: i8
    left: i8
    jump: bool
    sprint: bool
    yaw: f64
    pushed: bool
    push: StoredVec


def read_traces(path: Path) -> list[Scenario]:
    scenarios = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            scenarios += [msgspec.json.decode(line, type=Scenario)] if line.strip() else []
        except msgspec.DecodeError as error:
            raise UserError(f"{path}, line {number}: {error}. Each line must be one whole scenario as JSON.") from None
    if not scenarios:
        raise UserError(f"{path} holds no scenarios.")
    return scenarios


def verify(scenarios: Sequence[Scenario]) -> dict[str, Error]:
    """The worst error of each kind. In a single tick the engine starts from the recorded state of the tick before."""
    worst: dict[str, Error] = {}
    for scenario in scenarios:
        for name, sizes, tolerance in _errors(scenario):
            error = Error(float(sizes.max()), tolerance, scenario.name, int(sizes.argmax()))
            if name not in worst or error.size > worst[name].size:
                worst[name] = error
    return worst


def _errors(scenario: Scenario) -> Iterator[tuple[str, Array, float]]:
    world = lone_world(_arena(scenario))
    expected = np.array(
        [(moment.pos, moment.vel, moment.on_ground) for moment in (scenario.start, *scenario.ticks)], dtype_of(State)
    )
    keys = [
        (t.forward, t.left, t.jump, t.sprint, t.yaw, t.set_velocity is not None, t.set_velocity or (0, 0, 0))
        for t in scenario.ticks
    ]
    for mode, tolerances in TOLERANCES.items():
        found = expected.copy()
        _replay(
            world, np.zeros(1, dtype_of(Body)), np.array(keys, dtype_of(Input)), expected, mode == "single tick", found
        )
        for field, tolerance in zip(("position", "velocity"), tolerances, strict=True):
            yield (
                f"{mode} {field}",
                np.max([abs(found[field][axis] - expected[field][axis]) for axis in "xyz"], 0),
                tolerance,
            )
        yield f"{mode} on_ground", found["on_ground"] != expected["on_ground"], 0


def _arena(scenario: Scenario) -> Arena:
    corners = np.array([(cuboid.corner, cuboid.to) for cuboid in scenario.blocks] or [((0, 0, 0), (0, 0, 0))])
    low = corners.min(axis=(0, 1))
    size = corners.max(axis=(0, 1)) - low + 1
    if (size + 32.0).prod() > MOST_CELLS:
        raise UserError(
            f"The blocks of {scenario.name!r} span {' x '.join(map(str, size))}; "
            f"the limit is about {MOST_CELLS:,} cells."
        )
    blocks = np.zeros(size, np.uint16)
    for cuboid, ends in zip(scenario.blocks, np.sort(corners - low, axis=1), strict=False):
        blocks[tuple(slice(first, last + 1) for first, last in ends.T)] = cuboid.id * 16 + cuboid.meta
    return Arena(scenario.name, blocks, tuple(low), (), 0.0)


@kernel
def _replay(world: World, bodies: Array, inputs: Array, expected: Array, single: bool, found: Array) -> None:
    """Fill `found` from its second state on. If `single`, every tick starts from what was expected."""
    body = bodies[0]
    place(body, load(expected[0].position), 0.0, 0.0)
    for tick in range(len(inputs)):
        if single or tick == 0:
            set_box(body, box_at(load(expected[tick].position)))
            set_velocity(body, load(expected[tick].velocity))
            body.on_ground, body.near_odd = expected[tick].on_ground, True
        keys, after = inputs[tick], found[tick + 1]
        if keys.pushed:
            set_velocity(body, load(keys.push))
        body.yaw, body.sprinting = keys.yaw, keys.sprint
        travel(body, world, f32(keys.forward), f32(keys.left), keys.jump, False)
        store(after.position, position_of(body))
        store(after.velocity, load(body.velocity))
        after.on_ground = body.on_ground
