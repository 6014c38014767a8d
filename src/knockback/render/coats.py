"""The coats of mobs, and the icons of treasure and of armour that lies on the ground."""

import numpy as np

from knockback.engine.loot import ARMOURS as ARMOUR_ITEMS
from knockback.render import patterns as p
from knockback.render.icons import ARMOURS, Art, Picture, item_icons, outlined
from knockback.render.patterns import Tile, over, rough, sprite
from knockback.render.sprites import gallery

# e is an eye, w its white, n a nose, beak or mouth, and r a wattle.
SNOUT, MUZZLE, BEAK, SKULL = gallery("""
........ ........ ........ ........
........ ........ e..e.... ........
........ ew....we nnnn.... ........
ew....we ........ nnnn.... .ee..ee.
..nnnn.. ........ .rr..... .ee..ee.
..enne.. ..nnnn.. .rr..... ...nn...
..nnnn.. .nennen. ........ .nnnnnn.
........ .nnnnnn. ........ ........
""")

GEM, LUMP, INGOT, PLATE = gallery("""
........ ........ ........ ........
..bbaa.. ...bba.. ........ .bb..bb.
.bwbaac. .bbaaaa. ....bbb. .abbbbc.
.bbaaac. .baaaac. .bbbbaa. .aaaaac.
.aaaacc. .aaaaac. .aaaacc. ..aaac..
..aacc.. ..aaccc. .aaccc.. ..aaac..
...cc... ...cc... ........ ..cccc..
........ ........ ........ ........
""")
_TREASURES = {
    "diamond": (GEM, 0x4CE8DC), "emerald": (GEM, 0x28C858), "quartz": (LUMP, 0xECE4DC), "coal": (LUMP, 0x303034),
    "ender_pearl": (LUMP, 0x146458), "slime_ball": (LUMP, 0x74C464), "iron_ingot": (INGOT, 0xD4D4D8),
    "gold_ingot": (INGOT, 0xF4CC34), "brick": (INGOT, 0xB05838), "apple": (LUMP, 0xD82424),
}  # fmt: skip
COATS = (
    "pig",
    "cow",
    "mushroom_cow",
    "fleece",
    "sheep",
    "feathers",
    "shanks",
    "bone",
    "ribs",
    "rot",
    "shirt",
    "trousers",
)
HEAD, CHICKEN_HEAD = (8, 8, 7), (4, 6, 3)  # width, height and depth
HEAD_ROW = 32  # where in a sheet a head lies; any other part lies at its top


def coat_sheets() -> Picture:
    """One for each coat, in the size of a skin."""
    bone, spots = rough(0xC8C8C0, 0.08), p.noise(4, 5, 6) > 0.35
    coats = {
        "pig": (rough(0xECA0A0, 0.04, 3, 4), SNOUT, 0xF8C4C0),
        "cow": (over(rough(0x4C3828, 0.08, 2, 3), rough(0xD8D4CC, 0.04), spots), MUZZLE, 0xB8A8A0),
        "mushroom_cow": (over(rough(0xA81C1C, 0.08, 2, 3), rough(0xD8D4CC, 0.04), spots), MUZZLE, 0xB8A8A0),
        "fleece": (p.cloth(0xE8E8E4), MUZZLE, 0xE0A8A8),
        "sheep": (rough(0xB89880, 0.04, 2, 2), MUZZLE, 0xE0A8A8),
        "feathers": (rough(0xF0F0EC, 0.05, 2, 4), BEAK, 0xE0A830),
        "shanks": (rough(0xE0A830), BEAK, 0xE0A830),
        "bone": (bone, SKULL, 0x505050),
        "ribs": (over(bone, rough(0x484848), p.ROW % 2 == 1), SKULL, 0x505050),
        "rot": (rough(0x508440, 0.12, 2, 2), SKULL, 0x2C4C24),
        "shirt": (p.cloth(0x8C5C34), SKULL, 0x2C4C24),
        "trousers": (p.cloth(0x404858), SKULL, 0x2C4C24),
    }
    return np.array([_sheet(*coats[name]) for name in COATS]).round().clip(0, 255).astype(np.uint8)


def _sheet(hide: Tile, face: Art, nose: int) -> Tile:
    sheet, (width, height, depth) = np.tile(hide, (4, 4, 1)), CHICKEN_HEAD if face is BEAK else HEAD
    inks = {"e": 0x181818, "w": 0xF4F4F4, "r": 0xD02820, "n": nose}
    front = over(hide, sprite(np.pad(face, (0, 8), constant_values="."), inks))[:height, :width]
    sheet[HEAD_ROW + depth :, depth:][:height, :width] = front
    return sheet


def loot_icons() -> dict[str, Picture]:
    colours = ARMOURS | {"leather": 0x9C6038}
    pictures = _TREASURES | {name: (PLATE, colours[kind]) for name, (kind, _) in ARMOUR_ITEMS.items()}
    return item_icons() | {name: outlined(art.repeat(2, 0).repeat(2, 1), ink) for name, (art, ink) in pictures.items()}
