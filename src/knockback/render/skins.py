"""Player skins: a few generated sheets, whose heads, tops and legs combine into thousands of outfits."""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from knockback.render import garments
from knockback.render.garments import Art

T = TypeVar("T")


class Wardrobe(NamedTuple):
    sheets: NDArray[np.uint8]  # [sheet, 64, 64, RGBA], in the game's skin layout
    outfits: NDArray[np.uint16]  # [skin, 3]: the sheets that supply the head, the top (body and arms) and the legs
    slim: NDArray[np.bool_]  # by sheet: whether its arms are 3 texels wide, not 4


class Part(NamedTuple):
    """A box of the player model, and where the sheet holds it."""

    u: int
    v: int
    width: int
    height: int
    depth: int


HEAD, HAT, BODY = Part(0, 0, 8, 8, 8), Part(32, 0, 8, 8, 8), Part(16, 16, 8, 12, 4)
ARMS = Part(40, 16, 4, 12, 4), Part(32, 48, 4, 12, 4)
LEGS = Part(0, 16, 4, 12, 4), Part(16, 48, 4, 12, 4)

# fmt: off
HAIR_COLOURS = (0x1C1818, 0x30221A, 0x4C301C, 0x6C4424, 0x94642C, 0xE0C068, 0xB84C1C, 0xDCDCE0, 0x3868C8, 0xE078B0)
IRIS_COLOURS = (0x3058C0, 0x2C8444, 0x50301C, 0x20202C, 0x30A0B8, 0x7040A8)
GLOW_COLOURS = (0xF03028, 0x40E8F0, 0xF8D830, 0xD060F8, 0x70F050)
CLOTH_COLOURS = (0xF0F0F0, 0xE4E0D4, 0xA4A8AC, 0x585C64, 0x2C2C32, 0x1A1A1E, 0xD02C28, 0x842028, 0xEC8424, 0xF0CC38,
                 0x70C838, 0x2C7838, 0x20A8A8, 0x68B4EC, 0x2C58C8, 0x222C5C, 0x7C3CB8, 0xF094BC, 0x74502C)
TROUSER_COLOURS = (0x34508C, 0x5878AC, 0x222C50, 0x1E1E22, 0x3C3C44, 0x80848C, 0xB8A478, 0x584028, 0x48582C, 0xE4E4E4,
                   0x9C2828)
HUMAN_TONES = (0xFCE0CC, 0xF4CCAC, 0xECBC94, 0xD8A478, 0xC08C60, 0xA06C48, 0x7C5034, 0x543624)
# fmt: on


class Kind(NamedTuple):
    """Sheets of one kind share a skin tone, so that any of their hands match any of their faces."""

    tone: int
    faces: Sequence[Art] = garments.HUMAN_FACES
    hair: Sequence[Art] = garments.HAIR
    eye_colours: Sequence[int] = IRIS_COLOURS


KINDS = (
    *(Kind(tone) for tone in HUMAN_TONES),
    Kind(0x5CA048, garments.MONSTER_FACES, garments.MARKINGS, GLOW_COLOURS),
    Kind(0x2A2634, garments.MONSTER_FACES, garments.MARKINGS, GLOW_COLOURS),
    Kind(0xA4ACB8, garments.ROBOT_FACES, garments.MARKINGS, GLOW_COLOURS),
    Kind(0xE08830, garments.ANIMAL_FACES, garments.MARKINGS),
    Kind(0xECECE8, garments.ANIMAL_FACES, garments.MARKINGS),
)
SHEETS_PER_KIND = 10
HAT_CHANCE = 0.35


@functools.cache
def generated_skins(seed: int = 0) -> Wardrobe:
    rng = np.random.default_rng(seed)
    sheets = np.stack([_sheet(kind, rng) for kind in KINDS for _ in range(SHEETS_PER_KIND)])
    mixes = np.array(list(itertools.product(range(SHEETS_PER_KIND), repeat=3)))
    outfits = np.concatenate([mixes + first for first in range(0, len(sheets), SHEETS_PER_KIND)])
    return Wardrobe(sheets, outfits.astype(np.uint16), np.zeros(len(sheets), bool))


def _sheet(kind: Kind, rng: np.random.Generator) -> NDArray[np.uint8]:
    def pick(options: Sequence[T]) -> T:
        return options[int(rng.integers(len(options)))]

    letters = np.full((64, 64), ".")
    _wrap(letters, HEAD, np.full_like(kind.hair[0], "s"))
    face = pick(kind.faces)
    letters[8:16, 8:16] = np.where(face == ".", "s", face)
    _wrap(letters, HEAD, pick(kind.hair))
    letters[:8, 16:24] = "s"  # under the chin
    if rng.random() < HAT_CHANCE:
        _wrap(letters, HAT, pick(garments.HATS))
        letters[:8, 48:56] = "."  # open for the neck

    shirt, sleeve = pick(garments.TOPS)
    trousers = pick(garments.TROUSERS)
    for part, art in zip((BODY, *ARMS, *LEGS), (shirt, sleeve, sleeve, trousers, trousers), strict=True):
        _wrap(letters, part, art)

    main, second, third, shoes = rng.choice(CLOTH_COLOURS, 4, replace=False)
    colours = {"s": kind.tone, "h": pick(HAIR_COLOURS), "e": pick(kind.eye_colours), "t": pick(TROUSER_COLOURS)}
    colours |= {"a": main, "b": second, "c": third, "f": shoes, "w": 0xF4F4F4, "k": 0x18181C, "p": 0xD8787C}
    return _colour(letters, colours, rng)


def _wrap(letters: Art, part: Part, half: Art) -> None:
    """Dresses a part in a half picture and its mirror image. The ends take the letters of the nearest row."""
    u, v, width, height, depth = part
    ring = np.roll(np.hstack([half[:, ::-1], half]), -width // 2, axis=1)
    side = width // 2 + depth // 2
    for region, art in (
        (letters[v + depth : v + depth + height, u : u + ring.shape[1]], ring),
        (letters[v : v + depth, u + depth : u + depth + width], half[0, side]),
        (letters[v : v + depth, u + depth + width : u + depth + 2 * width], half[-1, side]),
    ):
        np.copyto(region, art, where=art != ".")


def _colour(letters: Art, colours: dict[str, int], rng: np.random.Generator) -> NDArray[np.uint8]:
    """Turns letters into colours. A capital is a darker shade of its small letter."""
    palette = np.zeros((128, 4))
    for letter, colour in colours.items():
        palette[ord(letter)] = *int(colour).to_bytes(3, "big"), 255
        palette[ord(letter.upper())] = palette[ord(letter)] * (0.76, 0.72, 0.74, 1)
    sheet = palette[letters.view(np.uint32)]
    grain = np.select([letters == "s", letters == "h"], [0.015, 0.08], 0.04)
    sheet[..., :3] *= (1 + grain * rng.integers(-1, 2, letters.shape))[..., None]
    return sheet.clip(0, 255).astype(np.uint8)
