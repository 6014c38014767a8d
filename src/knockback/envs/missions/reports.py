"""The JSON observations that a mission asks Malmo for: grids of blocks, nearby entities and full stats."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from knockback.engine.body import position_of
from knockback.engine.mobs import SPECIES
from knockback.engine.world import Cell, block_at
from knockback.envs.missions.kernels import Tables, world_of
from knockback.envs.missions.simulation import MissionSimulation
from knockback.jit import Array, kernel
from knockback.missions.mission import Grid
from knockback.missions.names import name_of

FULL_FOOD, FULL_AIR = 20, 300


def malmo_observation(simulation: MissionSimulation, game: int, seat: int) -> dict[str, Any]:
    episode = simulation.episodes.view(np.recarray)[game]
    mission, actor = simulation.missions[episode.scene], episode.actors.view(np.recarray)[seat]
    role, feet = mission.roles[seat], np.array(position_of(actor.body))
    observation: dict[str, Any] = {grid.name: _blocks(simulation.tables, game, grid, feet) for grid in role.grids}
    entities = list(_entities(episode, [role.name for role in mission.roles]))
    for name, reach in role.ranges:
        observation[name] = [e for e in entities if (abs(feet - [e["x"], e["y"], e["z"]]) < reach).all()]
    if role.stats:
        tick = int(episode.tick)
        observation |= dict(zip(("XPos", "YPos", "ZPos"), feet.tolist(), strict=True)) | {
            "Yaw": float(actor.body.yaw), "Pitch": float(actor.body.pitch), "Name": role.name,
            "Life": float(actor.health), "IsAlive": bool(actor.health > 0), "Food": FULL_FOOD, "Air": FULL_AIR,
            "XP": 0, "Score": 0, "TimeAlive": tick, "DistanceTravelled": round(100 * actor.travelled),
            "MobsKilled": int(actor.kills), "PlayersKilled": 0, "DamageTaken": round(10 * actor.damage_taken),
            "DamageDealt": round(10 * actor.damage_dealt), "WorldTime": mission.time + tick * mission.time_passes,
            "TotalTime": tick,
        }  # fmt: skip
    return observation


def _blocks(tables: Tables, game: int, grid: Grid, feet: Array) -> list[str]:
    """x runs fastest, then z, then y."""
    x, y, z = np.subtract(grid.high, grid.low) + 1
    states = np.empty((y, z, x), np.int64)
    _read_blocks(tables, game, np.add(grid.low, 0 if grid.absolute else np.floor(feet).astype(int)), states)
    return [name_of(state) for state in states.ravel().tolist()]


@kernel
def _read_blocks(tables: Tables, game: int, low: Array, states: Array) -> None:
    for y, z, x in np.ndindex(states.shape):
        states[y, z, x] = block_at(world_of(tables, game), Cell(low[0] + x, low[1] + y, low[2] + z))


def _entities(episode: Any, names: list[str]) -> Iterator[dict[str, Any]]:
    mobs, drops = episode.mobs.view(np.recarray), episode.drops.view(np.recarray)
    living = [
        *zip(names, episode.actors.view(np.recarray), strict=False),
        *((SPECIES[mob.species], mob) for mob in mobs),
    ]
    for index, (name, being) in enumerate(living):
        if being.health > 0:
            body = being.body
            yield _entity(name, index, *position_of(body), body.yaw, body.pitch, *body.velocity) | {
                "life": float(being.health)
            }
    for index, lying in enumerate(drops, len(living)):
        if lying["item"]:
            yield _entity(name_of(int(lying["item"])), index, *lying.position, 0, 0, 0, 0, 0) | {"quantity": 1}


def _entity(name: str, index: int, *numbers: float) -> dict[str, Any]:
    keys = "x", "y", "z", "yaw", "pitch", "motionX", "motionY", "motionZ"
    return {"name": name, "id": str(index), **dict(zip(keys, map(float, numbers), strict=True))}
