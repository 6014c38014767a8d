"""All that frames are drawn from, prepared once for a pool of maps: faces, textures, skins, emblems and skies."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, NamedTuple

import numpy as np

from knockback.engine.geometry import Vec
from knockback.engine.world import Cell, World, restore_blocks, table_slot
from knockback.jit import Array, Record, dtype_of, i32, kernel
from knockback.maps.arena import Arena
from knockback.maps.atlas import Atlas, build_atlas, with_room
from knockback.maps.emblems import generated_emblems
from knockback.render.mesh import MOST_FACES, Cursor, Face, Mesh, Workshop, mesh_section
from knockback.render.raster import TILE, TILE_WORDS
from knockback.render.skins import generated_skins
from knockback.render.textures import block_textures

MAX_EMBLEM_SPOTS = 16
SKIN_TILES = 4  # along each side of a skin
WHITE_GRID = 0  # the first grid is one white tile


class Spot(Record):
    corner: Vec  # of the section that holds the emblem
    facing: i32  # 0 along x, 1 along z


class Look(Record):
    """What a map shows besides its blocks."""

    zenith: Vec  # red, green and blue
    horizon: Vec
    spot_count: i32
    spots: Annotated[list[Spot], MAX_EMBLEM_SPOTS]


class Scene(NamedTuple):
    looks: Array  # by map
    meshes: Array  # by section
    emblems: Array  # meshes, [emblem, facing]
    outfits: Array  # the grids of each skin's head, top and legs
    faces: Array
    grids: Array
    texels: Array


def build_scene(arenas: Sequence[Arena], atlas: Atlas) -> Scene:
    texels, tile_of, skin_tiles, outfits = _art()
    emblems = build_atlas([_hung(picture, facing) for picture in generated_emblems() for facing in range(2)])
    room = MOST_FACES * 2
    grids = np.concatenate([[len(texels) - TILE_WORDS], skin_tiles]).astype(np.uint32)
    cursor = np.zeros(1, dtype_of(Cursor)).view(np.recarray)[0]
    cursor.grids = len(grids)
    scratch = np.zeros((16, 16), np.uint32), np.zeros((16, 16), np.float32)
    shop = Workshop(with_room(np.zeros(0, dtype_of(Face)), room), with_room(grids, room), cursor, tile_of, *scratch)
    meshes, shop = _mesh_all(atlas, shop)
    emblem_meshes, shop = _mesh_all(emblems, shop)
    emblem_meshes = emblem_meshes[emblems.table[emblems.sites["table"]]].reshape(-1, 2)
    faces, grids = shop.faces[: cursor.faces].copy(), shop.grids[: cursor.grids].copy()
    return Scene(_looks(arenas), meshes, emblem_meshes, outfits, faces, grids, texels)


def _mesh_all(atlas: Atlas, shop: Workshop) -> tuple[Array, Workshop]:
    meshes = np.zeros(len(atlas.sections), dtype_of(Mesh))
    while not _mesh_maps(atlas, meshes, shop):
        shop = shop._replace(faces=with_room(shop.faces, len(shop.faces)), grids=with_room(shop.grids, len(shop.grids)))
    return meshes, shop


@kernel
def _mesh_maps(atlas: Atlas, meshes: Array, shop: Workshop) -> bool:
    """Mesh the sections that have no mesh yet. False if the workshop ran out of room first."""
    for index in range(len(atlas.sites)):
        site = atlas.sites[index]
        world = World(site, atlas.edits[0], atlas.table, atlas.sections)
        restore_blocks(world)
        for x in range(0, site.size.x * 16, 16):
            for y in range(0, site.size.y * 16, 16):
                for z in range(0, site.size.z * 16, 16):
                    section = atlas.table[site.table + table_slot(site, x, y, z)]
                    if section == 0 or meshes[section].starts[6] > 0:
                        continue
                    if min(len(shop.faces) - shop.cursor.faces, len(shop.grids) - shop.cursor.grids) < MOST_FACES:
                        return False
                    corner = Cell(site.origin.x + x, site.origin.y + y, site.origin.z + z)
                    mesh_section(world, corner, meshes[section], shop)
    return True


def _hung(picture: Array, facing: int) -> Arena:
    """An emblem as a map of one section, with its middle in cell (7, 7, 7)."""
    upright = picture[::-1].T[:, :, None]
    blocks = upright if facing else upright.transpose(2, 1, 0)
    x, y, z = (7 - side // 2 for side in blocks.shape)
    return Arena("emblem", blocks, (x, y, z), (), 0.0)


def _looks(arenas: Sequence[Arena]) -> Array:
    looks = np.zeros(len(arenas), dtype_of(Look))
    for look, arena in zip(looks, arenas, strict=True):
        look["zenith"], look["horizon"], look["spot_count"] = *arena.sky, len(arena.emblem_spots)
        for index, spot in enumerate(arena.emblem_spots):
            look["spots"][index] = tuple(np.subtract(spot.centre, 7)), spot.facing == "z"
    return looks


@cache
def _art() -> tuple[Array, Array, Array, Array]:
    """Every texel; each block side's tile; the skins' grids, which follow the white one; and each outfit's grids."""
    blocks, wardrobe = block_textures(), generated_skins()
    skins = wardrobe.sheets.reshape(-1, SKIN_TILES, TILE, SKIN_TILES, TILE, 4).swapaxes(2, 3).reshape(-1, TILE, TILE, 4)
    texels = _with_mip_levels(np.concatenate([blocks.tiles, skins, np.full((1, TILE, TILE, 4), 255, np.uint8)]))
    skin_tiles = (len(blocks.tiles) + np.arange(len(skins))) * TILE_WORDS
    outfits = 1 + wardrobe.outfits.astype(np.int32) * SKIN_TILES**2
    return texels, blocks.tile_of.astype(np.uint32) * TILE_WORDS, skin_tiles, outfits


def _with_mip_levels(tiles: Array) -> Array:
    """Tiles as words, each followed by its halvings. A smaller texel is opaque where a third of what it covers is."""
    opaque = tiles[..., 3:] > 127
    sums = np.concatenate([tiles[..., :3] * opaque, opaque], axis=3).astype(np.uint16)
    levels = [tiles.reshape(len(tiles), -1, 4)]
    while sums.shape[1] > 1:
        sums = sums[:, ::2, ::2] + sums[:, ::2, 1::2] + sums[:, 1::2, ::2] + sums[:, 1::2, 1::2]
        level = (sums // np.maximum(sums[..., 3:], 1)).astype(np.uint8)
        level[..., 3] = (3 * sums[..., 3] >= (TILE // sums.shape[1]) ** 2) * 255
        levels.append(level.reshape(len(tiles), -1, 4))
    return np.concatenate(levels, axis=1).view("<u4").ravel()
