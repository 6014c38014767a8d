"""Pictures of items, of the parts of the heads-up display, and of worn armour."""

import functools

import numpy as np
from numpy.typing import NDArray

from knockback.render.skins import ARMS, BODY, HEAD, LEGS, Part
from knockback.render.sprites import gallery

Art = NDArray[np.str_]
Picture = NDArray[np.uint8]  # [row, column, RGBA]; row 0 is the top, and alpha is 0 or 255

# In every picture a is the main colour, b its highlight and c its shade. The other letters have one colour each.
INKS = {"h": 0x9A7038, "s": 0xE4E4E4, "f": 0xA8ACB4, "w": 0xFCFCFC, "r": 0xDC2C24, "g": 0x58A830}
INKS |= {"e": 0x38363A, "k": 0x1C1416}  # an empty space, and an edge
UNLINED = ["s", "k", "."]  # string is too thin to outline
OUTLINE_SHADE = 0.36

TIERS = {"wooden": 0xB08848, "stone": 0x909090, "iron": 0xD8D8DC, "golden": 0xF4CC34, "diamond": 0x44E0D0}
ARMOURS = {
    "leather_blue": 0x3450C8,
    "leather_red": 0xC03430,
    "gold": TIERS["golden"],
    "chain": 0x989CA4,
    "iron": TIERS["iron"],
    "diamond": TIERS["diamond"],
}

SWORD, PICKAXE, SHOVEL, ROD, CAST_ROD, APPLE = gallery("""
................ ................ ................ ................ ................ ................
.............bb. ................ ................ .............h.. .............h.. .........gg.....
............bac. ....bbbbb....... ...........bbb.. ............h..s ............h... ........hg......
...........bac.. ...ccaaaabb.h... ..........baaac. ...........h...s ...........h.... ........h.......
..........bac... .......ccaab.... .........baaaac. ..........h....s ..........h..... ....bba.h.aa....
.........bac.... ..........aab... ........baacaac. .........h.....s .........h...... ...bwbaacaaaa...
........bac..... .........hcab... .........acaac.. ........h......s ........h....... ..bwbaaaaaaaac..
...c...bac...... ........h..cab.. ........h.aac... .......h.......s .......h........ ..bbaaaaaaaaac..
...cc.bac....... .......h...cab.. .......h...c.... ......h.......s. ......h......... ..baaaaaaaaaac..
....cbac........ ......h.....ab.. ......h......... .....h........s. .....h.......... ..aaaaaaaaaaac..
.....cc......... .....h......ab.. .....h.......... ....hff.......s. ....hff......... ..aaaaaaaaaacc..
....h.cc........ ....h.......cb.. ....h........... ...c.ff......rr. ...c.ff......... ...aaaaaaaacc...
...h...cc....... ...h........c... ...h............ ..c..........ww. ..c............. ...caaaaaaccc...
.ch............. ..h............. .hh............. .c.............. .c.............. ....ccc..ccc....
.cc............. .h.............. ..h............. ................ ................ ................
................ ................ ................ ................ ................ ................
""")

BOW, *DRAWN_BOWS, ARROW, FLYING_ARROW = gallery("""
................ ................ ................ ................ ................ ................
..........bbaaa. .ff.......bbaaa. ..........bbaa.. .........bbaa... ............wff. ................
.......bba...... .ff....bba...... ..ff...bba....a. .......bb....a.. .............ff. ................
.....ba.....s... ...h.ba......s.. ..ff.ba......... ...ffba......... ............h.f. ................
....cc.....s.... ....hc......s... ....hc.......s.. ...ffc.......s.. ...........h.... ................
...bc.....s..... ...bch......s... ...bch.......s.. ...bch.......s.. ..........h..... ................
...a.....s...... ...a..h....s.... ...a..h.....s... ...a..h......s.. .........h...... sss.........f...
..b.....s....... ..b....h...s.... ..b....h....s... ..b....h.....s.. ........h....... .sss........ff..
..b....s........ ..b.....h.s..... ..b.....h...s... ..b.....h....s.. .......h........ ..hhhhhhhhhhffff
..a...s......... ..a......ws..... ..a......h.s.... .b.......h..s... ......h......... .sss........ff..
.b...s.......... .b......ss...... .b........ws.... .b........h.s... ...w.h.......... sss.........f...
.b..s........... .b....ss........ .b.......ss..... .a.........ws... ..wwh........... ................
.a.s............ .a..ss.......... .a....sss....... .a.......sss.... .wwhww.......... ................
.a.............. .a.s............ .a..ss.......... ..a.sssss....... ...ww........... ................
.a.............. .a.............. ..a............. ................ ...w............ ................
................ ................ ................ ................ ................ ................
""")

HEART, HALF_HEART = gallery("""
..kk.kk.. ..kk.kk..
.kaakaak. .kaakeek.
kawbaaaak kawbaeeek
kabaaaaak kabaaeeek
kaaaaaack kaaaaeeek
.kaaaack. .kaaaeek.
..kaack.. ..kaaek..
...kck... ...kck...
....k.... ....k....
""")

(BOBBER,) = gallery("""
...kk...
..crrc..
.cbrrrc.
crrrrrrc
fwwwwwwf
fwwwwwff
.fwwwff.
..ffff..
""")

# Each piece as it wraps round its part of the body: right side, front, left side, back.
(HELMET,) = gallery("""
bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
aaaaaaaaaaabbaaaaaaaaaaaaaabbaaa
aaaaaaaccccccccccaaaaaaaaaabbaaa
aaaaaaac...cc...caaaaaaaaaaaaaaa
aaaaaaac........caaaaaaaaaaaaaaa
aaaacccc........ccccaaaaaaaaaaaa
cccc................cccccccccccc
................................
""")
CHESTPLATE, SHOULDER, GREAVE = gallery("""
aaaabb....bbaaaabbb..bbb bbbbbbbbbbbbbbbb aaaaaaaaaaaaaaaa
aaaaabb..bbaaaaaaabbbbaa aaaaabbaaaaaaaaa aaacabaacaaaaaaa
aaaaaaabbaaaaaaaaaaaaaaa aaaaaaaaaaaaaaaa aaacabaacaaaaaaa
aaaaabbaabbaaaaaabaccaba aaaaaaaaaaaaaaaa aaacaaaacaaaaaaa
aaaaabaaaabaaaaaabaccaba cccccccccccccccc aaacbbbbcaaaaaaa
caacaaaccaaacaacaaaccaaa ................ aaacabbacaaacccc
caacaccccccacaacaaaccaaa ................ aaacccccaaaaaaaa
caacaaaaaaaacaacaaaaaaaa ................ cccccccccccccccc
caacaabbbbaacaacaaaaaaaa ................ bbbbbbbbbbbbbbbb
cccccccccccccccccccccccc ................ aaaaaaaaaaaaaaaa
cccccccbbccccccccccccccc ................ aaaaabbaaaaaaaaa
aaaaaaaaaaaaaaaaaaaaaaaa ................ cccccccccccccccc
""")


@functools.cache
def item_icons() -> dict[str, Picture]:
    """Pictures of 16 x 16. Tools have the handle at the bottom left, and hearts fill the top left 9 x 9."""
    tools = {"sword": SWORD, "pickaxe": PICKAXE, "shovel": SHOVEL}
    items = {f"{tier}_{tool}": (art, colour) for tier, colour in TIERS.items() for tool, art in tools.items()}
    items |= {f"bow_{stage}": (art, INKS["h"]) for stage, art in enumerate(DRAWN_BOWS, start=1)}
    items |= {"bow": (BOW, INKS["h"]), "arrow": (ARROW, INKS["h"]), "golden_apple": (APPLE, TIERS["golden"])}
    items |= {"fishing_rod": (ROD, INKS["h"]), "fishing_rod_cast": (CAST_ROD, INKS["h"])}

    heart, half_heart = (np.pad(art, (0, 7), constant_values=".") for art in (HEART, HALF_HEART))
    plain = {
        "flying_arrow": (FLYING_ARROW, INKS["h"]),
        "hook": (BOBBER.repeat(2, axis=0).repeat(2, axis=1), INKS["r"]),
        "heart_full": (heart, INKS["r"]),
        "heart_half": (half_heart, INKS["r"]),
        "heart_empty": (np.where(np.isin(heart, UNLINED), heart, "e"), INKS["r"]),
        "heart_gold": (heart, TIERS["golden"]),
        "slot": (np.pad(np.full((14, 14), "e"), 1, constant_values="a"), TIERS["stone"]),
        "slot_selected": (np.pad(np.full((14, 14), "."), 1, constant_values="w"), INKS["w"]),
    }
    icons = {name: outlined(art, colour) for name, (art, colour) in items.items()}
    return icons | {name: _paint(art, colour) for name, (art, colour) in plain.items()}


@functools.cache
def armour_sheets() -> dict[str, Picture]:
    """Full sets of armour in the skin layout, to be laid over a skin's base layer."""
    plate = np.full((64, 64), ".")
    _dress(plate, HEAD, HELMET, top="a", bottom=".")
    _dress(plate, BODY, CHESTPLATE, top="b", bottom="c")
    for arm, leg in zip(ARMS, LEGS, strict=True):
        _dress(plate, arm, SHOULDER, top="b", bottom=".")
        _dress(plate, leg, GREAVE, top="a", bottom="c")
    links = np.indices(plate.shape).sum(axis=0) % 2 == 0
    mail = np.where(links & (plate == "a"), "e", plate)
    return {name: _paint(mail if name == "chain" else plate, colour) for name, colour in ARMOURS.items()}


def _dress(sheet: Art, part: Part, ring: Art, top: str, bottom: str) -> None:
    u, v, width, height, depth = part
    sheet[v + depth : v + depth + height, u : u + 2 * (width + depth)] = ring
    sheet[v : v + depth, u + depth : u + depth + 2 * width] = np.repeat([top, bottom], width)


def _paint(art: Art, colour: int) -> Picture:
    palette = np.zeros((128, 4), np.uint8)
    for letter, ink in (INKS | {"a": colour}).items():
        palette[ord(letter)] = *ink.to_bytes(3, "big"), 255
    main = palette[ord("a")]
    palette[ord("b")] = main + (255 - main) * 0.4
    palette[ord("c")] = main * (0.7, 0.66, 0.7, 1)
    return palette[np.ascontiguousarray(art).view(np.uint32)]


def outlined(art: Art, colour: int) -> Picture:
    """Paints a picture, and rings it with a dark shade of whatever each edge pixel touches."""
    picture = _paint(art, colour)
    dark = (picture * (*[OUTLINE_SHADE] * 3, 1) * ~np.isin(art, UNLINED)[..., None]).astype(np.uint8)
    dark = np.pad(dark, ((1, 1), (1, 1), (0, 0)))
    for neighbour in dark[:-2, 1:-1], dark[2:, 1:-1], dark[1:-1, :-2], dark[1:-1, 2:]:
        np.copyto(picture, neighbour, where=picture[..., 3:] == 0)
    return picture
