"""All that frames are drawn from, for a pool of maps: faces, textures, skins, emblems and skies."""

from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np

from knockback.engine.geometry import StoredVec
from knockback.engine.world import Cell, World
from knockback.jit import Array, Record, dtype_of, i32, kernel
from knockback.maps.arena import Arena
from knockback.maps.atlas import Atlas, build_atlas, with_room
from knockback.maps.emblem_files import load_emblems
from knockback.maps.emblems import generated_emblems
from knockback.maps.files import MAX_EMBLEM_SPOTS
from knockback.render.art import gather_art
from knockback.render.lanes import LANES
from knockback.render.mesh import MOST_FACES, Bench, Bundle, Mesh, Workshop, mesh_world, terrain_of

Folder = str | PathLike[str] | None


class Spot(Record):
    corner: StoredVec  # of the section that holds the emblem
    facing: i32  # 0 along x, 1 along z


class Look(Record):
    """What a map shows besides its blocks."""

    zenith: StoredVec  # red, green and blue
    horizon: StoredVec
    spot_count: i32
    spots: Annotated[list[Spot], MAX_EMBLEM_SPOTS]


class Scene(NamedTuple):
    looks: Array  # by map
    emblems: Array  # meshes, [emblem, facing]
    outfits: Array
    texels: Array
    shop: Workshop


class Stage:
    """Keeps a scene up to date with the games' edits. A changed section is meshed anew, after the faces there are."""

    def __init__(self, arenas: Sequence[Arena], atlas: Atlas, skins: Folder, emblems: Folder) -> None:
        art = gather_art(Path(skins) if skins else None)
        pictures = (
            load_emblems(Path(emblems)) if emblems else [flat[::-1].T[:, :, None] for flat in generated_emblems()]
        )
        hung = build_atlas([_hung(picture, facing) for picture in pictures for facing in range(2)])
        bench = np.zeros(1, dtype_of(Bench)).view(np.recarray)[0]
        bench.grids = len(art.grids)
        self._shop = Workshop(np.zeros(0), np.zeros(0, dtype_of(Bundle)), art.grids, art.holed, bench)
        emblem_meshes = self._mesh_maps(hung)[hung.table[hung.sites["table"]]].reshape(-1, 2)
        self._mesh_maps(atlas)
        self._fixed = (_looks(arenas), emblem_meshes, art.outfits, art.texels)
        self.shared = int(atlas.edits["own_sections"][0]), bench.faces, bench.grids  # of sections, faces and tiles

    @property
    def scene(self) -> Scene:
        return Scene(*self._fixed, self._shop)

    def refresh(self, mesh_edits: Callable[[Workshop], bool]) -> None:
        """When the room runs out, all edited sections are meshed afresh, which drops the faces that are out of date."""
        if not mesh_edits(self._shop):
            sections, self._shop.bench.faces, self._shop.bench.grids = self.shared
            self._shop.meshes["made"][sections:] = False
            self._until_done(mesh_edits)
            self._make_room()

    def _mesh_maps(self, atlas: Atlas) -> Array:
        self._shop = self._shop._replace(meshes=np.zeros(len(atlas.sections), dtype_of(Mesh)))
        for origin, size, slot in atlas.sites[["origin", "size", "table"]].tolist():
            terrain = terrain_of(Cell(*origin), Cell(*size), slot, atlas.table, atlas.sections)
            self._until_done(partial(_mesh_map, terrain))
        return self._shop.meshes

    def _until_done(self, work: Callable[[Workshop], bool]) -> None:
        while not work(self._shop):
            self._make_room()

    def _make_room(self) -> None:
        """For as many faces and tiles again as there are, and then for the largest section."""
        shop, faces, tiles = self._shop, int(self._shop.bench.faces), int(self._shop.bench.grids)
        if len(shop.bundles) * LANES < 2 * faces + MOST_FACES or len(shop.grids) < 2 * tiles + MOST_FACES:
            self._shop = shop._replace(
                bundles=with_room(shop.bundles[: faces // LANES], 2 * (faces + MOST_FACES) // LANES),
                grids=with_room(shop.grids[:tiles], 2 * (tiles + MOST_FACES)),
            )


@kernel
def _mesh_map(terrain: World, shop: Workshop) -> bool:
    return mesh_world(terrain, 1, shop)


def _hung(picture: Array, facing: int) -> Arena:
    """An emblem as a map of one section, around its cell (7, 7, 7)."""
    blocks = picture if facing else picture.transpose(2, 1, 0)
    x, y, z = (7 - (side - 1) // 2 for side in blocks.shape)
    return Arena("emblem", blocks, (x, y, z), (), 0.0)


def _looks(arenas: Sequence[Arena]) -> Array:
    looks = np.zeros(len(arenas), dtype_of(Look))
    for look, arena in zip(looks, arenas, strict=True):
        look["zenith"], look["horizon"], look["spot_count"] = *arena.sky, len(arena.emblem_spots)
        for index, spot in enumerate(arena.emblem_spots):
            look["spots"][index] = tuple(np.subtract(spot.centre, 7)), spot.facing == "z"
    return looks
