"""Every game in progress as bytes, for a checkpoint."""

import hashlib
from collections.abc import Mapping

import numpy as np

from knockback.envs.simulation import Simulation
from knockback.jit import Array


def layout_of(simulation: Simulation) -> str:
    """Names the shape of a snapshot, which changes with the engine's records and with the maps."""
    atlas = simulation.tables.atlas
    arrays = *_lasting(simulation).values(), atlas.table, atlas.sections
    return hashlib.sha256(repr([(array.dtype.descr, array.shape) for array in arrays]).encode()).hexdigest()[:16]


def snapshot_of(simulation: Simulation) -> dict[str, Array]:
    arrays = _lasting(simulation) | {"sections": simulation.tables.atlas.sections[edited_sections(simulation)]}
    return {name: array.reshape(-1).view(np.uint8).copy() for name, array in arrays.items()}


def restore(simulation: Simulation, snapshot: Mapping[str, Array]) -> None:
    """Go back to a snapshot of a simulation of the same layout."""
    for name, array in _lasting(simulation).items():
        array.reshape(-1).view(np.uint8)[:] = snapshot[name]
    sections, edited = simulation.tables.atlas.sections, edited_sections(simulation)
    sections[edited] = snapshot["sections"].view(sections.dtype)
    sections["stale"][edited] = True


def edited_sections(simulation: Simulation) -> Array:
    """The numbers of the sections that games have copied."""
    edits = simulation.tables.duels["edits"]
    games, copies = np.nonzero(np.arange(edits["copied"].max()) < edits["copied"][:, None])
    return edits["own_sections"][games] + copies


def _lasting(simulation: Simulation) -> dict[str, Array]:
    tables = simulation.tables
    arrays = {name: getattr(tables, name) for name in ("duels", "rings", "minds", "drivers", "conditions")}
    return arrays | {"states": simulation.states, "table": tables.atlas.table}
