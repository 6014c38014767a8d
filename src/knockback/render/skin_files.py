"""A user's own skins, from a folder of PNG files."""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from knockback.errors import UserError
from knockback.render.skins import ARMS, BODY, HAT, HEAD, LEGS, Part, Wardrobe

Sheet = NDArray[np.uint8]

SIDE = 64
MAX_SKINS = 20_000
_DAMAGE = OSError, SyntaxError, ValueError, Image.DecompressionBombError


def load_skins(folder: Path) -> Wardrobe:
    """One sheet and one outfit for each file, in the order of their names."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}. Give a folder of skins as PNG files.")
    paths = sorted(folder.glob("[!.]*.[pP][nN][gG]"))
    if not 1 <= len(paths) <= MAX_SKINS:
        raise UserError(f"{folder} has {len(paths):,} PNG files, and needs 1 to {MAX_SKINS:,} skins.")
    sheets, slim = zip(*map(_skin, paths), strict=True)
    outfits = np.repeat(np.arange(len(paths), dtype=np.uint16)[:, None], 3, axis=1)
    return Wardrobe(np.stack(sheets), outfits, np.array(slim))


def _skin(path: Path) -> tuple[Sheet, bool]:
    """The sheet, with every texel either opaque or clear, and whether its arms are slim."""
    sheet = _read(path)
    sheet[..., 3] = np.where(sheet[..., 3] < 128, 0, 255)
    slim = len(sheet) == SIDE and _has_slim_arms(sheet)
    if len(sheet) < SIDE:
        sheet = _modernised(sheet)
    for part in HEAD, BODY, *ARMS, *LEGS:
        _texels(sheet, part)[..., 3] = 255
    return sheet, slim


def _read(path: Path) -> Sheet:
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=["PNG"]) as image,
        ):
            if image.size in ((SIDE, SIDE), (SIDE, SIDE // 2)):
                return _rgba(image)
    except _DAMAGE as error:
        raise UserError(f"{path} is damaged, or is not a PNG file ({error}). Replace it or remove it.") from None
    raise UserError(f"{path} is {image.width} x {image.height}, and a skin must be 64 x 64 or 64 x 32.")


def _rgba(image: Image.Image) -> Sheet:
    if not image.mode.startswith("I"):
        return np.array(image.convert("RGBA"))
    levels = np.array(image)  # 16-bit grey, which Pillow would clip to white
    return np.dstack([*[levels >> 8] * 3, 255 * (levels != image.info.get("transparency"))]).astype(np.uint8)


def _has_slim_arms(sheet: Sheet) -> bool:
    """A file does not say, but a slim arm leaves its last two columns unused."""
    return not any(_texels(sheet, arm)[arm.depth :, -2:, 3].any() for arm in ARMS)


def _modernised(old: Sheet) -> Sheet:
    """An old skin has one arm and one leg, whose mirror images are the others, and no overlay but the hat."""
    sheet = np.concatenate([old, np.zeros_like(old)])
    if old[:, SIDE // 2 :, 3].all():  # a skin from before hats, where the game takes the background for no hat
        _texels(sheet, HAT)[..., 3] = 0
    for right, left in ARMS, LEGS:
        source, mirror, width, depth = _texels(sheet, right), _texels(sheet, left), right.width, right.depth
        mirror[depth:] = np.roll(source[depth:, ::-1], -width, axis=1)
        for end in depth, depth + width:
            mirror[:depth, end : end + width] = source[:depth, end : end + width][:, ::-1]
    return sheet


def _texels(sheet: Sheet, part: Part) -> Sheet:
    return sheet[part.v : part.v + part.depth + part.height, part.u : part.u + 2 * (part.width + part.depth)]
