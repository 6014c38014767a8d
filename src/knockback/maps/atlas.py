"""Arenas laid out for compiled code: sections that all games share, and room for each game's edits."""

import mmap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from knockback.engine.shapes import ODD, SOLID, TRAITS
from knockback.engine.world import Edits, Section, Site, World
from knockback.jit import Array, Record, dtype_of
from knockback.maps.arena import Arena

OPEN_RADIUS, OPEN_HEIGHT = 12, 7  # blocks; the largest box of open air that is looked for
SECTION = dtype_of(Section)
CENTRE_IN_SECTION = (7, 9, 7)  # a little high, since players look at the ground and fall


class _NoScratch(Record):
    unused: bool


class Atlas(NamedTuple):
    sites: Array
    table: Array
    sections: Array
    edits: Array  # for each game, where its own table and sections lie
    scratch: Array  # by game


def build_atlas(
    arenas: Sequence[Arena], games: int = 1, editable: bool = False, scratch: Any = None, **site_fields: Any
) -> Atlas:
    """Lay out the arenas. `site_fields` gives the record classes of a site's chart and gear, which are left blank."""
    sites = np.zeros(len(arenas), dtype_of(Site, **{"chart": None, "gear": None} | site_fields))
    tables: list[Array] = []
    shared = [np.zeros(1, SECTION)]  # section 0 is all air
    for site, arena in zip(sites, arenas, strict=True):
        origin, cubes = _cut(arena)
        site["origin"], site["size"] = tuple(origin), (cubes.shape[0], cubes.shape[2], cubes.shape[1])
        site["table"], site["void_y"], site["spawn_count"] = sum(map(len, tables)), arena.void_y, len(arena.spawns)
        for pair, points in zip(site["spawns"], arena.spawns, strict=False):
            pair["points"] = [tuple(point) for point in points]
        site["centre"], site["goal_count"] = tuple(np.mean((arena.spawns or [[origin]])[0], axis=0)), len(arena.goals)
        site["goals"][: len(arena.goals)] = [tuple(goal) for goal in arena.goals]
        site["open_low"], site["open_high"] = _open_air(arena, np.floor(site["centre"].tolist()).astype(int))
        cubes = cubes.reshape(-1, 256, 16)
        filled = cubes.any(axis=(1, 2))
        tables.append(np.where(filled, np.cumsum(filled) - 1 + sum(map(len, shared)), 0))
        shared.append(_sections(cubes[filled]))

    room = max(map(len, tables)) if editable else 0
    table, sections = np.concatenate(tables).astype(np.int32), np.concatenate(shared, dtype=SECTION)
    edits = np.zeros(games, dtype_of(Edits))
    edits["allowed"] = editable
    edits["own_table"] = len(table) + room * np.arange(games)
    edits["own_sections"] = len(sections) + room * np.arange(games)
    return Atlas(
        sites,
        with_room(table, room * games),
        with_room(sections, room * games),
        edits,
        with_room(np.zeros(0, dtype_of(scratch or _NoScratch)), games),
    )


def lone_world(arena: Arena, editable: bool = False) -> World:
    """One arena as a world of its own."""
    atlas = build_atlas([arena], editable=editable)
    site, edits, scratch = (records.view(np.recarray)[0] for records in (atlas.sites, atlas.edits, atlas.scratch))
    return World(site, edits, atlas.table, atlas.sections, scratch)


def with_room(array: Array, room: int) -> Array:
    """A copy with zeros after it, which take no memory until they are written."""
    if not room:
        return array
    longer = np.frombuffer(mmap.mmap(-1, (len(array) + room) * array.itemsize, access=mmap.ACCESS_COPY), array.dtype)
    longer[: len(array)] = array
    return longer


def _open_air(arena: Arena, centre: Array) -> tuple[tuple[int, ...], tuple[int, ...]]:
    for radius in range(OPEN_RADIUS, -1, -1):
        low, high = np.subtract(centre, (radius, 0, radius)), np.add(centre, (radius, OPEN_HEIGHT, radius))
        spans = (
            slice(*np.maximum((a - origin, b - origin), 0))
            for a, b, origin in zip(low, high, arena.origin, strict=True)
        )
        if not (TRAITS[arena.blocks[tuple(spans)]] & SOLID).any():
            break
    return tuple(low), tuple(high)


def _cut(arena: Arena) -> tuple[Array, Array]:
    """The lowest corner, and the blocks by section as [x, z, y, x, z, y], inside a border of air."""
    # The fewer sections a player touches, the quicker it is to move and to build: so the centre is put mid-section.
    centre = np.mean(arena.spawns[0], axis=0) if arena.spawns else CENTRE_IN_SECTION
    shift = np.floor(centre).astype(int) - CENTRE_IN_SECTION
    low = (arena.origin - shift - 1) // 16 * 16 + shift
    before = arena.origin - low
    after = -(before + arena.blocks.shape + 1) % 16 + 1
    blocks = np.pad(arena.blocks, list(zip(before, after, strict=True)))
    x, y, z = (side // 16 for side in blocks.shape)
    return low, blocks.reshape(x, 16, y, 16, z, 16).transpose(0, 4, 2, 1, 5, 3)


def _sections(cubes: Array) -> Array:
    sections, traits = np.zeros(len(cubes), SECTION), TRAITS[cubes]
    sections["states"] = cubes.reshape(-1, 4096)
    marks = np.concatenate([traits & SOLID, traits & ODD], axis=2) != 0
    sections["columns"] = np.packbits(marks, axis=2, bitorder="little").view("<u4")[..., 0]
    return sections
