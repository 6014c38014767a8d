"""Every texture as tiles with mip levels, and the grids by which compiled code finds them."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from knockback.engine.blocks import STATES
from knockback.engine.items import ARMOUR_POINTS, ITEM_NAMES
from knockback.engine.loot import LOOT
from knockback.jit import Array
from knockback.render.coats import COATS, coat_sheets, loot_icons
from knockback.render.icons import armour_sheets
from knockback.render.mesh import BLOCK_GRIDS
from knockback.render.raster import TILE, TILE_WORDS
from knockback.render.skin_files import load_skins
from knockback.render.skins import generated_skins
from knockback.render.textures import block_textures

SKIN_TILES = 4  # along each side of a skin
ICONS: tuple[str, ...] = (  # an item's icon has the item's own number
    *ITEM_NAMES, "bow_1", "bow_2", "bow_3", "fishing_rod_cast", "flying_arrow", "hook", "heart_empty", "heart_half",
    "heart_full", "heart_gold", "slot", "slot_selected", "white",
)  # fmt: skip
ICONS += tuple(name for name in LOOT if name not in ICONS)
ICON_GRIDS = BLOCK_GRIDS + STATES * 6
COAT_GRIDS = ICON_GRIDS + len(ICONS)  # a sheet for each
ARMOUR_GRIDS = COAT_GRIDS + len(COATS) * SKIN_TILES**2  # a sheet for each kind of armour and each side
SKIN_GRIDS = ARMOUR_GRIDS + len(ARMOUR_POINTS) * 2 * SKIN_TILES**2
SLIM = 3  # the column of an outfit that says whether its arms are slim


class Art(NamedTuple):
    texels: Array
    grids: Array  # where each tile begins in `texels`
    outfits: Array  # [skin, 4]: the grids of its head, top and legs, and SLIM
    holed: Array  # by block state: whether it can be seen through


def icon(name: str) -> int:
    """The grid of an icon."""
    return ICON_GRIDS + ICONS.index(name)


@lru_cache(maxsize=4)
def gather_art(skins: Path | None) -> Art:
    blocks, wardrobe = block_textures(), load_skins(skins) if skins else generated_skins()
    icons, armours = loot_icons() | {"white": np.full((TILE, TILE, 4), 255, np.uint8)}, armour_sheets()
    worn = [
        armours.get(f"{kind}_{side}", armours.get(kind, armours["iron"]))
        for kind in ARMOUR_POINTS
        for side in ("blue", "red")
    ]
    sheets = np.concatenate([coat_sheets(), worn, wardrobe.sheets]).reshape(-1, SKIN_TILES, TILE, SKIN_TILES, TILE, 4)
    groups = np.array([icons.get(name, blocks.tiles[0]) for name in ICONS]), sheets.swapaxes(2, 3)
    others = np.concatenate([tiles.reshape(-1, TILE, TILE, 4) for tiles in groups])
    grids = np.concatenate([blocks.tile_of.ravel(), len(blocks.tiles) + np.arange(len(others))]) * TILE_WORDS
    outfits = np.column_stack(
        [SKIN_GRIDS + wardrobe.outfits.astype(int) * SKIN_TILES**2, wardrobe.slim[wardrobe.outfits[:, 1]]]
    )
    texels = _with_mip_levels(np.concatenate([blocks.tiles, others]))
    holed = blocks.tiles[..., 3].min((1, 2))[blocks.tile_of].min(1) < 128
    return Art(texels, grids.astype(np.int32), outfits.astype(np.int32), holed)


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
    return np.concatenate(levels, axis=1).view("<i4").ravel()
